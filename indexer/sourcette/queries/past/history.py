"""Commits: lists of them, one with its files, activity by month, and what history lacks."""

import re
from sqlite3 import Connection
from typing import Any

from sourcette.core.decoding import printable
from sourcette.core.errors import SourcetteError
from sourcette.core.table import Table
from sourcette.queries.asking import clean_path, list_projects, needs, sql_limit
from sourcette.queries.past.periods import Period, periods_since
from sourcette.stages.history.gaps import incomplete_notice, shallow_notice
from sourcette.store.projects import Project, built_stages, recall
from sourcette.store.value_lists import AMONG, listed

_COMMIT: dict[str, type] = {
    **dict.fromkeys(("project", "sha", "time", "author", "subject"), str),
    **dict.fromkeys(("is_fix", "is_bulk"), bool),
    **dict.fromkeys(("files", "added", "deleted"), int),
}
_ABOUT = "c.project, c.sha, c.time, c.author, c.subject, c.is_fix, c.is_bulk"
_SHA = re.compile(r"[0-9a-f]{4,64}")


def has_commits(db: Connection, project: Project) -> bool:
    sql = "SELECT 1 FROM commits WHERE project = ?"
    return db.execute(sql, (project.name,)).fetchone() is not None


def history_notices(db: Connection, projects: list[Project], *, people: bool = False) -> list[str]:
    """Say how each project's history is cut short. With `people`, also of pseudonyms."""
    notices = []
    for project in projects:
        name = project.name
        if problem := recall(db, project, "history.problem"):
            notices.append(f"the history of {name} may be behind, as it cannot be read: {problem}")
        if not has_commits(db, project):
            if db.execute("SELECT 1 FROM history WHERE project = ?", (name,)).fetchone():
                notices.append(
                    f"{name} was indexed by a release that kept only each file's count of commits; "
                    "`sourcette index` adds the commits and their authors"
                )
            elif not problem and (
                "history" in built_stages(db, project) or project.origin != "scan"
            ):
                notices.append(f"{name} has no git history")
            continue
        if recall(db, project, "history.shallow"):
            notices.append(shallow_notice(name))
        if count := recall(db, project, "history.incomplete"):
            notices.append(incomplete_notice(name, count))
        sql = "SELECT 1 FROM _pseudonymous WHERE project = ? AND NOT is_chosen"
        if people and db.execute(sql, (name,)).fetchone():
            notices.append(
                f"the authors of {name} have pseudonyms, because an earlier release indexed it; "
                "`sourcette index --authors names` shows who they are"
            )
    return notices


def at_or_below(column: str, path: str) -> tuple[str, list[object]]:
    """Return a condition, and its values, for a file or for all that a folder holds."""
    if path == ".":
        return "1", []
    # "0" is the character after "/". Ranges let an index of paths do the work.
    condition = f"{column} >= ? AND {column} < ? AND ({column} = ? OR {column} > ?)"
    return condition, [path, path + "0", path, path + "/"]


def projects_with(db: Connection, projects: list[Project], path: str) -> list[Project]:
    """Return the projects that have or once had this file or folder. It is an error if none has."""
    condition, values = at_or_below("path", path)
    sql = (
        "SELECT 1 FROM files WHERE project = ? AND path = ?"
        f" UNION ALL SELECT 1 FROM _paths WHERE project = ? AND {condition}"
    )
    found = [
        project
        for project in projects
        if db.execute(sql, (project.name, path, project.name, *values)).fetchone()
    ]
    if not found and path != ".":
        raise SourcetteError(
            f"{path} is not in the index, nor in its history; `sourcette files` lists what is"
        )
    return found


def is_file(db: Connection, project: str | None, path: str) -> bool:
    """Tell whether `path` is an indexed file of the project of this name, or of any."""
    sql = "SELECT 1 FROM files WHERE project = ? AND path = ? AND kind = 'file'"
    return any(
        db.execute(sql, (each.name, clean_path(path))).fetchone()
        for each in list_projects(db, project)
    )


@needs("history")
def log(
    db: Connection,
    projects: list[Project],
    path: str | None = None,
    *,
    author: str | None = None,
    since: str | None = None,
    text: str | None = None,
    offset: int = 0,
    limit: int | None = None,
    location: str = "",
) -> Table:
    """Return commits, newest first: those of a file, through its renames, or of a folder.

    With a `path`, the files and lines are those at or below it. `author` is a name, or else a part
    of one. `text` is words that the subject must all have, in any of their forms.
    """
    path = clean_path(path or ".")
    chosen = projects_with(db, projects, path)
    periods, notices = periods_since(db, chosen, since, location)
    rows: list[tuple[Any, ...]] = []
    for project, period in periods.items():
        if has_commits(db, project):
            condition, values = _commit_filter(db, project, period, author, text)
            rows += _commits(db, project, path, condition, values, sql_limit(limit) + offset)
    rows.sort(key=lambda row: row[2], reverse=True)
    return Table(_COMMIT, rows[offset:], notices + history_notices(db, chosen, people=True))


def _commit_filter(
    db: Connection, project: Project, period: Period, author: str | None, text: str | None
) -> tuple[str, list[object]]:
    condition, values = period.where()
    if author is not None:
        sql = "SELECT name FROM authors WHERE project = ?"
        names = [name for (name,) in db.execute(sql, (project.name,))]
        alike = [name for name in names if author.casefold() in name.casefold()]
        condition += f" AND c.author {AMONG}"
        values.append(listed([author] if author in names else alike))
    if text is not None:
        words = re.findall(r"[^\s\0\"]+", printable(text)) or [""]
        condition += " AND c.id IN (SELECT rowid FROM commits_fts WHERE commits_fts MATCH ?)"
        values.append(" ".join(f'"{word}"' for word in words))
    return condition, values


def _commits(
    db: Connection, project: Project, path: str, condition: str, values: list[object], limit: int
) -> list[tuple[Any, ...]]:
    order = "ORDER BY c.time DESC, r.clock DESC, c.sha LIMIT ?"
    if path == ".":
        return db.execute(
            f"SELECT {_ABOUT}, c.files, c.added, c.deleted FROM commits c"
            f" CROSS JOIN _revisions r USING (id) WHERE c.project = ? AND {condition} {order}",
            (project.name, *values, limit),
        ).fetchall()
    inside, paths = at_or_below("p.path", _name_today(db, project, path))
    return db.execute(
        f"SELECT {_ABOUT}, count(*), sum(x.added), sum(x.deleted) FROM _paths p"
        " CROSS JOIN _changes x ON x.today = p.id CROSS JOIN commits c ON c.id = x.revision"
        " CROSS JOIN _revisions r ON r.id = c.id"
        f" WHERE p.project = ? AND {inside} AND {condition} GROUP BY c.id {order}",
        (project.name, *paths, *values, limit),
    ).fetchall()


def _name_today(db: Connection, project: Project, path: str) -> str:
    """Return `path`, or if that is only a former name of a file, the name that it has now."""
    row = db.execute(
        "SELECT now.path FROM _paths old CROSS JOIN _changes x ON x.renamed_from = old.id"
        " CROSS JOIN _paths now ON now.id = x.today WHERE old.project = ?1 AND old.path = ?2"
        " AND NOT EXISTS (SELECT 1 FROM _changes WHERE today = old.id)"
        " AND NOT EXISTS (SELECT 1 FROM files WHERE project = ?1 AND path = ?2) ORDER BY 1",
        (project.name, path),
    ).fetchone()
    return row[0] if row else path


def find_commit(db: Connection, projects: list[Project], sha: str) -> dict[str, Any]:
    """Return the commit that a hash, or its first four or more digits, names; as a row of `log`."""
    prefix = sha.strip().lower()
    found: list[tuple[Any, ...]] = []
    for project in projects if _SHA.fullmatch(prefix) else ():
        found += db.execute(
            f"SELECT {_ABOUT}, files, added, deleted FROM commits c"
            " WHERE project = ? AND sha >= ? AND sha < ? LIMIT 2",
            (project.name, prefix, prefix + "g"),
        )
    if not found:
        raise SourcetteError(f"no commit {sha!r} is in the index, which leaves merges out")
    if len(found) > 1:
        raise SourcetteError(f"several commits start with {sha}; give more digits, or a project")
    return next(iter(Table(_COMMIT, found)))


@needs("history")
def commit_files(db: Connection, projects: list[Project], sha: str) -> Table:
    """Return the files that a commit changed. `is_indexed` tells whether `path` is there today."""
    commit = find_commit(db, projects, sha)
    rows = db.execute(
        "SELECT c.project, now.path, named.path, old.path, status, x.added, x.deleted,"
        " now.is_indexed FROM commits c CROSS JOIN _changes x ON x.revision = c.id"
        " CROSS JOIN _paths now ON now.id = x.today CROSS JOIN _paths named ON named.id = x.path"
        " LEFT JOIN _paths old ON old.id = x.renamed_from"
        " WHERE c.project = ? AND c.sha = ? ORDER BY named.path",
        (commit["project"], commit["sha"]),
    ).fetchall()
    columns: dict[str, type] = {
        **dict.fromkeys(("project", "path", "path_then", "renamed_from", "status"), str),
        "added": int,
        "deleted": int,
        "is_indexed": bool,
    }
    return Table(columns, rows)


@needs("history")
def activity(db: Connection, projects: list[Project]) -> Table:
    """Return, for each month with any, people's commits, their fixes, and how many people."""
    rows: list[tuple[Any, ...]] = []
    for project in projects:
        rows += db.execute(
            "SELECT c.project, substr(time, 1, 7), count(*), sum(is_fix), count(DISTINCT author),"
            " count(DISTINCT CASE WHEN time = first_commit THEN author END)"
            " FROM commits c JOIN authors a ON a.project = c.project AND a.name = c.author"
            " WHERE c.project = ? AND NOT is_bot GROUP BY 2 ORDER BY 2",
            (project.name,),
        )
    counts = dict.fromkeys(("commits", "fixes", "people", "newcomers"), int)
    return Table({"project": str, "month": str, **counts}, rows, history_notices(db, projects))
