"""What a process keeps in memory between queries, for as long as the index does not change."""

import sqlite3
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Lock, RLock
from typing import Any, TypeVar

from sourcette.store.connection import Reading, file_stamp

_MAX_INDEXES = 256
_T = TypeVar("_T")


@dataclass
class _Memo:
    stamp: tuple[object, ...]
    values: dict[Hashable, Any] = field(default_factory=dict)
    lock: RLock = field(default_factory=RLock)


_memos: OrderedDict[str, _Memo] = OrderedDict()
_memos_lock = Lock()


@dataclass(frozen=True)
class Snapshot:
    """One state of an index: a connection to it, and what was loaded from that state before."""

    db: sqlite3.Connection
    location: str
    _memo: _Memo

    def once(self, load: Callable[..., _T], *arguments: Hashable) -> _T:
        """Return `load(db, *arguments)`, calling it only once for this state of the index."""
        key, values = (load, *arguments), self._memo.values
        if key not in values:
            with self._memo.lock:
                if key not in values:
                    values[key] = load(self.db, *arguments)
        value: _T = values[key]
        return value


@contextmanager
def snapshot(reading: Reading, location: str) -> Iterator[Snapshot]:
    before = file_stamp(location)
    with reading as db:
        # Where file times are coarse, the number of the last run still tells of a sync.
        stamp = (before, db.execute("SELECT max(id) FROM sync_runs").fetchone())
        memo = _Memo(stamp)
        # After a commit between the two looks, there is no telling which state `db` sees.
        if before == file_stamp(location):
            with _memos_lock:
                known = _memos.pop(location, memo)
                _memos[location] = memo = known if known.stamp == stamp else memo
                if len(_memos) > _MAX_INDEXES:
                    _memos.popitem(last=False)
        yield Snapshot(db, location, memo)
