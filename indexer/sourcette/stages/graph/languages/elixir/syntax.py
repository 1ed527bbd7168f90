"""Reading Elixir's syntax tree, in which nearly everything is a call or an operator."""

from tree_sitter import Node

from sourcette.stages.graph.parsing.walker import parts


def _first(node: Node, kind: str) -> Node | None:
    return next((each for each in node.named_children if each.type == kind), None)


def arguments_of(call: Node) -> list[Node]:
    return parts(_first(call, "arguments"))


def block_of(call: Node) -> Node | None:
    return _first(call, "do_block")


def arity_of(call: Node) -> int:
    """A `do` block is one more argument, of keywords."""
    return len(arguments_of(call)) + (block_of(call) is not None)


def has_parentheses(call: Node) -> bool:
    return _first(call, "arguments") is not None


def operator_of(node: Node | None) -> str:
    operator = node.child_by_field_name("operator") if node else None
    return operator.type if operator else ""


def left_of(node: Node, operator: str) -> Node:
    """Return what stands before an operator, or the node itself if it is something else."""
    while operator_of(node) == operator and (left := node.child_by_field_name("left")):
        node = left
    return node


def pairs_in(nodes: list[Node]) -> list[tuple[Node, Node]]:
    """Return the key and the value of each keyword among some arguments or a list's items."""
    found = [parts(pair) for each in nodes if each.type == "keywords" for pair in parts(each)]
    return [(pair[0], pair[1]) for pair in found if len(pair) == 2]
