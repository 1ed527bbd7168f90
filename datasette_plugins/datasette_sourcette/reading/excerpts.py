"""Single lines out of files, as search results, uses and diffs show them: with colours and marks.

Each line is coloured alone, since reading the file up to it would take too long. A line from the
middle of a long string or comment can therefore be coloured as if it were code.
"""

import re
import time
from collections.abc import Iterable

from markupsafe import Markup

from datasette_sourcette.reading.highlight import Color, find_colors, lexer_for
from datasette_sourcette.reading.listing import Mark, line_html
from sourcette.core.kinds.languages import PROSE, language_of

Span = tuple[int, int]

_IN_BLOCK_COMMENT = re.compile(r"\s*(/\*\*?|\*/?)(\s|$)")
_STEM = re.compile(r"(\w{4,}?)(?:e?s|ed|ing)?\b")
_LONGEST_QUERY = 200


class Excerpts:
    """Those of one page. When its time for colours is used up, the other lines stay plain."""

    def __init__(self, seconds: float) -> None:
        self._seconds_left = seconds

    def line(self, path: str, text: str, marked: Iterable[Span] = ()) -> Markup:
        marks = [Mark(start, end) for start, end in marked]
        return Markup(line_html(text, self._colors(path, text), marks))

    def with_name(self, path: str, text: str, name: str) -> Markup:
        """Return a line with a name marked wherever it is a whole word."""
        found = re.finditer(rf"(?<!\w){re.escape(name)}(?!\w)", text)
        return self.line(path, text, (match.span() for match in found))

    def with_words(self, path: str, text: str, query: str) -> Markup:
        """Return a line with the longer words of a question marked, whatever their endings."""
        query = query[:_LONGEST_QUERY]
        words = _STEM.findall(query) or query.split()
        found = re.finditer("|".join(map(re.escape, words)), text, re.IGNORECASE)
        return self.line(path, text, (match.span() for match in found))

    def _colors(self, path: str, text: str) -> list[Color]:
        name = path.rpartition("/")[2]
        language = language_of(name) if self._seconds_left > 0 else None
        if language is None or language.name in PROSE or not lexer_for(language.name, name):
            return []
        if _IN_BLOCK_COMMENT.match(text) and "*/" not in text.rstrip().removesuffix("*/"):
            return [Color(0, len(text), "c")]
        started = time.thread_time()
        colors = find_colors([text], language.name, name, self._seconds_left).lines
        self._seconds_left -= time.thread_time() - started
        return colors[0] if colors else []
