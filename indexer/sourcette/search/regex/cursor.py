"""The token for the next page. It carries the whole search, so it needs no state anywhere."""

import base64
import binascii
import json
import os
import zlib
from dataclasses import dataclass
from typing import Any

from sourcette.core.errors import PatternError
from sourcette.search.regex.request import LISTS, SWITCHES, Request
from sourcette.store.selection import FileFilter

MAX_PAGE_SIZE = 10_000
MAX_CONTEXT = 100
_MAX_BYTES = 1_000_000

_FLAGS_WITH_VALUES = frozenset((*LISTS.values(), "iglob"))
PAGED_FLAGS = _FLAGS_WITH_VALUES | {*SWITCHES.values(), "case-sensitive", "multiline-dotall"}
"""A cursor may come from anyone, so it can hold only flags that choose lines and files."""


@dataclass(frozen=True)
class Cursor:
    request: Request
    page_size: int
    context: int
    within: tuple[tuple[str, bytes], ...] = ()
    """Projects and paths in them to which the search is confined; none means no limit."""
    after: tuple[str, bytes, int] | None = None
    """The project, path and line of the last match shown; line 0 is all of that file."""
    shown: int = 0
    fingerprint: str | None = None

    def __post_init__(self) -> None:
        if not 1 <= self.page_size <= MAX_PAGE_SIZE:
            raise PatternError(f"a page holds 1 to {MAX_PAGE_SIZE:,} matches")
        if not 0 <= self.context <= MAX_CONTEXT:
            raise PatternError(f"context is 0 to {MAX_CONTEXT} lines")
        for name, value in self.request.flags:
            takes_a_value = name in _FLAGS_WITH_VALUES
            if name not in PAGED_FLAGS or takes_a_value != (value is not None):
                raise PatternError(f"--{name} cannot be used in a paged search")
            if value and "\0" in value:
                raise PatternError(f"--{name} cannot hold a NUL character")


def encode_cursor(cursor: Cursor) -> str:
    assert cursor.after is not None
    request, (project, path, line) = cursor.request, cursor.after
    fields = [
        *(request.patterns, request.flags, list(request.files.as_dict().values())),
        *(cursor.page_size, cursor.context),
        [(name, os.fsdecode(place)) for name, place in cursor.within],
        *(project, os.fsdecode(path), line, cursor.shown, cursor.fingerprint),
    ]
    packed = zlib.compress(json.dumps(fields, separators=(",", ":")).encode(), 9)
    return base64.urlsafe_b64encode(packed).decode().rstrip("=")


def decode_cursor(token: str) -> Cursor:
    try:
        packed = base64.urlsafe_b64decode(token.strip() + "===")
        inflater = zlib.decompressobj()
        text = inflater.decompress(packed, _MAX_BYTES)
        if not inflater.eof or inflater.unused_data:
            raise ValueError
        patterns, flags, files, size, context, within, project, path, line, shown, mark = (
            json.loads(text)
        )
        request = Request(
            tuple(_checked(str, pattern) for pattern in _checked(list, patterns)),
            tuple((_checked(str, name), _checked(str | None, value)) for name, value in flags),
            FileFilter(*(_checked(str | None, value) for value in files)),
        )
        return Cursor(
            request,
            _checked(int, size),
            _checked(int, context),
            tuple((_checked(str, name), os.fsencode(place)) for name, place in within),
            (_checked(str, project), os.fsencode(path), _checked(int, line)),
            _checked(int, shown),
            _checked(str | None, mark),
        )
    except (ValueError, TypeError, RecursionError, zlib.error, binascii.Error):
        raise PatternError(
            "this cursor is damaged; copy all of it, or start the search again"
        ) from None


def _checked(kind: Any, value: Any) -> Any:
    """Return `value` if it is of this kind, and raise `ValueError` if not."""
    if not isinstance(value, kind) or (kind is int and not 0 <= value < 1 << 48):
        raise ValueError
    if isinstance(value, str):
        value.encode()  # Refuses half of a surrogate pair.
    return value
