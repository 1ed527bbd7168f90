"""How a query is declared and asked, with the one set of rules for `project` and `limit`.

A query is a function from a connection and some projects to a `Table`. `@needs` names the stages
whose tables it reads:

    @needs("graph")
    def callers(db: Connection, projects: list[Project], name: str) -> Table:
        return Table({"project": str, "path": str, "line": int}, rows, notices)

`index.ask(callers, "Cart.add", project="shop", limit=5)` then brings those stages up to date,
chooses the projects, cuts the rows and reports the notices. The same function can be called
directly, inside `with index.connect() as db`.

A query that needs more gets it by having a parameter of that name:

    limit      to stop early; the rows are cut in any case
    location   the index's path, to read source files
    snapshot   the `store.cache.Snapshot` of `db`, to keep something in memory between queries
    reporter   for progress, and for notices from deep inside

The rules. `project` is a name, or None for all; an unknown name is an error that lists the known
ones. `limit` is a whole number from 0 up, or None for all. It counts all rows, except where each
project has a ranking of its own (`per_project`): there it counts the rows of each.
"""

from __future__ import annotations

import operator

from sourcette.core.errors import SourcetteError
from sourcette.core.record import Record
from sourcette.core.table import Table
from sourcette.store.projects import Project, built_stages, list_projects
from sourcette.store.selection import FileFilter, clean_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping, Sequence
    from contextlib import AbstractContextManager
    from sqlite3 import Connection
    from typing import Any, Protocol, TypeVar

    from sourcette.core.reporter import Reporter

    Query = Callable[..., Table]
    AnyQuery = TypeVar("AnyQuery", bound=Query)

    class Readable(Protocol):
        """What queries need of an `Index`."""

        location: str
        auto_sync: bool
        search_secrets: bool
        reporter: Reporter

        def connect(
            self, *stages: str, project: str | None = None
        ) -> AbstractContextManager[Connection]: ...


# Front ends take `FileFilter`, `Project` and their helpers from here, since `store` is private.
__all__ = [
    "FileFilter",
    "Project",
    "ask",
    "checked_limit",
    "choose_projects",
    "clean_path",
    "list_projects",
    "needs",
    "per_project",
    "sql_limit",
]

_NO_LIMIT = 2**31
"""More rows than any answer has, and still a number that SQLite, numpy and polars take."""


class _Needs(Record):
    stages: tuple[str, ...]
    optional: tuple[str, ...]
    across_projects: bool


def needs(
    *stages: str, optional: tuple[str, ...] = (), across_projects: bool = False
) -> Callable[[AnyQuery], AnyQuery]:
    """Declare the stages that a query reads. One that was never built gets a notice.

    The `optional` stages only improve the answer, so they are kept fresh but never missed.
    With `across_projects`, rows can come from projects other than the chosen one, so all of
    them are brought up to date.
    """

    def declare(query: AnyQuery) -> AnyQuery:
        vars(query)["needs"] = _Needs(stages, optional, across_projects)
        return query

    return declare


def ask(
    index: Readable,
    query: Query,
    arguments: Sequence[Any],
    options: Mapping[str, Any],
    project: str | None,
    limit: int | None,
) -> Table:
    """Do the work of `Index.ask`."""
    import inspect

    from sourcette.store.cache import snapshot_of

    limit = checked_limit(limit)
    needed: _Needs = vars(query)["needs"]
    required = [*needed.stages, *_filter_stages([*arguments, *options.values()])]
    synced_project = None if needed.across_projects else project
    with index.connect(*required, *needed.optional, project=synced_project) as db:
        projects = choose_projects(db, project, required, index.reporter)
        offered = {
            "limit": limit,
            "location": index.location,
            "snapshot": snapshot_of(db, index.location),
            "reporter": index.reporter,
        }
        parameters = inspect.signature(query).parameters
        wanted = {name: value for name, value in offered.items() if name in parameters}
        table = query(db, projects, *arguments, **options, **wanted)
    for notice in table.notices:
        index.reporter.notice(notice)
    return table.head(limit)


def _filter_stages(arguments: Iterable[object]) -> list[str]:
    """Return the stages that the filters among a query's arguments read."""
    filters = [argument for argument in arguments if isinstance(argument, FileFilter)]
    return [stage for chosen in filters for stage in chosen.stages()]


def choose_projects(
    db: Connection, name: str | None, stages: Sequence[str], reporter: Reporter
) -> list[Project]:
    """Return the project called `name`, or all, with a notice for each that lacks a stage."""
    projects = list_projects(db, name)
    for project in projects:
        built = built_stages(db, project)
        missing = [stage for stage in dict.fromkeys(stages) if stage not in built]
        if missing and project.origin == "scan":
            flags = " ".join(f"--only {stage}" for stage in missing)
            reporter.notice(
                f"{project.name} has no {' or '.join(missing)} yet; run `sourcette index {flags}`"
            )
    return projects


def checked_limit(limit: int | None, name: str = "limit") -> int | None:
    """Return `limit` as a plain int, or None for all. `name` is the argument's, for the error."""
    if limit is None:
        return None
    if isinstance(limit, bool) or not hasattr(limit, "__index__") or limit < 0:
        raise SourcetteError(f"{name} must be 0 or more, or None for all, not {limit!r}")
    return min(operator.index(limit), _NO_LIMIT)


def sql_limit(limit: int | None) -> int:
    """Return a number for SQL's `LIMIT`, or for other code that has no way to say "all"."""
    return _NO_LIMIT if limit is None else min(limit, _NO_LIMIT)


def per_project(
    projects: Iterable[Project],
    columns: Mapping[str, Any],
    rows_of: Callable[[Project], Iterable[Sequence[Any]]],
    notices: Sequence[str] = (),
) -> Table:
    """Return each project's own list, one after another, with a `project` column in front."""
    rows = [(project.name, *row) for project in projects for row in rows_of(project)]
    return Table({"project": str, **columns}, rows, notices, ranked_per_project=True)
