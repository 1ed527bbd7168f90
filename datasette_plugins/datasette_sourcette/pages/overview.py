"""What a project is, what needs attention, and its map; or the list of projects."""

from sqlite3 import Connection

from datasette_sourcette.drawing import treemap
from datasette_sourcette.page_request import PageError, PageRequest
from datasette_sourcette.pages.community import listed
from datasette_sourcette.pages.routes import visible_routes
from datasette_sourcette.permissions import SOURCE
from sourcette.queries import files
from sourcette.queries.asking import Project, clean_path
from sourcette.queries.coverage import blind_spots, coverage_summary
from sourcette.queries.findings import packages
from sourcette.queries.graph import communities, cycles, subsystems
from sourcette.queries.past import hotspots, people
from sourcette.queries.past.history import has_commits
from sourcette.queries.rows import Row
from sourcette.queries.tree import project_map
from sourcette.queries.tree.description import description

TABLES = (
    SOURCE, "communities", "imports", "uses", "history", "commits", "owners", "authors", "nodes",
    "packages", "summaries", "coverage", "routes",
)  # fmt: skip
_SHOWN = 10
_CYCLES_SHOWN = 5
_TABLES_OF_TRAIT = {
    "community": ["communities"],
    "complexity": [],
    "change": ["history", "commits"],
    "owner": ["history", "owners"],
}


def build(request: PageRequest) -> Row:
    indexed_at = {each.name: each.indexed_at for each in request.index.status().projects}
    with request.index.connect() as db:
        projects = [_totals(db, each, indexed_at.get(each.name)) for each in request.projects(db)]
        page: Row = {"projects": projects, "project": None}
        if project := request.project(db):
            about = description(db, project, request.location) if request.sees(SOURCE) else None
            page |= {
                "project": project.name,
                "description": about and about.text,
                "_described_in": about and about.path,
                **_map(request, db, project),
                **_structure(request, db, project),
                **_history(request, db, project),
                **_packages(request, db, project),
                **_routes(request, db, project),
            }
    return page


def _totals(db: Connection, project: Project, indexed_at: str | None) -> Row:
    source = [row for row in files.languages(db, [project], "source") if row["language"]]
    return {
        "name": project.name,
        "origin": project.origin,
        "partial": project.partial,
        "indexed_at": indexed_at,
        **files.totals(db, [project]).as_dict(),
        "languages": [row for row in files.languages(db, [project]) if row["language"]],
        "source_languages": source,
        "source_lines": sum(row["lines"] for row in source),
    }


def _map(request: PageRequest, db: Connection, project: Project) -> Row:
    by = request.choice("by", "lines", "size", "churn", "community")
    if "by" not in request.arguments and not project_map.file_amounts(db, project, "lines"):
        by = "size"
    measure = "size" if by == "community" else by  # That is sizes, coloured by community.
    traits = [name for name, tables in _TABLES_OF_TRAIT.items() if request.sees(*tables)]
    trait = (
        request.choice("color", *_TABLES_OF_TRAIT) if "color" in request.arguments else traits[0]
    )
    request.require(*_TABLES_OF_TRAIT["community" if by == "community" else trait])
    if measure == "churn":
        request.require("history")
    directory = clean_path(request.arguments.get("directory", "."))
    if directory != "." and request.entry(db, directory)[1]["kind"] != "directory":
        raise PageError(404, f"{directory} is not a directory")
    contents = project_map.folder_contents(db, project, measure)
    colors = treemap.coloring(db, project, measure, trait)
    return {
        "by": by,
        "color": trait,
        "directory": directory,
        "treemap": treemap.boxes(contents, colors, directory, treemap.WIDE),
        "legend": colors.legend,
        "_narrow_treemap": treemap.boxes(contents, colors, directory, treemap.NARROW),
        "_measure": measure,
        "_traits": traits,
    }


# In what follows, a part is null if the visitor may not view a table behind it.


def _structure(request: PageRequest, db: Connection, project: Project) -> Row:
    found: Row = dict.fromkeys(
        ("communities", "reading_order", "cycles", "cycle_count", "coverage")
    )
    if request.sees("communities"):
        uses = subsystems.connectedness(db, project)
        found["communities"] = sorted(listed(request, db, project), key=lambda c: -uses[c["name"]])
    if request.sees("imports", "uses"):
        found["reading_order"] = list(communities.reading_order(db, [project]).head(_SHOWN))
        at_run_time = list(cycles.cycle_groups(db, [project], type_only=False))
        with_types = cycles.cycle_groups(db, [project], type_only=True)
        found["cycle_count"] = len(at_run_time)
        found["_files_in_cycles"] = sum(cycle["size"] for cycle in at_run_time)
        found["_files_with_types"] = sum(with_types.column("size"))
        found["cycles"] = [
            {key: cycle[key] for key in ("cycle", "size")}
            | {"example": cycles.remedy(db, project, cycle["paths"], False).example}
            for cycle in at_run_time[:_CYCLES_SHOWN]
        ]
    if request.sees("coverage"):
        found["coverage"] = coverage_summary(db, project)
        found["_unseen"] = blind_spots(db, [project])
    return found


def _history(request: PageRequest, db: Connection, project: Project) -> Row:
    found: Row = dict.fromkeys(("hotspots", "knowledge"))
    if request.sees("history"):
        found["hotspots"] = hot_files(request, db, project, _SHOWN)
    if request.sees("history", "owners", "authors") and has_commits(db, project):
        found["knowledge"] = next(iter(people.knowledge(db, [project])), None)
    return found


def hot_files(request: PageRequest, db: Connection, project: Project, limit: int) -> list[Row]:
    rows = list(hotspots.hotspots(db, [project], limit=limit))
    return rows if request.sees("nodes") else [row | {"functions": []} for row in rows]


def _routes(request: PageRequest, db: Connection, project: Project) -> Row:
    """The shortest stand for the rest."""
    if not request.sees("routes"):
        return {"routes": None, "route_count": None}
    routes = visible_routes(request, db, project)
    shortest = sorted(routes, key=lambda row: (not row["complete"], row["route"].count("/")))
    return {"routes": shortest[:_SHOWN], "route_count": len(routes)}


def _packages(request: PageRequest, db: Connection, project: Project) -> Row:
    if not request.sees("packages"):
        return {"packages": None}
    most_used = packages.imported_packages(db, [project]).head(_SHOWN)
    return {
        "packages": [{"name": row.pop("package")} | row for row in most_used],
        "_undeclared": packages.undeclared_packages(db, [project]).column("package"),
    }
