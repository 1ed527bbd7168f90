"""Picking names out of C that is not parsed: the bodies of macros, and all bodies in an outline.

The text must be `preparation.code_only`. Each function returns names with their offsets.
"""

import re
from collections.abc import Collection, Iterator

Found = list[tuple[int, bytes]]

# These three read the text backwards, where a match starts with a literal and is found quickly.
_CALL = re.compile(rb"\(\s*+(\w++)(?!\s*+(?:\.|>-|##))")
_ASSIGNED = re.compile(rb"=[ \t]*+(\w++)(?!\.|>-)")
_POINTER = re.compile(rb"\(\)(\w++)\*\(")
_TAG = re.compile(rb"struct (\w++)")
_TABLE_ENTRY = re.compile(rb"= &?([a-z_]\w*+)(?=,|\n)")
_WORD = re.compile(
    rb"(##\s*+|\.|->|#|\b(?:struct|union|enum)\s++)?\b([A-Za-z_]\w*+)(\s*+(?:\(|##))?"
)
_BRANCH_WORDS = (b"if", b"for", b"while", b"case")
_ALL_BUT_BRACES = bytes(byte for byte in range(256) if byte not in b"{}")
_WORDS_ONLY = bytes(b if re.match(rb"\w", bytes([b])) else ord(" ") for b in range(256))
_KEYWORD_LIST = b"""if for while switch return sizeof else do case void int char long unsigned
defined typeof asm volatile __typeof__ __asm__ __volatile__ __attribute__ _Alignof _Generic const
static struct union enum inline extern break continue goto default short signed float double"""
_KEYWORDS = frozenset(_KEYWORD_LIST.split())


def words(code: bytes) -> list[bytes]:
    return code.translate(_WORDS_ONLY).split()


def calls(code: bytes, parameters: Collection[bytes]) -> Found:
    """Find what is called, unless it is a member or a variable."""
    backwards, size = code[::-1], len(code)
    variables = {*_ASSIGNED.findall(backwards)}
    if b"(*" in code:
        variables.update(_POINTER.findall(backwards))
    return [
        (size - found.end(), name)
        for found in _CALL.finditer(backwards)
        if (name := found[1][::-1]) not in _KEYWORDS
        and found[1] not in variables
        and name not in parameters
    ]


def tags(code: bytes) -> Found:
    return [(found.start(1), found[1]) for found in _TAG.finditer(code)]


def table_entries(code: bytes) -> Found:
    """Find the functions and variables in an initializer such as `{ .open = my_open, }`."""
    return [(found.start(1), found[1]) for found in _TABLE_ENTRY.finditer(code)]


def mentions(code: bytes, names: Collection[bytes]) -> Found:
    """Find where these names stand alone: not called, and not as a member or a tag."""
    found, spaced = [], b" " + code.translate(_WORDS_ONLY) + b" "
    for name in names:
        at = -1
        while (at := spaced.find(b" %b " % name, at + 1)) >= 0:
            is_part = code.endswith((b".", b"->", b"struct "), 0, at)
            if not is_part and not code.startswith(b"(", at + len(name)):
                found.append((at, name))
    return found


def all_names(code: bytes, parameters: Collection[bytes]) -> Iterator[tuple[int, bytes, str]]:
    """Yield each name in a macro's body but members, and whether it is a call, tag or value."""
    variables = {name[::-1] for name in _ASSIGNED.findall(code[::-1])}
    for found in _WORD.finditer(code):
        before, name, after = found.groups(b"")
        if name in _KEYWORDS or name in parameters or b"#" in before + after:
            continue
        if before[:1].isalpha():
            yield found.start(2), name, "tag"
        elif not before and name not in variables:
            yield found.start(2), name, "call" if after else "value"


def measures(code: bytes, its_words: list[bytes]) -> tuple[int, int]:
    """Return a body's cyclomatic complexity, and how deeply its blocks nest."""
    operators = code.count(b"&&") + code.count(b"||") + code.count(b"?")
    branches = sum(map(its_words.count, _BRANCH_WORDS))
    depth = deepest = 0
    for brace in code.translate(None, _ALL_BUT_BRACES):
        depth += 1 if brace == ord("{") else -1
        deepest = max(deepest, depth)
    return 1 + branches + operators, max(deepest - 1, min(branches, 1))
