"""Opening an index to write: one writer at a time, while readers go on.

Two locks are involved. Ours, on the file `-lock`, keeps other sourcette writers out for a whole
run and says who holds it. SQLite's own is needed for a moment at the start, to switch the file to
write-ahead logging (WAL), under which readers and the writer do not block each other. At the end
the file is switched back, because a WAL file cannot be opened in a read-only folder.
"""

import os
import platform
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import chain

from sourcette.core.batches import batches
from sourcette.core.errors import BusyError, SourcetteError
from sourcette.core.reporter import Reporter
from sourcette.store.connection import BUSY_SECONDS, checked_version, connect, is_index
from sourcette.store.failures import BlockedError, blocked, explain_failure
from sourcette.store.lock import Lock
from sourcette.store.schema.migrations import migrate

PURGE_KEY = "purge"
"""Remember this for a project, and the writer ends by rewriting the file, so that nothing that
was deleted can be read from its unused space."""

READER_PATIENCE_SECONDS = 3.0
"""How long to wait for readers that began before the switch to WAL."""
_ATTEMPT_SECONDS = 0.1
"""While the writer waits for SQLite's lock, no new reader gets in. So it waits in short turns."""
_PROBE_PATIENCE_SECONDS = 0.1
"""Outlasts a reader that has only touched our lock to see who holds it."""
_MOST_PARAMETERS = 8000
"""Of one statement. SQLite allows 32,766, but more would cost memory and save no time."""


def now() -> str:
    """Return the time as the tables store it."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


@contextmanager
def writing(
    path: str,
    purpose: str,
    on_wait: Callable[[str], None] | None = None,
    reporter: Reporter | None = None,
    *,
    mend: bool = False,
    patience: float | None = None,
) -> Iterator[sqlite3.Connection]:
    """Hold the write lock on the index at `path`, which is created or upgraded as needed.

    If another process is writing, or a reader stays in the way for `patience` seconds, raise
    `BusyError`; or, given `on_wait`, call it with a description of the holder for as long as it
    takes. A damaged file is refused, or with `mend` is mended first.
    """
    reporter = reporter or Reporter()
    lock = _acquire(path, purpose, on_wait)
    try:
        if mend and is_index(path):
            from sourcette.store import salvage

            for notice in salvage.mend(path):
                reporter.notice(notice)
        with closing(connect(path, "mode=rwc")) as db:
            version = checked_version(db, path)
            db.executescript(
                "PRAGMA page_size = 8192;"  # Takes effect in a new file only.
                "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;"
                "PRAGMA cache_size = -32000; PRAGMA wal_autocheckpoint = 16000;"
                "PRAGMA recursive_triggers = ON"  # So that REPLACE keeps FTS tables right.
            )
            _start_logging(db, path, on_wait, patience or READER_PATIENCE_SECONDS)
            try:
                for notice in migrate(db, version):
                    reporter.notice(notice)
                yield db
                _purge_if_due(db, path, reporter)
            finally:
                _settle(db)
    except sqlite3.Error as error:
        raise explain_failure(error, path) or error from None
    finally:
        lock.release()


def _start_logging(
    db: sqlite3.Connection, path: str, on_wait: Callable[[str], None] | None, patience: float
) -> None:
    """Switch to WAL, and see that no other program is in the middle of a write."""
    deadline = time.monotonic() + patience
    _set_busy_timeout(db, _ATTEMPT_SECONDS)
    while True:
        try:
            db.executescript("PRAGMA journal_mode = WAL; BEGIN IMMEDIATE; COMMIT")
            break
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith("SQLITE_BUSY"):
                raise
        if time.monotonic() > deadline:
            if on_wait is None:
                raise BlockedError(blocked(path))
            on_wait(blocked(path))
        time.sleep(2 * _ATTEMPT_SECONDS)
    _set_busy_timeout(db, BUSY_SECONDS)


def _set_busy_timeout(db: sqlite3.Connection, seconds: float) -> None:
    db.execute(f"PRAGMA busy_timeout = {seconds * 1000:.0f}")


def _purge_if_due(db: sqlite3.Connection, path: str, reporter: Reporter) -> None:
    due = "FROM _state WHERE project IN (SELECT name FROM projects) AND key = ?"
    if db.in_transaction or not db.execute(f"SELECT 1 {due}", (PURGE_KEY,)).fetchone():
        return
    try:
        db.execute("VACUUM")
    except sqlite3.OperationalError as error:
        reporter.notice(
            f"deleted content may still be in unused parts of {path} ({error}); "
            "free as much space as it takes, and run `sourcette index` before you share it"
        )
    else:
        db.execute(f"DELETE {due}", (PURGE_KEY,))


def _acquire(path: str, purpose: str, on_wait: Callable[[str], None] | None) -> Lock:
    lock = Lock(path + "-lock")
    holder = f"{purpose} (process {os.getpid()} on {platform.node()}, since {now()})"
    started = time.monotonic()
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        while not lock.acquire(holder):
            if time.monotonic() - started > _PROBE_PATIENCE_SECONDS:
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
    with suppress(sqlite3.DatabaseError):
        db.rollback()
        _set_busy_timeout(db, 1)
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        _set_busy_timeout(db, 0)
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


def insert_many(
    db: sqlite3.Connection, sql: str, rows: Iterable[Sequence[object]], at_once: int | None = None
) -> None:
    """Run an `INSERT` that has `{}` in place of its values, with many rows to each statement.

    `executemany` is slower, and as it needs the interpreter for every row, it cannot run beside
    another thread. By default a statement has as many rows as SQLite takes.
    """
    for batch in batches(rows, max_items=at_once, max_size=_MOST_PARAMETERS, size_of=len):
        marks = f"({', '.join('?' * len(batch[0]))})"
        db.execute(sql.format(", ".join([marks] * len(batch))), list(chain.from_iterable(batch)))
