"""One request for a page, as the page's module sees it."""

import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from datasette_sourcette.links import Links
from sourcette.core.errors import SourcetteError
from sourcette.core.reporter import Collector
from sourcette.index import Index
from sourcette.search.regex.cancel import Cancel
from sourcette.store.projects import Project, list_projects

Row = dict[str, Any]


class PageError(SourcetteError):
    """A refusal with an HTTP status of its own. Any other `SourcetteError` is a 400."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Moved(Exception):
    """Another page shows what was asked for."""

    def __init__(self, page: str) -> None:
        self.page = page


def rows(
    db: sqlite3.Connection, sql: str, parameters: Sequence[Any] | Mapping[str, Any] = ()
) -> list[Row]:
    cursor = db.execute(sql, parameters)
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, row, strict=True)) for row in cursor]


@dataclass(frozen=True)
class Visit:
    location: str
    links: Links
    arguments: Mapping[str, str]
    """The query string, less its empty values."""
    tables: frozenset[str]
    """Those of the page's `TABLES` that the visitor may view."""
    html: bool = False
    cancel: Cancel = field(default_factory=Cancel)
    """Set off when the visitor has gone."""
    reporter: Collector = field(default_factory=Collector)

    @cached_property
    def index(self) -> Index:
        index = Index(self.location, auto_sync=False, search_secrets=False)
        index._reporter = self.reporter
        return index

    def sees(self, *tables: str) -> bool:
        return self.tables.issuperset(tables)

    def require(self, *tables: str) -> None:
        for table in tables:
            if table not in self.tables:
                raise PageError(403, f"this needs permission to view the table {table}")

    def flag(self, name: str) -> bool:
        return self.arguments.get(name, "0").lower() not in ("0", "false", "off", "no")

    def number(self, name: str, default: int, least: int, most: int = 1_000_000_000) -> int:
        text = self.arguments.get(name, str(default))
        if text.isascii() and text.isdigit() and len(text) < 20 and least <= int(text) <= most:
            return int(text)
        raise PageError(400, f"{name} must be a whole number from {least:,} to {most:,}")

    def choice(self, name: str, *choices: str) -> str:
        """Return the argument, which must be one of `choices`; the first is the default."""
        if (value := self.arguments.get(name, choices[0])) not in choices:
            raise PageError(400, f"{name} must be one of: {', '.join(choices)}")
        return value

    def projects(self, db: sqlite3.Connection) -> list[Project]:
        """Return the project that the address names, or else all."""
        name = self.arguments.get("project")
        try:
            return list_projects(db, name)
        except SourcetteError as error:
            raise PageError(404, str(error)) from None

    def project(self, db: sqlite3.Connection) -> Project | None:
        """Return the project that the address names, or the only one."""
        projects = self.projects(db)
        return projects[0] if len(projects) == 1 else None

    def entry(self, db: sqlite3.Connection, path: str) -> tuple[Project, Row]:
        """Return the row of `files` for `path`, and the one project that has it."""
        sql = "SELECT * FROM files WHERE project = ? AND path = ?"
        found = [
            (project, row)
            for project in self.projects(db)
            for row in rows(db, sql, (project.name, path))
        ]
        if not found:
            raise PageError(404, f"{path} is not in the index")
        if len(found) > 1:
            names = ", ".join(project.name for project, _ in found[:20])
            raise PageError(400, f"{path} is in several projects ({names}); add &project=NAME")
        return found[0]
