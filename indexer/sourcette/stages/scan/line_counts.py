"""Counting a file's lines of code and of comments, as scc and cloc do.

A line with any code on it is code, a line with only a comment or a docstring is a comment, and
the rest are blank. One loop follows strings and comments through the bytes, by the rules in
`core/kinds/comment_syntax.py`. It is compiled when there is enough text to repay loading numba.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from sourcette.core.compiling import compiled
from sourcette.core.kinds.comment_syntax import SPANS
from sourcette.core.libraries import MissingLibrary

_WORTH_COMPILING_BYTES = 1_500_000

# What a byte is, in `_Syntax.kinds`.
_PLAIN, _SPACE, _NEWLINE, _MARK = range(4)
# How a span behaves, in `_Syntax.flags`.
_COMMENT, _DOCSTRING, _ENDS_WITH_LINE, _ESCAPES, _NESTS, _STARTS_LINE = 1, 2, 4, 8, 16, 32
_BACKSLASH = ord("\\")
_WIDTH = 20
"""Each opening and closing is padded to this length with NULs, which no text contains."""


class _Syntax(NamedTuple):
    """A language's spans as bytes, which the loop reads alike whether it is compiled or not."""

    kinds: bytes
    openings: bytes
    closings: bytes
    flags: bytes


LineCounter = Callable[[bytes, str], tuple[int, int]]
"""From a text and its language to its lines of code and of comments."""


def line_counter(total_bytes: int) -> LineCounter:
    """Return the counter that is quickest for so much text."""
    loop = _compiled_count() if total_bytes > _WORTH_COMPILING_BYTES else _count
    return lambda text, language: loop(text, *_syntax(language))


@cache
def _compiled_count() -> Callable[..., tuple[int, int]]:
    try:
        return compiled(_count)
    except MissingLibrary:
        return _count


@cache
def _syntax(language: str) -> _Syntax:
    kinds = bytearray(256)
    openings, closings, flags = b"", b"", b""
    for span in sorted(SPANS.get(language, ()), key=lambda span: -len(span.opening)):
        opening, closing = span.opening.lstrip("\n").encode(), span.closing.encode()
        kinds[opening[0]] = kinds[closing[0]] = kinds[_BACKSLASH] = _MARK
        openings += opening.ljust(_WIDTH, b"\0")
        closings += closing.ljust(_WIDTH, b"\0")
        behaviour = (
            _COMMENT * span.is_comment
            + _DOCSTRING * span.is_docstring
            + _ENDS_WITH_LINE * span.ends_with_line
            + _ESCAPES * span.has_escapes
            + _NESTS * span.nests
            + _STARTS_LINE * span.opening.startswith("\n")
        )
        flags += bytes([behaviour])
    for byte in b" \t\r\f\v":
        kinds[byte] = _SPACE
    kinds[ord("\n")] = _NEWLINE
    return _Syntax(bytes(kinds), openings, closings, flags)


def _count(
    text: bytes, kinds: bytes, openings: bytes, closings: bytes, flags: bytes
) -> tuple[int, int]:
    size = len(text)

    def length_at(at: int, marks: bytes, span: int) -> int:
        """Return the length of a span's opening or closing if it stands at `at`, or else 0."""
        length = 0
        while marks[span * _WIDTH + length]:
            if at + length == size or text[at + length] != marks[span * _WIDTH + length]:
                return 0
            length += 1
        return length

    def run_length(at: int, lowest: int, highest: int) -> int:
        """Return how many bytes from `at` on are of these kinds."""
        end = max(at, 0)  # Tells the compiler that no index counts from the end.
        while end < size and lowest <= kinds[text[end]] <= highest:
            end += 1
        return end - at

    code_lines = comment_lines = 0
    has_code = has_comment = in_comment = False
    span, depth = -1, 0  # The string or comment that is open, and how many times over.
    at = 0
    while at < size:
        kind, step = kinds[text[at]], 1
        if kind == _NEWLINE:
            if span >= 0 and not flags[span] & _ENDS_WITH_LINE:
                has_comment = has_comment or in_comment
                has_code = has_code or not in_comment
            else:
                span, in_comment = -1, False
            code_lines += has_code
            comment_lines += has_comment and not has_code
            has_code = has_comment = False
        elif kind == _SPACE:
            step = run_length(at, _SPACE, _SPACE)
        else:
            closes = False
            if kind == _PLAIN:
                step = run_length(at, _PLAIN, _SPACE)
            elif span < 0:
                for each in range(len(flags)):
                    length = length_at(at, openings, each)
                    starts_line = at == 0 or kinds[text[at - 1]] == _NEWLINE
                    if length and (starts_line or not flags[each] & _STARTS_LINE):
                        span, depth, step = each, 1, length
                        is_docstring = flags[each] & _DOCSTRING != 0 and not has_code
                        in_comment = is_docstring or flags[each] & _COMMENT != 0
                        break
            elif text[at] == _BACKSLASH and flags[span] & _ESCAPES:
                if at + 1 < size and kinds[text[at + 1]] != _NEWLINE:
                    step = 2
            else:
                closing, opening = length_at(at, closings, span), length_at(at, openings, span)
                if closing:
                    depth, step = depth - 1, closing
                    closes = depth == 0
                elif opening and flags[span] & _NESTS:
                    depth, step = depth + 1, opening
            has_comment = has_comment or in_comment
            has_code = has_code or not in_comment
            if closes:
                span, in_comment = -1, False
        at += step
    return code_lines + has_code, comment_lines + (has_comment and not has_code)
