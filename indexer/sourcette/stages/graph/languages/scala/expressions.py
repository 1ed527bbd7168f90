"""Scala's calls, operators, lambdas and blocks."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from tree_sitter import Node

from sourcette.stages.graph.expressions import CALL, NOTHING, UNKNOWN, VALUE, Expr
from sourcette.stages.graph.languages.scala.names import NameReader
from sourcette.stages.graph.languages.scala.patterns import ARGUMENTS, PatternReader
from sourcette.stages.graph.parsing import rules
from sourcette.stages.graph.parsing.nominal import ARITHMETIC, SUM, NominalExtractor
from sourcette.stages.graph.parsing.walker import all_ruled, has_token, parts, skip

FIRST_KNOWN = "first known"
"""The special expression for the first of its operands about which anything is known."""

_TESTS = ("==", "!=", "eq", "ne", "<", "<=", ">", ">=", "&&", "||")
_ARITHMETIC = {"+": SUM, **dict.fromkeys(("-", "*", "/", "%"), ARITHMETIC)}
_TUPLE_PART = re.compile(r"_[1-9]\d?")
_UNDERSCORE = re.compile(rb"(?<!\w)_(?!\w)")
_FUNCTIONS = ("lambda_expression", "case_block", "block", "colon_argument", "indented_block")
_NAMES = ("identifier", "operator_identifier", "field_expression", "generic_function")


@dataclass
class _Placeholders:
    """The underscores of one expression, which make it a function with as many parameters."""

    expected: Expr
    count: int = 0


class ExpressionReader(PatternReader):
    late_binding = True
    branches = ("if_expression", "for_expression", "while_expression", "do_while_expression")
    decisions = ("guard",)
    nests = ("match_expression", "catch_clause")
    rules: ClassVar = {
        **NameReader.rules,
        **all_ruled(NominalExtractor.number, "integer_literal floating_point_literal"),
        **all_ruled(rules.through(), "prefix_expression"),
        **all_ruled(skip, "end_marker modifiers access_modifier"),
        "string": rules.literal("String"),
        "character_literal": rules.literal("char"),
        "boolean_literal": rules.literal("boolean"),
        "null_literal": rules.nothing,
        "throw_expression": NominalExtractor.leaves,
        "return_expression": rules.returned,
        "tuple_expression": rules.tuple_of,
        "postfix_expression": rules.member(0, -1),
    }

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self._placeholders = _Placeholders(UNKNOWN)

    # Functions

    def expression(self, node: Node | None, expected: Expr = UNKNOWN) -> Expr:
        if node is None or self._is_placeholder(node):
            return self.visit(node)
        outer, self._placeholders = self._placeholders, _Placeholders(expected)
        value = self.visit_expecting(node, expected)
        count, self._placeholders = self._placeholders.count, outer
        return self.function_type(value, [UNKNOWN] * count) if count else value

    def _is_placeholder(self, node: Node) -> bool:
        """An underscore that stands alone belongs to the expression further out."""
        first = node.named_child(0) if node.type == "ascription_expression" else node
        return first is not None and first.type == "wildcard"

    def on_wildcard(self, node: Node, use: int) -> Expr:
        if use != VALUE:
            return UNKNOWN
        self._placeholders.count += 1
        return self.parameter_of(self._placeholders.expected, self._placeholders.count - 1)

    def on_lambda_expression(self, node: Node, use: int) -> Expr:
        outer, wanted = self.enter_block(), self.expected(node)
        arrow = next((each for each in node.children if each.type in ("=>", "?=>")), None)
        head = [each for each in parts(node) if arrow and each.end_byte <= arrow.start_byte]
        body = [each for each in parts(node) if each not in head]
        if arrow is None:  # Code after a colon.
            value = self.statements(body, wanted)
        else:
            types = self._read_bindings(head, wanted)
            value = self.function_type(self.statements(body, self.parameter_of(wanted, -1)), types)
        self.scope = outer
        return value

    on_colon_argument = on_block = on_indented_block = on_lambda_expression

    def _read_bindings(self, head: Sequence[Node], wanted: Expr) -> list[Expr]:
        if head and head[0].type == "type_parameters":
            self.type_parameters(head[0])
            head = head[1:]
        if head and head[0].type == "bindings":
            bindings = [(self.child(e, "name"), self.child(e, "type")) for e in parts(head[0])]
        else:
            bindings = [(head[0], next(iter(head[1:]), None))] if head else []
        given, types = wanted and self.special(ARGUMENTS, wanted), []
        for index, (name, type) in enumerate(bindings):
            types.append(self.type(type))
            passed = self.part(given, str(index)) if len(bindings) > 1 else given
            self.set_local(self.text(name), types[-1] or passed)
        return types

    def on_method_value(self, node: Node, use: int) -> Expr:
        return self.visit(self.child(node, 0), CALL)

    # Calls

    def on_field_expression(self, node: Node, use: int) -> Expr:
        holder, field = self.visit(self.child(node, "value")), self.child(node, "field")
        name = self.text(field)
        if name in ("this", "super"):
            return self.instance(holder) if name == "this" else self.super_of(holder)
        if _TUPLE_PART.fullmatch(name):
            return self.part(holder, str(int(name[1:]) - 1))
        return self.use_member(holder, field, use, name)

    def on_generic_function(self, node: Node, use: int) -> Expr:
        """Type arguments with no other arguments after them call the function too."""
        named = self.child(node, "function")
        function = self.visit(named, CALL)
        types = [self.type(each) for each in parts(self.child(node, "type_arguments"))]
        name = self.text(self.child(named, "field") or named)
        if name in ("asInstanceOf", "super") and types:
            return types[0]
        function = self.applied(function, types)
        return function if use == CALL else self.result(function)

    def on_call_expression(self, node: Node, use: int) -> Expr:
        named, given = self.child(node, "function"), self.child(node, "arguments")
        if named is None or given is None:
            return self.descend(node)
        if has_token(given, "using"):
            value = self.visit(named)
            self.statements(parts(given))
            return value
        since = len(self.sites)
        callee = self.visit(named, CALL if named.type in _NAMES else VALUE)
        if named.type in _NAMES:  # Its value may be an object, which is called through `apply`.
            self.note_apply(named, callee)
        else:  # Only the first list of arguments chooses an overload.
            since = len(self.sites)
        value = self.call(callee, parts(given) if given.type == "arguments" else [given], since)
        return callee if named.type == "instance_expression" else value

    def note_apply(self, node: Node, callee: Expr) -> None:
        name = self.text(self.child(self.child(node, "function") or node, "field") or node)
        if name[:1].isupper():
            self.note(node, self.member(callee, "apply", CALL), "", CALL)

    def arguments(self, callee: Expr, nodes: Sequence[Node]) -> tuple[list[Expr], tuple[str, ...]]:
        values: list[Expr] = []
        keywords = []
        for each in nodes:
            keyword, node = self._argument(each)
            is_function = node.type in _FUNCTIONS or _UNDERSCORE.search(
                self.source, node.start_byte, node.end_byte
            )
            wanted = UNKNOWN
            if is_function:
                wanted = self.expected_argument(callee, values, len(nodes), keyword)
            values.append(self.expression(node, wanted))
            keywords.append(keyword)
        return values, tuple(keywords) if any(keywords) else ()

    def _argument(self, node: Node) -> tuple[str, Node]:
        left = self.child(node, "left") if node.type == "assignment_expression" else None
        if left and left.type == "identifier":
            return self.text(left), self.child(node, "right") or node
        return "", node

    def on_vararg(self, node: Node, use: int) -> Expr:
        return self.element_of(self.visit(self.child(node, 0)))

    # Operators

    def on_infix_expression(self, node: Node, use: int) -> Expr:
        """An operator is a method: of its right operand, if it ends in a colon."""
        operator = self.child(node, "operator")
        left, right, name = self.child(node, "left"), self.child(node, "right"), self.text(operator)
        if left is None or right is None or operator is None:
            self.visit_rest(node, operator)
            return UNKNOWN
        self.scope.measures.complexity += name in ("&&", "||")
        if name.endswith(":"):
            left, right = right, left
        receiver, since = self.visit(left), len(self.sites)
        method = self.use_member(receiver, operator, CALL, name)
        values, keywords = self._operands(method, right)
        result = self.result(method, values, keywords)
        self.redirect(since, result)
        if name == "->":
            return self.tuple_of([receiver, values[0] if len(values) == 1 else UNKNOWN])
        if name in _ARITHMETIC:
            return self.special(
                FIRST_KNOWN, result, self.special(_ARITHMETIC[name], receiver, *values)
            )
        if name in _TESTS:
            return self.special(FIRST_KNOWN, result, self.library("boolean"))
        return result

    def _operands(self, method: Expr, right: Node) -> tuple[list[Expr], tuple[str, ...]]:
        if right.type in ("parenthesized_expression", "tuple_expression"):
            return self.arguments(method, parts(right))
        if right.type in _FUNCTIONS:
            return self.arguments(method, [right])
        return [self.visit(right)], ()

    def on_parenthesized_expression(self, node: Node, use: int) -> Expr:
        return self.statements(parts(node), self.expected(node))

    def on_ascription_expression(self, node: Node, use: int) -> Expr:
        first, *rest = parts(node)
        type = self.type(rest[-1]) if rest else UNKNOWN
        value = self.visit_expecting(first, type)
        return type or value

    def on_assignment_expression(self, node: Node, use: int) -> Expr:
        assigned = self.visit(self.child(node, "left"))
        self.visit_expecting(self.child(node, "right"), assigned)
        return NOTHING

    def on_if_expression(self, node: Node, use: int) -> Expr:
        self.visit(self.child(node, "condition"))
        branches = self.child(node, "consequence"), self.child(node, "alternative")
        return self.either([self.visit_expecting(e, self.expected(node)) for e in branches if e])

    def on_interpolated_string_expression(self, node: Node, use: int) -> Expr:
        interpolator = self.child(node, "interpolator")
        self.visit_rest(node, interpolator)
        if self.text(interpolator) in ("s", "f", "raw"):
            return self.library("String")
        context = self.library("scala.StringContext")
        return self.result(self.use_member(context, interpolator, CALL))
