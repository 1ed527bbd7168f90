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
_FILE_COST = 32_000
"""Opening a file takes ripgrep as long as searching this many bytes. Work is counted in those."""
_SMALLEST_SHARE = 4_000_000
"""Less work than this does not repay starting another ripgrep."""
_LARGEST_BATCH = 100_000_000
_FIRST_HURRIED_BATCH, _LARGEST_HURRIED_BATCH = 600_000, 30_000_000
_OUTPUT_ON_DISK_FROM = 100_000_000
"""Bytes to search. The output of a batch with fewer is kept in memory."""
_OWN_FLAGS = ("--no-mmap", "-j1", "--no-ignore")
"""No ignore rule applies to a named file, so the last only spares reading git's settings."""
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
        mute = [] if batch or request.last("json") else ["--quiet"]
        command, feed = command_line(ripgrep.program, request, *_OWN_FLAGS, *mute)
        large = sum(sizes[first:end]) > _OUTPUT_ON_DISK_FROM
        job = Process(command + (batch or [_EMPTY_FILE]), cwd, large=large, feed=feed)
        if cancel:
            cancel.on_cancel(job.kill)
        return job

    spans = _spans(names, sizes, ripgrep.workers, hurry)
    # With two batches for each core, no core stands idle while a slow one is waited for.
    in_flight = ripgrep.workers if hurry else 2 * ripgrep.workers
    if ripgrep.program is None:
        in_flight = 1  # RE2 works in this thread.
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
    """Cut the candidates into runs of about equal work, or with `hurry` of growing work."""
    work = list(accumulate([size + _FILE_COST for size in sizes], initial=0))
    target = _FIRST_HURRIED_BATCH if hurry else _even_share(work[-1], workers)
    first = 0
    while True:
        end = min(len(names), bisect_left(work, work[first] + target))
        while end - first > 1 and _argument_bytes(names[first:end]) > _ARGUMENT_BYTES:
            end = (first + end) // 2
        yield first, end
        if end == len(names):
            return
        first = end
        if hurry:
            target = min(2 * target, _LARGEST_HURRIED_BATCH)


def _even_share(work: int, workers: int) -> int:
    """Return the work of one batch, so that each core gets as many batches as the others."""
    rounds = work // (workers * _LARGEST_BATCH) + 1
    count = min(workers * rounds, work // _SMALLEST_SHARE)
    return work // max(count, 1) + 1


def _argument_bytes(names: list[bytes]) -> int:
    return sum(map(len, names)) + 9 * len(names)  # Each also takes a NUL and a pointer.
