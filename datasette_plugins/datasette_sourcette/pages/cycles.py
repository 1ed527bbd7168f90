"""The cycles among files; or one of them, with its members and the lines to remove."""

from sqlite3 import Connection

from datasette_sourcette.page_request import PageError, PageRequest
from datasette_sourcette.permissions import SOURCE
from sourcette import Table
from sourcette.queries.asking import Project
from sourcette.queries.graph.cycles import Cut, cycle_groups, remedy
from sourcette.queries.graph.references import with_text
from sourcette.queries.rows import Row

TABLES = (SOURCE, "imports", "uses")
_CYCLES_PER_PAGE = 50
_CUTS_PER_PAGE = 100
_LINES_QUOTED = 3
_LARGEST_IN_LIST = 100
"""The list works out the lines to remove only for cycles of up to this many files."""


def build(request: PageRequest) -> Row:
    request.require("imports", "uses")
    type_only, paging = request.flag("type_only"), request.paging(_CYCLES_PER_PAGE)
    with request.index.connect() as db:
        projects = {project.name: project for project in request.projects(db)}
        groups = request.rows(cycle_groups(db, list(projects.values()), type_only))
        groups.sort(key=lambda group: (-group["run_time_size"], -group["size"]))
        chosen = request.project(db)
        page = {"project": chosen and chosen.name, "type_only": type_only, "cycle": None}
        if "cycle" in request.arguments or "path" in request.arguments:
            group = _asked_for(request, db, groups)
            if group is None:
                return page | {"cycles": [], "count": 0, "next_offset": None}
            return page | _details(request, db, projects[group["project"]], group)
        for group in paging.of(groups):
            group |= {"example": None, "breaks": None}
            if group["size"] <= _LARGEST_IN_LIST:
                found = remedy(db, projects[group["project"]], group["paths"], type_only)
                group |= {"example": found.example, "breaks": _breaks(found.cuts)}
    return page | {
        "cycles": paging.of(groups),
        "count": len(groups),
        **paging.neighbours(len(groups)),
    }


def _asked_for(request: PageRequest, db: Connection, groups: list[Row]) -> Row | None:
    """A member's `path` names a cycle whichever uses count. Its number does not."""
    if "path" in request.arguments:
        project, file = request.file(db)
        own = [group for group in groups if group["project"] == project.name]
        return next((group for group in own if file["path"] in group["paths"]), None)
    number = request.number("cycle", 1, 1)
    found = [group for group in groups if group["cycle"] == number]
    if not found:
        raise PageError(404, f"there is no cycle {number}")
    if len(found) > 1:
        raise PageError(400, f"several projects have a cycle {number}; add &project=NAME")
    return found[0]


def _breaks(cuts: list[Cut]) -> list[Row]:
    """Return a row for each line to remove, as `Index.cycles` does."""
    return [
        {key: value for key, value in cut.as_dict().items() if key != "lines"} | {"line": line}
        for cut in cuts
        for line in cut.lines
    ]


def _details(request: PageRequest, db: Connection, project: Project, group: Row) -> Row:
    found = remedy(db, project, group["paths"], request.flag("type_only"))
    paging = request.paging(_CUTS_PER_PAGE)
    cuts = sorted(found.cuts, key=lambda cut: (cut.type_only, cut.source, cut.target))
    texts = {}
    if request.html and request.sees(SOURCE):
        places = [
            (project.name, cut.source, line)
            for cut in paging.of(cuts)
            for line in cut.lines[:_LINES_QUOTED]
        ]
        table = Table({"project": str, "path": str, "line": int}, places)
        quoted = with_text(db, [project], table, request.location)
        texts = {(row["path"], row["line"]): row["text"] for row in quoted}
    return group | {
        "example": found.example,
        "breaks": _breaks(cuts),
        "_cuts": paging.of(cuts),
        "_cut_count": len(cuts),
        **paging.neighbours(len(cuts)),
        "_texts": texts,
    }
