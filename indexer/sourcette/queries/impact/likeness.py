"""How alike a test and a changed file are, by their own names and those of their definitions.

A word counts for more the fewer tests have it.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from sqlite3 import Connection
from typing import NamedTuple

from sourcette.core.strings.words import words
from sourcette.queries.coverage import akin
from sourcette.queries.findings.suites import TestFile, folder_words, runnable_tests, subject_words
from sourcette.store.cache import cached
from sourcette.store.projects import Project


class Subject(NamedTuple):
    """A changed file that is no test."""

    path: str
    language: str | None
    definitions: list[str]
    """The names of those that change."""


class Namesake(NamedTuple):
    """The changed file that is named most like a test."""

    path: str = ""
    likeness: float = 0.0
    sameness: float = 0.0
    """From a half up if the names are the same, and 1 if the folders are too."""


class FileNames:
    def __init__(self, db: Connection, project: Project, subjects: list[Subject]) -> None:
        self._rarity = _rarity_in_file_names(db, project)
        self._subjects = [
            (path, akin([language]), subject_words(path)) for path, language, _ in subjects
        ]

    def namesake(self, test: TestFile) -> Namesake:
        own, best = subject_words(test.path), Namesake()
        for path, languages, its in self._subjects:
            if test.language in languages and own & its:
                likeness = 2 * self._weight(own & its) / (self._weight(own) + self._weight(its))
                sameness = (1 + _folder_overlap(test.path, path)) / 2 if own == its else 0.0
                if likeness + sameness > best.likeness + best.sameness:
                    best = Namesake(path, likeness, sameness)
        return best

    def _weight(self, some: frozenset[str]) -> float:
        return math.fsum(self._rarity.get(word, self._rarity[""]) for word in some)


def _folder_overlap(path: str, other: str) -> float:
    first, second = folder_words(path), folder_words(other)
    return len(first & second) / len(first | second) if first or second else 1.0


@cached
def _rarity_in_file_names(db: Connection, project: Project) -> dict[str, float]:
    """Return the inverse frequency of each word in tests' names. The empty one is for any other."""
    tests = runnable_tests(db, project)
    counts = Counter(word for test in tests for word in subject_words(test.path))
    counts[""] = 1
    return {word: math.log(2 + len(tests) / count) for word, count in counts.items()}


class _Vocabulary(NamedTuple):
    rarity: dict[str, float]
    weights: dict[str, list[tuple[int, float]]]
    """For each word, the tests that have it and its weight in each."""


def shared_vocabulary(
    db: Connection, project: Project, subjects: list[Subject]
) -> dict[int, float]:
    """Return each test's best cosine with a subject, between the words of their definitions."""
    if not subjects:
        return {}
    vocabulary, best = _vocabulary(db, project), dict[int, float]()
    for subject in subjects:
        cosines: dict[int, float] = defaultdict(float)
        counts = _word_counts(subject.path, subject.definitions)
        for word, weight in sorted(_unit_vector(counts, vocabulary.rarity).items()):
            for test, its in vocabulary.weights[word]:
                cosines[test] += weight * its
        best |= {test: cosine for test, cosine in cosines.items() if cosine > best.get(test, 0)}
    return best


@cached
def _vocabulary(db: Connection, project: Project) -> _Vocabulary:
    sql = "SELECT coalesce(group_concat(name, ' '), '') FROM nodes WHERE file = ?"
    tests = {
        test.id: _word_counts(test.path, db.execute(sql, (test.id,)).fetchone())
        for test in runnable_tests(db, project)
    }
    having = Counter(word for counts in tests.values() for word in counts)
    rarity = {word: math.log((len(tests) + 1) / (count + 0.5)) for word, count in having.items()}
    weights = defaultdict(list)
    for test, counts in tests.items():
        for word, weight in _unit_vector(counts, rarity).items():
            weights[word].append((test, weight))
    return _Vocabulary(rarity, weights)


def _word_counts(path: str, names: Iterable[str]) -> Counter[str]:
    return Counter(words(" ".join([path.rpartition("/")[2], *names])))


def _unit_vector(counts: Mapping[str, int], rarity: Mapping[str, float]) -> dict[str, float]:
    """Return TF-IDF weights, leaving out the words that no test has."""
    vector = {word: math.log1p(counts[word]) * rarity[word] for word in counts if word in rarity}
    length = math.sqrt(math.fsum(weight**2 for weight in vector.values()))
    return {word: weight / length for word, weight in vector.items()}
