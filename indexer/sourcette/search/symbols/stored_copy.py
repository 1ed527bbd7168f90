"""A copy of the names of definitions, from which `name_frame` loads quickly.

SQLite's `LIKE` and FTS5 are too slow for one question after another about a project the size of
Linux, and so is reading the names from `nodes` in each new process: docs/performance.md has the
figures. So the ranking stage keeps a copy of them in `_symbol_names`, as chunks of Parquet.

The copy cannot make an answer stale. It holds only what never changes about a node: its id, file,
kind and names. Ids only rise, so a reader takes the nodes after the last chunk from `nodes`
itself. And it finds out that a node has gone when it asks for that node's row.
"""

import io
import sqlite3
from collections.abc import Iterator
from typing import TYPE_CHECKING

from sourcette.core.errors import SourcetteError
from sourcette.store.projects import Project
from sourcette.store.run import Run

if TYPE_CHECKING:
    import polars as pl

_CHUNK_ROWS = 200_000
_LEAST_CHUNK_ROWS = 5000
"""Fewer than these are read from `nodes` in less time than polars takes to import."""
_MAX_DEAD_SHARE = 0.2


def store_names(run: Run) -> None:
    """Copy the names of new definitions, once there are enough of them to slow a reader down."""
    db, (first, last) = run.db, run.project.ids
    covered, stored = db.execute(
        "SELECT coalesce(max(last_node), ?1), total(nodes) FROM _symbol_names"
        " WHERE last_node BETWEEN ?1 AND ?2",
        (first, last),
    ).fetchone()
    count = "SELECT count(*) FROM nodes WHERE id > ? AND id <= ? AND +file IS NOT NULL"
    (waiting,) = db.execute(count, (covered, last)).fetchone()
    if waiting < _LEAST_CHUNK_ROWS:
        return
    count = "SELECT count(*) FROM nodes WHERE file BETWEEN ? AND ?"
    (live,) = db.execute(count, (first, last)).fetchone()
    if stored + waiting > live * (1 + _MAX_DEAD_SHARE):
        run.clear("_symbol_names")
        covered = first
    for chunk in _read_nodes(db, covered, last):
        parquet = io.BytesIO()
        chunk.write_parquet(parquet)
        row = (chunk["node"].max(), len(chunk), parquet.getvalue())
        db.execute("INSERT INTO _symbol_names VALUES (?, ?, ?)", row)


def chunks_of_names(db: sqlite3.Connection, project: Project) -> Iterator["pl.DataFrame"]:
    """Yield frames with the columns node, file, kind, name and qualified."""
    import polars as pl

    covered, last = project.ids
    sql = "SELECT last_node, names FROM _symbol_names WHERE last_node BETWEEN ? AND ? ORDER BY 1"
    for last_node, parquet in db.execute(sql, project.ids):
        try:
            yield pl.read_parquet(io.BytesIO(parquet))
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, TypeError):
            raise SourcetteError(
                "the names of definitions are damaged; run `sourcette index --rebuild`"
            ) from None
        covered = last_node
    yield from _read_nodes(db, covered, last)


def _read_nodes(db: sqlite3.Connection, after: int, last: int) -> Iterator["pl.DataFrame"]:
    import polars as pl

    cursor = db.execute(
        "SELECT id, file, lower(kind), replace(name, '::', '.'), replace(qualified_name, '::', '.')"
        " FROM nodes WHERE id > ? AND id <= ? AND +file IS NOT NULL ORDER BY id",
        (after, last),
    )
    columns = {"node": int, "file": int, "kind": str, "name": str, "qualified": str}
    while rows := cursor.fetchmany(_CHUNK_ROWS):
        yield pl.DataFrame(rows, columns, orient="row")
