"""Semantic evidence: how near the vectors of each file and its definitions are to a question's."""

import sqlite3
from concurrent.futures import Executor, Future
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sourcette.core.record import Record
from sourcette.core.reporter import Reporter
from sourcette.core.settings import load_settings
from sourcette.core.strings.words import words
from sourcette.search.embeddings.encoders import Network, Vectors, network_at_hand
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


class Cosines(Record):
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


class _Work(Record):
    model: str
    network: Future[Network | None]
    cosines: Future[Cosines | None]


class Comparison:
    """A question being compared with the vectors on another `thread`, while the caller works on.

    Loading the network, running it and multiplying the matrix all leave the interpreter free.
    Cosines of two models do not compare, so only the vectors of the user's own are used. Those of
    the fallback know no more than the words do.
    """

    def __init__(
        self, thread: Executor, snapshot: Snapshot, corpus: Corpus, text: str, reporter: Reporter
    ) -> None:
        self._reporter = reporter
        self._work: _Work | None = None
        stored = snapshot.once(_stored_models, corpus)
        if not stored:
            return
        model = Model.chosen(load_settings())
        for name in stored:
            if name != model.name:
                self._do_without(name, "it is not your embedding_model")
        if model.name in stored:
            network = thread.submit(network_at_hand, model.name, model)
            loaded = (_project_vectors(snapshot, corpus, each) for each in stored[model.name])
            projects = [each for each in loaded if each]
            cosines = thread.submit(_compare, network, text, projects, len(corpus.files))
            self._work = _Work(model.name, network, cosines)

    def result(self) -> Cosines | None:
        """Return None if there is no model, or it can make nothing of the question's script."""
        if self._work is None:
            return None
        if self._work.network.result() is None:
            self._do_without(self._work.model, "`sourcette index` fetches it")
        return self._work.cosines.result()

    def _do_without(self, name: str, remedy: str) -> None:
        self._reporter.notice(f"ranking without the vectors of {name}; {remedy}")


def _compare(
    loading: Future[Network | None], text: str, projects: list[_ProjectVectors], documents: int
) -> Cosines | None:
    network = loading.result()
    vector = _question_vector(network, text) if network else None
    return None if vector is None else _cosines(vector, projects, documents)


def _question_vector(network: Network, text: str) -> Vectors | None:
    # A number, such as an issue's, means nothing to the model and only blurs the rest.
    known = [word for word in words(text) if not word.isdigit() and network.knows(word)]
    return network([" ".join(known)])[0] if known else None


def _cosines(vector: Vectors, projects: list[_ProjectVectors], count: int) -> Cosines:
    """Compare a vector with those of `projects`, which have `count` documents in all."""
    fitting = [each for each in projects if each.paths.vectors.shape[1] == len(vector)]
    of_path = np.full(count + 1, np.nan)  # The last is for files that are not ranked.
    pooled = np.zeros(count + 1)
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
