"""Reading `_entries`: what the last walk saw of each file and folder of one project."""

from __future__ import annotations

from sourcette.core.decoding import path_text
from sourcette.core.record import Record
from sourcette.store.stamps import Stamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from sqlite3 import Connection

    from sourcette.stages.scan.sweep import StampSum
    from sourcette.store.projects import Project

_COLUMNS = "e.id, e.path, e.state, e.size, e.mtime_ns, e.ctime_ns, e.hidden_depth, e.digest"
_OF_PROJECT = "files f JOIN _entries e USING (id) WHERE f.project = ?"


class StoredEntry(Record):
    id: int
    path: bytes
    is_folder: bool
    stamp: Stamp
    hidden_depth: int
    digest: bytes | None
    """Of a file's content, or of the ignore rules that start in a folder."""


class StoredEntries:
    def __init__(self, db: Connection, project: Project) -> None:
        self._db, self._project = db, project

    def at(self, path: bytes) -> StoredEntry | None:
        name = self._project.name
        found = self._select(f"{_OF_PROJECT} AND f.path = ?", name, path_text(path) or ".")
        return found[0] if found else None

    def inside(self, folder: StoredEntry) -> list[StoredEntry]:
        """Return the children of a folder."""
        path = path_text(folder.path) or "."
        return self._select(f"{_OF_PROJECT} AND f.directory = ?", self._project.name, path)

    def below(self, entry: StoredEntry) -> list[StoredEntry]:
        """Return all that lies under `entry`, at any depth."""
        if not entry.is_folder:
            return []
        path = path_text(entry.path)
        first, beyond = path + "/", path + "0"  # "0" is the character after "/".
        condition = f"{_OF_PROJECT} AND f.path > ? AND f.path < ?"
        return self._select(condition, self._project.name, first, beyond)

    def with_ids(self, ids: Iterable[int]) -> list[StoredEntry]:
        listed = "_entries e WHERE id IN (SELECT value FROM json_each(?))"
        return self._select(listed, str(list(ids)))

    def count(self) -> int:
        sql = "SELECT count(*) FROM _entries WHERE id BETWEEN ? AND ?"
        return int(self._db.execute(sql, self._project.ids).fetchone()[0])

    def stamp_sums(self) -> list[StampSum]:
        """Return what `sweep` compares. A folder with ignore rules never matches its sum of 0."""
        return self._db.execute(
            "SELECT id, path, iif(state = 'directory' AND digest NOT NULL, 0,"
            " size + mtime_ns + ctime_ns) FROM _entries WHERE id BETWEEN ? AND ?",
            self._project.ids,
        ).fetchall()

    def skips(self, folder: StoredEntry) -> set[tuple[str, str]]:
        """Return the path and reason of each thing that the folder's listing left out."""
        sql = "SELECT path, reason FROM skipped WHERE node = ? AND stage = 'files'"
        return set(self._db.execute(sql, (folder.id,)))

    def _select(self, source: str, *values: object) -> list[StoredEntry]:
        rows = self._db.execute(f"SELECT {_COLUMNS} FROM {source}", values)
        return [
            StoredEntry(id, path, state == "directory", Stamp(*stamp), hidden_depth, digest)
            for id, path, state, *stamp, hidden_depth, digest in rows
        ]
