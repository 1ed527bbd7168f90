"""Reading a JSON document that may be larger than memory, one array item at a time.

ijson parses the text into events such as "start of an array" and "a string". `JsonStream` lets
a format's reader walk the outer objects and arrays, and builds Python values for what is inside
them. ijson knows no line numbers, so it is given one line at a time, and errors name that line.
"""

import json
import math
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, TextIO

import ijson

from sourcette.core.errors import SourcetteError
from sourcette.exchange.parsing.values import text

MAX_VALUE_CHARACTERS = 16_000_000
MAX_NESTING = 200
_PIECE_CHARACTERS = 250_000
"""A longer line, as in a minified document, is parsed in pieces."""

_MAY_BE_LOOSE = re.compile(r",\s*[\]}]|NaN|Infinity|\\u[dD][89a-fA-F]")
_STRING_OR_LOOSE = re.compile(r'"(?:[^"\\]|\\.)*+"|,(?=\s*[\]}])|NaN|-?Infinity')

Event = tuple[str, Any]


class JsonStream:
    """A document that is read once, from start to end.

    >>> import io
    >>> stream = JsonStream(io.StringIO('{"nodes": [1, 2]}'), "graph.json")
    >>> [(name, list(stream.items())) for name in stream.members()]
    [('nodes', [1, 2])]
    """

    def __init__(self, file: TextIO, place: str) -> None:
        self._place = place
        self._line = 1
        self._value_characters = 0
        self._events = self._parse(file)
        self._peeked: Event | None = None

    def error(self, cause: str) -> SourcetteError:
        """Return an error that names the file and the line that is being read."""
        return SourcetteError(f"{self._place}, line {self._line}: {cause}")

    def at_object(self) -> bool:
        return self._peek() == "start_map"

    def at_array(self) -> bool:
        return self._peek() == "start_array"

    def members(self) -> Iterator[str]:
        """Yield the names in an object. The caller reads each one's value before the next."""
        self._take()
        while self._peek() != "end_map":
            yield self._take()[1]
        self._take()

    def items(self) -> Iterator[Any]:
        """Yield the values in an array."""
        self._take()
        while self._peek() != "end_array":
            yield self.value()
        self._take()

    def value(self) -> Any:
        """Return the next value, whole."""
        self._value_characters = 0
        return self._build(*self._take(), depth=0)

    def finish(self) -> None:
        """Check that nothing follows the document."""
        next(self._events, None)

    def _peek(self) -> str:
        self._peeked = self._take()
        return self._peeked[0]

    def _take(self) -> Event:
        event, self._peeked = self._peeked, None
        return event or next(self._events)

    def _build(self, kind: str, value: Any, depth: int) -> Any:
        if depth > MAX_NESTING:
            raise self.error("a value is nested too deep")
        if kind == "start_map":
            members: dict[str, Any] = {}
            for kind, name in self._events:
                if kind == "end_map":
                    return members
                members[name] = self._build(*next(self._events), depth + 1)
        if kind == "start_array":
            items: list[Any] = []
            for kind, item in self._events:
                if kind == "end_array":
                    return items
                items.append(self._build(kind, item, depth + 1))
        if isinstance(value, Decimal):
            # JSON has no infinity, so a number that is too large could not be written again.
            return float(value) if math.isfinite(value) else None
        return value

    def _parse(self, file: TextIO) -> Iterator[Event]:
        events = ijson.sendable_list()
        parser = ijson.basic_parse_coro(events, allow_comments=True)
        starts_line = False
        for piece in _pieces(file):
            self._line += starts_line
            starts_line = piece.endswith("\n")
            if self._value_characters > MAX_VALUE_CHARACTERS:
                raise self.error(f"one value has over {MAX_VALUE_CHARACTERS:,} characters")
            self._value_characters += len(piece)
            try:
                parser.send(piece.encode())
            except ijson.JSONError as error:
                yield from events
                raise self.error(f"not valid JSON: {_cause(error)}") from None
            except (ArithmeticError, SystemError, UnicodeError):  # From making a Python value.
                raise self.error("a number is too long, or a string is not Unicode") from None
            yield from events
            events.clear()
        try:
            parser.close()
        except ijson.JSONError:
            cause = "the file ends in the middle, so it is truncated; copy it again"
            raise self.error(cause) from None
        yield from events


def _cause(error: Exception) -> str:
    """Return the parser's own words, without the excerpt that follows them."""
    message = error.args[0]
    if isinstance(message, bytes):  # The excerpt was cut in the middle of a character.
        message = message.decode(errors="replace")
    words = str(message).partition("\n")[0].partition(" error: ")[2].rstrip(".")
    return "there is more after the end of the document" if words == "trailing garbage" else words


def _pieces(file: TextIO) -> Iterator[str]:
    """Yield the file's lines, without what ijson refuses and editors or Python's `json` write."""
    piece, starts_line = file.readline(_PIECE_CHARACTERS), True
    while piece:
        following = file.readline(_PIECE_CHARACTERS)
        ends_line = piece.endswith("\n") or not following
        if ends_line and piece.rstrip().endswith(",") and following.lstrip().startswith(("]", "}")):
            piece = piece.rstrip().removesuffix(",") + "\n"
        # Only in a whole line is it certain what lies inside a string.
        if starts_line and ends_line and _MAY_BE_LOOSE.search(piece):
            piece = _STRING_OR_LOOSE.sub(_strict, piece)
        yield piece
        piece, starts_line = following, ends_line


def _strict(found: re.Match[str]) -> str:
    """Drop a trailing comma, make NaN null, and spell out a byte of a name that is not UTF-8."""
    token = found[0]
    if not token.startswith('"'):
        return "" if token == "," else "null"
    try:
        return json.dumps(text(json.loads(token)) or "")
    except ValueError:
        return token  # ijson will say what is wrong with it.
