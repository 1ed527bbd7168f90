"""Groups of files that are nearly the same, from their sketches (`stages/analysis/sketches.py`).

A row is two files that are alike. A group of n files has the n - 1 rows that join them most
closely, so a thousand copies are 999 rows rather than half a million. Migrations are left
out: they are all much alike, and one that has run must not be changed. So are short templates,
which share little but the markup that each of them needs.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from sqlite3 import Connection
from typing import Any, NamedTuple

from sourcette.core.errors import SourcetteError
from sourcette.core.kinds.entry_points import MIGRATION, entry_kind
from sourcette.core.table import Table
from sourcette.queries.asking import needs, per_project
from sourcette.queries.findings.borrowed import borrowed_folders, borrowed_notices
from sourcette.queries.findings.suites import TEMPLATES
from sourcette.store.projects import Project
from sourcette.store.source_code import IS_SOURCE

_COLUMNS = {"path": str, "other": str, "similarity": float, "lines": int, "group": int, "size": int}
_TEMPLATE_FOLDER = re.compile(r"(^|/)(templates?|views)/.*\.(php|phtml)$", re.IGNORECASE)
_SHORTEST_TEMPLATE = 20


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
    return per_project(projects, _COLUMNS, rows, notices + borrowed_notices(db, projects))


def _pairs(db: Connection, project: Project, least: float) -> list[_Pair]:
    """Return the pairs that are alike enough. The first of a sketch stands for its copies."""
    copies: dict[bytes, list[str]] = {}
    lines: dict[str, int] = {}
    borrowed = borrowed_folders(db, project)
    for hashes, path, language, length in db.execute(
        "SELECT hashes, path, language, coalesce(code_lines, lines, 0) FROM _sketches"
        f" JOIN files ON id = file WHERE file BETWEEN ? AND ? AND {IS_SOURCE} ORDER BY path",
        project.ids,
    ):
        is_template = language in TEMPLATES or _TEMPLATE_FOLDER.search(path)
        is_short_template = is_template and length < _SHORTEST_TEMPLATE
        if not (entry_kind(path) == MIGRATION or is_short_template or path.startswith(borrowed)):
            copies.setdefault(hashes, []).append(path)
            lines[path] = length
    firsts = [paths[0] for paths in copies.values()]
    found = [(first, other, 1.0) for first, *others in copies.values() for other in others]
    found += [(firsts[a], firsts[b], share) for a, b, share in _alike(list(copies), least)]
    return [_Pair(a, b, share, min(lines[a], lines[b])) for a, b, share in found]


def _groups(pairs: list[_Pair]) -> list[list[_Pair]]:
    """Return for each connected group its closest pairs that join it, by Kruskal's algorithm."""
    leaders: dict[str, str] = {}

    def leader(path: str) -> str:
        while (above := leaders.setdefault(path, path)) != path:
            leaders[path] = leaders[above]
            path = above
        return path

    joining = []
    for pair in sorted(pairs, key=lambda pair: (-pair.similarity, -pair.lines, pair)):
        one, other = leader(pair.path), leader(pair.other)
        if one != other:
            leaders[other] = one
            joining.append(pair)
    groups = defaultdict(list)
    for pair in joining:
        groups[leader(pair.path)].append(pair)
    return list(groups.values())


def _alike(packed: list[bytes], least: float) -> Iterator[tuple[int, int, float]]:
    """Yield the positions of the pairs that share at least `least` of the larger sketch.

    Two sketches that are alike enough must share one of the few hashes of each that fewest others
    have. So no other pair is compared, and lines that every file has bring no pair together.
    """
    if len(packed) < 2:
        return
    import numpy as np

    sketches = [np.frombuffer(hashes, "<u4") for hashes in packed]
    hashes, inverse, spread = np.unique(
        np.concatenate(sketches), return_inverse=True, return_counts=True
    )
    ranks = spread[inverse] * len(hashes) + inverse
    ends = np.cumsum([len(sketch) for sketch in sketches])
    holders: dict[int, list[int]] = defaultdict(list)
    for position, own in enumerate(np.split(ranks, ends[:-1])):
        may_lack = len(own) - math.ceil(least * len(own) - 1e-9)
        rarest = np.sort(own)[: may_lack + 1].tolist()
        earlier = sorted({other for rank in rarest for other in holders[rank]})
        sketch = set(sketches[position].tolist()) if earlier else set()
        for other in earlier:
            shared = len(sketch.intersection(sketches[other].tolist()))
            share = shared / max(len(own), len(sketches[other]))
            if share >= least:
                yield other, position, share
        for rank in rarest:
            holders[rank].append(position)
