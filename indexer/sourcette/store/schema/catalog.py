"""What the schema files define, and how an index file differs from that.

The files in `schema/` are the one description of today's format. `definitions` runs them in a
scratch database and reads back each table, view, index and trigger as a `Definition`.

Users may add tables and columns to an index, so a file lists those that are ours in its table
`_schema`, beside a fingerprint of the schema files that made them. Format 1 had no such table;
its list is `schema/format1/objects.txt`. `compare` sets a file's list against the definitions.
`stand_ins.py` reads around the `Difference`, and `migrations.py` removes it.

`grep` comes through here, so this module imports nothing slow.
"""

from __future__ import annotations

import os
import zlib

from sourcette.core.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Iterator
else:
    import _sqlite3 as sqlite3  # The same classes, without the date adapters' slow imports.

SCHEMA_FOLDER = os.path.dirname(__file__)
FORMAT_1_FOLDER = os.path.join(SCHEMA_FOLDER, "format1")
_FTS_STORAGE = ("_config", "_content", "_data", "_docsize", "_idx")
"""Endings of the tables that SQLite makes for each FTS5 table."""


class Column(Record):
    name: str
    type: str
    not_null: bool
    default: str | None
    """As SQL."""
    in_key: bool


class Definition(Record):
    name: str
    kind: str
    """`table`, `fts`, `view`, `index` or `trigger`."""
    table: str
    """What an index or a trigger is on."""
    sql: str
    columns: tuple[Column, ...]


class Difference(Record):
    """What sets one file apart from today's format."""

    missing: list[Definition]
    """What the file lacks, and its views, indexes and triggers that are now defined otherwise."""
    missing_columns: dict[str, list[Column]]
    """For each table of ours that the file has, but not whole."""
    obsolete: list[Definition]
    """What is ours and has to go: it is no longer defined, or now defined otherwise."""
    in_the_way: list[Definition]
    """What the user added under a name that we now need."""
    columns_in_the_way: dict[str, list[str]]
    now_views: list[str]
    """Tables of ours that are now views, each over a table of its name with `_` in front."""


_definitions: dict[str, Definition] = {}
_fingerprint: list[int] = []


def definitions() -> dict[str, Definition]:
    """Return all that the schema files define, by name, in their order."""
    if not _definitions:
        db = sqlite3.connect(":memory:")
        db.executescript("BEGIN;" + read_sql(SCHEMA_FOLDER))
        found = stored_definitions(db)
        db.close()
        _definitions.update(found)
    return _definitions


def own_tables() -> dict[str, tuple[str, ...]]:
    """Return the columns of each table of ours, as opposed to those that a user has added.

    These hold all of a project's rows. Views and FTS tables follow them, and are left out.
    """
    return _column_names("table")


def own_views() -> dict[str, tuple[str, ...]]:
    """Return the columns of each view of ours. A public one has `project`, but for `edges`."""
    return _column_names("view")


def _column_names(kind: str) -> dict[str, tuple[str, ...]]:
    return {
        name: tuple(column.name for column in definition.columns)
        for name, definition in definitions().items()
        if definition.kind == kind
    }


def fingerprint() -> int:
    """Return a number that changes with the schema files."""
    if not _fingerprint:
        _fingerprint.append(zlib.crc32(read_sql(SCHEMA_FOLDER).encode()))
    return _fingerprint[0]


def is_current(db: sqlite3.Connection, version: int) -> bool:
    """Tell cheaply whether a file of this format version was made from today's schema files."""
    if version < 2:
        return False
    return db.execute("SELECT fingerprint FROM main._schema").fetchall() == [(fingerprint(),)]


def object_list() -> str:
    """Return what `_schema` keeps: a line for each object, with its name and its columns."""
    return "\n".join(
        " ".join([name, *(column.name for column in definition.columns)])
        for name, definition in definitions().items()
    )


def listed_objects(db: sqlite3.Connection, version: int) -> dict[str, list[str]]:
    """Return the objects in a file that are ours, each with those of its columns that are."""
    if version == 0:
        return {}
    if version == 1:
        with open(os.path.join(FORMAT_1_FOLDER, "objects.txt"), encoding="utf-8") as file:
            text = file.read()
    else:
        (text,) = db.execute("SELECT objects FROM main._schema").fetchone()
    return {name: columns for name, *columns in map(str.split, text.splitlines())}


def compare(db: sqlite3.Connection, version: int) -> Difference:
    """Return how a file of this format version differs from today's format."""
    ours, stored = listed_objects(db, version), stored_definitions(db)
    difference = Difference([], {}, [], [], {}, [])
    for name, wanted in definitions().items():
        found = stored.get(name)
        if found is None:
            difference.missing.append(wanted)
        elif name not in ours:
            difference.in_the_way.append(found)
            difference.missing.append(wanted)
        elif wanted.kind == found.kind == "table":
            _compare_columns(wanted, found, ours[name], difference)
        elif (wanted.kind, found.kind) == ("view", "table"):
            difference.now_views.append(name)
        elif wanted.sql != found.sql:
            difference.obsolete.append(found)
            difference.missing.append(wanted)
    for name, found in stored.items():
        is_public_table = found.kind == "table" and not name.startswith("_")
        if name in ours and name not in definitions() and not is_public_table:
            difference.obsolete.append(found)
    return difference


def _compare_columns(
    wanted: Definition, found: Definition, ours: list[str], difference: Difference
) -> None:
    present = {column.name.lower(): column.name for column in found.columns}
    for column in wanted.columns:
        if column.name in present and column.name in ours:
            continue
        difference.missing_columns.setdefault(wanted.name, []).append(column)
        if column.name in present:
            difference.columns_in_the_way.setdefault(wanted.name, []).append(present[column.name])


def stored_definitions(db: sqlite3.Connection) -> dict[str, Definition]:
    """Return the objects in a database by their names in lower case, as SQLite ignores case."""
    rows = db.execute(
        "SELECT name, CASE WHEN sql LIKE 'CREATE VIRTUAL %' THEN 'fts' ELSE type END, tbl_name, sql"
        " FROM main.sqlite_master WHERE sql IS NOT NULL AND substr(name, 1, 7) != 'sqlite_'"
    ).fetchall()
    storage = {name + end for name, kind, *_ in rows if kind == "fts" for end in _FTS_STORAGE}
    return {
        name.lower(): Definition(
            name, kind, table, sql, columns_of(db, name) if kind in ("table", "view") else ()
        )
        for name, kind, table, sql in rows
        if name not in storage
    }


def columns_of(db: sqlite3.Connection, table: str, schema: str = "main") -> tuple[Column, ...]:
    """Return the columns of a table or a view; none for a view that cannot be read."""
    try:
        rows = db.execute(f"PRAGMA {schema}.table_info({quoted(table)})").fetchall()
    except sqlite3.OperationalError:
        return ()
    return tuple(
        Column(name, type, bool(not_null), default, bool(key))
        for _, name, type, not_null, default, key in rows
    )


def quoted(name: str) -> str:
    """Return a name as an SQL identifier."""
    return '"' + name.replace('"', '""') + '"'


def read_sql(folder: str) -> str:
    """Return the text of all SQL files in a folder."""
    texts = []
    for name in sorted(os.listdir(folder)):
        if name.endswith(".sql"):
            with open(os.path.join(folder, name), encoding="utf-8") as file:
                texts.append(file.read())
    return "\n".join(texts)


def statements(script: str) -> Iterator[str]:
    """Yield the statements of a script, less its comment lines. Each must end a line."""
    statement = ""
    for line in script.splitlines(keepends=True):
        if not line.lstrip().startswith("--"):
            statement += line
            if sqlite3.complete_statement(statement):
                yield statement.strip()
                statement = ""
