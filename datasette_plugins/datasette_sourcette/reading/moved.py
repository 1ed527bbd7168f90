"""Where a definition is now, in a file that has changed since it was indexed.

Pages never index, so they look for the words that open the definition, such as `def total(`.
"""

import re
from collections import defaultdict
from collections.abc import Sequence

_WORD = re.compile(r"\w+")


class ChangedFile:
    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = lines
        self._with_word: defaultdict[str, list[int]] = defaultdict(list)
        for number, line in enumerate(lines, 1):
            for word in set(_WORD.findall(line)):
                self._with_word[word].append(number)

    def line_of(self, name: str, signature: str | None, old_line: int | None) -> int | None:
        """Return the nearest line that opens as the definition did, or None if it has gone."""
        words = _WORD.findall(name)
        if not words:
            return old_line
        opening = _opening(name, signature or name)
        found = [n for n in self._with_word[words[-1]] if opening.search(self._lines[n - 1])]
        return min(found, key=lambda number: abs(number - (old_line or 0)), default=None)


def _opening(name: str, signature: str) -> re.Pattern[str]:
    """Return a pattern for the name after the word that the signature has before it."""
    whole_name = rf"(?<!\w){re.escape(name)}(?!\w)"
    found = re.search(rf"(?:(?P<before>\S+?)\s*)?{whole_name}", signature)
    if found is None:
        return re.compile(whole_name)
    if not found["before"]:
        return re.compile(rf"^\s*{whole_name}")
    # C often puts a function's type on the line above, with its name in the first column.
    return re.compile(rf"{re.escape(found['before'])}\s*{whole_name}|^{whole_name}\(.*[^;)]$")
