"""A list that lives in a temporary file."""

import pickle
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from typing import Generic, TypeVar

from sourcette.core.batches import batches

Item = TypeVar("Item")
_BATCH_ITEMS = 5000


class Spool(Generic[Item]):
    """Filled once and read in order any number of times, with one batch in memory."""

    def __init__(self, items: Iterable[Item] = ()) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._starts: list[int] = []
        for batch in batches(items, max_items=_BATCH_ITEMS):
            self._starts.append(self._file.tell())
            pickle.dump(batch, self._file)

    def __iter__(self) -> Iterator[Item]:
        for start in self._starts:
            self._file.seek(start)
            yield from pickle.load(self._file)
