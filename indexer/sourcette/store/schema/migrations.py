"""Creating the schema, and bringing a file of an older format up to date.

There are no steps to write for each version: `migrate` removes whatever difference
`catalog.compare` finds between the file and the schema files. New tables and columns are filled
from their stand-ins, which is what readers saw before. Nothing of the user's is dropped. If it
has a name that we now need, it is renamed.
"""

import re
import sqlite3
from typing import TYPE_CHECKING

from sourcette.store.connection import APPLICATION_ID, FORMAT_VERSION
from sourcette.store.schema.catalog import (
    SCHEMA_FOLDER,
    Column,
    Definition,
    Difference,
    columns_of,
    compare,
    definitions,
    fingerprint,
    is_current,
    object_list,
    quoted,
    read_sql,
    statements,
    stored_definitions,
)
from sourcette.store.schema.stand_ins import add_stand_ins, name_for_users

if TYPE_CHECKING:
    from sqlite_utils import Database

_DROP_ORDER = ("trigger", "index", "view", "fts", "table")


def migrate(db: sqlite3.Connection, version: int) -> list[str]:
    """Take `db` from `version` (0: an empty file) to the current format, in one transaction.

    Returns notices of what was done.
    """
    if is_current(db, version):
        return []
    notices = []
    db.execute("BEGIN IMMEDIATE")
    with db:
        if version == 0:
            for definition in definitions().values():
                db.execute(definition.sql)
        else:
            notices = _upgrade(db, compare(db, version))
        add_fixed_rows(db)
        db.execute("CREATE TABLE IF NOT EXISTS _schema (fingerprint INTEGER, objects TEXT)")
        db.execute("DELETE FROM _schema")
        db.execute("INSERT INTO _schema VALUES (?, ?)", (fingerprint(), object_list()))
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
    if 0 < version < FORMAT_VERSION:
        notices.insert(0, f"upgraded the index from format {version} to format {FORMAT_VERSION}")
    return notices


def add_fixed_rows(db: sqlite3.Connection) -> None:
    """Add the rows that the schema files insert. They belong to no project."""
    for statement in statements(read_sql(SCHEMA_FOLDER)):
        if statement.startswith("INSERT"):
            db.execute(statement)


def _upgrade(db: sqlite3.Connection, difference: Difference) -> list[str]:
    from sqlite_utils import Database  # Slow to import, and seldom needed.

    database = Database(db, execute_plugins=False)
    derived = _copy_stand_ins(db, difference)
    notices = _rename_what_is_in_the_way(database, difference)
    for each in sorted(difference.obsolete, key=lambda each: _DROP_ORDER.index(each.kind)):
        database.execute(f"DROP {'table' if each.kind == 'fts' else each.kind} {quoted(each.name)}")

    moved = [_move_behind_view(db, table) for table in difference.now_views]
    for each in difference.missing:
        if each.kind == "table" and each.name not in moved:
            database.execute(each.sql)
    for table, columns in difference.missing_columns.items():
        for column in columns:
            database.execute(f"ALTER TABLE {table} ADD COLUMN {_declaration(column)}")
    for table in derived:
        _fill(db, table, difference.missing_columns.get(table))

    # After the rows, so that each index is built in one pass and no trigger fires.
    for each in difference.missing:
        if each.kind != "table":
            database.execute(each.sql)
        if each.kind == "fts":
            database.table(each.name).rebuild_fts()
    return notices


def _copy_stand_ins(db: sqlite3.Connection, difference: Difference) -> list[str]:
    """Copy each derived table to `temp._copy_of_TABLE`, before what it comes from is changed."""
    moving = [f"_{table}" for table in difference.now_views]
    derived = [table for table in add_stand_ins(db, difference) if table not in moving]
    stand_ins = db.execute(
        "SELECT type, name FROM temp.sqlite_master WHERE type IN ('table', 'view')"
    ).fetchall()
    for table in derived:
        key, new = _key(table), difference.missing_columns.get(table)
        selected = _listed([*key, *new]) if key and new else "*"
        db.execute(f"CREATE TEMP TABLE _copy_of_{table} AS SELECT {selected} FROM temp.{table}")
    # An FTS table takes the tables that store it along, so it goes before them.
    for kind, name in sorted(stand_ins, key=lambda row: len(row[1])):
        db.execute(f"DROP {kind} IF EXISTS temp.{quoted(name)}")
    return derived


def _move_behind_view(db: sqlite3.Connection, table: str) -> str:
    """Rename a table, with whatever the user has added to it, and put its view in its place."""
    db.execute("PRAGMA legacy_alter_table = ON")  # The user's views keep to the public name.
    db.execute(f"ALTER TABLE {table} RENAME TO _{table}")
    db.execute("PRAGMA legacy_alter_table = OFF")
    db.execute(definitions()[table].sql)
    return f"_{table}"


def _fill(db: sqlite3.Connection, table: str, new_columns: list[Column] | None) -> None:
    """Fill a new table, or the new columns of an old one, from the copy of its stand-in."""
    copy, key = f"_copy_of_{table}", _key(table)
    if key and new_columns:
        values = ", ".join(f'"{column.name}" = copy."{column.name}"' for column in new_columns)
        same_row = " AND ".join(f'{table}."{column.name}" = copy."{column.name}"' for column in key)
        db.execute(f"UPDATE {table} SET {values} FROM {copy} AS copy WHERE {same_row}")
    else:
        columns = _listed(list(columns_of(db, table)))
        db.execute(f"DELETE FROM {table}")
        db.execute(f"INSERT INTO {table} ({columns}) SELECT {columns} FROM {copy}")
    db.execute(f"DROP TABLE {copy}")


def _rename_what_is_in_the_way(database: "Database", difference: Difference) -> list[str]:
    db = database.conn
    stored = stored_definitions(db)
    # SQLite carries a new name into the views that use it, but refuses if any view is broken.
    broken = [each for each in stored.values() if each.kind == "view" and not each.columns]
    for view in broken:
        database.execute(f"DROP VIEW {quoted(view.name)}")

    renamed = []
    for table, names in difference.columns_in_the_way.items():
        taken = {column.name.lower() for column in stored[table].columns}
        for name in names:
            new_name = name_for_users(name, taken)
            database.execute(f"ALTER TABLE {table} RENAME {quoted(name)} TO {quoted(new_name)}")
            renamed.append(("column", f"{table}.{name}", new_name))
    new_names = {each.name: name_for_users(each.name, stored) for each in difference.in_the_way}
    for each in difference.in_the_way:
        if each.kind in ("table", "fts"):
            database.rename_table(each.name, new_names[each.name])
        renamed.append(
            ("table" if each.kind == "fts" else each.kind, each.name, new_names[each.name])
        )

    for view in broken:
        database.execute(view.sql)
    for each in difference.in_the_way:
        if each.kind not in ("table", "fts"):
            _recreate(database, stored_definitions(db)[each.name.lower()], new_names[each.name])
    return [
        f"your {kind} {name} is now called {new_name}, because sourcette needs that name"
        for kind, name, new_name in renamed
    ]


def _recreate(database: "Database", definition: Definition, name: str) -> None:
    """Rename a view, an index or a trigger, for which SQLite has no statement."""
    old_name = rf"""["'`\[]?\b{re.escape(definition.name)}\b["'`\]]?"""
    database.execute(f"DROP {definition.kind} {quoted(definition.name)}")
    database.execute(re.sub(old_name, quoted(name), definition.sql, count=1))


def _declaration(column: Column) -> str:
    not_null = " NOT NULL" if column.not_null else ""
    default = f" DEFAULT {column.default}" if column.default else ""
    return f"{quoted(column.name)} {column.type}{not_null}{default}"


def _key(table: str) -> list[Column]:
    return [column for column in definitions()[table].columns if column.in_key]


def _listed(columns: list[Column]) -> str:
    return ", ".join(quoted(column.name) for column in columns)
