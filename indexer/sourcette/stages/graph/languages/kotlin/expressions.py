"""Kotlin's types, statements and expressions. Its grammar has few fields, so rules go by position.

A plain name may be a member of any implicit receiver: `this` of a class, of an extension, or of a
lambda such as the one given to `apply`. Which lambdas have one is only known when resolving.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import ClassVar

from tree_sitter import Node

from sourcette.stages.graph.expressions import (
    CALL,
    DECLARED,
    INDEXED,
    LAST,
    NOTHING,
    TYPE,
    UNKNOWN,
    VALUE,
    Expr,
    Op,
)
from sourcette.stages.graph.facts import FILE
from sourcette.stages.graph.languages.jvm.extraction import JvmExtractor
from sourcette.stages.graph.languages.jvm.receivers import IT, RECEIVER, THIS
from sourcette.stages.graph.languages.kotlin.syntax import GRAMMAR
from sourcette.stages.graph.parsing import rules
from sourcette.stages.graph.parsing.walker import (
    QUALIFIER,
    Proof,
    all_ruled,
    has_token,
    parts,
    skip,
)

TYPE_KINDS = (
    "user_type",
    "nullable_type",
    "function_type",
    "parenthesized_type",
    "non_nullable_type",
)
_EXITS = ("return_expression", "throw_expression")
_JUMPS = (b"continue", b"break")
_LITERALS = {"true": "boolean", "false": "boolean"}
_ASSERTIONS = ("require", "check", "assertTrue")
_NAME = re.compile(r"[^\W\d]\w*")


def type_in(node: Node | None) -> Node | None:
    return next((each for each in parts(node) if each.type in TYPE_KINDS), None)


class ExpressionReader(JvmExtractor):
    grammar = GRAMMAR
    adds_to_strings = False
    contextual = (
        "lambda_literal",
        "annotated_lambda",
        "callable_reference",
        "navigation_expression",
    )
    tuple_patterns = ("multi_variable_declaration",)
    branches = (
        *("if_expression", "for_statement", "while_statement", "do_while_statement"),
        "catch_block",
    )
    decisions = ("when_entry",)
    nests = ("when_expression",)
    rules: ClassVar = {
        **all_ruled(rules.as_type(-1), "nullable_type parenthesized_type type_projection"),
        **all_ruled(rules.through(), "parenthesized_expression function_body"),
        **all_ruled(rules.template("String"), "multiline_string_literal"),
        **all_ruled(JvmExtractor.number, "number_literal float_literal"),
        **all_ruled(skip, "type_constraints label"),
        "annotated_lambda": rules.through(-1),
        "package_header": rules.namespace("qualified_identifier"),
        "type_alias": rules.type_alias("type", -1, "type_parameters"),
        "non_nullable_type": rules.as_type(0),
        "character_literal": rules.literal("char"),
        "throw_expression": JvmExtractor.leaves,
        "type_test": rules.as_type(0),
        "block": rules.valued_block,
    }

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self.receivers: list[tuple[str, Expr]] = []
        """The implicit receivers with their labels, the innermost first."""
        self._lambda_label = ""
        self._subject: Node | None = None
        """That of the `when` whose entry is visited next."""
        self._tested: set[str] = set()
        """The text of each property that some condition has narrowed."""

    def text(self, node: Node | None) -> str:
        return super().text(node).strip("`")

    @contextmanager
    def receiving(self, label: str, receiver: Expr) -> Iterator[None]:
        outer = self.receivers
        self.receivers = [(label, receiver), *outer] if receiver else outer
        yield
        self.receivers = outer

    # Types

    def on_user_type(self, node: Node, use: int) -> Expr:
        type = UNKNOWN
        names = [each for each in parts(node) if each.type == "identifier"]
        for each in parts(node):
            step = TYPE if names and each == names[-1] else QUALIFIER
            if each.type == "identifier" and type:
                type = self.use_member(type, each, step, self.text(each))
            elif each.type == "identifier":
                type = self.use_name(each, step, self.text(each))
            elif each.type == "type_arguments":
                type = self.applied(type, [self.type(one) for one in parts(each)])
        return type

    def on_function_type(self, node: Node, use: int) -> Expr:
        listed = parts(self.child(node, "function_type_parameters"))
        types = [self.type(each if each.type in TYPE_KINDS else type_in(each)) for each in listed]
        first, last = type_in(node), self.child(node, -1)
        function = self.function_type(self.type(last), types)
        if first == last:
            return function
        return self.all_of((function, self.tuple_of([self.type(first)])))

    # Names

    def on_identifier(self, node: Node, use: int) -> Expr:
        name = self.text(node)
        if name == "null":
            return NOTHING
        if name in _LITERALS:
            return self.library(_LITERALS[name])
        if name in ("continue", "break"):
            return NOTHING
        return self._narrowed_now(name, self._plain_name(node, name, use), use)

    def _plain_name(self, node: Node, name: str, use: int) -> Expr:
        if use >= TYPE:
            return self.use_name(node, use, name)
        if scope := self.scope_of(name):
            op = self.table[scope.names[name]][0]
            if use != CALL or op in DECLARED or op in (Op.FUNCTION, Op.ALL_OF):
                return self.use_name(node, use, name)  # Any other variable hides no function.
        receivers = [receiver for _, receiver in self.receivers]
        expr = self.global_name(name, self.scope.lookup, use, receivers)
        self.note(node, expr, name, use)
        return expr

    def on_this_expression(self, node: Node, use: int) -> Expr:
        if label := self.text(self.child(node, 0)):
            return next((value for name, value in self.receivers if name == label), UNKNOWN)
        receivers = [receiver for _, receiver in self.receivers]
        this = receivers[0] if len(receivers) == 1 else self.special(THIS, *receivers)
        return self._narrowed_now("this", this, use)

    def on_super_expression(self, node: Node, use: int) -> Expr:
        named = type_in(node)
        return self.type(named) if named else self.super_of(self.scope.this)

    def on_navigation_expression(self, node: Node, use: int) -> Expr:
        holder = self.visit(self.child(node, 0), QUALIFIER if use >= TYPE else VALUE)
        member = self.child(node, -1)
        name, since = self.text(member), len(self.sites)
        if member is None or node.named_child_count < 2:
            return UNKNOWN
        if not self.source.endswith(b"::", 0, member.start_byte):
            value = self.use_member(holder, member, use, name)
            return self._narrowed_now(self.text(node), value, use) if self._tested else value
        if name == "class":
            return self.library("KClass", self.instance(holder))
        return self.as_value(self.use_member(holder, member, CALL, name), node, since)

    def on_callable_reference(self, node: Node, use: int) -> Expr:
        holder, member = type_in(node), self.child(node, -1)
        type = self.visit(holder, TYPE)
        if member is None or member == holder:
            return self.library("KClass", self.instance(type))
        since, name = len(self.sites), self.text(member)
        if holder:
            return self.as_value(self.use_member(type, member, CALL, name), node, since)
        return self.as_value(self._plain_name(member, name, CALL), node, since)

    def on_string_literal(self, node: Node, use: int) -> Expr:
        """The grammar leaves `$name` as two pieces of text."""
        for each in parts(node):
            before = each.prev_sibling
            if each.type == "interpolation":
                self.visit(each)
            elif before and self.text(before) == "$" and (name := _NAME.match(self.text(each))):
                self._plain_name(each, name[0], VALUE)
        return self.library("String")

    # Smart casts

    def _proof(self, tested: Node | None, value: Expr, type: Expr) -> Proof:
        """What is no local variable is narrowed as one, whose name is its text in brackets."""
        name = self.text(tested)
        if not self.scope_of(name):
            self._tested.add(name)
            name = f"({name})"
            self.set_local(name, self.content(value))
        return [(name, self.guard(type))]

    def _narrowed_now(self, written: str, value: Expr, use: int) -> Expr:
        scope = self.scope_of(f"({written})") if use == VALUE and written in self._tested else None
        now = scope.names[f"({written})"] if scope else UNKNOWN
        return now if self.table[now][0] == Op.NARROWED else value

    @contextmanager
    def _knowing(self, proof: Proof) -> Iterator[None]:
        """A narrowed `this` is an implicit receiver too."""
        mark = self.begin_branch(proof)
        this = self._narrowed_now("this", UNKNOWN, VALUE)
        with self.receiving("", this):
            yield
        self.end_branch(mark)

    def on_is_expression(self, node: Node, use: int) -> Expr:
        tested = self.child(node, "left")
        while tested and tested.type == "binary_expression":  # It misreads `a && b is C`.
            tested = self.child(tested, "right")
        value = self.visit(self.child(node, "left"))
        proof = self._proof(tested, value, self.type(self.child(node, "right")))
        self.proofs[node.id] = ((), proof) if has_token(node, "!is") else (proof, ())
        return self.library("boolean")

    def on_as_expression(self, node: Node, use: int) -> Expr:
        cast = self.child(node, "left")
        value, type = self.visit(cast), self.type(self.child(node, "right"))
        if has_token(node, "as") and cast and cast.type == "identifier":
            self.narrow(self._proof(cast, value, type))
        return type

    def on_if_expression(self, node: Node, use: int) -> Expr:
        test = self.child(node, "condition")
        _, if_true, if_false = self.condition(test)
        bodies, values = [each for each in parts(node) if each != test], []
        for body, proof in zip(bodies, (if_true, if_false), strict=False):
            with self._knowing(proof):
                values.append(self.visit_expecting(body, self.expected(node)))
        if if_false and len(bodies) == 1 and self._exits(bodies[0]):
            self.narrow(if_false)
        return self.either(values)

    def _exits(self, body: Node) -> bool:
        last = (self.child(body, -1) if body.type == "block" else None) or body
        return last.type in _EXITS or self.source.startswith(_JUMPS, last.start_byte)

    def on_when_expression(self, node: Node, use: int) -> Expr:
        outer, subject = self.enter_block(), self.child(node, "when_subject")
        tested, declared = self.child(subject, -1), self.child(subject, "variable_declaration")
        value, values = self.visit(tested), []
        if declared:
            self.bind_pattern(declared, value)
            tested = self.child(declared, 0)
        for entry in parts(node):
            if entry.type == "when_entry":
                self.expect(entry, value)
                self._subject = tested
                values.append(self.visit(entry))
        self.scope = outer
        return self.either(values)

    def on_when_entry(self, node: Node, use: int) -> Expr:
        tested, conditions = self._subject, node.children_by_field_name("condition")
        proof: Proof = ()
        for each in conditions:
            if each.type == "type_test" and has_token(each, "is") and len(conditions) == 1:
                proof = self._proof(tested, self.expected(node), self.type(each))
            else:
                proof = self.condition(each)[1]
        with self._knowing(proof if len(conditions) == 1 else ()):
            values = [self.visit(each) for each in parts(node) if each not in conditions]
        return values[-1] if values else NOTHING

    # Operators

    def on_unary_expression(self, node: Node, use: int) -> Expr:
        """The grammar reads `!a.b()` as `(!a).b()`, so the operand's type is kept."""
        value, if_true, if_false = self.condition(self.child(node, "argument"))
        if self.source.startswith(b"!", node.start_byte):
            self.proofs[node.id] = if_false, if_true
        return value

    def on_spread_expression(self, node: Node, use: int) -> Expr:
        return self.visit(self.child(node, 0))

    def on_in_expression(self, node: Node, use: int) -> Expr:
        self.descend(node)
        return self.library("boolean")

    def on_range_expression(self, node: Node, use: int) -> Expr:
        return self.library("List", self.either([self.visit(each) for each in parts(node)]))

    def on_index_expression(self, node: Node, use: int) -> Expr:
        container, *indexes = parts(node)
        bracket = container.next_sibling
        if bracket and self.source.startswith(b"<", bracket.start_byte):  # See `syntax`.
            generic = self.visit(container, use)
            return self.applied(generic, [self.type(each) for each in indexes])
        value = self.visit(container)
        self.visit_rest(node, container)
        return self.part(value, INDEXED)

    def on_infix_expression(self, node: Node, use: int) -> Expr:
        if len(children := parts(node)) != 3:
            return self.descend(node)
        left, name, right = children
        receiver, since = self.visit(left), len(self.sites)
        return self.call(self.use_member(receiver, name, CALL, self.text(name)), [right], since)

    def on_assignment(self, node: Node, use: int) -> Expr:
        assigned = self.visit(self.child(node, "left"))
        self.visit_expecting(self.child(node, "right"), assigned)
        return NOTHING

    # Statements

    def bind_pattern(self, pattern: Node, value: Expr, typed: bool = False) -> None:
        if pattern.type == "variable_declaration" and (name := self.child(pattern, "identifier")):
            self.declare(name, self.type(type_in(pattern)) or value)
        else:
            super().bind_pattern(pattern, value, typed)

    def on_for_statement(self, node: Node, use: int) -> Expr:
        first = 1 if (label := self.child(node, 0)) and label.type == "label" else 0
        return rules.for_each(first, first + 1)(self, node, use)

    def on_labeled_expression(self, node: Node, use: int) -> Expr:
        if self.source.startswith(_JUMPS, node.start_byte):
            return NOTHING
        return self.visit_expecting(self.child(node, -1), self.expected(node))

    def on_try_expression(self, node: Node, use: int) -> Expr:
        values = [(each.type, self.visit(each)) for each in parts(node)]
        return self.either(value for kind, value in values if kind != "finally_block")

    def on_catch_block(self, node: Node, use: int) -> Expr:
        outer = self.enter_block()
        self.variable(node, self.child(node, "identifier"), type_in(node))
        value = self.visit(self.child(node, "block"))
        self.scope = outer
        return value

    def on_return_expression(self, node: Node, use: int) -> Expr:
        label = self.child(node, "label")
        for each in parts(node):
            if each != label:
                self.returned(each)
        return NOTHING

    # Calls

    def on_lambda_literal(self, node: Node, use: int) -> Expr:
        outer, parameters = self.enter_block(), self.child(node, "lambda_parameters")
        wanted, enclosing = self.expected(node), self.scope_of("it")
        self.function(FILE, parameters, None, None, expected=wanted)
        types = self.scope.function.parameter_types if self.scope.function else ()
        if parameters is None:
            outer_it = enclosing.names["it"] if enclosing else UNKNOWN
            self.set_local("it", wanted and self.special(IT, wanted, outer_it))
        mark = self.begin_branch()
        with self.receiving(self._lambda_label, wanted and self.special(RECEIVER, wanted)):
            values = [self.visit(each) for each in parts(node) if each != parameters]
        self.end_branch(mark)
        self.scope = outer
        return self.function_type(values[-1] if values else NOTHING, types)

    def on_call_expression(self, node: Node, use: int) -> Expr:
        """A trailing lambda makes a call around the call that it belongs to."""
        callee, *rest = parts(node)
        if callee.type == "call_expression" and rest and rest[0].type == "annotated_lambda":
            callee, *rest = *parts(callee), *rest
        while (
            callee.type in ("binary_expression", "unary_expression")
            and callee.end_byte == (last := parts(callee)[-1]).end_byte
        ):  # It misreads `a + b<C>()`.
            self.visit_rest(callee, last)
            callee = last
        since = len(self.sites)
        function, arguments = self.visit(callee, CALL), []
        for each in rest:
            if each.type == "type_arguments":
                function = self.applied(function, [self.type(one) for one in parts(each)])
            else:
                arguments += parts(each) if each.type == "value_arguments" else [each]
        name = self.text(self.child(callee, -1) or callee)
        outer_label, self._lambda_label = self._lambda_label, name
        result = self.call(function, arguments, since)
        self._lambda_label = outer_label
        if name in _ASSERTIONS and arguments and (asserted := self.child(arguments[0], -1)):
            self.narrow(self.shown_by(asserted, UNKNOWN)[0])
        return result

    def argument(self, node: Node) -> tuple[str, Node | None]:
        if node.type != "value_argument":
            return LAST if node.type == "annotated_lambda" else "", node
        keyword = self.text(self.child(node, 0)) if has_token(node, "=") else ""
        return keyword, self.child(node, -1)

    def on_value_argument(self, node: Node, use: int) -> Expr:
        return self.visit(self.argument(node)[1])
