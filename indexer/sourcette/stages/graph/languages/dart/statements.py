"""Dart's statements, patterns and local variables."""

from collections.abc import Sequence

from tree_sitter import Node

from sourcette.stages.graph.expressions import INDEXED, NOTHING, UNKNOWN, VALUE, Expr
from sourcette.stages.graph.languages.dart.expressions import ExpressionReader
from sourcette.stages.graph.languages.dart.phrases import (
    TYPE_KINDS,
    Phrase,
    after,
    children_of_kind,
    first_type,
    grouped,
    phrases,
)
from sourcette.stages.graph.parsing.walker import Proof, has_token, parts

_JUMPS = (b"return", b"throw", b"continue", b"break", b"rethrow")


def _is_pattern(node: Node) -> bool:
    return node.type.endswith("_pattern")


def _split(node: Node, *tokens: str) -> list[list[Node]]:
    """Return the runs of children between these tokens. Where one is absent, its run is empty."""
    runs: list[list[Node]] = [[] for _ in range(len(tokens) + 1)]
    at = 0
    for each in node.children:
        if each.type in tokens[at:]:
            at = tokens.index(each.type, at) + 1
        else:
            runs[at].append(each)
    return runs


class StatementReader(ExpressionReader):
    branches = (
        *("if_statement", "if_element", "for_statement", "for_element", "while_statement"),
        "do_statement",
    )
    decisions = ("conditional_expression",)
    nests = ("switch_statement", "switch_expression", "try_statement")

    def on_initialized_variable_definition(self, node: Node, use: int) -> Expr:
        declared = self.type_of(first_type(phrases(node)[:3]))
        for each in (node, *children_of_kind(node, "initialized_identifier")):
            given = self.value_of(after(each, "="), declared)
            self.set_local(self.text(self.child(each, "identifier")), declared or given)
        return NOTHING

    def on_return_statement(self, node: Node, use: int) -> Expr:
        value = self.on_function_body(node, use)
        if self.scope.function and node.named_child_count:
            self.scope.function.results.append(value)
        return NOTHING

    def on_function_body(self, node: Node, use: int) -> Expr:
        function = self.scope.function
        wanted = function and (function.returns or self.parameter_of(function.expected, -1))
        return self.inner_value(node, wanted or UNKNOWN)

    on_function_expression_body = on_function_body

    # Branches

    def on_if_statement(self, node: Node, use: int) -> Expr:
        outer = self.enter_block()
        head, first, second = _split(node, ")", "else")
        if_true, if_false = self._read_condition(head)
        values = [self._read_branch(first, if_true, self.expected(node))]
        self.scope = outer
        values.append(self._read_branch(second, if_false, self.expected(node)))
        if self._leaves(first):
            self.narrow(if_false)
        elif self._leaves(second):
            self.narrow(if_true)
        return self.either(values)

    on_if_element = on_if_statement

    def on_conditional_expression(self, node: Node, use: int) -> Expr:
        head, *branches = _split(node, "?", ":")
        proofs = zip(branches, self._read_condition(head), strict=True)
        return self.either([self._read_branch(*each, self.expected(node)) for each in proofs])

    def _read_condition(self, head: Sequence[Node]) -> tuple[Proof, Proof]:
        """Read a test, or a value with the pattern and the guard of `if (a case B() when c)`."""
        test, *rest = grouped(head) or [()]
        if not rest:
            return self.tested(test)
        return self._read_case(test, self.value_of(test), rest), ()

    def _read_case(self, subject: Phrase, value: Expr, head: Sequence[Phrase]) -> Proof:
        """Read patterns and their guard. A match also tells the type of a plain subject."""
        types = [self.match(each[0], value) for each in head if _is_pattern(each[0])]
        proof: list[tuple[str, Expr]] = []
        if len(subject) == 1 and len(types) == 1 and types[0] != value:
            proof.append((self.text(subject[0]), self.guard(types[0])))
        for each in head:
            if not _is_pattern(each[0]):
                proof += self.tested(each)[0]
        return proof

    def _read_branch(self, nodes: Sequence[Node], proof: Proof, expected: Expr) -> Expr:
        mark = self.begin_branch(proof)
        values = [self.value_of(each, expected) for each in grouped(nodes)]
        self.end_branch(mark)
        return values[-1] if values else NOTHING

    def _leaves(self, branch: Sequence[Node]) -> bool:
        last = next((each for each in reversed(branch) if not each.is_extra), None)
        last = self.child(last, -1) if last and last.type == "block" else last
        words = self.source[last.start_byte : last.start_byte + 9].split() if last else []
        return bool(words) and words[0].partition(b";")[0] in _JUMPS

    def on_switch_expression(self, node: Node, use: int) -> Expr:
        subject = after(self.child(node, "condition"), "(")
        value, values = self.value_of(subject), []
        holder = node if node.type == "switch_expression" else self.child(node, "body")
        for case in parts(holder):
            if case.type.startswith("switch_"):
                outer = self.enter_block()
                self.scope.measures.complexity += self._is_decision(case)
                head, body = self._head_and_body(case)
                proof = self._read_case(subject, value, grouped(head))
                values.append(self._read_branch(body, proof, self.expected(node)))
                self.scope = outer
        return self.either(values)

    on_switch_statement = on_switch_expression

    def _is_decision(self, case: Node) -> bool:
        return not self.source.startswith((b"default", b"_ =>"), case.start_byte)

    def _head_and_body(self, case: Node) -> list[list[Node]]:
        return _split(case, "=>" if case.type == "switch_expression_case" else ":")

    def on_for_statement(self, node: Node, use: int) -> Expr:
        outer = self.enter_block()
        value = self.inner_value(node)
        self.scope = outer
        return value

    on_for_element = on_for_statement

    def on_for_loop_parts(self, node: Node, use: int) -> Expr:
        if not has_token(node, "in"):
            return self.descend(node)
        element = self.element_of(self.value_of(after(node, "in")))
        head = grouped(_split(node, "in")[0])
        variable, declared = head[-1][0], self.type_of(first_type(head))
        if _is_pattern(variable):
            self.match(variable, element, declares=True)
        else:
            self.set_local(self.text(variable), declared or element)
        return NOTHING

    def on_try_statement(self, node: Node, use: int) -> Expr:
        outer, caught = self.enter_block(), UNKNOWN
        for each in phrases(node):
            if each[0].type in TYPE_KINDS:
                caught = self.type_of(each)
            elif each[0].type == "catch_clause":
                names = parts(self.child(each[0], "catch_parameters"))
                for name, value in zip(names, (caught, UNKNOWN), strict=False):
                    self.set_local(self.text(name), value)
            else:
                self.value_of(each)
                self.scope.names, caught = {}, UNKNOWN
        self.scope.measures.complexity += len(children_of_kind(node, "block")) - 1
        self.scope = outer
        return NOTHING

    # Patterns

    def on_pattern_variable_declaration(self, node: Node, use: int) -> Expr:
        value = self.value_of(after(node, "="))
        for each in filter(_is_pattern, parts(node)):
            self.match(each, value, declares=True)
        return NOTHING

    def match(self, pattern: Node, value: Expr, declares: bool = False) -> Expr:
        """Bind a pattern's variables, and return the value as the pattern has typed it.

        In a declaration a plain name is a new variable. Elsewhere it is a constant.
        """
        kind, inside = pattern.type, phrases(pattern)
        if kind == "variable_pattern":
            value = self.type_of(first_type(inside)) or value
            self.set_local(self.text(self.child(pattern, "identifier")), value)
        elif kind == "constant_pattern" and declares:
            self.set_local(self.text(pattern), value)
        elif kind == "constant_pattern":
            self.inner_value(pattern, value)
        elif kind in ("object_pattern", "record_pattern"):
            value = self.type_of(first_type(inside)) or value
            self._match_fields(pattern, value, declares)
        else:
            part = {
                "list_pattern": self.element_of(value),
                "map_pattern": self.part(value, INDEXED),
            }
            cast = self.type_of(first_type(inside)) if kind == "cast_pattern" else UNKNOWN
            for each in inside:
                if _is_pattern(each[0]):
                    self.match(each[0], cast or part.get(kind, value), declares)
                elif not cast:
                    self.value_of(each)
        return value

    def _match_fields(self, pattern: Node, whole: Expr, declares: bool) -> None:
        """In `Point(x: var a, :var y)`, both `x` and `y` are uses of getters."""
        position, field = 0, UNKNOWN
        for each in pattern.children:
            if each.type == ",":
                field = UNKNOWN
            elif each.type == "identifier" and each.next_sibling and each.next_sibling.type == ":":
                field = self.use_member(whole, each, VALUE)
            elif _is_pattern(each):
                if not field and each.prev_sibling and each.prev_sibling.type == ":":
                    field = self.use_member(whole, self._variable_in(each), VALUE)
                elif not field:
                    field = self.part(whole, str(position))
                    position += 1
                self.match(each, field, declares)

    def _variable_in(self, pattern: Node | None) -> Node | None:
        while pattern and not self.child(pattern, "identifier"):
            pattern = self.child(pattern, 0)
        return self.child(pattern, "identifier")

    def on_qualified(self, node: Node, use: int) -> Expr:
        first, *rest = parts(node)
        value = self.use_name(first, VALUE)
        for each in rest:
            value = self.use_member(value, each, VALUE)
        return value
