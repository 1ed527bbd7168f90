"""Ranked search for files, and search for definitions by name."""

import re
import time

from datasette_sourcette.page_request import PageRequest
from datasette_sourcette.pages.search import FILTERS
from datasette_sourcette.permissions import SOURCE
from sourcette.queries.rows import Row

TABLES = (SOURCE, "nodes", "communities", "summaries")
_MOST = 1_000
_TO_MARK = {"find": r"(\w{4,}?)(?:e?s|ed|ing)?\b", "symbols": r"[^%\s]+"}
"""The parts of a query that are marked in its results."""


def build(request: PageRequest, size: int = 30) -> Row:
    mode = "symbols" if request.arguments.get("mode") == "symbols" else "find"
    request.require(*(["nodes"] if mode == "symbols" else [SOURCE, "nodes", "summaries"]))
    query, size = request.arguments.get("q", ""), request.number("size", size, 1, _MOST)
    started = time.perf_counter()
    matches, more = (_symbols if mode == "symbols" else _files)(request, query, size)
    return {
        "project": request.arguments.get("project"),
        "mode": mode,
        "matches": matches,
        "more": more,
        "notices": request.reporter.notices,
        "total_ms": round(1000 * (time.perf_counter() - started), 1),
        "_words": re.findall(_TO_MARK[mode], query[:200]),
        "_larger": min(4 * size, _MOST) if size < _MOST else None,
    }


def _files(request: PageRequest, query: str, size: int) -> tuple[list[Row], bool]:
    if "community" in request.arguments:
        request.require("communities")
    if not query.strip():
        return [], False
    filters = {name: request.arguments.get(name) for name in FILTERS}
    found = request.index.find(query, limit=size + 1, **filters).to_dicts()
    return found[:size], len(found) > size


def _symbols(request: PageRequest, query: str, size: int) -> tuple[list[Row], bool]:
    if not query.strip():
        return [], False
    found = request.index.symbols(
        query.strip(),
        kind=request.arguments.get("kind"),
        project=request.arguments.get("project"),
        limit=size,
        per_project=size,
    )
    if not request.sees(SOURCE):
        found = found.drop("signature")
    return found.drop("more").to_dicts(), bool(found["more"].any())
