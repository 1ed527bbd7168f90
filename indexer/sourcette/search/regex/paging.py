"""Matches a page at a time, in order of project, path and line."""

import base64
import json
import os
import time
import zlib
from bisect import bisect_left
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from threading import Timer
from typing import IO, Any

from sourcette.core.decoding import path_text
from sourcette.search.regex.cancel import Cancel
from sourcette.search.regex.counting import match_counts
from sourcette.search.regex.cursor import Cursor, encode_cursor
from sourcette.search.regex.planner import describe
from sourcette.search.regex.search import Search

Line = tuple[int, str]
_MOST_SPANS = 100
"""Of one line."""


@dataclass(frozen=True)
class Match:
    project: str
    path: str
    line: int
    text: str
    spans: tuple[tuple[int, int], ...] = ()
    """Where the pattern matched, in characters of `text`."""
    before: tuple[Line, ...] = ()
    after: tuple[Line, ...] = ()


@dataclass(frozen=True)
class Stats:
    files: int
    candidates: int
    candidate_bytes: int
    plan: str
    plan_ms: float
    confirm_ms: float


@dataclass(frozen=True)
class Page:
    matches: list[Match]
    next: str | None
    timed_out: bool
    changed: bool
    """The results are no longer those that the earlier pages came from."""
    stats: Stats
    notices: list[str]
    offset: int = 0
    """How many matches the earlier pages held."""
    total: int | None = None
    """Counted only when there is no time limit."""
    several_projects: bool = False
    """More than one project was searched, so a path alone does not say where a match is."""


@contextmanager
def time_limit(seconds: float | None, cancel: Cancel) -> Iterator[None]:
    timer = Timer(seconds or 0, cancel.cancel)
    if seconds is not None:
        timer.start()
    try:
        yield
    finally:
        timer.cancel()


def read_page(
    search: Search, cursor: Cursor, files: int, revision: str, timeout: float | None, cancel: Cancel
) -> Page:
    """Return the page after `cursor`. `revision` stands for the results if they go uncounted."""
    started = time.perf_counter()
    total, fingerprint = (None, revision) if timeout is not None else _count(search, cancel)
    reader = _Reader(search, cursor)
    deadline = None if timeout is None else started + timeout
    timed_out = reader.read(deadline, cancel)
    following = None
    if reader.position and (timed_out or len(reader.matches) > cursor.page_size):
        shown = cursor.shown + min(len(reader.matches), cursor.page_size)
        onward = replace(cursor, after=reader.position, shown=shown, fingerprint=fingerprint)
        following = encode_cursor(onward)
    earlier = cursor.fingerprint or fingerprint
    # The first letter says whether the results were counted. Only marks of one kind compare.
    changed = earlier[0] == fingerprint[0] and earlier != fingerprint
    confirm_ms = (time.perf_counter() - started) * 1000
    work = (len(search.names), sum(search.sizes), describe(search.query), search.plan_ms)
    matches, stats = reader.matches[: cursor.page_size], Stats(files, *work, confirm_ms)
    return Page(matches, following, timed_out, changed, stats, search.notices, cursor.shown, total)


def _count(search: Search, cancel: Cancel) -> tuple[int | None, str]:
    """Return the number of matching lines, and a mark that changes with any file that has one."""
    total = mark = 0
    owners = dict(zip(search.names, search.owners(), strict=True))
    for name, count in match_counts(search, cancel):
        total += count
        mark = zlib.crc32(repr((owners[name], count, search.written_at(name))).encode(), mark)
    # Across lines, ripgrep counts matches.
    return None if search.request.last("multiline") else total, f"c{mark:x}"


class _Reader:
    """Collects one match more than a page holds, which shows that there is a next page."""

    def __init__(self, search: Search, cursor: Cursor) -> None:
        self._search, self._cursor = search, cursor
        self._owners = search.owners()
        self.matches: list[Match] = []
        self.position = cursor.after

    def read(self, deadline: float | None, cancel: Cancel) -> bool:
        """Fill the page, and tell whether time ran out first."""
        clock = Cancel()
        cancel.on_cancel(clock.cancel)
        with closing(self._steps(clock)) as steps:
            next(steps, None)  # Untimed, so that going on always gets further.
            try:
                left = None if deadline is None else max(0, deadline - time.perf_counter())
                with time_limit(left, clock):
                    for _ in steps:
                        pass
            except TimeoutError:
                if cancel.cancelled:
                    raise
                return True
        return False

    def _steps(self, cancel: Cancel) -> Generator[None]:
        search, cursor, owners = self._search, self._cursor, self._owners
        first, resume = 0, 0
        if cursor.after:
            project, path, line = cursor.after
            first = bisect_left(owners, (project, path))
            if owners[first : first + 1] == [(project, path)]:
                resume = line
                if line == 0:  # All of that file has been shown.
                    first += 1
        request = search.request.adding(("json", None), ("context", str(cursor.context)))
        if not request.last("multiline"):
            most = resume + cursor.page_size + cursor.context + 1
            request = request.adding(("max-count", str(most)))
        places = dict(zip(search.names, range(len(owners)), strict=True))
        with closing(search.batches(request, first=first, hurry=True, cancel=cancel)) as batches:
            for batch in batches:
                search.notices += os.fsdecode(batch.errors).splitlines()
                for name, lines in _files(batch.output):
                    self._take(owners[places[name]], lines, resume if places[name] == first else 0)
                    if len(self.matches) > cursor.page_size:
                        return
                if batch.end:
                    self.position = (*owners[first + batch.end - 1], 0)
                yield

    def _take(self, owner: tuple[str, bytes], lines: "_Lines", resume: int) -> None:
        size, context = self._cursor.page_size, self._cursor.context
        for number, (text, spans) in lines.items():
            if spans is None or number <= resume:
                continue
            before, after = (
                tuple((n, _text(lines[n][0])) for n in around if n in lines)
                for around in (
                    range(number - context, number),
                    range(number + 1, number + context + 1),
                )
            )
            offsets = tuple(
                (len(_text(text[:a])), len(_text(text[:b]))) for a, b in spans[:_MOST_SPANS]
            )
            path = path_text(owner[1])
            self.matches.append(Match(owner[0], path, number, _text(text), offsets, before, after))
            if len(self.matches) > size:
                return
            self.position = (*owner, number)


_Lines = dict[int, tuple[bytes, list[tuple[int, int]] | None]]
"""By number, each line and the bytes of it that match; None for a line of context."""


def _files(output: IO[bytes]) -> Iterator[tuple[bytes, _Lines]]:
    lines: _Lines = {}
    with open(output.fileno(), "rb", closefd=False) as buffered:
        for message in map(json.loads, buffered):
            kind, data = message["type"], message["data"]
            if kind == "end":
                yield _bytes(data["path"]), lines
                lines = {}
            elif kind in ("match", "context"):
                found = [(each["start"], each["end"]) for each in data["submatches"]]
                start = 0
                pieces = _bytes(data["lines"]).removesuffix(b"\n").split(b"\n")
                for number, text in enumerate(pieces, data["line_number"]):
                    end = start + len(text)
                    spans = [
                        (max(a, start) - start, min(b, end) - start)
                        for a, b in found
                        if a < end and b > start
                    ]
                    lines[number] = text, spans if kind == "match" else None
                    start = end + 1


def _bytes(value: dict[str, Any]) -> bytes:
    return str(value["text"]).encode() if "text" in value else base64.b64decode(value["bytes"])


def _text(line: bytes) -> str:
    return line.decode("utf-8", "replace")
