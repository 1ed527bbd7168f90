"""Terms: stems of words, and the keys under which each field stores them."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np
import snowballstemmer
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

FIELD_BITS = 3


class Field(IntEnum):
    BODY = 0
    NAMES = 1
    """Words in the names of definitions."""
    PATH = 2
    """Words in the path; one in the file's own name counts twice."""
    SUMMARY = 3
    DEFINITION = 4
    """Whole names of definitions, squeezed. The count is a `documents.definition_weight`."""
    FILE_STEM = 5
    """The file's name without its extension, squeezed and stemmed."""
    PATH_END = 6
    """The path and each ending of it that follows a slash. The count is 2 for the whole."""


def stems(words: Sequence[bytes]) -> list[bytes]:
    """Return the stem of each word.

    Porter's algorithm is frozen, so an index agrees with every later version of the library.
    """
    # This is PyStemmer's compiled one where that is installed. It is not safe to share.
    stemmer = snowballstemmer.stemmer("porter")
    stemmer.maxCacheSize = 0
    return [
        stemmer.stemWord(word.decode()).encode() if len(word) > 3 and word.isalpha() else word
        for word in words
    ]


def term_hash(term: bytes) -> int:
    """Return 37 bits, which leaves two of a million terms alike only a few times."""
    return xxh3_64_intdigest(term) >> 27


def term_keys(terms: Sequence[bytes], field: Field) -> NDArray[np.uint64]:
    """Return keys that sort all fields of a term side by side, so one read finds them."""
    hashes = np.fromiter(map(xxh3_64_intdigest, terms), np.uint64, len(terms)) >> np.uint64(27)
    return hashes << np.uint64(FIELD_BITS) | np.uint64(field)
