"""A user's own SQL."""

import sqlite3
from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from sourcette.core.errors import SourcetteError


def run_sql(
    db: sqlite3.Connection, query: str, parameters: Sequence[Any] | Mapping[str, Any]
) -> pl.DataFrame:
    """Return the result as a frame, whose column types follow from the values."""
    try:
        cursor = db.execute(query, parameters)
        rows = cursor.fetchall()
    except (sqlite3.OperationalError, sqlite3.ProgrammingError) as error:
        raise SourcetteError(f"cannot run the query: {error}") from None
    names = [column[0] for column in cursor.description or ()]
    return pl.DataFrame(rows, names, orient="row", infer_schema_length=None, strict=False)
