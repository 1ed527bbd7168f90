"""The compiled loops that turn text into a segment. They release the interpreter's lock.

A trigram's first two symbols are its *group*. Until the postings are written, a document's trigrams
are kept as the groups that occur in it, each with a *mask* of the 64 symbols that may come third.
That leaves a third as many items to sort.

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
def _add_trigrams(text: Array, scratch: Array, groups: Array, masks: Array, filled: int) -> int:
    """Append each group that occurs in the text, and its mask. Return the new end of both."""
    scratch[:] = 0
    _mark_trigrams(text, scratch)
    end = U(filled)
    for group in range(GROUPS):
        # An empty group is written too, and then overwritten: a branch would be slower.
        groups[end], masks[end] = group, scratch[group]
        end += U(scratch[group] != 0)
    return int(np.int64(end))


@compiled
def _add_signature(text: Array, marks: Array, pool: Array, used: int) -> int:
    """Append the text's signature to `pool`, and return its width. `marks` is scratch."""
    bits = STRIPE_BITS
    while bits < GRAM_BITS and 1 << bits < 2 * len(text):
        bits += 1
    start, size = 0, 1 << bits
    marks[:size] = 0
    _mark_grams(text, marks, bits)
    while size > STRIPES:
        pairs = marks[start : start + size].view(np.uint16)
        if _halve(pairs, marks[start + size : start + size + size // 2]) > _FULLEST * size / 2:
            break
        start, size = start + size, size // 2
    words = marks[start : start + size].view(np.uint64)
    for i in range(len(words)):
        pool[U(used + i)] = _gather(words[i])
    return size // STRIPES


@compiled
def _count_newlines(text: Array) -> int:
    newlines = np.int32(0)
    for i in range(len(text)):
        newlines = np.int32(newlines + (text[i] == 10))
    return int(newlines)


@compiled
def extract_all(
    texts: Array, rows: Array, marks: Array, groups: Array, masks: Array, pool: Array
) -> None:
    """Extract documents that lie end to end, and fill in each one's row.

    A row is the end of its text, groups and signature, its width and its newlines. The first
    row is given, as are the ends of the texts.
    """
    scratch = np.empty(GROUPS, np.uint64)
    for n in range(1, len(rows)):
        start, filled, used = rows[n - 1, 0], rows[n - 1, 1], rows[n - 1, 2]
        text = texts[start : rows[n, 0]]
        end = _add_trigrams(text, scratch, groups, masks, filled)
        width = _add_signature(text, marks, pool, used)
        rows[n, 1], rows[n, 2] = end, used + (width * STRIPES >> 3)
        rows[n, 3], rows[n, 4] = width, _count_newlines(text)


@compiled
def invert(groups: Array, masks: Array, starts: Array, ends: Array) -> tuple[Array, Array, Array]:
    """Sort the documents' masks by group.

    Returns each one's document, the masks themselves, and where each group's begin.
    """
    offsets = np.zeros(GROUPS + 2, np.uint32)
    for group in groups:
        offsets[U(group) + U(2)] += 1
    for group in range(2, GROUPS + 2):
        offsets[group] += offsets[group - 1]
    documents, by_group = np.empty(len(groups), np.uint16), np.empty(len(groups), np.uint64)
    for document in range(len(starts)):
        for i in range(U(starts[document]), U(ends[document])):
            following = U(groups[i]) + U(1)
            at = offsets[following]
            documents[at], by_group[at], offsets[following] = document, masks[i], at + 1
    return documents, by_group, offsets


@compiled
def count_bits(masks: Array) -> int:
    count = 0
    for mask in masks:
        while mask:
            count, mask = count + 1, mask & mask - U(1)
    return count


@compiled
def _list_members(documents: Array, masks: Array, members: Array, lengths: Array) -> None:
    """Turn one group's masks into a row of `members` for each third symbol."""
    lengths[:] = 0
    for i in range(len(masks)):
        document, mask = documents[i], masks[i]
        while mask:
            rest = mask & mask - U(1)
            symbol = U(_LOWEST_BIT[(mask ^ rest) * _DE_BRUIJN >> U(58)])
            members[symbol, lengths[symbol]] = document
            lengths[symbol] += 1
            mask = rest


@compiled
def _write_list(members: Array, size: int, out: Array, start: int) -> int:
    """Write a trigram's documents as gaps, or as a bitmap of `size` bytes. Return the length."""
    # A bitmap is quicker to read, so gaps are used only where they save a good part.
    if len(members) * 3 < size * 2:
        at, last = start, 0
        for document in members:
            gap = document - last
            last += gap
            while gap > 127:
                out[U(at)] = gap & 127 | 128
                gap, at = gap >> 7, at + 1
            out[U(at)] = gap
            at += 1
        if at - start < size:
            return at - start
        out[start:at] = 0
    for document in members:
        out[U(start) + (U(document) >> U(3))] |= 1 << (document & 7)
    return size


@compiled
def encode(
    documents: Array, masks: Array, offsets: Array, count: int, out: Array, table: Array
) -> int:
    """Write the postings into `out`, which is zero, and each group's start into `table`."""
    members, lengths = np.empty((64, count), np.uint16), np.empty(64, np.uint32)
    at = 0
    for group in range(GROUPS):
        table[group] = start = at
        first, end = offsets[group], offsets[group + 1]
        if first == end:
            continue
        _list_members(documents[first:end], masks[first:end], members, lengths)
        header = start + 8
        at = header + 2 * int(np.count_nonzero(lengths))
        for symbol in range(64):
            if lengths[symbol]:
                length = _write_list(members[symbol, : lengths[symbol]], count + 7 >> 3, out, at)
                out[start + (symbol >> 3)] |= 1 << (symbol & 7)
                out[header], out[header + 1] = length & 255, length >> 8
                header, at = header + 2, at + length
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
