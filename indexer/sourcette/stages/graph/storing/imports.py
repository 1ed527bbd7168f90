"""The rows of `_imports` and their edges, in space that is linear in the project.

An import that leads to several files, as one of a package does, is one row that leads to their
*group*; schema/graph.sql has the views that spell it out. A file that several of an importer's
statements name gets a row of its own, which the views take in place of the groups' rows.
"""

import struct
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple

from sourcette.stages.graph.facts import DEFERRED, TYPE_ONLY, Import
from sourcette.stages.graph.keys import digest_of
from sourcette.stages.graph.resolving.names import Target
from sourcette.stages.graph.resolving.resolver import Resolver
from sourcette.stages.graph.resolving.tree import Tree
from sourcette.stages.graph.storing.packages import Packages
from sourcette.stages.graph.storing.recording import PACKAGES_STALE
from sourcette.store.run import Run

_REMEMBERED_LISTS = 2000


class _Statement(NamedTuple):
    """Of several that name one target, the least is shown: it binds hardest, or comes first."""

    type_only: bool
    deferred: bool
    line: int
    position: int
    specifier: str


class ImportRow(NamedTuple):
    target: str
    external: bool
    line: int
    specifier: str
    type_only: bool
    deferred: bool


class Imports:
    def __init__(self, run: Run, tree: Tree, packages: Packages) -> None:
        self._run, self._tree, self._packages = run, tree, packages
        self._files: dict[int, frozenset[int]] = {}
        """By the id of each group that has been stored in this run."""
        self._groups: dict[int, tuple[Target, int]] = {}
        """By the `id()` of a list that a resolver remembers: that list, and its group."""
        self._overlap = cache(lambda one, other: self._files[one] & self._files[other])

    def rows(
        self, resolver: Resolver, file: int, entries: Sequence[Import], lines: Sequence[int]
    ) -> dict[int, ImportRow]:
        """Resolve a file's imports. Return a row for each file, group and package, by its id."""
        statements: dict[int, _Statement] = {}
        packages: dict[int, str] = {}
        for position, entry in enumerate(entries):
            type_only, deferred = bool(entry.flags & TYPE_ONLY), bool(entry.flags & DEFERRED)
            statement = _Statement(type_only, deferred, lines[position], position, entry.specifier)
            target = resolver.target(file, entry)
            for id in self._ids(resolver, file, target):
                statements[id] = min(statement, statements.get(id, statement))
                if isinstance(target, str):
                    packages[id] = target
        self._settle_overlaps(statements)
        statements.pop(file, None)
        rows = {}
        for id, (type_only, deferred, line, _, specifier) in statements.items():
            name = packages.get(id) or ("" if id in self._files else self._tree.path(id))
            rows[id] = ImportRow(name, id in packages, line, specifier, type_only, deferred)
        return rows

    def _ids(self, resolver: Resolver, file: int, target: Target) -> Iterable[int]:
        if isinstance(target, str):
            ecosystem = resolver.package_ecosystem(file, target)
            return [self._packages.id(ecosystem, target)] if target else []
        if len(target) <= 1 or resolver.textual:  # What a file sees is followed row by row.
            return target
        if id(target) not in self._groups:  # Else each importer would cost as much as the list.
            if len(self._groups) > _REMEMBERED_LISTS:
                self._groups.clear()
            self._groups[id(target)] = target, self._store_group(target)
        return [self._groups[id(target)][1]]

    def _store_group(self, target: Sequence[int]) -> int:
        """The id is a digest of the files, so all who import the same ones share the group."""
        files = frozenset(target)
        id = -1 - digest_of(struct.pack(f"<{len(files)}q", *sorted(files)))
        if id not in self._files:
            self._files[id] = files
            sql = "INSERT OR IGNORE INTO _import_groups (file, group_id) VALUES (?, ?)"
            self._run.db.executemany(sql, [(file, id) for file in files])
        return id

    def _settle_overlaps(self, statements: dict[int, _Statement]) -> None:
        """Give each file that is named in more than one way the statement that is to be shown."""
        groups = sorted(id for id in statements if id in self._files)
        named = statements.keys() - groups
        for one, other in combinations(groups, 2):
            named |= self._overlap(one, other)
        for group in groups:
            statement = statements[group]
            for file in named & self._files[group]:
                statements[file] = min(statement, statements.get(file, statement))

    def replace(self, file: int, rows: dict[int, ImportRow]) -> list[int]:
        """Make these the file's rows. Return the targets that were stored before."""
        run, db, columns = self._run, self._run.db, ", ".join(ImportRow._fields)
        sql = f"SELECT target_id, {columns} FROM _imports WHERE source_id = ?"
        stored = {id: ImportRow(*row) for id, *row in db.execute(sql, (file,))}
        if stored == rows:
            return list(stored)
        if gone := [(file, id) for id in stored.keys() - rows.keys()]:
            db.executemany("DELETE FROM _imports WHERE source_id = ? AND target_id = ?", gone)
            sql = "DELETE FROM _edges WHERE source = ? AND kind = 'imports' AND target = ?"
            db.executemany(sql, gone)
        source = (run.project.name, self._tree.path(file), file)
        db.executemany(
            f"INSERT INTO _imports (project, source, source_id, target_id, {columns})"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (source_id, target_id)"
            " DO UPDATE SET line = excluded.line, specifier = excluded.specifier,"
            " type_only = excluded.type_only, deferred = excluded.deferred",
            [(*source, id, *row) for id, row in rows.items()],
        )
        db.executemany(
            "REPLACE INTO _edges (source, target, kind, line) VALUES (?, ?, 'imports', ?)",
            [(file, id, row.line) for id, row in rows.items()],
        )
        if _without_places(stored) != _without_places(rows):
            run.bump("edges_revision")
            run.remember(PACKAGES_STALE, True)
        return list(stored)


def _without_places(rows: dict[int, ImportRow]) -> dict[int, tuple[bool, bool]]:
    return {id: (row.type_only, row.deferred) for id, row in rows.items()}


def drop_unused_groups(run: Run) -> None:
    run.db.execute(
        "DELETE FROM _import_groups WHERE file BETWEEN ? AND ?"
        " AND NOT EXISTS (SELECT 1 FROM _imports WHERE target_id = group_id)",
        run.project.ids,
    )
