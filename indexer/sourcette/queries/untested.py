"""Which source files have no test. This is read from the code: nothing is run.

Only a file that defines a function or a class can lack one, and scripts and migrations, which are
run by hand or once, are left out. A file counts as tested if:

- a test names something in it, certainly or possibly;
- a test has its name, as `cart_test.go` has that of `cart.go`, and no other file has;
- it is in Rust and holds its own tests, in a module called `tests`; or
- it lies in a Go package that has tests, where the index knows only imports.
"""

import posixpath
import re
from collections import Counter, defaultdict
from sqlite3 import Connection
from typing import NamedTuple

from sourcette.core.table import Table
from sourcette.queries.asking import needs, per_project
from sourcette.queries.coverage import has_all_references
from sourcette.store.projects import Project
from sourcette.store.source_code import IS_SOURCE, IS_TEST_CODE

_TEST_AFFIX = re.compile(r"(?i:^test_|[_.](test|spec|unittest)$)|(Tests?|IT|Spec)$")
_NOT_FOR_TESTS = re.compile(r"^scripts?/|(^|/)(migrations|db/migrate|alembic)/", re.IGNORECASE)
_DEFINES = (
    "EXISTS (SELECT 1 FROM nodes WHERE file = files.id AND kind IN ('function', 'method', 'class'))"
)
_NAMED_BY_TESTS = f"""
SELECT DISTINCT coalesce(nodes.file, nodes.id) FROM _refs JOIN nodes ON nodes.id = target
WHERE _refs.file IN (SELECT id FROM files WHERE id BETWEEN ? AND ? AND {IS_TEST_CODE})
"""
_WITH_INNER_TESTS = """
SELECT file FROM nodes WHERE id BETWEEN ? AND ? AND path GLOB '*.rs' AND kind = 'function'
    AND (qualified_name GLOB 'tests.*' OR qualified_name GLOB 'test.*')
"""


class _File(NamedTuple):
    id: int
    path: str
    language: str
    lines: int
    community: str | None

    @property
    def stem(self) -> str:
        return posixpath.splitext(posixpath.basename(self.path))[0]

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.path)


@needs(optional=("graph", "analysis"))
def tested_files(db: Connection, projects: list[Project]) -> Table:
    """Return each source file that defines a function or class, and whether it is `tested`.

    It is `reached` if a chain of uses leads to it from a test or a tested file.
    """
    columns = {"path": str, "lines": int, "community": str, "tested": bool, "reached": bool}

    def rows(project: Project) -> list[tuple[object, ...]]:
        sources = _files(db, project, f"{IS_SOURCE} AND {_DEFINES}")
        tests = _files(db, project, IS_TEST_CODE)
        tested = _tested(db, project, sources, tests)
        reached = _reached(db, project, tested | {test.id for test in tests})
        return [
            (file.path, file.lines, file.community, file.id in tested, file.id in reached)
            for file in sources
            if not _NOT_FOR_TESTS.search(file.path)
        ]

    return per_project(projects, columns, rows)


def _files(db: Connection, project: Project, condition: str) -> list[_File]:
    sql = (
        "SELECT id, path, language, coalesce(lines, 0), community FROM files"
        f" WHERE id BETWEEN ? AND ? AND {condition} ORDER BY path"
    )
    return [_File(*row) for row in db.execute(sql, project.ids)]


def _tested(db: Connection, project: Project, sources: list[_File], tests: list[_File]) -> set[int]:
    tested = {id for (id,) in db.execute(_NAMED_BY_TESTS, project.ids)}
    tested.update(id for (id,) in db.execute(_WITH_INNER_TESTS, project.ids))
    test_names = {(test.language, _TEST_AFFIX.sub("", test.stem)) for test in tests}
    namesakes = Counter((file.language, file.stem) for file in sources)
    for file in sources:
        name = file.language, file.stem
        if name in test_names and namesakes[name] == 1:
            tested.add(file.id)
    if not has_all_references(db, project):
        packages = {test.folder for test in tests if test.language == "go"}
        tested.update(f.id for f in sources if f.language == "go" and f.folder in packages)
    return tested


def _reached(db: Connection, project: Project, starts: set[int]) -> set[int]:
    used = defaultdict(list)
    sql = "SELECT source_id, target_id FROM _uses WHERE source_id BETWEEN ? AND ?"
    for source, target in db.execute(sql, project.ids):
        used[source].append(target)
    reached, waiting = set(starts), list(starts)
    while waiting:
        for target in used[waiting.pop()]:
            if target not in reached:
                reached.add(target)
                waiting.append(target)
    return reached
