"""The files that may answer a question, with the features by which they are ranked.

A feature is an array with an item for each candidate. Those that need a file's text are worked
out last, and only for the files that the others rank highest.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sourcette.core.reporter import Reporter
from sourcette.search.embeddings.vectors import best
from sourcette.search.ranked import weights
from sourcette.search.ranked.commits import Commits
from sourcette.search.ranked.lexical import Scorer, Scores, relative
from sourcette.search.ranked.passages import FileMatch, Passage, PassageFinder
from sourcette.search.ranked.path_likeness import path_likeness
from sourcette.search.ranked.postings.corpus import Corpus
from sourcette.search.ranked.postings.terms import Field
from sourcette.search.ranked.question import Question
from sourcette.search.ranked.semantic import Comparison
from sourcette.store.cache import Snapshot
from sourcette.store.selection import FileFilter
from sourcette.store.source_code import IS_SOURCE
from sourcette.store.value_lists import AMONG, listed

_DEPTH = 100
"""How many files each kind of evidence proposes, at the least."""
_LEAST_COSINE = 0.3
"""Below this, a vector alone is no reason to list a file."""
_WORDS_FLOOR = 0.02
_BEST_MATCHES = 15
"""How many files pass on some of their score to those that they use or are used by."""
_FILES_READ = 16


class File(NamedTuple):
    id: int
    project: str
    path: str
    pagerank: float
    """As a multiple of the project's mean."""
    is_source: bool


class Candidates:
    def __init__(
        self,
        snapshot: Snapshot,
        question: Question,
        chosen: FileFilter,
        limit: int,
        reporter: Reporter,
        *,
        use_history: bool = True,
    ) -> None:
        self._snapshot, self.question = snapshot, question
        self._corpus = corpus = snapshot.once(Corpus, chosen.project)
        with ThreadPoolExecutor(1) as thread:
            comparison = None
            if question.words:
                comparison = Comparison(thread, snapshot, corpus, question.text, reporter)
            self.evidence = Scorer(snapshot.db, corpus, question).evidence()
            self._allowed = corpus.passing(snapshot.db, chosen)
            self._commits = self._load_commits() if use_history else None
            history = self._commits.features(self.evidence, self._allowed) if self._commits else {}
        self.cosines = comparison.result() if comparison else None

        self.files = self._describe(self._proposals(history, max(_DEPTH, limit)))
        self.documents = corpus.numbers(np.array([file.id for file in self.files], np.int64))
        self._matches: dict[int, FileMatch] = {}
        self.features = {name: values[self.documents] for name, values in history.items()}
        if self.files:
            self.features |= self._text_features() | self._model_features()
        if self.files and question.is_phrase:
            self.features |= self._graph_features()
            self._read_best()

    def scores(self) -> Scores:
        """Return the log odds of each candidate, less some constant."""
        if not self.question.is_phrase:
            return self._weighed(weights.NAME_WEIGHTS)
        sets, model = weights.fitted(), self.cosines is not None
        scores = self._weighed(sets[weights.set_name(history=False, model=model)])
        if self._commits and (known := self._commits.has_history[self.documents]).any():
            # History reorders the files that have it, but gives them no lead over other projects.
            informed = self._weighed(sets[weights.set_name(history=True, model=model)])[known]
            scores[known] = informed - informed.max() + scores[known].max()
        return scores

    def best_first(self, scores: Scores) -> list[int]:
        """Return the places of the candidates by falling score. Ties stay in order of path."""
        places: list[int] = np.argsort(-scores.round(6), kind="stable").tolist()
        return places

    def passages(self, place: int) -> list[Passage]:
        return self._match(place).passages

    def path_likeness(self) -> Scores:
        """Return how surely the question is the path of each candidate, from 0 to 2."""
        spelled = path_likeness(self.question, [file.path for file in self.files])
        return np.maximum(spelled, self.evidence.named[self.documents])

    def confidence(self) -> float:
        """Return how well, from 0 to 1, the best file has the question's words."""
        best_score = (self.evidence.scores * self._allowed).max()
        return float(min(1, best_score / (self.evidence.ceiling or 1)))

    @cached_property
    def _finder(self) -> PassageFinder:
        terms: dict[bytes, float] = {}
        for word in self.evidence.words:
            for term, weight in word.terms.items():
                # Where there is history, it knows better than the code which words matter.
                factor = self._commits.tellingness(word) / word.idf if self._commits else 1
                terms.setdefault(term, weight * factor)
        return PassageFinder(self._snapshot, self._corpus.projects, self.question, terms)

    def _match(self, place: int) -> FileMatch:
        if place not in self._matches:
            file = self.files[place]
            cosines = self.cosines.in_document(self.documents[place]) if self.cosines else {}
            self._matches[place] = self._finder.match(file.id, file.project, file.path, cosines)
        return self._matches[place]

    def _weighed(self, feature_weights: weights.Weights) -> Scores:
        scores = np.zeros(len(self.files))
        for name, weight in feature_weights.items():
            if name in self.features:
                scores += weight * self.features[name]
        return scores

    def _load_commits(self) -> Commits | None:
        if not self.question.is_phrase:
            return None
        commits = self._snapshot.once(Commits, self._corpus)
        return commits if commits.has_history.any() else None

    def _proposals(self, history: dict[str, Scores], depth: int) -> NDArray[np.intp]:
        evidence = self.evidence
        orders = [evidence.scores]
        if self.question.is_path:
            orders.append(evidence.in_path / (10 + self._corpus.lengths[Field.PATH]))
        if self.cosines:
            near = np.nan_to_num(self.cosines.best) * np.sqrt(evidence.priors)
            orders.append(near - _LEAST_COSINE)
        if history:
            orders += [history["like_commits"], history["telling_words"]]
        is_proposed = (evidence.named > 0) & self._allowed
        for scores in orders:
            places = np.flatnonzero((scores > 0) & self._allowed)
            is_proposed[places[best(scores[places].round(9), depth)]] = True
        return np.flatnonzero(is_proposed)

    def _describe(self, documents: NDArray[np.intp]) -> list[File]:
        """Return those of the documents' files that are still there, in order of path."""
        rows = self._snapshot.db.execute(
            "SELECT f.id, f.project, f.path, coalesce(f.pagerank * (SELECT total_files FROM files"
            f" WHERE project = f.project AND path = '.'), 0), coalesce({IS_SOURCE}, 0)"
            " FROM json_each(?) CROSS JOIN files f ON f.id = value ORDER BY f.project, f.path",
            (listed(self._corpus.files[documents].tolist()),),
        )
        return list(map(File._make, rows))

    def _text_features(self) -> dict[str, Scores]:
        evidence, documents = self.evidence, self.documents
        words = relative(evidence.scores[documents])
        lengths = self._corpus.lengths
        return {
            # For a name no other evidence can make up for few words, so they need no floor.
            "words": np.log(words + (_WORDS_FLOOR if self.question.is_phrase else 1e-4)),
            "words_share": words,
            "coverage": evidence.coverage[documents],
            "in_names": evidence.in_names[documents],
            "role": np.log(evidence.priors[documents]),
            "is_source": np.array([file.is_source for file in self.files], np.float64),
            "has_definitions": (lengths[Field.NAMES][documents] > 0).astype(np.float64),
            "pagerank": np.log1p([file.pagerank for file in self.files]),
        }

    def _model_features(self) -> dict[str, Scores]:
        if self.cosines is None:
            return {}
        return {
            "path_cosine": _filled(self.cosines.of_path[self.documents]),
            "best_cosine": _filled(self.cosines.best[self.documents]),
            "pooled_cosine": _filled(self.cosines.pooled[self.documents]),
        }

    def _graph_features(self) -> dict[str, Scores]:
        """Return how well the best file that each one uses matches, and the best that uses it."""
        share = self.features["words_share"]
        places = {file.id: place for place, file in enumerate(self.files)}
        matches = listed([self.files[p].id for p in self.best_first(share)[:_BEST_MATCHES]])
        features = {}
        for name, own, other in (
            ("uses_match", "source", "target"),
            ("used_by_match", "target", "source"),
        ):
            features[name] = values = np.zeros(len(self.files))
            for file, match in self._snapshot.db.execute(
                f"SELECT {own}_id, {other}_id FROM _uses"
                f" WHERE {other}_id {AMONG} AND +{own}_id {AMONG}",
                (matches, listed(places)),
            ):
                values[places[file]] = max(values[places[file]], share[places[match]] ** 2)
        return features

    def _read_best(self) -> None:
        """Read the files that score highest so far, and add the features that only that gives."""
        places = self.best_first(self.scores())[:_FILES_READ]
        matches = [self._match(place) for place in places]
        found = {
            "pairs": _phrase_scores([match.pairs for match in matches]),
            "identifiers": _phrase_scores([match.identifiers for match in matches]),
            "nearness": relative(np.array([match.nearness for match in matches])),
            "best_line": relative(_highest(matches, "line")),
            "best_name": relative(_highest(matches, "name")),
            "defines_asked": _highest(matches, "asked"),
        }
        for name, values in found.items():
            # A file that was not read is taken to be like the poorer of those that were.
            self.features[name] = np.full(len(self.files), np.sort(values)[len(values) // 4])
            self.features[name][places] = values


def _highest(matches: list[FileMatch], feature: str) -> Scores:
    """Return the highest value of a feature among the passages of each file."""
    values = ([each.features.get(feature, 0) for each in match.passages] for match in matches)
    return np.array([max(own, default=0) for own in values], np.float64)


def _phrase_scores(counts: list[list[int]]) -> Scores:
    """Score files by their count of each phrase. One that few of them have weighs more."""
    table = np.array(counts, np.float64)
    rarity = np.log((len(table) + 1) / (np.count_nonzero(table, axis=0) + 0.5))
    return np.asarray(np.log1p(table / (table + 1) @ rarity))


def _filled(values: Scores) -> Scores:
    """Return `values` with the median in place of each NaN: a file that has no vector yet."""
    known = np.sort(values[~np.isnan(values)])
    return np.nan_to_num(values, nan=known[len(known) // 2] if len(known) else 0)
