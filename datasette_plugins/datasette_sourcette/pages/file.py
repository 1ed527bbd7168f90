"""A file: its content, and beside that its definitions, neighbours, history and relatives."""

from sqlite3 import Connection

from datasette_sourcette.file_types import preview_kind
from datasette_sourcette.links import LINES_PER_PAGE
from datasette_sourcette.page_request import PageRequest, Redirect
from datasette_sourcette.pages.routes import visible_routes
from datasette_sourcette.permissions import SOURCE
from datasette_sourcette.reading.highlight import find_colors
from datasette_sourcette.reading.listing import Anchor, list_lines
from datasette_sourcette.reading.moved import ChangedFile
from datasette_sourcette.reading.names import name_anchors
from datasette_sourcette.reading.preview import preview
from sourcette import SourcetteError
from sourcette.core.decoding import decode
from sourcette.queries.asking import Project, sql_limit
from sourcette.queries.coverage import blind_spots_near, why_unread
from sourcette.queries.graph import subsystems
from sourcette.queries.graph.references import file_links
from sourcette.queries.past import history, hotspots, revisions
from sourcette.queries.rows import Row
from sourcette.queries.searches import ranked
from sourcette.queries.tree import browsing, file_details
from sourcette.queries.tree.sources import Source, Sources

TABLES = (
    SOURCE, "nodes", "edges", "refs", "imports", "uses", "communities", "history", "commits",
    "commit_files", "owners", "co_changes", "embeddings", "summaries", "routes",
)  # fmt: skip
_COLUMNS = (
    "project", "path", "name", "language", "mime_type", "size", "lines", "mtime_ms", "is_test",
    "is_generated", "is_vendored", "role", "community", "katz", "pagerank",
)  # fmt: skip
_MOST_DEFINITIONS = 500
_MOST_CALLERS = 5
_MOST_NEIGHBOURS = 100
_LATEST_COMMITS = 3
_RELATED = 6
_NEARBY = 60
"""How many entries of its folder are listed on either side of a file."""
_HIGHLIGHT_SECONDS = {"start": 0.04, "all": 10.0}


def build(request: PageRequest) -> Row:
    with request.index.connect() as db:
        project, file = request.entry(db, request.path())
        if file["kind"] != "file":
            raise Redirect("tree")
        page = {key: file[key] for key in _COLUMNS} | _content(request, db, project, file)
        if request.flag("markup"):
            return {"markup": page["_listing"].lines if "_listing" in page else None}
        summary = browsing.summary(db, project, "file", file["path"])
        return {
            **page,
            **_definitions(request, db, file, page.get("_changed_file")),
            **_neighbours(request, db, project, file),
            **_history(request, db, project, file),
            "summary": summary if request.sees("summaries") else None,
            "routes": [
                route
                for route in visible_routes(request, db, project)
                if file["path"] in (route["path"], route["handler_path"])
            ],
            "related": _related(request, db, file),
            "_folder": _nearby(db, project, file) if request.html else None,
            "_colors": subsystems.colors(db, project) if request.sees("communities") else {},
            "_id": file["id"],
            "_may_download": request.sees(SOURCE) and _can_open(request, db, project, file),
        }


def _nearby(db: Connection, project: Project, file: Row) -> Row:
    """Return the entries round a file in its folder, and how many others that has."""
    entries = browsing.folder_entries(db, project, file["directory"], "name", sql_limit(None))
    place = [entry["path"] for entry in entries].index(file["path"])
    shown = entries[max(place - _NEARBY, 0) : place + _NEARBY + 1]
    return {"path": file["directory"], "entries": shown, "others": len(entries) - len(shown)}


def _can_open(request: PageRequest, db: Connection, project: Project, file: Row) -> bool:
    try:
        Sources(db, request.location).open(project, file["path"]).close()
    except SourcetteError:
        return False
    return True


def _content(request: PageRequest, db: Connection, project: Project, file: Row) -> Row:
    """Return the page of lines that holds the argument `line`, as the chosen view shows it."""
    has_preview = preview_kind(file["path"]) is not None
    view = request.choice("view", *(["preview"] if has_preview else []), "source", "blame")
    source = Source(None, f"you do not have permission to view source (the table {SOURCE})")
    if request.sees(SOURCE):
        source = Sources(db, request.location).read(project, file["path"])
    page: Row = {"missing": source.missing, "changed": source.changed, "blame": None}
    page |= {"source": None, "first_line": None, "next_line": None}
    page |= {"_view": view, "_has_preview": has_preview}
    try:
        if view == "preview" and request.html and request.sees(SOURCE):
            return page | {"_preview": preview(request, db, project, file["path"])}
        if view == "blame" and source.content is not None and not request.flag("markup"):
            request.require("commits")
            runs = revisions.blame(db, [project], file["path"], request.location)
            page["blame"] = request.rows(runs)
    except SourcetteError as error:
        page |= {"_view": "source", "_view_problem": f"No {view}: {error}."}
    if source.content is None:
        return page

    # Only a line feed ends a line, as for ripgrep, whose line numbers lead here.
    lines = decode(source.content).removesuffix("\n").split("\n") if source.content else []
    start = max(min(request.number("line", 1, 1), len(lines)) - 1, 0)
    start -= start % LINES_PER_PAGE
    end = start + LINES_PER_PAGE
    page |= {
        "source": "\n".join(lines[start:end]),
        "first_line": start + 1,
        "next_line": end + 1 if end < len(lines) else None,
        "_changed_file": ChangedFile(lines) if source.changed else None,
    }
    if request.html or request.flag("markup"):
        page |= _listing(request, db, file, lines[start:end], start + 1, page["_changed_file"])
    return page


def _listing(
    request: PageRequest,
    db: Connection,
    file: Row,
    lines: list[str],
    first: int,
    changed: ChangedFile | None,
) -> Row:
    lines = [line.removesuffix("\r").replace("\r", "␍") for line in lines]
    anchors: dict[int, list[Anchor]] = {}
    if request.sees("nodes", "edges", "refs"):
        definitions = file_details.definitions(db, file["id"], sql_limit(None))
        references, numbered = file_links(db, file["id"]), dict(enumerate(lines, first))
        anchors = name_anchors(request.links, file, numbered, references, definitions, changed)
    extent = request.choice("highlight", *_HIGHLIGHT_SECONDS)
    colors = find_colors(lines, file["language"], file["name"], _HIGHLIGHT_SECONDS[extent])
    return {
        "_listing": list_lines(lines, first, colors, anchors),
        "_linked_lines": anchors.keys(),
        "_more_colors": colors.timed_out and extent == "start",
    }


def _definitions(
    request: PageRequest, db: Connection, file: Row, changed: ChangedFile | None
) -> Row:
    """`line` is as indexed, which is what the symbol page goes by, and `line_now` as on disk."""
    if not request.sees("nodes"):
        return {"definitions": None, "definition_count": None}
    definitions = file_details.definitions(db, file["id"], _MOST_DEFINITIONS)
    for definition in definitions:
        node, line = definition.pop("id"), definition["line"]
        if changed:
            line = changed.line_of(definition["name"], definition["signature"], line)
        definition |= {"line_now": line, "callers": None, "caller_count": None}
        if request.sees("edges"):
            callers, count = file_details.first_callers(db, node, _MOST_CALLERS)
            definition |= {"callers": callers, "caller_count": count}
        if not request.sees(SOURCE):
            definition["signature"] = None
    return {
        "definitions": definitions,
        "definition_count": file_details.definition_count(db, file["id"]),
        "_has_symbols": request.sees("edges", "refs"),
    }


def _neighbours(request: PageRequest, db: Connection, project: Project, file: Row) -> Row:
    id = file["id"]
    page: Row = dict.fromkeys(("imports", "importers", "importer_count"))
    page |= dict.fromkeys(("uses", "use_count", "users", "user_count"))
    if request.sees("imports"):
        page["imports"] = file_details.imports(db, id)
        page["importers"], page["importer_count"] = file_details.importers(db, id, _MOST_NEIGHBOURS)
    if request.sees("imports", "uses"):
        page["uses"], page["use_count"] = file_details.used_files(db, id, sql_limit(None))
        page["users"], page["user_count"] = file_details.users(db, id, _MOST_NEIGHBOURS)
        page["_source_users"] = file_details.source_user_count(db, id)
        if file["role"] in ("source", "test"):
            unseen = [why_unread(db, id), *blind_spots_near(db, [project], [id])]
            page["_unseen"] = [notice for notice in unseen if notice]
    return page


def _history(request: PageRequest, db: Connection, project: Project, file: Row) -> Row:
    page: Row = dict.fromkeys(("history", "log", "owners"))
    if request.sees("history"):
        page["history"] = browsing.file_history(db, project, file["path"])
    if request.sees("history", "commits", "commit_files"):
        page["log"] = list(history.log(db, [project], file["path"], limit=_LATEST_COMMITS))
    if request.sees("history", "owners"):
        page["owners"] = file_details.main_owners(db, project, file["path"], _LATEST_COMMITS)
    return page


def _related(request: PageRequest, db: Connection, file: Row) -> Row:
    project, path = file["project"], file["path"]
    related: Row = dict.fromkeys(("community", "directory", "co_change", "similarity"))
    related["directory"] = browsing.central_siblings(db, file, _RELATED)
    if request.sees("communities"):
        related["community"] = subsystems.central_companions(db, file["id"], _RELATED)
    if request.sees("co_changes"):
        changes = request.quiet_index.ask(
            hotspots.co_changes, path, project=project, limit=_RELATED
        )
        related["co_change"] = changes.column("other")
    if request.sees("embeddings"):
        try:
            similar = request.quiet_index.ask(ranked.similar, path, project=project, limit=_RELATED)
            related["similarity"] = similar.column("path")
        except SourcetteError:  # It has no vector yet.
            related["similarity"] = []
    return related
