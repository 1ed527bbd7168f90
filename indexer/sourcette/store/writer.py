"""Opening an index to write: one writer at a time, while readers go on."""

import os
import platform
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress

from sourcette.core.errors import BusyError, SourcetteError
from sourcette.core.reporter import Reporter
from sourcette.store.connection import connect, explain_failure, format_version
from sourcette.store.lock import Lock
from sourcette.store.migrations import migrate

_PATIENCE_SECONDS = 0.1
"""Outlasts a reader that has only touched the lock to see who holds it."""


def now() -> str:
    """Return the time as the tables store it."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


@contextmanager
def writing(
    path: str,
    purpose: str,
    on_wait: Callable[[str], None] | None = None,
    reporter: Reporter | None = None,
) -> Iterator[sqlite3.Connection]:
    """Hold the write lock on the index at `path`, which is created or upgraded as needed.

    If another process has the lock, raise `BusyError`; or, given `on_wait`, call it with a
    description of the holder for as long as it takes.
    """
    lock = _acquire(path, purpose, on_wait)
    try:
        with closing(connect(path, "mode=rwc")) as db:
            version = format_version(db, path)
            db.executescript(
                "PRAGMA page_size = 8192;"  # Takes effect in a new file only.
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                "PRAGMA cache_size = -32000; PRAGMA wal_autocheckpoint = 16000;"
                "PRAGMA recursive_triggers = ON"  # So that REPLACE keeps FTS tables right.
            )
            try:
                for notice in migrate(db, version):
                    (reporter or Reporter()).notice(notice)
                yield db
            finally:
                _settle(db)
    except sqlite3.Error as error:
        raise explain_failure(error, path) or error from None
    finally:
        lock.release()


def _acquire(path: str, purpose: str, on_wait: Callable[[str], None] | None) -> Lock:
    lock = Lock(path + "-lock")
    holder = f"{purpose} (process {os.getpid()} on {platform.node()}, since {now()})"
    started = time.monotonic()
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        while not lock.acquire(holder):
            if time.monotonic() - started > _PATIENCE_SECONDS:
                other = (lock.holder() or "another process").partition("\n")[0]
                message = f"{path} is being written by {other}"
                if on_wait is None:
                    raise BusyError(f"{message}; try again later, or queue with --wait")
                on_wait(message)
            time.sleep(0.02)
    except OSError as error:
        raise SourcetteError(
            f"cannot write beside {path}: {error.strerror}; name another place with --db"
        ) from None
    return lock


def publish_progress(path: str, project: str, task: str, done: int, total: int | None) -> None:
    """Put progress after the first line of the lock's note, where `status` reads it."""
    with suppress(OSError), open(path + "-lock", "r+b") as note:
        note.seek(len(note.readline().rstrip(b"\n")))
        note.write(f"\n{project}\n{task}\n{done}\n{total or ''}\n".encode())
        note.truncate()


def _settle(db: sqlite3.Connection) -> None:
    """Move the log into the file, and drop it, so that the one file can be copied or served.

    While a reader has the file open it stays in WAL mode, which loses nothing.
    """
    with suppress(sqlite3.OperationalError):
        db.rollback()
        db.execute("PRAGMA busy_timeout = 1000")
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        db.execute("PRAGMA busy_timeout = 0")
        db.execute("PRAGMA journal_mode = DELETE")


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    """Commit on success and roll back on any exception. Inside another, it is part of that."""
    if db.in_transaction:
        yield
        return
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield
