"""The stored vectors as matrices, and the files nearest to one.

A `Matrix` has a row for each file of a project. `load_matrix` gives that of the paths, and
`content_matrix` one in which each file's definitions count too.
"""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from sourcette.core.errors import SourcetteError
from sourcette.core.strings.folded_words import changes
from sourcette.store.cache import Snapshot
from sourcette.store.projects import list_projects

if TYPE_CHECKING:
    import polars as pl

_FETCH = 2048
_PATH_SHARE = 0.3
"""Of a file's content vector, if it has definitions with vectors."""


@dataclass(frozen=True, eq=False)
class Matrix:
    """One project's vectors, in order of path. They all come from one model."""

    model: str
    paths: list[str]
    files: NDArray[np.int64]
    vectors: NDArray[np.float32]
    lengths: NDArray[np.float32]
    """Ours are 1, but imported vectors need not be."""

    def cosines(self, direction: NDArray[np.float32]) -> NDArray[np.float32]:
        # Row by row: a matrix product wakes threads, and its last digits depend on a row's place.
        return np.asarray(np.nan_to_num(np.vecdot(self.vectors, direction) / self.lengths))


@dataclass(frozen=True, eq=False)
class DefinitionMatrix:
    """The unit vectors of one project's definitions, in order of path and line."""

    nodes: NDArray[np.int64]
    files: NDArray[np.int64]
    lines: NDArray[np.int64]
    """The length of each."""
    vectors: NDArray[np.float32]


def quantized(vector: NDArray[np.float32]) -> bytes:
    """Return a vector as `_definition_vectors` stores it, in a quarter of the space."""
    scaled = vector * (127 / max(float(np.abs(vector).max()), 1e-12))
    return scaled.round().astype(np.int8).tobytes()


def load_definitions(db: sqlite3.Connection, project: str, dimensions: int) -> DefinitionMatrix:
    [owner] = list_projects(db, project)
    rows = db.execute(
        "SELECT node, file, max(1, coalesce(end_line - line + 1, 1)), vector"
        " FROM _definition_vectors CROSS JOIN nodes ON id = node"
        " WHERE node BETWEEN ? AND ? AND length(vector) = ? AND typeof(vector) = 'blob'"
        " AND file IS NOT NULL ORDER BY path, line, qualified_name, kind",
        (*owner.ids, dimensions),
    ).fetchall()
    nodes, files, lines = (np.array([row[n] for row in rows], np.int64) for n in range(3))
    packed = b"".join([row[3] for row in rows])
    vectors = unit(np.frombuffer(packed, np.int8).reshape(-1, dimensions).astype(np.float32))
    return DefinitionMatrix(nodes, files, lines, vectors)


def _lengths(vectors: NDArray[np.floating]) -> NDArray[np.float32]:
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)).clip(min=1e-12), np.float32)


def unit(vectors: NDArray[np.floating]) -> NDArray[np.float32]:
    return np.asarray(vectors / _lengths(vectors)[:, None], np.float32)


def content_matrix(snapshot: Snapshot, project: str) -> Matrix | None:
    """Return, for each file, a blend of its path's vector and the mean of its definitions'."""
    paths = snapshot.once(load_matrix, project)
    if paths is None:
        return None
    definitions = snapshot.once(load_definitions, project, paths.vectors.shape[1])
    return snapshot.once(_blend, paths, definitions) if len(definitions.nodes) else paths


def _blend(db: sqlite3.Connection, paths: Matrix, definitions: DefinitionMatrix) -> Matrix:
    starts = np.flatnonzero(changes(definitions.files))
    means = unit(np.add.reduceat(definitions.vectors, starts))
    files = definitions.files[starts]
    _, rows, described = np.intersect1d(paths.files, files, return_indices=True)
    vectors = unit(paths.vectors)
    vectors[rows] = unit(_PATH_SHARE * vectors[rows] + (1 - _PATH_SHARE) * means[described])
    return replace(paths, vectors=vectors, lengths=np.ones(len(vectors), np.float32))


def load_matrix(db: sqlite3.Connection, project: str) -> Matrix | None:
    first = "SELECT model, length(vector) FROM embeddings WHERE project = ? AND length(vector) > 3"
    model, size = db.execute(first, (project,)).fetchone() or (None, 0)
    if model is None or size % 4:
        return None
    (count,) = db.execute(
        "SELECT count(*) FROM embeddings WHERE project = ?", (project,)
    ).fetchone()
    cursor = db.execute(
        "SELECT path, id, vector FROM embeddings CROSS JOIN files USING (project, path)"
        " WHERE project = ? AND model = ? AND length(vector) = ? AND typeof(vector) = 'blob'"
        " AND kind = 'file' ORDER BY path",
        (project, model, size),
    )
    vectors = np.empty((count, size // 4), np.float32)
    paths: list[str] = []
    files: list[int] = []
    while rows := cursor.fetchmany(_FETCH):
        some_paths, some_files, blobs = zip(*rows, strict=True)
        piece = np.frombuffer(b"".join(blobs), "<f4").reshape(len(rows), -1)
        vectors[len(paths) : len(paths) + len(rows)] = piece
        paths += some_paths
        files += some_files
    vectors = vectors[: len(paths)]
    if not paths:
        return None
    return Matrix(model, paths, np.array(files, np.int64), vectors, _lengths(vectors))


def best(scores: NDArray[np.floating], count: int) -> NDArray[np.intp]:
    """Return the places of the `count` highest scores, and of any that tie with the last."""
    if count >= len(scores):
        return np.arange(len(scores))
    return np.flatnonzero(scores >= np.partition(scores, -count)[-count])


def nearest(
    snapshot: Snapshot, project: str | None, path: str, limit: int
) -> list[tuple[str, str, float]]:
    """Return the files of its own project whose content is nearest to that of `path`."""
    sql = "SELECT 1 FROM files WHERE project = ? AND path = ?"
    names = [owner.name for owner in list_projects(snapshot.db, project)]
    owners = [name for name in names if snapshot.db.execute(sql, (name, path)).fetchone()]
    if not owners:
        raise SourcetteError(f"{path} is not in the index; `sourcette files` lists what is")
    if len(owners) > 1:
        raise SourcetteError(f"{path} is in several projects ({', '.join(owners)}); name one")
    matrix = content_matrix(snapshot, owners[0])
    if matrix is None or path not in matrix.paths:
        return []
    own = matrix.paths.index(path)
    scores = matrix.cosines(matrix.vectors[own] / matrix.lengths[own])
    rows = sorted(best(scores, limit + 1).tolist(), key=lambda row: -scores[row])
    others = [row for row in rows if row != own][:limit]
    return [(owners[0], matrix.paths[row], round(float(scores[row]), 5)) for row in others]


def vector_frame(snapshot: Snapshot, projects: Sequence[str], *, content: bool) -> "pl.DataFrame":
    import polars as pl

    def load(name: str) -> Matrix | None:
        return content_matrix(snapshot, name) if content else snapshot.once(load_matrix, name)

    found = {name: matrix for name in projects if (matrix := load(name))}
    if len({(matrix.model, matrix.vectors.shape[1]) for matrix in found.values()}) > 1:
        models = ", ".join(sorted({matrix.model for matrix in found.values()}))
        raise SourcetteError(f"vectors of different models ({models}) do not mix; name a project")
    texts = dict.fromkeys(("project", "path", "model"), pl.String)
    rows = [(name, path, matrix.model) for name, matrix in found.items() for path in matrix.paths]
    vectors = np.concatenate(
        [m.vectors for m in found.values()] or [np.zeros((0, 384), np.float32)]
    )
    return pl.DataFrame(rows, texts, orient="row").with_columns(pl.Series("vector", vectors))
