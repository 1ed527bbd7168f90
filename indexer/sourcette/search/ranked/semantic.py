"""Semantic evidence: how near the vectors of each file and its definitions are to a question's."""

import sqlite3
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sourcette.core.reporter import Reporter
from sourcette.core.settings import load_settings
from sourcette.core.strings.words import words
from sourcette.search.embeddings.encoders import Network, network_at_hand
from sourcette.search.embeddings.models import FALLBACK, Model
from sourcette.search.embeddings.vectors import (
    DefinitionMatrix,
    Matrix,
    load_definitions,
    load_matrix,
)
from sourcette.search.ranked.postings.corpus import Corpus
from sourcette.store.cache import Snapshot

_SHARPNESS = 20
"""In pooling, a definition counts e times as much for each 1 / _SHARPNESS that it is nearer."""
_MOST_LINES = 200
_PATH_AS_LINES = 25


class _ProjectVectors(NamedTuple):
    paths: Matrix
    path_documents: NDArray[np.intp]
    definitions: DefinitionMatrix
    definition_documents: NDArray[np.intp]


@dataclass(frozen=True)
class Cosines:
    """The first three have an item for each document, which is NaN if it has no vector."""

    of_path: NDArray[np.float64]
    best: NDArray[np.float64]
    """The highest among the file's path and definitions."""
    pooled: NDArray[np.float64]
    """A soft maximum of those, which is higher if many or long definitions are near."""
    documents: NDArray[np.intp]
    nodes: NDArray[np.int64]
    of_nodes: NDArray[np.float64]

    def in_document(self, document: int) -> dict[int, float]:
        """Return the cosine of each of a file's definitions that has a vector."""
        own = self.documents == document
        return dict(zip(self.nodes[own].tolist(), self.of_nodes[own].tolist(), strict=True))


@dataclass(frozen=True)
class Space:
    """One model's vectors of a corpus. It needs no connection, so any thread may use it."""

    network: Network
    projects: list[_ProjectVectors]
    documents: int

    def cosines(self, text: str) -> Cosines | None:
        """Return None if the model can make nothing of `text`, as of one in a script it lacks."""
        # A number, such as an issue's, means nothing to the model and only blurs the rest.
        known = [word for word in words(text) if not word.isdigit() and self.network.knows(word)]
        if not known:
            return None
        [vector] = self.network([" ".join(known)])
        fitting = [each for each in self.projects if each.paths.vectors.shape[1] == len(vector)]
        of_path = np.full(self.documents + 1, np.nan)  # The last is for files that are not ranked.
        pooled = np.zeros(self.documents + 1)
        documents, nodes = [np.zeros(0, np.intp)], [np.zeros(0, np.int64)]
        of_nodes = [np.zeros(0)]
        for each in fitting:
            of_path[each.path_documents] = each.paths.cosines(vector)
            documents.append(each.definition_documents)
            nodes.append(each.definitions.nodes)
            of_nodes.append(np.vecdot(each.definitions.vectors, vector).astype(np.float64))
            np.add.at(pooled, documents[-1], _mass(of_nodes[-1], each.definitions.lines))
        owners, cosines = np.concatenate(documents), np.concatenate(of_nodes)
        best = of_path.copy()
        np.fmax.at(best, owners, cosines)
        pooled = np.log(pooled + _mass(of_path, _PATH_AS_LINES)) / _SHARPNESS
        return Cosines(of_path[:-1], best[:-1], pooled[:-1], owners, np.concatenate(nodes), cosines)


def _mass(cosines: NDArray[np.float64], lines: NDArray[np.int64] | int) -> NDArray[np.float64]:
    return np.asarray(np.exp(_SHARPNESS * cosines) * np.sqrt(np.minimum(lines, _MOST_LINES)))


def usable_space(snapshot: Snapshot, corpus: Corpus, reporter: Reporter) -> Space | None:
    """Cosines of two models do not compare, so only the vectors of the user's own are used.

    Those of the fallback know no more than the words do.
    """
    stored = snapshot.once(_stored_models, corpus)
    if not stored:
        return None
    model = Model.chosen(load_settings())
    for name, projects in stored.items():
        if network := network_at_hand(name, model):
            loaded = (_project_vectors(snapshot, corpus, project) for project in projects)
            return Space(network, [each for each in loaded if each], len(corpus.files))
        own = name == model.name
        remedy = "`sourcette index` fetches it" if own else "it is not your embedding_model"
        reporter.notice(f"ranking without the vectors of {name}; {remedy}")
    return None


def _project_vectors(snapshot: Snapshot, corpus: Corpus, project: str) -> _ProjectVectors | None:
    paths = snapshot.once(load_matrix, project)
    if paths is None:
        return None
    definitions = snapshot.once(load_definitions, project, paths.vectors.shape[1])
    return snapshot.once(_place, corpus, paths, definitions)


def _place(
    db: sqlite3.Connection, corpus: Corpus, paths: Matrix, definitions: DefinitionMatrix
) -> _ProjectVectors:
    documents = corpus.numbers(paths.files), corpus.numbers(definitions.files)
    return _ProjectVectors(paths, documents[0], definitions, documents[1])


def _stored_models(db: sqlite3.Connection, corpus: Corpus) -> dict[str, list[str]]:
    sql = "SELECT model FROM embeddings WHERE project = ? LIMIT 1"
    users: dict[str, list[str]] = {}
    for project in corpus.projects:
        for (model,) in db.execute(sql, (project.name,)):
            if model != FALLBACK:
                users.setdefault(model, []).append(project.name)
    return users
