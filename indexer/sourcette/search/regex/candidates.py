"""Which files a search has to read."""

from __future__ import annotations

import os

from sourcette.core.decoding import path_text, without_bom
from sourcette.core.record import Record
from sourcette.search.regex.planner import ANY
from sourcette.search.regex.trigrams.postings import matching_files
from sourcette.store.projects import IDS_PER_PROJECT
from sourcette.store.selection import FileFilter
from sourcette.store.stamps import open_regular

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection
    from typing import Final

    from sourcette.search.regex.planner import Query
    from sourcette.store.projects import Project

    Entry = tuple[bytes, int, int, int]
    """A candidate: a plain row, since a search can have many thousands."""

PATH: Final = 0
SIZE: Final = 1
HIDDEN_DEPTH: Final = 2
ID: Final = 3
"""The places in an `Entry`. A file that is not stored yet has the id 0."""

UNINDEXED = (
    "_entries INDEXED BY _entries_unindexed"
    " WHERE (state IN ('unread', 'secret') OR state = 'text' AND segment IS NULL)"
)
"""The files that have no current postings, for a query to go on from with `AND`."""
_HEAD_BYTES = 65_536
_ENTRY = "_entries.path, _entries.size, hidden_depth, _entries.id"


class Drift(Record):
    """How a project's folder differs from what is stored."""

    files: list[Entry]
    """New and changed."""
    removed: set[int]


def find_candidates(
    db: Connection,
    projects: list[Project],
    query: Query,
    chosen: FileFilter,
    drifts: dict[int, Drift],
    *,
    on_disk: set[int],
    secrets: bool,
) -> dict[int, list[Entry]]:
    """Return, by project id and in order of path, every file that may match.

    Those are the files that the postings select, and all that have no current postings.
    """
    if not projects:
        return {}
    # Each page is needed once, and reusing a few buffers is quicker than getting fresh memory.
    db.execute("PRAGMA cache_size = 50")
    ids = min(p.ids[0] for p in projects), max(p.ids[1] for p in projects)
    chosen = chosen.replace(project=None)
    condition, values = chosen.where()
    filtered = ""
    if values:
        filtered = f" AND EXISTS (SELECT 1 FROM files WHERE id = _entries.id AND {condition})"
    source, given = _selected(db, query, ids)
    indexed = f"SELECT {_ENTRY} FROM {source} AND state = 'text' AND segment IS NOT NULL"
    rows = db.execute(indexed + filtered, [*given, *values]).fetchall()
    found = _by_project(rows, projects)

    roots = {p.id: os.fsencode(p.root or "") + b"/" for p in projects if p.id in on_disk}
    others = f"SELECT {_ENTRY}, state FROM {UNINDEXED} AND id BETWEEN ? AND ?"
    for path, size, depth, id, state in db.execute(others + filtered, [*ids, *values]):
        owner = id // IDS_PER_PROJECT + 1
        may_read = owner in roots and (secrets or state != "secret")
        if owner in found and (state == "text" or (may_read and _is_text(roots[owner] + path))):
            found[owner].append((path, size, depth, id))

    for project in projects:
        drift = drifts.get(project.id)
        if drift and (drift.files or drift.removed):
            found[project.id] = _after_drift(db, project, found[project.id], drift, chosen)
        found[project.id].sort()
    return found


def _selected(db: Connection, query: Query, ids: tuple[int, int]) -> tuple[str, list[object]]:
    """Return SQL for the entries that the postings select, to go on with `AND`, and its values."""
    if query == ANY:
        return "_entries WHERE _entries.id BETWEEN ? AND ?", [*ids]
    matching = str(sorted(set(matching_files(db, query, ids))))  # JSON, without importing json.
    return "json_each(?) CROSS JOIN _entries WHERE _entries.id = value", [matching]


def _after_drift(
    db: Connection, project: Project, entries: list[Entry], drift: Drift, chosen: FileFilter
) -> list[Entry]:
    """Drop the entries that are out of date, and add the text files that are new or changed."""
    root = os.fsencode(project.root or "") + b"/"
    stale = drift.removed | {entry[ID] for entry in drift.files}
    fresh = [entry for entry in drift.files if _is_text(root + entry[PATH])]
    if chosen.where()[1]:
        fresh = [entry for entry in fresh if _passes(db, project, entry, chosen)]
    return [entry for entry in entries if entry[ID] not in stale] + fresh


def _by_project(rows: list[Entry], projects: list[Project]) -> dict[int, list[Entry]]:
    if len(projects) == 1:
        return {projects[0].id: rows}
    found: dict[int, list[Entry]] = {project.id: [] for project in projects}
    for row in rows:
        if (owner := row[ID] // IDS_PER_PROJECT + 1) in found:
            found[owner].append(row)
    return found


def _head(location: bytes) -> bytes:
    with open(open_regular(location)[0], "rb", buffering=0) as file:
        return without_bom(file.read(_HEAD_BYTES))


def _is_text(location: bytes) -> bool:
    """Look at the start of a file that has not been read, as ripgrep's walk would."""
    try:
        return b"\0" not in _head(location)
    except PermissionError:
        return True  # ripgrep will say so.
    except (OSError, ValueError):
        return False


def _passes(db: Connection, project: Project, entry: Entry, chosen: FileFilter) -> bool:
    """Apply a filter on `files` rows to a file that has changed, and may have no row yet."""
    from sourcette.core.kinds.languages import extension_of
    from sourcette.stages.scan.language_clues import language_by_content

    condition, values = chosen.where()
    raw_path, _, _, id = entry
    if id:
        sql = f"SELECT 1 FROM files WHERE id = ? AND {condition}"
        return bool(db.execute(sql, [id, *values]).fetchone())
    path = path_text(raw_path)
    name = path.rpartition("/")[2]
    try:
        head = _head(os.fsencode(project.root or "") + b"/" + raw_path)
    except OSError:
        head = b""
    row = (project.name, path, extension_of(name), language_by_content(name, head))
    columns = "0 id, ? project, ? path, ? extension, ? language"
    sql = f"SELECT 1 FROM (SELECT {columns}) files WHERE {condition}"
    return bool(db.execute(sql, [*row, *values]).fetchone())
