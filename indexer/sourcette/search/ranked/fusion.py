"""`find`: fusing the order by words with the order by meaning."""

import json
import sqlite3
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from difflib import SequenceMatcher

import numpy as np
from numpy.typing import NDArray

from sourcette.core.reporter import Reporter
from sourcette.search.embeddings.models import FALLBACK
from sourcette.search.embeddings.vectors import best
from sourcette.search.ranked.corpus import Corpus
from sourcette.search.ranked.explaining import Explainer
from sourcette.search.ranked.lexical import Scorer, Scores
from sourcette.search.ranked.question import Question, read_question
from sourcette.search.ranked.semantic import usable_space
from sourcette.search.ranked.terms import Field
from sourcette.store.cache import Snapshot
from sourcette.store.selection import FileFilter

_K = 60
_MARGIN_ROOT = 0.2
_MODEL_WEIGHT = 0.4
_FALLBACK_WEIGHT = 0.1
"""Of the order by meaning, beside 1 for that by words: a path says less than a whole file."""

_DEPTH = 200
"""How many files each order proposes, at the least."""
_LEAST_COSINE = 0.3
"""Below this, a path alone is no reason to list a file."""

_LEAST_LIKENESS = 0.75
_SURELY_A_PATH = 0.25
_PATHS_COMPARED = 24
_PATH_WEIGHT = 20


@dataclass(frozen=True)
class Hit:
    project: str
    path: str
    score: float
    line: int | None
    text: str | None
    summary: str | None


def find(
    snapshot: Snapshot, text: str, chosen: FileFilter, limit: int, reporter: Reporter
) -> list[Hit]:
    db, corpus = snapshot.db, snapshot.once(Corpus, chosen.project)
    question = read_question(text)
    if not question.text or not limit or not len(corpus.files):
        return []
    space = usable_space(snapshot, corpus, reporter) if question.words else None
    with ThreadPoolExecutor(1) as pool:  # The model and the matrix leave the interpreter free.
        meaning = space and pool.submit(space.cosines, question.text)
        evidence = Scorer(db, corpus, question).evidence()
        allowed = corpus.passing(db, chosen)
    cosines = meaning.result() if meaning else np.full(len(corpus.files), np.nan)
    by_words = evidence.scores * allowed
    by_path = evidence.in_path * allowed / (10 + corpus.lengths[Field.PATH])
    by_meaning = np.fmax(cosines, 0) * np.sqrt(evidence.priors) * allowed

    proposed = np.flatnonzero((evidence.named > 0) & allowed)
    for scores, least in ((by_words, 0), (by_path, 0), (by_meaning, _LEAST_COSINE)):
        places = np.flatnonzero(scores > least)
        proposed = np.union1d(proposed, places[best(scores[places], max(_DEPTH, limit))])
    rows = _describe(db, corpus.files[proposed])
    if not rows:
        return []
    proposed = corpus.numbers(np.array([row[0] for row in rows], np.int64))

    weight = _FALLBACK_WEIGHT if space and space.model == FALLBACK else _MODEL_WEIGHT
    if not question.is_phrase:  # Of the files that have a name, the most used is meant.
        by_words[proposed] *= _standing([row[3] for row in rows])
    meaning_ranks = np.where(np.isnan(cosines[proposed]), np.nan, _ranks(by_meaning, proposed))
    fused = _fused(by_words[proposed], meaning_ranks, weight)
    if by_words.any():  # Leaves the order alone, and lets the results of several indexes merge.
        fused *= min(1, by_words.max() / evidence.ceiling) ** _MARGIN_ROOT
    # Whoever types a path, even badly, wants that file before any that talks about it.
    likeness = np.maximum(_likeness(question, [row[2] for row in rows]), evidence.named[proposed])
    fused = ((fused + _PATH_WEIGHT * likeness) / (1 + _PATH_WEIGHT * likeness.max())).round(6)

    order = sorted(range(len(rows)), key=lambda at: (-fused[at], rows[at][1:3]))[:limit]
    explainer = Explainer(snapshot, corpus.projects, question, evidence.terms)
    hits = []
    for at in order:
        file, project, path, _ = rows[at]
        line, shown = (
            explainer.best_line(file, project, path)
            if likeness[at] < _SURELY_A_PATH
            else (None, None)
        )
        hits.append(Hit(project, path, float(fused[at]), line, shown, _summary(db, project, path)))
    return hits


def _fused(words: Scores, meaning_ranks: Scores, weight: float) -> Scores:
    """Return reciprocal-rank scores, of which the highest possible is 1."""
    word_ranks = np.where(words > 0, _ranks(words, np.arange(len(words))), np.inf)
    # A file that has no vector yet is not held back for it.
    meaning_ranks = np.where(np.isnan(meaning_ranks), word_ranks, meaning_ranks)
    fused = (1 / (_K + word_ranks) + weight / (_K + meaning_ranks)) * (_K + 1) / (1 + weight)
    # Ranks forget margins. A root of the word score keeps a clear winner, such as the file that
    # defines the name, ahead of one whose path merely sounds closer.
    return np.asarray(fused * np.maximum(words / (words.max() or 1), 0.1) ** _MARGIN_ROOT)


def _ranks(scores: Scores, documents: NDArray[np.intp]) -> Scores:
    """Return the place, from 1, of each of `documents` among all. Equals share a place."""
    at_most = np.searchsorted(np.sort(scores), scores[documents], side="right")
    return np.asarray(len(scores) + 1 - at_most, np.float64)


def _describe(
    db: sqlite3.Connection, files: NDArray[np.int64]
) -> list[tuple[int, str, str, float]]:
    """Return the id, project, path and relative PageRank of those `files` that are still there."""
    sql = (
        "SELECT f.id, f.project, f.path, coalesce(f.pagerank * root.total_files, 0)"
        " FROM json_each(?) CROSS JOIN files f ON f.id = value"
        " LEFT JOIN files root ON root.project = f.project AND root.path = '.'"
    )
    return db.execute(sql, (json.dumps(files.tolist()),)).fetchall()


def _standing(pageranks: Sequence[float]) -> Scores:
    """Return a factor that grows slowly with PageRank, given as a multiple of the mean."""
    return np.asarray((1 + np.array(pageranks)) ** 0.15)


def _summary(db: sqlite3.Connection, project: str, path: str) -> str | None:
    sql = "SELECT semantic_summary FROM summaries WHERE (project, kind, subject) = (?, 'file', ?)"
    row = db.execute(sql, (project, path)).fetchone()
    return None if row is None else str(row[0])


def _likeness(question: Question, paths: Sequence[str]) -> Scores:
    """Return how nearly, from 0 to 1, a question written like a path spells the end of each."""
    likeness = np.zeros(len(paths))
    if not question.is_path:
        return likeness
    typed = question.path
    endings = ["/".join(path.lower().split("/")[-1 - typed.count("/") :]) for path in paths]
    if "." not in typed.rpartition("/")[2]:
        endings = [ending.rpartition(".")[0] or ending for ending in endings]
    matcher = SequenceMatcher(None, "", typed[-300:], autojunk=False)
    bounds = {}
    for ending in set(endings):
        matcher.set_seq1(ending)
        bounds[ending] = matcher.quick_ratio()
    ratios = {}
    for ending in sorted(bounds, key=lambda ending: (-bounds[ending], ending))[:_PATHS_COMPARED]:
        matcher.set_seq1(ending)
        # Swapped letters lower the ratio but not its bound, and are the likeliest slip.
        ratios[ending] = (matcher.ratio() + bounds[ending]) / 2
    likeness += [ratios.get(ending, 0) for ending in endings]
    return np.square(np.maximum(likeness - _LEAST_LIKENESS, 0) / (1 - _LEAST_LIKENESS))
