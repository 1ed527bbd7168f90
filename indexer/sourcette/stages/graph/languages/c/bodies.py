"""Keeping the bodies of plain C from the parser.

A call in C is a name before a bracket, so a body needs no syntax tree, and bodies are most of
the text. Macros that stand for statements, which derail a parser, do no harm here either.
"""

import re
from collections.abc import Iterator

from sourcette.stages.graph.parsing.places import Point, blanked

_NOT_CODE = re.compile(rb"""/\*.*?\*/|//[^\n]*|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'""", re.S)
_NEEDS_PARSER = re.compile(rb"#[ \t]*(?:define|include)")
_CONDITIONAL = re.compile(rb"#[ \t]*(if|endif)")
_NEVER = re.compile(rb"#if 0(?=[ \t]*(?:\n|/[/*]))")
_BRANCH = re.compile(rb"\n[ \t]*#[ \t]*(if|el|endif)")
_ATTRIBUTE = re.compile(
    rb"""__(?<!\w__)(?:
        [a-z_]++\(\d[\d,\ ]*+\)                           # __printf(1, 2)
      | (?:(?<=\)\s__)|(?<=\)\n\t__))\w++(?:\([^()\n]*+\))?  # f(void) __releases(lock)
      | (?:(?<=static\ __)|(?<=void\ __)|(?<=int\ __)|(?<=\*\ __))
        [a-z_]++(?<!_t)(?=\s++\w++[\s*]++\w|(?<=init)\s|(?<=exit)\s)  # static __cold int f(void)
    )""",
    re.X,
)
# These three read the text backwards, where a match starts with a literal and is found quickly.
_CALL = re.compile(rb"\(\s*+(\w++)(?!\s*+(?:\.|>-|##))")
_ASSIGNED = re.compile(rb"=[ \t]*+(\w++)(?!\.|>-)")
_POINTER = re.compile(rb"\(\)(\w++)\*\(")
_BRANCH_WORD = re.compile(rb"\b(?:if|for|while|case)\b")
_ALL_BUT_BRACES = bytes(byte for byte in range(256) if byte not in b"{}")
_PARAMETER = re.compile(rb"(\w++)\s*+[,)]")
_KEYWORD_LIST = b"""if for while switch return sizeof else do case void int char long unsigned
defined typeof asm volatile __typeof__ __asm__ __volatile__ __attribute__ _Alignof _Generic"""
_KEYWORDS = frozenset(_KEYWORD_LIST.split())


def code_only(text: bytes) -> bytes:
    """Blank out comments and literals, keeping everything else where it is."""
    return _NOT_CODE.sub(lambda found: blanked(found[0]), text)


def without_dead_code(source: bytes) -> bytes:
    """Empty the lines from each `#if 0` to its `#else` or `#endif`."""
    pieces, copied = [], 0
    while found := _NEVER.search(source, copied):
        depth, end = 0, found.end()
        for directive in _BRANCH.finditer(source, end):
            if depth == 0 and directive[1] != b"if":
                end = directive.start()
                break
            depth += {b"if": 1, b"endif": -1}.get(directive[1], 0)
        else:
            break
        pieces += [source[copied : found.end()], b"\n" * source.count(b"\n", found.end(), end)]
        copied = end
    return b"".join([*pieces, source[copied:]])


def without_attributes(source: bytes) -> bytes:
    """Put spaces for the macros that annotate declarations, on which a parser loses its way."""

    def spaces(found: re.Match[bytes]) -> bytes:
        line = source.rfind(b"\n", 0, found.start()) + 1
        in_macro = source[line : line + 1] == b"#" or source[line - 2 : line - 1] == b"\\"
        return found[0] if in_macro else b" " * len(found[0])

    return _ATTRIBUTE.sub(spaces, source)


def hollowed(source: bytes) -> tuple[bytes, dict[int, tuple[bytes, bytes]]]:
    """Empty the blocks that end with a brace in the first column, keeping their line breaks.

    Returns the new source and, by the offset of its opening brace there, each block's text and
    its code. A block whose braces or conditionals do not add up is left for the parser.
    """
    pieces, blocks = [], {}
    copied = length = position = 0
    while (start := source.find(b"{\n", position)) >= 0:
        if (end := source.find(b"\n}", start)) < 0:
            break
        before = source[max(0, start - 80) : start].rstrip()[-1:]
        if before == b'"':  # extern "C"
            position = start + 1
            continue
        position, code = end, code_only(source[start:end])
        if _is_whole(code) and (before in b")=" or code.count(b"{") == 1):
            pieces += [source[copied:start], b"{" + b"\n" * code.count(b"\n")]
            blocks[length + start - copied] = source[start:end], code
            length += start - copied + len(pieces[-1])
            copied = end
    return b"".join([*pieces, source[copied:]]), blocks


def _is_whole(code: bytes) -> bool:
    if code.count(b"{") != code.count(b"}") + 1 or b"*/" in code or b"/*" in code:
        return False
    if b"#" not in code:
        return True
    directives = _CONDITIONAL.findall(code)
    return 2 * directives.count(b"if") == len(directives) and not _NEEDS_PARSER.search(code)


def called_names(parameters: bytes, code: bytes, start: Point) -> Iterator[tuple[str, Point]]:
    """Yield each call in `code`, which begins at `start`: the function's name, and where it is."""
    backwards = code[::-1]
    calls = [(found[1], len(code) - found.end()) for found in _CALL.finditer(backwards)]
    if not calls:
        return
    variables = {*_POINTER.findall(backwards), *_ASSIGNED.findall(backwards)}
    variables.update(name[::-1] for name in _PARAMETER.findall(parameters))
    row, counted = start[0], 0
    line_start = -start[1]
    for name, offset in reversed(calls):
        if name not in variables and (name := name[::-1]) not in _KEYWORDS:
            if breaks := code.count(b"\n", counted, offset):
                row, line_start = row + breaks, code.rfind(b"\n", counted, offset) + 1
            counted = offset
            yield name.decode(), (row, offset - line_start)


def branches_in(code: bytes) -> tuple[int, int]:
    """Return a body's cyclomatic complexity, and how deeply its blocks nest."""
    operators = code.count(b"&&") + code.count(b"||") + code.count(b"?")
    branches = len(_BRANCH_WORD.findall(code))
    depth = deepest = 0
    for brace in code.translate(None, _ALL_BUT_BRACES):
        depth += 1 if brace == ord("{") else -1
        deepest = max(deepest, depth)
    return 1 + branches + operators, max(deepest - 1, min(branches, 1))
