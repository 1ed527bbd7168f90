"""`PageRequest`: what a page's `build` function is given, and the ways in which it can refuse."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from sqlite3 import Connection
from typing import TypeVar

from datasette_sourcette.links import Links
from sourcette import Cancel, Index, SourcetteError, Table
from sourcette.core.reporter import Collector
from sourcette.queries.asking import Project, clean_path, list_projects
from sourcette.queries.rows import Row
from sourcette.queries.tree.browsing import entry_at

_MOST_NAMED = 20
T = TypeVar("T")


class PageError(SourcetteError):
    """A refusal with an HTTP status of its own. Any other `SourcetteError` is a 400."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Redirect(Exception):
    """Another page shows what was asked for, given the same arguments."""

    def __init__(self, page: str) -> None:
        self.page = page


def is_on(argument: str | None) -> bool:
    """Tell whether an argument that is a switch, such as `word=1`, is on."""
    return (argument or "0").lower() not in ("0", "false", "off", "no")


@dataclass(frozen=True)
class Paging:
    """The part of a long list that one page shows."""

    offset: int
    size: int

    def of(self, rows: Sequence[T]) -> Sequence[T]:
        return rows[self.offset : self.offset + self.size]

    def neighbours(self, total: int) -> Row:
        """Return where the pages on either side start, for the macro `offset_pager`."""
        end = self.offset + self.size
        return {
            "next_offset": end if end < total else None,
            "_previous_offset": max(self.offset - self.size, 0) if self.offset else None,
        }


@dataclass(frozen=True)
class PageRequest:
    location: str
    """The index's file."""
    links: Links
    arguments: Mapping[str, str]
    """The query string, less its empty values."""
    tables: frozenset[str]
    """Those of the page's `TABLES` that the visitor may view."""
    html: bool = False
    cancel: Cancel = field(default_factory=Cancel)
    """Set off when the visitor has gone."""
    reporter: Collector = field(default_factory=Collector)
    """Its notices are shown at the top of the page."""

    @cached_property
    def index(self) -> Index:
        """The index, which pages never write to and whose secrets they never search."""
        return Index(self.location, auto_sync=False, search_secrets=False, reporter=self.reporter)

    @cached_property
    def quiet_index(self) -> Index:
        """The same, for a part of the page whose notices are not worth the top of it."""
        return Index(self.location, auto_sync=False, search_secrets=False, reporter=Collector())

    def sees(self, *tables: str) -> bool:
        return self.tables.issuperset(tables)

    def require(self, *tables: str) -> None:
        for table in tables:
            if table not in self.tables:
                raise PageError(403, f"this needs permission to view the table {table}")

    def flag(self, name: str) -> bool:
        return is_on(self.arguments.get(name))

    def number(self, name: str, default: int, least: int, most: int = 1_000_000_000) -> int:
        text = self.arguments.get(name, str(default))
        is_number = text.isascii() and text.isdigit() and len(text) <= len(str(most))
        if is_number and least <= int(text) <= most:
            return int(text)
        raise PageError(400, f"{name} must be a whole number from {least:,} to {most:,}")

    def paging(self, size: int) -> Paging:
        return Paging(self.number("offset", 0, 0), size)

    def choice(self, name: str, *choices: str) -> str:
        """Return the argument, which must be one of `choices`; the first is the default."""
        value = self.arguments.get(name, choices[0])
        if value not in choices:
            raise PageError(400, f"{name} must be one of: {', '.join(choices)}")
        return value

    def path(self) -> str:
        if "path" not in self.arguments:
            raise PageError(400, "name a file with ?path=; the tree lists them")
        return clean_path(self.arguments["path"])

    def rows(self, table: Table) -> list[Row]:
        """Return a query's rows, and have its notices shown."""
        for notice in table.notices:
            self.reporter.notice(notice)
        return list(table)

    def projects(self, db: Connection) -> list[Project]:
        """Return the project that the address names, or else all."""
        try:
            return list_projects(db, self.arguments.get("project"))
        except SourcetteError as error:
            raise PageError(404, str(error)) from None

    def project(self, db: Connection) -> Project | None:
        """Return the project that the address names, or the only one."""
        projects = self.projects(db)
        return projects[0] if len(projects) == 1 else None

    def entry(self, db: Connection, path: str) -> tuple[Project, Row]:
        """Return the one project that has `path`, and its row of `files`."""
        found = [(each, row) for each in self.projects(db) if (row := entry_at(db, each, path))]
        if not found:
            raise PageError(404, f"{path} is not in the index")
        if len(found) > 1:
            names = ", ".join(project.name for project, _ in found[:_MOST_NAMED])
            raise PageError(400, f"{path} is in several projects ({names}); add &project=NAME")
        return found[0]

    def file(self, db: Connection) -> tuple[Project, Row]:
        """Return the `entry` of the file that the argument `path` names."""
        project, row = self.entry(db, self.path())
        if row["kind"] != "file":
            raise PageError(400, f"{row['path']} is a directory; name a file")
        return project, row
