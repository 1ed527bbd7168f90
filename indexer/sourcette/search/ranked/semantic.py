"""How near in meaning each file's path is to a question."""

import sqlite3
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sourcette.core.reporter import Reporter
from sourcette.core.settings import load_settings
from sourcette.search.embeddings.encoders import Encoder, encoder_at_hand
from sourcette.search.embeddings.models import FALLBACK, Model
from sourcette.search.embeddings.vectors import Matrix, load_matrix
from sourcette.search.ranked.corpus import Corpus
from sourcette.store.cache import Snapshot

_Placed = tuple[Matrix, NDArray[np.intp]]
"""A project's vectors, and the document of each."""


@dataclass(frozen=True)
class Space:
    """One model's vectors of a corpus. It needs no connection, so any thread may use it."""

    model: str
    encoder: Encoder
    matrices: list[_Placed]
    documents: int

    def cosines(self, text: str) -> NDArray[np.float64]:
        """Return each document's cosine with `text`, or NaN if it has no vector."""
        [vector] = self.encoder([text])
        cosines = np.full(self.documents + 1, np.nan)  # The last is for files that are not ranked.
        for matrix, numbers in self.matrices:
            if matrix.vectors.shape[1] == len(vector):
                cosines[numbers] = matrix.cosines(vector)
        return cosines[:-1]


def usable_space(snapshot: Snapshot, corpus: Corpus, reporter: Reporter) -> Space | None:
    """Cosines of two models do not compare, so only one is used: the user's own if it is there."""
    stored = snapshot.once(_stored_models, corpus)
    if not stored:
        return None
    model = Model.chosen(load_settings())
    for name in sorted(stored, key=lambda name: name == FALLBACK):
        if encoder := encoder_at_hand(name, model):
            matrices = (snapshot.once(load_matrix, project) for project in stored[name])
            placed = [snapshot.once(_place, corpus, matrix) for matrix in matrices if matrix]
            return Space(name, encoder, placed, len(corpus.files))
        own = name == model.name
        remedy = "`sourcette index` fetches it" if own else "it is not your embedding_model"
        reporter.notice(f"ranking without the vectors of {name}; {remedy}")
    return None


def _place(db: sqlite3.Connection, corpus: Corpus, matrix: Matrix) -> _Placed:
    return matrix, corpus.numbers(matrix.files)


def _stored_models(db: sqlite3.Connection, corpus: Corpus) -> dict[str, list[str]]:
    sql = "SELECT model FROM embeddings WHERE project = ? LIMIT 1"
    users: dict[str, list[str]] = {}
    for project in corpus.projects:
        for (model,) in db.execute(sql, (project.name,)):
            users.setdefault(model, []).append(project.name)
    return users
