"""Doing a server's slow first-time work before its first visitor asks."""

import sqlite3
import threading
from contextlib import suppress
from importlib import import_module
from typing import Any

from datasette_sourcette.links import Links
from datasette_sourcette.served import location_of, served_indexes
from datasette_sourcette.tables.facets import FACETS, whole_table_groups
from sourcette.core.errors import SourcetteError

_MOST_INDEXES = 5
_FIRST_REQUESTS: list[tuple[str, dict[str, str]]] = [
    ("overview", {}),
    ("health", {}),
    ("cycles", {}),
    ("people", {}),
    ("search", {"q": "main", "mode": "find"}),
    ("search", {"q": "main", "mode": "names"}),
    ("search", {"q": "init", "mode": "names"}),  # A large index loads its names for the second.
    ("graph", {"external": "1"}),
]


def warm_in_background(datasette: Any) -> None:
    threading.Thread(target=_warm, args=(datasette,), name="sourcette-warm", daemon=True).start()


def _warm(datasette: Any) -> None:
    from datasette_sourcette.page_request import PageRequest
    from datasette_sourcette.pages import NAMES
    from datasette_sourcette.rendering import compile_templates

    pages = {name: import_module(f"datasette_sourcette.pages.{name}") for name in NAMES}
    compile_templates()
    for database in served_indexes(datasette)[:_MOST_INDEXES]:
        location = location_of(datasette, database)
        assert location is not None
        # A visitor who asks for the same will be told what is wrong.
        for name, arguments in _FIRST_REQUESTS:
            tables = frozenset(pages[name].TABLES)
            with suppress(SourcetteError, sqlite3.Error):
                pages[name].build(
                    PageRequest(location, Links(datasette, database), arguments, tables)
                )
        with suppress(SourcetteError, sqlite3.Error):
            for table in FACETS:
                whole_table_groups(location, table)
