"""What a change can reach, likeliest first, and which tests to run for it.

1. A `change` is a set of definitions, given by paths, by names or by `diffs` from a git revision.
2. `spread` follows it backwards through the code, along the `steps` that references make.
3. `likely_tests` ranks the tests that were reached, together with those that only their name or
   their history connects to the change.
"""

from collections.abc import Sequence
from sqlite3 import Connection
from typing import NamedTuple

from sourcette.core.errors import SourcetteError
from sourcette.core.table import Table
from sourcette.queries.asking import checked_limit, needs
from sourcette.queries.coverage import blind_spots_near
from sourcette.queries.findings.suites import runnable_tests
from sourcette.queries.impact.change import Change
from sourcette.queries.impact.likely_tests import rank_tests
from sourcette.queries.impact.spread import Reached, Spread
from sourcette.store.projects import Project, list_projects


class _Row(NamedTuple):
    project: str
    path: str
    distance: int
    via: str | None
    is_test: bool
    score: float
    reason: str
    is_likely: bool | None
    """None for all but tests."""


_COLUMNS = dict(zip(_Row._fields, (str, str, int, str, bool, float, str, bool), strict=True))


@needs("graph", optional=("history",), across_projects=True)
def impact(
    db: Connection,
    projects: list[Project],
    subjects: Sequence[str],
    since: str | None = None,
    depth: int | None = None,
    tests_only: bool = False,
    *,
    location: str,
) -> Table:
    """Return the files that a change can reach, in any project. `projects` says where it is."""
    if not subjects and since is None:
        raise SourcetteError("name the files that change, or a git revision with --since")
    depth = checked_limit(depth, "depth")
    change = Change()
    if since is not None:
        from sourcette.queries.impact.diffs import add_diffs

        add_diffs(db, projects, since, location, change)
    for subject in subjects:
        change.add_subject(db, projects, subject)
    table = reach_of(db, projects, change, depth)
    return table.where(lambda row: row["is_test"]) if tests_only else table


def reach_of(db: Connection, projects: list[Project], change: Change, depth: int | None) -> Table:
    spread = Spread(db, change, depth)
    reached = spread.run()
    names = {file.project for file in reached.values()} | {p.name for p, _ in change.deleted}
    involved = [project for project in list_projects(db) if project.name in names]
    tests = {test.id for project in involved for test in runnable_tests(db, project)}

    rows = [_row(Reached(p.name, path, 1.0, 0, None, "deleted")) for p, path in change.deleted]
    for id, file in reached.items():
        if id not in tests:
            rows.append(_row(file))
        elif id in change.files:
            rows.append(_row(file, is_likely=True))
    rows += [_row(*ranked) for ranked in rank_tests(db, involved, change, reached, depth)]
    rows.sort(key=lambda row: (row.distance != 0, -row.score, row.distance, row.project, row.path))
    notices = [*change.notices, *spread.notices, *blind_spots_near(db, projects, change.files)]
    return Table(_COLUMNS, rows, notices)


def _row(file: Reached, is_likely: bool | None = None) -> _Row:
    place = (file.project, file.path, file.distance, file.via)
    return _Row(*place, is_likely is not None, round(file.score, 4), file.reason, is_likely)
