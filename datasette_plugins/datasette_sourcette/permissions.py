"""Who may see what.

Datasette checks no permission for a plugin's routes, so pages ask it here about each table that
they show.

Some tables repeat what another holds: `commits` tells all that `history` does, and `nodes` has
text from `_sources`, which stands for all source. Closing a table therefore closes those that
`_CLOSED_WITH` lists for it, on Datasette's own pages too: see `must_refuse`.
"""

import asyncio
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import Context, ContextVar, copy_context
from typing import Any

from datasette_sourcette.served import is_version_1, location_of, served_indexes

SOURCE = "_sources"

_WHOLE_FILE_ACTIONS = ("view-database-download", "execute-sql")
"""Whoever may not view `SOURCE` is refused these too."""
_CLOSED_WITH = {
    SOURCE: ("nodes", "summaries"),  # They have signatures and doc comments.
    "history": ("commits", "commit_files", "authors", "owners"),
    "nodes": ("refs", "routes"),
    "edges": ("refs",),
    "imports": ("uses",),
    "packages": ("declarations",),
}
_COMMIT_WORDS = "commits_fts"
"""How the names of the tables start that make up the full-text index of `commits`."""
_ALL_GUARDS = (
    *_CLOSED_WITH, "projects", "files", "skipped", "refs", "uses", "coverage", "declarations",
    "routes", "communities", "embeddings", "summaries", "commits", "commit_files", "authors",
    "owners", "co_changes",
)  # fmt: skip
"""The tables of which a private one may hold something, as `_refs` has the rows of `refs`."""

_page_is_asking = ContextVar("page_is_asking", default=False)
"""Set while `may_view` asks, since it wants the configured rules without our refusals."""
_answers: ContextVar[dict[tuple[str, str, str], bool]] = ContextVar("answers")
"""By actor, database and table, what `_closed` has learnt in the present request."""


@contextmanager
def one_request() -> Iterator[None]:
    """Ask only once about each table, though a list of tables needs the same guards many times."""
    token = _answers.set({})
    try:
        yield
    finally:
        _answers.reset(token)


async def may_view(datasette: Any, actor: Any, database: str, table: str | None = None) -> bool:
    """Tell whether the configuration lets `actor` view the database, or a table of it.

    A page that shows `nodes` must leave out their text unless the actor may view `SOURCE` too.
    """
    # Datasette 1.0 remembers its answers in the request's context. That for a guarded table is
    # not the one that its own pages must get, so it is asked for in a context of its own.
    context = Context() if table and _guards(table) else copy_context()
    context.run(_page_is_asking.set, True)
    asking = _is_allowed(datasette, actor, database, table)
    return await asyncio.create_task(asking, context=context)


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
    """Return those of `tables` that a page may show. It can show `nodes` without their text."""
    needed = {table: {table} if table == "nodes" else {table, *_guards(table)} for table in tables}
    asked = set().union(*needed.values())
    closed = await _closed(datasette, actor, database, asked)
    return frozenset(table for table in needed if closed.isdisjoint(needed[table]))


async def visible_indexes(datasette: Any, actor: Any) -> list[str]:
    return [name for name in served_indexes(datasette) if await may_visit(datasette, actor, name)]


def _guards(table: str) -> list[str]:
    """Return the other tables that one must be allowed to view in order to view `table`."""
    name = table.lower()
    if name.startswith(_COMMIT_WORDS):
        return ["history", "commits"]
    if name.startswith("_") and name != SOURCE:  # Private tables hold a little of everything.
        return list(_ALL_GUARDS)
    return [guard for guard, closed in _CLOSED_WITH.items() if name in closed]


async def must_refuse(datasette: Any, actor: Any, action: str, resource: Any) -> bool:
    """Tell whether an action would show what is in a table that is closed to `actor`. For 0.65."""
    if action == "view-table" and resource:
        database, guards = resource[0], _guards(resource[1])
    elif action in _WHOLE_FILE_ACTIONS:
        database, guards = resource, [SOURCE]
    else:
        return False
    if _page_is_asking.get() or not location_of(datasette, database):
        return False
    return bool(await _closed(datasette, actor, database, guards))


async def _closed(datasette: Any, actor: Any, database: str, tables: Iterable[str]) -> set[str]:
    answers, closed = _answers.get({}), set()
    for table in tables:
        if (key := (repr(actor), database, table)) not in answers:
            answers[key] = await may_view(datasette, actor, database, table)
        if not answers[key]:
            closed.add(table)
    return closed


async def refusals(datasette: Any, actor: Any, action: str) -> Any:
    """Return what `must_refuse` decides for every index, in the form that Datasette 1.0 takes."""
    from datasette.permissions import PermissionSQL

    if _page_is_asking.get() or action not in ("view-table", *_WHOLE_FILE_ACTIONS):
        return None
    refused: list[tuple[str, str | None]] = []
    for database in served_indexes(datasette):
        if action in _WHOLE_FILE_ACTIONS:
            if await _closed(datasette, actor, database, [SOURCE]):
                refused.append((database, None))
        elif closed := await _closed(datasette, actor, database, _ALL_GUARDS):
            db = datasette.databases[database]
            tables = [*await db.table_names(), *await db.view_names()]
            refused += [(database, name) for name in tables if closed.intersection(_guards(name))]
    if not refused:
        return None
    return PermissionSQL(
        sql="SELECT json_extract(value, '$[0]') AS parent, json_extract(value, '$[1]') AS child,"
        " 0 AS allow, 'it repeats a closed table' AS reason FROM json_each(:sourcette_refused)",
        params={"sourcette_refused": json.dumps(refused)},
    )
