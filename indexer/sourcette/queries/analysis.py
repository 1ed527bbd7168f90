"""Reading what the stage has stored. Each function returns the rows of one project."""

import heapq
import json
import sqlite3
from typing import Any

from sourcette.store.projects import Project
from sourcette.store.source_code import IS_OWN_CODE

Rows = list[tuple[Any, ...]]


def _sql_limit(limit: int | None) -> int:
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
        (project.name, type_only, deferred, _sql_limit(limit)),
    )
    fields = ("source", "target", "line")
    return [
        (
            *(number, size, json.loads(paths), json.loads(example)),
            [dict(zip(fields, edge, strict=True)) for edge in json.loads(breaks)],
        )
        for number, size, paths, example, breaks in rows
    ]


def hotspots(db: sqlite3.Connection, project: Project, limit: int | None) -> Rows:
    """Score commits, discounted for files that are short or that little depends on."""
    sql = "SELECT max(total_files) FROM files WHERE project = ? AND path = '.'"
    count = db.execute(sql, (project.name,)).fetchone()[0] or 1
    rows = db.execute(
        "SELECT path, commits, authors, lines, pagerank, last_change, community"
        " FROM history CROSS JOIN files USING (project, path)"
        f" WHERE project = ? AND lines > 0 AND {IS_OWN_CODE} ORDER BY commits DESC",
        (project.name,),
    )
    scored: Rows = []
    best: list[float] = []
    for path, commits, authors, lines, pagerank, *rest in rows:
        if limit and len(best) == limit and commits < best[0]:
            break  # No score exceeds its commits.
        standing = (pagerank or 0) * count  # 1 for the average file
        score = commits * lines / (lines + 300) * (1 + standing) / (4 + standing)
        (heapq.heappushpop if len(best) == limit else heapq.heappush)(best, score)
        scored.append((path, score, commits, authors, lines, pagerank, *rest))
    scored.sort(key=lambda row: (-row[1], row[0]))
    return [(path, score / scored[0][1], *rest) for path, score, *rest in scored[:limit]]


def co_changes(
    db: sqlite3.Connection, project: Project, path: str | None, limit: int | None
) -> Rows:
    chosen = "c.path < c.other" if path is None else "c.path = :path"
    return db.execute(
        "SELECT c.path, other, c.commits, 1.0 * c.commits / h.commits,"
        " EXISTS (SELECT 1 FROM imports WHERE source_id = a.id AND target_id = b.id)"
        " OR EXISTS (SELECT 1 FROM imports WHERE source_id = b.id AND target_id = a.id)"
        " FROM co_changes c CROSS JOIN history h USING (project, path)"
        " CROSS JOIN files a USING (project, path)"
        " CROSS JOIN files b ON b.project = c.project AND b.path = other"
        f" WHERE c.project = :project AND {chosen}"
        " ORDER BY c.commits DESC, c.path, other LIMIT :limit",
        {"project": project.name, "path": path, "limit": _sql_limit(limit)},
    ).fetchall()
