"""Finding one's way among files and folders: listings, lookups by name, and what is nearby."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass
from sqlite3 import Connection

from sourcette.queries.rows import Row, select, select_one
from sourcette.store.cache import cached
from sourcette.store.projects import Project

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
            "projects": json.dumps([project.name for project in projects]),
            "ending": f"/{ending}",
            "limit": limit,
        },
    )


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


def most_used_packages(db: Connection, project: Project, limit: int) -> list[Row]:
    """Return the packages from outside, other than standard libraries, that most files import."""
    return select(
        db,
        "SELECT name, ecosystem, status, importers FROM packages WHERE id BETWEEN ? AND ?"
        " AND status NOT IN ('stdlib', 'published') ORDER BY importers DESC, name LIMIT ?",
        (*project.ids, limit),
    )


@dataclass(frozen=True)
class FolderTotals:
    """Of each folder, at any depth."""

    commits: Counter[str]
    community: dict[str, str]
    """The one with the most bytes."""


@cached
def folder_totals(db: Connection, project: Project) -> FolderTotals:
    commits: Counter[str] = Counter()
    sizes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    groups = db.execute(
        "SELECT directory, community, sum(size), total(commits) FROM files"
        " LEFT JOIN history USING (project, path) WHERE project = ? AND +kind = 'file'"
        " GROUP BY directory, community",
        (project.name,),
    )
    for folder, community, size, changes in groups:
        while folder:
            commits[folder] += int(changes)
            if community is not None:
                sizes[folder][community] += size
            folder = folder.rpartition("/")[0]
    return FolderTotals(commits, {path: by.most_common(1)[0][0] for path, by in sizes.items()})
