"""Mending a damaged index, keeping all of it that can be read.

SQLite cannot repair a file in place. So every row that can still be reached is copied into a
scratch database, which then replaces the file's content in one transaction. What the stages
derived may now have holes. It is therefore dropped for each project whose folder is at hand to
build it from again, and kept for the others, which have nothing better.
"""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import partial
from typing import Any

from sourcette.core.errors import SourcetteError
from sourcette.store.attachments import Attachments
from sourcette.store.connection import APPLICATION_ID, connect, find_damage, format_version
from sourcette.store.failures import BlockedError, blocked
from sourcette.store.membership import KEPT_BY_REBUILD, reset_project
from sourcette.store.projects import list_projects
from sourcette.store.schema.catalog import columns_of, object_list, own_tables, quoted
from sourcette.store.schema.migrations import add_fixed_rows, migrate

_BATCH_ROWS = 1024
_LAST_ROWID = 2**63 - 1


def mend(path: str) -> list[str]:
    """Mend the index at `path` if it is damaged, and say what was done. Hold the write lock."""
    with closing(connect(path, "mode=rw")) as db:
        try:
            damage = find_damage(db, path, "integrity_check")
        except sqlite3.DatabaseError as error:
            if not error.sqlite_errorname.startswith("SQLITE_CORRUPT"):
                raise
            damage = str(error)
    if damage is None:
        return []

    copy = path + "-damaged"
    with closing(connect(path, "mode=rw")) as db, closing(_scratch_database()) as mended:
        db.execute("PRAGMA writable_schema = ON")  # Read a cut-off file as far as it goes.
        version = format_version(db, path)
        try:
            shutil.copyfile(path, copy)
        except OSError as error:
            raise SourcetteError(f"cannot keep a copy as {copy}: {error.strerror}") from None
        mended.execute(f"PRAGMA page_size = {db.execute('PRAGMA page_size').fetchone()[0]}")
        incomplete = _copy_what_can_be_read(db, mended)
        notices = _complete_schema(mended, version)
        notices += _drop_what_can_be_rebuilt(mended, path, incomplete)
        mended.backup(db, progress=partial(_stop_if_blocked, path))
    lost = [table for table in incomplete if table in KEPT_BY_REBUILD or table not in own_tables()]
    losses = f", but rows of {', '.join(lost)} are lost" if lost else ""
    return [f"mended {path} ({damage}){losses}; delete {copy} when you have checked it", *notices]


def _stop_if_blocked(path: str, status: int, remaining: int, total: int) -> None:
    """A backup would try again for ever."""
    if status == sqlite3.SQLITE_BUSY:
        raise BlockedError(blocked(path))


def _scratch_database() -> sqlite3.Connection:
    return sqlite3.connect("", isolation_level=None)  # In a file that SQLite deletes.


def _copy_what_can_be_read(db: sqlite3.Connection, mended: sqlite3.Connection) -> list[str]:
    """Copy the schema and the rows. Return the tables of which a part could not be read."""
    schema = _ReadableRows(db, "sqlite_master", ["type", "name", "sql"])
    objects = [(kind, name, sql) for _, kind, name, sql in schema if isinstance(sql, str)]
    virtual = [name for _, name, sql in objects if sql.startswith("CREATE VIRTUAL")]
    incomplete = [] if schema.is_whole else ["the list of tables"]

    def create(*kinds: str) -> None:
        for kind, _, sql in objects:
            # It may be garbled, or be there already as the storage of a virtual table.
            if kind in kinds:
                with suppress(sqlite3.DatabaseError, ValueError):
                    mended.execute(sql)

    mended.execute("BEGIN")
    create("table", "index")
    for kind, table, _ in objects:
        columns = [quoted(column.name) for column in columns_of(mended, table)]
        if kind == "table" and columns and table not in virtual:
            rows = _ReadableRows(db, quoted(table), columns)
            mended.execute(f"DELETE FROM {quoted(table)}")
            mended.executemany(
                f"INSERT OR IGNORE INTO {quoted(table)} ({', '.join(rows.columns)})"
                f" VALUES ({', '.join('?' * len(rows.columns))})",
                rows,
            )
            if not rows.is_whole:
                incomplete.append(table)
    for table in map(quoted, virtual):
        with suppress(sqlite3.DatabaseError):  # Only a full-text table with content can do it.
            mended.execute(f"INSERT INTO {table} ({table}) VALUES ('rebuild')")
    create("view", "trigger")
    mended.execute("COMMIT")
    return incomplete


def _complete_schema(mended: sqlite3.Connection, version: int) -> list[str]:
    """Have the migration add again whatever of ours was lost whole."""
    mended.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    if version > 1:
        mended.execute("CREATE TABLE IF NOT EXISTS _schema (fingerprint INTEGER, objects TEXT)")
        mended.execute("DELETE FROM _schema")
        mended.execute("INSERT INTO _schema VALUES (NULL, ?)", (object_list(),))
    return migrate(mended, version)


def _drop_what_can_be_rebuilt(
    db: sqlite3.Connection, path: str, incomplete: list[str]
) -> list[str]:
    attachments, notices = Attachments(path), []
    if "projects" in incomplete:
        # Rows are numbered by their project, so those of a lost one would pass for a new one's.
        for table in own_tables().keys() - {"projects", "_state", *KEPT_BY_REBUILD}:
            db.execute(f"DELETE FROM {table}")
        add_fixed_rows(db)
        notices.append("the list of projects was damaged; index again any folder that is missing")
    for project in list_projects(db):
        if project.origin == "scan" and attachments.obstacle(project) is None:
            reset_project(db, project)
        else:
            notices.append(
                f"{project.name} cannot be built again without its folder, so it keeps what could "
                "be read, which may have gaps"
            )
    return notices


class _ReadableRows:
    """The rows of a table that can be reached. After a loop, `is_whole` tells if all could."""

    def __init__(self, db: sqlite3.Connection, table: str, columns: list[str]) -> None:
        self._db, self._table = db, table
        self.is_whole = True
        try:
            db.execute(f"SELECT _rowid_ FROM {table} LIMIT 0")
        except sqlite3.DatabaseError:
            self.columns = columns
        else:
            self.columns = ["_rowid_", *columns]
        self._select = f"SELECT {', '.join(self.columns)} FROM {table} NOT INDEXED"

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        if self.columns[0] != "_rowid_":
            return self._from_both_ends()
        # Where the end of a page is cut off, SQLite reads zeros, which make an empty row 0.
        return (row for row in self._around_holes() if any(row))

    def _around_holes(self) -> Iterator[tuple[Any, ...]]:
        """Read in batches; at a bad page read row by row, and leap ever further until past it."""
        sql = f"{self._select} WHERE _rowid_ >= ? ORDER BY _rowid_ LIMIT ?"
        position, limit, leap = -_LAST_ROWID, _BATCH_ROWS, 1
        while position <= _LAST_ROWID:
            try:
                rows = self._db.execute(sql, (position, limit)).fetchall()
            except sqlite3.DatabaseError:
                if limit == 1:
                    self.is_whole = False
                    position, leap = max(position + leap, 0), leap + leap // 16 + 1
                limit = 1
                continue
            yield from rows
            if len(rows) < limit:
                return
            position = max(position, rows[-1][0]) + 1
            limit, leap = min(2 * limit, _BATCH_ROWS), 1

    def _from_both_ends(self) -> Iterator[tuple[Any, ...]]:
        """With no rowid to leap by, read forwards to the first bad page and back to the last."""
        try:
            yield from self._db.execute(self._select)
        except sqlite3.DatabaseError:
            self.is_whole = False
            with suppress(sqlite3.DatabaseError):
                columns = self._db.execute(f"PRAGMA table_info({self._table})").fetchall()
                key = sorted((place, name) for _, name, *_, place in columns if place)
                backwards = ", ".join(f"{quoted(name)} DESC" for _, name in key)
                yield from self._db.execute(f"{self._select} ORDER BY {backwards}")
