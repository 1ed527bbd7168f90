"""Lines and columns: the parser counts bytes from 0, and people count characters from 1."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable

Point = tuple[int, int]
"""A row and a byte in it, as the parser gives them."""

_CONTINUATION = re.compile(rb"[\x80-\xbf]")
_ALL_BUT_BREAKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


class Columns:
    def __init__(self, source: bytes) -> None:
        self.is_ascii = source.isascii()
        self._lines = [] if self.is_ascii else source.split(b"\n")
        self._continuations: dict[int, list[int]] = {}

    def column(self, row: int, byte: int) -> int:
        if row >= len(self._lines):
            return byte + 1
        if row not in self._continuations:
            found = _CONTINUATION.finditer(self._lines[row])
            self._continuations[row] = [each.start() for each in found]
        return byte + 1 - bisect_left(self._continuations[row], byte)


class Lines:
    """For code that is found by its offset, without a parser."""

    def __init__(self, source: bytes) -> None:
        self._starts = [0, *(each.end() for each in re.finditer(b"\n", source))]

    def point(self, offset: int) -> Point:
        row = bisect_right(self._starts, offset) - 1
        return row, offset - self._starts[row]


def advanced(point: Point, text: bytes) -> Point:
    """Return where some text ends that starts at `point`."""
    row, byte = point
    _, newline, last_line = text.rpartition(b"\n")
    return row + text.count(b"\n"), len(last_line) + (0 if newline else byte)


def blanked(text: bytes) -> bytes:
    """Return as many spaces, keeping the line breaks, so that what follows stays in its place."""
    return text.translate(_ALL_BUT_BREAKS)


def keep_only(source: bytes, spans: Iterable[tuple[int, int]], separator: bytes = b"") -> bytes:
    """Blank out all but these spans, which leaves embedded code at its true line and column.

    The separator replaces what follows each span, if that has room for it on the same line.

    >>> keep_only(b"<p><%= a %> <%= b %>", [(7, 8), (16, 17)], b";")
    b'       a;       b;  '
    """
    code = bytearray(blanked(source))
    for start, end in spans:
        code[start:end] = source[start:end]
        if separator and code[end : end + len(separator)] == b" " * len(separator):
            code[end : end + len(separator)] = separator
    return bytes(code)
