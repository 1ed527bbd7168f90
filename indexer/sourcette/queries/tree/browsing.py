"""Finding one's way among files and folders: listings, lookups by name, and what is nearby."""

import re
from sqlite3 import Connection

from sourcette.queries.rows import Row, select, select_one
from sourcette.store.projects import Project
from sourcette.store.selection import FileFilter
from sourcette.store.value_lists import listed

ORDERS = {
    "name": "kind, f.name COLLATE NOCASE, f.name",
    "size": "coalesce(total_size, f.size) DESC, f.name",
}
"""The ways to sort a folder's entries."""


def entry_at(db: Connection, project: Project, path: str) -> Row | None:
    """Return the row of `files` for a file or folder."""
    return select_one(
        db, "SELECT * FROM files WHERE project = ? AND path = ?", (project.name, path)
    )


def roots(db: Connection) -> list[Row]:
    """Return the top folder of each project that has one."""
    return select(
        db,
        "SELECT project, path, total_files AS files, total_size AS size FROM files"
        " WHERE project IN (SELECT name FROM projects) AND path = '.' ORDER BY project",
    )


def folder_entries(
    db: Connection, project: Project, folder: str, order: str, limit: int, offset: int = 0
) -> list[Row]:
    """Return what is directly in a folder. A subfolder's size is that of all below it."""
    return select(
        db,
        "SELECT f.name, path, kind, language, coalesce(total_size, f.size) AS size,"
        " total_files AS files, lines, mtime_ms, community, commits, last_change"
        " FROM files f LEFT JOIN history USING (project, path)"
        f" WHERE project = ? AND directory = ? ORDER BY {ORDERS[order]} LIMIT ? OFFSET ?",
        (project.name, folder, limit, offset),
    )


def readme_in(db: Connection, project: Project, folder: str) -> str | None:
    """Return the path of a folder's README. Markdown comes first, and translations last."""
    row = db.execute(
        "SELECT path FROM files WHERE project = ? AND directory = ? AND +kind = 'file'"
        " AND (name LIKE 'readme' OR name LIKE 'readme.%') AND lines IS NOT NULL"
        " ORDER BY name LIKE '%.%.%', name NOT LIKE '%.md', name",
        (project.name, folder),
    ).fetchone()
    return row[0] if row else None


def skipped_in(db: Connection, folder_id: int, limit: int) -> list[Row]:
    """Return what the walk left out of a folder, and why."""
    sql = "SELECT path, reason FROM skipped WHERE node = ? ORDER BY path LIMIT ?"
    return select(db, sql, (folder_id, limit))


def central_siblings(db: Connection, file: Row, limit: int) -> list[str]:
    """Return the most central of the other files in a file's folder."""
    found = db.execute(
        "SELECT path FROM files WHERE project = ? AND directory = ? AND +kind = 'file' AND id != ?"
        " ORDER BY pagerank DESC, path LIMIT ?",
        (file["project"], file["directory"], file["id"], limit),
    )
    return [path for (path,) in found]


def paths_containing(db: Connection, project: str | None, text: str, limit: int) -> list[Row]:
    """Return the most central files whose path holds `text`, in any letter case."""
    return select(
        db,
        "SELECT project, path FROM files WHERE instr(lower(path), lower(?))"
        " AND +kind = 'file' AND project = coalesce(?, project)"
        " ORDER BY pagerank DESC, project, path LIMIT ?",
        (text, project, limit),
    )


def paths_ending(db: Connection, projects: list[Project], ending: str, limit: int) -> list[Row]:
    """Return the files whose path ends in these whole names, such as `data/restore.ts`."""
    return select(
        db,
        "SELECT project, path FROM files WHERE project IN (SELECT value FROM json_each(:projects))"
        " AND substr(path, -length(:ending)) = :ending AND +kind = 'file'"
        " ORDER BY project, path LIMIT :limit",
        {
            "projects": listed([project.name for project in projects]),
            "ending": f"/{ending}",
            "limit": limit,
        },
    )


def files_named(db: Connection, chosen: FileFilter, text: str, limit: int) -> list[Row]:
    """Return the files whose path holds `text`, in any letter case.

    `closeness` is 0 where that is the whole name, 1 the name without its extension, 2 the start of
    the name, 3 another part of the name and 4 a part of the folder. The closest come first.
    """
    condition, values = chosen.where()
    literal = re.sub(r"[\\%_]", r"\\\g<0>", text)
    ending = literal.rpartition("/")[2]
    patterns = [ending, f"{ending}.%", f"{ending}%", f"%{ending}%"]
    levels = " ".join(f"WHEN name LIKE ? ESCAPE '\\' THEN {n}" for n in range(len(patterns)))
    return select(
        db,
        f"SELECT project, path, language, lines, CASE {levels} ELSE 4 END AS closeness FROM files"
        " WHERE id IN (SELECT id FROM files WHERE project IN (SELECT name FROM projects)"
        f" AND path LIKE ? ESCAPE '\\') AND +kind = 'file' AND {condition}"
        " ORDER BY closeness, role != 'source', pagerank DESC, project, path LIMIT ?",
        [*patterns, f"%{literal}%", *values, limit],
    )


def any_file_passes(db: Connection, chosen: FileFilter) -> bool:
    condition, values = chosen.where()
    sql = f"SELECT 1 FROM files WHERE +kind = 'file' AND {condition}"
    return db.execute(sql, values).fetchone() is not None


def file_history(db: Connection, project: Project, path: str) -> Row | None:
    sql = "SELECT first_change, last_change, commits, authors FROM history"
    return select_one(db, f"{sql} WHERE project = ? AND path = ?", (project.name, path))


def summary(db: Connection, project: Project, kind: str, subject: str) -> Row | None:
    """Return the `text` and `model` of the summary of a file or a community."""
    return select_one(
        db,
        "SELECT semantic_summary AS text, model FROM summaries"
        " WHERE project = ? AND kind = ? AND subject = ?",
        (project.name, kind, subject),
    )
