"""The shapes of Lua's syntax tree, and which of a file's tables are modules or classes."""

from collections.abc import Callable

from tree_sitter import Node

from sourcette.stages.graph.parsing.walker import parts

_BLOCKS = ("block", "do_statement", "if_statement", "elseif_statement", "else_statement")


def sides(statement: Node) -> tuple[list[Node], list[Node]]:
    """Return the targets and the values of an assignment or a `local` declaration."""
    lists = {each.type: each for each in parts(statement)}
    if "assignment_statement" in lists:
        return sides(lists["assignment_statement"])
    targets = [each for each in parts(lists.get("variable_list")) if each.type != "attribute"]
    return targets, parts(lists.get("expression_list"))


def split(name: Node) -> tuple[Node | None, Node | None]:
    """Return the table and the member of `a.b` or `a:b`. Anything else has neither."""
    if name.type not in ("dot_index_expression", "method_index_expression"):
        return None, None
    member = name.child_by_field_name("field") or name.child_by_field_name("method")
    return name.child_by_field_name("table"), member


def table_kinds(chunk: Node, text: Callable[[Node | None], str]) -> dict[str, str]:
    """By its name as written, the kind of each table that is given functions or is returned."""
    kinds: dict[str, str] = {}
    waiting = parts(chunk)
    returns = [each for each in waiting if each.type == "return_statement"]
    returned = [text(values) for each in returns for values in parts(each)]
    while waiting:
        statement = waiting.pop()
        functions: list[Node] = []
        if statement.type in _BLOCKS:
            waiting += parts(statement)
        elif statement.type == "function_declaration":
            functions = statement.children_by_field_name("name")
        elif statement.type in ("assignment_statement", "variable_declaration"):
            for target, value in zip(*sides(statement), strict=False):
                if value.type == "function_definition" or text(split(target)[1]) == "__index":
                    functions.append(target)
                elif value.type == "table_constructor" and (
                    _has_function(value) or text(target) in returned
                ):
                    kinds.setdefault(text(target), "module")
        for name in functions:
            table, member = split(name)
            if name.type == "method_index_expression" or text(member) == "__index":
                kinds[text(table)] = "class"
            while table is not None:
                kinds.setdefault(text(table), "module")
                table = split(table)[0]
    return kinds


def _has_function(table: Node) -> bool:
    return any(
        field.child_by_field_name("name") and value.type == "function_definition"
        for field in parts(table)
        for value in field.children_by_field_name("value")
    )
