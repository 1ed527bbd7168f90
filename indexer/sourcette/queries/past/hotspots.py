"""The files where change meets complexity, the functions behind that, and what changes together.

A file's heat is its commits, each weighing less the older it is. Bulk changes, pure moves and
bots' commits weigh nothing. Its score is its heat times a power of its size, which is its lines
of code plus its complexity.
"""

from collections import defaultdict
from dataclasses import dataclass
from sqlite3 import Connection
from typing import Any

from sourcette.core.table import Table
from sourcette.queries.asking import clean_path, needs, per_project, sql_limit
from sourcette.queries.files import entry
from sourcette.queries.past.history import at_or_below, has_commits, history_notices, projects_with
from sourcette.queries.past.periods import (
    Period,
    last_days,
    newest_time,
    period_since,
    periods_since,
)
from sourcette.store.cache import cached
from sourcette.store.projects import Project
from sourcette.store.source_code import IS_OWN_CODE, IS_SOURCE

RECENT_DAYS = 365
_FADING_DAYS = 365
"""A commit of this age weighs half as much as the newest, and one twice as old a third."""
_REMEMBERED_DAYS = 5 * 365
_FIX_WEIGHT = 2
_SIZE_POWER = 1.25
_FUNCTIONS_NAMED = 3
_FUNCTION: dict[str, type] = {"name": str, "line": int, "complexity": int}


@dataclass(frozen=True)
class Churn:
    """How one file has changed in a period."""

    heat: float
    commits: int
    authors: int
    recent_commits: int
    fixes: int


_UNCHANGED = Churn(0, 0, 0, 0, 0)


@cached
def churn(db: Connection, project: Project, period: Period | None = None) -> dict[str, Churn]:
    """Return people's edits to each indexed file. Recent ones are the last year's, or all of
    `period` if one is given."""
    condition, values = (period or last_days(db, project, _REMEMBERED_DAYS)).where()
    recent_from = "" if period else last_days(db, project, RECENT_DAYS).start
    age = "max(julianday(?) - julianday(c.time), 0)"
    rows = db.execute(
        f"SELECT p.path, total((1.0 + {_FIX_WEIGHT - 1} * is_fix) / (1 + {age} / {_FADING_DAYS})),"
        " count(*), count(DISTINCT c.author), sum(c.time >= ?), sum(c.time >= ? AND is_fix)"
        " FROM commits c CROSS JOIN authors a ON a.project = c.project AND a.name = c.author"
        " CROSS JOIN _changes x ON x.revision = c.id CROSS JOIN _paths p ON p.id = x.today"
        f" WHERE c.project = ? AND {condition} AND NOT is_bulk AND NOT is_bot AND is_indexed"
        " AND x.added + x.deleted IS NOT 0 GROUP BY p.id",
        (newest_time(db, project), recent_from, recent_from, project.name, *values),
    )
    # Rounded, because a sum's last digits depend on the order in which commits were stored.
    return {path: Churn(round(heat, 9), *counts) for path, heat, *counts in rows}


@needs("history", optional=("graph", "analysis"))
def hotspots(
    db: Connection,
    projects: list[Project],
    path: str | None = None,
    *,
    since: str | None = None,
    limit: int | None = None,
    location: str = "",
) -> Table:
    """Return source files by score, which is 1 for the first: all, or those of the folder `path`.

    Tests are listed only for a folder that has nothing else.

    `recent_commits` and `fixes` are those of the last year. With `since`, only what changed since
    then is listed, and every count is of that period.
    """
    folder = clean_path(path or ".")
    chosen = projects_with(db, projects, folder)
    periods, notices = periods_since(db, chosen, since, location)

    def rows_of(project: Project) -> list[tuple[Any, ...]]:
        period = None if since is None else periods[project]
        ranked = _ranked(db, project, folder, period)[:limit]
        return [(*row, _most_complex(db, id)) for id, *row in ranked]

    columns: dict[str, Any] = {"path": str, "score": float, "commits": int, "authors": int}
    columns |= {"lines": int, "pagerank": float, "last_change": str, "community": str}
    columns |= {"recent_commits": int, "fixes": int, "complexity": int}
    columns |= {"functions": [_FUNCTION]}
    return per_project(periods, columns, rows_of, notices + history_notices(db, chosen))


@cached
def _ranked(
    db: Connection, project: Project, folder: str, period: Period | None
) -> list[tuple[Any, ...]]:
    changed, (inside, values) = churn(db, project, period), at_or_below("path", folder)
    knows_commits, scored = has_commits(db, project), []
    sql = (
        "SELECT id, path, commits, authors, lines, coalesce(code_lines, lines), complexity,"
        " pagerank, last_change, community FROM history CROSS JOIN files USING (project, path)"
        f" WHERE project = ? AND {inside} AND lines > 0 AND "
    )
    files = db.execute(sql + IS_SOURCE, (project.name, *values)).fetchall()
    files = files or db.execute(sql + IS_OWN_CODE, (project.name, *values)).fetchall()
    for id, path, commits, authors, lines, code_lines, complexity, *rest in files:
        lately = changed.get(path, _UNCHANGED)
        if period is None:
            # All-time commits order what has long been still, and are all that format 1 has.
            heat = lately.heat + commits / 1000
        elif lately.commits:
            heat, commits, authors = lately.heat, lately.commits, lately.authors
        else:
            continue
        score = heat * (1 + code_lines + (complexity or 0)) ** _SIZE_POWER
        recent = (lately.recent_commits, lately.fixes) if knows_commits else (None, None)
        counts = (commits, authors, lines, *rest, *recent, complexity)
        scored.append((id, path, score, *counts))
    scored.sort(key=lambda row: (-row[2], row[1]))
    return [(id, path, score / scored[0][2], *rest) for id, path, score, *rest in scored]


def _most_complex(db: Connection, file: int) -> list[dict[str, Any]]:
    rows = db.execute(
        "SELECT qualified_name, line, complexity FROM nodes WHERE file = ? AND complexity > 1"
        " ORDER BY complexity DESC, line LIMIT ?",
        (file, _FUNCTIONS_NAMED),
    )
    return [dict(zip(_FUNCTION, row, strict=True)) for row in rows]


@needs("graph", "history")
def hot_functions(
    db: Connection, projects: list[Project], path: str, *, since: str | None = None, location: str
) -> Table:
    """Return the functions of one file that have changed in the last year, or `since`, by score.

    A function's `commits` are those that `git blame` finds in its lines, so this needs the source.
    """
    from sourcette.queries.past.revisions import commit_of_each_line

    file = entry(db, projects, path)
    project = next(each for each in projects if each.name == file["project"])
    period = period_since(db, project, since or f"{RECENT_DAYS}d", location)
    condition, values = period.where()
    sql = (
        "SELECT sha, is_fix FROM commits c"
        " CROSS JOIN authors a ON a.project = c.project AND a.name = c.author"
        f" WHERE c.project = ? AND NOT is_bulk AND NOT is_bot AND {condition}"
    )
    is_fix = dict(db.execute(sql, (project.name, *values)))
    notices = history_notices(db, [project])
    functions = db.execute(
        "SELECT qualified_name, line, end_line, complexity, nesting, parameters FROM nodes"
        " WHERE file = ? AND kind IN ('function', 'method') ORDER BY line, end_line DESC",
        (file["id"],),
    ).fetchall()
    if not functions:
        notices.append(f"the index knows no function in {file['path']}")
    innermost = {}
    for function in functions:
        _, first, last, *_ = function
        innermost.update(dict.fromkeys(range(first, last + 1), function))
    commits_in = defaultdict(set)
    blamed = commit_of_each_line(db, project, file["path"], location, period.start)
    for line, sha in enumerate(blamed, 1):
        if sha in is_fix and line in innermost:
            commits_in[innermost[line]].add(sha)
    rows = []
    for (name, line, end, complexity, *shape), shas in commits_in.items():
        fixes = sum(is_fix[sha] for sha in shas)
        score = (len(shas) + (_FIX_WEIGHT - 1) * fixes) * (complexity or 1) ** 0.5
        rows.append((score, name, line, len(shas), fixes, complexity, end - line + 1, *shape))
    rows.sort(key=lambda row: (-row[0], row[2]))
    columns: dict[str, type] = {"project": str, "path": str, "score": float, "name": str}
    columns |= dict.fromkeys(("line", "commits", "fixes", "complexity", "lines"), int)
    columns |= {"nesting": int, "parameters": int}
    ranked = [(project.name, file["path"], score / rows[0][0], *rest) for score, *rest in rows]
    return Table(columns, ranked, notices)


@needs("history", optional=("graph",))
def co_changes(
    db: Connection, projects: list[Project], path: str | None = None, limit: int | None = None
) -> Table:
    """Return the files that change together with `path`, or each such pair once."""
    chosen = "c.path < c.other" if path is None else "c.path = :path"

    def rows_of(project: Project) -> list[tuple[Any, ...]]:
        return db.execute(
            "SELECT c.path, other, c.commits, 1.0 * c.commits / h.commits,"
            " EXISTS (SELECT 1 FROM _uses WHERE source_id = a.id AND target_id = b.id)"
            " OR EXISTS (SELECT 1 FROM _uses WHERE source_id = b.id AND target_id = a.id)"
            " FROM co_changes c CROSS JOIN history h USING (project, path)"
            " CROSS JOIN files a USING (project, path)"
            " CROSS JOIN files b ON b.project = c.project AND b.path = other"
            f" WHERE c.project = :project AND {chosen}"
            " ORDER BY c.commits DESC, c.path, other LIMIT :limit",
            {"project": project.name, "path": path and clean_path(path), "limit": sql_limit(limit)},
        ).fetchall()

    columns = {"path": str, "other": str, "commits": int, "share": float, "linked": bool}
    return per_project(projects, columns, rows_of)
