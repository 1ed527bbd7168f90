"""The head of a definition as text: its signature, modifiers and decorators."""

import re
from collections.abc import Collection, Iterator

from tree_sitter import Node

MAX_SIGNATURE = 400
MAX_DECORATOR = 200
_MAY_HOLD_COMMENT = re.compile(rb"//|/\*|#|--")
_BREAK_IN_BRACKETS = re.compile(rb"(?<=[(\[])[ \t]*+\n\s*+|,?[ \t]*+\n\s*+(?=[)\]])")
"""A line break just inside a bracket, with the comma that ends a list of one item a line."""
_MODIFIER_LIST = """public private protected internal static abstract override virtual async
final sealed partial const readonly open extern pub declare"""
_MODIFIERS = frozenset(_MODIFIER_LIST.split())


def one_line(source: bytes, node: Node, end: int, limit: int = MAX_SIGNATURE) -> str:
    """Return a node's text up to the offset `end`, on one line and without its comments."""
    start = node.start_byte
    end = min(end, start + 8 * limit)
    text = source[start:end]
    if _MAY_HOLD_COMMENT.search(text):
        pieces = []
        for comment in _comments(node, end):
            pieces.append(source[start : comment.start_byte])
            start = comment.end_byte
        text = b" ".join([*pieces, source[start:end]])
    if b"\n" in text:
        text = _BREAK_IN_BRACKETS.sub(b"", text)
    return " ".join(text.decode("utf-8", "replace").split())[:limit]


def _comments(node: Node, end: int) -> Iterator[Node]:
    for each in node.named_children:
        if each.start_byte >= end:
            return
        if each.type.endswith("comment"):
            yield each
        elif each.named_child_count:
            yield from _comments(each, end)


def marks(
    source: bytes, node: Node, name_start: int, decorator_kinds: Collection[str]
) -> tuple[list[str], list[Node]]:
    """Return the modifiers and the decorators that stand in a definition before its name."""
    modifiers: list[str] = []
    decorators: list[Node] = []
    for each in node.children:
        if each.start_byte >= name_start:
            break
        kind = each.type
        if kind in decorator_kinds:
            decorators.append(each)
        elif kind in ("modifiers", "function_modifiers", "attribute_list", "attribute_group"):
            inner = marks(source, each, name_start, decorator_kinds)
            modifiers += inner[0]
            decorators += inner[1]
        elif kind in _MODIFIERS:
            modifiers.append(kind)
        elif kind.endswith(("modifier", "class_specifier")):
            word = source[each.start_byte : each.end_byte].decode("utf-8", "replace")
            modifiers.append("".join(word.split()))
    return modifiers, decorators
