"""The lines of a text, and which of them are imports, comments or a licence.

These are guesses that suit most languages. They decide only which line a hit points at.
"""

import re

import numpy as np
from numpy.typing import NDArray

_MAX_HEAD_BYTES = 30_000
_MAX_COMMENT_LINES = 40
_COMMENT_STARTS = (b"/", b"*", b"#", b"-", b"@", b"[")
"""Of a comment, or of a decorator or attribute that stands between one and its definition."""
_IMPORT = re.compile(
    rb"""
    ^[ \t]* (?:
        # Lists of names in brackets, which may go over several lines.
        (?: import | export (?=[ ](?:type[ ])?\{) | (?:pub[ ])?use ) \b
            [^\n{(=]{0,200} \{ [\w\s,:*{$/]* \}
      | (?: from[ ]\S+[ ] )? import [ ]? \( [^)]* \)
        # Statements of one line.
      | \#[ \t]*include | @?import\b | from[ ]\S+[ ]import | export[ ]\*
      | (?: pub[ ] )? (?: use | using | package | require\w* ) [ ] [^\s(=]
      | [^\n=]{0,200} =[ ]* require\(
    ) .*
    """,
    re.MULTILINE | re.VERBOSE,
)
_LICENCE = re.compile(rb"Copyright|SPDX")


class Lines:
    """The lines of a text. Arrays over them are indexed by line number, so 0 is unused."""

    def __init__(self, content: bytes) -> None:
        self._content = content
        self.breaks = np.flatnonzero(np.frombuffer(content, np.uint8) == ord("\n"))
        self.count = len(self.breaks) + 1
        self._ends = np.concatenate([[-1], self.breaks, [len(content)]])

    def text(self, line: int) -> bytes:
        return self._content[self._ends[line - 1] + 1 : self._ends[line]]

    def of_imports(self, before: int | None) -> NDArray[np.bool_]:
        """Tell which lines are part of the import statements at the head of the file."""
        end = min(_MAX_HEAD_BYTES, self._ends[before - 1 if before else -1] + 1)
        spans = [found.span() for found in _IMPORT.finditer(self._content, 0, end)]
        is_import = np.zeros(self.count + 1, bool)
        for first, last in (self.breaks.searchsorted(spans) + 1).tolist():
            is_import[first : last + 1] = True
        return is_import

    def is_boilerplate(self, line: int) -> bool:
        text = self.text(line)[:300]
        return bool(_IMPORT.match(text) or _LICENCE.search(text))

    def comment_start(self, line: int, after: int) -> int:
        """Return the first line of the comment directly above `line`, or `line` if it has none."""
        first = max(after + 1, line - _MAX_COMMENT_LINES)
        above = self._content[self._ends[first - 1] + 1 : self._ends[line - 1] + 1]
        for text in reversed(above.split(b"\n")[:-1]):
            if text.lstrip()[:1] not in _COMMENT_STARTS:
                break
            line -= 1
        return line
