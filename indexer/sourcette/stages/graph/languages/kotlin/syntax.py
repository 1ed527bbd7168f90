"""Getting a sound tree for a Kotlin file from a grammar that misreads some common code.

The parser is given a text in which the troublesome spots are rewritten, byte for byte. Names are
still read from the real text.

| The grammar takes                             | So it is given                   |
| --------------------------------------------- | -------------------------------- |
| `@A(1) fun f()` for an expression             | no annotations; they parse apart |
| `in1` and `open(x)` for keywords              | another first letter             |
| `set(a, b)` for a setter                      | another first letter             |
| `constructor` on a new line for a second one  | `@A constructor`                 |
| `f<A>(x)` for two comparisons                 | `f[A](x)`                        |
| `class A { val b = 1 }` for an unclosed class | `class A { val b = 1;}`          |
| `$$"${a}"` for an error                       | a string with no `$`             |
| `Map<A, B,>` for an error                     | no last comma                    |
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from sourcette.stages.graph.parsing.grammars import parse
from sourcette.stages.graph.parsing.places import blanked, keep_only

GRAMMAR = "tree_sitter_kotlin.language"

_TEXT = rb"""//[^\n]*|/\*.*?\*/|"{3}.*?"{3,}|`[^`\n]*`|'(?:\\.[^'\n]*|[^'\n]+)'""" + (
    rb"""|"(?:\\.|\$\{(?:"[^"\n]*"|[^}"\n])*+\}|[^"\\\n])*+\""""
)
"""Comments and literals, which hold nothing to rewrite."""
_SOFT_KEYWORDS = (
    b"open|data|value|inner|sealed|actual|expect|operator|external|internal|annotation|inline"
    b"|infix|final|abstract|override|const|enum|public|private|protected|companion|where"
)
_SPOTS = re.compile(
    _TEXT + rb"|(?<![\w`])(?:"
    rb"(?P<annotation>@(?P<target>\w+:(?!:))?[A-Za-z_][\w.]*)"
    rb"|(?P<name>(?:in|is|as)[\d_]|(?:" + _SOFT_KEYWORDS + rb")(?=[(.\[?,):]| [-+!=]?=)"
    rb"|get(?=\((?!\)\s*[:={])|[.\[]| =)|set(?=\((?![\w:<>?. ]+\)\s*[={])|[.\[]| =))"
    rb")|(?<=\w)(?P<generic><[A-Z][\w.]*\??(?:, ?[A-Z][\w.]*\??)*>)(?= ?[({])"
    rb"|(?P<comma>,)(?=\s*>)"
    rb"|(?<=[^\s;{])(?P<closing> \})",
    re.S,
)
_MANY_DOLLARS = re.compile(
    rb"""(?P<string>\${2,}(?:"{3}.*?"{3,}|"(?:\\.|[^"\\\n])*+"))|""" + _TEXT, re.S
)
_BRACKETS = re.compile(_TEXT + rb"|(?P<open>\()|(?P<close>\))", re.S)
_CONSTRUCTOR_BELOW = re.compile(
    rb"\bclass +\w+(?:<[^\n]*>)? *\n"
    rb"(?P<gap>\s*(?:(?:private|internal|protected|public)\s+)?)constructor"
)


class Annotation(NamedTuple):
    start: int
    """Of its `@`."""
    end: int
    target: bytes
    """As `get:` in `@get:JvmName("id")`."""
    call: Node
    """Its name and arguments, parsed as an expression."""


def parsed(source: bytes, watched: bool) -> tuple[Node, list[Annotation]]:
    """Return a file's tree, which has no annotations, and those in order."""
    if b'$$"' in source:
        source = _MANY_DOLLARS.sub(_without_dollars, source)
    text = bytearray(source)
    annotations: list[tuple[int, int, bytes]] = []
    generics, closings = [], []
    for spot in _spots(source):
        start, end = spot.span()
        if annotations and start < annotations[-1][1]:
            continue
        if spot["annotation"]:
            end = _end_of_arguments(source, end)
            annotations.append((start, end, spot["target"] or b""))
            text[start:end] = blanked(source[start:end])
        elif spot["name"]:
            text[start] = ord("x")
        elif spot["comma"]:
            text[start] = ord(" ")
        elif spot["generic"]:
            generics.append((start, end))
        elif spot["closing"]:
            closings.append(start)
    for head in _CONSTRUCTOR_BELOW.finditer(bytes(text)):
        gap = blanked(head["gap"])
        text[head.start("gap") : head.end("gap")] = gap.replace(b"   ", b"@A ", 1)
    root = parse(GRAMMAR, bytes(text), watched).root_node
    if root.has_error and closings:
        mended = bytearray(text)
        for at in closings:
            mended[at] = ord(";")
        other = parse(GRAMMAR, bytes(mended), watched).root_node
        if _damage(other) < _damage(root):
            root, text = other, mended
    if misread := [span for span in generics if _is_misread(root, span[0])]:
        for start, end in misread:
            text[start:end] = b"[" + text[start + 1 : end - 1].replace(b"?", b" ") + b"]"
        root = parse(GRAMMAR, bytes(text), watched).root_node
    return root, _parsed_annotations(source, annotations, watched)


def _without_dollars(literal: re.Match[bytes]) -> bytes:
    return literal[0].replace(b"$", b" ") if literal["string"] else literal[0]


def _spots(source: bytes) -> Iterator[re.Match[bytes]]:
    return (spot for spot in _SPOTS.finditer(source) if spot.lastgroup)


def _end_of_arguments(source: bytes, start: int) -> int:
    depth = 0
    for bracket in _BRACKETS.finditer(source, start) if source.startswith(b"(", start) else ():
        depth += bool(bracket["open"]) - bool(bracket["close"])
        if not depth:
            return bracket.end()
    return start


def _damage(node: Node) -> int:
    """Return how many bytes lie in syntax errors."""
    if node.is_error:
        return node.end_byte - node.start_byte
    return node.is_missing + sum(_damage(each) for each in node.children if each.has_error)


def _is_misread(root: Node, bracket: int) -> bool:
    """Tell whether type arguments were taken for comparisons, or given to a whole `a + b`."""
    token = root.descendant_for_byte_range(bracket, bracket + 1)
    around = token and token.parent
    if around and around.type == "type_arguments" and (callee := around.prev_named_sibling):
        return callee.type.endswith("_expression") and callee.type != "navigation_expression"
    return bool(around and around.type == "binary_expression")


def _parsed_annotations(
    source: bytes, spans: list[tuple[int, int, bytes]], watched: bool
) -> list[Annotation]:
    if not spans:
        return []
    calls = [(start + 1 + len(target), end) for start, end, target in spans]
    text = bytearray(keep_only(source[: spans[-1][1]], calls))
    for start, _, _ in spans[1:]:
        text[start] = ord(";")
    root = parse(GRAMMAR, bytes(text) + b"\n", watched).root_node
    found = (root.named_descendant_for_byte_range(*span) for span in calls)
    return [
        Annotation(*span, call)
        for span, call in zip(spans, found, strict=True)
        if call and call.start_byte >= span[0] and call.end_byte <= span[1]
    ]
