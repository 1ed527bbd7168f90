"""Which tests have changed in the same commits as some files."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from sqlite3 import Connection
from typing import NamedTuple

from sourcette.store.projects import Project

_HALF_LIFE_DAYS = 2000
_COMMITS_PER_FILE = 100
_MOST_FILES_IN_COMMIT = 30
_BEFORE_THE_TEST = 0.2
"""How much a commit counts against a test that did not exist yet."""


class CoChange(NamedTuple):
    share: float = 0.0
    """Of a file's commits that changed any test, those that changed this one."""
    commits: int = 0
    partner: str = ""
    """That file."""


class _Commit(NamedTuple):
    time: str
    weight: float
    tests: set[str]


def co_changes(
    db: Connection, project: Project, paths: Iterable[str], tests: set[str]
) -> dict[str, list[CoChange]]:
    """Return, for each test that has changed with any of `paths`, how it did with each."""
    found = defaultdict(list)
    for path in paths:
        commits = list(_commits_with_tests(db, project, path, tests))
        counts = Counter(test for commit in commits for test in commit.tests)
        for test, count in counts.items():
            born = _first_change(db, project, test)
            own = sum(c.weight / math.sqrt(len(c.tests)) for c in commits if test in c.tests)
            total = sum(c.weight * (1 if c.time >= born else _BEFORE_THE_TEST) for c in commits)
            # The 1 keeps a single commit from counting as certainty.
            found[test].append(CoChange(min(1, own / (total + 1)), count, path))
    return found


def _commits_with_tests(
    db: Connection, project: Project, path: str, tests: set[str]
) -> Iterator[_Commit]:
    """A commit weighs less as it gets older, and the more other files it has changed."""
    (newest,) = db.execute(
        "SELECT max(time) FROM commits WHERE project = ?", (project.name,)
    ).fetchone()
    rows = db.execute(
        "SELECT c.id, c.time FROM commit_files f CROSS JOIN commits c ON c.id = commit_id"
        f" WHERE f.project = ? AND path = ? AND c.files <= {_MOST_FILES_IN_COMMIT}"
        f" ORDER BY c.time DESC, c.sha LIMIT {_COMMITS_PER_FILE}",
        (project.name, path),
    )
    sql = "SELECT p.path FROM _changes CROSS JOIN _paths p ON p.id = today WHERE revision = ?"
    for commit, time in rows.fetchall():
        changed = {each for (each,) in db.execute(sql, (commit,))}
        if changed & tests:
            age = datetime.fromisoformat(newest) - datetime.fromisoformat(time)
            weight = 0.5 ** (age.days / _HALF_LIFE_DAYS) / math.sqrt(len(changed - tests) or 1)
            yield _Commit(time, weight, changed & tests)


def _first_change(db: Connection, project: Project, path: str) -> str:
    sql = "SELECT first_change FROM history WHERE project = ? AND path = ?"
    row = db.execute(sql, (project.name, path)).fetchone()
    return str(row[0]) if row else ""
