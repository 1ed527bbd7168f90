"""Lexical evidence: BM25 over four fields, times what names and roles suggest."""

import math
import sqlite3
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sourcette.core.strings.folded_words import squeeze
from sourcette.search.ranked.postings.corpus import Corpus, Hits
from sourcette.search.ranked.postings.documents import Role
from sourcette.search.ranked.postings.terms import Field, stems
from sourcette.search.ranked.query_expansion import expand, frequency
from sourcette.search.ranked.question import Question

Scores = NDArray[np.float64]


class _Bm25(NamedTuple):
    weight: float
    k1: float
    b: float


_FIELDS = {
    Field.BODY: _Bm25(1.0, 3.0, 0.5),
    Field.NAMES: _Bm25(0.7, 1.2, 0.5),
    Field.PATH: _Bm25(1.3, 1.2, 0.5),
    Field.SUMMARY: _Bm25(0.9, 0.5, 0.0),
}
"""Each field saturates alone, so that a long body cannot drown what the path says."""

_NEWS = (b"changelog", b"releas", b"news")
_PENALTIES: dict[Role, tuple[float, tuple[bytes, ...]]] = {
    Role.TEST: (0.5, (b"test", b"spec", b"selftest")),
    Role.EXAMPLE: (0.5, (b"exampl", b"sampl", b"demo", b"benchmark", b"fixtur")),
    Role.REEXPORT: (0.5, (b"init", b"index", b"export")),
    Role.GENERATED: (0.6, ()),
    Role.VENDORED: (0.7, (b"vendor",)),
    Role.PROSE: (0.7, (b"doc", b"document", b"readm", b"guid", b"manual", b"config", *_NEWS)),
    Role.CHANGELOG: (0.5, _NEWS),
    Role.DATA: (0.5, (b"po", b"imag", b"icon", b"logo")),
}
"""What each role multiplies a score by, unless the question has one of these stems."""

_DEFINES = np.array([0, 1.5, 2.7, 3.0])
"""The bonus for defining a name, by `documents.definition_weight`."""
_OTHER_CASE = 0.6
_SPARE_FOLDERS = 0.3
_BEST_PER_IDF = 12


class WordScores(NamedTuple):
    stem: bytes
    scores: Scores
    """Of each document, for the best expansion of this one word."""
    idf: float
    """0 if no document has the word."""
    terms: dict[bytes, float]
    """The stems that were found for it, corrected ones included, with their weights."""


@dataclass(frozen=True)
class Evidence:
    """Arrays have an item for each document."""

    scores: Scores
    words: list[WordScores]
    coverage: Scores
    """The share of the question's words that a document has, by their weight."""
    in_names: Scores
    """The same for the names of its definitions."""
    ceiling: float
    """About the score of a file that has every word in every field, and defines the name."""
    priors: Scores
    """What roles alone say."""
    named: Scores
    """2 where the question is the whole path, 1 if its end, and less if it has folders to spare."""
    in_path: Scores
    """The weight of the words that the path has, if the question is written like one."""


def idf(having: int, total: int) -> float:
    """Lucene's, which stays above zero when most files have the word, as in small projects."""
    return math.log(1 + (total - having + 0.5) / (having + 0.5))


def relative(scores: Scores) -> Scores:
    """Return `scores` as shares of the highest."""
    return np.asarray(scores / (scores.max(initial=0) or 1))


class Scorer:
    def __init__(self, db: sqlite3.Connection, corpus: Corpus, question: Question) -> None:
        self._corpus, self._question, self._size = corpus, question, len(corpus.files)
        self._look_up = cache(partial(corpus.look_up, db))
        self._in_path = np.zeros(self._size)
        self._in_names = np.zeros(self._size)
        self._called = np.zeros(self._size)
        """The weight of the word that each file is called after."""

    def evidence(self) -> Evidence:
        words = [self._score_word(stem) for stem in self._question.words]
        total = sum(word.idf for word in words)
        scores, coverage = np.zeros((2, self._size))
        for word in words:
            scores += word.scores
            coverage += (word.scores > 0) * (word.idf / (total or 1))
        # Having all the words counts for more than having a few of them often.
        scores *= np.sqrt(coverage)
        priors = self._priors()
        scores *= priors * self._corpus.substance * (1 + self._file_names(total) + self._defined())
        return Evidence(
            scores=scores,
            words=words,
            coverage=coverage,
            in_names=self._in_names / (total or 1),
            ceiling=_BEST_PER_IDF * sum(word.idf or idf(0, self._size) for word in words),
            priors=priors,
            named=self._named(),
            in_path=self._in_path,
        )

    def _score_word(self, stem: bytes) -> WordScores:
        best, weight, terms = np.zeros(self._size), 0.0, dict[bytes, float]()
        for term, trust, paths_only in expand(self._corpus, self._look_up, self._question, stem):
            hits = self._look_up(term)
            fields = [field for field in ([Field.PATH] if paths_only else _FIELDS) if field in hits]
            if not fields:
                continue
            # A guess is worth no more than the word.
            rarity = min(idf(frequency(hits), self._size), weight or math.inf)
            weight = weight or rarity
            documents, saturated = self._saturated(hits, fields)
            best[documents] = np.maximum(best[documents], trust * rarity * saturated)
            if not paths_only:
                terms.setdefault(term, trust * rarity)
            if Field.PATH in hits and not paths_only and self._question.is_path:
                self._in_path[hits[Field.PATH][0]] += trust * rarity
            if Field.NAMES in hits and term == stem:
                self._in_names[hits[Field.NAMES][0]] += rarity
            if Field.FILE_STEM in hits:
                documents = hits[Field.FILE_STEM][0]
                self._called[documents] = np.maximum(self._called[documents], trust * weight)
        return WordScores(stem, best, weight, terms)

    def _saturated(self, hits: Hits, fields: list[Field]) -> tuple[NDArray[np.intp], Scores]:
        """Return the documents with a term, and its saturated frequency summed over `fields`."""
        parts = []
        for field in fields:
            (documents, counts), (weight, k1, b) = hits[field], _FIELDS[field]
            damping = k1 * (1 - b + b * self._corpus.lengths[field][documents]) if b else k1
            parts.append((documents, weight * counts / (counts + damping)))
        if len(parts) == 1:
            return parts[0]
        documents, scores = map(np.concatenate, zip(*parts, strict=True))
        return documents, np.asarray(np.bincount(documents, scores)[documents], np.float64)

    def _file_names(self, total: float) -> Scores:
        """Return a bonus for files called after a word of the question, or after a name in it."""
        question = self._question
        bonus = self._called / (total or 1)
        if question.is_phrase:
            bonus = np.sqrt(bonus)
        last = question.path.rpartition("/")[2]
        wholes = [squeeze(last.partition(".")[0])]
        wholes += [name.squeezed for name in question.names if name.weight > 0.5]
        for term in stems(wholes):
            if found := self._look_up(term).get(Field.FILE_STEM):
                bonus[found[0]] = 1
        return bonus

    def _defined(self) -> Scores:
        """Return a bonus for files that define a name in the question."""
        bonus = np.zeros(self._size)
        for name in self._question.names:
            if found := self._look_up(name.squeezed).get(Field.DEFINITION):
                documents, weights = found
                small, capital = _DEFINES[weights & 3], _DEFINES[weights >> 2]
                same, other = (capital, small) if name.capital else (small, capital)
                bonus[documents] += name.weight * np.maximum(same, _OTHER_CASE * other)
        return bonus

    def _named(self) -> Scores:
        """Match the question as a path's end; failing that, as a path with folders before it."""
        named = np.zeros(self._size)
        parts = self._question.path.encode().split(b"/")[-40:]
        for start in range(1 if self._question.is_phrase else len(parts)):
            if found := self._look_up(b"/".join(parts[start:])).get(Field.PATH_END):
                documents, kinds = found
                named[documents] = kinds if start == 0 else (kinds == 2) * _SPARE_FOLDERS
                if named.any():
                    break
        return named

    def _priors(self) -> Scores:
        table = np.ones(256)
        for role, (factor, excuses) in _PENALTIES.items():
            if not any(stem in self._question.words for stem in excuses):
                table[np.arange(256) & role != 0] *= factor
        return table[self._corpus.roles]
