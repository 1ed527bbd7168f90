"""What a process keeps in memory between queries. It is the only cache of an index's content.

Nothing here can be out of date, because every value is filed under what it was made from:

- A `Snapshot` is one state of one index. `Snapshot.once` keeps what a function returned for
  that state, and all of it is dropped when the index next changes. A query that has only the
  connection gets the same by the decorator `@cached`.
- `blob` keeps large strings of bytes under the digest of their content, so they outlive changes
  to the rest of the index.

`grep` does not import this module for a single search.
"""

import sqlite3
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import wraps
from threading import Condition, Lock
from typing import Any, Concatenate, ParamSpec, TypeVar

import cachetools
from xxhash import xxh3_128_digest

from sourcette.store.connection import file_stamp

_MAX_INDEXES = 256
_MAX_VALUES_PER_INDEX = 2048
_MAX_BLOB_BYTES = 400_000_000
_BLOB_IDLE_SECONDS = 3600
_T = TypeVar("_T")
_P = ParamSpec("_P")


class _Memo:
    """The values of one state. Threads that ask for one at the same time wait for the first."""

    def __init__(self, stamp: object) -> None:
        self.stamp = stamp

        @cachetools.cached(
            cachetools.LRUCache(_MAX_VALUES_PER_INDEX),
            key=lambda key, compute: key,
            condition=Condition(),
        )
        def value(key: Hashable, compute: Callable[[], Any]) -> Any:
            return compute()

        self.value = value


_open: dict[sqlite3.Connection, _Memo] = {}
_memos = cachetools.LRUCache[str, _Memo](_MAX_INDEXES)
_blobs = cachetools.TTLCache[bytes, bytes](_MAX_BLOB_BYTES, _BLOB_IDLE_SECONDS, getsizeof=len)
_lock = Lock()


@dataclass(frozen=True)
class Snapshot:
    """One state of an index: a connection to it, and what was loaded from that state before."""

    db: sqlite3.Connection
    location: str
    _memo: _Memo

    def once(self, load: Callable[..., _T], *arguments: Hashable) -> _T:
        """Return `load(db, *arguments)`, calling it only once for this state of the index."""
        value: _T = self._memo.value((load, *arguments), lambda: load(self.db, *arguments))
        return value


@contextmanager
def snapshot(
    reading: AbstractContextManager[sqlite3.Connection], location: str
) -> Iterator[Snapshot]:
    """Enter `reading`, which opens the index at `location`, and yield the state that it sees."""
    before = file_stamp(location)
    with reading as db:
        # Where file times are coarse, the number of the last run still tells of a sync.
        stamp = (before, db.execute("SELECT max(id) FROM sync_runs").fetchone())
        if before != file_stamp(location):
            # After a commit between the two looks, there is no telling which state `db` sees.
            memo = _Memo(stamp)
        else:
            with _lock:
                if location not in _memos or _memos[location].stamp != stamp:
                    _memos[location] = _Memo(stamp)
                memo = _memos[location]
        _open[db] = memo
        try:
            yield Snapshot(db, location, memo)
        finally:
            del _open[db]


def snapshot_of(db: sqlite3.Connection, location: str) -> Snapshot:
    """Return the snapshot whose connection `db` is, as that of `Index.connect` is."""
    return Snapshot(db, location, _open[db])


def cached(
    query: Callable[Concatenate[sqlite3.Connection, _P], _T],
) -> Callable[Concatenate[sqlite3.Connection, _P], _T]:
    """Have a query run once for each state of an index and each set of arguments.

    Arguments must be hashable, or lists of what is. Callers share the result, so they must not
    change it. On a connection that is not a snapshot's, such as the writer's, it runs each time.
    """

    @wraps(query)
    def once(db: sqlite3.Connection, /, *arguments: _P.args, **keywords: _P.kwargs) -> _T:
        if db not in _open:
            return query(db, *arguments, **keywords)
        given = [*arguments, *keywords.values()]
        key = (query, *keywords, *(tuple(a) if isinstance(a, list) else a for a in given))
        value: _T = _open[db].value(key, lambda: query(db, *arguments, **keywords))
        return value

    return once


def blob(digest: bytes, length: int, load: Callable[[], bytes]) -> bytes | None:
    """Return the bytes with this digest, or None if there is no room or `load` gives others.

    Nothing in use is evicted to make room: a search reads all its blobs in turn, so each would
    push out the next one needed.
    """
    with _lock:
        _blobs.expire()
        data = _blobs.get(digest)
        if data is None and _blobs.currsize + length > _blobs.maxsize:
            return None
    if data is None:
        data = load()
        if len(data) != length or xxh3_128_digest(data) != digest:
            return None
    with _lock:
        _blobs[digest] = data  # Also restarts its idle time.
    return data
