"""Taking a few tables from the output of sqlite3's `.dump`, and running nothing else in it."""

import re
import sqlite3
from collections.abc import Collection
from typing import TextIO

from sourcette.core.errors import SourcetteError

OPENINGS = ("PRAGMA ", "BEGIN TRANSACTION", "CREATE TABLE ")
_STATEMENT = re.compile(
    r"""\s*(?:CREATE TABLE(?: IF NOT EXISTS)?|INSERT INTO) ["']?(\w+)["']?[ (]""", re.IGNORECASE
)
_NOT_DATA = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_RECURSIVE, sqlite3.SQLITE_ATTACH)
_DUMP_FUNCTIONS = ("replace", "char", "unistr", "datetime")


def _only_data(action: int, _: str | None, function: str | None, *place: str | None) -> int:
    """Tell SQLite to refuse a statement that does more than create a table or insert values."""
    computes = action == sqlite3.SQLITE_FUNCTION and function not in _DUMP_FUNCTIONS
    return sqlite3.SQLITE_DENY if computes or action in _NOT_DATA else sqlite3.SQLITE_OK


def restore_tables(
    db: sqlite3.Connection, dump: TextIO, tables: Collection[str], place: str
) -> None:
    """Run those statements of `dump` that create or fill one of `tables`."""
    db.set_authorizer(_only_data)
    lines: list[str] = []
    statement = ""
    for number, line in enumerate(dump, 1):
        if "\0" in line:
            raise SourcetteError(
                f"{place}, line {number}: a NUL byte, so it is damaged; dump it again"
            )
        lines.append(line)
        if not (line.rstrip().endswith(";") and sqlite3.complete_statement("".join(lines))):
            continue
        statement, lines = "".join(lines), []
        if (found := _STATEMENT.match(statement)) and found[1] in tables:
            try:
                db.execute(statement)
            except sqlite3.Error as error:
                raise SourcetteError(f"{place}, line {number}: not a plain dump: {error}") from None
    if statement.strip().upper() != "COMMIT;":
        raise SourcetteError(f"{place} does not end with COMMIT, so it is truncated; dump it again")
    db.set_authorizer(None)
