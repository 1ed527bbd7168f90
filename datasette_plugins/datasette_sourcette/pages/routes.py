"""The HTTP routes that the code declares, each with its handler."""

from sqlite3 import Connection

from datasette_sourcette.page_request import PageRequest
from sourcette.queries.asking import Project
from sourcette.queries.graph.routes import routes
from sourcette.queries.rows import Row

TABLES = ("routes",)
_ROUTES_PER_PAGE = 200


def build(request: PageRequest) -> Row:
    request.require("routes")
    paging = request.paging(_ROUTES_PER_PAGE)
    with request.index.connect() as db:
        chosen = request.project(db)
        found = routes(db, request.projects(db), request.arguments.get("q"))
    return {
        "project": chosen and chosen.name,
        "routes": paging.of(list(found)),
        "count": len(found),
        "notices": found.notices,
        **paging.neighbours(len(found)),
    }


def visible_routes(request: PageRequest, db: Connection, project: Project) -> list[Row]:
    """Return a project's routes, for another page to choose from."""
    return list(routes(db, [project])) if request.sees("routes") else []
