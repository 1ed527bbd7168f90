"""Remembering results together with what they read, also where they depend on themselves.

A result must not depend on which file was resolved first, or a soft sync would differ from a
rebuild. In a cycle it does depend on where the cycle was entered. So the results inside a cycle
last only until its entry point has its own, and that one is used again only from outside it.
"""

from collections.abc import Callable, Hashable
from typing import Any

from sourcette.stages.graph import keys

_CACHED = 150_000
_MAX_READS = 48
"""A result that read more is known by one key for all of them. Thus the 800 users of a module
that re-exports 800 others keep one key each, and not 800."""
_NO_CYCLE = 1 << 62

_Entry = tuple[Any, set[str], frozenset[Hashable] | None]
"""A result, what it read, and the other results of its cycle."""


class Memo:
    def __init__(self) -> None:
        self.reads: set[str] = set()
        """The keys of all that the present computation has looked at."""
        self.new_groups: dict[int, bytes] = {}
        """The packed keys of each group that is yet to be stored, by its digest."""
        self.done: dict[Hashable, _Entry] = {}
        self._active: dict[Hashable, int] = {}
        self._in_cycle: dict[Hashable, tuple[Any, set[str], int]] = {}
        self._started = 0
        self._earliest_needed = _NO_CYCLE
        """The earliest active computation that the present one has turned out to need."""

    def get(self, key: tuple[Callable[..., Any], tuple[Any, ...]], fallback: object) -> Any:
        """Call a function with its arguments, or return `fallback` if that is under way."""
        entry = self.done.get(key)
        if entry is not None and (entry[2] is None or self._active.keys().isdisjoint(entry[2])):
            self.reads |= entry[1]
            return entry[0]
        if (number := self._active.get(key)) is not None:
            self._earliest_needed = min(self._earliest_needed, number)
            return fallback
        if self._in_cycle and (provisional := self._in_cycle.get(key)) is not None:
            self.reads |= provisional[1]
            self._earliest_needed = min(self._earliest_needed, provisional[2])
            return provisional[0]

        outer_reads, outer_needed, waiting = self.reads, self._earliest_needed, len(self._in_cycle)
        reads: set[str] = set()
        self.reads = reads
        self._earliest_needed = _NO_CYCLE
        self._active[key] = number = self._started = self._started + 1
        try:
            result = key[0](*key[1])
        except BaseException:
            self._in_cycle.clear()
            outer_reads |= reads
            raise
        finally:
            del self._active[key]
            needed, self._earliest_needed = self._earliest_needed, outer_needed
            self.reads = outer_reads
        if len(reads) > _MAX_READS:
            reads = {self._grouped(reads)}
        outer_reads |= reads
        if needed < number:
            self._in_cycle[key] = result, reads, needed
            self._earliest_needed = min(outer_needed, needed)
            return result
        cycle = None
        if extra := len(self._in_cycle) - waiting:
            cycle = frozenset(self._in_cycle.popitem()[0] for _ in range(extra))
        self.done[key] = result, reads, cycle
        return result

    def trim(self) -> None:
        """Keep memory bounded. Call it between files."""
        if len(self.done) > _CACHED:
            self.done.clear()

    def _grouped(self, reads: set[str]) -> str:
        packed = keys.packed(reads)
        digest = keys.digest_of(packed)
        self.new_groups[digest] = packed
        return keys.group_key(digest)
