"""The one test of whether a file has changed since it was indexed.

A file's *stamp* is its size, mtime and ctime. No program can set a ctime, so an edit shows in
the stamp even if the size stays and the mtime is put back. A file with its stored stamp is
unchanged. With another stamp it *may have changed*, and the digest of its content decides.

A search or a sync reads such a file anyway, so it asks only `may_have_changed`. Whatever tells
the user that a file has changed asks `has_changed`.
"""

from __future__ import annotations

import os
import stat
import sys
import time

from sourcette.core.record import Record

_FINE_TICK_NS = 30_000_000
_COARSE_TICK_NS = 2_100_000_000
_LARGEST_INTEGER = (1 << 63) - 1
_CHUNK_BYTES = 4_000_000
_OPEN_FLAGS = os.O_RDONLY | sum(
    getattr(os, flag, 0) for flag in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY")
)


class Stamp(Record):
    size: int
    mtime_ns: int
    ctime_ns: int
    """0 if the stamp is too recent."""

    @property
    def too_recent(self) -> bool:
        """The file was written so shortly before that another write could leave the same times."""
        return self.ctime_ns == 0


NO_STAMP = Stamp(0, 0, 0)


def stamp_of(status: os.stat_result) -> Stamp:
    written = status.st_mtime_ns if sys.platform == "win32" else status.st_ctime_ns
    # File times advance in ticks. Whole seconds mark a file system whose tick is up to two.
    tick = _FINE_TICK_NS if written % 1_000_000_000 else _COARSE_TICK_NS
    too_recent = abs(time.time_ns() - written) < tick
    mtime_ns = min(status.st_mtime_ns, _LARGEST_INTEGER)
    return Stamp(status.st_size, mtime_ns, 0 if too_recent else status.st_ctime_ns)


def let_clock_tick() -> None:
    """Wait until nothing that has been written so far is too recent."""
    time.sleep(_FINE_TICK_NS / 1e9)


def may_have_changed(stored: Stamp, now: Stamp) -> bool:
    return stored != now or stored.too_recent


def has_changed(location: bytes | str, stored: Stamp, digest: bytes | None) -> bool:
    """Tell whether the file that had this stamp and digest now has other content, or is gone.

    A file that was never read, such as a secret, has no digest. Its size and mtime decide.
    """
    try:
        now = stamp_of(os.lstat(location))
        if not may_have_changed(stored, now):
            return False
        if digest is None or now.size != stored.size:
            return (now.size, now.mtime_ns) != (stored.size, stored.mtime_ns)
        return content_digest(location) != digest
    except (OSError, ValueError):
        return True


def open_regular(location: bytes | str) -> tuple[int, os.stat_result]:
    """Open a regular file. A link or a FIFO that has taken its place is an `OSError`."""
    descriptor = os.open(location, _OPEN_FLAGS)
    status = os.fstat(descriptor)
    if not stat.S_ISREG(status.st_mode):
        os.close(descriptor)
        raise OSError(0, "not a regular file")
    return descriptor, status


def content_digest(location: bytes | str) -> bytes:
    from xxhash import xxh3_128

    digest = xxh3_128()
    with open(open_regular(location)[0], "rb", buffering=0) as file:
        while chunk := file.read(_CHUNK_BYTES):
            digest.update(chunk)
    return digest.digest()
