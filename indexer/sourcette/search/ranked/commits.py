"""Evidence from history: what a project's past commits say about a question.

People describe a change in much the words that they used for the last one in the same place. So a
file is likelier if the subjects of its commits have the question's words. History also shows which
words tell where a change goes: "fix" is rare in code, but says nothing about which file is meant.

Subjects are short, so their postings are made in memory, as those of summaries are.
"""

import math
import sqlite3
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sourcette.core.strings.folded_words import count_words, fold
from sourcette.search.ranked.lexical import Evidence, Scores, WordScores, idf, relative
from sourcette.search.ranked.postings.corpus import Corpus
from sourcette.search.ranked.postings.terms import stems
from sourcette.store.value_lists import AMONG, listed

_MAX_COMMITS = 10_000
"""The newest so many count, shared among the projects."""
_LEAST_COMMITS_PER_PROJECT = 300
_TOO_FEW_COMMITS = 20
"""A project with no more than these is ranked as one without history."""
_MAX_FILES = 30
"""The subject of a larger commit says little about any one of its files."""
_HALF_LIFE, _SHORT_HALF_LIFE = 1500, 200
"""In commits: a busy project forgets sooner than a quiet one."""
_IMAGINED_FOLDER_COMMITS = 5
_K1, _B = 1.2, 0.5
_LEAST_RELEVANCE = 0.1
_USUAL_HIT_RATE, _IMAGINED_COMMITS = 0.7, 3
"""What is assumed of a word before any commit has it, and how many commits that counts for."""


class Commits:
    """The recent commits of a corpus. A *change* is what one commit did to one document."""

    def __init__(self, db: sqlite3.Connection, corpus: Corpus) -> None:
        self._documents = len(corpus.files)
        self.has_history = np.zeros(self._documents, bool)
        """Whether each document's project has any."""
        each = max(_MAX_COMMITS // max(1, len(corpus.projects)), _LEAST_COMMITS_PER_PROJECT)
        commits: list[tuple[int, int, str]] = []
        for project in corpus.projects:
            rows = db.execute(
                "SELECT id, subject FROM commits WHERE project = ? AND NOT is_bulk AND files <= ?"
                " ORDER BY time DESC, sha LIMIT ?",
                (project.name, _MAX_FILES, each),
            ).fetchall()
            if len(rows) > _TOO_FEW_COMMITS:
                commits += [(age, id, subject) for age, (id, subject) in enumerate(rows)]
                first, last = project.ids
                self.has_history |= (corpus.files >= first) & (corpus.files <= last)
        self._count = len(commits)
        self._postings = _postings([subject for *_, subject in commits])

        changes = db.execute(
            "SELECT key, f.id FROM json_each(?) CROSS JOIN _changes ON revision = value"
            " CROSS JOIN _paths p ON p.id = today"
            " CROSS JOIN files f ON f.project = p.project AND f.path = p.path",
            (listed([id for _, id, _ in commits]),),
        ).fetchall()
        numbers, files = np.array(changes, np.int64).reshape(-1, 2).T
        documents = corpus.numbers(files)
        self._change_commits = numbers[documents >= 0]
        self._change_documents = documents[documents >= 0]
        self._sizes = np.bincount(self._change_commits, minlength=self._count)

        ages = np.array([age for age, *_ in commits], np.float64)
        self._shares = 1 / np.sqrt(np.maximum(self._sizes, 1))
        """How much a commit counts for each of its files."""
        self._fading_shares = self._shares * 0.5 ** (ages / _HALF_LIFE)
        totals = self._by_document(np.ones(self._count))
        usual = totals.sum() / max(1, np.count_nonzero(totals))
        self._damping = _K1 * (1 - _B + _B * totals / (usual or 1))
        self._folders = _folder_numbers(db, corpus) if commits else np.zeros(0, np.intp)
        self._change_folders = self._folders[self._change_documents]
        by_folder = self._by_folder(np.ones(self._count, bool)) + 0.5
        self._folder_shares = by_folder / (by_folder.sum() or 1)
        lately = self._by_document(self._shares * 0.5 ** (ages / _SHORT_HALF_LIFE))
        self._activity = {
            "changed_often": np.log1p(self._by_document(self._fading_shares)),
            "changed_lately": np.log1p(3 * lately),
        }

    def features(self, evidence: Evidence, allowed: NDArray[np.bool_]) -> dict[str, Scores]:
        """Return each feature for every document."""
        likeness, best_likeness = np.zeros(self._count), 0.0
        subjects, telling, unusual = np.zeros((3, self._documents))
        by_folder = np.zeros(len(self._folder_shares))
        for word in evidence.words:
            having = self._having(word.stem)
            rarity = idf(int(having.sum()), self._count)
            if having.any():
                likeness += rarity * having
                best_likeness += rarity
                times = np.bincount(
                    self._change_documents[having[self._change_commits]], minlength=self._documents
                )
                weight = idf(int(np.count_nonzero(times)), self._documents)
                subjects += weight * times / (times + self._damping)
                by_folder += self._folder_lift(having)
            if word.idf:
                telling += word.scores * (self._relevance_weight(word, having) / word.idf)
                unusual += word.scores * rarity
        likeness /= best_likeness or 1
        likest = self._by_document(relative(likeness) ** 3 * self._fading_shares)
        return {
            "subjects": relative(subjects * allowed),
            "likest_commits": np.log(0.01 + relative(likest * allowed)),
            "like_commits": np.log1p(10 * self._by_document(likeness**2 * self._shares)),
            "telling_words": relative(telling * evidence.priors * allowed),
            "unusual_words": relative(unusual * evidence.priors * allowed),
            "folder": by_folder[self._folders] / math.sqrt(len(evidence.words) or 1),
            **self._activity,
        }

    def tellingness(self, word: WordScores) -> float:
        """Return how much a word of the question says about where a change goes, as an IDF does."""
        having = self._having(word.stem)
        relevance = _LEAST_RELEVANCE + self._relevance_weight(word, having)
        return relevance * idf(int(having.sum()), self._count)

    def _relevance_weight(self, word: WordScores, having: NDArray[np.bool_]) -> float:
        """Return Robertson and Spärck Jones's weight of a word, with past commits as the judges.

        It is high if commits that said the word changed files that have it, and others did not.
        """
        holds_word = word.scores > 0
        hits = np.bincount(self._change_commits, holds_word[self._change_documents], self._count)
        hit_rates = hits / np.maximum(self._sizes, 1)
        judges = having & (self._sizes > 0)
        imagined = _USUAL_HIT_RATE * _IMAGINED_COMMITS
        when_said = (hit_rates[judges].sum() + imagined) / (judges.sum() + _IMAGINED_COMMITS)
        by_chance = hit_rates.sum() / max(1, np.count_nonzero(self._sizes))
        return max(0, _log_odds(when_said) - _log_odds(max(by_chance, holds_word.mean(), 1e-4)))

    def _folder_lift(self, having: NDArray[np.bool_]) -> Scores:
        """Return the log of how much likelier each folder is for these commits than for any.

        That also speaks for a file that is new, or seldom changed.
        """
        counts = self._by_folder(having) + _IMAGINED_FOLDER_COMMITS * self._folder_shares
        return np.asarray(np.log(counts / counts.sum() / self._folder_shares))

    def _by_folder(self, chosen: NDArray[np.bool_]) -> Scores:
        weights = (chosen * self._fading_shares * self._shares)[self._change_commits]
        sums = np.bincount(self._change_folders, weights, self._folders.max(initial=-1) + 1)
        return np.asarray(sums, np.float64)

    def _by_document(self, weights: Scores) -> Scores:
        """Return the sum of the `weights` of each document's commits."""
        sums = np.bincount(self._change_documents, weights[self._change_commits], self._documents)
        return np.asarray(sums, np.float64)

    def _having(self, stem: bytes) -> NDArray[np.bool_]:
        found = np.zeros(self._count, bool)
        for commits in self._postings.get(stem, ()):
            found[commits] = True
        return found


def _folder_numbers(db: sqlite3.Connection, corpus: Corpus) -> NDArray[np.intp]:
    """Return each document's folder. They are numbered by name, as ids depend on past edits."""
    rows = db.execute(
        f"SELECT group_concat(id, ' ') FROM files WHERE project {AMONG}"
        " GROUP BY project, directory ORDER BY project, directory",
        (listed([project.name for project in corpus.projects]),),
    )
    folders = [ids.split() for (ids,) in rows]
    documents = corpus.numbers(np.array([id for ids in folders for id in ids], np.int64))
    numbers = np.zeros(len(corpus.files) + 1, np.intp)  # The last is for what is no document.
    numbers[documents] = np.repeat(np.arange(len(folders)), [len(ids) for ids in folders])
    return numbers[:-1]


def _log_odds(share: float) -> float:
    return math.log(share / (1.01 - share))


def _postings(subjects: Sequence[str]) -> dict[bytes, list[NDArray[np.intp]]]:
    """Return, for each stem, some arrays of the commits that have it."""
    postings: dict[bytes, list[NDArray[np.intp]]] = {}
    for first in range(0, len(subjects), 1 << 16):
        found = count_words([fold(text.encode()) for text in subjects[first : first + (1 << 16)]])
        commits = found.text.astype(np.intp) + first
        bounds = np.searchsorted(found.word, np.arange(len(found.words) + 1)).tolist()
        for number, stem in enumerate(stems(found.words)):
            postings.setdefault(stem, []).append(commits[bounds[number] : bounds[number + 1]])
    return postings
