"""A project's files and edges as arrays.

Files are numbered in order of path and edges are sorted by those numbers, so that no result
depends on ids, which differ between a soft sync and a rebuild.
"""

import sqlite3
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sourcette.stages.analysis.graphs import Floats, Ints, sum_parallel
from sourcette.store.projects import Project
from sourcette.store.source_code import CODE


class File(NamedTuple):
    id: int
    path: str
    directory: str
    name: str
    language: str | None
    lines: int
    is_test: bool
    is_foreign: bool
    """Generated or vendored."""

    @property
    def is_product(self) -> bool:
        """Whether this is the project's own code, and no test."""
        return self.language in CODE and not self.is_test and not self.is_foreign


class Imports(NamedTuple):
    sources: Ints
    targets: Ints
    lines: Ints
    type_only: Ints
    deferred: Ints


class References(NamedTuple):
    """Calls and inheritance. A vertex is a place in `nodes`."""

    nodes: Ints
    files: Ints
    """The number of each node's file."""
    sources: Ints
    targets: Ints


@dataclass(frozen=True)
class Network:
    files: list[File]
    imports: Imports
    references: References

    @cached_property
    def importers(self) -> Ints:
        return np.bincount(self.imports.targets, minlength=len(self.files))

    @cached_property
    def degrees(self) -> Ints:
        return self.importers + np.bincount(self.imports.sources, minlength=len(self.files))

    @cached_property
    def import_shares(self) -> Floats:
        """Each import's share of its statement, which may reach all files of a package."""
        lines = self.imports.lines
        _, statements, reached = np.unique(
            self.imports.sources << 32 | lines, return_inverse=True, return_counts=True
        )
        return 1 / np.where(lines, reached[statements], 1)

    @cached_property
    def uses(self) -> tuple[Ints, Ints, Floats]:
        """Which file calls or inherits from which other, and how many times."""
        _, files, sources, targets = self.references
        users, used = files[sources], files[targets]
        apart = users != used
        return sum_parallel(users[apart], used[apart], np.ones(int(apart.sum())))


def load_network(db: sqlite3.Connection, project: Project) -> Network:
    rows = db.execute(
        "SELECT id, path, directory, name, language, coalesce(lines, 0), is_test,"
        " is_generated OR is_vendored FROM files WHERE project = ? AND +kind = 'file'"
        " ORDER BY path",
        (project.name,),
    )
    files = list(map(File._make, rows))
    ids = np.array([file.id for file in files], dtype=np.int64)
    return Network(files, _imports(db, project, ids), _references(db, project, ids))


def _imports(db: sqlite3.Connection, project: Project, ids: Ints) -> Imports:
    sources, targets, *rest = _columns(
        db,
        ["source_id", "target_id", "coalesce(line, 0)", "type_only", "deferred"],
        "imports WHERE source_id BETWEEN ? AND ? AND NOT external",
        project,
    )
    sources, targets = _places(ids, sources), _places(ids, targets)
    order = np.lexsort((targets, sources))
    order = order[((sources >= 0) & (targets >= 0) & (sources != targets))[order]]
    return Imports._make(column[order] for column in (sources, targets, *rest))


def _references(db: sqlite3.Connection, project: Project, ids: Ints) -> References:
    sources, targets = _columns(
        db,
        ["source", "target"],
        "edges WHERE source BETWEEN ? AND ? AND +kind IN ('calls', 'inherits')",
        project,
    )
    definitions, owners = _columns(
        db, ["id", "file"], "nodes INDEXED BY nodes_file WHERE file BETWEEN ? AND ?", project
    )
    nodes = np.concatenate([ids, definitions])
    files = _places(ids, np.concatenate([ids, owners]))
    kept = np.flatnonzero(np.isin(nodes, np.concatenate([sources, targets])) & (files >= 0))
    kept = kept[np.lexsort((nodes[kept], files[kept]))]
    sources, targets = _places(nodes[kept], sources), _places(nodes[kept], targets)
    order = np.lexsort((targets, sources))
    order = order[((sources >= 0) & (targets >= 0) & (sources != targets))[order]]
    return References(nodes[kept], files[kept], sources[order], targets[order])


def _columns(db: sqlite3.Connection, names: list[str], rows: str, project: Project) -> list[Ints]:
    """Read integer columns as text, which spares a Python object for each of millions of rows."""
    joined = ", ".join(f"group_concat({name}, ' ')" for name in names)
    texts = db.execute(f"SELECT {joined} FROM {rows}", project.ids).fetchone()
    return [np.fromstring(text or "", dtype=np.int64, sep=" ") for text in texts]


def _places(ids: Ints, wanted: Ints) -> Ints:
    """Return where in `ids` each of `wanted` is, or -1."""
    if not len(ids):
        return np.full(len(wanted), -1)
    order = np.argsort(ids)
    found = order[np.searchsorted(ids[order], wanted).clip(max=len(ids) - 1)]
    return np.where(ids[found] == wanted, found, -1)
