"""Commits, newest first: all, or those of a file, a folder, an author or some words."""

from sqlite3 import Connection

from datasette_sourcette.page_request import PageError, PageRequest
from sourcette import SourcetteError
from sourcette.queries.asking import Project, clean_path
from sourcette.queries.past import history
from sourcette.queries.rows import Row
from sourcette.queries.tree import browsing

TABLES = ("history", "commits", "commit_files", "authors")
_COMMITS_PER_PAGE = 50
_FILTERS = ("path", "author", "q", "since")
_MOST_MONTHS = 120


def build(request: PageRequest) -> Row:
    request.require("history", "commits", "commit_files")
    arguments, paging = request.arguments, request.paging(_COMMITS_PER_PAGE)
    path = clean_path(arguments.get("path", "."))
    with request.index.connect() as db:
        projects = request.projects(db)
        try:
            projects = history.projects_with(db, projects, path)
        except SourcetteError:
            raise PageError(404, f"{path} is not in the index, nor in its history") from None
        found = history.log(
            db,
            projects,
            path,
            author=arguments.get("author"),
            since=arguments.get("since"),
            text=arguments.get("q"),
            offset=paging.offset,
            limit=paging.size + 1,
            location=request.location,
        )
        commits = request.rows(found)
        project = projects[0] if len(projects) == 1 else None
        entry = project and browsing.entry_at(db, project, path)
        shows_all = paging.offset == 0 and not any(name in arguments for name in _FILTERS)
        has_chart = shows_all and request.sees("authors")
        return {
            "project": project and project.name,
            "path": path,
            "commits": commits[: paging.size],
            **paging.neighbours(paging.offset + len(commits)),
            "months": _months(db, project) if project and has_chart else None,
            "_kind": entry["kind"] if entry else None,
        }


def _months(db: Connection, project: Project) -> list[Row]:
    """Return the commits and fixes of each of the last months, those with none included."""
    known = {row["month"]: row for row in history.activity(db, [project])}
    if not known:
        return []
    first, last = (12 * int(month[:4]) + int(month[5:]) - 1 for month in (min(known), max(known)))
    numbers = range(max(first, last - _MOST_MONTHS + 1), last + 1)
    months = [f"{number // 12:04}-{number % 12 + 1:02}" for number in numbers]
    quiet = {"commits": 0, "fixes": 0, "people": 0}
    return [
        {"month": month} | {key: known.get(month, quiet)[key] for key in quiet} for month in months
    ]
