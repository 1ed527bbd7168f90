"""Sentences as HTML in which a project's own text stays text."""

import html
import re
from collections.abc import Iterable
from dataclasses import dataclass

from markupsafe import Markup, escape

from sourcette.core.decoding import printable


@dataclass(frozen=True)
class Shown:
    """HTML for Jupyter to display, with its form for a terminal."""

    html: Markup
    text: str

    def _repr_html_(self) -> str:
        # These classes keep MathJax from reading `$` in a name.
        return f'<div class="tex2jax_ignore mathjax_ignore">{self.html}</div>'

    def __repr__(self) -> str:
        return self.text


def say(template: str, *values: object) -> Markup:
    """Fill `{}` in a sentence of ours. Values that are not already markup are escaped."""
    return Markup(template).format(*(text(v) if isinstance(v, str) else v for v in values))


def text(value: str) -> Markup:
    """Escape `value`, unless it is markup already."""
    return value if isinstance(value, Markup) else escape(printable(value))


def code(value: str) -> Markup:
    return say("<code>{}</code>", value)


def strong(value: str) -> Markup:
    return say("<strong>{}</strong>", value)


def with_commands(notice: str) -> Markup:
    """Set the commands that a notice suggests as code."""
    return Markup(re.sub(r"`(sourcette [^`]*)`", r"<code>\1</code>", str(text(notice))))


def plain(sentence: Markup) -> str:
    """Return a sentence without its markup."""
    return html.unescape(re.sub(r"<[^>]*>", "", str(sentence)))


def note(sentence: str) -> Shown:
    """Return the line that stands in for a table or chart with no data; "" shows nothing."""
    if not sentence:
        return Shown(Markup(), "")
    return Shown(say('<p class="note">{}</p>', sentence), printable(sentence))


def listing(items: Iterable[str], most: int = 3, total: int | None = None) -> Markup:
    """Return "a, b and c", or "a, b, c and 4 more". Give `total` if `items` are only the first."""
    everything = list(items)
    total = len(everything) if total is None else total
    if total == len(everything) == most + 1:
        most += 1  # "and 1 more" would save nothing.
    words = [text(item) for item in everything[:most]]
    if rest := total - len(words):
        words.append(say("{:,} more", rest))
    if len(words) < 2:
        return Markup().join(words)
    return say("{} and {}", Markup(", ").join(words[:-1]), words[-1])


def percent(part: float, whole: float) -> str:
    """Return a share that is only 0% or 100% if it is exactly that."""
    share = 100 * part / whole if whole else 0
    if 0 < share < 1:
        return "under 1%"
    return "over 99%" if 99 < share < 100 else f"{share:.0f}%"


def agreeing(count: int, one: str, several: str) -> str:
    """Return the word that agrees with `count`, such as "is" or "are"."""
    return one if count == 1 else several


def heading(column: str) -> str:
    """Return a column's name as tables and charts show it, with a reader's word for community."""
    return column.replace("community", "subsystem").replace("_", " ").capitalize()


def chain(paths: Iterable[str]) -> Markup:
    return Markup(" → ").join(map(code, paths))
