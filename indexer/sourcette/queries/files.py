"""Files: lists of them, one file's entry and text, and a project's totals."""

from sqlite3 import Connection
from typing import Any

from sourcette.core.decoding import decode
from sourcette.core.errors import SourcetteError
from sourcette.core.record import Record
from sourcette.core.table import Table
from sourcette.queries.asking import needs, sql_limit
from sourcette.queries.rows import select
from sourcette.store.cache import cached
from sourcette.store.projects import Project
from sourcette.store.selection import FileFilter, clean_path

_COLUMNS: dict[str, type] = {
    **dict.fromkeys(("project", "path", "kind", "name", "directory", "extension"), str),
    **dict.fromkeys(("language", "mime_type"), str),
    **dict.fromkeys(("size", "file_count", "mtime_ms", "lines"), int),
    **dict.fromkeys(("is_test", "is_generated", "is_vendored"), bool),
    "community": str,
    "katz": float,
    "pagerank": float,
    "role": str,
    **dict.fromkeys(("code_lines", "comment_lines"), int),
}


class Totals(Record):
    """Of every indexed file, whatever it holds."""

    files: int
    lines: int
    size: int


@needs("files", optional=("graph", "analysis"))
def files(
    db: Connection,
    projects: list[Project],
    chosen: FileFilter,
    kind: str | None = "file",
    limit: int | None = None,
) -> Table:
    """Return the files that pass a filter, in order of project and path."""
    return _select(db, projects, _COLUMNS, chosen, kind, limit)


@needs("files")
def listing(
    db: Connection, projects: list[Project], chosen: FileFilter, limit: int | None = None
) -> Table:
    """Return `files` with only a few columns, which need no later stage to be brought up."""
    columns = {name: _COLUMNS[name] for name in ("project", "path", "language", "lines")}
    return _select(db, projects, columns, chosen, "file", limit)


def _select(
    db: Connection,
    projects: list[Project],
    columns: dict[str, type],
    chosen: FileFilter,
    kind: str | None,
    limit: int | None,
) -> Table:
    rows: list[tuple[Any, ...]] = []
    for project in projects:
        condition, values = chosen.replace(project=project.name).where()
        rows += db.execute(
            f"SELECT {', '.join(columns)} FROM files WHERE {condition}"
            " AND kind = coalesce(?, kind) ORDER BY path LIMIT ?",
            [*values, kind, sql_limit(limit) - len(rows)],
        )
    return Table(columns, rows)


def entry(db: Connection, projects: list[Project], path: str) -> dict[str, Any]:
    """Return the row of `files` for a file or folder that just one of the projects has."""
    sql = "SELECT * FROM files WHERE project = ? AND path = ?"
    found = [row for each in projects for row in select(db, sql, (each.name, clean_path(path)))]
    if not found:
        raise SourcetteError(f"{path} is not in the index; `sourcette files` lists what is")
    if len(found) > 1:
        owners = ", ".join(row["project"] for row in found)
        raise SourcetteError(f"{path} is in several projects ({owners}); choose with --project")
    return found[0]


def source_text(db: Connection, projects: list[Project], path: str, location: str) -> str:
    """Return a file's text, from its folder or as stored. Never a secret's."""
    from sourcette.store.sources import Sources

    file = entry(db, projects, path)
    [owner] = [project for project in projects if project.name == file["project"]]
    found = Sources(db, location).read(owner, file["path"])
    if found.content is None:
        raise SourcetteError(f"no source for {path}: {found.missing}")
    return decode(found.content)


@needs("files")
@cached
def languages(db: Connection, projects: list[Project], role: str | None = None) -> Table:
    """Return the totals of each language over all of `projects`, most lines first.

    Files of no known language are in a row whose language is None. `role` counts only such files.
    """
    sums: dict[str | None, list[int]] = {}
    for project in projects:
        for language, *amounts in db.execute(
            "SELECT language, count(*), coalesce(sum(lines), 0), coalesce(sum(size), 0)"
            " FROM files WHERE id BETWEEN ? AND ? AND +kind = 'file'"
            " AND (? IS NULL OR +role = ?) GROUP BY +language",
            (*project.ids, role, role),
        ):
            so_far = sums.get(language, [0, 0, 0])
            sums[language] = [a + b for a, b in zip(so_far, amounts, strict=True)]
    rows = [(language, count, lines, size) for language, (count, lines, size) in sums.items()]
    rows.sort(key=lambda row: (-row[2], -row[1], row[0] or ""))
    return Table({"language": str, "files": int, "lines": int, "size": int}, rows)


def totals(db: Connection, projects: list[Project]) -> Totals:
    """Return how many files, lines and bytes the projects have together."""
    by_language = languages(db, projects)
    return Totals(*(sum(by_language.column(name)) for name in ("files", "lines", "size")))
