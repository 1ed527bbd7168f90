"""A project's files and the uses between them, as arrays.

A vertex is a file's place in the list of files, which is in order of path. Edges are sorted by
those numbers. So no result depends on ids, which differ between a soft sync and a rebuild.
"""

import sqlite3
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_128

from sourcette.core.kinds.entry_points import SCRIPT, entry_kind
from sourcette.stages.analysis.folders import ROOT
from sourcette.stages.analysis.graphs import Ints
from sourcette.store.projects import Project
from sourcette.store.source_code import IS_SOURCE

_MARKUP = ("html", "erb", "jinja", "handlebars", "twig", "css", "scss", "sass", "less")
_MOST_SCRIPTS = 0.2
"""If a larger share of the files are scripts, they are what the project is about."""
_FEWEST_APART = 3
"""So many files make a subsystem of their top folder, though nothing in that has an edge."""


class File(NamedTuple):
    id: int
    path: str
    directory: str
    name: str
    is_source: bool
    """Whether it is the project's own code: no test, example, copy or generated file."""
    is_markup: bool
    """It is a template or a style sheet."""


class Uses(NamedTuple):
    """One item of each array for each row of the table `uses`."""

    sources: Ints
    targets: Ints
    type_only: Ints
    deferred: Ints


@dataclass(frozen=True)
class Network:
    files: list[File]
    uses: Uses

    @cached_property
    def fan_in(self) -> Ints:
        """How many files use each file."""
        return np.bincount(self.uses.targets, minlength=len(self.files))

    @cached_property
    def fan_out(self) -> Ints:
        """How many files each file uses."""
        return np.bincount(self.uses.sources, minlength=len(self.files))

    @cached_property
    def degrees(self) -> Ints:
        return self.fan_in + self.fan_out

    def own_code(self) -> "Network":
        """Return the part that is the project's own code, or all if it has none."""
        chosen = np.array([file.is_source for file in self.files], dtype=bool)
        return self._part(chosen) if chosen.any() else self

    def structural_code(self) -> "Network":
        """Return the own code that subsystems are made of: all but scripts and stray files.

        A stray file has no edge, and lies at the root or nearly alone in a top folder.
        """
        code = self.own_code()
        if not len(code.uses.sources):
            return code
        is_script = np.array([entry_kind(file.path) == SCRIPT for file in code.files])
        is_script[code.uses.targets[~is_script[code.uses.sources]]] = False
        if is_script.mean() > _MOST_SCRIPTS:
            is_script[:] = False
        if len((rest := code._part(~is_script)).uses.sources):
            code = rest
        tops = [file.directory.partition("/")[0] for file in code.files]
        linked = {top for top, degree in zip(tops, code.degrees, strict=True) if degree}
        large = {top for top, size in Counter(tops).items() if size >= _FEWEST_APART}
        inhabited = (linked | large) - {ROOT}
        return code._part((code.degrees > 0) | np.array([top in inhabited for top in tops]))

    def where(self, is_wanted: Callable[[File], bool]) -> "Network":
        return self._part(np.array(list(map(is_wanted, self.files)), dtype=bool))

    def _part(self, chosen: NDArray[np.bool_]) -> "Network":
        renumbered = np.cumsum(chosen) - 1
        inside = chosen[self.uses.sources] & chosen[self.uses.targets]
        sources, targets, type_only, deferred = (column[inside] for column in self.uses)
        files = [self.files[vertex] for vertex in np.flatnonzero(chosen).tolist()]
        return Network(files, Uses(renumbered[sources], renumbered[targets], type_only, deferred))

    def digest(self) -> bytes:
        """Return what tells this network from any with other files or other edges."""
        hasher = xxh3_128(repr(self.files).encode())
        hasher.update(self.uses.sources.tobytes() + self.uses.targets.tobytes())
        return hasher.digest()


def load_network(db: sqlite3.Connection, project: Project) -> Network:
    rows = db.execute(
        f"SELECT id, path, directory, name, coalesce({IS_SOURCE}, 0),"
        f" coalesce(language IN {_MARKUP}, 0) FROM files"
        " WHERE project = ? AND +kind = 'file' ORDER BY path",
        (project.name,),
    )
    files = list(map(File._make, rows))
    ids = np.array([file.id for file in files], dtype=np.int64)
    source_ids, target_ids, type_only, deferred = integer_columns(
        db,
        ["source_id", "target_id", "type_only", "deferred"],
        "_uses WHERE source_id BETWEEN ? AND ?",
        project,
    )
    sources, targets = places_in(ids, source_ids), places_in(ids, target_ids)
    between_files = np.flatnonzero((sources >= 0) & (targets >= 0) & (sources != targets))
    order = between_files[np.lexsort((targets[between_files], sources[between_files]))]
    return Network(files, Uses(sources[order], targets[order], type_only[order], deferred[order]))


def integer_columns(
    db: sqlite3.Connection, columns: list[str], rows: str, project: Project
) -> list[Ints]:
    """Return `SELECT columns FROM rows` as arrays. `rows` takes the project's range of ids.

    They are read as text, which spares a Python object for each of millions of rows.
    """
    joined = ", ".join(f"group_concat({column}, ' ')" for column in columns)
    texts = db.execute(f"SELECT {joined} FROM {rows}", project.ids).fetchone()
    return [np.fromstring(text or "", dtype=np.int64, sep=" ") for text in texts]


def places_in(ids: Ints, wanted: Ints) -> Ints:
    """Return where in `ids` each of `wanted` is, or -1."""
    if not len(ids):
        return np.full(len(wanted), -1)
    order = np.argsort(ids)
    found = order[np.searchsorted(ids[order], wanted).clip(max=len(ids) - 1)]
    return np.where(ids[found] == wanted, found, -1)
