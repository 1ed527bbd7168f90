"""Which tests are likeliest to bear on a change.

References alone rank poorly: in an application most tests can reach most code, and some reach
their subject only through a server or a plugin loader. So each test gets `Signs`, from the
graph, from its name and from history, and a logistic model weighs them. Its weights were fitted
to the tests that maintainers changed together with their code: `tests/benchmarks/fit_impact.py`.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime
from sqlite3 import Connection
from typing import NamedTuple

from sourcette.core.strings.units import counted
from sourcette.queries.coverage import akin
from sourcette.queries.findings.suites import TestFile, folder_words, runnable_tests, subject_words
from sourcette.queries.impact.change import Change
from sourcette.queries.impact.loading import tests_below
from sourcette.queries.impact.spread import Reached
from sourcette.queries.lookup import AMONG, listed
from sourcette.store.cache import cached
from sourcette.store.projects import Project


class Signs(NamedTuple):
    """Each is 0 where there is no sign, and at most about 1."""

    reach: float = 0.0
    """The score of the strongest chain of references."""
    focus: float = 0.0
    """How much of what is affected it names, and few other tests do."""
    name: float = 0.0
    """How alike its name is to a changed file's."""
    same_name: float = 0.0
    """It has a changed file's very name; more if their folders are alike too."""
    co_change: float = 0.0
    """The root of its share of the commits that changed such a file together with any test."""
    activity: float = 0.0
    """How often it has changed of late, against the busiest test."""


WEIGHTS = Signs(reach=3.0, focus=0.7, name=2.7, same_name=0.4, co_change=5.0, activity=0.5)
BIAS = -7.3

_ALIKE_ENOUGH = 0.6
_TOGETHER_ENOUGH = 0.2
_HALF_LIFE_DAYS = 730
_RECENT_COMMITS = 1000
_COMMITS_PER_FILE = 100
_MOST_CHANGED_FILES = 200
_MOST_FILES_IN_COMMIT = 30
_THROUGH_CONFTEST = 0.1
_THROUGH_NAMESAKE = 0.25


class Candidate(NamedTuple):
    test: TestFile
    signs: Signs
    reached: Reached
    """How to show it, before the signs are weighed."""


class _Subject(NamedTuple):
    path: str
    language: str | None


def rank_tests(
    db: Connection,
    projects: list[Project],
    change: Change,
    reached: dict[int, Reached],
    depth: int | None,
) -> Iterator[Reached]:
    """Yield the tests to run, but for those that change themselves, each with its likelihood."""
    for candidate in candidates(db, projects, change, reached):
        if depth is None or candidate.reached.distance <= depth:
            odds = BIAS + sum(w * sign for w, sign in zip(WEIGHTS, candidate.signs, strict=True))
            yield candidate.reached._replace(score=1 / (1 + math.exp(-odds)))


def candidates(
    db: Connection, projects: list[Project], change: Change, reached: dict[int, Reached]
) -> Iterator[Candidate]:
    """Yield every test that is reached, and those with a good reason of another kind."""
    reached = _through_conftest(db, reached) | reached
    for project in projects:
        subjects = _subjects(db, project, change)
        names, together = _Names(db, project, subjects), _co_changes(db, project, subjects)
        activity = _activity(db, project)
        namesakes = _through_namesakes(db, project, reached)
        for test in runnable_tests(db, project):
            if test.id in change.files:
                continue
            found = reached.get(test.id) or namesakes.get(test.id)
            signs, namesake = names.signs(test)
            share, commits, partner = together.get(test.path, (0.0, 0, ""))
            signs = signs._replace(co_change=share**0.5, activity=activity.get(test.path, 0.0))
            reasons: list[tuple[str, str | None]] = []
            if found:
                signs = signs._replace(reach=found.score, focus=found.focus / (found.focus + 0.5))
                reasons.append((found.reason, found.via))
            if signs.name >= _ALIKE_ENOUGH:
                reasons.append((f"named like {namesake.rpartition('/')[2]}", namesake))
            if share >= _TOGETHER_ENOUGH or (commits and not reasons):
                name = partner.rpartition("/")[2]
                reasons.append((f"changed with {name} in {counted(commits, 'commit')}", partner))
            if not reasons and (neighbour := _in_same_package(test, subjects)):
                reasons.append(("in the same package", neighbour))
            if reasons:
                reason = "; ".join(text for text, _ in reasons)
                distance = found.distance if found else 1
                shown = Reached(project.name, test.path, 0.0, distance, reasons[0][1], reason)
                yield Candidate(test, signs, shown)


def _subjects(db: Connection, project: Project, change: Change) -> list[_Subject]:
    rows = db.execute(
        f"SELECT path, language FROM files WHERE id {AMONG} AND +project = ? AND NOT is_test"
        f" ORDER BY role <> 'source', path LIMIT {_MOST_CHANGED_FILES}",
        (listed(change.files), project.name),
    )
    return [_Subject(*row) for row in rows]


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


def _in_same_package(test: TestFile, subjects: list[_Subject]) -> str | None:
    """Go compiles and tests the files of a folder as one."""
    if test.language != "go":
        return None
    folder = test.path.rpartition("/")[0]
    neighbours = (
        s.path for s in subjects if s.language == "go" and s.path.rpartition("/")[0] == folder
    )
    return next(neighbours, None)


class _Names:
    """Compares the paths of tests with those of the changed files. Rare words count for more."""

    def __init__(self, db: Connection, project: Project, subjects: list[_Subject]) -> None:
        self._rarity = _rarity_of_words(db, project)
        self._subjects = [
            (path, akin([language]), subject_words(path), folder_words(path))
            for path, language in subjects
            if language
        ]

    def signs(self, test: TestFile) -> tuple[Signs, str]:
        """Return the signs from the changed file that is most like a test, and that file."""
        words, folders = subject_words(test.path), folder_words(test.path)
        best = Signs(), ""
        for path, languages, its_words, its_folders in self._subjects:
            if test.language in languages:
                name, folder = self._likeness(words, its_words), _overlap(folders, its_folders)
                same_name = (1 + folder) / 2 if words and words == its_words else 0.0
                signs = Signs(name=name, same_name=same_name)
                if sum(signs) > sum(best[0]):
                    best = signs, path
        return best

    def _likeness(self, first: frozenset[str], second: frozenset[str]) -> float:
        def weight(words: frozenset[str]) -> float:
            return math.fsum(self._rarity.get(word, self._rarity[""]) for word in words)

        shared = first & second
        return 2 * weight(shared) / (weight(first) + weight(second)) if shared else 0.0


def _overlap(first: frozenset[str], second: frozenset[str]) -> float:
    return len(first & second) / len(first | second) if first or second else 1.0


@cached
def _rarity_of_words(db: Connection, project: Project) -> dict[str, float]:
    """Return the inverse frequency of each word in tests' names. The empty one is for any other."""
    tests = runnable_tests(db, project)
    counts = Counter(word for test in tests for word in subject_words(test.path))
    counts[""] = 1
    return {word: math.log(2 + len(tests) / count) for word, count in counts.items()}


def _co_changes(
    db: Connection, project: Project, subjects: list[_Subject]
) -> dict[str, tuple[float, int, str]]:
    """Return for each test its best share of a changed file's commits, their number, that file."""
    tests = {test.path for test in runnable_tests(db, project)}
    best: dict[str, tuple[float, int, str]] = {}
    for path, _ in subjects:
        commits = db.execute(
            "SELECT c.id, c.time FROM commit_files f CROSS JOIN commits c ON c.id = commit_id"
            f" WHERE f.project = ? AND path = ? AND c.files <= {_MOST_FILES_IN_COMMIT}"
            f" ORDER BY c.time DESC, c.sha LIMIT {_COMMITS_PER_FILE}",
            (project.name, path),
        ).fetchall()
        weights, counts, total = _weigh_tests(db, project, commits, tests)
        for test, weight in weights.items():
            # The 1 keeps a single old commit from counting as certainty.
            best[test] = max(
                best.get(test, (0.0, 0, "")), (weight / (total + 1), counts[test], path)
            )
    return best


@cached
def _activity(db: Connection, project: Project) -> dict[str, float]:
    commits = db.execute(
        f"SELECT id, time FROM commits WHERE project = ? AND files <= {_MOST_FILES_IN_COMMIT}"
        f" ORDER BY time DESC, sha LIMIT {_RECENT_COMMITS}",
        (project.name,),
    ).fetchall()
    tests = {test.path for test in runnable_tests(db, project)}
    weights, _, _ = _weigh_tests(db, project, commits, tests)
    busiest = math.log1p(max(weights.values(), default=0)) or 1.0
    return {test: math.log1p(weight) / busiest for test, weight in weights.items()}


def _weigh_tests(
    db: Connection, project: Project, commits: list[tuple[int, str]], tests: set[str]
) -> tuple[dict[str, float], Counter[str], float]:
    """Return each test's weight and count in these commits, and the weight of all with a test.

    A commit weighs less as it gets older, and a test in it less the more tests it has.
    """
    weights: dict[str, float] = defaultdict(float)
    counts: Counter[str] = Counter()
    total = 0.0
    (newest,) = db.execute(
        "SELECT max(time) FROM commits WHERE project = ?", (project.name,)
    ).fetchone()
    for commit, time in commits:
        paths = db.execute(
            "SELECT p.path FROM _changes CROSS JOIN _paths p ON p.id = today WHERE revision = ?",
            (commit,),
        )
        if changed := tests.intersection(path for (path,) in paths):
            age = datetime.fromisoformat(newest) - datetime.fromisoformat(time)
            weight = 0.5 ** (age.days / _HALF_LIFE_DAYS)
            total += weight
            counts.update(changed)
            for test in changed:
                weights[test] += weight / math.sqrt(len(changed))
    return weights, counts, total
