"""Regrouping the grammar's flat trees.

`a.b(c)` is no node there, but three siblings: a name and two selectors. So is `p.List<int>?`.
A *phrase* is such a run of siblings: one expression, one type, or any other node alone.
"""

from collections.abc import Iterable, Sequence

from tree_sitter import Node

Phrase = Sequence[Node]

TYPE_KINDS = frozenset({"type_identifier", "function_type", "record_type", "void_type"})
_SELECTORS = frozenset(
    {
        *("selector", "unconditional_assignable_selector", "conditional_assignable_selector"),
        *("cascade_section", "nullable_type"),
    }
)


def phrases(node: Node | None) -> list[Phrase]:
    """Return a node's named children as phrases, without comments."""
    return grouped(node.children) if node else []


def grouped(children: Iterable[Node]) -> list[Phrase]:
    found: list[list[Node]] = []
    previous = ""
    for each in children:
        if each.is_extra and not each.is_error:
            continue
        kind = each.type
        continues_type = (kind == "type_arguments" and previous == "type_identifier") or (
            kind == "type_identifier" and previous == "."
        )
        if found and (continues_type or kind in _SELECTORS):
            found[-1].append(each)
        elif each.is_named:
            found.append([each])
        previous = kind
    return [*found]


def after(node: Node | None, *tokens: str) -> Phrase:
    """Return the phrase that follows the first of these tokens among a node's children."""
    children = node.children if node else []
    for index, each in enumerate(children):
        if each.type in tokens:
            return next(iter(grouped(children[index + 1 :])), ())
    return ()


def types_in(found: Iterable[Phrase]) -> list[Phrase]:
    return [each for each in found if each[0].type in TYPE_KINDS]


def first_type(found: Iterable[Phrase]) -> Phrase:
    return next(iter(types_in(found)), ())


def children_of_kind(node: Node | None, kind: str) -> list[Node]:
    return [each for each in node.named_children if each.type == kind] if node else []
