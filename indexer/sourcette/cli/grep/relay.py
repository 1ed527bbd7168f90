"""Passing the batches' output on as if one ripgrep had written it."""

from __future__ import annotations

import os
import sys

from sourcette.core.decoding import printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import IO, Any

    from sourcette.search.regex.search import Search

_CHUNK = 1 << 20
_SUMMARY_BYTES = 4096


class Relay:
    """Copies the output of searches to stdout, and remembers what the exit status needs."""

    def __init__(self) -> None:
        self.matched = self.failed = False
        self._wrote = False
        self._summary: Any = None

    def run(self, search: Search) -> None:
        request = search.request
        quiet, is_json = request.last("quiet"), request.last("json", "no-json") == "json"
        rename = _renamer(search, is_json)
        batches = search.batches(request, hurry=bool(quiet) or sys.stdout.isatty())
        try:
            for batch in batches:
                self.matched |= batch.matched
                if batch.errors:
                    self.failed = True
                    sys.stderr.write(printable(os.fsdecode(batch.errors), prose=True))
                size = os.fstat(batch.output.fileno()).st_size
                if is_json:
                    size = self._take_summary(batch.output, size)
                if size:
                    sys.stdout.buffer.write(_separator(search) if self._wrote else b"")
                    self._wrote = True
                    _copy(batch.output, size, rename)
                if quiet and self.matched:
                    return
        finally:
            batches.close()

    def _take_summary(self, output: IO[bytes], size: int) -> int:
        """Add the last line, a summary, to the total; return the size of what comes before."""
        import json

        output.seek(max(0, size - _SUMMARY_BYTES))
        last = output.read().rstrip(b"\n").rpartition(b"\n")[2]
        output.seek(0)
        if not last:
            return size
        self._summary = _sum(self._summary, json.loads(last))
        return size - len(last) - 1

    def finish(self, seconds: float) -> None:
        if self._summary is not None:
            import json

            self._summary["data"]["elapsed_total"] = _duration(round(seconds * 1e9))
            sys.stdout.buffer.write(
                json.dumps(self._summary, separators=(",", ":")).encode() + b"\n"
            )
        sys.stdout.buffer.flush()


def _separator(search: Search) -> bytes:
    """Return what ripgrep prints between one file's lines and the next's."""
    request = search.request
    if request.last("json", "count", "count-matches", "files-with-matches", "files-without-match"):
        return b""
    heading = request.last("heading", "pretty", "no-heading") in ("heading", "pretty")
    if heading and not request.last("vimgrep"):
        return b"\n"
    last = request.last("context-separator", "no-context-separator")
    if not any(request.context()) or last == "no-context-separator":
        return b""
    return os.fsencode(request.values("context-separator")[-1] if last else "--") + b"\n"


def _renamer(search: Search, is_json: bool) -> Callable[[bytes], bytes] | None:
    """Return what shows stored source under its own name, and disarms names for a terminal."""
    changes = dict(search.aliases)
    if sys.stdout.isatty() and not is_json:
        for name in search.names:
            if not (text := os.fsdecode(name)).isprintable():
                changes[name] = printable(text).encode()
    if is_json and changes:
        import json

        changes = {old: json.dumps(os.fsdecode(new))[1:-1].encode() for old, new in changes.items()}

    def rename(data: bytes) -> bytes:
        for old in sorted(changes, key=len, reverse=True):
            data = data.replace(old, changes[old])
        return data

    return rename if changes else None


def _copy(output: IO[bytes], size: int, rename: Callable[[bytes], bytes] | None) -> None:
    out = sys.stdout.buffer
    if rename:
        out.write(rename(output.read(size)))
    else:
        while size and (chunk := output.read(min(size, _CHUNK))):
            size -= out.write(chunk)
    out.flush()


def _sum(total: Any, more: Any) -> Any:
    """Add one of ripgrep's JSON summaries, or a part of one, to the total so far."""
    if total is None or isinstance(more, str):
        return more
    if not isinstance(more, dict):
        return total + more
    if "nanos" in more:
        return _duration(sum(each["secs"] * 10**9 + each["nanos"] for each in (total, more)))
    return {key: _sum(total[key], value) for key, value in more.items()}


def _duration(nanoseconds: int) -> dict[str, object]:
    secs, nanos = divmod(nanoseconds, 10**9)
    return {"human": f"{nanoseconds / 1e9:.6f}s", "nanos": nanos, "secs": secs}
