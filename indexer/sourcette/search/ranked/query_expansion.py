"""Query expansion: a word may stand for itself, a compound, an abbreviation or a correction."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import NamedTuple

from sourcette.search.ranked.postings.corpus import Corpus, Hits
from sourcette.search.ranked.postings.terms import Field, stems
from sourcette.search.ranked.question import Question

_TRUST_JOINED = 0.8
_TRUST_NEAR = 0.6
_TRUST_CORRECTED = 0.9
_TRUST_CORRECTED_SHORT = 0.5
"""In a sentence, a short word that the project lacks is more often plain English than a slip."""

_MAX_COMPOUNDS = 6
_MAX_CORRECTIONS_TRIED = 16
_MAX_FAR_CORRECTIONS_TRIED = 2
_MAX_CORRECTIONS = 3
_SHORTEST_ABBREVIATION = 4

LookUp = Callable[[bytes], Hits]


class Expansion(NamedTuple):
    term: bytes
    trust: float
    paths_only: bool = False


def frequency(hits: Hits) -> int:
    """Return about how many documents have a term: as many as in its commonest field."""
    return max((len(hits[field][0]) for field in hits if field <= Field.SUMMARY), default=0)


def expand(corpus: Corpus, look_up: LookUp, question: Question, stem: bytes) -> list[Expansion]:
    """Return the terms to seek for one stem of the question, starting with itself."""
    word = question.words[stem]
    joined = [term for term, pair in question.joined.items() if stem in pair]
    found = [Expansion(stem, 1.0), *(Expansion(term, _TRUST_JOINED) for term in joined)]
    if len(stem) < 3 or word.isdigit():
        return found
    # `auth.py` for "authentication", and `urlparse.py` for "parsing".
    shorter = stems([word[:end] for end in range(_SHORTEST_ABBREVIATION, len(word))])
    near = [term for term in dict.fromkeys(shorter) if term in corpus.vocabulary.in_paths]
    near += _in_live_paths(look_up, corpus.vocabulary.compounds(stem), _MAX_COMPOUNDS)
    found += [Expansion(term, _TRUST_NEAR, paths_only=True) for term in near if term != stem]

    # A large project holds most misspellings somewhere, so a rare word is in doubt too.
    own = look_up(stem)
    if len(word) < 4 or Field.PATH in own or frequency(own) > len(corpus.files) / 500:
        return found
    options = []
    for term in _corrections(corpus, look_up, word, stem):
        hits = look_up(term)
        if frequency(hits) > 20 * frequency(own) or (Field.PATH in hits and question.is_path):
            options.append((Field.PATH in hits, frequency(hits), term))
    trust = _TRUST_CORRECTED_SHORT if question.is_phrase and len(word) < 6 else _TRUST_CORRECTED
    likeliest = sorted(options, reverse=True)[:_MAX_CORRECTIONS]
    return found + [Expansion(term, trust / rank) for rank, (*_, term) in enumerate(likeliest, 1)]


def _in_live_paths(look_up: LookUp, terms: Iterable[bytes], count: int) -> list[bytes]:
    return list(islice((term for term in terms if Field.PATH in look_up(term)), count))


def _corrections(corpus: Corpus, look_up: LookUp, word: bytes, stem: bytes) -> list[bytes]:
    """Return words of paths, then of names, that are one slip away; failing those, two slips."""
    near = corpus.vocabulary.corrections(word, stem)
    listed_in_paths = (term for term in near if term in corpus.vocabulary.in_paths)
    in_paths = _in_live_paths(look_up, listed_in_paths, _MAX_CORRECTIONS_TRIED)
    in_names = (term for term in near if term not in in_paths and Field.NAMES in look_up(term))
    if found := in_paths + list(islice(in_names, _MAX_CORRECTIONS_TRIED - len(in_paths))):
        return found
    far = corpus.vocabulary.far_corrections(stem)
    return _in_live_paths(look_up, far, _MAX_FAR_CORRECTIONS_TRIED)
