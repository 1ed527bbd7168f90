"""Counting the values of several columns of a table in one pass."""

import sqlite3
import time
from typing import Any

from sourcette.core.strings.sql_regexp import regexp
from sourcette.store.cache import cached

_WHOLE_TABLE_SECONDS = 60.0
_FILTERED_SECONDS = 10.0
_STEPS_BETWEEN_CHECKS = 100_000


@cached
def value_groups(
    db: sqlite3.Connection,
    table: str,
    columns: tuple[str, ...],
    where: str = "",
    parameters: tuple[tuple[str, Any], ...] = (),
) -> list[tuple[Any, ...]]:
    """Return each combination of the columns' values, after its number of rows.

    `where` is a whole clause, with named `parameters`. Running out of time is an
    `sqlite3.OperationalError`.
    """
    deadline = time.monotonic() + (_FILTERED_SECONDS if where else _WHOLE_TABLE_SECONDS)
    db.create_function("regexp", 2, regexp, deterministic=True)
    db.set_progress_handler(lambda: time.monotonic() > deadline, _STEPS_BETWEEN_CHECKS)
    listed = ", ".join(f'"{column}"' for column in columns)
    sql = f'SELECT count(*), {listed} FROM "{table}" {where} GROUP BY {listed}'
    return db.execute(sql, dict(parameters)).fetchall()


@cached
def has_more_rows(db: sqlite3.Connection, table: str, count: int) -> bool:
    return db.execute(f'SELECT 1 FROM "{table}" LIMIT 1 OFFSET ?', (count,)).fetchone() is not None
