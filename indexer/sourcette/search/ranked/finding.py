"""`find`: putting the candidates in order, as files or as definitions, and saying where to look."""

import sqlite3

import numpy as np

from sourcette.core.record import Record
from sourcette.core.reporter import Reporter
from sourcette.search.ranked import weights
from sourcette.search.ranked.candidates import Candidates, File
from sourcette.search.ranked.lexical import Scores
from sourcette.search.ranked.passages import Passage
from sourcette.search.ranked.postings.corpus import Corpus
from sourcette.search.ranked.question import read_question
from sourcette.store.cache import Snapshot
from sourcette.store.selection import FileFilter

_SURELY_A_PATH = 0.25
_PATH_WEIGHT = 20
_LEAST_FILES_FOR_DEFINITIONS = 16


class Hit(Record):
    file: File
    score: float
    passage: Passage | None
    """None if only the file's path, imports or history explain the hit."""


def find(
    snapshot: Snapshot,
    text: str,
    chosen: FileFilter,
    limit: int,
    reporter: Reporter,
    *,
    definitions: bool = False,
) -> list[Hit]:
    question = read_question(text)
    if not question.text or not limit or not len(snapshot.once(Corpus, chosen.project).files):
        return []
    candidates = Candidates(snapshot, question, chosen, limit, reporter)
    if not candidates.files:
        return []
    return (_best_definitions if definitions else _best_files)(candidates, limit)


def _best_files(candidates: Candidates, limit: int) -> list[Hit]:
    scores, likeness = _shown_scores(candidates, candidates.scores()), candidates.path_likeness()
    scores = (scores + _PATH_WEIGHT * likeness) / (1 + _PATH_WEIGHT * likeness.max())
    hits = []
    for place in candidates.best_first(scores)[:limit]:
        passages = candidates.passages(place) if likeness[place] < _SURELY_A_PATH else []
        passage = max(passages, key=lambda each: _passage_score(candidates, each), default=None)
        hits.append(Hit(candidates.files[place], round(float(scores[place]), 6), passage))
    return hits


def _best_definitions(candidates: Candidates, limit: int) -> list[Hit]:
    """A definition's score is its file's, plus its own among that file's passages."""
    file_scores = candidates.scores() + _PATH_WEIGHT * candidates.path_likeness()
    file_weight = _passage_weights(candidates)["file"]
    found: list[tuple[File, Passage]] = []
    odds = []
    for read, place in enumerate(candidates.best_first(file_scores)):
        if read >= _LEAST_FILES_FOR_DEFINITIONS and len(found) >= limit:
            break
        for passage in candidates.passages(place):
            if passage.definition:
                found.append((candidates.files[place], passage))
                odds.append(file_weight * file_scores[place] + _passage_score(candidates, passage))
    if not found:
        return []
    scores = _shown_scores(candidates, np.array(odds))
    return [
        Hit(found[place][0], round(float(scores[place]), 6), found[place][1])
        for place in candidates.best_first(scores)[:limit]
    ]


def _passage_weights(candidates: Candidates) -> weights.Weights:
    is_phrase = candidates.question.is_phrase
    return weights.fitted()["passages"] if is_phrase else weights.NAME_PASSAGE_WEIGHTS


def _passage_score(candidates: Candidates, passage: Passage) -> float:
    known = _passage_weights(candidates)
    return round(sum(known.get(name, 0) * value for name, value in passage.features.items()), 6)


def _shown_scores(candidates: Candidates, log_odds: Scores) -> Scores:
    """Return scores from 0 to 1 in the same order.

    The first is as high as its words are good, which lets the results of several indexes merge.
    """
    first = max(candidates.confidence(), 1e-4) ** 0.2
    return np.asarray(first / (1 + (log_odds.max() - log_odds) / 10))


def summary_of(db: sqlite3.Connection, file: File) -> str | None:
    sql = "SELECT semantic_summary FROM summaries WHERE (project, kind, subject) = (?, 'file', ?)"
    row = db.execute(sql, (file.project, file.path)).fetchone()
    return None if row is None else str(row[0])
