"""Source as lines of HTML, with colours and with links on names.

A long file has tens of thousands of both, and a template's loop is too slow for that. So this is
the one place that writes HTML in Python.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import NamedTuple

from markupsafe import Markup

from datasette_sourcette.reading.highlight import Color, Colors, find_colors

_SNIPPET_SECONDS = 0.05


class Anchor(NamedTuple):
    """A link on part of a line, in characters from 0."""

    start: int
    end: int
    address: str
    css_class: str = ""

    def around(self, html: str) -> str:
        styled = f' class="{self.css_class}"' if self.css_class else ""
        return f'<a href="{escape(self.address)}"{styled}>{html}</a>'


class Mark(NamedTuple):
    """Part of a line that a search has matched, in characters from 0."""

    start: int
    end: int

    def around(self, html: str) -> str:
        return f"<mark>{html}</mark>"


@dataclass(frozen=True)
class Listing:
    first: int
    """The number of the first line."""
    lines: list[str]
    """As HTML."""

    @property
    def numbers(self) -> range:
        return range(self.first, self.first + len(self.lines))

    def numbered(self, start: int, count: int, notes: Mapping[int, Markup]) -> Markup:
        """Return `count` lines from number `start`, each with its number and its note."""
        chosen = self.lines[start - self.first :][:count]
        return Markup(
            "\n".join(
                f'<div id="L{n}"><a href="#L{n}" tabindex="-1">{n}</a>'
                f"<code>{line}</code>{notes.get(n, '')}</div>"
                for n, line in enumerate(chosen, start)
            )
        )


def list_lines(
    lines: Sequence[str], first: int, colors: Colors, anchors: Mapping[int, list[Anchor]]
) -> Listing:
    """`anchors` go by line number. Those of one line are in order."""
    html = []
    for position, text in enumerate(lines):
        its_colors = colors.lines[position] if position < len(colors.lines) else []
        html.append(line_html(text, its_colors, anchors.get(first + position, ())))
    return Listing(first, html)


def snippet(code: str, language: str | None) -> Markup:
    """Return a few lines with their colours, for a `<pre>`."""
    lines = code.removesuffix("\n").split("\n")
    colors = find_colors(lines, language, "", _SNIPPET_SECONDS)
    return Markup("\n".join(list_lines(lines, 1, colors, {}).lines))


def line_html(text: str, colors: list[Color], spans: Sequence[Anchor | Mark]) -> str:
    """Return one line. Its `spans` are in order; one that overlaps the one before is left out."""
    pieces, done = [], 0
    for span in spans:
        if done <= span.start < span.end:
            pieces.append(_colored(text, colors, done, span.start))
            pieces.append(span.around(_colored(text, colors, span.start, span.end)))
            done = span.end
    return "".join(pieces) + _colored(text, colors, done, len(text))


def _colored(text: str, colors: list[Color], start: int, end: int) -> str:
    """Return the HTML of `text[start:end]`."""
    pieces, done = [], start
    for color in colors:
        if color.start >= end:
            break
        if color.end > done:
            left, right = max(color.start, done), min(color.end, end)
            pieces.append(escape(text[done:left], quote=False))
            pieces.append(
                f'<i class="{color.css_class}">{escape(text[left:right], quote=False)}</i>'
            )
            done = right
    return "".join(pieces) + escape(text[done:end], quote=False)
