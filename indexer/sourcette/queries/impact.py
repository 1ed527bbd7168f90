"""The files that a change can reach, through imports, calls and inheritance."""

import sqlite3
from collections.abc import Iterator

from sourcette.queries.analysis import Rows
from sourcette.queries.lookup import AMONG, listed
from sourcette.queries.publishing import Publishing
from sourcette.stages.analysis.folders import stem
from sourcette.store.projects import Project
from sourcette.store.source_code import IS_CODE

_DEPENDANTS = (
    f"SELECT source_id, min(target) FROM imports WHERE target_id {AMONG} GROUP BY 1",
    "SELECT coalesce(a.file, a.id), min(b.path) FROM nodes b CROSS JOIN edges ON target = b.id"
    " AND edges.kind IN ('calls', 'inherits') CROSS JOIN nodes a ON a.id = source"
    f" WHERE b.file {AMONG} GROUP BY 1",
    # The files of a Go package are compiled and tested as one, with no import between them.
    "SELECT a.id, min(b.path) FROM files b CROSS JOIN files a USING (project, directory)"
    f" WHERE b.id {AMONG} AND +b.language = 'go' AND NOT b.is_test AND +a.language = 'go'"
    " GROUP BY 1",
    # pytest loads a conftest.py for every test below it.
    "SELECT a.id, min(b.path) FROM files b CROSS JOIN files a USING (project)"
    f" WHERE b.id {AMONG} AND b.name = 'conftest.py' AND a.is_test AND +a.language = 'python'"
    " AND (b.directory = '.' OR instr(a.path, b.directory || '/') = 1) GROUP BY 1",
)
"""Each gives the files that depend on any of some others, and on which."""

_SUPPORTS_TESTS = (
    "name IN ('conftest.py', '__init__.py') OR instr('/' || path, '/testdata/')"
    " OR instr('/' || path, '/fixtures/')"
)


def impact(db: sqlite3.Connection, changed: list[int], deleted: list[tuple[Project, str]]) -> Rows:
    publishing = Publishing(db)
    reached: dict[int, tuple[int, str | None]] = dict.fromkeys(changed, (0, None))
    frontier, found, distance = changed, list(_left_dangling(db, deleted)), 1
    while frontier or found:
        for sql in _DEPENDANTS:
            found += db.execute(sql, (listed(frontier),))
        for package, via in publishing.packages_of(frontier).items():
            sql = "SELECT source_id, ? FROM imports WHERE target_id = ?"
            found += db.execute(sql, (via, package))
        frontier = []
        for file, via in found:
            if file not in reached:
                reached[file] = distance, via
                frontier.append(file)
        found, distance = [], distance + 1
    rows: Rows = [(project.name, path, 0, None, False) for project, path in deleted]
    for id, name, path, is_test in db.execute(
        f"SELECT id, project, path, is_test AND {IS_CODE} AND NOT ({_SUPPORTS_TESTS})"
        f" FROM files WHERE id {AMONG}",
        (listed(reached),),
    ):
        rows.append((name, path, *reached[id], bool(is_test)))
    return sorted(rows, key=lambda row: (row[2], row[0], row[1]))


def _left_dangling(
    db: sqlite3.Connection, deleted: list[tuple[Project, str]]
) -> Iterator[tuple[int, str]]:
    """Yield the files whose imports now lead out of the project and end in a deleted name."""
    for project in dict.fromkeys(project for project, _ in deleted):
        gone = {stem(path.rpartition("/")[2]): path for owner, path in deleted if owner is project}
        for file, specifier in db.execute(
            "SELECT source_id, coalesce(specifier, target) FROM imports"
            " JOIN packages ON id = target_id"
            " WHERE source_id BETWEEN ? AND ? AND status = 'undeclared'",
            project.ids,
        ):
            for name in specifier.rpartition("/")[2].split(".")[-2:]:
                if name in gone:
                    yield file, gone[name]
