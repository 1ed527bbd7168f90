"""build.sbt, and the Scala files beside it in `project` that list libraries."""

import re
from typing import Any

from sourcette.stages.graph.manifests.common.requirements import (
    DEVELOPMENT,
    OPTIONAL,
    PEER,
    RUNTIME,
    Requirement,
    declaring,
    line_at,
)
from sourcette.stages.graph.manifests.common.scripts import C_COMMENTS, option, uncommented
from sourcette.stages.graph.paths import folder_of, name_of

_LIBRARY = re.compile(
    r'"([\w.-]+)"\s*%{1,3}\s*"([\w.-]+)"'
    r'(?:\s*%\s*(?:"([^"]*)"|([\w.]+)))?(?:\s*\)?\s*%\s*"?(\w+))?'
)
_VALUE = re.compile(r'\b(?:val|def)\s+(\w+)(?:\s*:\s*String)?\s*=\s*"([^"]*)"')
_SCOPES = {"test": DEVELOPMENT, "it": DEVELOPMENT, "provided": PEER, "optional": OPTIONAL}


def read(path: str, text: str) -> dict[str, Any] | None:
    code = uncommented(text, C_COMMENTS)
    values = dict(_VALUE.findall(code))
    requirements = []
    for found in _LIBRARY.finditer(code):
        group, artifact, version, variable, configuration = found.groups("")
        version = version or values.get(variable.rpartition(".")[2], "")
        is_plugin = "Plugin(" in code[max(found.start() - 20, 0) : found.start()]
        scope = DEVELOPMENT if is_plugin else _SCOPES.get(configuration.lower(), RUNTIME)
        line = line_at(code, found.start())
        requirements.append(Requirement(f"{group}:{artifact}", version, scope, line))
    if not requirements and not path.lower().endswith(".sbt"):
        return None
    group, artifact = option(code, "organization"), option(code, "name")
    return declaring([f"{group}:{artifact}"] if group and artifact else [], requirements) | {
        "home": ".." if name_of(folder_of(path)) == "project" else ".",
    }
