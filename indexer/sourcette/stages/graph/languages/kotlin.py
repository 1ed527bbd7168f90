"""Kotlin. It resolves together with Java. Its grammar has few fields, so rules go by position."""

from collections.abc import Sequence
from typing import ClassVar

from tree_sitter import Node

from sourcette.stages.graph.expressions import CALL, NOTHING, TYPE, UNKNOWN, Expr
from sourcette.stages.graph.facts import EXTENSION, FILE
from sourcette.stages.graph.languages.java import JvmExtractor
from sourcette.stages.graph.parsing import rules
from sourcette.stages.graph.parsing.walker import QUALIFIER, all_ruled, has_token, parts

_TYPES = ("user_type", "nullable_type", "function_type", "parenthesized_type")


class Extraction(JvmExtractor):
    grammar = "tree_sitter_kotlin.language"
    decorator_kinds = ("annotation",)
    contextual = ("lambda_literal", "annotated_lambda")
    branches = (
        *("if_expression", "for_statement", "while_statement", "do_while_statement"),
        "catch_block",
    )
    decisions = ("when_entry",)
    nests = ("when_expression",)
    rules: ClassVar = {
        **all_ruled(rules.as_type(-1), "nullable_type parenthesized_type type_projection"),
        **all_ruled(rules.through(), "parenthesized_expression annotated_lambda function_body"),
        "package_header": rules.namespace("qualified_identifier"),
        "object_declaration": rules.type_definition("class", body="class_body"),
        "companion_object": rules.only("delegation_specifiers", "class_body"),
        "type_alias": rules.type_alias("type", -1, "type_parameters"),
        "enum_entry": rules.enum_member("identifier"),
        "identifier": rules.name,
        "this_expression": rules.this,
        "super_expression": rules.super_,
        "string_literal": rules.template("String"),
        "navigation_expression": rules.member(0, -1),
        "index_expression": rules.subscript(0),
        "as_expression": rules.cast("right", "left"),
        "is_expression": rules.type_test("left", "right"),
        "unary_expression": rules.unary("argument"),
        "binary_expression": rules.binary,
        "if_expression": rules.conditional("condition", 1, 2, ("return_expression",)),
        "block": rules.block,
        "secondary_constructor": rules.lambda_("function_value_parameters", body="block"),
        "anonymous_function": rules.lambda_("function_value_parameters", body="function_body"),
    }

    def is_exported(self, position: int, modifiers: Sequence[str]) -> bool:
        return "private" not in modifiers and "internal" not in modifiers

    def on_import(self, node: Node, use: int) -> Expr:
        return self.import_name(node, self.child(node, 0), self.child(node, 1))

    def _type_in(self, node: Node | None) -> Node | None:
        return next((each for each in parts(node) if each.type in _TYPES), None)

    def on_user_type(self, node: Node, use: int) -> Expr:
        type = UNKNOWN
        names = [each for each in parts(node) if each.type == "identifier"]
        for each in parts(node):
            step = TYPE if names and each == names[-1] else QUALIFIER
            if each.type == "identifier":
                type = self.use_member(type, each, step) if type else self.use_name(each, step)
            elif each.type == "type_arguments":
                type = self.applied(type, [self.type(one) for one in parts(each)])
        return type

    def on_function_type(self, node: Node, use: int) -> Expr:
        listed = parts(self.child(node, "function_type_parameters"))
        types = [self.type(each if each.type in _TYPES else self._type_in(each)) for each in listed]
        return self.function_type(self.type(self.child(node, -1)), types)

    def on_class_declaration(self, node: Node, use: int) -> Expr:
        kind, body = "class", "class_body"
        if has_token(node, "interface"):
            kind = "interface"
        elif has_token(node, "enum_class_body"):
            kind, body = "enum", "enum_class_body"
        return rules.type_definition(kind, "name", body, "type_parameters")(self, node, use)

    def on_object_literal(self, node: Node, use: int) -> Expr:
        outer = self.enter_block()
        for each in parts(self.child(node, "delegation_specifiers")):
            self.descend(each)
        self.visit(self.child(node, "class_body"))
        self.scope = outer
        return UNKNOWN

    def on_delegation_specifier(self, node: Node, use: int) -> Expr:
        if inner := self.child(node, -1):
            type = inner if inner.type in _TYPES else self._type_in(inner)
            self.base(type)
            if type != inner:
                self.visit_rest(inner, type)
        return NOTHING

    def on_function_declaration(self, node: Node, use: int) -> Expr:
        outer, name, body = self.scope, self.child(node, "name"), self.child(node, "function_body")
        if name is None:
            return self.descend(node)
        types = [each for each in parts(node) if each.type in _TYPES]
        extended = types[0] if types and types[0].start_byte < name.start_byte else None
        returns = types[-1] if types and types[-1] != extended else None
        owner = self.text(extended).partition("<")[0].rstrip("?")
        spelled = self.text(name).strip("`")
        position = self.define(node, "function", name, body, name=spelled, owner=owner)
        definition = self.definitions[position]
        generics = self.type_parameters(self.child(node, "type_parameters"))
        if extended:
            definition.flags |= EXTENSION
            definition.receiver = self.scope.this = self.type(extended)
            self.scope.lookup = position
        self.visit(self.child(node, "modifiers"))
        self.function(position, self.child(node, "function_value_parameters"), returns, body)
        definition.type_parameters = generics
        self.scope = outer
        return NOTHING

    def parameters(self, node: Node) -> None:
        children = parts(node)
        for each, following in zip(children, [*children[1:], None], strict=False):
            if each.type in ("parameter", "variable_declaration"):
                default = following if each.next_sibling and each.next_sibling.type == "=" else None
                self.parameter(
                    self.child(each, "identifier"), self.type(self._type_in(each)), default
                )
            elif each.type == "multi_variable_declaration":
                self.parameter(each)

    def on_class_parameter(self, node: Node, use: int) -> Expr:
        type, last = self._type_in(node), self.child(node, -1)
        self.visit(self.child(node, "modifiers"))
        return self.variable(
            node, self.child(node, "identifier"), type, None if last == type else last
        )

    def on_property_declaration(self, node: Node, use: int) -> Expr:
        one = self.child(node, "variable_declaration")
        declared = one or self.child(node, "multi_variable_declaration")
        after = declared.next_sibling if declared else None
        value = after.next_named_sibling if after and after.type == "=" else None
        pattern = self.child(one, "identifier") if one else declared
        self.variable(node, pattern, self._type_in(one), value)
        self.visit_rest(node, declared, value)
        return NOTHING

    def on_setter(self, node: Node, use: int) -> Expr:
        outer, name = self.enter_block(), self.child(node, "identifier")
        self.variable(node, name)
        self.visit_rest(node, name)
        self.scope = outer
        return NOTHING

    on_catch_block = on_setter

    def bind_pattern(self, pattern: Node, value: Expr, typed: bool = False) -> None:
        if pattern.type == "variable_declaration" and (name := self.child(pattern, "identifier")):
            self.declare(name, self.type(self._type_in(pattern)) or value)
        else:
            super().bind_pattern(pattern, value, typed)

    def on_for_statement(self, node: Node, use: int) -> Expr:
        first = 1 if (label := self.child(node, 0)) and label.type == "label" else 0
        return rules.for_each(first, first + 1)(self, node, use)

    def on_lambda_literal(self, node: Node, use: int) -> Expr:
        outer, parameters = self.enter_block(), self.child(node, "lambda_parameters")
        self.function(FILE, parameters, None, None, expected=self.expected(node))
        function = self.scope.function
        if parameters is None:
            self.set_local("it", self.parameter_of(self.expected(node), 0))
        values = [self.visit(each) for each in parts(node) if each != parameters]
        self.scope = outer
        types = function.parameter_types if function else ()
        return self.function_type(values[-1] if values else NOTHING, types)

    def on_call_expression(self, node: Node, use: int) -> Expr:
        """A trailing lambda makes a call around the call that it belongs to."""
        callee, *rest = parts(node)
        if callee.type == "call_expression" and rest and rest[0].type == "annotated_lambda":
            callee, *rest = *parts(callee), *rest
        since = len(self.sites)
        function, arguments = self.visit(callee, CALL), []
        for each in rest:
            if each.type == "type_arguments":
                function = self.applied(function, [self.type(one) for one in parts(each)])
            else:
                arguments += parts(each) if each.type == "value_arguments" else [each]
        return self.call(function, arguments, since)

    def argument(self, node: Node) -> tuple[str, Node | None]:
        if node.type != "value_argument":
            return "", node
        keyword = self.text(self.child(node, 0)) if has_token(node, "=") else ""
        return keyword, self.child(node, -1)

    def on_value_argument(self, node: Node, use: int) -> Expr:
        return self.visit(self.argument(node)[1])

    def on_return_expression(self, node: Node, use: int) -> Expr:
        self.visit_rest(node, self.child(node, "label"))
        return NOTHING
