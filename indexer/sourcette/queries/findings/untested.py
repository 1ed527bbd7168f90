"""Which source files have no test. This is read from the code: nothing is run.

Only a file that defines a function can lack one, and not a migration or a script. It is *tested*
if:

- a test names something in it, certainly or possibly;
- a test has its name, as `cart_test.go` has that of `cart.go`, and no namesake lies nearer;
- it holds tests of its own, as is usual in Rust; or
- it lies in a Go package that has tests, where the index knows only imports.

It is *reached* if a chain of uses leads to it from a test or a tested file, also through an
interface that it implements. A file whose functions a decorator registers, as plugins' hooks and
routes are, counts as reached in a project that has tests. Tests then probably run some of it.
"""

import json
from collections import defaultdict
from sqlite3 import Connection
from typing import NamedTuple

from sourcette.core.kinds.entry_points import MIGRATION, SCRIPT, entry_kind, may_register
from sourcette.core.strings.units import counted
from sourcette.core.table import Table
from sourcette.queries.asking import needs, per_project
from sourcette.queries.coverage import akin, blind_spots, has_all_references
from sourcette.queries.findings.suites import folder_words, subject_words
from sourcette.store.projects import Project
from sourcette.store.source_code import IS_SOURCE, IS_TEST_CODE

_COLUMNS = {
    "path": str, "lines": int, "community": str, "tested": bool, "reached": bool, "users": int,
}  # fmt: skip
_HAS_FUNCTIONS = """EXISTS (
    SELECT 1 FROM nodes n WHERE file = files.id AND kind IN ('function', 'method') AND NOT EXISTS (
        SELECT 1 FROM edges CROSS JOIN nodes owner ON owner.id = source
        WHERE target = n.id AND edges.kind = 'contains' AND owner.kind = 'interface'
    )
)"""
_NAMED_BY_TESTS = f"""
SELECT DISTINCT coalesce(nodes.file, nodes.id) FROM _refs JOIN nodes ON nodes.id = target
WHERE _refs.file IN (SELECT id FROM files WHERE id BETWEEN ? AND ? AND {IS_TEST_CODE})
"""
_WITH_INNER_TESTS = """
SELECT file FROM nodes WHERE id BETWEEN ? AND ? AND path GLOB '*.rs' AND kind = 'function'
    AND (qualified_name GLOB 'tests.*' OR qualified_name GLOB 'test.*' OR decorators GLOB '*test*')
"""
_LEADS_TO = """
SELECT source_id, target_id FROM _uses WHERE source_id BETWEEN ?1 AND ?2
UNION SELECT base.file, method.file FROM edges
    CROSS JOIN nodes method ON method.id = source CROSS JOIN nodes base ON base.id = target
WHERE source BETWEEN ?1 AND ?2 AND +edges.kind = 'overrides'
UNION SELECT source_id, target_id FROM imports
WHERE source_id BETWEEN ?1 AND ?2 AND NOT external AND source GLOB '*.go'
"""


class _File(NamedTuple):
    id: int
    path: str
    language: str
    lines: int
    community: str | None
    users: int

    @property
    def folder(self) -> str:
        return self.path.rpartition("/")[0]


@needs("graph", optional=("analysis",))
def untested(db: Connection, projects: list[Project], indirect: bool = False) -> Table:
    """Return the source files that no test reaches, the largest and most used first.

    `indirect` adds, after those, the files that tests reach only through other files.
    """
    lacking = tested_files(db, projects).where(lambda row: not row["tested"])
    columns = {"project": str, "path": str, "lines": int, "users": int, "reached": bool}
    columns["community"] = str
    ranked = sorted(
        lacking, key=lambda r: (r["project"], r["reached"], -r["lines"] * (1 + r["users"]) ** 0.5)
    )
    rows = [tuple(map(row.get, columns)) for row in ranked if indirect or not row["reached"]]
    notices = blind_spots(db, projects)
    if hidden := len(ranked) - len(rows):
        notices.append(
            f"tests reach {counted(hidden, 'more file')} only through others; --indirect adds them"
        )
    return Table(columns, rows, notices, ranked_per_project=True)


@needs(optional=("graph", "analysis"))
def tested_files(db: Connection, projects: list[Project]) -> Table:
    """Return each source file that can lack a test, and whether it is `tested` or `reached`."""

    def rows(project: Project) -> list[tuple[object, ...]]:
        sources = _files(db, project, f"{IS_SOURCE} AND {_HAS_FUNCTIONS}")
        tests = _files(db, project, IS_TEST_CODE)
        tested = _tested(db, project, sources, tests)
        starts = tested | {test.id for test in tests}
        reached = _reached(db, project, starts | _registered(db, project, tests))
        return [
            (f.path, f.lines, f.community, f.id in tested, f.id in reached, f.users)
            for f in sources
            if entry_kind(f.path) not in (MIGRATION, SCRIPT)
        ]

    return per_project(projects, _COLUMNS, rows)


def _files(db: Connection, project: Project, condition: str) -> list[_File]:
    sql = (
        "SELECT id, path, language, coalesce(lines, 0), community,"
        " (SELECT count(*) FROM _uses WHERE target_id = files.id) FROM files"
        f" WHERE id BETWEEN ? AND ? AND {condition} ORDER BY path"
    )
    return [_File(*row) for row in db.execute(sql, project.ids)]


def _tested(db: Connection, project: Project, sources: list[_File], tests: list[_File]) -> set[int]:
    tested = {id for (id,) in db.execute(_NAMED_BY_TESTS, project.ids)}
    tested.update(id for (id,) in db.execute(_WITH_INNER_TESTS, project.ids))
    tested.update(_namesakes(sources, tests))
    if not has_all_references(db, project):
        packages = {test.folder for test in tests if test.language == "go"}
        tested.update(f.id for f in sources if f.language == "go" and f.folder in packages)
    return tested


def _namesakes(sources: list[_File], tests: list[_File]) -> set[int]:
    """Return for each test the files of its name whose folders are most like its own."""
    by_name = defaultdict(list)
    for file in sources:
        by_name[subject_words(file.path)].append(file)
    found: set[int] = set()
    for test in tests:
        differences = {
            file.id: len(folder_words(file.path) ^ folder_words(test.path))
            for file in by_name[subject_words(test.path)]
            if file.language in akin([test.language])
        }
        found.update(id for id, count in differences.items() if count == min(differences.values()))
    return found


def _registered(db: Connection, project: Project, tests: list[_File]) -> set[int]:
    """Return the files that a framework may call into, while tests of their language run."""
    languages = akin(test.language for test in tests)
    rows = db.execute(
        "SELECT file, language, decorators FROM nodes n CROSS JOIN files f ON f.id = file"
        " WHERE n.id BETWEEN ? AND ? AND n.kind = 'function' AND decorators IS NOT NULL",
        project.ids,
    )
    return {
        file
        for file, language, decorators in rows
        if language in languages and any(map(may_register, json.loads(decorators)))
    }


def _reached(db: Connection, project: Project, starts: set[int]) -> set[int]:
    """A Go package that is imported only to register itself counts as reached."""
    following = defaultdict(list)
    for source, target in db.execute(_LEADS_TO, project.ids):
        following[source].append(target)
    reached, waiting = set(starts), list(starts)
    while waiting:
        for target in following[waiting.pop()]:
            if target not in reached:
                reached.add(target)
                waiting.append(target)
    return reached
