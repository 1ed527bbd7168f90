"""Finding the files that a question names."""

import sqlite3

from sourcette.core.errors import SourcetteError
from sourcette.store.projects import Project
from sourcette.store.selection import clean_path
from sourcette.store.value_lists import AMONG, listed


def file_id(db: sqlite3.Connection, project: Project, path: str) -> int | None:
    """Return the id of the file at `path`, or None if that is a folder or nothing."""
    sql = "SELECT id FROM files WHERE project = ? AND path = ? AND +kind = 'file'"
    row = db.execute(sql, (project.name, clean_path(path))).fetchone()
    return None if row is None else int(row[0])


def files_at(db: sqlite3.Connection, project: Project, path: str) -> list[int]:
    """Return the id of the file at `path`, or of each file below it."""
    path = clean_path(path)
    low, high = ("", "\U0010ffff") if path == "." else (path + "/", path + "0")
    rows = db.execute(
        "SELECT id FROM files WHERE project = ?1 AND path = ?2 AND +kind = 'file' UNION ALL"
        " SELECT id FROM files WHERE project = ?1 AND path > ?3 AND path < ?4 AND +kind = 'file'",
        (project.name, path, low, high),
    )
    return [id for (id,) in rows]


def find_files(db: sqlite3.Connection, projects: list[Project], path: str) -> dict[int, Project]:
    """Return the files at `path` in each of `projects`, or say that there are none."""
    found = {id: project for project in projects for id in files_at(db, project, path)}
    if not found:
        raise unknown_path(db, projects, path)
    return found


def unknown_path(
    db: sqlite3.Connection, projects: list[Project], path: str, what: str = "file or folder"
) -> SourcetteError:
    path = clean_path(path.replace("\\", "/"))
    rows = db.execute(
        "SELECT DISTINCT path FROM files"
        f" WHERE project IN (SELECT name FROM projects WHERE id {AMONG})"
        " AND name = ? COLLATE NOCASE ORDER BY instr(path, ?) = 0, length(path), path LIMIT 3",
        (listed(project.id for project in projects), path.rpartition("/")[2], path),
    )
    close = " or ".join(found for (found,) in rows)
    hint = f"did you mean {close}?" if close else "`sourcette files --contains TEXT` lists files"
    return SourcetteError(f"no {what} {path!r} in the index; {hint}")
