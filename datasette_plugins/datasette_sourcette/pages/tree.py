"""A folder's entries and totals, or the list of projects."""

from sqlite3 import Connection

from datasette_sourcette.page_request import PageRequest, Redirect
from datasette_sourcette.permissions import SOURCE
from datasette_sourcette.reading.preview import preview
from sourcette import SourcetteError
from sourcette.core.decoding import decode
from sourcette.queries.asking import Project, clean_path
from sourcette.queries.graph import subsystems
from sourcette.queries.rows import Row
from sourcette.queries.tree import browsing, project_map
from sourcette.queries.tree.sources import Sources, changed_among

TABLES = (SOURCE, "communities", "history", "skipped")
_ENTRIES_PER_PAGE = 500
_MOST_SKIPPED = 20
_LARGEST_README = 200_000


def build(request: PageRequest) -> Row:
    path = clean_path(request.arguments.get("path", "."))
    with request.index.connect() as db:
        chosen = request.project(db)
        if path == "." and chosen is None:
            return {"project": None, "path": None, "entries": browsing.roots(db)}
        if path == "." and chosen and not browsing.entry_at(db, chosen, path):
            return {"project": chosen.name, "path": None, "entries": []}
        project, folder = request.entry(db, path)
        if folder["kind"] != "directory":
            raise Redirect("file")
        return _listing(request, db, project, folder)


def _listing(request: PageRequest, db: Connection, project: Project, folder: Row) -> Row:
    paging, order = request.paging(_ENTRIES_PER_PAGE), request.choice("sort", *browsing.ORDERS)
    found = browsing.folder_entries(
        db, project, folder["path"], order, paging.size + 1, paging.offset
    )
    entries = found[: paging.size]
    files = [(project.name, entry["path"]) for entry in entries if entry["kind"] == "file"]
    changed = changed_among(db, request.location, files)
    of_folders = project_map.last_changes(db, project)
    for entry in entries:
        entry["last_change"] = of_folders.get(entry["path"], entry["last_change"])
        entry["changed"] = (project.name, entry["path"]) in changed
        if not request.sees("history"):
            entry["commits"] = entry["last_change"] = None
    skipped = browsing.skipped_in(db, folder["id"], _MOST_SKIPPED)
    return {
        "project": project.name,
        "path": folder["path"],
        "files": folder["total_files"] or 0,
        "size": folder["total_size"] or 0,
        "entries": entries,
        **paging.neighbours(paging.offset + len(found)),
        "skipped": skipped if request.sees("skipped") else None,
        "_readme": _readme(request, db, project, folder["path"]) if paging.offset == 0 else None,
        "_colors": subsystems.colors(db, project) if request.sees("communities") else {},
    }


def _readme(request: PageRequest, db: Connection, project: Project, folder: str) -> Row | None:
    """Return the folder's README with its `preview`, or if it has none with its `text`."""
    path = browsing.readme_in(db, project, folder)
    if path is None or not request.html or not request.sees(SOURCE):
        return None
    try:
        return {"path": path, "preview": preview(request, db, project, path)}
    except SourcetteError:
        content = Sources(db, request.location).read(project, path, _LARGEST_README).content
        return {"path": path, "text": decode(content)} if content else None
