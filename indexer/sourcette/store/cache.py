"""What a process keeps in memory between queries. It is the only cache of an index's content.

Nothing here can be out of date, because every value is filed under what it was made from:

- A `Snapshot` is one state of one index. `Snapshot.once` keeps what a function returned for
  that state, and all of it is dropped when the index next changes. A query that has only the
  connection gets the same by the decorator `@cached`.
- `blob` keeps large strings of bytes under the digest of their content, so they outlive changes
  to the rest of the index.

Every command comes through here, and few ask anything twice. So `cachetools` is loaded, and each
cache made, only when there is something to keep.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache, lru_cache, wraps
from threading import Condition, Lock
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from sourcette.core.record import Record
from sourcette.store.connection import file_stamp

if TYPE_CHECKING:
    from cachetools import TTLCache

_MAX_INDEXES = 256
_MAX_VALUES_PER_INDEX = 2048
_MAX_BLOB_BYTES = 400_000_000
_BLOB_IDLE_SECONDS = 3600
_T = TypeVar("_T")
_P = ParamSpec("_P")


_Lookup = Callable[[Hashable, Callable[[], Any]], Any]


class _Memo:
    """The values of one state. Threads that ask for one at the same time wait for the first."""

    def __init__(self) -> None:
        self._lookup: _Lookup | None = None

    def value(self, key: Hashable, compute: Callable[[], _T]) -> _T:
        with _lock:
            self._lookup = self._lookup or _new_lookup()
        value: _T = self._lookup(key, compute)
        return value


def _new_lookup() -> _Lookup:
    import cachetools

    @cachetools.cached(
        cachetools.LRUCache(_MAX_VALUES_PER_INDEX),
        key=lambda key, compute: key,
        condition=Condition(),
    )
    def lookup(key: Hashable, compute: Callable[[], Any]) -> Any:
        return compute()

    return lookup


@lru_cache(_MAX_INDEXES)
def _latest_memo(location: str) -> dict[object, _Memo]:
    """Return the place for an index's one memo, which is filed under the state's stamp."""
    return {}


@cache
def _blobs() -> TTLCache[bytes, bytes]:
    from cachetools import TTLCache

    return TTLCache(_MAX_BLOB_BYTES, _BLOB_IDLE_SECONDS, getsizeof=len)


_open: dict[sqlite3.Connection, _Memo] = {}
_lock = Lock()


class Snapshot(Record):
    """One state of an index: a connection to it, and what was loaded from that state before."""

    db: sqlite3.Connection
    location: str
    _memo: _Memo

    def once(self, load: Callable[..., _T], *arguments: Hashable) -> _T:
        """Return `load(db, *arguments)`, calling it only once for this state of the index."""
        return self._memo.value((load, *arguments), lambda: load(self.db, *arguments))


@contextmanager
def snapshot(
    reading: AbstractContextManager[sqlite3.Connection], location: str
) -> Iterator[Snapshot]:
    """Enter `reading`, which opens the index at `location`, and yield the state that it sees."""
    before = file_stamp(location)
    with reading as db:
        # Where file times are coarse, the number of the last run still tells of a sync.
        stamp = (*before, db.execute("SELECT max(id) FROM sync_runs").fetchone())
        if before != file_stamp(location):
            # After a commit between the two looks, there is no telling which state `db` sees.
            memo = _Memo()
        else:
            with _lock:
                latest = _latest_memo(location)
                if stamp not in latest:
                    latest.clear()
                memo = latest.setdefault(stamp, _Memo())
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
    change it, unless it has a lock of its own. On a connection that is not a snapshot's, such as
    the writer's, it runs each time.
    """

    @wraps(query)
    def once(db: sqlite3.Connection, /, *arguments: _P.args, **keywords: _P.kwargs) -> _T:
        if db not in _open:
            return query(db, *arguments, **keywords)
        given = [*arguments, *keywords.values()]
        key = (query, *keywords, *(tuple(a) if isinstance(a, list) else a for a in given))
        return _open[db].value(key, lambda: query(db, *arguments, **keywords))

    return once


def blob(digest: bytes, length: int, load: Callable[[], bytes]) -> bytes | None:
    """Return the bytes with this digest, or None if there is no room or `load` gives others.

    Nothing in use is evicted to make room: a search reads all its blobs in turn, so each would
    push out the next one needed.
    """
    from xxhash import xxh3_128_digest

    with _lock:
        blobs = _blobs()
        blobs.expire()
        data = blobs.get(digest)
        if data is None and blobs.currsize + length > blobs.maxsize:
            return None
    if data is None:
        data = load()
        if len(data) != length or xxh3_128_digest(data) != digest:
            return None
    with _lock:
        blobs[digest] = data  # Also restarts its idle time.
    return data
