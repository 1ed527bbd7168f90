"""`parquet`: a folder with one file for each public table and view that the schema defines."""

import os
import sqlite3
from collections.abc import Iterator, Sequence

import polars as pl

from sourcette.core.batches import batches
from sourcette.core.errors import SourcetteError
from sourcette.store.membership import project_rows
from sourcette.store.projects import Project
from sourcette.store.schema.catalog import Column, Definition, definitions, quoted

_BATCH_ROWS = 50_000
_TYPES = {"INTEGER": pl.Int64, "REAL": pl.Float64, "TEXT": pl.String, "BLOB": pl.Binary}


def write(db: sqlite3.Connection, projects: Sequence[Project], folder: str) -> None:
    """Write the tables and views into `folder`, which is empty."""
    # A root that is not UTF-8 is stored as bytes, which a text column cannot hold.
    db.text_factory = lambda raw: raw.decode("utf-8", "backslashreplace")
    for name, table in definitions().items():
        if table.kind in ("table", "view") and not name.startswith("_"):
            try:
                _write_frames(_frames(db, projects, table), os.path.join(folder, name))
            except pl.exceptions.PolarsError as error:
                raise SourcetteError(f"cannot write {name}.parquet: {error}") from None


def _declared_type(table: Definition, column: Column) -> str | None:
    """Return a column's type, or None for one that a view computes: its values must tell."""
    if (table.name, column.name) == ("imports", "target"):
        return "TEXT"  # It is so even where there are no rows.
    if table.kind == "view" and column.type == "BLOB":
        return None  # Newer versions of SQLite say this where they know no type.
    return column.type if column.type in _TYPES else None


def _rows(
    db: sqlite3.Connection, project: Project, table: Definition, columns: str
) -> sqlite3.Cursor:
    selection: tuple[str, tuple[object, ...]]
    if table.name == "projects":
        selection = "id = ?", (project.id,)
    elif table.name == "edges":
        selection = "source BETWEEN ? AND ?", project.ids
    elif table.kind == "view":
        selection = "project = ?", (project.name,)
    else:
        selection = project_rows(project)[table.name]
    condition, values = selection
    return db.execute(f"SELECT {columns} FROM {quoted(table.name)} WHERE {condition}", values)


def _frames(
    db: sqlite3.Connection, projects: Sequence[Project], table: Definition
) -> Iterator[pl.DataFrame]:
    """Yield an empty frame that has the table's columns, and then its rows in batches."""
    types = {column.name: _declared_type(table, column) for column in table.columns}
    columns = ", ".join(
        f"CAST({quoted(name)} AS {type})" if type else quoted(name) for name, type in types.items()
    )
    schema = {name: _TYPES[type] if type else None for name, type in types.items()}
    yield pl.DataFrame(schema=schema)
    rows = (row for project in projects for row in _rows(db, project, table, columns))
    for batch in batches(rows, max_items=_BATCH_ROWS):
        yield pl.DataFrame(batch, schema=schema, orient="row", infer_schema_length=None)


def _write_frames(frames: Iterator[pl.DataFrame], stem: str) -> None:
    """polars cannot append to a file, so the frames are written apart and then joined."""
    parts = []
    for number, frame in enumerate(frames):
        parts.append(f"{stem}.{number}")
        frame.write_parquet(parts[-1], compression="lz4")
    scans = [pl.scan_parquet(part, glob=False) for part in parts]
    # A computed column may be all null in one part, or hold only whole numbers.
    pl.concat(scans, how="vertical_relaxed").sink_parquet(f"{stem}.parquet")
    for part in parts:
        os.unlink(part)
