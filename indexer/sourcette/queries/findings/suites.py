"""Which files are tests that one can run, and what their names say they are about."""

import re
from functools import lru_cache
from sqlite3 import Connection
from typing import NamedTuple

from sourcette.core.strings.words import words
from sourcette.stages.analysis.folders import stem
from sourcette.store.cache import cached
from sourcette.store.projects import Project
from sourcette.store.source_code import IS_TEST_CODE

_TEST_WORDS = {"test", "tests", "spec", "specs", "unittest", "it", "e2e", "cy"}
_SUPPORT = re.compile(
    r"(^|/)(testdata|fixtures|__fixtures__|__mocks__)/"
    r"|(^|/)(conftest|__init__|setupTests|(test|spec|rails)_helper)\.\w+$"
)
TEMPLATES = frozenset(("html", "erb", "jinja", "handlebars", "twig", "razor"))
NOT_PROGRAMS = TEMPLATES | {"css", "scss", "sass", "less", "sql"}
_NAMED_BY_FOLDER = {"index", "__init__", "mod", "lib", "main", "tests", "test"}
_LAYOUT_WORDS = _TEST_WORDS | {"src", "main", "lib", "app", "unit", "functional", "integration"}


class TestFile(NamedTuple):
    id: int
    path: str
    language: str


@cached
def runnable_tests(db: Connection, project: Project) -> list[TestFile]:
    """Return a project's tests in order of path, without their helpers and fixtures.

    A file that is not named as a test is a helper if another file uses anything of it.
    """
    rows = db.execute(
        "SELECT id, path, language, name,"
        " EXISTS (SELECT 1 FROM _uses WHERE target_id = files.id AND refs > 1)"
        f" FROM files WHERE id BETWEEN ? AND ? AND {IS_TEST_CODE} ORDER BY path",
        project.ids,
    )
    return [
        TestFile(id, path, language)
        for id, path, language, name, is_used in rows
        if language not in NOT_PROGRAMS
        and not _SUPPORT.search(path)
        and (not is_used or _TEST_WORDS.intersection(words(name)))
    ]


@lru_cache(maxsize=65536)
def subject_words(path: str) -> frozenset[str]:
    """Return what a file is about, by its name: the same for `cart.py` and `CartsTest.java`."""
    folder, _, name = path.rpartition("/")
    if stem(name) in _NAMED_BY_FOLDER:
        return _singular(words(folder.rpartition("/")[2]), _TEST_WORDS)
    return _singular(words(name.rpartition(".")[0] or name), _TEST_WORDS)


@lru_cache(maxsize=65536)
def folder_words(path: str) -> frozenset[str]:
    """Return the words of a file's folders, less those by which tests and code are kept apart."""
    return _singular(words(path.rpartition("/")[0]), _LAYOUT_WORDS)


def _singular(found: list[str], ignored: set[str]) -> frozenset[str]:
    return frozenset(
        re.sub(r"(?<=..)s$", "", re.sub(r"ies$", "y", word))
        for word in found
        if word not in ignored
    )
