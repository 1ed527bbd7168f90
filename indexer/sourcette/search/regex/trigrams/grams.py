"""How text becomes trigrams and 5-grams. The kernel and the reader must agree on all of it."""

GRAM_MULTIPLIER = 0x9E3779B97F4A7C15
GRAM_BITS = 22
STRIPE_BITS = 10
ROW_BITS = GRAM_BITS - STRIPE_BITS

# Most common in source code first.
_OWN_SYMBOL = b' et_\tria\nnsocdlpmu0f,()x*g;bh-1v=/2k>w.y#3"4865:{}q7z9&[]<j+!'
_SHARED_SYMBOLS = 64 - len(_OWN_SYMBOL)

SYMBOLS = bytes(
    byte & 63
    if byte > 127
    else _OWN_SYMBOL.index(byte)
    if byte in _OWN_SYMBOL
    else len(_OWN_SYMBOL) + byte % _SHARED_SYMBOLS
    for byte in bytes(range(256)).lower()
)
"""Each byte's six-bit symbol. Bytes that share one only add candidates."""


def fold_to_ascii(text: bytes) -> bytes:
    """Replace the two letters outside ASCII that match ASCII ones when case is ignored."""
    if text.isascii():
        return text
    return text.replace("\u212a".encode(), b"k").replace("\u017f".encode(), b"s")


def trigrams(literal: bytes) -> list[int]:
    """Return the distinct trigrams of a folded literal, the likely rarest first."""
    symbols = literal.translate(SYMBOLS)
    triples = zip(symbols, symbols[1:], symbols[2:], strict=False)
    rarity = {a << 12 | b << 6 | c: a + b + c for a, b, c in triples}
    return sorted(rarity, key=rarity.__getitem__, reverse=True)


def gram_hashes(literal: bytes) -> list[int]:
    """Return the distinct hashes of a folded literal's 5-grams."""
    windows = (int.from_bytes(literal[i : i + 5]) for i in range(len(literal) - 4))
    products = (window * GRAM_MULTIPLIER % 2**64 for window in windows)
    return list(dict.fromkeys(product >> (64 - GRAM_BITS) for product in products))
