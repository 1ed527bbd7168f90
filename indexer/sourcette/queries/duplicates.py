"""Near-duplicate files, from their sketches."""

import math
import sqlite3
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.metrics.pairwise import linear_kernel
from sklearn.preprocessing import MultiLabelBinarizer

from sourcette.core.errors import SourcetteError
from sourcette.queries.analysis import Rows
from sourcette.store.projects import Project

_BLOCK = 500


def near_duplicates(db: sqlite3.Connection, project: Project, least: float) -> Rows:
    """Return pairs of files, most alike first.

    Of files with the same sketch, the first stands for all: a thousand copies are 999 rows.
    """
    if not 0 < least <= 1:
        raise SourcetteError(f"similarity must be above 0 and at most 1, not {least}")
    copies: dict[bytes, list[tuple[str, int]]] = {}
    for hashes, path, lines in db.execute(
        "SELECT hashes, path, coalesce(lines, 0) FROM _sketches JOIN files ON id = file"
        " WHERE file BETWEEN ? AND ? AND NOT is_generated ORDER BY path",
        project.ids,
    ):
        copies.setdefault(hashes, []).append((path, lines))
    groups = list(copies.values())
    pairs = [(first, other, 1.0) for first, *others in groups for other in others]
    sketches = [np.frombuffer(hashes, "<u4").tolist() for hashes in copies]
    pairs += [(groups[a][0], groups[b][0], share) for a, b, share in _alike(sketches, least)]
    rows = [
        (path, other, share, min(lines, other_lines))
        for (path, lines), (other, other_lines), share in pairs
    ]
    return sorted(rows, key=lambda row: (-row[2], -row[3], row[0], row[1]))


def _alike(sketches: list[list[int]], least: float) -> Iterator[tuple[int, int, float]]:
    """Yield the pairs that share at least `least` of the larger sketch."""
    if len(sketches) < 2:
        return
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
    hashes, inverse, spread = np.unique(
        np.concatenate(sketches), return_inverse=True, return_counts=True
    )
    ranks = spread[inverse] * len(hashes) + inverse
    chosen = []
    for own in np.split(ranks, np.cumsum([len(sketch) for sketch in sketches])[:-1]):
        chosen.append(np.sort(own)[: len(own) - math.ceil(least * len(own) - 1e-9) + 1].tolist())
    return MultiLabelBinarizer(sparse_output=True).fit_transform(chosen).astype(np.float32)
