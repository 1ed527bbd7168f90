"""Swift's types, values, calls and closures. An optional is read as what it wraps."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from typing import NamedTuple

from tree_sitter import Node

from sourcette.stages.graph.expressions import (
    CALL,
    INDEXED,
    KEY,
    LAST,
    NOTHING,
    TYPE,
    UNKNOWN,
    VALUE,
    Expr,
    Op,
)
from sourcette.stages.graph.facts import FILE
from sourcette.stages.graph.languages.swift.labels import AWAITED, full_name
from sourcette.stages.graph.parsing import rules
from sourcette.stages.graph.parsing.extractor import Extractor
from sourcette.stages.graph.parsing.scopes import Function
from sourcette.stages.graph.parsing.walker import has_token, parts

METATYPE, FIRST_KNOWN = "metatype", "first known"
"""Special expressions: the type of a value, and the first operand of which anything is known."""
GIVING = "giving"
"""A special expression: a function type, and what it gives if its result is not known."""
CONSTRAINED = "constrained"
"""A special expression: an extended type, and its type parameters with the bounds of `where`."""

_OPERATION_NAMES = """additive multiplicative comparison equality conjunction disjunction
nil_coalescing range open_start_range infix bitwise ternary try await prefix"""
_OPERATIONS = {f"{name}_expression" for name in _OPERATION_NAMES.split()} | {"bitwise_operation"}
_SHORTHAND_PARAMETERS = 4
_AWAIT = re.compile(rb"(?:try[?!]?\s+)?await\b")


def after(nodes: Sequence[Node], token: str) -> Node | None:
    """Return the named node that follows a token, past any modifiers."""
    kinds = [each.type for each in nodes]
    rest = nodes[kinds.index(token) + 1 :] if token in kinds else ()
    named = (each for each in rest if each.is_named and not each.is_extra)
    return next((each for each in named if not each.type.endswith("modifiers")), None)


def of_kind(node: Node | None, kind: str) -> list[Node]:
    return [each for each in parts(node) if each.type == kind]


def _is_implicit_member(node: Node) -> bool:
    return node.type == "prefix_expression" and node.children[0].type == "."


def _first_word(node: Node) -> Node:
    while node.named_child_count:
        node = node.named_children[0]
    return node


class Arguments(NamedTuple):
    labels: list[str]
    values: list[Node | None]


class Values(Extractor):
    is_awaited = False
    """The present expression stands after `await` or `async let`."""

    def spelling(self, node: Node | None) -> str:
        return self.text(node).strip("`")

    # Types

    def on_user_type(self, node: Node, use: int) -> Expr:
        found = UNKNOWN
        for index, each in enumerate(parts(node)):
            name = self.spelling(each)
            if each.type == "type_arguments":
                found = self.applied(found, [self.type(argument) for argument in parts(each)])
            elif index and name in ("Type", "Protocol"):
                found = self.content(self.special(METATYPE, found))
            elif index:
                found = self.use_member(found, each, TYPE, name)
            elif name == "Self":
                found = rules.self_type(self, each, use)
            else:
                found = self.use_name(each, TYPE, name)
        return found

    def on_type_annotation(self, node: Node, use: int) -> Expr:
        return self.visit(after(node.children, ":"), TYPE)

    def _item_types(self, node: Node) -> list[Expr]:
        return [self.type(self.child(each, -1)) for each in of_kind(node, "tuple_type_item")]

    def on_tuple_type(self, node: Node, use: int) -> Expr:
        items = self._item_types(node)
        return items[0] if len(items) == 1 else self.tuple_of(items)

    def on_function_type(self, node: Node, use: int) -> Expr:
        given = self.child(node, "params")
        is_list = given is not None and given.type == "tuple_type"
        parameters = self._item_types(given) if given and is_list else [self.type(given)]
        return self.function_type(self.type(after(node.children, "->")), parameters)

    # Names and members

    def on_simple_identifier(self, node: Node, use: int) -> Expr:
        name = self.spelling(node)
        if name == "Self":
            return self.special(METATYPE, self.scope.this)
        if name.startswith("$") and not name[1:].isdecimal():
            self.use_name(node, VALUE, name[1:])  # What a property's wrapper projects.
            return UNKNOWN
        return self.use_name(node, use, name)

    def on_self_expression(self, node: Node, use: int) -> Expr:
        return self.scope.this

    def on_super_expression(self, node: Node, use: int) -> Expr:
        return self.super_of(self.scope.this)

    def _holder(self, node: Node, expected: Expr) -> tuple[Expr, Node | None]:
        """Visit what stands before a dot. Return it, and the name after the dot."""
        if _is_implicit_member(node):
            return self.special(METATYPE, expected), self.child(node, -1)
        first = self.child(node, 0)
        holder = self._misread_array(first) or self.visit_expecting(first, expected)
        return holder, self.child(self.child(node, "suffix"), -1)

    def _misread_array(self, node: Node | None) -> Expr:
        """The grammar takes the `[cart.item]` of `[cart.item].map` for a type."""
        names = parts(self.child(node, 0)) if node and node.type == "array_type" else []
        if not names or not self.text(names[0])[:1].islower():
            return UNKNOWN
        item = self.use_name(names[0], VALUE)
        for each in names[1:]:
            item = self.use_member(item, each, VALUE)
        return self.library("Array", self.content(item))

    def on_navigation_expression(self, node: Node, use: int) -> Expr:
        start = node
        while start.type == "navigation_expression" and start.named_child_count:
            start = start.named_children[0]
        expected = self.expected(node)
        holder, name = self._holder(node, expected)
        spelled = self.spelling(name)
        if spelled == "self":
            value = self.content(holder)
        elif spelled.isdecimal():
            value = self.part(holder, spelled)
        else:
            value = self.use_member(holder, name, VALUE, spelled)
        is_whole = node.parent is None or node.parent.type != "navigation_expression"
        if start.type == "key_path_expression" and is_whole:
            return self.function_type(value, [UNKNOWN])
        return value

    def on_key_path_expression(self, node: Node, use: int) -> Expr:
        """The root of `\\Item.price`. That of `\\.price` comes from the expected function."""
        root = self.child(node, 0)
        return self.type(root) if root else self.parameter_of(self.expected(node), 0)

    def on_prefix_expression(self, node: Node, use: int) -> Expr:
        if not _is_implicit_member(node):
            return self.visit(self.child(node, -1))
        holder, name = self._holder(node, self.expected(node))
        if name is not None and name.type != "simple_identifier":
            with self._chain_from(holder, name):
                return self.visit(name)
        return self.use_member(holder, name, VALUE, self.spelling(name))

    @contextmanager
    def _chain_from(self, holder: Expr, chain: Node) -> Iterator[None]:
        """The grammar reads `.a.b` as a dot before `a.b`, so `a` only looks like a plain name."""
        first = _first_word(chain)
        name = self.spelling(first)
        outer = self.enter_block()
        self.scope.names[name] = self.content(self.use_member(holder, first, VALUE, name))
        yield
        self.scope = outer

    # Calls

    def on_call_expression(self, node: Node, use: int) -> Expr:
        """The grammar may put an `await` inside the call that it is for."""
        with self.awaiting(self.is_awaited or bool(_AWAIT.match(self.source, node.start_byte))):
            return self._call(node)

    def _call(self, node: Node) -> Expr:
        callee, suffixes = self.child(node, 0), parts(self.child(node, -1))
        if callee is None:
            return UNKNOWN
        if callee.type == "call_expression" and suffixes and suffixes[0].type == "lambda_literal":
            inner = parts(self.child(callee, -1))  # `f(a) { }` may be read as two calls.
            if len(inner) == 1 and has_token(inner[0], "("):
                callee, suffixes = callee.named_children[0], inner + suffixes
        # The grammar reads `a + b.c()` as a call of `a + b.c`.
        while callee.type in _OPERATIONS and not _is_implicit_member(callee) and parts(callee):
            *others, callee = parts(callee)
            for each in others:
                self.visit(each)
        arguments = self._labelled(suffixes)
        if suffixes and has_token(suffixes[0], "["):
            return self._subscript(self.visit(callee), arguments.values)
        since, expected = len(self.sites), self.expected(node)
        if has_token(node, "?"):  # `onEnd?(x)` calls a property, though a method has its name.
            function, name = self.visit_as(callee, VALUE, CALL), ""
        else:
            function, name = self._callee(callee, arguments, expected)
        at = self._site_of(function, since)
        made = function if name.lstrip("_")[:1].isupper() else UNKNOWN
        is_initialiser = name == "init" and self.table[function][0] == Op.MEMBER
        if is_initialiser:
            made = self.table[function][2]
        result = self._apply(function, arguments, made, expected)
        self.redirect(at, result)
        return self.instance(made) if is_initialiser else result

    def _subscript(self, whole: Expr, indexes: Sequence[Node | None]) -> Expr:
        for each in indexes:
            self.visit_expecting(each, self.part(whole, KEY))
        is_slice = any(each and "range" in each.type for each in indexes)
        return self.content(whole) if is_slice else self.part(whole, INDEXED)

    def on_constructor_expression(self, node: Node, use: int) -> Expr:
        made = self.visit_as(self.child(node, 0), TYPE, CALL)
        return self._apply(made, self._labelled(parts(self.child(node, -1))), made)

    def _labelled(self, suffixes: Sequence[Node]) -> Arguments:
        """Return the labels and the values of a call's arguments, with its trailing closures."""
        labels: list[str] = []
        values: list[Node | None] = []
        label = LAST
        for each in suffixes:
            if each.type == "simple_identifier":
                label = self.spelling(each)
            elif each.type == "lambda_literal":
                labels.append(label)
                values.append(each)
            for argument in of_kind(each, "value_argument"):
                names = of_kind(argument, "value_argument_label")
                value = self.child(argument, -1)
                if value in names:  # `f(a:b:)` names a function.
                    labels += [self.spelling(name) for name in names]
                    values += [None] * len(names)
                else:
                    labels.append(self.spelling(names[0]) if names else "")
                    values.append(value)
        return Arguments(labels, values)

    def _full_name(self, name: str, arguments: Arguments) -> str:
        name = full_name(name, arguments.labels, list(map(self._implicit_member, arguments.values)))
        return name + AWAITED if self.is_awaited else name

    @contextmanager
    def awaiting(self, is_awaited: bool) -> Iterator[None]:
        before, self.is_awaited = self.is_awaited, is_awaited
        yield
        self.is_awaited = before

    def on_await_expression(self, node: Node, use: int) -> Expr:
        with self.awaiting(True):
            return self.visit_expecting(self.child(node, -1), self.expected(node))

    def _implicit_member(self, node: Node | None) -> str:
        """Return the `a` of `.a`, `.a(b)` or `.a.b`."""
        while node and node.type in ("call_expression", "navigation_expression"):
            node = self.child(node, 0)
        if node is None or not _is_implicit_member(node):
            return ""
        return self.spelling(_first_word(node))

    def _callee(self, node: Node, arguments: Arguments, expected: Expr) -> tuple[Expr, str]:
        name = self.spelling(node) if node.type == "simple_identifier" else ""
        if name and name != "Self" and not self.scope_of(name):
            function = self.global_name(self._full_name(name, arguments), self.scope.lookup, CALL)
            self.note(node, function, name, CALL)
            return function, name
        if node.type != "navigation_expression" and not _is_implicit_member(node):
            value = self.visit_as(node, VALUE, CALL)
            if node.type in ("array_literal", "dictionary_literal"):  # `[Item]()`
                return self.function_type(value), ""
            return value, name
        holder, named = self._holder(node, expected)
        if named is None:
            return UNKNOWN, ""
        if named.named_child_count and named.type != "simple_identifier":
            with self._chain_from(holder, named):
                return self._callee(named, arguments, UNKNOWN)
        name = self.spelling(named)
        function = self.member(holder, self._full_name(name, arguments), CALL)
        self.note(named, function, name, CALL)
        return function, name

    def _apply(
        self, callee: Expr, arguments: Arguments, made: Expr, expected: Expr = UNKNOWN
    ) -> Expr:
        """Visit a call's arguments. `made` is the type that it initialises, if it does."""
        labels, nodes = arguments
        taker = self.member(made, self._full_name("init", arguments), CALL) if made else callee
        values: list[Expr] = []
        for label, node in zip(labels, nodes, strict=True):
            if node is not None and node.type in self.contextual:
                keyword = "" if label == LAST and len(values) + 1 < len(nodes) else label
                wanted = self.expected_argument(taker, values, len(nodes), keyword)
                if label == LAST and expected:  # As in `return lock.around { .done }`.
                    wanted = self.special(GIVING, wanted, expected)
                elif made and label:  # A struct's fields are its initialiser's parameters.
                    field = self.part(self.instance(made), label)
                    wanted = self.special(FIRST_KNOWN, wanted, field)
                self.expect(node, wanted)
            values.append(self.visit(node))
        return self.result(callee, values, tuple(labels))

    def on_lambda_literal(self, node: Node, use: int) -> Expr:
        expected, outer = self.expected(node), self.enter_block()
        for capture in parts(self.child(node, "captures")):
            if value := self.child(capture, "value"):
                self.set_local(self.spelling(self.child(capture, "name")), self.visit(value))
        function = self.scope.function = Function(FILE, expected)
        head = self.child(node, "type")
        for each in parts(self.child(head, "lambda_function_type_parameters")):
            names = of_kind(each, "simple_identifier")
            self.parameter(names[-1] if names else None, self.type(after(each.children, ":")))
        if head:
            function.returns = self.type(after(head.children, "->"))
        else:
            for index in range(_SHORTHAND_PARAMETERS):
                self.scope.names[f"${index}"] = self.parameter_of(expected, index)
        with self.awaiting(False):
            function.results.append(self.body(self.child(node, "statements")))
        self.scope = outer
        result = function.returns or self.either(function.results)
        return self.function_type(result, function.parameter_types)

    def body(self, statements: Node | None) -> Expr:
        """Visit a function's statements. If there is only one, it is the result."""
        found = parts(statements)
        if len(found) == 1:
            return self.returned(found[0])
        self.visit(statements)
        return NOTHING

    # Operators and literals

    def _compared(self, node: Node, use: int) -> Expr:
        """The right side of `==`, `??` or `=` is expected to be of the left side's type."""
        left = self.visit(self.child(node, 0))
        whole = self.expected(node)
        wanted = self.special(FIRST_KNOWN, left, whole) if whole else left
        values = [self.visit_expecting(each, wanted) for each in parts(node)[1:]]
        if node.type == "nil_coalescing_expression":
            return self.special(FIRST_KNOWN, left, *values)
        return NOTHING if node.type == "assignment" else UNKNOWN

    on_assignment = on_equality_expression = on_nil_coalescing_expression = _compared

    def on_comparison_expression(self, node: Node, use: int) -> Expr:
        """The grammar reads `Box<Item>.empty` as two comparisons, the second with `.empty`."""
        generic, rest = self.child(node, 0), self.child(node, -1)
        argument, member = self.child(rest, 0), self.child(rest, -1)
        is_generic = rest and has_token(node, "<") and has_token(rest, ">")
        if not (is_generic and member and self.source.startswith(b">.", member.start_byte - 1)):
            return self.descend(node)
        type = self.applied(self.visit(generic), [self.instance(self.visit(argument))])
        return self.visit_expecting(member, type)

    def on_ternary_expression(self, node: Node, use: int) -> Expr:
        self.visit(self.child(node, 0))
        wanted = self.expected(node)
        return self.either([self.visit_expecting(each, wanted) for each in parts(node)[1:]])

    def on_tuple_expression(self, node: Node, use: int) -> Expr:
        items = node.children_by_field_name("value")
        if len(items) == 1:
            return self.visit_expecting(items[0], self.expected(node))
        return self.tuple_of([self.visit(each) for each in items])

    def on_array_literal(self, node: Node, use: int) -> Expr:
        wanted = self.element_of(self.expected(node))
        items = [self.instance(self.visit_expecting(each, wanted)) for each in parts(node)]
        return self.library("Array", self.either(items) if items else UNKNOWN)

    def on_dictionary_literal(self, node: Node, use: int) -> Expr:
        wanted = [self.part(self.expected(node), each) for each in (KEY, INDEXED)]
        visited = map(self.visit_expecting, parts(node), cycle(wanted))
        items = list(map(self.instance, visited)) or [UNKNOWN] * 2
        return self.library("Dictionary", self.either(items[::2]), self.either(items[1::2]))
