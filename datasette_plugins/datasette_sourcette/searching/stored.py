"""The searches that go by what the index holds, and so can be behind the disk.

Each takes a `limit` and returns up to that many rows.
"""

from sqlite3 import Connection

from datasette_sourcette.page_request import PageRequest
from datasette_sourcette.permissions import SOURCE
from datasette_sourcette.reading.moved import ChangedFile
from datasette_sourcette.searching.box import SearchBox
from sourcette.core.decoding import decode
from sourcette.core.strings.search_terms import parse_terms
from sourcette.core.strings.units import counted
from sourcette.queries.asking import list_projects
from sourcette.queries.files import totals
from sourcette.queries.graph import routes as http
from sourcette.queries.past import history
from sourcette.queries.rows import Row
from sourcette.queries.searches import ranked
from sourcette.queries.tree import browsing
from sourcette.queries.tree.contents import changed_files
from sourcette.queries.tree.sources import Sources, changed_among

_PATHS_NAMED = 3
MOST_FILES_TO_CHECK = 10_000
"""Looking at more files on disk than this would take longer than the search itself."""


def files(request: PageRequest, box: SearchBox, limit: int) -> list[Row]:
    with request.index.connect() as db:
        list_projects(db, box.files.project)
        found = browsing.files_named(db, box.files, box.text.strip(), limit)
    return [row | {"url": request.links.file(row["project"], row["path"])} for row in found]


def definitions(request: PageRequest, box: SearchBox, limit: int) -> list[Row]:
    """Those of a changed file are given the line that they have now, or left out if gone."""
    request.require("nodes")
    found = request.index.ask(
        ranked.symbols,
        box.text.strip(),
        box.files,
        kind=request.arguments.get("kind"),
        per_project=limit,
        project=box.files.project,
        limit=limit,
    )
    rows = [{key: row[key] for key in row if key != "more"} for row in found]
    with request.index.connect() as db:
        rows = _as_on_disk(request, db, rows)
    for row in rows:
        row["url"] = request.links.file(row["project"], row["path"], row["line"])
        if not request.sees(SOURCE):
            row["signature"] = None
    return rows


def _as_on_disk(request: PageRequest, db: Connection, rows: list[Row]) -> list[Row]:
    sources = Sources(db, request.location)
    changed = {}
    for name, path in changed_among(
        db, request.location, [(r["project"], r["path"]) for r in rows]
    ):
        [project] = list_projects(db, name)
        content = sources.read(project, path).content or b""
        changed[name, path] = ChangedFile(decode(content).split("\n"))
    kept = []
    for row in rows:
        file = changed.get((row["project"], row["path"]))
        line = file.line_of(row["name"], row["signature"], row["line"]) if file else row["line"]
        if line or not file:
            kept.append(row | {"line": line, "changed": file is not None})
    return kept


def answers(request: PageRequest, box: SearchBox, limit: int) -> list[Row]:
    request.require(SOURCE, "nodes", "summaries")
    found = request.index.ask(
        ranked.find, box.text, box.files, project=box.files.project, limit=limit
    )
    return list(found)


def routes(request: PageRequest, box: SearchBox, limit: int) -> list[Row]:
    """Return the HTTP routes that hold the text, the shortest first."""
    if box.route is None or not request.sees("routes"):
        return []
    method, path = box.route
    with request.index.connect() as db:
        found = list(http.routes(db, list_projects(db, box.files.project), path))
    wanted = [row for row in found if method is None or row["method"] in (method, "ANY")]
    return sorted(wanted, key=lambda row: len(row["route"]))[:limit]


def commits(request: PageRequest, box: SearchBox, limit: int) -> list[Row]:
    """Of the filters, they go by the projects and by one file or folder."""
    request.require("history", "commits", "commit_files")
    terms = parse_terms(box.files.terms or "")
    paths = [term.value for term in terms if term.key == "path" and not term.negated]
    named = [term for term in terms if term.key == "project"]
    if len(terms) > len(named) + len(paths[:1]):
        request.reporter.notice("commits are filtered only by project and by one file or folder")
    wanted = {term.value for term in named if not term.negated}
    unwanted = {term.value for term in named if term.negated}
    with request.index.connect() as db:
        projects = [
            project
            for project in list_projects(db, box.files.project)
            if project.name not in unwanted and (project.name in wanted or not wanted)
        ]
        path = paths[0] if paths else box.files.directory
        found = history.log(db, projects, path, text=box.text.strip() or None, limit=limit)
    return request.rows(found.head(limit))


def check_disk(request: PageRequest, box: SearchBox) -> Row:
    """Say if the index is behind; or, on the page of a large one, have the browser ask later."""
    with request.index.connect() as db:
        count = totals(db, list_projects(db, box.files.project)).files
    if request.html and count > MOST_FILES_TO_CHECK and not request.flag("check"):
        return {"_unchecked": True}
    _say_if_behind(request, box)
    return {}


def _say_if_behind(request: PageRequest, box: SearchBox) -> None:
    """Give a notice if files have changed since they were indexed. It looks at whole folders."""
    paths = request.index.ask(changed_files, project=box.files.project).column("path")
    if paths:
        examples = ", ".join(sorted(paths)[:_PATHS_NAMED]) + (", …" if paths[_PATHS_NAMED:] else "")
        request.reporter.notice(
            f"the index is behind the disk by {counted(len(paths), 'changed file')} ({examples}),"
            " so these results may be incomplete; `sourcette index` brings it up to date"
        )
