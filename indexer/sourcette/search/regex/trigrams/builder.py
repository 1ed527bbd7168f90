"""Building one segment from documents that arrive one at a time."""

import numpy as np

from sourcette.search.regex.trigrams import kernel
from sourcette.search.regex.trigrams.grams import GRAM_BITS, fold_to_ascii
from sourcette.search.regex.trigrams.kernel import STRIPES, TRIGRAMS, Array
from sourcette.search.regex.trigrams.segment import GROUPS, BuiltSegment

_CHUNK_BYTES = 2_000_000
_LARGEST_SIGNATURE = 1 << GRAM_BITS - 3


class SegmentBuilder:
    """Keeps only each document's trigrams and signature, about half the size of its text."""

    def __init__(self) -> None:
        self._marks = np.empty(2 << GRAM_BITS, np.uint8)
        # The documents' groups and masks lie end to end, as do their signatures in `_pool`.
        # Memory that is never touched costs nothing, so these start large.
        self._groups = np.zeros(8_000_000, np.uint16)
        self._masks = np.zeros(8_000_000, np.uint64)
        self._pool = np.zeros(40_000_000, np.uint8)
        self._filled = self._used = self._waiting_bytes = 0
        self._waiting: dict[int, bytes] = {}
        self._documents: list[tuple[int, int, int, int, int]] = []
        """Each one's width and id, its start and end in `_groups`, and its start in `_pool`."""
        self.newlines: dict[int, int] = {}
        """Of each document, once the segment is finished."""

    def add(self, id: int, text: bytes) -> None:
        self._waiting[id] = fold_to_ascii(text)
        self._waiting_bytes += len(text)
        # With one call for each file, threads spend their time handing the interpreter over.
        if self._waiting_bytes > _CHUNK_BYTES:
            self._extract()

    def _extract(self) -> None:
        waiting, self._waiting, self._waiting_bytes = self._waiting, {}, 0
        sizes = np.array([len(text) for text in waiting.values()], np.int64)
        while self._filled + np.minimum(sizes + 1, GROUPS).sum() >= len(self._groups):
            self._groups, self._masks = _doubled(self._groups), _doubled(self._masks)
        while self._used + np.clip(sizes, STRIPES, _LARGEST_SIGNATURE).sum() > len(self._pool):
            self._pool = _doubled(self._pool)
        rows = np.zeros((len(waiting) + 1, 5), np.int64)
        rows[0, 1:3], rows[1:, 0] = (self._filled, self._used), sizes.cumsum()
        texts = np.frombuffer(b"".join(waiting.values()), np.uint8)
        kernel.extract_all(texts, rows, self._marks, self._groups, self._masks, self._pool)
        for id, (_, filled, used, width, newlines) in zip(waiting, rows[1:].tolist(), strict=True):
            self._documents.append((width, id, self._filled, filled, self._used))
            self._filled, self._used, self.newlines[id] = filled, used, newlines

    def finish(self) -> BuiltSegment | None:
        self._extract()
        if not self._documents:
            return None
        widths, ids, starts, ends, places = np.array(sorted(self._documents), np.int64).T.copy()
        groups = self._groups[: self._filled]
        documents, masks, offsets = kernel.invert(groups, self._masks, starts, ends)
        del self._masks
        room = 3 * kernel.count_bits(masks) + 2 * TRIGRAMS + 8 * GROUPS + 8192
        postings = np.zeros(room, np.uint8)
        table = np.empty(GROUPS + 1, np.uint32)
        length = kernel.encode(documents, masks, offsets, len(ids), postings, table)
        table += ids.nbytes + table.nbytes

        size = int(widths.sum()) + 7 >> 3
        stripes = np.zeros((STRIPES, size + 2), np.uint8)
        classes = np.column_stack(np.unique(widths, return_counts=True))
        first = base = 0
        for width, count in classes.tolist():
            kernel.slice_signatures(self._pool, places[first : first + count], width, base, stripes)
            first, base = first + count, base + width * count
        parts = (ids, table, postings[:length], stripes[:, :size])
        data = b"".join(part.tobytes() for part in parts)
        return BuiltSegment(ids.tolist(), classes.astype(np.uint32).tobytes(), data)


def _doubled(array: Array) -> Array:
    larger = np.zeros(2 * len(array), array.dtype)
    larger[: len(array)] = array
    return larger
