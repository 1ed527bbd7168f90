"""Cargo.toml.

`package` and `crate` are the package's name and its library's, as code spells them, and `library`
is that library's root. `dependencies`, and a workspace's `shared`, map each crate's name in code
to its folder, or to "" if it comes from a registry.
"""

from typing import Any

from sourcette.stages.graph.manifests.common.formats import at, read_toml, string, strings, table
from sourcette.stages.graph.manifests.common.requirements import (
    DEVELOPMENT,
    OPTIONAL,
    RUNTIME,
    Requirement,
    declaring,
    line_of,
    words_in,
)

_SCOPES = {
    "dependencies": RUNTIME,
    "dev-dependencies": DEVELOPMENT,
    "build-dependencies": DEVELOPMENT,
}


def is_standard(name: str) -> bool:
    return name in ("std", "core", "alloc", "proc_macro", "test")


def crate_name(package: str) -> str:
    return package.replace("-", "_")


def read(path: str, text: str) -> dict[str, Any]:
    data = read_toml(text)
    listed = [
        (group, name, entry)
        for holder in (data, *table(data, "target").values())
        for group in _SCOPES
        for name, entry in table(holder, group).items()
    ]
    shared = table(data, "workspace", "dependencies")
    package = string(data, "package", "name")
    features = [each for value in table(data, "features").values() for each in strings(value)]
    manifest = declaring([package], [_requirement(text, *each) for each in listed])
    if not package and not listed:
        del manifest["requirements"]  # A workspace with no package of its own governs no code.
    return manifest | {
        "versions": {name: _version(entry) for name, entry in shared.items()},
        "named": [
            # `a/b` turns on a feature of `a`, which may be all that `a` is there for.
            *(each.partition("/")[0].rstrip("?") for each in features if "/" in each),
            *words_in([at(data, "package", "metadata"), at(data, "workspace", "metadata")]),
        ],
        "package": crate_name(package),
        "crate": crate_name(string(data, "lib", "name") or package),
        "library": string(data, "lib", "path") or "src/lib.rs",
        "dependencies": _paths({name: entry for _, name, entry in listed}),
        "shared": _paths(shared | table(data, "patch", "crates-io")),
    }


def _requirement(text: str, group: str, name: str, entry: Any) -> Requirement:
    scope = OPTIONAL if at(entry, "optional") is True else _SCOPES[group]
    # A crate is built once, with all the features that anyone asks for.
    loaded = "it turns on features, which other crates may need" if at(entry, "features") else ""
    return Requirement(name, _version(entry), scope, line_of(text, name, group), loaded)


def _version(entry: Any) -> str:
    return string(entry) or string(entry, "version")


def _paths(listed: dict[str, Any]) -> dict[str, str]:
    return {crate_name(name): string(entry, "path") for name, entry in listed.items()}
