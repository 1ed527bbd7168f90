"""The compiled loops that turn text into a segment. They release the interpreter's lock.

Indexes are unsigned where it matters, which spares numba a test for negative ones.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sourcette.core.compiling import compiled
from sourcette.search.regex.trigrams.grams import GRAM_BITS, GRAM_MULTIPLIER, STRIPE_BITS, SYMBOLS
from sourcette.search.regex.trigrams.segment import GROUPS

Array = NDArray[Any]
U: Any = np.uint64

TRIGRAMS = GROUPS * 64
STRIPES = 1 << STRIPE_BITS
_LOWER = np.frombuffer(bytes(range(256)).lower(), np.uint8)
_SYMBOLS = np.frombuffer(SYMBOLS, np.uint8)
_MULTIPLIER = U(GRAM_MULTIPLIER)
_FIVE_BYTES = U(0xFFFFFFFFFF)
_FULLEST = 0.45
"""A signature is halved for as long as no more than this share of its bits would be set."""
_DE_BRUIJN = U(0x03F79D71B4CB0A89)
_LOWEST_BIT = np.argsort([(0x03F79D71B4CB0A89 << n) % 2**64 >> 58 for n in range(64)])


# These two loops have no branch and keep no list of what is new, so the processor works on many
# bytes at once. As one loop they take twice as long.


@compiled
def _mark_trigrams(text: Array, masks: Array) -> None:
    before = U(_SYMBOLS[10])
    for i in range(len(text)):
        symbol = U(_SYMBOLS[text[i]])
        masks[before & U(GROUPS - 1)] |= U(1) << symbol
        before = before << U(6) | symbol
    masks[before & U(GROUPS - 1)] |= U(1) << U(_SYMBOLS[10])


@compiled
def _mark_grams(text: Array, marks: Array, bits: int) -> None:
    window, shift = U(10), U(64 - bits)
    for i in range(len(text)):
        window = window << U(8) | U(_LOWER[text[i]])
        marks[(window & _FIVE_BYTES) * _MULTIPLIER >> shift] = 1
    marks[((window << U(8) | U(10)) & _FIVE_BYTES) * _MULTIPLIER >> shift] = 1


@compiled
def _halve(pairs: Array, half: Array) -> int:
    count = np.int32(0)
    for i in range(len(pairs)):
        half[i] = mark = np.uint8(pairs[i] != 0)
        count = np.int32(count + mark)
    return int(count)


@compiled
def _gather(octets: Any) -> Any:
    """Return the lowest bit of each of eight bytes, as one byte: the product's top one."""
    return (octets & U(0x0101010101010101)) * U(0x0102040810204080) >> U(56)


@compiled
def _extract(
    text: Array, masks: Array, marks: Array, trigrams: Array, filled: int, pool: Array, used: int
) -> tuple[int, int, int]:
    """Append a document's distinct trigrams to `trigrams` and its signature to `pool`.

    `masks` and `marks` are scratch. Returns the new end of `trigrams`, the signature's width
    and the number of newlines.
    """
    bits = STRIPE_BITS
    while bits < GRAM_BITS and 1 << bits < 2 * len(text):
        bits += 1
    start, size = 0, 1 << bits
    marks[:size] = 0
    masks[:] = 0
    _mark_trigrams(text, masks)
    _mark_grams(text, marks, bits)

    end = U(filled)
    for group in range(GROUPS):
        mask = masks[group]
        while mask:
            rest = mask & mask - U(1)
            trigrams[end] = group * 64 + _LOWEST_BIT[(mask ^ rest) * _DE_BRUIJN >> U(58)]
            end, mask = end + U(1), rest

    while size > STRIPES:
        pairs = marks[start : start + size].view(np.uint16)
        if _halve(pairs, marks[start + size : start + size + size // 2]) > _FULLEST * size / 2:
            break
        start, size = start + size, size // 2
    words = marks[start : start + size].view(np.uint64)
    for i in range(len(words)):
        pool[U(used + i)] = _gather(words[i])

    newlines = np.int32(0)
    for i in range(len(text)):
        newlines = np.int32(newlines + (text[i] == 10))
    return int(np.int64(end)), size // STRIPES, int(newlines)


@compiled
def extract_all(
    texts: Array, rows: Array, masks: Array, marks: Array, trigrams: Array, pool: Array
) -> None:
    """Extract documents that lie end to end, and fill in each one's row.

    A row is the end of its text, trigrams and signature, its width and its newlines. The first
    row is given, as are the ends of the texts.
    """
    for n in range(1, len(rows)):
        start, filled, used = rows[n - 1, 0], rows[n - 1, 1], rows[n - 1, 2]
        text = texts[start : rows[n, 0]]
        end, width, newlines = _extract(text, masks, marks, trigrams, filled, pool, used)
        rows[n, 1], rows[n, 2] = end, used + (width * STRIPES >> 3)
        rows[n, 3], rows[n, 4] = width, newlines


@compiled
def invert(trigrams: Array, starts: Array, ends: Array) -> tuple[Array, Array]:
    """Return all documents of each trigram in one array, and where each trigram's begin."""
    offsets = np.zeros(TRIGRAMS + 2, np.uint32)
    for trigram in trigrams:
        offsets[U(trigram) + U(2)] += 1
    for trigram in range(2, TRIGRAMS + 2):
        offsets[trigram] += offsets[trigram - 1]
    documents = np.empty(len(trigrams), np.uint16)
    for document in range(len(starts)):
        for trigram in trigrams[starts[document] : ends[document]]:
            documents[offsets[U(trigram) + U(1)]] = document
            offsets[U(trigram) + U(1)] += 1
    return documents, offsets


@compiled
def encode(documents: Array, offsets: Array, count: int, out: Array, table: Array) -> int:
    """Write the postings into `out`, which is zero, and each group's start into `table`."""
    size = count + 7 >> 3
    at = 0
    for group in range(GROUPS):
        table[group] = at
        present = 0
        for symbol in range(64):
            if offsets[group * 64 + symbol + 1] > offsets[group * 64 + symbol]:
                out[at + (symbol >> 3)] |= 1 << (symbol & 7)
                present += 1
        if not present:
            continue
        header = at + 8
        at = header + 2 * present
        for trigram in range(group * 64, group * 64 + 64):
            members = documents[offsets[trigram] : offsets[trigram + 1]]
            if not len(members):
                continue
            start = at
            # A bitmap is quicker to read, so gaps are used only where they save a good part.
            if len(members) * 3 < size * 2:
                last = 0
                for document in members:
                    gap = document - last
                    last += gap
                    while gap > 127:
                        out[at] = gap & 127 | 128
                        gap, at = gap >> 7, at + 1
                    out[at] = gap
                    at += 1
            if at == start or at - start >= size:
                out[start:at] = 0
                for document in members:
                    out[U(start) + (U(document) >> U(3))] |= 1 << (document & 7)
                at = start + size
            out[header], out[header + 1] = (at - start) & 255, (at - start) >> 8
            header += 2
    table[GROUPS] = at
    return at


@compiled
def slice_signatures(pool: Array, starts: Array, width: int, base: int, stripes: Array) -> None:
    """Write one class's signatures, which begin at `starts`, from bit `base` of each stripe."""
    count = len(starts)
    column = np.zeros(count + 7 >> 3, np.uint64)
    octets = column.view(np.uint8)
    for place in range(width * STRIPES >> 3):
        for document in range(count):
            octets[document] = pool[U(starts[document] + place)]
        for bit in range(8):
            stripe, row = divmod(place * 8 + bit, width)
            at = base + row * count
            for eight in range(len(column)):
                shifted = _gather(column[eight] >> U(bit)) << U(at & 7)
                stripes[U(stripe), U((at >> 3) + eight)] |= shifted & U(255)
                stripes[U(stripe), U((at >> 3) + eight + 1)] |= shifted >> U(8)
