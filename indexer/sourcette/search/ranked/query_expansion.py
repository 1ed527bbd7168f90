"""What each word of a question may stand for: itself, a compound, an abbreviation, a slip."""

from collections.abc import Callable
from typing import NamedTuple

from sourcette.search.ranked.corpus import Corpus, Hits
from sourcette.search.ranked.question import Question
from sourcette.search.ranked.terms import Field, stems

_TRUST_JOINED = 0.8
_TRUST_NEAR = 0.6
_TRUST_CORRECTED = 0.9
_TRUST_CORRECTED_SHORT = 0.5
"""In a sentence, a short word that the project lacks is more often plain English than a slip."""

_MAX_COMPOUNDS = 6
_MAX_CORRECTIONS_TRIED = 16
_MAX_CORRECTIONS = 3
_SHORTEST_ABBREVIATION = 4


class Reading(NamedTuple):
    term: bytes
    trust: float
    paths_only: bool = False


def frequency(hits: Hits) -> int:
    """Return about how many documents have a term: as many as in its commonest field."""
    return max((len(hits[field][0]) for field in hits if field <= Field.SUMMARY), default=0)


def readings(
    corpus: Corpus, look_up: Callable[[bytes], Hits], question: Question, stem: bytes
) -> list[Reading]:
    """Return the terms to seek for one stem of the question, starting with itself."""
    word, vocabulary = question.words[stem], corpus.vocabulary
    found = [Reading(stem, 1.0)]
    found += [Reading(term, _TRUST_JOINED) for term, two in question.joined.items() if stem in two]
    if len(stem) < 3 or word.isdigit():
        return found
    # `auth.py` for "authentication", and `urlparse.py` for "parsing".
    shorter = stems([word[:end] for end in range(_SHORTEST_ABBREVIATION, len(word))])
    near = [term for term in dict.fromkeys(shorter) if term in vocabulary.in_paths]
    near += vocabulary.compounds(stem)[:_MAX_COMPOUNDS]
    found += [Reading(term, _TRUST_NEAR, paths_only=True) for term in near if term != stem]

    # A large project holds most misspellings somewhere, so a rare word is in doubt too.
    own = look_up(stem)
    if len(word) < 4 or Field.PATH in own or frequency(own) > len(corpus.files) / 500:
        return found
    options = []
    for term in vocabulary.corrections(word, stem)[:_MAX_CORRECTIONS_TRIED]:
        hits = look_up(term)
        if {Field.PATH, Field.NAMES} & hits.keys() and (
            frequency(hits) > 20 * frequency(own) or (Field.PATH in hits and question.is_path)
        ):
            options.append((Field.PATH in hits, frequency(hits), term))
    trust = _TRUST_CORRECTED_SHORT if question.is_phrase and len(word) < 6 else _TRUST_CORRECTED
    likeliest = sorted(options, reverse=True)[:_MAX_CORRECTIONS]
    return found + [Reading(term, trust / rank) for rank, (*_, term) in enumerate(likeliest, 1)]
