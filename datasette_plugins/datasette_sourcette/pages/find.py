"""The search page, with ranked files as its default."""

from dataclasses import replace

from datasette_sourcette.page_request import PageRequest
from datasette_sourcette.pages import search
from sourcette.queries.rows import Row

TABLES = search.TABLES


def build(request: PageRequest) -> Row:
    return search.build(replace(request, arguments={"mode": "find", **request.arguments}))
