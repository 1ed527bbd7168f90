"""One `stat` for every stored path: most of the time of a fresh search.

This is `store.stamps.may_have_changed` for a whole tree at once. It compares the sum of a
stamp's three numbers, which spares making a stamp for each of the many files that are unchanged.
"""

from __future__ import annotations

import os
import sys

StampSum = tuple[int, bytes, int]
"""An id, a path, and the sum of its size, mtime and ctime."""

_WORTH_A_PROCESS = 10_000


def moved(root: bytes, rows: list[StampSum]) -> list[int]:
    """Return the ids whose paths no longer have their sum."""
    if len(rows) < _WORTH_A_PROCESS or not _may_fork():
        return _sweep(root, rows)
    # Threads would only hand the interpreter back and forth, so a child takes half.
    half = len(rows) // 2
    reader, writer = os.pipe()
    with open(reader, "rb") as answers:
        try:
            child = os.fork()
        except OSError:
            os.close(writer)
            return _sweep(root, rows)
        if not child:
            try:
                os.close(reader)
                with open(writer, "wb") as out:
                    out.write(b" ".join([b"%d" % id for id in _sweep(root, rows[half:])]) + b" .")
            finally:
                os._exit(0)
        os.close(writer)
        found, theirs = _sweep(root, rows[:half]), answers.read()
    os.waitpid(child, 0)
    if not theirs.endswith(b"."):
        return found + _sweep(root, rows[half:])
    return found + [int(id) for id in theirs.split()[:-1]]


def _may_fork() -> bool:
    """Forking is safe only in a process with one thread, which Linux lets us see."""
    try:
        return sys.platform == "linux" and len(os.listdir("/proc/self/task")) == 1
    except OSError:
        return False


def _sweep(root: bytes, rows: list[StampSum]) -> list[int]:
    found = []
    # From the root's descriptor, the system need not follow each path from the top.
    try:
        base = os.open(root, os.O_RDONLY) if os.stat in os.supports_dir_fd else None
    except OSError:
        base = None
    prefix, lstat = root + b"/" if base is None else b"", os.lstat
    try:
        for id, path, total in rows:
            try:
                now = lstat(prefix + path, dir_fd=base)
                if now.st_size + now.st_mtime_ns + now.st_ctime_ns == total:
                    continue
            except (OSError, ValueError):
                pass
            found.append(id)
    finally:
        if base is not None:
            os.close(base)
    return found
