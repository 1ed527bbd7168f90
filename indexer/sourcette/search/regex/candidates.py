"""Which files a search has to read."""

from __future__ import annotations

import os

from sourcette.core.decoding import UTF16_BOMS, path_text
from sourcette.core.record import Record
from sourcette.search.regex.planner import ANY
from sourcette.search.regex.trigrams.postings import matching_files
from sourcette.store.projects import IDS_PER_PROJECT
from sourcette.store.selection import FileFilter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

    from sourcette.search.regex.planner import Query
    from sourcette.store.projects import Project

    Entry = tuple[bytes, int, int, int]
    """A file's path, size, hidden depth and id (0 if it is not stored yet)."""

UNINDEXED = (
    "_entries INDEXED BY _entries_unindexed"
    " WHERE (state IN ('unread', 'secret') OR state = 'text' AND segment IS NULL)"
)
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
    ids = min(p.ids[0] for p in projects), max(p.ids[1] for p in projects)
    condition, values = chosen.replace(project=None).where()
    filtered = ""
    if values:
        filtered = f" AND EXISTS (SELECT 1 FROM files WHERE id = _entries.id AND {condition})"
    given: list[object]
    if query == ANY:
        source, given = "_entries WHERE _entries.id BETWEEN ? AND ?", [*ids]
    else:
        source = "json_each(?) CROSS JOIN _entries WHERE _entries.id = value"
        given = [str(sorted(set(matching_files(db, query, ids))))]
    indexed = f"SELECT {_ENTRY} FROM {source} AND state = 'text' AND segment IS NOT NULL"
    rows = db.execute(indexed + filtered, [*given, *values]).fetchall()
    found = _by_project(rows, projects)

    roots = {p.id: os.fsencode(p.root or "") + b"/" for p in projects if p.id in on_disk}
    others = f"SELECT {_ENTRY}, state FROM {UNINDEXED} AND id BETWEEN ? AND ?"
    for path, size, depth, id, state in db.execute(others + filtered, [*ids, *values]):
        owner = id // IDS_PER_PROJECT + 1
        if owner in found and (
            state == "text"
            or (owner in roots and (secrets or state != "secret") and _is_text(roots[owner] + path))
        ):
            found[owner].append((path, size, depth, id))

    names = {project.id: project.name for project in projects}
    for owner, drift in drifts.items():
        stale = drift.removed | {entry[3] for entry in drift.files}
        fresh = drift.files
        if values:
            fresh = _passing(db, names[owner], drift.files, condition, values)
        found[owner] = [entry for entry in found[owner] if entry[3] not in stale]
        found[owner] += [entry for entry in fresh if _is_text(roots[owner] + entry[0])]
    for entries in found.values():
        entries.sort()
    return found


def _by_project(rows: list[Entry], projects: list[Project]) -> dict[int, list[Entry]]:
    if len(projects) == 1:
        return {projects[0].id: rows}
    found: dict[int, list[Entry]] = {project.id: [] for project in projects}
    for row in rows:
        if (owner := row[3] // IDS_PER_PROJECT + 1) in found:
            found[owner].append(row)
    return found


def _is_text(location: bytes) -> bool:
    """Look at the start of a file that has not been read, as ripgrep's walk would."""
    try:
        descriptor = os.open(location, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0))
        try:
            head = os.read(descriptor, 65536)
        finally:
            os.close(descriptor)
    except PermissionError:
        return True  # ripgrep will say so.
    except (OSError, ValueError):
        return False
    return bool(head) and (head.startswith(UTF16_BOMS) or b"\0" not in head)


def _passing(
    db: Connection, project: str, files: list[Entry], condition: str, values: list[str]
) -> list[Entry]:
    """Apply a filter on `files` rows to files that may have no row yet."""
    from sourcette.core.kinds.languages import extension_of, language_of

    columns = "? id, ? project, ? path, ? extension, ? language"
    sql = f"SELECT 1 FROM (SELECT {columns}) files WHERE {condition}"
    passed = []
    for entry in files:
        path = path_text(entry[0])
        name = path.rpartition("/")[2]
        language = language_of(name)
        row = (entry[3], project, path, extension_of(name), language and language.name)
        if db.execute(sql, [*row, *values]).fetchone():
            passed.append(entry)
    return passed
