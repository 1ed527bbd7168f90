"""A file: its source, definitions, imports, history and relatives."""

import sqlite3

from datasette_sourcette.drawing.highlight import highlight
from datasette_sourcette.links import LINES_PER_PAGE
from datasette_sourcette.page_request import PageError, PageRequest, Redirect
from datasette_sourcette.permissions import SOURCE
from sourcette import Index
from sourcette.core.decoding import decode
from sourcette.core.errors import SourcetteError
from sourcette.core.reporter import Collector
from sourcette.queries import browsing, file_details, subsystems
from sourcette.queries.asking import Project, clean_path
from sourcette.queries.rows import Row
from sourcette.queries.sources import Source, Sources

TABLES = (
    SOURCE, "nodes", "edges", "imports", "communities", "history", "co_changes", "embeddings",
    "summaries",
)  # fmt: skip
_COLUMNS = (
    "project", "path", "name", "language", "mime_type", "size", "lines", "mtime_ms", "is_test",
    "is_generated", "is_vendored", "community", "katz", "pagerank",
)  # fmt: skip
_MOST_DEFINITIONS = 500
_MOST_CALLERS = 5
_MOST_IMPORTERS = 100
_RELATED = 6
_HIGHLIGHT_SECONDS = {"start": 0.04, "all": 10.0}


def build(request: PageRequest) -> Row:
    if "path" not in request.arguments:
        raise PageError(400, "name a file with ?path=; the tree lists them")
    path = clean_path(request.arguments["path"])
    with request.index.connect() as db:
        project, file = request.entry(db, path)
        if file["kind"] != "file":
            raise Redirect("tree")
        history = browsing.file_history(db, project, path)
        summary = browsing.summary(db, project, "file", path)
        return {
            **{key: file[key] for key in _COLUMNS},
            **_source(request, db, project, file),
            **_definitions(request, db, file),
            **_imports(request, db, file),
            "history": history if request.sees("history") else None,
            "summary": summary if request.sees("summaries") else None,
            "related": _related(request, db, file),
            "_colors": subsystems.colors(db, project) if request.sees("communities") else {},
        }


def _source(request: PageRequest, db: sqlite3.Connection, project: Project, file: Row) -> Row:
    """Return the page of lines that holds the argument `line`."""
    source = Source(None, f"you do not have permission to view source (the table {SOURCE})")
    if request.sees(SOURCE):
        source = Sources(db, request.location).read(project, file["path"])
    state: Row = {"missing": source.missing, "changed": source.changed}
    if source.content is None:
        return state | {"source": None, "first_line": None, "next_line": None}
    # Only a line feed ends a line, as for ripgrep, whose line numbers lead here.
    lines = source.content.removesuffix(b"\n").split(b"\n") if source.content else []
    start = max(min(request.number("line", 1, 1), len(lines)) - 1, 0)
    start -= start % LINES_PER_PAGE
    end = start + LINES_PER_PAGE
    text = decode(b"\n".join(lines[start:end]))
    state |= {
        "source": text,
        "first_line": start + 1,
        "next_line": end + 1 if end < len(lines) else None,
    }
    if request.html:
        plain = [line.removesuffix("\r").replace("\r", "␍") for line in text.split("\n")]
        seconds = _HIGHLIGHT_SECONDS[request.choice("highlight", *_HIGHLIGHT_SECONDS)]
        state["_code"] = highlight(plain if lines else [], file["language"], file["name"], seconds)
    return state


def _definitions(request: PageRequest, db: sqlite3.Connection, file: Row) -> Row:
    if not request.sees("nodes"):
        return {"definitions": None, "definition_count": None}
    definitions = file_details.definitions(db, file["id"], _MOST_DEFINITIONS)
    for definition in definitions:
        node = definition.pop("id")
        definition["callers"] = definition["caller_count"] = None
        if request.sees("edges"):
            callers = file_details.first_callers(db, node, _MOST_CALLERS)
            definition["callers"], definition["caller_count"] = callers
        if not request.sees(SOURCE):
            definition["signature"] = None
    count = file_details.definition_count(db, file["id"])
    return {"definitions": definitions, "definition_count": count, "_id": file["id"]}


def _imports(request: PageRequest, db: sqlite3.Connection, file: Row) -> Row:
    if not request.sees("imports"):
        return dict.fromkeys(("imports", "importers", "importer_count"))
    importers, count = file_details.importers(db, file["id"], _MOST_IMPORTERS)
    imports = file_details.imports(db, file["id"])
    return {"imports": imports, "importers": importers, "importer_count": count}


def _related(request: PageRequest, db: sqlite3.Connection, file: Row) -> Row:
    project, path = file["project"], file["path"]
    related: Row = dict.fromkeys(("community", "directory", "co_change", "similarity"))
    related["directory"] = browsing.central_siblings(db, file, _RELATED)
    if request.sees("communities"):
        related["community"] = subsystems.central_companions(db, file["id"], _RELATED)
    # These are extras, so their notices are not worth the top of the page.
    quiet = Index(request.location, auto_sync=False, reporter=Collector())
    if request.sees("co_changes"):
        changes = quiet.co_changes(path, project=project, limit=_RELATED)
        related["co_change"] = changes["other"].to_list()
    if request.sees("embeddings"):
        try:
            similar = quiet.similar(path, project=project, limit=_RELATED)
            related["similarity"] = similar["path"].to_list()
        except SourcetteError:  # It has no vector yet.
            related["similarity"] = []
    return related
