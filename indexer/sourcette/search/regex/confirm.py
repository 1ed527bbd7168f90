"""The last word: ripgrep on the candidates, in batches on all cores, with results in order."""

from __future__ import annotations

import os
import stat
from _bisect import bisect_left
from itertools import accumulate

from sourcette.core.errors import SourcetteError
from sourcette.core.record import Record
from sourcette.search.regex.flags import SELECTING, spell
from sourcette.search.regex.process import Job, Process, refusal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator, Iterator
    from typing import IO

    from sourcette.search.regex.cancel import Cancel
    from sourcette.search.regex.request import Request

NO_RIPGREP = (
    "ripgrep was not found, so RE2 confirms matches: it is slower, and its \\w and \\b are ASCII "
    "only; install ripgrep to fix both"
)
_FILE_COST = 16_000
"""Opening a file takes ripgrep as long as searching this many bytes."""
_FIRST_BATCH, _SPLIT_FROM, _LARGEST_BATCH = 300_000, 3_000_000, 60_000_000
_ARGUMENT_BYTES = 24_000 if os.name == "nt" else 500_000
_INLINE_PATTERN_BYTES = _ARGUMENT_BYTES // 5
_ALWAYS_CHECKED = 300
_EMPTY_FILE = os.fsencode(os.path.join(os.path.dirname(__file__), "empty.txt"))
"""The null device would not do: on Windows, ripgrep cannot search it."""


class Ripgrep(Record):
    program: str | None
    """None: RE2 stands in."""
    workers: int


class Batch(Record):
    end: int
    """The candidates before this one have now been searched."""
    matched: bool
    output: IO[bytes]
    errors: bytes


def command_line(program: str, request: Request, *own: str) -> tuple[list[bytes], bytes]:
    """Return ripgrep's arguments up to the paths, and what to feed it."""
    arguments = [program, "--no-config", *spell(request.flags), *own]
    patterns = request.patterns
    if patterns and sum(map(len, patterns)) + 20 * len(patterns) < _INLINE_PATTERN_BYTES:
        feed = b""
        arguments += [part for pattern in patterns for part in ("-e", pattern)]
    else:
        feed = b"".join(os.fsencode(pattern) + b"\n" for pattern in patterns)
        arguments += ["-f", "-"]
    return [*map(os.fsencode, arguments), b"--"], feed


def confirm(
    ripgrep: Ripgrep,
    request: Request,
    names: list[bytes],
    sizes: list[int],
    cwd: str | None,
    *,
    hurry: bool = False,
    admit: Callable[[bytes], bool] | None = None,
    cancel: Cancel | None = None,
) -> Generator[Batch]:
    """Search the files called `names`. Each batch's output is open until the next is asked for.

    With `hurry`, the first batches are small. `admit` has the last say on each name.
    """
    kept = [flag for flag in request.flags if flag[0] not in SELECTING and flag[0] != "threads"]
    request = request.replace(flags=tuple(kept))
    if admit is None and len(names) <= _ALWAYS_CHECKED:
        admit = regular_file_test(cwd)

    def start(first: int, end: int) -> Job:
        # With nothing to search, an empty file still has the pattern and the flags checked.
        batch = names[first:end] if admit is None else list(filter(admit, names[first:end]))
        if ripgrep.program is None:
            from sourcette.search.regex.fallback import search_with_re2

            return search_with_re2(request, batch, cwd, cancel)
        mute = [] if batch else ["--quiet"] * (request.last("json") is None)
        command, feed = command_line(ripgrep.program, request, "--no-mmap", "-j1", *mute)
        large = sum(sizes[first:end]) > _LARGEST_BATCH
        job = Process(command + (batch or [_EMPTY_FILE]), cwd, large=large, feed=feed)
        if cancel:
            cancel.on_cancel(job.kill)
        return job

    spans = _spans(names, sizes, ripgrep.workers, hurry)
    in_flight = 1 if ripgrep.program is None else ripgrep.workers + (not hurry)
    running: list[tuple[int, Job]] = []
    try:
        while True:
            while len(running) < in_flight and (span := next(spans, None)):
                running.append((span[1], start(*span)))
            if not running:
                return
            end, job = running[0]
            status = job.wait()
            if cancel and cancel.cancelled:
                raise TimeoutError("the search was stopped")
            errors = _file_errors(status, job.errors.read(), names)
            matched = bool(names) and (status == 0 or (status == 2 and _has_output(job)))
            yield Batch(end, matched, job.output, errors)
            running.pop(0)[1].close()
    finally:
        for _, job in running:
            job.close()


def regular_file_test(cwd: str | None) -> Callable[[bytes], bool]:
    """Return a test that keeps ripgrep from a link, or a FIFO on which it would block."""
    base = os.fsencode(os.path.join(cwd or "", ""))

    def is_regular(name: bytes) -> bool:
        try:
            return stat.S_ISREG(os.lstat(name if os.path.isabs(name) else base + name).st_mode)
        except (OSError, ValueError):
            return False

    return is_regular


def _has_output(job: Job) -> bool:
    return os.fstat(job.output.fileno()).st_size > 0


def _file_errors(status: int, errors: bytes, names: list[bytes]) -> bytes:
    """Return ripgrep's complaints about single files; raise if it could not search at all."""
    if status not in (0, 1, 2):
        raise SourcetteError(f"ripgrep ended with status {status}: {os.fsdecode(errors)}")
    lines = errors.splitlines(keepends=True)
    if status == 2 and lines and b"(os error " not in errors:
        raise refusal(errors)
    # A file that was deleted since it was indexed is not there to match.
    return b"".join(line for line in lines if b"(os error 2)" not in line)


def _spans(
    names: list[bytes], sizes: list[int], workers: int, hurry: bool
) -> Iterator[tuple[int, int]]:
    """Cut the candidates into runs of about equal work."""
    work = list(accumulate([size + _FILE_COST for size in sizes], initial=0))
    rounds = work[-1] // (workers * _LARGEST_BATCH) + 1
    even = max(_SPLIT_FROM // 2, work[-1] // (workers * rounds) + 1)
    target = _FIRST_BATCH if hurry else even if work[-1] > _SPLIT_FROM else _SPLIT_FROM + 1
    first = 0
    while True:
        end = min(len(names), bisect_left(work, work[first] + target))
        while end - first > 1 and sum(map(len, names[first:end])) + 9 * (end - first) > (
            _ARGUMENT_BYTES
        ):
            end = (first + end) // 2
        yield first, end
        if end == len(names):
            return
        first, target = end, min(2 * target, _LARGEST_BATCH // 3) if hurry else target
