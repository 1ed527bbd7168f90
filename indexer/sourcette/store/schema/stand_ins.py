"""Reading an index of an older format as it is, without writing to it.

SQLite looks for a name among a connection's temporary objects before it looks in the file. So
each table that the file lacks, or has only in part, gets a temporary stand-in of today's shape,
and no query needs to know which format it reads. A new table is empty and a new column has its
default, unless a file in `schema/format1/` derives it from what format 1 stored:

    CREATE TEMP VIEW uses AS SELECT project, source, target, line FROM imports;
    CREATE TEMP VIEW files AS SELECT *, iif(is_test, 'test', 'source') AS role FROM main.files;

Such a view is named after a table, and may leave out new columns. One for a table that format 1
has selects `*` from `main.` that table, and only adds columns. The migration copies from these
same stand-ins, so answers are the same before and after it.
"""

from __future__ import annotations

from sourcette.store.schema.catalog import (
    FORMAT_1_FOLDER,
    columns_of,
    compare,
    definitions,
    is_current,
    quoted,
    read_sql,
    statements,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection
    from sqlite3 import Connection

    from sourcette.store.schema.catalog import Column, Definition, Difference


def upgrade_notice(db: Connection) -> str | None:
    """Return what an `index` run would add to an index of an older format, or else None."""
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if is_current(db, version):
        return None
    difference = compare(db, version)
    tables = [each.name for each in difference.missing if each.kind in ("table", "view")]
    widened = [table for table in difference.missing_columns if not table.startswith("_")]
    columns = [f"new columns of {' and '.join(widened)}"] if widened else []
    added = ", ".join(name for name in tables + columns if not name.startswith("_"))
    if version > 1 and not added:
        return None
    return (
        f"this index is read as an older sourcette wrote it (format {version}), so answers may be "
        "incomplete; `sourcette index` upgrades it" + (f" and adds {added}" if added else "")
    )


def prepare_connection(db: Connection) -> None:
    """Let another program's connection, such as Datasette's, query the tables that a file lacks.

    The tables that the file has stay as they are, without new columns, because Datasette needs
    their keys. The stand-ins would hide the real tables after an upgrade, so reconnect then.
    """
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if not is_current(db, version):
        difference = compare(db, version)
        theirs = {each.name.lower() for each in difference.in_the_way}
        missing = [each for each in difference.missing if each.table not in theirs]
        add_stand_ins(db, difference.replace(missing=missing, missing_columns={}))


def add_stand_ins(db: Connection, difference: Difference) -> list[str]:
    """Give the connection a stand-in for all that the file lacks. Return the derived tables."""
    new_tables = [each for each in difference.missing if each.kind == "table"]
    wanted = {*(table.name for table in new_tables), *difference.missing_columns}
    queries = {name: query for name, query in format_1_queries().items() if name in wanted}

    for table in new_tables:
        if table.name not in queries:
            _add_empty_table(db, table)
    for each in difference.missing:
        if each.kind == "view":
            db.execute(each.sql.replace("CREATE VIEW", "CREATE TEMP VIEW", 1))
        elif each.kind == "fts":
            db.execute(each.sql.replace("CREATE VIRTUAL TABLE ", "CREATE VIRTUAL TABLE temp.", 1))

    # A query may read the stand-ins of other parts, so each is tried until all that can be are.
    waiting = {name: queries.get(name) for name in sorted({*queries, *difference.missing_columns})}
    derived = []
    while ready := [name for name in waiting if _add_view(db, name, waiting[name], difference)]:
        derived += [name for name in ready if waiting.pop(name)]
    for name in waiting:  # What it was derived from has been dropped since format 1.
        if not _add_view(db, name, None, difference):
            _add_empty_table(db, definitions()[name])
    return derived


def format_1_queries() -> dict[str, str]:
    """Return the `SELECT` that derives each table from those of format 1."""
    queries = {}
    for statement in statements(read_sql(FORMAT_1_FOLDER)):
        _create, _temp, _view, name, _as, query = statement.split(maxsplit=5)
        queries[name] = query.rpartition(";")[0]
    return queries


def name_for_users(name: str, taken: Collection[str]) -> str:
    """Return the name to give something of the user's whose own name we now need."""
    name = f"user_{name}"
    while name.lower() in taken:
        name += "_"
    return name


def _add_empty_table(db: Connection, table: Definition) -> None:
    db.execute(table.sql.replace("CREATE TABLE", "CREATE TEMP TABLE", 1))
    for each in definitions().values():
        if each.kind == "index" and each.table == table.name:
            db.execute(each.sql)  # It goes where its table is.


def _add_view(db: Connection, table: str, query: str | None, difference: Difference) -> bool:
    """Stand in for `table` with a view of `query`, or of what is stored. Tell if that worked."""
    if table in difference.missing_columns:
        query = query or f"SELECT * FROM main.{table}"
        if in_the_way := difference.columns_in_the_way.get(table):
            query = query.replace(f"main.{table}", f"({_stored_rows(db, table, in_the_way)})")
    elif query is None:
        return False
    source = f"_source_of_{table}"
    db.execute(f"CREATE TEMP VIEW {source} AS {query}")
    given = [column.name for column in columns_of(db, source, "temp")]
    if not given:
        db.execute(f"DROP VIEW {source}")
        return False
    new = difference.missing_columns.get(table, definitions()[table].columns)
    new_names = {column.name for column in new}
    # SQLite calls the second column of a name `name:1`: the file has that one already.
    old = [name for name in given if name not in new_names and not name.endswith(":1")]
    selected = [*map(quoted, old), *(_value(column, given) for column in new)]
    db.execute(f"CREATE TEMP VIEW {table} AS SELECT {', '.join(selected)} FROM {source}")
    return True


def _stored_rows(db: Connection, table: str, in_the_way: list[str]) -> str:
    """Return a query for the file's own table, with the user's columns named as they will be."""
    names = [column.name for column in columns_of(db, table)]
    taken = {name.lower() for name in names}
    selected = [
        f"{quoted(name)} AS {quoted(name_for_users(name, taken) if name in in_the_way else name)}"
        for name in names
    ]
    return f"SELECT {', '.join(selected)} FROM main.{table}"


def _value(column: Column, given: list[str]) -> str:
    name = quoted(column.name)
    return name if column.name in given else f"{column.default or 'NULL'} AS {name}"
