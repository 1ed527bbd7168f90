"""Which files a project's tests may run. In doubt a file counts, so that the rest is sure.

The walk starts at the tests and at what they name. It also starts where no code leads:

- Tests may start the framework of their language. That runs templates and settings, what a
  decorator registers, the classes that settings name, and those that extend the framework's own
  and that nothing names.
- A test that has all the fixed words of an HTTP route may request it, which runs its handler.
- Tests that drive a browser run all handlers, and the pages and scripts that nothing else loads.
- A test that starts processes may run the programs of its package.
- Browser tests and integration tests need a server, so they may run the programs that have routes.

From a file it goes on to those that it uses or may use, and to those that extend its types. Where
values have no declared type, it also goes to the files that define its unresolved names. In Go it
goes to the files that run as soon as their package is loaded, and in Python to the modules whose
name fits an f-string given to `import_module`.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from sqlite3 import Connection
from typing import Any, NamedTuple

from sourcette.core.decoding import decode
from sourcette.core.kinds.entry_points import (
    MIGRATION,
    PAGE,
    PROGRAM,
    SCRIPT,
    entry_kind,
    may_register,
    start_kind,
)
from sourcette.queries.coverage import akin
from sourcette.queries.findings.mentions import computed_modules, configured_classes
from sourcette.queries.findings.published import Published
from sourcette.queries.findings.suites import TEMPLATES
from sourcette.store.projects import Project
from sourcette.store.source_code import IS_SOURCE, IS_TEST_CODE
from sourcette.store.sources import Sources

_BROWSER_DRIVERS = re.compile("playwright|cypress|selenium|puppeteer|capybara|webdriver|testcafe")
_STARTS_PROCESSES = ("os/exec", "subprocess", "child_process", "node:child_process")
_NEEDS_A_SERVER = re.compile("integration|e2e|acceptance|smoke", re.IGNORECASE)
_HOSTS_DOTNET = re.compile(r"aspnetcore\.(mvc\.testing|testhost)")
_SCRIPTS = ("javascript", "typescript")
_UNTYPED = ("ruby", "erb", "python", "php", "javascript", "lua")
_MOST_NAMESAKES = 3
"""A name with more definitions, such as `get`, says nothing of where an unresolved use leads."""
_PARAMETER = re.compile(r"\{[^}]*\}|<[^>]*>|\([^)]*\)|[:*]\w+")
_WORD = re.compile("[a-z0-9]+")

_USES = """
SELECT source_id, target_id FROM _uses WHERE source_id BETWEEN ?1 AND ?2
UNION SELECT _refs.file, nodes.file FROM _refs CROSS JOIN nodes ON nodes.id = target
WHERE _refs.file BETWEEN ?1 AND ?2 AND nodes.file IS NOT NULL
"""
_SUBTYPES = """
SELECT base.file, derived.file FROM _edges
    CROSS JOIN nodes derived ON derived.id = source CROSS JOIN nodes base ON base.id = target
WHERE source BETWEEN ? AND ? AND +_edges.kind IN ('overrides', 'inherits')
"""
_GO_INITIALIZERS = """
WITH initializers AS (
    SELECT DISTINCT file FROM nodes n WHERE id BETWEEN ? AND ? AND path GLOB '*.go' AND (
        name = 'init' AND kind = 'function' OR kind = 'variable'
        AND EXISTS (SELECT 1 FROM _edges WHERE source = n.id AND _edges.kind = 'calls')
    )
)
SELECT source_id, file FROM initializers CROSS JOIN imports ON target_id = file
UNION SELECT sibling.id, file FROM initializers CROSS JOIN files own ON own.id = file
    CROSS JOIN files sibling ON sibling.project = own.project AND sibling.directory = own.directory
WHERE +sibling.language = 'go'
"""
_USING_IMPORTLIB = """
SELECT DISTINCT id, path FROM imports CROSS JOIN files ON id = source_id
WHERE source_id BETWEEN ? AND ? AND target = 'importlib'
"""
_SETTINGS = """
SELECT path, language FROM files WHERE id BETWEEN ? AND ? AND (
    role = 'config' AND language IN ('yaml', 'xml', 'properties', 'toml', 'ini')
    OR role = 'source' AND language = 'python' AND path GLOB '*settings*'
)"""
_SETTINGS_IN_CODE = """
SELECT id FROM files WHERE id BETWEEN ? AND ? AND language IN ('php', 'python', 'ruby')
    AND NOT EXISTS (SELECT 1 FROM nodes WHERE file = files.id AND kind IN ('function', 'method'))
    AND NOT EXISTS (SELECT 1 FROM _uses WHERE target_id = files.id) AND role = 'source'
    AND ('/' || lower(path) GLOB '*/config*' OR '/' || path GLOB '*/bootstrap/*')
"""
_DECORATED_OR_DERIVED = """
SELECT file, coalesce(decorators, '[]'), coalesce(json_array_length(bases), 0)
    > (SELECT count(*) FROM _edges WHERE source = n.id AND _edges.kind = 'inherits')
FROM nodes n WHERE id BETWEEN ? AND ? AND kind IN ('class', 'function')
    AND (decorators IS NOT NULL OR bases IS NOT NULL)
"""
_USED_UNSEEN = """
SELECT file FROM nodes n WHERE id BETWEEN ? AND ? AND (
    ' ' || modifiers || ' ' GLOB '* actual *'  -- Kotlin's code for one platform
    OR path GLOB '*+*.swift'  -- an extension, as in `Date+Format.swift`
    OR path GLOB '*.swift' AND name IN ('init', 'subscript') AND EXISTS (  -- for a foreign type
        SELECT 1 FROM _edges WHERE source = file AND _edges.kind = 'contains' AND target = n.id
    )
)"""


class _File(NamedTuple):
    path: str
    language: str
    is_used: bool


class Reach:
    def __init__(self, db: Connection, project: Project, sources: Sources) -> None:
        self._db, self._project, self._sources = db, project, sources
        self._tests, self._source = self._files(IS_TEST_CODE), self._files(IS_SOURCE)

    def files(self, tested: set[int]) -> set[int]:
        """Return the ids of the files that tests may run, given those that they name."""
        reached = {*tested, *self._tests, *self._run_by_frameworks(), *self._programs()}
        reached.update(self._run_by_browsers() if self._drives_a_browser else self._requested())
        following = defaultdict(list)
        for source, target in self._steps():
            following[source].append(target)
        waiting = list(reached)
        while waiting:
            for target in following[waiting.pop()]:
                if target not in reached:
                    reached.add(target)
                    waiting.append(target)
        return reached

    def _rows(self, sql: str) -> list[Any]:
        return self._db.execute(sql, self._project.ids).fetchall()

    def _files(self, condition: str) -> dict[int, _File]:
        rows = self._rows(
            "SELECT id, path, language, EXISTS (SELECT 1 FROM _uses WHERE target_id = files.id)"
            f" FROM files WHERE id BETWEEN ? AND ? AND {condition}"
        )
        return {id: _File(*rest) for id, *rest in rows}

    def _steps(self) -> Iterator[tuple[int, int]]:
        yield from self._rows(_USES)
        yield from self._rows(_GO_INITIALIZERS)
        yield from (step for step in self._rows(_SUBTYPES) if step[1] not in self._routes)
        yield from self._loaded_by_name()
        definers = defaultdict(set)
        sql = "SELECT name, file FROM nodes WHERE id BETWEEN ? AND ? AND parameters IS NOT NULL"
        for name, file in self._rows(sql):
            if file in self._source:
                definers[name].add(file)
        for name, user, language in self._rows(
            "SELECT u.name, file, language FROM _unresolved u CROSS JOIN files ON id = file"
            f" WHERE file BETWEEN ? AND ? AND uses > possible AND language IN {_UNTYPED}"
        ):
            if 0 < len(found := definers.get(name, ())) <= _MOST_NAMESAKES:
                languages = akin([language])
                yield from ((user, id) for id in found if self._source[id].language in languages)

    def _loaded_by_name(self) -> Iterator[tuple[int, int]]:
        for id, path in self._rows(_USING_IMPORTLIB):
            content = self._sources.read(self._project, path).content
            for paths in computed_modules(content or b"", path):
                fitting = (each for each, file in self._source.items() if paths.search(file.path))
                yield from ((id, each) for each in fitting)

    def _run_by_frameworks(self) -> set[int]:
        languages = akin(test.language for test in self._tests.values())
        files = {
            id: file
            for id, file in self._source.items()
            if file.language in languages and id not in self._routes
        }
        unseen = self._rows(_USED_UNSEEN) + self._rows(_SETTINGS_IN_CODE)
        found = {id for (id,) in unseen if id in files}
        found.update(files.keys() & self._configured())
        for id, file in files.items():
            is_rendered = file.language in TEMPLATES and file.language != "html"
            if is_rendered or entry_kind(file.path):
                found.add(id)
        for id, decorators, has_foreign_base in self._rows(_DECORATED_OR_DERIVED):
            if id in files:
                is_registered = any(map(may_register, json.loads(decorators)))
                if is_registered or (has_foreign_base and not files[id].is_used):
                    found.add(id)
        return {id for id in found if entry_kind(files[id].path) not in (MIGRATION, SCRIPT)}

    def _configured(self) -> set[int]:
        """Return the files that define a class whose full name is in a setting."""
        names = set[str]()
        for path, language in self._rows(_SETTINGS):
            content = self._sources.read(self._project, path).content
            names |= configured_classes(content or b"", language)
        sql = "SELECT name, file FROM nodes WHERE id BETWEEN ? AND ? AND kind = 'class'"
        return {file for name, file in self._rows(sql) if name in names}

    @cached_property
    def _routes(self) -> dict[int, list[str]]:
        """The routes that each file handles."""
        routes = defaultdict(list)
        for file, route in self._db.execute(
            "SELECT coalesce(nodes.file, routes.file), route FROM routes"
            " LEFT JOIN nodes ON nodes.id = handler WHERE routes.project = ?",
            (self._project.name,),
        ):
            routes[file].append(route)
        return dict(routes)

    def _requested(self) -> set[int]:
        """Return the files that handle a route that some test may request."""
        waiting = {
            file: [set(_WORD.findall(_PARAMETER.sub("", route).lower())) for route in routes]
            for file, routes in self._routes.items()
        }
        for test in self._tests.values():
            if not waiting:
                break
            content = self._sources.read(self._project, test.path).content
            if content is None:
                return set(self._routes)  # It may request any.
            text = decode(content).lower()
            # The action `MyAccount` may be requested as `my-account`.
            words = {*_WORD.findall(text), *_WORD.findall(text.replace("-", ""))}
            waiting = {
                file: routes
                for file, routes in waiting.items()
                if not any(route <= words for route in routes)
            }
        return self._routes.keys() - waiting.keys()

    @cached_property
    def _drives_a_browser(self) -> bool:
        return any(map(_BROWSER_DRIVERS.search, self._test_packages))

    @cached_property
    def _test_packages(self) -> list[str]:
        """In lower case. One that only the program itself imports says nothing of its tests."""
        rows = self._rows(
            "SELECT lower(name), development OR EXISTS (SELECT 1 FROM imports"
            "  JOIN files ON files.id = source_id WHERE target_id = packages.id AND role = 'test')"
            " FROM packages WHERE id BETWEEN ? AND ?"
        )
        return [name for name, is_for_tests in rows if is_for_tests]

    def _run_by_browsers(self) -> Iterator[int]:
        """A module that exports something, and that nothing imports, is merely unused."""
        yield from self._routes
        sql = "SELECT DISTINCT file FROM nodes WHERE id BETWEEN ? AND ? AND exported"
        exporting = {id for (id,) in self._rows(sql)}
        for id, file in self._source.items():
            is_script = file.language in _SCRIPTS and id not in exporting
            is_page = file.language in TEMPLATES or entry_kind(file.path) == PAGE
            is_start = file.language in _SCRIPTS and start_kind(file.path) == PROGRAM
            if is_page or is_start or (is_script and not file.is_used):
                yield id

    def _programs(self) -> Iterator[int]:
        """Yield the programs that tests may start, or need to be running."""
        published = Published(self._db, self._project)
        sql = (
            "SELECT source_id FROM imports WHERE source_id BETWEEN ? AND ?"
            f" AND external AND target IN {_STARTS_PROCESSES}"
        )
        starters = [self._tests[id] for (id,) in self._rows(sql) if id in self._tests]
        # Cargo builds a crate's programs for its tests, and `std::process` is imported as `std`.
        starters += [test for test in self._tests.values() if test.language == "rust"]
        places = {(published.package_of(test.path), test.language) for test in starters}
        test_paths = (test.path for test in self._tests.values())
        if self._drives_a_browser or any(map(_NEEDS_A_SERVER.search, test_paths)):
            handlers = [self._source[id] for id in self._routes if id in self._source]
            servers = handlers or self._source.values()  # Its routes may not have been found.
            places |= {(published.package_of(file.path), file.language) for file in servers}
        if any(map(_HOSTS_DOTNET.search, self._test_packages)):
            for id, source in self._source.items():
                if source.path.rpartition("/")[2] in ("Program.cs", "Startup.cs"):
                    yield id
        sql = "SELECT file FROM nodes WHERE id BETWEEN ? AND ? AND name = 'main' AND file NOT NULL"
        for (id,) in self._rows(sql) if places else ():
            file = self._source.get(id)
            if file and (published.package_of(file.path), file.language) in places:
                yield id
