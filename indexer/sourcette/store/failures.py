"""Saying what an error of SQLite's means for the user, and what to do about it."""

from __future__ import annotations

import os

from sourcette.core.errors import BusyError, SourcetteError

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

_REMEDIES = {
    "SQLITE_FULL": "free some space and run again; the index is intact",
    "SQLITE_IOERR": "check the disk and its free space, and run again",
    "SQLITE_READONLY": "make it and its folder writable, or name another file with --db",
    "SQLITE_CANTOPEN": "check that its folder exists and that you may use it",
}
_MISSING_EXTENSION = ("no such module: fts5", "no such function: json", "no such table: json_each")
NEWER_SQLITE = "use a Python that has one, such as python.org's, uv's or conda-forge's"


class BlockedError(BusyError):
    """A program other than sourcette's writer holds SQLite's own lock on the index."""


def explain_failure(error: sqlite3.Error, path: str) -> SourcetteError | None:
    """Return what `error` means for the user, or None if it is a fault of ours."""
    name = getattr(error, "sqlite_errorname", "")
    if name == "SQLITE_NOTADB":
        return not_an_index(path)
    if name.startswith("SQLITE_CORRUPT"):
        return damaged(path, str(error))
    if name.startswith("SQLITE_BUSY"):
        return BlockedError(blocked(path))
    if str(error).startswith(_MISSING_EXTENSION):
        return SourcetteError(f"sourcette needs an SQLite with JSON and FTS5; {NEWER_SQLITE}")
    for prefix, remedy in _REMEDIES.items():
        if name.startswith(prefix):
            return SourcetteError(f"{path}: {error}; {remedy}")
    return None


def not_an_index(path: str) -> SourcetteError:
    return SourcetteError(
        f"{path} is not a sourcette index; name another file with --db, or delete this one "
        "if it was an index and has been overwritten"
    )


def damaged(path: str, how: str) -> SourcetteError:
    return SourcetteError(
        f"{path} is damaged ({how}); `sourcette index --rebuild` mends it, keeping what can be read"
    )


def blocked(path: str) -> str:
    """Say who keeps us from the file at `path`, as far as the system tells."""
    holders = ", ".join(map(_process_name, _lock_holders(path))) or "another program"
    return (
        f"{path} is held by {holders}, in an open transaction or a cursor that is not read to its "
        "end; finish or close that"
    )


def _lock_holders(path: str) -> list[int]:
    """Return the processes that have a lock on the file. Only Linux lists them.

    Asking the file itself would mean opening it, and closing it again would drop the locks of
    this process's own connections.
    """
    try:
        inode = f":{os.stat(path).st_ino}"
        with open("/proc/locks", encoding="ascii") as listing:
            # Each line ends with the process, the device and inode, and the range of bytes.
            locks = [line.split()[-4:-2] for line in listing]
    except OSError:
        return []
    return sorted({int(process) for process, file in locks if file.endswith(inode)})


def _process_name(process: int) -> str:
    if process == os.getpid():
        return f"this very process ({process})"
    try:
        with open(f"/proc/{process}/comm", encoding="utf-8", errors="replace") as file:
            return f"{file.read().strip()} (process {process})"
    except OSError:
        return f"process {process}"
