"""One search, as every front end states it."""

from __future__ import annotations

from sourcette.core.errors import PatternError
from sourcette.core.record import Record
from sourcette.search.regex.flags import SELECTING, Flag, is_planned
from sourcette.search.regex.planner import ANY, Query, plan
from sourcette.store.selection import FileFilter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

MAX_PATTERN_BYTES = 100_000
"""Of one pattern. Systems refuse much longer arguments."""

SWITCHES = {
    "ignore_case": "ignore-case",
    "smart_case": "smart-case",
    "fixed": "fixed-strings",
    "word": "word-regexp",
    "whole_line": "line-regexp",
    "multiline": "multiline",
    "hidden": "hidden",
}
"""Keyword arguments of `Index.grep`, and the flags of ripgrep that they stand for."""
LISTS = {"glob": "glob", "type": "type", "type_not": "type-not"}


class Request(Record):
    patterns: tuple[str, ...]
    flags: tuple[Flag, ...] = ()
    files: FileFilter = FileFilter()

    def last(self, *names: str) -> str | None:
        """Return whichever of these flags came last, which is the one that counts."""
        return next((name for name, _ in reversed(self.flags) if name in names), None)

    def values(self, *names: str) -> list[str]:
        return [value or "" for name, value in self.flags if name in names]

    def number(self, name: str) -> int | None:
        value = next(reversed(self.values(name)), None)
        if value is not None and not (value.isascii() and value.isdigit()):
            raise PatternError(f"--{name} takes a whole number, not {value!r}")
        return None if value is None else int(value)

    def context(self) -> tuple[int, int]:
        """Return how many lines are shown before and after a match."""
        both = self.number("context") or 0
        before, after = self.number("before-context"), self.number("after-context")
        return both if before is None else before, both if after is None else after

    def adding(self, *flags: Flag) -> Request:
        return self.replace(flags=self.flags + flags)

    @property
    def hidden(self) -> bool:
        return self.last("hidden", "no-hidden") == "hidden"

    @property
    def fixed(self) -> bool:
        return self.last("fixed-strings", "no-fixed-strings") == "fixed-strings"

    @property
    def selecting(self) -> list[Flag]:
        return [flag for flag in self.flags if flag[0] in SELECTING]

    def query(self) -> Query:
        for pattern in self.patterns:
            if "\0" in pattern:
                raise PatternError("a pattern cannot hold a NUL character; write it as \\x00")
            if len(pattern.encode("utf-8", "replace")) > MAX_PATTERN_BYTES:
                raise PatternError(
                    f"a pattern is longer than {MAX_PATTERN_BYTES:,} bytes; split it"
                )
        if not all(is_planned(name) for name, _ in self.flags):
            return ANY
        folds = bool(self.last("ignore-case", "smart-case"))
        return plan(self.patterns, ignore_case=folds, fixed=self.fixed)


def request_from(pattern: str | Sequence[str], options: Mapping[str, Any]) -> Request:
    """Return the request for the arguments of `Index.grep`."""
    known = (*FileFilter._fields, *SWITCHES, *LISTS)
    if unknown := [name for name in options if name not in known]:
        raise TypeError(f"unknown search option {unknown[0]!r}; known: {', '.join(known)}")
    flags: list[Flag] = [(flag, None) for name, flag in SWITCHES.items() if options.get(name)]
    for name, flag in LISTS.items():
        given = options.get(name) or ()
        flags += [(flag, value) for value in ([given] if isinstance(given, str) else given)]
    files = FileFilter(*(options.get(name) for name in FileFilter._fields))
    return Request((pattern,) if isinstance(pattern, str) else tuple(pattern), tuple(flags), files)
