"""The hunks of a unified diff as rows, each with its line's number before and after."""

import re
from typing import NamedTuple

_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)")


class PatchLine(NamedTuple):
    kind: str
    """added, deleted, same, or note: a hunk's heading, or git's remark on the last line."""
    old: int | None
    new: int | None
    text: str


def patch_lines(patch: str) -> list[PatchLine]:
    rows, old, new = [], 0, 0
    for line in patch.split("\n") if patch else ():
        sign, text = line[:1], line[1:].removesuffix("\r")
        if hunk := _HUNK.match(line):
            old, new = int(hunk[1]), int(hunk[2])
            rows.append(PatchLine("note", None, None, line))
        elif sign == "\\":
            rows.append(PatchLine("note", None, None, text.strip()))
        elif sign == "+":
            rows.append(PatchLine("added", None, new, text))
            new += 1
        elif sign == "-":
            rows.append(PatchLine("deleted", old, None, text))
            old += 1
        else:
            rows.append(PatchLine("same", old, new, text))
            old, new = old + 1, new + 1
    return rows
