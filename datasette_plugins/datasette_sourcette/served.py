"""Which of Datasette's databases are indexes, and keeping its connections on the current file."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

from datasette.database import Database
from datasette.utils import tilde_decode

from sourcette.queries.hosting import file_identity


@dataclass(frozen=True)
class _Served:
    location: str
    identity: object
    """Of the file when Datasette's connections to it were made."""


_databases: WeakKeyDictionary[Any, _Served | None] = WeakKeyDictionary()


def _served(db: Any) -> _Served | None:
    if db is None or not db.path:
        return None
    if db not in _databases:
        location = os.path.realpath(db.path)
        identity = file_identity(location, immutable=not db.is_mutable)
        _databases[db] = None if identity is None else _Served(location, identity)
    return _databases[db]


def location_of(datasette: Any, database: str | None) -> str | None:
    """Return the file of the database called `database` if it is an index, or else None."""
    served = _served(datasette.databases.get(database))
    return served.location if served else None


def served_indexes(datasette: Any) -> list[str]:
    """Return the names of the databases that are indexes."""
    return [name for name in datasette.databases if location_of(datasette, name)]


def index_at(datasette: Any, route: str) -> str | None:
    """Return the name of the index whose addresses start with `route`, if there is one."""
    try:
        name: str = datasette.get_database(route=tilde_decode(route)).name
    except (KeyError, IndexError):
        return None
    return name if location_of(datasette, name) else None


def follow_file(datasette: Any, database: str) -> bool:
    """Reconnect Datasette if the index has been rebuilt or upgraded. Tell whether it is there.

    An open connection goes on reading a file that has been deleted.
    """
    db = datasette.databases[database]
    served = _served(db)
    assert served is not None
    identity = file_identity(served.location, immutable=not db.is_mutable)
    if identity is None or identity == served.identity:
        return identity is not None
    fresh = Database(datasette, db.path, is_mutable=db.is_mutable)
    _databases[fresh] = _Served(served.location, identity)
    datasette.remove_database(database)
    datasette.add_database(fresh, name=database, route=db.route)
    if datasette.executor and not is_version_1(datasette):
        # Each of its threads keeps a connection under the database's name, so they must go too.
        datasette.executor.shutdown(wait=False)
        datasette.executor = ThreadPoolExecutor(datasette.setting("num_sql_threads"))
    return True


def is_version_1(datasette: Any) -> bool:
    """Tell Datasette 1.0, which has other permission and metadata APIs, from 0.65."""
    return hasattr(datasette, "allowed")
