"""Reading a segment: the postings and signatures of up to about 96 MB of text.

A segment is one string of bytes, cut into rows of `_pages` that each fill half a page of
the database, so that any part can be read without the rest. Numbers are little-endian. Its
documents are numbered in order of signature width, and each is taken as folded to lower
case, with a newline before and after.

    ids         for each document, the id of its file (8 bytes)
    groups      for each pair of leading symbols, and once more, an offset (4 bytes)
    postings    for each group that occurs: a mask of the third symbols that follow (8 bytes),
                the length of each one's list (2 bytes), then the lists. A list as long as a
                bitmap of the documents is one; a shorter one has gaps, as varints.
    signatures  1,024 stripes of equal length

A document's signature is a Bloom filter of its 5-grams with one hash, about a third full, so it
has 1,024 x `width` bits for a power of two that suits it. The top bits of a hash choose the stripe
and the others one of the `width` rows there. A stripe holds, for each class of documents of
one width, its rows with one bit per document. So one 5-gram costs one read per segment.

A document is live while its file's row in `_entries` points at the segment; that pointer
moving away is its tombstone. A dead one can only add a candidate.
"""

from __future__ import annotations

from itertools import accumulate

from sourcette.core.errors import SourcetteError
from sourcette.core.record import Record
from sourcette.search.regex.trigrams.grams import ROW_BITS, STRIPE_BITS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

PAGE_BYTES = 4050
GROUPS = 4096
MAX_DOCUMENTS = 32_000
_ROW_MASK = (1 << ROW_BITS) - 1
_MOST_READ_ONE_BY_ONE = 32


class BuiltSegment(Record):
    ids: list[int]
    classes: bytes
    """Pairs of width and number of documents (4 bytes each)."""
    data: bytes


class DamagedSegment(SourcetteError):
    def __init__(self) -> None:
        super().__init__("the search index is damaged; run `sourcette index --rebuild`")


def page_count(length: int) -> int:
    return -(-length // PAGE_BYTES)


class Segment:
    """Sets of documents are integers, with one bit for each."""

    def __init__(
        self, db: Connection, id: int, documents: int, length: int, classes: bytes, digest: bytes
    ):
        if not (
            isinstance(documents, int)
            and isinstance(length, int)
            and isinstance(classes, bytes)
            and 0 < documents <= MAX_DOCUMENTS
            and len(classes) % 8 == 0
        ):
            raise DamagedSegment
        self._db, self._id, self._documents, self._length = db, id, documents, length
        self._classes = classes
        self._pages: dict[int, bytes] = {}
        self._digest = digest
        self._whole: bytes | None = None
        self.everything = (1 << documents) - 1

    def keep_in_memory(self) -> None:
        """Read from the process's copy of the whole segment, if there is room for one."""
        from sourcette.store.cache import blob

        self._whole = blob(self._digest, self._length, self._load)

    def _load(self) -> bytes:
        sql = "SELECT CAST(data AS BLOB) FROM _pages WHERE id > ? AND id <= ? ORDER BY id"
        rows = self._db.execute(sql, (self._id, self._id + page_count(self._length)))
        return b"".join([data for (data,) in rows])

    def _page(self, number: int) -> bytes:
        page = self._pages.get(number)
        if page is None:
            sql = "SELECT data FROM _pages WHERE id = ?"
            row = self._db.execute(sql, (self._id + 1 + number,)).fetchone()
            if row is None or not isinstance(row[0], bytes):
                raise DamagedSegment
            page = self._pages[number] = row[0]
        return page

    def _read(self, offset: int, length: int) -> bytes:
        if offset < 0 or length < 0 or offset + length > self._length:
            raise DamagedSegment
        if self._whole is not None:
            return self._whole[offset : offset + length]
        first, start = divmod(offset, PAGE_BYTES)
        if start + length <= PAGE_BYTES:
            data = self._page(first)
        else:
            data = b"".join(map(self._page, range(first, page_count(offset + length))))
        if len(data) < start + length:
            raise DamagedSegment
        return data[start : start + length]

    def with_trigram(self, trigram: int) -> int:
        bounds = self._read(8 * self._documents + 4 * (trigram >> 6), 8)
        start, end = int.from_bytes(bounds[:4], "little"), int.from_bytes(bounds[4:], "little")
        if start == end:
            return 0
        header = self._read(start, min(end - start, 8 + 2 * 64))
        mask, bit = int.from_bytes(header[:8], "little"), 1 << (trigram & 63)
        if not mask & bit:
            return 0
        rank, lists = (mask & bit - 1).bit_count(), 8 + 2 * mask.bit_count()
        if len(header) < lists:
            raise DamagedSegment
        lengths = memoryview(header)[8:lists].cast("H")
        data = self._read(start + lists + sum(lengths[:rank]), lengths[rank])
        size = self._documents + 7 >> 3
        return int.from_bytes(data if len(data) == size else _bitmap(data, size), "little")

    def with_grams(self, hashes: list[int], documents: int) -> int:
        """Return those of `documents` whose signatures have every one of these 5-grams."""
        table = memoryview(self._classes).cast("I")
        classes = list(zip(table[::2], table[1::2], strict=True))
        if sum(table[1::2]) > self._documents:
            raise DamagedSegment
        stripe_bytes = sum([width * count for width, count in classes]) + 7 >> 3
        signatures = self._length - (stripe_bytes << STRIPE_BITS)
        found = first_document = first_bit = 0
        for width, count in classes:
            members = documents >> first_document & (1 << count) - 1
            for value in hashes:
                if not members:
                    break
                stripe = signatures + stripe_bytes * (value >> ROW_BITS)
                bit = first_bit + ((value & _ROW_MASK) * width >> ROW_BITS) * count
                row = self._read(stripe + (bit >> 3), (bit & 7) + count + 7 >> 3)
                members &= int.from_bytes(row, "little") >> (bit & 7)
            found |= members << first_document
            first_document, first_bit = first_document + count, first_bit + width * count
        return found

    def file_ids(self, documents: int) -> list[int]:
        if documents.bit_count() > _MOST_READ_ONE_BY_ONE:
            ids = memoryview(self._read(0, 8 * self._documents)).cast("q")
            # Split at its ones, the set in binary has the length of each gap between members.
            gaps = bin(documents)[:1:-1].split("1")[:-1]
            return [ids[n + skipped] for n, skipped in enumerate(accumulate(map(len, gaps)))]
        found = []
        while documents:
            last = documents.bit_length() - 1
            found.append(int.from_bytes(self._read(8 * last, 8), "little", signed=True))
            documents ^= 1 << last
        return found


def _bitmap(gaps: bytes, size: int) -> bytearray:
    bitmap = bytearray(size)
    document = shift = 0
    try:
        for byte in gaps:
            if byte < 128:
                document += byte << shift
                bitmap[document >> 3] |= 1 << (document & 7)
                shift = 0
            else:
                document += byte - 128 << shift
                shift += 7
    except IndexError:
        raise DamagedSegment from None
    return bitmap
