"""The names of all definitions, as a frame in memory that polars can scan.

SQLite's `LIKE` and FTS5 are too slow for a project the size of Linux, and so is reading the names
from `nodes` in each new process: docs/performance.md has the figures. So the ranking stage keeps
a copy of them in `_symbol_names`, as chunks of Parquet.

The copy cannot make an answer stale. It holds only what never changes about a node: its id, file,
kind and names. Ids only rise, so a reader takes the nodes after the last chunk from `nodes`
itself. And it finds out that a node has gone when it asks for that node's row.
"""

import io
import sqlite3
from collections.abc import Iterator
from typing import TYPE_CHECKING

from sourcette.core.errors import SourcetteError
from sourcette.store.projects import Project, list_projects
from sourcette.store.run import Run

if TYPE_CHECKING:
    import polars as pl

DATA_KINDS = ("variable", "constant", "field", "property")
"""Kinds that rank below types and functions."""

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


def load_names(db: sqlite3.Connection) -> "pl.DataFrame":
    """Return a row for every definition of every project, and for some that have gone.

    Besides node, file, kind, name and qualified (in which `::` is a dot), the columns are:

    - `project`: the project's name.
    - `lower_name`, and `lower_text`, which holds both names: what patterns are matched with.
    - `is_data`, `katz`, `is_minor` (in a test or vendored) and `length`: what decides the order.
    """
    import polars as pl

    projects = list_projects(db)
    chunks = [
        chunk.with_columns(project=pl.lit(project.name, pl.Enum([p.name for p in projects])))
        for project in projects
        for chunk in _chunks(db, project)
    ]
    if not chunks:
        return pl.DataFrame()
    scores = db.execute("SELECT node, katz FROM _definition_scores WHERE katz > 0").fetchall()
    katz = pl.DataFrame(scores, {"node": pl.Int64, "katz": pl.Float64}, orient="row")
    minor = [id for (id,) in db.execute("SELECT id FROM files WHERE is_test OR is_vendored")]
    name, qualified = pl.col("name"), pl.col("qualified")
    both = pl.when(qualified.str.ends_with(name)).then(qualified).otherwise(qualified + "\n" + name)
    return (
        pl.concat(chunks)
        .join(katz, on="node", how="left")
        .with_columns(
            pl.col("katz").fill_null(0.0),
            lower_name=name.str.to_lowercase(),
            lower_text=both.str.to_lowercase(),
            is_data=pl.col("kind").is_in(DATA_KINDS),
            is_minor=pl.col("file").is_in(minor),
            length=qualified.str.len_bytes(),
        )
    )


def _chunks(db: sqlite3.Connection, project: Project) -> Iterator["pl.DataFrame"]:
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
