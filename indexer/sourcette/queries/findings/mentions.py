"""Where names occur in a project's text, whether or not the graph understood them there."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from sqlite3 import Connection
from typing import NamedTuple

from sourcette.core.kinds.languages import PROSE
from sourcette.store.projects import Project
from sourcette.store.source_code import IS_SOURCE
from sourcette.store.sources import Sources

_WORDS_ONLY = bytes(b if b >= 0x80 or b == 0x5F or chr(b).isalnum() else 0x20 for b in range(256))
"""A table for `bytes.translate` that puts a space for all that cannot be in a name."""
_NAME_START = re.compile(
    rb"""["'`:](?:(\w+_|[a-z]+(?:[A-Z][a-z]+)+)["']|(\w{3,})(?:[#$]?\{|%s|["']\s*(?:\+|\.\s|\.\$)))"""
)
"""A string of several words, as in `startswith("bench_")`, or one that more is added to."""
_NAME_END = re.compile(rb"""(?:\}|%s|[+.]\s*["'])(_\w+[?!=]?)["'`]""")
_BETWEEN_WORDS = re.compile(rb"(?<=_)|(?<=[a-z])(?=[A-Z])")
_COMMENT = re.compile(rb"\s*(?://+|#|/?\*+|--)(?:\s|/|$)")
"""A line of prose, and no directive such as cgo's `//export`."""
_CALLS_BY_STRING = ("ruby", "erb", "python", "php", "javascript", "typescript", "lua", "shell")


class Definition(NamedTuple):
    name: str
    path: str
    line: int | None
    lines: int | None


class Mentions:
    """How often some definitions' names occur in a project's files. It reads all of them."""

    def __init__(
        self, db: Connection, project: Project, sources: Sources, definitions: list[Definition]
    ) -> None:
        wanted = {_word(each.name) for each in definitions}
        by_path = defaultdict(list)
        for each in definitions:
            by_path[each.path].append(each)
        self._in_definitions: Counter[bytes] = Counter()
        self._in_code: Counter[bytes] = Counter()
        self._in_prose: Counter[bytes] = Counter()
        starts, ends = set[bytes](), set[bytes]()
        sql = (
            f"SELECT path, language, {IS_SOURCE} FROM files"
            " WHERE project = ? AND +kind = 'file' AND lines > 0"
        )
        for path, language, is_source in db.execute(sql, (project.name,)) if wanted else ():
            if content := sources.read(project, path).content:
                counts = self._in_prose if language in PROSE else self._in_code
                counts.update(filter(wanted.__contains__, _words(content)))
                self._in_definitions.update(_own_mentions(content, by_path[path]))
                if is_source and language in _CALLS_BY_STRING:
                    starts.update(whole or part for whole, part in _NAME_START.findall(content))
                    ends.update(_NAME_END.findall(content))
        self._starts, self._ends = starts, tuple(ends)
        self.has_source = bool(self._in_code)

    def is_only_defined(self, name: str) -> bool:
        """Tell whether code and settings have a name only where it is defined."""
        word = _word(name)
        return 0 < self._in_code[word] <= self._in_definitions[word]

    def is_documented(self, name: str) -> bool:
        return bool(self._in_prose[_word(name)])

    def may_be_put_together(self, name: str, language: str) -> bool:
        """Tell whether a string has a part of a name, in a language that can call by strings."""
        written = name.encode()
        starts = {written[: gap.start()] for gap in _BETWEEN_WORDS.finditer(written)}
        has_part = not starts.isdisjoint(self._starts) or written.endswith(self._ends)
        return has_part and language in _CALLS_BY_STRING


def _own_mentions(content: bytes, definitions: list[Definition]) -> Iterator[bytes]:
    """Yield each definition's name as often as its own lines and the comment above have it."""
    lines = content.split(b"\n") if definitions else []
    numbers: dict[bytes, set[int]] = defaultdict(set)
    for name, _, line, length in definitions:
        first = (line or 1) - 1
        end = first + (length or 1)
        while 0 < first <= len(lines) and _COMMENT.match(lines[first - 1]):
            first -= 1
        numbers[_word(name)].update(range(first, min(end, len(lines))))
    for word, own in numbers.items():
        yield from (each for number in own for each in _words(lines[number]) if each == word)


def _words(text: bytes) -> list[bytes]:
    return text.translate(_WORDS_ONLY).split()


def _word(name: str) -> bytes:
    return b" ".join(_words(name.encode()))
