"""The stems in paths and in names of definitions: for near misses of a question's words."""

import re
from collections.abc import Sequence
from difflib import get_close_matches

from sourcette.search.ranked.postings.terms import stems

_LETTERS = [bytes([letter]) for letter in b"abcdefghijklmnopqrstuvwxyz"]
_SHORTEST_FOR_TWO_SLIPS = 7


class Vocabulary:
    """It may still list words of files that have gone.

    Callers ask the postings before they cut a list short, or such words would make an edited
    index answer otherwise than a new one.
    """

    def __init__(self, lists: Sequence[bytes]) -> None:
        halves = [words.partition(b"\0") for words in lists]
        self.in_paths = {word for paths, _, _ in halves for word in paths.split()}
        self._path_lines = b"\n".join([b"", *self.in_paths, b""])
        self._in_names = {*b"\n".join(names for _, _, names in halves).split()}

    def compounds(self, stem: bytes) -> list[bytes]:
        """Return the words of paths that start or end with `stem`, shortest first."""
        lines, found = self._path_lines, set()
        for match in re.finditer(re.escape(stem), lines):
            start, end = lines.rfind(b"\n", 0, match.start()) + 1, lines.find(b"\n", match.end())
            if start == match.start() or end == match.end():
                found.add(lines[start:end])
        return sorted(found - {stem}, key=lambda word: (len(word), word))

    def corrections(self, word: bytes, stem: bytes) -> list[bytes]:
        """Return the stems that one slip of the hand makes `word` of."""
        near = {*stems(_slips(word)), *_slips(stem)} - {stem}
        known = (term for term in near if term in self.in_paths or term in self._in_names)
        return sorted(term for term in known if len(term) > 1)

    def far_corrections(self, stem: bytes) -> list[bytes]:
        """Return the stems in paths that are about two slips from `stem`, nearest first."""
        if len(stem) < _SHORTEST_FOR_TWO_SLIPS:
            return []
        alike = re.findall(b"\n(" + re.escape(stem[:1]) + b"[^\n]{4,})", self._path_lines)
        sized = [term for term in alike if abs(len(term) - len(stem)) <= 2]
        return get_close_matches(stem, sized, n=len(sized) + 1, cutoff=0.8)


def _slips(word: bytes) -> list[bytes]:
    """Return `word` with one letter dropped, swapped with the next, replaced or added."""
    found: list[bytes] = []
    for cut in range(len(word) + 1):
        left, right = word[:cut], word[cut:]
        found += left + right[1:], left + right[1:2] + right[:1] + right[2:]
        found += [left + letter + rest for letter in _LETTERS for rest in (right, right[1:])]
    return found
