"""Which source files have no test. This is read from the code: nothing is run.

Only a file with a function of some substance can lack one: not a template, a migration or a
script, nor a class that only has a plain constructor. It is *tested* if:

- a test names something in it, certainly or possibly;
- a test has its name, as `cart_test.go` has that of `cart.go`, and no namesake lies nearer;
- it holds tests of its own, as is usual in Rust; or
- it lies in a Go package that has tests, where the index knows only imports.

It is *reached* if tests may run some of it all the same, which `reach.py` decides.
"""

from collections import defaultdict
from sqlite3 import Connection
from typing import NamedTuple

from sourcette.core.kinds.entry_points import MIGRATION, SCRIPT, entry_kind
from sourcette.core.strings.units import counted
from sourcette.core.table import Table
from sourcette.queries.asking import needs, per_project
from sourcette.queries.coverage import akin, blind_spots, has_all_references
from sourcette.queries.findings.borrowed import borrowed_folders, borrowed_notices
from sourcette.queries.findings.reach import Reach
from sourcette.queries.findings.suites import NOT_PROGRAMS, folder_words, subject_words
from sourcette.store.projects import Project
from sourcette.store.source_code import IS_SOURCE, IS_TEST_CODE
from sourcette.store.sources import Sources

_COLUMNS = {
    "path": str, "lines": int, "community": str, "tested": bool, "reached": bool, "users": int,
}  # fmt: skip
_HAS_FUNCTIONS = f"""language NOT IN {(*sorted(NOT_PROGRAMS), "shell", "sql")} AND EXISTS (
    SELECT 1 FROM nodes n WHERE file = files.id AND kind IN ('function', 'method') AND NOT EXISTS (
        SELECT 1 FROM _edges CROSS JOIN nodes owner ON owner.id = source
        WHERE target = n.id AND _edges.kind = 'contains' AND (
            owner.kind = 'interface' OR n.complexity IS 1
            AND n.name IN (owner.name, 'constructor', 'initialize', '__init__', '__construct')
        )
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
def untested(
    db: Connection, projects: list[Project], indirect: bool = False, *, location: str
) -> Table:
    """Return the source files that no test reaches, the largest and most used first.

    `indirect` adds, after those, the files that tests reach only through other files.
    """
    lacking = tested_files(db, projects, location).where(lambda row: not row["tested"])
    columns = {"project": str, "path": str, "lines": int, "users": int, "reached": bool}
    columns["community"] = str
    ranked = sorted(
        lacking, key=lambda r: (r["project"], r["reached"], -r["lines"] * (1 + r["users"]) ** 0.5)
    )
    rows = [tuple(map(row.get, columns)) for row in ranked if indirect or not row["reached"]]
    notices = blind_spots(db, projects) + borrowed_notices(db, projects)
    if hidden := len(ranked) - len(rows):
        notices.append(
            f"no test names {counted(hidden, 'more file')}, which tests may run through others,"
            " a framework or a browser; --indirect adds them"
        )
    return Table(columns, rows, notices, ranked_per_project=True)


@needs(optional=("graph", "analysis"))
def tested_files(db: Connection, projects: list[Project], location: str) -> Table:
    """Return each source file that can lack a test, and whether it is `tested` or `reached`."""

    def rows(project: Project) -> list[tuple[object, ...]]:
        sources = _files(db, project, f"{IS_SOURCE} AND {_HAS_FUNCTIONS}")
        tests = _files(db, project, IS_TEST_CODE)
        tested = _tested(db, project, sources, tests)
        reached = Reach(db, project, Sources(db, location)).files(tested)
        borrowed = borrowed_folders(db, project)
        return [
            (f.path, f.lines, f.community, f.id in tested, f.id in reached, f.users)
            for f in sources
            if entry_kind(f.path) not in (MIGRATION, SCRIPT) and not f.path.startswith(borrowed)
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
