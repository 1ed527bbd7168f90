"""What can be summarised: a project's text files, and its communities."""

import sqlite3
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sourcette.store.projects import Project
from sourcette.store.summaries import community_files


@dataclass(frozen=True, slots=True)
class File:
    id: int
    path: str
    language: str | None
    size: int
    lines: int | None
    doc: str | None
    is_own: bool
    """Neither generated nor vendored."""
    digest: bytes | None


@dataclass(frozen=True)
class Community:
    name: str
    size: int
    terms: str
    central: list[tuple[str, str | None]]
    """Paths and their summaries, the most central first."""
    digest: bytes
    """Of the central files' paths and content."""


def is_below(path: str, paths: Collection[str]) -> bool:
    return any(place in (".", path) or path.startswith(place + "/") for place in paths)


def chosen_files(db: sqlite3.Connection, project: Project, paths: Sequence[str]) -> list[File]:
    """Return the text files at or below `paths`, the most central first. Never a secret."""
    rows = db.execute(
        "SELECT id, f.path, language, f.size, lines, doc, NOT (is_generated OR is_vendored),"
        " e.digest FROM files f JOIN nodes USING (id) LEFT JOIN _entries e USING (id)"
        " WHERE id BETWEEN ? AND ? AND +f.kind = 'file' AND coalesce(state, 'text') = 'text'"
        " ORDER BY pagerank DESC, f.path",
        project.ids,
    )
    return [File(*row) for row in rows if is_below(row[1], paths)]


def chosen_communities(
    db: sqlite3.Connection, project: Project, paths: Sequence[str]
) -> list[Community]:
    """Return the communities of both levels that lie wholly at or below `paths`."""
    sql = "SELECT subject, semantic_summary FROM summaries WHERE project = ? AND kind = 'file'"
    summaries = dict(db.execute(sql, (project.name,)))
    chosen = []
    for found in community_files(db, project):
        if not all(is_below(path, paths) for path in found.paths):
            continue
        (terms,) = db.execute("SELECT terms FROM communities WHERE id = ?", (found.id,)).fetchone()
        central = [(path, summaries.get(path)) for path in found.central]
        chosen.append(Community(found.name, len(found.paths), terms, central, found.digest))
    return chosen


def definitions(db: sqlite3.Connection, file: File) -> list[tuple[str, str | None]]:
    """Return the name and doc of the file's outermost definitions, the longest first."""
    rows = db.execute(
        "SELECT n.name, n.doc FROM nodes n JOIN edges e ON e.target = n.id AND e.kind = 'contains'"
        " JOIN nodes holder ON holder.id = e.source"
        " WHERE n.file = ? AND holder.kind IN ('file', 'module') ORDER BY n.kind = 'module',"
        " n.name GLOB '_*', n.kind IN ('macro', 'variable'),"
        " n.end_line - n.line DESC, n.line, n.name",
        (file.id,),
    )
    first: dict[str, tuple[str, str | None]] = {}
    for name, doc in rows:
        first.setdefault(name, (name, doc))
    return list(first.values())
