"""Shards: index files that hold one project, under the id that it has in the caller's index.

A project's rows are numbered in a range of its own, so they move between files unchanged.
"""

import sqlite3
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

from sourcette.core.settings import STAGES
from sourcette.store.membership import KEPT_BY_REBUILD, empty_project, project_rows
from sourcette.store.projects import Project, roots_below, stored_root
from sourcette.store.schema.catalog import own_tables
from sourcette.store.writer import transaction, writing
from sourcette.sync.stages import irreplaceable_tables

_LEFT_BEHIND = ("sync_runs",)
_PIECE_BYTES = 32_000_000


def split_shard(db: sqlite3.Connection, project: Project, path: str, *, rebuild: bool) -> None:
    """Copy the project into a new shard at `path`, so that only its changes need building."""
    with writing(path, "a shard"):
        pass
    # The walk leaves out the roots of other projects, so it has to know of them.
    roots = [project.root, *roots_below(db, project.root or "")]
    columns = ", ".join(own_tables()["projects"])
    with _attached(db, path), transaction(db):
        sql = f"REPLACE INTO shard.projects SELECT {columns} FROM main.projects WHERE root = ?"
        db.executemany(sql, [(stored_root(root),) for root in roots])
        kept = ("_state", *KEPT_BY_REBUILD, *irreplaceable_tables(STAGES))
        _copy_rows(db, project, kept if rebuild else own_tables(), "main", "shard")


def merge_shard(db: sqlite3.Connection, project: Project, path: str) -> None:
    """Replace the project's rows with those of the shard at `path`, in one transaction."""
    with _attached(db, path), transaction(db):
        empty_project(db, project, keep=_LEFT_BEHIND)
        _copy_rows(db, project, own_tables(), "shard", "main")
        db.execute(
            "UPDATE main.projects SET partial = (SELECT partial FROM shard.projects WHERE id = ?1)"
            " WHERE id = ?1",
            (project.id,),
        )


@contextmanager
def _attached(db: sqlite3.Connection, path: str) -> Iterator[None]:
    db.execute("ATTACH ? AS shard", (path,))
    try:
        yield
    finally:
        db.execute("DETACH shard")


def _copy_rows(
    db: sqlite3.Connection, project: Project, tables: Collection[str], source: str, target: str
) -> None:
    for table, (condition, values) in project_rows(project).items():
        if table in tables and table not in _LEFT_BEHIND:
            # By name, because a user may have added a column.
            columns = ", ".join(f'"{column}"' for column in own_tables()[table])
            db.execute(
                f'INSERT INTO {target}."{table}" ({columns})'
                f' SELECT {columns} FROM {source}."{table}" WHERE {condition}',
                values,
            )


def pack_shard(path: str) -> tuple[bytes, ...]:
    """Return the file as compressed pieces, to send."""
    with open(path, "rb") as file:
        return tuple(
            zlib.compress(piece, 1) for piece in iter(lambda: file.read(_PIECE_BYTES), b"")
        )


def unpack_shard(pieces: Sequence[bytes], path: str) -> None:
    with open(path, "wb") as file:
        file.writelines(map(zlib.decompress, pieces))
