"""Getting C and C++ ready for a parser that knows nothing of macros.

Every name keeps its line and column.
"""

import re
from collections.abc import Iterable

from tree_sitter import Node

from sourcette.stages.graph.parsing.places import blanked

Span = tuple[int, int]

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
_CAPITALS = rb"[A-Z][A-Z0-9]*+_[A-Z0-9_]++"
_ARGUMENTS = rb"(?:\([^()\n]*+\))?"
_EXPORT_MACROS = (
    # class EXPORT Pump {
    re.compile(rb"(?:class|struct) ([A-Z]\w++%b)(?= (?!final)\w++\s*+(?:final|[:{]))" % _ARGUMENTS),
    # EXPORT int run(
    re.compile(
        rb"\n[ \t]*+(?:(?:static|extern|inline|virtual) )*+(%b)" % _CAPITALS
        + rb"(?=[ \t]++(?:const )?+[a-zA-Z_][\w:<>]*+[\s*&]++(?![A-Z_]++\()\w)"
    ),
)
_WRAPPED_HEAD = re.compile(
    # EXPORT(int run(void)) {
    rb"\n(%b\()\w[\w *]*?[ *]\w++\((?:[^(){};]|\([^()]*+\))*+\)(\))(?=\s*+[{;])" % _CAPITALS
)
_STRAY_MACRO = re.compile(
    # `int size GUARDED_BY(lock);`, or one that stands for members or a statement on its own line.
    rb"[\w)]\s++(%b%b)(?=;|\s++[{=:A-Z])|\n[ \t]*+(%b%b)(?=[ \t]*+\n)"
    % ((_CAPITALS, _ARGUMENTS) * 2)
)
MACRO = re.compile(
    rb"#[ \t]*+define[ \t]++\w++(?:\([^()]*+\))?+((?:[^\n\\/]++|\\.|/\*.*?\*/|/)*+)", re.S
)
"""A definition, with its body as the one group."""
_DIRECTIVE = re.compile(rb"^[ \t]*+#[ \t]*+(if|el|endif)(?:[^\n\\]|\\.)*+", re.M | re.S)
_TYPE_ARGUMENT = re.compile(rb"(?<=,\s)(?:struct|union|enum)(?= \w++[,)])")
_LOOP_MACRO = re.compile(rb"^([ \t]++(?!(?:if|for|while|switch)\b)\w++\([^;{}]*\)) \{$", re.M)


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


def export_macros(source: bytes) -> list[Span]:
    """Find the macros in capitals that stand before a declaration, or around its head."""
    spans = [found.span(1) for pattern in _EXPORT_MACROS for found in pattern.finditer(source)]
    return spans + [found.span(end) for found in _WRAPPED_HEAD.finditer(source) for end in (1, 2)]


def without_long_macro_bodies(source: bytes) -> bytes:
    """Leave only a semicolon of each body of several lines, whose end the parser often misses."""

    def shortened(found: re.Match[bytes]) -> bytes:
        body = found[1]
        if b"\\\n" not in body or body.count(b"*/") != body.count(b"/*"):
            return found[0]
        return found[0].removesuffix(body) + b";" + blanked(body[1:])

    return MACRO.sub(shortened, source)


def stray_macros(source: bytes, root: Node) -> list[Span]:
    """Find the macros in capitals on which the parser has stumbled."""
    spans, position = [], 0
    while found := _STRAY_MACRO.search(source, position):
        start, end = found.span(found.lastindex or 0)
        position = end - 1
        node = root.descendant_for_byte_range(found.start(), end + 1)
        if node is None or not (node.has_error or (node.parent and node.parent.has_error)):
            continue
        line = source[source.rfind(b"\n", 0, start) + 1 : start].lstrip()
        is_listed = node.type in ("enumerator_list", "initializer_list", "argument_list")
        is_declared = len(line.split()) == 1 and not line.rstrip().endswith(b")")
        if not is_listed and not is_declared and not line.startswith((b"#", b"/", b"*")):
            spans.append((start, end))
    return spans


def misplaced_conditionals(source: bytes, root: Node) -> list[Span]:
    """Find the `#if` groups that cut through a statement, with all their branches but the first."""
    spans: list[Span] = []
    groups: list[list[re.Match[bytes]]] = []
    for found in _DIRECTIVE.finditer(source):
        if found[1] == b"if":
            groups.append([])
        if groups:
            groups[-1].append(found)
        if groups and found[1] == b"endif":
            first, second, *_ = groups.pop()
            node = root.named_descendant_for_byte_range(first.end() - 1, found.start(1))
            if node and (not node.type.startswith("preproc") or node.end_byte > found.end() + 1):
                spans += [first.span(), (second.start(), found.end())]
    return spans


def without(source: bytes, spans: Iterable[Span]) -> bytes:
    text = bytearray(source)
    for start, end in spans:
        text[start:end] = blanked(source[start:end])
    return bytes(text)


def as_plain_statements(body: bytes) -> bytes:
    """Mend `each(item, list) {` and `container_of(p, struct a, b)`, which only macros allow."""
    body = _TYPE_ARGUMENT.sub(lambda found: blanked(found[0]), body)
    return _LOOP_MACRO.sub(rb"\1;{", body)


def hollowed(source: bytes, everything: bool) -> tuple[bytes, dict[int, tuple[bytes, bytes]]]:
    """Empty the functions that end with a brace in the first column, keeping their line breaks.

    Then nothing in one function can spoil another. With `everything`, types and tables go too.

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
        is_wanted = before == b")" or (everything and (before == b"=" or code.count(b"{") == 1))
        if is_wanted and _is_whole(code):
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
