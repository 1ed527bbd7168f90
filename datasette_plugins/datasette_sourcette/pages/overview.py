"""The overview of a project, or the list of projects."""

from sqlite3 import Connection

from datasette_sourcette.drawing.treemap import treemap
from datasette_sourcette.page_request import PageError, PageRequest
from datasette_sourcette.pages.community import listed
from sourcette.queries import browsing, files, subsystems
from sourcette.queries.asking import Project, clean_path
from sourcette.queries.rows import Row

TABLES = ("communities", "imports", "uses", "history", "packages", "summaries")
_SHOWN = 10


def build(request: PageRequest) -> Row:
    ages = {each.name: each.indexed_at for each in request.index.status().projects}
    with request.index.connect() as db:
        projects = [
            _totals(db, each) | {"indexed_at": ages.get(each.name)} for each in request.projects(db)
        ]
        page: Row = {"projects": projects, "project": None}
        if project := request.project(db):
            page |= {"project": project.name} | _map(request, db, project)
            page |= _insights(request, db, project)
    return page


def _totals(db: Connection, project: Project) -> Row:
    return {
        "name": project.name,
        "origin": project.origin,
        "partial": project.partial,
        **files.totals(db, [project]).as_dict(),
        "languages": [row for row in files.languages(db, [project]) if row["language"]],
    }


def _map(request: PageRequest, db: Connection, project: Project) -> Row:
    by = request.choice("by", "size", "churn", "community")
    request.require(*{"churn": ["history"], "community": ["communities"]}.get(by, []))
    directory = clean_path(request.arguments.get("directory", "."))
    if directory != "." and request.entry(db, directory)[1]["kind"] != "directory":
        raise PageError(404, f"{directory} is not a directory")
    return {"by": by, "directory": directory, "treemap": treemap(db, project, directory, by)}


def _insights(request: PageRequest, db: Connection, project: Project) -> Row:
    """A part is null if the visitor may not view a table behind it."""
    index, name = request.index, project.name
    found: Row = dict.fromkeys(("communities", "reading_order", "cycles", "hotspots", "packages"))
    if request.sees("communities"):
        uses = subsystems.connectedness(db, project)
        found["communities"] = sorted(listed(request, db, project), key=lambda c: -uses[c["name"]])
    if request.sees("imports", "uses"):
        found["reading_order"] = index.reading_order(project=name, limit=_SHOWN).to_dicts()
        cycles = index.cycles(project=name, limit=5)
        found["cycles"] = cycles.select("cycle", "size", "example").to_dicts()
    if request.sees("history"):
        found["hotspots"] = index.hotspots(project=name, limit=_SHOWN).to_dicts()
    if request.sees("packages"):
        found["packages"] = browsing.most_used_packages(db, project, _SHOWN)
    return found
