"""Rows as dicts, for the queries whose answers go straight into a page and its JSON."""

from collections.abc import Mapping, Sequence
from sqlite3 import Connection
from typing import Any

Row = dict[str, Any]
Parameters = Sequence[Any] | Mapping[str, Any]


def select(db: Connection, sql: str, parameters: Parameters = ()) -> list[Row]:
    cursor = db.execute(sql, parameters)
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, row, strict=True)) for row in cursor]


def select_one(db: Connection, sql: str, parameters: Parameters = ()) -> Row | None:
    """Return the first row, or None if there is none."""
    return next(iter(select(db, sql, parameters)), None)
