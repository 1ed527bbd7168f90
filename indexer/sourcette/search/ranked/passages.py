"""Passages: the parts of a file that have a question's words.

A passage is a definition with its doc comment, less the definitions inside it, or else a few lines
that belong to no definition. Only the best files for a question are read and cut into passages, so
the index needs no postings for them. Where there is no source, signatures and docs stand in.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sourcette.core.strings.folded_words import changes, find_prefixes, fold, squeeze
from sourcette.search.ranked.lines import Lines
from sourcette.search.ranked.postings.documents import MAX_BODY_BYTES, definition_weight
from sourcette.search.ranked.question import Question
from sourcette.search.symbols.names import DATA_KINDS
from sourcette.store.cache import Snapshot
from sourcette.store.projects import Project
from sourcette.store.sources import Sources

Numbers = NDArray[np.intp]

_PASSAGES_PER_FILE = 8
_TELLING = ("line", "name", "asked")
_LEAST_COSINE = 0.3
_SURELY_ASKED = 0.3
_LOOSE_LINES = 20
"""The length of a passage that is no definition."""
_K1, _B, _USUAL_LINES = 1.2, 0.5, 20
"""BM25's parameters, with lines as the measure of length."""
_MAX_TEXT = 200
_NEAR_WORDS = 60
"""Words of a file are near each other if they lie in two neighbouring runs of so many."""


class Definition(NamedTuple):
    node: int
    line: int
    end_line: int
    name: str
    qualified_name: str
    kind: str
    signature: str
    doc: str
    name_line: int
    """After `line` where decorators or annotations come first."""


@dataclass(frozen=True)
class Passage:
    definition: Definition | None
    line: int | None
    text: str
    """The line with the definition's name, or the statement that has more of the words."""
    features: dict[str, float]
    """The measures of how well it matches, each about 1 at best."""
    best_line: int | None = None
    """The line with most of the words, whichever is shown."""


class FileMatch(NamedTuple):
    passages: list[Passage]
    """Those with most of the words, and the definition whose vector is nearest."""
    pairs: list[int]
    """How often the file has each two neighbouring words of the question side by side."""
    identifiers: list[int]
    """How often it has each of `Question.identifiers`."""
    nearness: float
    """The largest share of the question's words that it has near each other."""


class PassageFinder:
    def __init__(
        self,
        snapshot: Snapshot,
        projects: Sequence[Project],
        question: Question,
        terms: Mapping[bytes, float],
    ) -> None:
        self._db, self._sources = snapshot.db, Sources(snapshot.db, snapshot.location)
        self._projects = {project.name: project for project in projects}
        self._is_phrase = question.is_phrase
        self._names = {name.squeezed: name for name in question.names}
        self._identifiers = question.identifiers
        total = sum(terms.values())
        # A needle is the start of the words to look for. Their weights add up to 1.
        self._needles = {_needle(stem): weight / total for stem, weight in terms.items()}
        self._weights = np.array(list(self._needles.values()))
        places = {stem: list(self._needles).index(_needle(stem)) for stem in terms}
        self._pairs = [
            (places[first], places[second])
            for first, second in question.joined.values()
            if first in places and second in places
        ]

    def match(self, file: int, project: str, path: str, cosines: Mapping[int, float]) -> FileMatch:
        """Read one file. `cosines` are those of its definitions, by node."""
        nearest = max(cosines, key=cosines.__getitem__, default=None)
        if nearest is not None and cosines[nearest] < _LEAST_COSINE:
            nearest = None
        source = self._sources.read(self._projects[project], path)
        if source.content is None:
            found = self._from_tables(self._definitions(file), nearest)
        else:
            # A notebook's lines are those of its cells, and a changed file's have moved.
            in_place = not source.changed and not path.endswith(".ipynb")
            definitions = self._definitions(file) if in_place else []
            found = self._from_source(source.content[:MAX_BODY_BYTES], definitions, nearest)
        usual = sum(cosines.values()) / max(1, len(cosines))
        for passage in found.passages:
            if passage.definition and passage.definition.node in cosines:
                passage.features["cosine"] = cosines[passage.definition.node] - usual
        return found

    def _definitions(self, file: int) -> list[Definition]:
        """Return the outer before the inner. To a phrase, a field is just part of its type."""
        rows = self._db.execute(
            "SELECT id, coalesce(line, 0), coalesce(end_line, line, 0), name, qualified_name, kind,"
            " coalesce(signature, qualified_name), coalesce(doc, ''),"
            " coalesce(name_line, line, 0) FROM nodes WHERE file = ? AND NOT (kind = 'field' AND ?)"
            " ORDER BY 2, 3 DESC, 5, 6",
            (file, self._is_phrase),
        )
        return list(map(Definition._make, rows))

    def _from_tables(self, definitions: list[Definition], also: int | None) -> FileMatch:
        found = []
        for definition in definitions:
            share = self._share_in(f"{definition.signature} {definition.doc}")
            if share or definition.node == also:
                features = {"words": share / 2, "line": share} | self._describe(definition)
                text = self._shortened(definition.signature)
                found.append(Passage(definition, definition.line or None, text, features))
        found.sort(key=lambda passage: -sum(passage.features[name] for name in _TELLING))
        no_pairs, no_identifiers = [0] * len(self._pairs), [0] * len(self._identifiers)
        return FileMatch(found[:_PASSAGES_PER_FILE], no_pairs, no_identifiers, 0.0)

    def _from_source(
        self, content: bytes, definitions: list[Definition], also: int | None
    ) -> FileMatch:
        lines, folded = Lines(content), fold(content)
        needles, words, offsets = find_prefixes(folded, list(self._needles))
        breaks = lines.breaks if folded is content else Lines(folded).breaks
        definitions = [each for each in definitions if 0 < each.line <= lines.count]
        passages = self._passages(
            lines, definitions, needles, breaks.searchsorted(offsets) + 1, also
        )
        lower = content.lower() if self._identifiers else b""
        identifiers = [lower.count(identifier) for identifier in self._identifiers]
        pairs, nearness = self._count_pairs(needles, words), self._nearness(needles, words)
        return FileMatch(passages, pairs, identifiers, nearness)

    def _passages(
        self,
        lines: Lines,
        definitions: list[Definition],
        needles: Numbers,
        numbers: Numbers,
        also: int | None,
    ) -> list[Passage]:
        """Return the likeliest passages, given each word found: its needle and its line number."""
        # A definition at line 1 may be the whole file, imports and all, as a Vue component is.
        first = next((each.line for each in definitions if each.line > 1), None)
        is_import = lines.of_imports(before=first)
        needles, numbers = needles[~is_import[numbers]], numbers[~is_import[numbers]]
        is_first_in_line = changes(needles) | changes(numbers)
        weights = self._weights[needles] * is_first_in_line
        line_scores = np.bincount(numbers, weights, lines.count + 1).round(6)

        owners = _owners(lines, definitions)
        sizes = np.bincount(owners, minlength=len(definitions))
        frequencies = np.zeros((len(self._needles), len(sizes)))
        np.add.at(frequencies, (needles, owners[numbers]), 1.0)
        damping = _K1 * (1 - _B + _B * sizes / _USUAL_LINES)
        scores = self._weights @ (frequencies / (frequencies + damping))

        promise = scores.copy()
        promise[: len(definitions)] += line_scores[[each.line for each in definitions]]
        promising = np.argsort(-promise.round(6), kind="stable")[:_PASSAGES_PER_FILE].tolist()
        chosen = [owner for owner in promising if promise[owner] > 0]
        chosen += [
            owner
            for owner, each in enumerate(definitions)
            if each.node == also or (self._names and line_scores[each.line] and self._asked(each))
        ]
        found = []
        for owner in dict.fromkeys(chosen):
            definition = definitions[owner] if owner < len(definitions) else None
            own_lines = np.flatnonzero(owners == owner)
            if len(own_lines):
                line = int(own_lines[line_scores[own_lines].argmax()])
            else:  # It shares its only line with a definition inside it.
                line = definitions[owner].line
            features = {
                "words": float(scores[owner]),
                "line": float(line_scores[line]),
                "length": math.log1p(sizes[owner]) / 5,
            }
            best_line = line
            if definition:
                features |= self._describe(definition)
                line = self._line_to_show(lines, definition, line, line_scores[line])
            elif lines.is_boilerplate(line):
                continue
            text = self._shortened(lines.text(line).decode("utf-8", "replace"))
            found.append(Passage(definition, line, text, features, best_line))
        return found

    def _line_to_show(self, lines: Lines, definition: Definition, best: int, share: float) -> int:
        """Return the line with a definition's name, unless its `best` line says much more."""
        heading = min(definition.name_line, lines.count)
        if best <= heading or not share or lines.is_boilerplate(best):
            return heading
        if definition.name.encode() not in lines.text(heading):  # It is named after its file.
            return best
        is_asked = self._asked(definition) >= _SURELY_ASKED
        return heading if is_asked or share <= 2 * self._share_in(definition.name) else best

    def _describe(self, definition: Definition) -> dict[str, float]:
        squeezed = squeeze(definition.name)
        inside = [needle for needle in self._needles if needle in squeezed]
        filled = min(1, sum(map(len, inside)) / max(1, len(squeezed)))
        return {
            "is_definition": 1.0,
            "name": sum(self._needles[needle] for needle in inside) * (0.5 + filled / 2),
            "asked": self._asked(definition),
            "doc": self._share_in(definition.doc[:1000]),
            "container": self._share_in(definition.qualified_name.removesuffix(definition.name)),
            "is_data": float(definition.kind in DATA_KINDS),
            "is_callable": float(definition.kind in ("function", "method")),
        }

    def _asked(self, definition: Definition) -> float:
        """Return how surely the question holds this very name."""
        asked = self._names.get(squeeze(definition.name)) if self._names else None
        if asked is None:
            return 0.0
        weight = definition_weight(definition.name, definition.kind)
        return asked.weight * (2 + (weight >> 2 if asked.capital else weight & 3)) / 5

    def _share_in(self, text: str) -> float:
        lower = fold(text.encode()).lower()
        return sum(weight for needle, weight in self._needles.items() if needle in lower)

    def _count_pairs(self, needles: Numbers, words: Numbers) -> list[int]:
        """Return how often each pair's second word directly follows its first."""
        return [
            len(np.intersect1d(words[needles == first] + 1, words[needles == second], True))
            for first, second in self._pairs
        ]

    def _nearness(self, needles: Numbers, words: Numbers) -> float:
        runs = words // _NEAR_WORDS
        counts = np.zeros((len(self._needles), runs.max(initial=0) + 2))
        np.add.at(counts, (needles, runs), 1.0)
        counts = counts[:, 1:] + counts[:, :-1]
        return float((self._weights @ (counts / (counts + 0.3))).max())

    def _shortened(self, text: str) -> str:
        """Return a line without its indent; of a long one, the part with the weightiest word."""
        text = text.strip()
        if len(text) <= _MAX_TEXT:
            return text
        lower, needles = text.lower(), sorted(self._needles, key=lambda n: -self._needles[n])
        places = (lower.find(needle.decode("latin-1")) for needle in needles)
        start = max(0, next((place for place in places if place >= 0), 0) - _MAX_TEXT // 4)
        end = start + _MAX_TEXT
        return ("…" if start else "") + text[start:end] + ("…" if end < len(text) else "")


def _needle(stem: bytes) -> bytes:
    """Return how the words with this stem start: the stem of "proxy" is `proxi`."""
    return stem[:-1] if stem.endswith(b"i") and len(stem) > 3 else stem


def _owners(lines: Lines, definitions: Sequence[Definition]) -> Numbers:
    """Return each line's passage: the place of its definition, or a number beyond those."""
    owners = len(definitions) + np.arange(lines.count + 1) // _LOOSE_LINES
    previous = 0
    for place, each in enumerate(definitions):
        first = lines.comment_start(each.line, after=previous) if each.doc else each.line
        owners[first : each.end_line + 1] = place
        previous = each.line
    return owners
