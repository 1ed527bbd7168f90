"""Swift's statements, and the patterns with which they bind names.

The grammar gives most of these as a flat row of tokens, so they are read from left to right.
"""

from collections.abc import Sequence

from tree_sitter import Node

from sourcette.stages.graph.expressions import NOTHING, TYPE, UNKNOWN, VALUE, Expr
from sourcette.stages.graph.languages.swift.expressions import METATYPE, Values, after
from sourcette.stages.graph.parsing.walker import has_token


def tokens(node: Node) -> list[Node]:
    return [each for each in node.children if not each.is_extra]


def between_commas(nodes: Sequence[Node]) -> list[list[Node]]:
    """Split a row of tokens at the commas that are in no brackets."""
    groups: list[list[Node]] = [[]]
    depth = 0
    for each in nodes:
        depth += (each.type == "(") - (each.type == ")")
        if each.type == "," and not depth:
            groups.append([])
        else:
            groups[-1].append(each)
    return [group for group in groups if group]


def cut(nodes: Sequence[Node], *kinds: str) -> tuple[Sequence[Node], Sequence[Node]]:
    """Split a row of tokens before the first of these kinds."""
    at = next((at for at, each in enumerate(nodes) if each.type in kinds), len(nodes))
    return nodes[:at], nodes[at:]


class Statements(Values):
    def match(self, nodes: Sequence[Node], subject: Expr, binds: bool = False) -> None:
        """Read a pattern. Under `let` or `var` it `binds` its plain names, and else uses them."""
        binds = binds or any(each.type == "value_binding_pattern" for each in nodes)
        nodes = [each for each in nodes if each.type not in ("case", "value_binding_pattern", "?")]
        nodes, test = cut(nodes, "as", "is")
        if test:
            subject = self.type(test[-1])
        head, brackets = cut(nodes, "(")
        items = [group[-1:] for group in between_commas(brackets[1:-1])]
        if len(head) > 1 and head[-2].type == ".":
            holder = self.visit(head[0], TYPE) if len(head) > 2 else UNKNOWN
            holder = self.special(METATYPE, holder or subject)
            case = self.use_member(holder, head[-1], VALUE, self.spelling(head[-1]))
            for index, item in enumerate(items):
                self.match(item, self.parameter_of(case, index), binds)
            return
        for index, item in enumerate(items):
            self.match(item, self.part(subject, str(index)) if len(items) > 1 else subject, binds)
        for each in head:
            if each.type in ("pattern", "switch_pattern"):
                self.match(tokens(each), subject, binds)
            elif each.type == "simple_identifier" and binds:
                self.set_local(self.spelling(each), subject)
            elif each.is_named:
                self.visit_expecting(each, subject)

    def _conditions(self, nodes: Sequence[Node]) -> None:
        for group in between_commas(nodes):
            pattern, given = cut(group, "=")
            pattern, annotation = cut(pattern, "type_annotation")
            if not pattern or pattern[0].type not in ("case", "value_binding_pattern"):
                self._visit_all(group)
                continue
            declared = self.type(annotation[0]) if annotation else UNKNOWN
            value = after(given, "=") if given else pattern[-1]  # `if let item` has no value.
            if self.text(pattern[-1]) != "self":
                held = self.visit_expecting(value, declared)
                self.match(pattern, declared or held)

    def _visit_all(self, nodes: Sequence[Node]) -> None:
        for each in nodes:
            if each.is_named:
                self.visit(each)

    def on_if_statement(self, node: Node, use: int) -> Expr:
        then, otherwise = cut(tokens(node)[1:], "else")
        conditions, block = cut(then, "{")
        outer = self.enter_block()
        self._conditions(conditions)
        self._visit_all(block)
        self.scope = outer
        self._visit_all(otherwise)
        return UNKNOWN

    on_while_statement = on_if_statement

    def on_guard_statement(self, node: Node, use: int) -> Expr:
        conditions, otherwise = cut(tokens(node)[1:], "else")
        self._visit_all(otherwise)  # First, as it does not see what the conditions bind.
        self._conditions(conditions)
        return NOTHING

    def on_for_statement(self, node: Node, use: int) -> Expr:
        pattern, items = self.child(node, "item"), self.child(node, "collection")
        element, outer = self.element_of(self.visit(items)), self.enter_block()
        if pattern:
            self.match([pattern], element, not has_token(pattern, "case"))
        self.visit_rest(node, pattern, items)
        self.scope = outer
        return NOTHING

    def on_switch_statement(self, node: Node, use: int) -> Expr:
        tested = self.child(node, "expr")
        subject, wanted = self.visit(tested), self.expected(node)
        for entry in node.named_children:
            if entry.type != "switch_entry":
                continue
            outer = self.enter_block()
            self.scope.measures.complexity += has_token(entry, "case")
            for each in entry.named_children:
                if each.type == "switch_pattern":
                    self.match([each], subject)
                else:
                    if each.type == "statements":  # The `switch` may be a value.
                        self.expect(self.child(each, 0), wanted)
                    self.visit(each)
            self.scope = outer
        return UNKNOWN

    def on_catch_block(self, node: Node, use: int) -> Expr:
        pattern, outer = self.child(node, "error"), self.enter_block()
        if pattern:
            self.match([pattern], UNKNOWN)
        else:
            self.set_local("error", self.library("Error"))
        self.visit_rest(node, pattern)
        self.scope = outer
        return NOTHING

    def on_control_transfer_statement(self, node: Node, use: int) -> Expr:
        if has_token(node, "return") and self.scope.function:
            value = self.child(node, -1)
            self.scope.function.results.append(self.returned(value) if value else NOTHING)
        elif not has_token(node, "break", "continue"):
            self.descend(node)
        return NOTHING
