"""Who may see what.

Datasette checks no permission for a plugin's routes, so pages ask it here about each table that
they show. The table `_sources` stands for all source text. Whoever may not view it is also refused
those of Datasette's own pages that would give the text away: see `must_refuse`.
"""

import json
from collections.abc import Iterable
from contextvars import ContextVar
from typing import Any

from datasette_sourcette.served import is_version_1, location_of, served_indexes

SOURCE = "_sources"

_WHOLE_FILE_ACTIONS = ("view-database-download", "execute-sql")
_TABLES_WITH_TEXT = ("nodes", "summaries")
"""They have signatures and doc comments. Private tables, too, hold words from the source."""

_page_is_asking = ContextVar("page_is_asking", default=False)
"""Set while `may_view` asks, since it wants the configured rules without our refusals."""


async def may_view(datasette: Any, actor: Any, database: str, table: str | None = None) -> bool:
    """Tell whether the configuration lets `actor` view the database, or a table of it.

    A page that shows `nodes` must leave out their text unless the actor may view `SOURCE` too.
    """
    token = _page_is_asking.set(True)
    try:
        return await _is_allowed(datasette, actor, database, table)
    finally:
        _page_is_asking.reset(token)


async def _is_allowed(datasette: Any, actor: Any, database: str, table: str | None) -> bool:
    if is_version_1(datasette):
        from datasette.resources import DatabaseResource, TableResource

        action = "view-table" if table else "view-database"
        resource = TableResource(database, table) if table else DatabaseResource(database)
        return bool(await datasette.allowed(action=action, resource=resource, actor=actor))
    levels: list[Any] = [("view-database", database), "view-instance"]
    if table:
        levels.insert(0, ("view-table", (database, table)))
    visible, _ = await datasette.check_visibility(actor, permissions=levels)
    return bool(visible)


async def may_view_instance(datasette: Any, actor: Any) -> bool:
    if is_version_1(datasette):
        return bool(await datasette.allowed(action="view-instance", actor=actor))
    return bool(await datasette.permission_allowed(actor, "view-instance", default=True))


async def may_visit(datasette: Any, actor: Any, database: str) -> bool:
    """Tell whether `actor` may open the pages, all of which show projects and paths."""
    if is_version_1(datasette) and not await may_view_instance(datasette, actor):
        return False
    for table in (None, "projects", "files"):
        if not await may_view(datasette, actor, database, table):
            return False
    return True


async def visible_tables(
    datasette: Any, actor: Any, database: str, tables: Iterable[str]
) -> frozenset[str]:
    visible = {name for name in tables if await may_view(datasette, actor, database, name)}
    if "summaries" in visible and not await may_view(datasette, actor, database, SOURCE):
        visible.remove("summaries")  # Many are doc comments, word for word.
    return frozenset(visible)


async def visible_indexes(datasette: Any, actor: Any) -> list[str]:
    return [name for name in served_indexes(datasette) if await may_visit(datasette, actor, name)]


def _holds_text(table: str) -> bool:
    return table.lower() in _TABLES_WITH_TEXT or (table.startswith("_") and table != SOURCE)


async def must_refuse(datasette: Any, actor: Any, action: str, resource: Any) -> bool:
    """Tell whether an action would show source text to one who may not see it. For 0.65."""
    if action == "view-table" and resource and _holds_text(resource[1]):
        database = resource[0]
    elif action in _WHOLE_FILE_ACTIONS:
        database = resource
    else:
        return False
    if _page_is_asking.get() or not location_of(datasette, database):
        return False
    return not await may_view(datasette, actor, database, SOURCE)


async def refusals(datasette: Any, actor: Any, action: str) -> Any:
    """Return what `must_refuse` decides for every index, in the form that Datasette 1.0 takes."""
    from datasette.permissions import PermissionSQL

    if _page_is_asking.get() or action not in ("view-table", *_WHOLE_FILE_ACTIONS):
        return None
    refused: list[tuple[str, str | None]] = []
    for database in served_indexes(datasette):
        if await may_view(datasette, actor, database, SOURCE):
            continue
        if action == "view-table":
            tables = await datasette.databases[database].table_names()
            refused += [(database, table) for table in tables if _holds_text(table)]
        else:
            refused.append((database, None))
    if not refused:
        return None
    return PermissionSQL(
        sql="SELECT json_extract(value, '$[0]') AS parent, json_extract(value, '$[1]') AS child,"
        " 0 AS allow, 'it shows source text' AS reason FROM json_each(:sourcette_refused)",
        params={"sourcette_refused": json.dumps(refused)},
    )
