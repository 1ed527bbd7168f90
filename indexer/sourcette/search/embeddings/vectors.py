"""The stored vectors as matrices, and the files nearest to one."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from sourcette.core.errors import SourcetteError
from sourcette.store.cache import Snapshot
from sourcette.store.projects import list_projects

if TYPE_CHECKING:
    import polars as pl

_FETCH = 2048


@dataclass(frozen=True, eq=False)
class Matrix:
    """One project's vectors, in order of path. They all come from one model."""

    model: str
    paths: list[str]
    files: NDArray[np.int64]
    vectors: NDArray[np.float32]
    lengths: NDArray[np.float32]
    """Ours are 1, but imported vectors need not be."""

    def cosines(self, unit: NDArray[np.float32]) -> NDArray[np.float32]:
        # Row by row: a matrix product wakes threads, and its last digits depend on a row's place.
        return np.asarray(np.nan_to_num(np.vecdot(self.vectors, unit) / self.lengths))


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
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors)).clip(min=1e-12)
    return Matrix(model, paths, np.array(files, np.int64), vectors, lengths) if paths else None


def best(scores: NDArray[np.floating], count: int) -> NDArray[np.intp]:
    """Return the places of the `count` highest scores, and of any that tie with the last."""
    if count >= len(scores):
        return np.arange(len(scores))
    return np.flatnonzero(scores >= np.partition(scores, -count)[-count])


def nearest(
    snapshot: Snapshot, project: str | None, path: str, limit: int
) -> list[tuple[str, str, float]]:
    """Return the files of its own project whose vectors are nearest to that of `path`."""
    sql = "SELECT 1 FROM files WHERE project = ? AND path = ?"
    names = [owner.name for owner in list_projects(snapshot.db, project)]
    owners = [name for name in names if snapshot.db.execute(sql, (name, path)).fetchone()]
    if not owners:
        raise SourcetteError(f"{path} is not in the index; `sourcette files` lists what is")
    if len(owners) > 1:
        raise SourcetteError(f"{path} is in several projects ({', '.join(owners)}); name one")
    matrix = snapshot.once(load_matrix, owners[0])
    if matrix is None or path not in matrix.paths:
        return []
    own = matrix.paths.index(path)
    scores = matrix.cosines(matrix.vectors[own] / matrix.lengths[own])
    rows = sorted(best(scores, limit + 1).tolist(), key=lambda row: -scores[row])
    others = [row for row in rows if row != own][:limit]
    return [(owners[0], matrix.paths[row], round(float(scores[row]), 5)) for row in others]


def vector_frame(snapshot: Snapshot, projects: Sequence[str]) -> "pl.DataFrame":
    import polars as pl

    found = {name: matrix for name in projects if (matrix := snapshot.once(load_matrix, name))}
    if len({(matrix.model, matrix.vectors.shape[1]) for matrix in found.values()}) > 1:
        models = ", ".join(sorted({matrix.model for matrix in found.values()}))
        raise SourcetteError(f"vectors of different models ({models}) do not mix; name a project")
    texts = dict.fromkeys(("project", "path", "model"), pl.String)
    rows = [(name, path, matrix.model) for name, matrix in found.items() for path in matrix.paths]
    vectors = np.concatenate(
        [m.vectors for m in found.values()] or [np.zeros((0, 384), np.float32)]
    )
    return pl.DataFrame(rows, texts, orient="row").with_columns(pl.Series("vector", vectors))
