"""Which tests are likeliest to bear on a change.

References alone rank poorly: in an application most tests can reach most code, and some reach
their subject only through a server or a plugin loader. So each test gets `Signs`, from the
graph, from its names and from history, and a logistic model weighs them. Its weights were fitted
to the tests that maintainers changed together with their code: `tests/benchmarks/fit_impact.py`.

These added little or nothing there: how often a test has changed of late, co-change with the whole
folder, the number of references, and the likeness of the two files' whole texts.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from sqlite3 import Connection
from typing import NamedTuple

from sourcette.core.strings.units import counted
from sourcette.queries.coverage import akin
from sourcette.queries.findings.suites import TestFile, runnable_tests, subject_words
from sourcette.queries.impact.change import Change
from sourcette.queries.impact.co_change import CoChange, co_changes
from sourcette.queries.impact.likeness import FileNames, Namesake, Subject, shared_vocabulary
from sourcette.queries.impact.loading import tests_below
from sourcette.queries.impact.spread import Reached
from sourcette.store.projects import Project
from sourcette.store.value_lists import AMONG, listed


class Signs(NamedTuple):
    """Each is 0 where there is no sign, and at most about 1."""

    reach: float
    """The score of the strongest chain of references."""
    direct: float
    """It uses something that changes itself."""
    name: float
    """How alike its name is to a changed file's."""
    same_name: float
    vocabulary: float
    """How alike the names of its definitions are to those that change."""
    co_change: float
    """The root of the chance, by history alone, that it changes with any of the changed files."""
    size: float
    """A long test covers more."""


WEIGHTS = Signs(
    reach=1.3, direct=1.0, name=1.7, same_name=0.5, vocabulary=3.5, co_change=3.7, size=1.7
)
BIAS = -8.1

_LIKELY_SHARE = 0.1
"""A test is *likely* if its score is at least this share of the best test's."""
_ALIKE_ENOUGH = 0.6
_TOGETHER_ENOUGH = 0.15
_MOST_CHANGED_FILES = 200
_LONG_TEST_LINES = 1000
_THROUGH_CONFTEST = 0.1
_THROUGH_NAMESAKE = 0.25


class Candidate(NamedTuple):
    test: TestFile
    signs: Signs
    reached: Reached
    """How to show it, before the signs are weighed."""


def rank_tests(
    db: Connection,
    projects: list[Project],
    change: Change,
    reached: dict[int, Reached],
    depth: int | None,
) -> list[tuple[Reached, bool]]:
    """Return the tests to run, but for those that change themselves, and which are likely."""
    tests = []
    for candidate in candidates(db, projects, change, reached):
        if depth is None or candidate.reached.distance <= depth:
            odds = BIAS + sum(w * sign for w, sign in zip(WEIGHTS, candidate.signs, strict=True))
            tests.append(candidate.reached._replace(score=1 / (1 + math.exp(-odds))))
    least = _LIKELY_SHARE * max((test.score for test in tests), default=0)
    return [(test, test.score >= least) for test in tests]


def candidates(
    db: Connection, projects: list[Project], change: Change, reached: dict[int, Reached]
) -> Iterator[Candidate]:
    """Yield every test that is reached, and those with a good reason of another kind."""
    reached = _through_conftest(db, reached) | reached
    for project in projects:
        tests, subjects = runnable_tests(db, project), _subjects(db, project, change)
        names, cosines = FileNames(db, project, subjects), shared_vocabulary(db, project, subjects)
        history = co_changes(db, project, [s.path for s in subjects], {t.path for t in tests})
        sql = f"SELECT id, coalesce(code_lines, 0) FROM files WHERE id {AMONG}"
        lines = dict(db.execute(sql, (listed(test.id for test in tests),)))
        through_code = _through_namesakes(db, project, reached) | reached
        for test in tests:
            found, namesake = through_code.get(test.id), names.namesake(test)
            together = history.get(test.path, [CoChange()])
            reasons = _reasons(found, namesake, max(together)) or _in_same_package(test, subjects)
            if not reasons or test.id in change.files:
                continue
            signs = Signs(
                reach=found.score if found else 0.0,
                direct=bool(found and found.is_direct),
                name=namesake.likeness,
                same_name=namesake.sameness,
                vocabulary=cosines.get(test.id, 0.0),
                co_change=math.sqrt(1 - math.prod(1 - each.share for each in together)),
                size=min(1.2, math.log1p(lines[test.id]) / math.log(_LONG_TEST_LINES)),
            )
            reason = "; ".join(text for text, _ in reasons)
            distance, via = found.distance if found else 1, reasons[0][1]
            yield Candidate(test, signs, Reached(project.name, test.path, 0, distance, via, reason))


def _reasons(
    found: Reached | None, namesake: Namesake, together: CoChange
) -> list[tuple[str, str | None]]:
    """Return each reason to list a test, with the file that it is about."""
    reasons = [(found.reason, found.via)] if found else []
    if namesake.likeness >= _ALIKE_ENOUGH:
        reasons.append((f"named like {namesake.path.rpartition('/')[2]}", namesake.path))
    if together.share >= _TOGETHER_ENOUGH or (together.commits and not reasons):
        name, commits = together.partner.rpartition("/")[2], counted(together.commits, "commit")
        reasons.append((f"changed with {name} in {commits}", together.partner))
    return reasons


def _subjects(db: Connection, project: Project, change: Change) -> list[Subject]:
    rows = db.execute(
        f"SELECT id, path, language FROM files WHERE id {AMONG} AND +project = ? AND NOT is_test"
        f" ORDER BY role <> 'source', path LIMIT {_MOST_CHANGED_FILES}",
        (listed(change.files), project.name),
    )
    subjects = []
    for file, path, language in rows.fetchall():
        definitions = db.execute("SELECT id, name FROM nodes WHERE file = ?", (file,))
        changing = [name for node, name in definitions if node in change.nodes]
        subjects.append(Subject(path, language, changing))
    return subjects


def _through_conftest(db: Connection, reached: dict[int, Reached]) -> dict[int, Reached]:
    """pytest loads a `conftest.py` for every test below it. The nearest one is the reason."""
    conftests = {id: file for id, file in reached.items() if file.path.endswith("conftest.py")}
    found = {}
    for id, file in sorted(conftests.items(), key=lambda item: (len(item[1].path), item[1].path)):
        score, reason = file.score * _THROUGH_CONFTEST, f"pytest loads {file.path} for it"
        below = Reached(file.project, "", score, file.distance + 1, file.path, reason)
        found.update(dict.fromkeys(tests_below(db, id), below))
    return found


def _through_namesakes(
    db: Connection, project: Project, reached: dict[int, Reached]
) -> dict[int, Reached]:
    """Return the tests that are named after a file that the change reaches.

    `test_login.py` may run `login.py` through a server, and so all that `login.py` calls.
    """
    sql = f"SELECT id, language FROM files WHERE id {AMONG} AND +project = ? AND NOT is_test"
    by_name = defaultdict(list)
    for id, language in db.execute(sql, (listed(reached), project.name)):
        if reached[id].distance and (name := subject_words(reached[id].path)):
            by_name[name].append((reached[id], akin([language])))
    found = {}
    for test in runnable_tests(db, project):
        alike = by_name.get(subject_words(test.path), ())
        if files := [file for file, languages in alike if test.language in languages]:
            file = min(files, key=lambda each: (-each.score, each.path))
            score, distance = file.score * _THROUGH_NAMESAKE, file.distance + 1
            reason = f"named after {file.path.rpartition('/')[2]}, which is affected"
            found[test.id] = Reached(project.name, test.path, score, distance, file.path, reason)
    return found


def _in_same_package(test: TestFile, subjects: list[Subject]) -> list[tuple[str, str | None]]:
    """Go compiles and tests the files of a folder as one."""
    if test.language == "go":
        folder = test.path.rpartition("/")[0]
        for path, language, _ in subjects:
            if language == "go" and path.rpartition("/")[0] == folder:
                return [("in the same package", path)]
    return []
