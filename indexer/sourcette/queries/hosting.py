"""What a server that opens an index by itself, as Datasette does, needs to know of the file."""

import os
from contextlib import closing
from functools import lru_cache
from sqlite3 import Error

from sourcette.store.connection import connect, file_stamp, is_index
from sourcette.store.schema.stand_ins import prepare_connection

__all__ = ["file_identity", "has_path", "is_index", "node_name", "prepare_connection"]


def file_identity(location: str, *, immutable: bool) -> object | None:
    """Return a value that changes when open connections stop showing the index at `location`.

    That is when another file takes its place, and when an upgrade adds the tables that
    `prepare_connection` stood in for. An `immutable` connection sees no write at all.
    Returns None if there is no index.
    """
    stamp = tuple(file_stamp(location))
    shape = _shape(location, stamp)
    return stamp if immutable and shape else shape


def has_path(location: str, project: str, path: str) -> bool:
    """Tell whether a project has this file or folder. A table page asks for each of its cells."""
    sql = "SELECT 1 FROM files WHERE project = ? AND path = ?"
    return _first_value(location, tuple(file_stamp(location)), sql, project, path) is not None


def node_name(location: str, id: int) -> str | None:
    """Return a node's qualified name, for a cell that holds its id."""
    sql = "SELECT qualified_name FROM nodes WHERE id = ?"
    return _first_value(location, tuple(file_stamp(location)), sql, id)


@lru_cache(maxsize=4096)
def _first_value(location: str, stamp: object, sql: str, *parameters: object) -> str | None:
    try:
        with closing(connect(location, "mode=ro")) as db:
            return next((str(value) for (value,) in db.execute(sql, parameters)), None)
    except Error:
        return None


@lru_cache(maxsize=512)
def _shape(location: str, stamp: object) -> tuple[int, int, int] | None:
    """Return the file's inode, format and number of tables. They last as long as its `stamp`."""
    try:
        inode = os.stat(location).st_ino
        if not is_index(location):
            return None
    except OSError:
        return None
    try:
        with closing(connect(location, "mode=ro")) as db:
            [[version]] = db.execute("PRAGMA user_version")
            [[tables]] = db.execute("SELECT count(*) FROM sqlite_master")
    except Error:  # It is damaged or read-only, and the pages will say so if that matters.
        version = tables = 0
    return inode, version, tables
