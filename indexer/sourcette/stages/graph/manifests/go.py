"""go.mod and go.work.

`replaces` maps a module to the folder that stands in for it. `uses` are a workspace's folders.
"""

import re
from collections.abc import Iterator
from typing import Any

from sourcette.stages.graph.manifests.common.formats import Unreadable, prefixes
from sourcette.stages.graph.manifests.common.requirements import (
    DEVELOPMENT,
    INDIRECT,
    RUNTIME,
    Requirement,
    declaring,
)

_TOP_LEVEL = """C archive bufio builtin bytes cmp compress container context crypto database debug
embed encoding errors expvar flag fmt go hash html image index internal io iter log maps math mime
net os path plugin reflect regexp runtime slices sort strconv strings structs sync syscall testing
text time unicode unique unsafe weak"""
_STANDARD = frozenset(_TOP_LEVEL.split())


def is_standard(name: str) -> bool:
    return name.partition("/")[0] in _STANDARD


def read(path: str, text: str) -> dict[str, Any]:
    own, uses, tools, replaces, required = [], [], [], {}, {}
    for line, (directive, first, *rest), comment in _directives(text):
        if directive == "module":
            own = [first]
        elif directive == "use":
            uses.append(first.replace("\\", "/"))
        elif directive == "tool":
            tools.append(first)
        elif directive == "require":
            scope = INDIRECT if re.match(r"\s*indirect\b", comment) else RUNTIME
            required[first] = Requirement(first, "".join(rest[:1]), scope, line)
        elif directive == "replace" and rest[-2:-1] == ["=>"] and rest[-1].startswith("."):
            replaces[first] = rest[-1].replace("\\", "/")
    for tool in tools:
        for module in prefixes(tool, "/", required)[:1]:
            scope = DEVELOPMENT if required[module].scope == INDIRECT else RUNTIME
            required[module] = required[module]._replace(scope=scope, loaded="run by `go tool`")
    manifest = declaring(own, required.values()) | {"replaces": replaces, "uses": uses}
    if path.lower().endswith(".work"):
        del manifest["requirements"]
    return manifest


def _directives(text: str) -> Iterator[tuple[int, list[str], str]]:
    """Yield the line, words and comment of each. In a block, the block's word comes first."""
    block, opened = "", 0
    for number, line in enumerate(text.split("\n"), 1):
        code, _, comment = line.partition("//")
        words = [word.strip('"`') for word in re.findall(r'"[^"]*"|[()]|[^\s()]+', code)]
        if words[-1:] == ["("]:
            block, opened = words[0], number
        elif words == [")"]:
            block = ""
        elif block and words:
            yield number, [block, *words], comment
        elif len(words) > 1:
            yield number, words, comment
    if block:
        raise Unreadable(f"line {opened}: this bracket is never closed")
