"""`parquet`: a folder with one file for each public table."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from itertools import chain, islice

import polars as pl

from sourcette.core.errors import SourcetteError
from sourcette.store.membership import project_rows
from sourcette.store.migrations import own_tables
from sourcette.store.projects import Project

_BATCH = 50_000
_TYPES = {"INTEGER": pl.Int64, "REAL": pl.Float64, "TEXT": pl.String, "BLOB": pl.Binary}


def write(db: sqlite3.Connection, projects: Sequence[Project], folder: str) -> None:
    """Write the tables into `folder`, which is empty."""
    # A root that is not UTF-8 is stored as bytes, which a text column cannot hold.
    db.text_factory = lambda raw: raw.decode("utf-8", "backslashreplace")
    for table in own_tables():
        if not table.startswith("_"):
            try:
                _write_table(_batches(db, projects, table), os.path.join(folder, table))
            except pl.exceptions.PolarsError as error:
                raise SourcetteError(f"cannot write {table}.parquet: {error}") from None


def _batches(
    db: sqlite3.Connection, projects: Sequence[Project], table: str
) -> Iterator[pl.DataFrame]:
    """Yield the table's rows as one frame or more."""
    declared = db.execute(f"PRAGMA table_info({table})").fetchall()
    types = {name: type for _, name, type, *_ in declared if name in own_tables()[table]}
    columns = ", ".join(f'CAST("{name}" AS {type})' for name, type in types.items())
    selections = (
        ("id = ?", (project.id,)) if table == "projects" else project_rows(project)[table]
        for project in projects
    )
    rows = chain.from_iterable(
        db.execute(f"SELECT {columns} FROM {table} WHERE {condition}", values)
        for condition, values in selections
    )
    schema = {name: _TYPES[type] for name, type in types.items()}
    while True:
        batch = list(islice(rows, _BATCH))
        yield pl.DataFrame(batch, schema=schema, orient="row")
        if len(batch) < _BATCH:
            return


def _write_table(batches: Iterator[pl.DataFrame], stem: str) -> None:
    """polars cannot append to a file, so the batches are written apart and then joined."""
    parts = []
    for number, batch in enumerate(batches):
        parts.append(f"{stem}.{number}")
        batch.write_parquet(parts[-1], compression="lz4")
    pl.scan_parquet(parts, glob=False).sink_parquet(f"{stem}.parquet")
    for part in parts:
        os.unlink(part)
