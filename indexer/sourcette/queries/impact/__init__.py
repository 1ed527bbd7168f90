"""What a change can reach, likeliest first, and which tests to run for it.

1. A `change` is a set of definitions, given by paths, by names or by `diffs` from a git revision.
2. `spread` follows it backwards through the code, along the `steps` that references make.
3. `likely_tests` ranks the tests that were reached, together with those that only their name or
   their history connects to the change.
"""

from collections.abc import Sequence
from sqlite3 import Connection
from typing import Any

from sourcette.core.errors import SourcetteError
from sourcette.core.table import Table
from sourcette.queries.asking import checked_limit, needs
from sourcette.queries.coverage import blind_spots_near
from sourcette.queries.findings.suites import runnable_tests
from sourcette.queries.impact.change import Change
from sourcette.queries.impact.likely_tests import rank_tests
from sourcette.queries.impact.spread import Spread
from sourcette.store.projects import Project, list_projects

_COLUMNS = {
    "project": str, "path": str, "distance": int, "via": str, "is_test": bool, "score": float,
    "reason": str,
}  # fmt: skip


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
    spread = Spread(db, change, depth)
    reached = spread.run()

    names = {file.project for file in reached.values()} | {p.name for p, _ in change.deleted}
    involved = [project for project in list_projects(db) if project.name in names]
    tests = {test.id: test for project in involved for test in runnable_tests(db, project)}
    rows: list[tuple[Any, ...]] = [
        (project.name, path, 0, None, False, 1.0, "deleted") for project, path in change.deleted
    ]
    for id, file in reached.items():
        if id in change.files or id not in tests:
            place = (file.project, file.path, file.distance, file.via)
            rows.append((*place, id in tests, round(file.score, 4), file.reason))
    for test in rank_tests(db, involved, change, reached, depth):
        place = (test.project, test.path, test.distance, test.via)
        rows.append((*place, True, round(test.score, 4), test.reason))
    rows.sort(key=lambda row: (row[2] != 0, -row[5], row[2], row[0], row[1]))

    notices = [*change.notices, *spread.notices, *blind_spots_near(db, projects, change.files)]
    table = Table(_COLUMNS, rows, notices)
    return table.where(lambda row: row["is_test"]) if tests_only else table
