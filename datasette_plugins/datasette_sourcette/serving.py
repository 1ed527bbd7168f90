"""Turning a request into a response: permissions, a worker thread, and HTML or JSON."""

import asyncio
from collections.abc import Awaitable
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from typing import Any, TypeVar

from datasette import NotFound, Response

from datasette_sourcette.links import EVERYWHERE, Links, with_query
from datasette_sourcette.page_request import PageError, PageRequest, Redirect
from datasette_sourcette.pages import everywhere
from datasette_sourcette.permissions import (
    may_view_instance,
    may_visit,
    visible_indexes,
    visible_tables,
)
from datasette_sourcette.rendering import Rendered, render_everywhere, render_page
from datasette_sourcette.responses import as_json, download, refuse, respond
from datasette_sourcette.served import index_at, location_of
from sourcette import Cancel
from sourcette.core.errors import SourcetteError
from sourcette.queries.rows import Row

T = TypeVar("T")

# Searches have threads of their own, so that slow ones cannot keep other pages waiting.
_searching = ThreadPoolExecutor(8, "sourcette-search")
_browsing = ThreadPoolExecutor(4, "sourcette-page")


async def serve_page(datasette: Any, request: Any) -> Any:
    database, name = index_at(datasette, request.url_vars["database"]), request.url_vars["page"]
    if database is None:
        raise NotFound("Not a sourcette index")
    if not await may_visit(datasette, request.actor, database):
        return refuse(request)
    page = import_module(f"datasette_sourcette.pages.{name}")
    asked = await _page_request(datasette, request, database, page.TABLES, Cancel())

    def work() -> Any:
        status, values = _attempt(page.build, asked)
        if not asked.html:
            return status, as_json(values)
        if "_stream" in values:
            return status, values
        return status, render_page(name, asked, values)

    threads = _searching if name in ("search", "find") else _browsing
    answer = asyncio.get_running_loop().run_in_executor(threads, work)
    try:
        status, body = await _while_connected(request, asked.cancel, answer)
    except Redirect as redirect:
        other = asked.links.page(redirect.page + (request.url_vars["json"] or ""))
        return Response.redirect(with_query(other, asked.arguments))
    if isinstance(body, dict):
        return download(body["_stream"], body["name"], body["content_type"])
    return await respond(datasette, request, status, body, database)


async def serve_everywhere(datasette: Any, request: Any) -> Any:
    """Ask every index that the visitor may search, all at once."""
    names = await visible_indexes(datasette, request.actor)
    if not names and not await may_view_instance(datasette, request.actor):
        return refuse(request)
    cancel, loop = Cancel(), asyncio.get_running_loop()
    each_index = [
        await _page_request(datasette, request, name, everywhere.TABLES, cancel) for name in names
    ]
    ask = everywhere.asker()
    running = [loop.run_in_executor(_searching, _attempt, ask, asked) for asked in each_index]
    answers = await _while_connected(request, cancel, asyncio.gather(*running))
    status, values = everywhere.merge(each_index, answers)
    address, arguments = datasette.urls.path(EVERYWHERE), _arguments(request)
    body: Rendered | str = (
        as_json(values)
        if request.url_vars["json"]
        else render_everywhere(address, arguments, each_index, values)
    )
    return await respond(datasette, request, status, body, None)


def _arguments(request: Any) -> dict[str, str]:
    return {name: value for name in request.args if (value := request.args.get(name))}


async def _page_request(
    datasette: Any, request: Any, database: str, tables: tuple[str, ...], cancel: Cancel
) -> PageRequest:
    location = location_of(datasette, database)
    assert location is not None
    return PageRequest(
        location,
        Links(datasette, database),
        _arguments(request),
        await visible_tables(datasette, request.actor, database, tables),
        html=not request.url_vars["json"],
        cancel=cancel,
    )


def _attempt(build: Any, asked: PageRequest) -> tuple[int, Row]:
    try:
        values = build(asked)
        return 200, values | {"notices": [*asked.reporter.notices, *values.get("notices", ())]}
    except SourcetteError as error:
        status = error.status if isinstance(error, PageError) else 400
        return status, {"ok": False, "error": str(error), "status": status}
    except TimeoutError:  # The visitor has gone.
        return 408, {"ok": False, "error": "the search was cancelled", "status": 408}


async def _while_connected(request: Any, cancel: Cancel, answer: Awaitable[T]) -> T:
    """Await `answer`, and cancel the work behind it if the visitor goes away first."""

    async def watch() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass
        cancel.cancel()

    watcher = asyncio.ensure_future(watch())
    try:
        return await answer
    except asyncio.CancelledError:
        cancel.cancel()
        raise
    finally:
        watcher.cancel()
