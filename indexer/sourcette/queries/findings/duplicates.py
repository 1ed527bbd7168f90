"""Groups of files that are nearly the same, from their sketches (`stages/analysis/sketches.py`).

A row is two files that are alike. A group of n files has the n - 1 rows that join them most
closely, so a thousand copies are 999 rows rather than half a million.
"""

import math
from collections.abc import Iterator
from sqlite3 import Connection
from typing import Any, NamedTuple

from sourcette.core.errors import SourcetteError
from sourcette.core.table import Table
from sourcette.queries.asking import needs, per_project
from sourcette.store.projects import Project
from sourcette.store.source_code import IS_SOURCE

_BLOCK = 500
_COLUMNS = {"path": str, "other": str, "similarity": float, "lines": int, "group": int, "size": int}


class _Pair(NamedTuple):
    path: str
    other: str
    similarity: float
    lines: int
    """Of code, in the shorter."""


@needs("analysis")
def duplicates(db: Connection, projects: list[Project], similarity: float = 0.8) -> Table:
    """Return the groups of source files that are alike, those that repeat most lines first."""
    if not 0 < similarity <= 1:
        raise SourcetteError(f"similarity must be above 0 and at most 1, not {similarity}")

    def rows(project: Project) -> Iterator[tuple[Any, ...]]:
        groups = _groups(_pairs(db, project, similarity))
        groups.sort(key=lambda pairs: (-sum(p.similarity * p.lines for p in pairs), pairs[0]))
        for number, pairs in enumerate(groups, 1):
            yield from ((*pair, number, len(pairs) + 1) for pair in pairs)

    imported = [project.name for project in projects if not project.root]
    notices = [f"{name} has no source, so its files were not compared" for name in imported]
    return per_project(projects, _COLUMNS, rows, notices)


def _pairs(db: Connection, project: Project, least: float) -> list[_Pair]:
    """Return the pairs that are alike enough. The first of a sketch stands for its copies."""
    copies: dict[bytes, list[str]] = {}
    lines: dict[str, int] = {}
    for hashes, path, length in db.execute(
        "SELECT hashes, path, coalesce(code_lines, lines, 0) FROM _sketches JOIN files ON id = file"
        f" WHERE file BETWEEN ? AND ? AND {IS_SOURCE} ORDER BY path",
        project.ids,
    ):
        copies.setdefault(hashes, []).append(path)
        lines[path] = length
    firsts = [paths[0] for paths in copies.values()]
    found = [(first, other, 1.0) for first, *others in copies.values() for other in others]
    found += [(firsts[a], firsts[b], share) for a, b, share in _alike(list(copies), least)]
    return [_Pair(a, b, share, min(lines[a], lines[b])) for a, b, share in found]


def _groups(pairs: list[_Pair]) -> list[list[_Pair]]:
    """Return for each connected group its closest pairs that join it: a minimum spanning tree."""
    from sourcette.stages.analysis.graphs import igraph

    if not pairs:
        return []
    pairs = sorted(pairs, key=lambda pair: (-pair.similarity, -pair.lines, pair))
    graph = igraph.Graph.TupleList((pair.path, pair.other) for pair in pairs)
    components = graph.connected_components().membership
    groups: dict[int, list[_Pair]] = {}
    for edge in sorted(graph.spanning_tree(list(range(len(pairs))), return_tree=False)):
        groups.setdefault(components[graph.es[edge].source], []).append(pairs[edge])
    return list(groups.values())


def _alike(packed: list[bytes], least: float) -> Iterator[tuple[int, int, float]]:
    """Yield the pairs that share at least `least` of the larger sketch."""
    if len(packed) < 2:
        return
    import numpy as np
    from sklearn.metrics.pairwise import linear_kernel

    sketches = [np.frombuffer(hashes, "<u4").tolist() for hashes in packed]
    rarest = _rarest_hashes(sketches, least)
    for start in range(0, len(sketches), _BLOCK):
        meeting = linear_kernel(rarest[start : start + _BLOCK], rarest, dense_output=False).tocoo()
        later = meeting.col > meeting.row + start
        for a, b in zip((meeting.row[later] + start).tolist(), meeting.col[later], strict=True):
            first, second = sketches[a], sketches[b]
            share = len(set(first).intersection(second)) / max(len(first), len(second))
            if share >= least:
                yield a, int(b), share


def _rarest_hashes(sketches: list[list[int]], least: float) -> Any:
    """Return a sparse matrix of the few hashes of each sketch that fewest others have.

    Two sketches that are alike enough must share one of these, so no other pair need be
    compared, and lines that every file has bring no pair together.
    """
    import numpy as np
    from sklearn.preprocessing import MultiLabelBinarizer

    hashes, inverse, spread = np.unique(
        np.concatenate(sketches), return_inverse=True, return_counts=True
    )
    ranks = spread[inverse] * len(hashes) + inverse
    chosen = []
    for own in np.split(ranks, np.cumsum([len(sketch) for sketch in sketches])[:-1]):
        chosen.append(np.sort(own)[: len(own) - math.ceil(least * len(own) - 1e-9) + 1].tolist())
    return MultiLabelBinarizer(sparse_output=True).fit_transform(chosen).astype(np.float32)
