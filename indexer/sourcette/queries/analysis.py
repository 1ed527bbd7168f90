"""Reading what the stage has stored. Each function returns the rows of one project."""

import json
import sqlite3
from typing import Any

from sourcette.store.projects import Project

Rows = list[tuple[Any, ...]]


def sql_limit(limit: int | None) -> int:
    return -1 if limit is None or limit >= 1 << 63 else limit


def stored_communities(db: sqlite3.Connection, project: Project) -> Rows:
    return db.execute(
        "SELECT id, name, parent, size, color, terms, x, y FROM communities"
        " WHERE id BETWEEN ? AND ? ORDER BY parent IS NOT NULL, size DESC, name",
        project.ids,
    ).fetchall()


def stored_memberships(db: sqlite3.Connection, project: Project) -> Rows:
    return db.execute(
        "SELECT path, top.name, sub.name, top.color, p.x, p.y FROM _placements p"
        " JOIN files f ON f.id = p.file JOIN communities top ON top.id = p.community"
        " LEFT JOIN communities sub ON sub.id = p.subcommunity"
        " WHERE p.file BETWEEN ? AND ? ORDER BY path",
        project.ids,
    ).fetchall()


def community_edges(db: sqlite3.Connection, project: Project) -> Rows:
    return db.execute(
        "SELECT a.name, b.name, imports, a.parent IS NULL FROM _community_edges"
        " JOIN communities a ON a.id = source JOIN communities b ON b.id = target"
        " WHERE source BETWEEN ? AND ? ORDER BY 4 DESC, 3 DESC, 1, 2",
        project.ids,
    ).fetchall()


def reading_order(db: sqlite3.Connection, project: Project) -> Rows:
    return db.execute(
        "SELECT position, path, community, reason FROM _reading_order r"
        " JOIN files f ON f.id = r.file WHERE r.project = ? ORDER BY position",
        (project.name,),
    ).fetchall()


def cycles(
    db: sqlite3.Connection, project: Project, type_only: bool, deferred: bool, limit: int | None
) -> Rows:
    rows = db.execute(
        "SELECT cycle, json_array_length(paths), paths, example, breaks FROM _cycles"
        " WHERE project = ? AND type_only = ? AND deferred = ? ORDER BY cycle LIMIT ?",
        (project.name, type_only, deferred, sql_limit(limit)),
    )
    fields = ("source", "target", "line")
    return [
        (
            *(number, size, json.loads(paths), json.loads(example)),
            [dict(zip(fields, edge, strict=True)) for edge in json.loads(breaks)],
        )
        for number, size, paths, example, breaks in rows
    ]
