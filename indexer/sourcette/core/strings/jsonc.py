"""JSON as people edit it: with comments and trailing commas.

Both are overwritten with spaces, and the `json` module reads what is left. Since nothing moves,
its line numbers hold for the user's file, and so do the offsets that an editor of that file needs.
"""

import json
import re
from typing import Any, NamedTuple

from sourcette.core.errors import SourcetteError

_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_COMMENT = re.compile(rf"({_STRING})|//[^\r\n]*|/\*(?s:.*?)(?:\*/|\Z)")
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*+[\]}}])")
_SPACE = re.compile(r"\s*")


class Member(NamedTuple):
    """One `"key": value` of an object, with offsets into the text."""

    key: str
    start: int
    value_start: int
    end: int
    comma: int | None
    """Where the comma after it is, if there is one."""


class ObjectLayout(NamedTuple):
    """Where an object's braces and members are."""

    opening: int
    members: list[Member]
    closing: int

    def member(self, key: str) -> Member | None:
        """Return the member that counts: of several with one key, the last."""
        return next((member for member in reversed(self.members) if member.key == key), None)


def _blanked(match: re.Match[str]) -> str:
    return match[1] or re.sub(r"[^\r\n]", " ", match[0])


def without_comments(text: str) -> str:
    """Return `text` with spaces for its comments, so that every offset and line stays."""
    return _COMMENT.sub(_blanked, text)


def _strict(uncommented: str) -> str:
    return _TRAILING_COMMA.sub(_blanked, uncommented)


def parse_jsonc(text: str, place: str) -> Any:
    """Return the value in `text`, or None if it holds none. Errors name `place` and the line."""
    strict = _strict(without_comments(text))
    try:
        return json.loads(strict) if strict.strip() else None
    except json.JSONDecodeError as error:
        raise SourcetteError(f"{place}, line {error.lineno}: not valid JSON: {error.msg}") from None
    except (RecursionError, ValueError):
        raise SourcetteError(f"{place}: its JSON is too deep, or has too long a number") from None


def object_layout(text: str, start: int = 0) -> ObjectLayout:
    """Return the layout of the object that comes next at `start`. `text` must be valid."""
    uncommented = without_comments(text)
    strict, decoder = _strict(uncommented), json.JSONDecoder()

    def after_space(offset: int) -> int:
        space = _SPACE.match(uncommented, offset)
        return space.end() if space else offset

    opening = after_space(start)
    members = []
    position = after_space(opening + 1)
    while text[position] != "}":
        key, key_end = decoder.raw_decode(strict, position)
        colon = after_space(key_end)
        value_start = after_space(colon + 1)
        _, end = decoder.raw_decode(strict, value_start)
        following = after_space(end)
        comma = following if text[following] == "," else None
        members.append(Member(key, position, value_start, end, comma))
        position = following if comma is None else after_space(comma + 1)
    return ObjectLayout(opening, members, position)
