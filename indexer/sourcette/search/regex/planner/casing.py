"""The ways in which one character of a pattern can appear in folded text."""

from sourcette.search.regex.trigrams.grams import fold_to_ascii

_LAST_CASED = 0x1E943
_partners: dict[str, list[str]] = {}


def spellings(character: str, ignore_case: bool) -> set[bytes] | None:
    """Return every folded spelling that `character` can match, or None if that is not known."""
    if character.isascii():
        return {character.lower().encode()}
    # ripgrep and Python may differ in how many replacement characters bad UTF-16 becomes.
    if character == "\ufffd" or "\ud800" <= character <= "\udfff":
        return None
    variants = _case_variants(character) if ignore_case else [character]
    return {fold_to_ascii(each.encode()).lower() for each in variants} if variants else None


def _case_variants(character: str) -> list[str] | None:
    """Return the characters that fold as this one does: all that ripgrep's folding joins."""
    from unicodedata import category

    kind = category(character)
    if kind == "Cn":
        return None  # ripgrep may know a later Unicode than Python does.
    if kind == "Lo" and character.casefold() == character.upper():
        return [character]
    if not _partners:
        found: dict[str, list[str]] = {}
        for other in map(chr, range(_LAST_CASED + 1)):
            if (folded := other.casefold()) != other:
                found.setdefault(folded, [folded] if len(folded) == 1 else []).append(other)
        _partners.update(found)
    # A lone letter may have gained a partner in a later Unicode.
    return _partners.get(character.casefold(), None if kind in ("Ll", "Lu") else [character])
