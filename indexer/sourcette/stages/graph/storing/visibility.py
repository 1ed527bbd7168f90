"""What files see through imports that are textual, as C's includes are."""

import sqlite3
from collections.abc import Collection, Iterable
from functools import lru_cache

from sourcette.stages.graph.keys import targets_key
from sourcette.stages.graph.storing.staleness import has_read, invalidate_references
from sourcette.store.run import Run

_INCLUDED = "SELECT target_id FROM _imports WHERE source_id = ? AND NOT external"
_INCLUDERS = "SELECT source_id FROM _imports WHERE target_id = ?"
_HEADERS_KEPT = 2000
_FOLLOWED_CLOSELY = 50
"""With more changed headers than this, it is quicker to redo all their includers."""


class Reach:
    """Follows includes, or with `backwards` includers, remembering each file's own."""

    def __init__(self, db: sqlite3.Connection, backwards: bool = False) -> None:
        self._db, self._sql = db, _INCLUDERS if backwards else _INCLUDED
        self._direct: dict[int, tuple[int, ...]] = {}
        self._of_header = lru_cache(_HEADERS_KEPT)(lambda header: tuple(self([header])))

    def cut(self, file: int) -> None:
        """Go no further than `file`."""
        self._direct[file] = ()

    def __call__(self, files: Iterable[int]) -> set[int]:
        """Return `files` and all that they lead to."""
        new, direct = set(files), self._direct
        seen = set(new)
        while new:
            for each in new.difference(direct):
                direct[each] = self._read(each)
            new = set().union(*map(direct.__getitem__, new)) - seen
            seen |= new
        return seen

    def from_file(self, file: int) -> set[int]:
        """Return `file` and all that it leads to, remembering each header's. Not after a `cut`."""
        seen = set[int]()
        for header in self._read(file):
            if header not in seen:
                seen.update(self._of_header(header))
        seen.add(file)
        return seen

    def _read(self, file: int) -> tuple[int, ...]:
        return tuple(id for (id,) in self._db.execute(self._sql, (file,)))


def invalidate_includers(run: Run, files: Collection[int]) -> None:
    invalidate_references(run, Reach(run.db, backwards=True)(files))


class IncludeChanges:
    """Finds the references that may lead elsewhere now that headers include other things."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._headers: list[int] = []
        self._shifted: set[int] | None = set()
        """The files that came into or went out of a header's sight; None if they are unknown."""

    def note(self, file: int, before: Collection[int], after: Collection[int]) -> None:
        """Take in a file whose rows in `imports` have just been replaced."""
        db = self._run.db
        if has_read(db, file, targets_key(after)) or not db.execute(_INCLUDERS, (file,)).fetchone():
            return
        self._headers.append(file)
        # A header that has gone took its rows along, and what it led to cannot be told.
        complete = has_read(db, file, targets_key(before))
        if self._shifted is None or not complete or len(self._headers) > _FOLLOWED_CLOSELY:
            self._shifted = None
            return
        reach = Reach(db)
        reach.cut(file)
        self._shifted |= reach([file, *before]) ^ reach([file, *after])

    def invalidate(self) -> None:
        if self._shifted is None:
            invalidate_includers(self._run, self._headers)
            return
        db, sql = self._run.db, "SELECT key FROM _exports WHERE file = ?"
        if keys := {key for file in self._shifted for (key,) in db.execute(sql, (file,))}:
            invalidate_references(self._run, Reach(db, backwards=True)(self._headers), keys)
