"""Changing many rows of a table at a time."""

import sqlite3
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from sourcette.store.writer import insert_many

Row = tuple[Any, ...]
_ROWS_PER_STATEMENT = 40
"""Few, so that most statements are alike and are compiled once."""


class KeyedTable(NamedTuple):
    """A row has the values of `key` and then those of `others`."""

    name: str
    key: Sequence[str]
    others: Sequence[str]

    @property
    def columns(self) -> str:
        return ", ".join((*self.key, *self.others))

    def insert(self, db: sqlite3.Connection, rows: Sequence[Row]) -> None:
        """`OR FAIL` spares SQLite a journal for each statement. A failure ends the transaction."""
        sql = f"INSERT OR FAIL INTO {self.name} ({self.columns}) VALUES {{}}"
        insert_many(db, sql, rows, _ROWS_PER_STATEMENT)

    def delete(self, db: sqlite3.Connection, rows: Iterable[Row]) -> None:
        same = " AND ".join(f"{column} = ?" for column in self.key)
        keys = [row[: len(self.key)] for row in rows]
        db.executemany(f"DELETE FROM {self.name} WHERE {same}", keys)

    def replace(self, db: sqlite3.Connection, stored: Iterable[Row], wanted: Sequence[Row]) -> None:
        """Put some rows in the place of others, writing only those that differ."""
        if before := set(stored):
            self.delete(db, before.difference(wanted))
            wanted = [row for row in wanted if row not in before]
        self.insert(db, wanted)


def differ(one: Collection[Row], other: Collection[Row], columns: int) -> bool:
    """Tell whether two sets of rows differ in their first so many columns, which hold the key."""
    if len(one) != len(other):
        return True
    return {row[:columns] for row in one} != {row[:columns] for row in other}


EDGES = KeyedTable("_edges", ("source", "kind", "target"), ("line",))
