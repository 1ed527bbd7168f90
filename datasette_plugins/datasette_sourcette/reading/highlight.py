"""Finding the colours of source text, with Pygments."""

import time
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, NamedTuple

from pygments.lexers import find_lexer_class_by_name, find_lexer_class_for_filename
from pygments.token import Comment, Generic, Keyword, Literal, Name, Number, Operator, String
from pygments.util import ClassNotFound

_LONGEST_LINE = 5_000
"""A lexer's patterns can take quadratic time over minified text, and cannot be interrupted."""

# One letter each, because a long file has tens of thousands. source.css gives the colours.
_CLASSES = {
    Comment.Preproc: "k", Comment.PreprocFile: "s", Comment: "c", Keyword.Type: "t",
    Keyword: "k", Operator.Word: "k", String.Doc: "c", String: "s", Number: "n",
    Name.Function: "f", Name.Class: "f", Name.Decorator: "f", Name.Builtin: "t", Name.Tag: "k",
    Name.Attribute: "t", Literal.Date: "n", Generic.Heading: "f", Generic.Subheading: "f",
}  # fmt: skip
CLASS_NAMES = set(_CLASSES.values())


class Color(NamedTuple):
    """Part of a line, in characters from 0."""

    start: int
    end: int
    css_class: str


@dataclass(frozen=True)
class Colors:
    lines: list[list[Color]]
    """Of the first lines. It is short or empty if the others stay plain."""
    timed_out: bool = False


@cache
def _class_of(token: Any) -> str:
    return _CLASSES.get(token) or (_class_of(token.parent) if token.parent else "")


@lru_cache(maxsize=1024)
def lexer_for(language: str | None, name: str) -> Any:
    """Return the lexer for a file, or None. The first for a language takes a while to make."""
    try:
        found = find_lexer_class_by_name("tsx" if name.endswith(".tsx") else language)
    except ClassNotFound:
        found = find_lexer_class_for_filename(name) if language else None
    return found and found()


def find_colors(lines: list[str], language: str | None, name: str, seconds: float) -> Colors:
    """Return the colours of as many of `lines` as can be read in `seconds`."""
    lexer = lexer_for(language, name)
    if not lexer or not lines or max(map(len, lines)) > _LONGEST_LINE:
        return Colors([])
    deadline = time.thread_time() + seconds
    done: list[list[Color]] = []
    line: list[Color] = []
    column = 0
    for _, token, text in lexer.get_tokens_unprocessed("\n".join(lines) + "\n"):
        css_class = _class_of(token)
        for number, piece in enumerate(text.split("\n")):
            if number:
                done.append(line)
                line, column = [], 0
            if piece and css_class:
                line.append(Color(column, column + len(piece), css_class))
            column += len(piece)
        if "\n" in text and time.thread_time() > deadline:
            return Colors(done, timed_out=len(done) < len(lines))
    return Colors(done)
