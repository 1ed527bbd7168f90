"""How the code is doing: hotspots, violations of its rules, findings and trends."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import groupby
from operator import itemgetter
from sqlite3 import Connection
from typing import Any

from datasette_sourcette.page_request import PageRequest
from datasette_sourcette.pages.overview import hot_files
from datasette_sourcette.permissions import SOURCE
from sourcette import SourcetteError, Table
from sourcette.core.reporter import Collector
from sourcette.queries import files
from sourcette.queries.asking import Project
from sourcette.queries.findings import duplicates, packages, unreferenced, untested
from sourcette.queries.graph import cycles
from sourcette.queries.past import trends
from sourcette.queries.past.history import history_notices
from sourcette.queries.rows import Row

TABLES = (
    SOURCE, "history", "snapshots", "imports", "uses", "packages", "nodes", "edges", "refs",
)  # fmt: skip
_HOTSPOTS = 15
_ROWS_IN_BRIEF, _ROWS_PER_PAGE = 8, 200
_MOST_FILES_FOR_ALL = 10_000
"""In a larger project, a slow finding is worked out only when it is asked for. In a smaller one
the JSON has it, and the page fetches it after it has appeared."""


@dataclass(frozen=True)
class _Finding:
    query: Callable[..., Table] | None
    """None for the violations, which `Index.check` finds."""
    tables: tuple[str, ...]
    is_slow: bool = False
    options: Mapping[str, Any] = field(default_factory=dict)
    rows: Callable[[Table], list[Row]] = list


def _duplicate_groups(pairs: Table) -> list[Row]:
    """Return a row for each group, with the least similarity of the pairs that join it."""
    groups = [list(own) for _, own in groupby(pairs, key=itemgetter("group"))]
    return [
        {
            "paths": sorted({pair[end] for pair in group for end in ("path", "other")}),
            "similarity": min(pair["similarity"] for pair in group),
            "lines": min(pair["lines"] for pair in group),
        }
        for group in groups
    ]


_FINDINGS = {
    "violations": _Finding(None, (SOURCE, "imports", "uses", "nodes", "packages"), is_slow=True),
    "cycles": _Finding(cycles.cycle_groups, ("imports", "uses"), options={"type_only": False}),
    "undeclared": _Finding(packages.undeclared_packages, ("packages", "imports")),
    "unimported": _Finding(packages.unimported_packages, ("packages", "imports")),
    "untested": _Finding(untested.untested, ("imports", "uses"), is_slow=True),
    "unreferenced": _Finding(unreferenced.unreferenced, ("nodes", "edges", "refs"), is_slow=True),
    "duplicates": _Finding(duplicates.duplicates, (), is_slow=True, rows=_duplicate_groups),
}


def build(request: PageRequest) -> Row:
    with request.index.connect() as db:
        project = request.project(db)
        if project is None:
            return {"project": None}
        if "finding" in request.arguments:
            name = request.choice("finding", *_FINDINGS)
            request.require(*_FINDINGS[name].tables)
            size = _ROWS_IN_BRIEF if request.flag("brief") else _ROWS_PER_PAGE
            found = _finding(request, project, name, size)
            return {"project": project.name, "findings": {name: found}}
        is_small = files.totals(db, [project]).files <= _MOST_FILES_FOR_ALL
        page: Row = {"project": project.name, "hotspots": None, "trends": None, "findings": {}}
        page["_fetches_slow_findings"] = is_small
        if request.sees("history"):
            page["hotspots"] = hot_files(request, db, project, _HOTSPOTS)
            page["_history_notices"] = history_notices(db, [project])
        if request.sees("snapshots"):
            page |= _trends(request, db, project)
    for name, finding in _FINDINGS.items():
        if request.sees(*finding.tables):
            is_wanted = not finding.is_slow or (is_small and not request.html)
            page["findings"][name] = (
                _finding(request, project, name, _ROWS_IN_BRIEF) if is_wanted else None
            )
    return page


def _finding(request: PageRequest, project: Project, name: str, limit: int) -> Row:
    """What a finding could not see stays beside it, not at the top of the page."""
    finding = _FINDINGS[name]
    if finding.query:
        table = request.quiet_index.ask(finding.query, project=project.name, **finding.options)
    else:
        own = replace(request, reporter=Collector())
        try:
            table = Table.of_frame(own.index.check(project=project.name))
        except SourcetteError as error:  # It has no rules, or they cannot be checked.
            return {"count": None, "rows": [], "notices": [str(error)], "next_offset": None}
        table = table.replace(notices=own.reporter.notices)
    rows = finding.rows(table)
    paging = request.paging(limit)
    return {
        "count": len(rows),
        "rows": paging.of(rows),
        "notices": list(table.notices),
        **paging.neighbours(len(rows)),
    }


def _trends(request: PageRequest, db: Connection, project: Project) -> Row:
    scope = request.arguments.get("scope", ".")
    snapshots = trends.trends(db, [project], scope)
    found: list[Row] = []
    for moved in trends.movement(db, [project], scope):
        measure = moved["measure"]
        own = [row for row in snapshots if row["measure"] == measure]
        points = [{"time": row["time"], "value": row["value"]} for row in own]
        found.append(moved | {"title": trends.MEASURES[measure], "points": points})
    return {
        "trends": found,
        "scope": scope,
        "_scopes": sorted(set(trends.trends(db, [project], None).column("scope"))),
        "_lines": {row["measure"]: _line(row["points"]) for row in found},
        "_trend_notices": snapshots.notices,
    }


def _line(points: list[Row]) -> str:
    """Return the points of an SVG line in a square of 100, whose lower edge stands for zero."""
    times = [datetime.fromisoformat(point["time"]).timestamp() for point in points]
    span = (max(times) - min(times)) or 1
    highest = max(point["value"] for point in points) or 1
    return " ".join(
        f"{100 * (time - min(times)) / span:.1f},{100 - 100 * point['value'] / highest:.1f}"
        for time, point in zip(times, points, strict=True)
    )
