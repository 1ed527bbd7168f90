"""Splitting whole files into words, by the rule of `words`.

`fold` reduces a text to one byte a letter. `count_words` then counts its words, with array
operations that threads can run side by side. Only a word's first 16 bytes count. `split` gives
such words for a question, to look them up.
"""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_LOWER = bytes(
    ord(chr(code).lower()) if chr(code).isalnum() and code < 128 else code * (code >= 128)
    for code in range(256)
)
"""Letters to lower case, and all that separates words to zero."""

_MASKS = np.array([(1 << 8 * length) - 1 for length in range(9)], np.uint64)
_MIX = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)

_SYLLABLES = "\u3040-\u9fff\uac00-\ud7a3"
"""Chinese, Japanese and Korean, where one sign says about as much as a short word."""
_JOINED_LETTERS = "\u05d0-\u05f2\u0620-\u06d3\u0900-\u0963\u0971-\u109f\u1780-\u17d3"
"""Alphabets that attach particles to a word, as Arabic, Hebrew and Tamil do, or write no spaces,
as Thai, Lao, Khmer and Burmese do."""
# These two are slow to compile and seldom needed, so `re` does it on first use.
_UNSPACED_RUN = f"([{_SYLLABLES}]+)|[{_JOINED_LETTERS}]+"
_OPTIONAL_VOWELS = "[\u0591-\u05bd\u05bf-\u05c7\u0640\u064b-\u065f\u0670]"
_PIECE_BYTES = 4096

_folds = np.zeros(0x10000, "<u4")
"""Up to four bytes for each UTF-16 unit, filled in as characters are met."""


def _fold(character: str) -> bytes:
    code = ord(character)
    if character.isascii():
        return character.encode() if code else b" "
    if unicodedata.category(character)[0] not in "LMN":
        return b" "
    if code >= 0x3040 and re.match(f"[{_SYLLABLES}]", character):
        return bytes([128 + code % 128, 128 + code // 128 % 128])
    plain = unicodedata.normalize("NFKD", character.casefold())
    kept = [ord(part) for part in plain if not unicodedata.combining(part)]
    folded = bytes(part if part < 128 else 128 + part % 128 for part in kept)[:4]
    return folded.upper() if character.isupper() else folded


def _with_ngrams(run: re.Match[str]) -> str:
    """Return a run of letters whose words cannot be told apart as its overlapping pieces.

    A word that stands anywhere inside the run has all its own pieces among them.
    """
    text = run[0]
    if run[1]:
        pieces = [*text, *map("".join, pairwise(text))]
    else:
        pieces = [text, *map("".join, zip(text, text[1:], text[2:], strict=False))]
    return f" {' '.join(pieces)} "


def fold(text: bytes) -> bytes:
    """Return UTF-8 `text` without accents, and other scripts as one caseless byte a letter.

    Such bytes are not readable, but queries are folded alike. Scripts that do not set each word
    apart become n-grams. Everything stays on its line.
    """
    if text.isascii():
        return text
    # Most source is ASCII but for a few signs, so only the lines around those are worked on.
    pieces, start = [], 0
    while start < len(text):
        end = text.find(b"\n", start + _PIECE_BYTES) + 1 or len(text)
        piece = text[start:end]
        pieces.append(piece if piece.isascii() else _fold_piece(piece))
        start = end
    return b"".join(pieces)


def _fold_piece(text: bytes) -> bytes:
    decoded = unicodedata.normalize("NFC", text.decode("utf-8", "replace"))
    units = np.frombuffer(decoded.encode("utf-16-le"), "<u2")
    # Nothing to do for Latin, Greek and Cyrillic, nor for punctuation and emoji.
    if ((units >= 0x591) & (units < 0x1800) | (units >= 0x3040) & (units < 0xD800)).any():
        decoded = re.sub(_UNSPACED_RUN, _with_ngrams, re.sub(_OPTIONAL_VOWELS, "", decoded))
        units = np.frombuffer(decoded.encode("utf-16-le"), "<u2")
    folded = _folds.take(units)
    if not folded.all():
        for code in set(units[folded == 0].tolist()):
            # The padding tells a character that folds to nothing from one not yet met.
            _folds[code] = int.from_bytes(_fold(chr(code)) or b"\x00\x00\x00\x01", "little")
        folded = _folds.take(units)
    return folded.tobytes().translate(None, b"\x00\x01")


def _edges(text: bytes, lowered: bytes) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Tell where words start and end, from the second byte of a text with separators around it."""
    raw, low = np.frombuffer(text, np.uint8), np.frombuffer(lowered, np.uint8)
    inside = low != 0
    capital = (raw - 65) < 26
    small = raw > 96
    small &= inside
    # A capital starts a word after a small letter, or before two: `URLs` and `IPv6` stay whole.
    joint = capital[1:-2] & inside[:-3] & (small[:-3] | small[2:-1] & small[3:])
    return (inside[1:-2] > inside[:-3]) | joint, (inside[1:-2] < inside[:-3]) | joint


def _bounds(text: bytes, lowered: bytes) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    is_start, is_end = _edges(text, lowered)
    return np.flatnonzero(is_start) + 1, np.flatnonzero(is_end) + 1


def split(text: bytes) -> list[bytes]:
    """Return the words of a short folded text, in order and in lower case."""
    padded = b" " + text + b"   "
    lowered = padded.translate(_LOWER)
    starts, ends = _bounds(padded, lowered)
    return [lowered[a:b][:16] for a, b in zip(starts.tolist(), ends.tolist(), strict=True)]


def find_prefixes(
    text: bytes, prefixes: Sequence[bytes]
) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.intp]]:
    """Find the words of a folded text that start with any of `prefixes`.

    Only the first 8 bytes of a prefix count, and one of a single byte must be the whole word.
    Return, for each find: which prefix, the word's number among all words, and its offset.
    """
    padded = b" " + text + b" " * 16
    lowered = padded.translate(_LOWER)
    starts = np.flatnonzero(_edges(padded, lowered)[0]) + 1
    # Two bytes rule out nearly all words, so that only the rest meet every prefix.
    is_likely = np.zeros((256, 256), bool)
    for prefix in prefixes:
        is_likely[prefix[1] if len(prefix) > 1 else 0, prefix[0]] = True
    twos = np.ndarray(len(lowered) - 1, "<u2", lowered, strides=(1,))
    numbers = np.flatnonzero(is_likely.take(twos[starts]))
    heads = np.ndarray(len(lowered) - 7, "<u8", lowered, strides=(1,))[starts[numbers]]
    wanted = np.array([prefix[:8] for prefix in prefixes], "S8").view("<u8")
    masks = _MASKS.take([len(prefix) for prefix in prefixes], mode="clip")
    which, places = np.nonzero(heads & masks[:, None] == wanted[:, None])
    return which, numbers[places], starts[numbers[places]] - 1


def squeeze(name: str) -> bytes:
    """Return a name as it compares in any style: `read_file` and `ReadFile` are `readfile`."""
    return fold(name.encode("utf-8", "replace")).translate(_LOWER).replace(b"\0", b"")


class Counts(NamedTuple):
    """How often each word is in each text: one item of the arrays per pair."""

    words: list[bytes]
    word: NDArray[np.intp]
    text: NDArray[np.uint16]
    times: NDArray[np.intp]


def count_words(texts: Sequence[bytes], *, numbers: bool = True) -> Counts:
    """Count the words of up to 65,536 folded texts.

    Without `numbers`, words that start with a digit are left out, but for the likes of `404`:
    tables of constants would otherwise fill the vocabulary.
    """
    joined = b" ".join([b"", *texts, b" " * 16])
    lowered = joined.translate(_LOWER)
    starts, ends = _bounds(joined, lowered)
    lengths = ends - starts
    if not numbers:
        first = np.frombuffer(lowered, np.uint8).take(starts)
        wanted = (first > 57) | (lengths == 3) & (first != 48)
        starts, lengths = starts[wanted], lengths[wanted]
    limits = np.searchsorted(starts, np.cumsum([0, *(len(text) + 1 for text in texts)]))
    owner = np.repeat(np.arange(len(texts), dtype=np.uint16), np.diff(limits))

    eights = np.ndarray(len(lowered) - 7, "<u8", lowered, strides=(1,))
    head = eights[starts] & _MASKS.take(lengths, mode="clip")
    tail = np.zeros_like(head)
    long = np.flatnonzero(lengths > 8)
    tail[long] = eights[starts[long] + 8] & _MASKS.take(lengths[long] - 8, mode="clip")

    # One plain sort of hash and position groups equal words, and within them equal texts.
    bits = np.uint64(len(starts).bit_length())
    keys = head * _MIX[0]
    keys ^= keys >> np.uint64(32)
    keys += tail
    keys *= _MIX[1]
    keys >>= bits
    keys <<= bits
    keys |= np.arange(len(keys), dtype=np.uint64)
    keys.sort()
    order = (keys & ((np.uint64(1) << bits) - np.uint64(1))).view(np.intp)
    owner = owner.take(order)
    new_word = changes(keys >> bits)
    pairs = np.flatnonzero(new_word | changes(owner))
    firsts = order[new_word]
    spelled = np.stack([head[firsts], tail[firsts]], axis=1).astype("<u8").view("S16")
    word = np.cumsum(new_word[pairs]) - 1
    return Counts(spelled.ravel().tolist(), word, owner[pairs], np.diff(pairs, append=len(keys)))


def changes(values: NDArray[np.generic]) -> NDArray[np.bool_]:
    """Return which of `values` differ from the one before. The first does."""
    differs = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=differs[1:])
    return differs
