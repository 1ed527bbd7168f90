"""pubspec.yaml.

`name` is the package's own: `package:NAME/a.dart` is its `lib/a.dart`. `links` maps each path
dependency to its folder.
"""

from typing import Any

from sourcette.stages.graph.manifests.common.formats import names, read_yaml, string, table
from sourcette.stages.graph.manifests.common.requirements import (
    DEVELOPMENT,
    RUNTIME,
    Requirement,
    declaring,
    line_of,
    words_in,
)

_SCOPES = {"dependencies": RUNTIME, "dev_dependencies": DEVELOPMENT}
_GROUPS = (*_SCOPES, "dependency_overrides")


def is_standard(name: str) -> bool:
    return name.startswith("dart:")


def read(path: str, text: str) -> dict[str, Any]:
    data = table(read_yaml(text))
    requirements = []
    for group, scope in _SCOPES.items():
        for name in names(data, group):
            version = string(data, group, name) or string(data, group, name, "version")
            loaded = "part of the SDK" if string(data, group, name, "sdk") else ""
            line = line_of(text, f"{name}:", f"{group}:")
            requirements.append(Requirement(name, version, scope, line, loaded))
    return declaring([string(data, "name")], requirements) | {
        "name": string(data, "name"),
        "links": {
            name: folder
            for group in _GROUPS
            for name in names(data, group)
            if (folder := string(data, group, name, "path"))
        },
        "named": words_in(data.get("flutter")),
    }
