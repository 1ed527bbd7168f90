"""Measures through time: the rows of `snapshots`, and how each measure has moved."""

from collections import defaultdict
from datetime import datetime
from sqlite3 import Connection
from typing import Any

from sourcette.core.errors import SourcetteError
from sourcette.core.strings.units import counted
from sourcette.core.table import Table
from sourcette.queries.asking import clean_path, needs, per_project
from sourcette.queries.past.history import history_notices
from sourcette.queries.past.periods import Period, days_before, periods_since
from sourcette.stages.trends.measures import COMPLEX_FROM
from sourcette.store.projects import Project, recall

MEASURES = {
    "code_lines": "Lines of source code",
    "files": "Source files",
    "test_lines": "Lines of test code",
    "test_share": "Tests' share of all code",
    "complexity": "Complexity",
    "complex_functions": f"Functions of complexity over {COMPLEX_FROM - 1}",
    "cycles": "Cycles",
    "files_in_cycles": "Source files in cycles",
    "dependencies": "Packages imported",
    "truck_factor": "Truck factor",
}
"""Each measure, with its name for readers."""


@needs("trends")
def trends(
    db: Connection,
    projects: list[Project],
    scope: str | None = ".",
    *,
    measure: str | None = None,
    since: str | None = None,
    location: str = "",
) -> Table:
    """Return the snapshots of a scope (`.`, a main folder, or None for all), oldest first.

    Those that were taken on another branch are left out, unless a scheduled run took them.
    """
    if measure is not None and measure not in MEASURES:
        raise SourcetteError(f"no measure {measure!r}; choose from {', '.join(MEASURES)}")
    scope = None if scope is None else clean_path(scope or ".")
    periods, notices = periods_since(db, projects, since, location)
    _check_scope(db, projects, scope)

    def rows_of(project: Project) -> list[tuple[Any, ...]]:
        start = _start(db, project, periods[project])
        return [
            (time, sha, its_scope, its_measure, value)
            for time, sha, its_scope, its_measure, value in _snapshots(db, project)
            if time >= start and scope in (None, its_scope) and measure in (None, its_measure)
        ]

    columns = {"time": str, "sha": str, "scope": str, "measure": str, "value": float}
    return per_project(periods, columns, rows_of, notices + _what_is_lacking(db, projects))


@needs("trends")
def movement(
    db: Connection,
    projects: list[Project],
    scope: str | None = ".",
    *,
    days: float | None = 365,
) -> Table:
    """Return each measure's latest value, beside the earlier one that is nearest to `days` before.

    With `days=None` that is its first. `before` is null if there is only one.
    """
    scope = None if scope is None else clean_path(scope or ".")
    _check_scope(db, projects, scope)

    def rows_of(project: Project) -> list[tuple[Any, ...]]:
        series = defaultdict(list)
        for time, _, its_scope, measure, value in _snapshots(db, project):
            if scope in (None, its_scope) and measure in MEASURES:
                series[its_scope, measure].append((time, value))
        rows = []
        for key in sorted(series, key=lambda key: (key[0], list(MEASURES).index(key[1]))):
            *earlier, latest = series[key]
            rows.append((*key, *_nearest(earlier, latest[0], days), *latest))
        return rows

    columns = {"scope": str, "measure": str, "before_time": str, "before": float}
    return per_project(
        projects, columns | {"time": str, "value": float}, rows_of, _what_is_lacking(db, projects)
    )


def _nearest(
    earlier: list[tuple[str, float]], latest: str, days: float | None
) -> tuple[str | None, float | None]:
    if not earlier or days is None:
        return earlier[0] if earlier else (None, None)
    wanted = datetime.fromisoformat(days_before(latest, days))
    return min(earlier, key=lambda each: abs(datetime.fromisoformat(each[0]) - wanted))


def _snapshots(db: Connection, project: Project) -> list[tuple[Any, ...]]:
    """Keep to the scopes of the latest snapshot, as a folder may have ceased to be a main one."""
    rows = db.execute(
        "SELECT time, sha, scope, measure, value FROM snapshots s WHERE project = ?1"
        " AND (sha IS NULL OR origin = 'schedule'"
        " OR EXISTS (SELECT 1 FROM _revisions r WHERE r.sha = s.sha AND +id BETWEEN ?2 AND ?3)"
        " OR NOT EXISTS (SELECT 1 FROM _revisions WHERE id BETWEEN ?2 AND ?3))"
        " ORDER BY time, rowid",
        (project.name, *project.ids),
    ).fetchall()
    scopes = {scope for time, _, scope, _, _ in rows if time == rows[-1][0]}
    return [row for row in rows if row[2] in scopes]


def _check_scope(db: Connection, projects: list[Project], scope: str | None) -> None:
    if scope in (None, "."):
        return
    known = sorted({row[2] for project in projects for row in _snapshots(db, project)})
    if known and scope not in known:
        raise SourcetteError(
            f"trends are kept for the project and its main folders, and {scope} is not one; "
            f"choose from {', '.join(known)}"
        )


def _start(db: Connection, project: Project, period: Period) -> str:
    if period.shas is None:
        return period.start
    condition, values = period.where()
    sql = f"SELECT min(time) FROM commits c WHERE project = ? AND {condition}"
    (first,) = db.execute(sql, (project.name, *values)).fetchone()
    return str(first or recall(db, project, "history.head_time") or "")


def _what_is_lacking(db: Connection, projects: list[Project]) -> list[str]:
    notices = history_notices(db, projects)
    for project in projects:
        if lacking := recall(db, project, "trends.lacking"):
            notices.append(
                f"the trends of {project.name} leave out {counted(lacking, 'earlier point')}, "
                "whose files git lacks, as in a partial clone"
            )
    return notices


def side_by_side(snapshots: Table) -> Table:
    """Give the answer of `trends` a row for each time and scope, and a column for each measure."""
    values: dict[tuple[Any, ...], dict[str, float]] = defaultdict(dict)
    for *key, measure, value in snapshots.rows:
        values[tuple(key)][measure] = value
    taken = [measure for measure in MEASURES if any(measure in each for each in values.values())]
    columns = dict.fromkeys(("project", "time", "sha", "scope"), str)
    return snapshots.replace(
        columns={**columns, **dict.fromkeys(taken, float)},
        rows=[(*key, *map(each.get, taken)) for key, each in values.items()],
    )


def readable_value(measure: str, value: float) -> str:
    return f"{value:.0%}" if measure == "test_share" else f"{value:,.0f}"
