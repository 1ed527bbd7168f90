"""What happens to a request for any page of an index, before Datasette routes it."""

import re
from html import escape
from typing import Any
from urllib.parse import parse_qsl

from datasette import Response

from datasette_sourcette.permissions import one_request
from datasette_sourcette.served import follow_file, index_at, location_of, served_indexes
from datasette_sourcette.tables.descriptions import DESCRIPTIONS
from datasette_sourcette.tables.facets import without_slow_facets
from sourcette.core.strings.sql_regexp import pattern_problem

_REGEXP = re.compile(r"(?i)\bregexp\s+'((?:[^']|'')*)'(?!\s*\|\|)")
_ADDRESS = re.compile(r"/(?P<route>[^/.]+)(?:/(?P<table>[^/.]+))?(?P<rest>.*)")


def wrap(datasette: Any, app: Any) -> Any:
    async def wrapped(scope: Any, receive: Any, send: Any) -> None:
        if scope["type"] == "lifespan" and served_indexes(datasette):
            from datasette_sourcette.warming import warm_in_background

            warm_in_background(datasette)
        if scope["type"] != "http":
            return await app(scope, receive, send)  # type: ignore[no-any-return]

        # All of them, because Datasette reads every database's schema whatever the page.
        missing = [name for name in served_indexes(datasette) if not follow_file(datasette, name)]
        plain = _without_base_url(datasette.setting("base_url"), scope)
        address = _ADDRESS.fullmatch(plain["path"])
        database = address and index_at(datasette, address["route"])
        if database in missing:
            return await _gone(database).asgi_send(send)  # type: ignore[no-any-return]
        if plain["path"] == "/" and served_indexes(datasette):
            scope = plain
        elif address and database:
            scope = plain
            if problem := _bad_pattern(address["table"], scope["query_string"]):
                return await Response.text(problem, status=400).asgi_send(send)  # type: ignore[no-any-return]
            if address["table"] in DESCRIPTIONS and address["rest"] in ("", ".json"):
                location = str(location_of(datasette, database))
                query = await without_slow_facets(location, address["table"], scope["query_string"])
                scope = scope | {"query_string": query}
        with one_request():
            await app(scope, receive, send)
        return None

    return wrapped


def _without_base_url(base_url: str, scope: dict[str, Any]) -> dict[str, Any]:
    """Take `base_url` off the path, as a proxy would.

    Datasette's table pages make links by putting `base_url` before the request's path, so they
    double it if it is there already.
    """
    path: str = scope["path"]
    prefix = base_url.rstrip("/")
    rest = path.removeprefix(prefix)
    # Datasette would take the prefix off a second time, or redirect to the bare path.
    must_keep = rest.startswith(base_url) or (path.endswith("/") and rest != "/")
    if not path.startswith(base_url) or must_keep:
        return scope
    raw_path = scope.get("raw_path")
    return scope | {"path": rest, "raw_path": raw_path and raw_path.removeprefix(prefix.encode())}


def _bad_pattern(table: str | None, query: bytes) -> str | None:
    """Explain a pattern that `REGEXP` will refuse. SQLite would only say that a function failed."""
    arguments = dict(parse_qsl(query.decode("latin-1")))
    written = _REGEXP.findall(arguments.get("sql", "") + " " + arguments.get("_where", ""))
    patterns = [pattern.replace("''", "'") for pattern in written]
    if table == "paths_matching" and "pattern" in arguments:
        patterns.append(arguments["pattern"])
    return next(filter(None, map(pattern_problem, patterns)), None)


def _gone(database: object) -> Any:
    return Response.html(
        f"<!DOCTYPE html><title>No index</title><p>The index {escape(str(database))} has been"
        " deleted. Its pages return once <code>sourcette index</code> has made it again.",
        status=503,
    )
