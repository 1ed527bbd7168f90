"""Sets of definitions' names, which a search narrows down, and the plain list that is one.

A *pattern* is in lower case and has the wildcards of SQL's `LIKE`. It matches in any letter case.
"""

import fnmatch
import heapq
import re
import sqlite3
from collections.abc import Callable, Collection
from typing import NamedTuple, Protocol, Self

DATA_KINDS = ("variable", "constant", "field", "property")
"""Kinds that rank below types and functions."""

_MOST_SCANNED = 100_000
_MOST_LISTED = 20_000
_AS_GLOB = str.maketrans({"%": "*", "_": "?", "*": "[*]", "?": "[?]", "[": "[[]"})


class Entry(NamedTuple):
    """One definition. In its names, `::` is a dot."""

    node: int
    file: int
    project: str
    kind: str
    name: str
    qualified: str
    katz: float
    is_minor: bool
    """It is in a test, or vendored."""

    def rank(self) -> tuple[bool, float, bool, int, str]:
        """Return what orders definitions that match equally well. The lowest is the best."""
        length = len(self.qualified.encode())
        return self.kind in DATA_KINDS, -self.katz, self.is_minor, length, self.qualified


class Names(Protocol):
    def named(self, pattern: str) -> Self:
        """Keep those whose name is like `pattern`."""

    def holding(self, pattern: str) -> Self:
        """Keep those that have `pattern` anywhere in their name or qualified name."""

    def ending(self, pattern: str) -> Self:
        """Keep those where one of the two is like `pattern`, whole or after a dot."""

    def among(self, column: str, values: Collection[object]) -> Self:
        """Keep those that have one of `values` in a field of `Entry`."""

    def entries(self) -> list[Entry]: ...

    def best(self, count: int) -> list[Entry]:
        """Return the `count` entries of the lowest rank, in any order."""


class NameList:
    def __init__(self, entries: list[Entry]) -> None:
        self._entries = entries

    def named(self, pattern: str) -> "NameList":
        is_like = _matcher(pattern)
        return NameList([each for each in self._entries if is_like(each.name.lower())])

    def holding(self, pattern: str) -> "NameList":
        return self._in_either_name(f"%{pattern}%")

    def ending(self, pattern: str) -> "NameList":
        return self._in_either_name(f"%.{pattern}", before=".")

    def among(self, column: str, values: Collection[object]) -> "NameList":
        wanted = set(values)
        return NameList([each for each in self._entries if getattr(each, column) in wanted])

    def entries(self) -> list[Entry]:
        return self._entries

    def best(self, count: int) -> list[Entry]:
        return heapq.nsmallest(count, self._entries, key=Entry.rank)

    def _in_either_name(self, pattern: str, before: str = "") -> "NameList":
        is_like = _matcher(pattern)
        return NameList(
            [
                each
                for each in self._entries
                if is_like(before + each.qualified.lower()) or is_like(before + each.name.lower())
            ]
        )


def _matcher(pattern: str) -> Callable[[str], object]:
    """`fnmatch` writes expressions that never backtrack, however many wildcards there are."""
    return re.compile(fnmatch.translate(pattern.translate(_AS_GLOB))).match


def is_slow_to_scan(db: sqlite3.Connection) -> bool:
    beyond = "SELECT 1 FROM nodes WHERE file IS NOT NULL LIMIT 1 OFFSET ?"
    return db.execute(beyond, (_MOST_SCANNED,)).fetchone() is not None


def list_names(db: sqlite3.Connection, pattern: str) -> NameList | None:
    """Return at least the definitions that hold `pattern`, or None if there are very many."""
    # SQLite knows the letter case of ASCII only, and a dot may be stored as `::`.
    loose = re.sub(r"[^ -~]|[._]", "%", pattern)
    rows = db.execute(
        "SELECT n.id, n.file, n.project, lower(n.kind), replace(n.name, '::', '.'),"
        " replace(n.qualified_name, '::', '.'), coalesce(s.katz, 0.0),"
        " coalesce(f.is_test OR f.is_vendored, 0)"
        " FROM nodes n CROSS JOIN files f ON f.id = +n.file"
        " LEFT JOIN _definition_scores s ON s.node = n.id"
        " WHERE n.qualified_name LIKE ?1 OR n.name LIKE ?1 LIMIT ?2",
        (f"%{loose}%", _MOST_LISTED + 1),
    ).fetchall()
    return NameList(list(map(Entry._make, rows))) if len(rows) <= _MOST_LISTED else None
