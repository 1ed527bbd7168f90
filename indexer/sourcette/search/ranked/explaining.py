"""Choosing the line or definition that best shows why a file was found."""

import json
import re
from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from sourcette.core.words import fold, squeeze
from sourcette.search.ranked.documents import MAX_BODY_BYTES, definition_weight
from sourcette.search.ranked.question import Question
from sourcette.store.cache import Snapshot
from sourcette.store.projects import Project
from sourcette.store.sources import Sources

_MAX_DEFINITIONS = 16
_MAX_TEXT = 200
_BOILERPLATE = re.compile(
    rb"\s*(?:#\s*include|import|from \S+ import|use|using|require|package)\b|.*(?:Copyright|SPDX)"
)

Line = tuple[int | None, str | None]
"""A number and its text; neither, if only the path has the words."""


class Explainer:
    def __init__(
        self,
        snapshot: Snapshot,
        projects: Sequence[Project],
        question: Question,
        terms: Mapping[bytes, float],
    ) -> None:
        self._db, self._sources = snapshot.db, Sources(snapshot.db, snapshot.location)
        self._projects = {project.name: project for project in projects}
        self._names = {name.squeezed: name for name in question.names}
        # A stem is not always the start of its words: that of "proxy" is `proxi`.
        self._needles = {
            stem[:-1] if stem.endswith(b"i") and len(stem) > 3 else stem: weight
            for stem, weight in terms.items()
        }

    def best_line(self, file: int, project: str, path: str) -> Line:
        content = self._sources.read(self._projects[project], path).content
        return self._from_tables(file) if content is None else self._from_source(file, content)

    def _from_source(self, file: int, content: bytes) -> Line:
        content = content[:MAX_BODY_BYTES]
        breaks = _line_breaks(content)
        scores = self._line_scores(content, breaks)
        found = np.flatnonzero(scores > 0)
        if not len(found):
            return None, None
        sql = (
            "SELECT line, name, kind FROM nodes"
            " WHERE file = ? AND line IN (SELECT value FROM json_each(?))"
        )
        # A definition counts where its line has the words, so not if the file has changed since.
        defined = self._db.execute(sql, (file, json.dumps(found.tolist()))).fetchall()
        defined.sort(key=lambda row: (-scores[row[0]], len(row[1]), row[0]))
        for line, name, kind in defined[:_MAX_DEFINITIONS]:
            scores[line] += self._name_score(name, kind)
        ranked = found[np.argsort(-scores[found].round(6), kind="stable")].tolist()
        ends = np.concatenate([[-1], breaks, [len(content)]])
        texts = ((line, content[ends[line - 1] + 1 : ends[line]]) for line in ranked)
        first = next(texts)
        telling = (
            pair for pair in chain([first], texts) if not _BOILERPLATE.match(pair[1][:_MAX_TEXT])
        )
        line, text = next(telling, first)
        return line, self._shortened(text.decode("utf-8", "replace"))

    def _from_tables(self, file: int) -> Line:
        best, found = 0.0, (None, "")
        for line, name, kind, signature, doc in self._db.execute(
            "SELECT line, name, kind, coalesce(signature, qualified_name), coalesce(doc, '')"
            " FROM nodes WHERE file = ? ORDER BY line, qualified_name",
            (file,),
        ):
            described = fold(f"{signature} {doc}".encode()).lower()
            score = sum(weight for needle, weight in self._needles.items() if needle in described)
            if (score := score + self._name_score(name, kind)) > best:
                best, found = score, (line, signature)
        return found[0], self._shortened(found[1]) or None

    def _name_score(self, name: str, kind: str) -> float:
        squeezed = squeeze(name)
        inside = [needle for needle in self._needles if needle in squeezed]
        share = min(1, sum(map(len, inside)) / max(1, len(squeezed)))
        score = sum(self._needles[needle] for needle in inside) * (0.5 + share)
        if asked := self._names.get(squeezed):
            weight = definition_weight(name, kind)
            weight = weight >> 2 if asked.capital else weight & 3
            score += asked.weight * (2 + weight) * sum(self._needles.values())
        return score

    def _line_scores(self, content: bytes, breaks: NDArray[np.intp]) -> NDArray[np.float64]:
        """Return, by line number, the weights of the needles that start a word in that line."""
        folded = fold(content)
        if folded is not content:
            breaks = _line_breaks(folded)
        codes = np.frombuffer(b" " + folded + b" " * 16, np.uint8)
        lower = codes | 32  # Leaves digits as they are, and no sign becomes a letter.
        scores = np.zeros(len(breaks) + 2)
        for needle, weight in self._needles.items():
            letters = [byte | 32 for byte in needle]
            found = lower[1:-1] == letters[0]
            if len(letters) > 1:
                found &= lower[2:] == letters[1]
            before = np.flatnonzero(found)
            for offset, letter in enumerate(letters[2:], 3):
                before = before[lower[offset:].take(before) == letter]
            inside_word = (lower[before] - 97 < 26) & (codes[before + 1] > 96)
            scores[breaks.searchsorted(before[~inside_word]) + 1] += weight
        return scores

    def _shortened(self, text: str) -> str:
        """Return a line without its indent; of a long one, the part with the weightiest word."""
        text = text.strip()
        if len(text) <= _MAX_TEXT:
            return text
        lower, needles = text.lower(), sorted(self._needles, key=lambda n: -self._needles[n])
        places = (lower.find(needle.decode("latin-1")) for needle in needles)
        start = max(0, next((place for place in places if place >= 0), 0) - _MAX_TEXT // 4)
        end = start + _MAX_TEXT
        return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))


def _line_breaks(content: bytes) -> NDArray[np.intp]:
    return np.flatnonzero(np.frombuffer(content, np.uint8) == ord("\n"))
