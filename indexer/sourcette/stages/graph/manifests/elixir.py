"""mix.exs.

`name` is the application's. `links` maps each dependency that lies in the project, by a path or
in the umbrella, to its folder. `apps_path` is where an umbrella keeps its applications, or "".
"""

import re
from typing import Any

from sourcette.stages.graph.manifests.common.requirements import (
    DEVELOPMENT,
    OPTIONAL,
    RUNTIME,
    Requirement,
    declaring,
    line_at,
)
from sourcette.stages.graph.manifests.common.scripts import (
    HASH_COMMENTS,
    bracketed,
    option,
    uncommented,
)

_MODULES = """Access Agent Application ArgumentError Atom Base Behaviour Bitwise Calendar Code
Collectable Config Date DateTime Duration DynamicSupervisor EEx Enum Enumerable ExUnit Exception
File Float Function GenEvent GenServer IEx IO Inspect Integer JSON Kernel Keyword List Logger Macro
Map MapSet Mix Module NaiveDateTime Node OptionParser PartitionSupervisor Path Port Process Protocol
Range Record Regex Registry RuntimeError Stream String StringIO Supervisor System Task Time Tuple
URI Version"""
_STANDARD = frozenset(_MODULES.split())
_SOURCE = re.compile(
    r"""\s*(?:"[~<>=\d]|@\w*version|.*\b(?:git|github|path|in_umbrella):)""", re.DOTALL
)


def is_standard(name: str) -> bool:
    """A name that starts with a colon is a module of Erlang's."""
    return name.startswith(":") or name.partition(".")[0] in _STANDARD


def read(path: str, text: str) -> dict[str, Any]:
    code = uncommented(text, HASH_COMMENTS)
    requirements, links = [], {}
    # Dependencies are tuples that any function may return, so they are known by their shape.
    for found, inside in bracketed(code, r"\{(?=\s*:\w+\s*,)"):
        atom, _, rest = inside.partition(",")
        name = atom.strip().removeprefix(":")
        if not _SOURCE.match(rest):
            continue
        if folder := f"../{name}" if "in_umbrella:" in rest else option(rest, "path"):
            links[name] = folder
        version = "".join(re.findall(r'^\s*"([^"]*)"', rest))
        requirements.append(Requirement(name, version, _scope(rest), line_at(code, found.start())))
    own = re.findall(r"(?:\bapp:|@app)\s*:(\w+)", code)[:1]
    extras = {"name": "".join(own), "links": links, "apps_path": option(code, "apps_path")}
    return declaring(own, requirements) | extras


def _scope(options: str) -> str:
    only = re.search(r"\bonly:\s*(\[[^\]]*|~w.[\w ]*|:\w+)", options)
    if only and "prod" not in only[1]:
        return DEVELOPMENT
    return OPTIONAL if re.search(r"\boptional:\s*true", options) else RUNTIME
