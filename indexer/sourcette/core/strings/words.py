"""Splitting a name or a sentence into readable words.

A word is a run of letters and digits, split again where `camelCase` or `HTTPAdapter` starts a
new one. `folded_words` applies the same rule to megabytes at a time, for which it needs numpy.
"""

import re

_MARKS = "\u0300-\u036f\u0900-\u0963\u0981-\u0eff"
"""Accents, and scripts whose vowel signs `\\w` would take for separators."""
_BETWEEN_WORDS = re.compile(
    rf"""
    (?: [^\w{_MARKS}] | _ )+
    | (?<=[a-z]) (?=[A-Z])                # readFile
    | (?<=[^\W_]) (?=[A-Z][a-z][a-z])     # HTTPAdapter, but not URLs or IPv6
    """,
    re.VERBOSE,
)


def words(text: str) -> list[str]:
    """Return the words of `text`, in order and in lower case.

    >>> words("parseHTTPHeader(max_size)")
    ['parse', 'http', 'header', 'max', 'size']
    """
    return [word.lower() for word in _BETWEEN_WORDS.split(text) if word]
