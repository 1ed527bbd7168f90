"""go.mod and go.work."""

import re
from collections.abc import Collection
from typing import Any

from sourcette.stages.graph.manifests.formats import Unreadable, prefixes

_TOP_LEVEL = """C archive bufio builtin bytes cmp compress container context crypto database debug
embed encoding errors expvar flag fmt go hash html image index internal io iter log maps math mime
net os path plugin reflect regexp runtime slices sort strconv strings structs sync syscall testing
text time unicode unique unsafe weak"""
_STANDARD = frozenset(_TOP_LEVEL.split())


def is_standard(name: str) -> bool:
    return name.partition("/")[0] in _STANDARD


def providers(name: str, known: Collection[str]) -> list[str]:
    return prefixes(name, "/", known)[:1]


def read(path: str, text: str) -> dict[str, Any]:
    found: dict[str, Any] = {"publishes": [], "declares": [], "replaces": {}, "uses": []}
    block, opened = "", 0
    for number, line in enumerate(text.splitlines(), 1):
        code, _, comment = line.partition("//")
        words = [word.strip('"`') for word in re.findall(r'"[^"]*"|[()]|[^\s()]+', code)]
        if words[-1:] == ["("]:
            block, opened = words[0], number
        elif words == [")"]:
            block = ""
        elif len(words := [block, *words] if block else words) > 1:
            if words[0] == "module":
                found["publishes"] = [words[1]]
            elif words[0] == "use":
                found["uses"].append(words[1].replace("\\", "/"))
            elif words[0] == "require" and "indirect" not in comment:
                found["declares"].append(words[1])
            elif words[0] == "replace" and words[-2] == "=>" and words[-1].startswith("."):
                found["replaces"][words[1]] = words[-1].replace("\\", "/")
    if block:
        raise Unreadable(f"line {opened}: this bracket is never closed")
    return found
