"""Segments of BM25 postings: their format, and merging them.

In memory a posting is one 64-bit number: a 40-bit key (see `terms.py`), the document's 16-bit
number in the segment, and an 8-bit count. Sorting such numbers is all it takes to invert them.

A row of `_ranked_segments` has `documents`, an array of `DOCUMENT`, and `bounds`, the first key
of each block. The segment's first row in `_ranked_blocks` is its vocabulary: the stems of paths
one a line, a NUL, then those of definitions. Each later row holds the postings of a run of terms:

    u32   number of keys
    keys        8 planes   differences between neighbours
    sizes       2 planes   postings per key, less one
    documents   2 planes   differences between neighbours, modulo 65,536
    counts      1 plane

A plane is the same byte of every number, which deflates far better than whole numbers do. All
is little-endian, and every blob is deflated. A file that has gone or changed keeps its postings,
under a document whose `file` is 0, until the segment is merged.
"""

import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import compress, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sourcette.core.errors import SourcetteError
from sourcette.core.strings.folded_words import changes
from sourcette.search.ranked.postings.terms import FIELD_BITS, Field, term_keys

MAX_DOCUMENTS = 1 << 16
DOCUMENT = np.dtype(
    [("file", "<i8"), ("body", "<u4"), ("names", "<u4"), ("path", "<u2"), ("role", "u1")]
)
"""A file, the lengths of its fields in words, and its `documents.Role`."""

_BLOCK_POSTINGS = 2048
_MAX_INFLATED = 1 << 29


@dataclass(frozen=True)
class Postings:
    """A segment in memory. `packed` is in any order, and may list a key and document twice."""

    documents: NDArray[np.void]
    packed: NDArray[np.uint64]
    path_words: set[bytes]
    name_words: set[bytes]


class Encoded(NamedTuple):
    postings: int
    bounds: bytes
    documents: bytes
    blocks: list[bytes]


class Block(NamedTuple):
    keys: NDArray[np.uint64]
    starts: NDArray[np.intp]
    """Where each key's postings start, and where the last one's end."""
    documents: NDArray[np.uint16]
    counts: NDArray[np.uint8]


def pack_postings(
    keys: NDArray[np.uint64], documents: NDArray[Any], counts: NDArray[Any]
) -> NDArray[np.uint64]:
    packed = keys << np.uint64(24)
    packed |= documents.astype(np.uint64) << np.uint64(8)
    packed |= np.minimum(counts, 255).astype(np.uint64)
    return packed


def combine(parts: Sequence[Postings]) -> Postings:
    """Return one segment with the live documents of `parts`, and nothing of the others."""
    packed, first = [], 0
    path_words: set[bytes] = set()
    name_words: set[bytes] = set()
    for part in parts:
        live = part.documents["file"] != 0
        if not live.all():
            part = _without_dead(part, live)
        packed.append(part.packed + np.uint64(first << 8))
        first += len(part.documents)
        path_words |= part.path_words
        name_words |= part.name_words
    documents = np.concatenate([part.documents for part in parts])
    return Postings(
        documents[documents["file"] != 0], np.concatenate(packed), path_words, name_words
    )


def _without_dead(part: Postings, live: NDArray[np.bool_]) -> Postings:
    numbers = (part.packed >> np.uint64(8)).astype(np.uint16)
    kept = live[numbers]
    packed = part.packed[kept] - (np.cumsum(~live, dtype=np.uint64) << np.uint64(8))[numbers[kept]]
    keys = packed >> np.uint64(24)
    keys = keys[changes(keys)]

    def still_used(words: set[bytes], field: Field) -> set[bytes]:
        listed = list(words)
        return set(compress(listed, np.isin(term_keys(listed, field), keys)))

    words = still_used(part.path_words, Field.PATH), still_used(part.name_words, Field.NAMES)
    return Postings(part.documents[live], packed, *words)


def invert(postings: Postings) -> Block:
    """Return all postings as one block, with the counts of words that share a stem added up."""
    packed = np.sort(postings.packed)
    pairs = np.flatnonzero(changes(packed >> np.uint64(8)))
    counts = np.add.reduceat(packed.astype(np.uint8), pairs, dtype=np.uint16)
    packed = packed[pairs]
    packed >>= np.uint64(8)
    documents = packed.astype(np.uint16)
    packed >>= np.uint64(16)
    firsts = np.flatnonzero(changes(packed))
    starts = np.append(firsts, len(packed))
    return Block(packed[firsts], starts, documents, np.minimum(counts, 255).astype(np.uint8))


def encode(postings: Postings) -> Encoded:
    whole = invert(postings)
    # A block ends only between terms, so that all fields of one come with a single read.
    terms = np.flatnonzero(changes(whole.keys >> np.uint64(FIELD_BITS)))
    cuts = terms[changes(whole.starts[terms] // _BLOCK_POSTINGS)]
    blocks = [zlib.compress(vocabulary(postings))]
    for first, last in pairwise([*cuts.tolist(), len(whole.keys)]):
        span = slice(whole.starts[first], whole.starts[last])
        columns = (
            _planes(_differences(whole.keys[first:last]), 8),
            _planes(np.diff(whole.starts[first : last + 1]) - 1, 2),
            _planes(_differences(whole.documents[span]), 2),
            whole.counts[span].tobytes(),
        )
        blocks.append(_deflate((last - first).to_bytes(4, "little"), columns))
    bounds = zlib.compress(whole.keys[cuts].astype("<u8").tobytes())
    return Encoded(len(whole.counts), bounds, encode_documents(postings.documents), blocks)


def inflate(data: bytes | None) -> bytes:
    """Return the content of a blob. Its checksum tells if it has been damaged."""
    unpacker = zlib.decompressobj()
    with suppress(zlib.error, TypeError):
        content = unpacker.decompress(data or b"", _MAX_INFLATED)
        if unpacker.eof:
            return content
    raise SourcetteError("the ranking tables are damaged; run `sourcette index --rebuild`")


def vocabulary(postings: Postings) -> bytes:
    lists = (postings.path_words, postings.name_words)
    return b"\0".join(b"\n".join(sorted(words)) for words in lists)


def encode_documents(documents: NDArray[np.void]) -> bytes:
    return zlib.compress(documents.tobytes(), 1)


def decode_documents(data: bytes) -> NDArray[np.void]:
    return np.frombuffer(inflate(data), DOCUMENT).copy()


def decode_bounds(data: bytes) -> NDArray[np.uint64]:
    return np.frombuffer(inflate(data), "<u8")


def decode_block(data: bytes | None) -> Block:
    raw = np.frombuffer(inflate(data), np.uint8)
    count = int(raw[:4].view("<u4")[0])
    keys, sizes, rest = (
        raw[4 : 4 + 8 * count],
        raw[4 + 8 * count : 4 + 10 * count],
        raw[4 + 10 * count :],
    )
    starts = np.zeros(count + 1, np.intp)
    np.cumsum(_numbers(sizes, 2).astype(np.intp) + 1, out=starts[1:])
    total = starts[-1]
    documents = np.cumsum(_numbers(rest[: 2 * total], 2), dtype=np.uint16)
    return Block(np.cumsum(_numbers(keys, 8)), starts, documents, rest[2 * total :])


def decode(documents: bytes, blocks: Iterator[bytes]) -> Postings:
    paths, _, names = inflate(next(blocks)).partition(b"\0")
    packed = [
        pack_postings(np.repeat(block.keys, np.diff(block.starts)), block.documents, block.counts)
        for block in map(decode_block, blocks)
    ]
    words = {*paths.split()}, {*names.split()}
    return Postings(decode_documents(documents), np.concatenate(packed), *words)


def _differences(values: NDArray[Any]) -> NDArray[Any]:
    steps = values.copy()
    steps[1:] -= values[:-1]
    return steps


def _planes(values: NDArray[Any], width: int) -> bytes:
    return values.astype(f"<u{width}").view(np.uint8).reshape(-1, width).T.tobytes()


def _numbers(planes: NDArray[np.uint8], width: int) -> NDArray[Any]:
    return np.ascontiguousarray(planes.reshape(width, -1).T).view(f"<u{width}").ravel()


def _deflate(header: bytes, columns: Sequence[bytes]) -> bytes:
    """Deflate each column with codes of its own. Runs are the only repeats worth seeking."""
    packer = zlib.compressobj(1, strategy=zlib.Z_RLE)
    pieces = [packer.compress(header)]
    for column in columns:
        pieces += packer.compress(column), packer.flush(zlib.Z_BLOCK)
    return b"".join([*pieces, packer.flush()])
