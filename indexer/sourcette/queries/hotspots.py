"""The files that change most, and the files that change together."""

import heapq
import sqlite3

from sourcette.queries.analysis import Rows, sql_limit
from sourcette.store.projects import Project
from sourcette.store.source_code import IS_OWN_CODE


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
        {"project": project.name, "path": path, "limit": sql_limit(limit)},
    ).fetchall()
