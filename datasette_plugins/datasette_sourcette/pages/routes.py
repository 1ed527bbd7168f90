"""The HTTP routes that the code declares, each with its handler."""

from sqlite3 import Connection

from datasette_sourcette.page_request import PageRequest
from sourcette.queries.asking import Project
from sourcette.queries.coverage import blind_spots
from sourcette.queries.graph.routes import stored_routes, unread_frameworks
from sourcette.queries.rows import Row

TABLES = ("routes", "coverage", "skipped", "declarations")
_ROUTES_PER_PAGE = 200


def build(request: PageRequest) -> Row:
    request.require("routes")
    paging = request.paging(_ROUTES_PER_PAGE)
    with request.index.connect() as db:
        chosen = request.project(db)
        projects = request.projects(db)
        found = stored_routes(db, projects, request.arguments.get("q"))
        unread = blind_spots(db, projects) if request.sees("coverage", "skipped") else []
        if request.sees("declarations"):
            unread += unread_frameworks(db, projects)
    return {
        "project": chosen and chosen.name,
        "routes": paging.of(list(found)),
        "count": len(found),
        "notices": [*unread, *found.notices],
        **paging.neighbours(len(found)),
    }


def visible_routes(request: PageRequest, db: Connection, project: Project) -> list[Row]:
    """Return a project's routes, for another page to choose from."""
    return list(stored_routes(db, [project])) if request.sees("routes") else []
