"""A subsystem, which the tables call a community, or the list of them.

With `uses`, it is the references that make one subsystem depend on another.
"""

from sqlite3 import Connection

from datasette_sourcette.page_request import PageError, PageRequest
from sourcette.queries.asking import Project
from sourcette.queries.graph import subsystems
from sourcette.queries.graph.communities import uses_between
from sourcette.queries.graph.references import references_between
from sourcette.queries.rows import Row
from sourcette.queries.tree import browsing

TABLES = ("communities", "imports", "uses", "nodes", "edges", "refs", "summaries")
_MEMBERS_PER_PAGE = 100
_KEY_FILES = 10
_USES_PER_PAGE = 40


def build(request: PageRequest) -> Row:
    request.require("communities")
    with request.index.connect() as db:
        if "name" in request.arguments and "uses" in request.arguments:
            return _dependency(request, db, *named(request, db, request.arguments["name"]))
        if "name" in request.arguments:
            return _details(request, db, *named(request, db, request.arguments["name"]))
        chosen = request.project(db)
        found = [row for project in request.projects(db) for row in listed(request, db, project)]
        return {"project": chosen and chosen.name, "community": None, "communities": found}


def named(request: PageRequest, db: Connection, name: str) -> tuple[Project, Row]:
    """Return the one project that has a community of this name, and the community."""
    found = [
        (project, community)
        for project in request.projects(db)
        if (community := subsystems.named(db, project, name))
    ]
    if not found:
        raise PageError(404, f"there is no community called {name}")
    if len(found) > 1:
        raise PageError(400, f"several projects have a community {name}; add &project=NAME")
    return found[0]


def listed(
    request: PageRequest, db: Connection, project: Project, parent: int | None = None
) -> list[Row]:
    """Return the communities directly within `parent`, with summaries for who may see them."""
    found = subsystems.within(db, project, parent)
    return found if request.sees("summaries") else [row | {"summary": None} for row in found]


def _details(request: PageRequest, db: Connection, project: Project, community: Row) -> Row:
    paging = request.paging(_MEMBERS_PER_PAGE)
    page = {
        "project": project.name,
        "community": community["name"],
        "parent": community["parent_name"],
        "size": community["size"],
        "color": community["color"],
        "terms": community["terms"].split(),
        "summary": None,
        "communities": listed(request, db, project, community["id"]),
        "key_files": subsystems.key_files(db, community, _KEY_FILES),
        "uses": None,
        "used_by": None,
        "members": subsystems.members(db, community, paging.size, paging.offset),
        "offset": paging.offset,
        **paging.neighbours(community["size"]),
    }
    if request.sees("summaries"):
        page["summary"] = browsing.summary(db, project, "community", community["name"])
    if request.sees("imports", "uses"):
        page["uses"] = subsystems.neighbours(db, community, outgoing=True)
        page["used_by"] = subsystems.neighbours(db, community, outgoing=False)
    return page


def _dependency(request: PageRequest, db: Connection, project: Project, community: Row) -> Row:
    request.require("imports", "uses")
    used = subsystems.named(db, project, request.arguments["uses"])
    if used is None:
        raise PageError(404, f"there is no community called {request.arguments['uses']}")
    uses = list(uses_between(db, community["id"], used["id"]))
    paging = request.paging(_USES_PER_PAGE)
    for use in paging.of(uses):
        source, target = use.pop("source_id"), use.pop("target_id")
        use["references"] = None
        if request.sees("nodes", "edges", "refs"):
            use["references"] = list(references_between(db, source, target))
    return {
        "project": project.name,
        "community": community["name"],
        "color": community["color"],
        "used": used["name"],
        "used_color": used["color"],
        "count": len(uses),
        "refs": sum(use["refs"] for use in uses),
        "uses": paging.of(uses),
        **paging.neighbours(len(uses)),
    }
