"""Dart's types and expressions."""

from collections.abc import Iterator, Sequence
from typing import ClassVar, Final

from tree_sitter import Node

from sourcette.stages.graph.expressions import (
    CALL,
    INDEXED,
    TYPE,
    UNKNOWN,
    VALUE,
    Expr,
)
from sourcette.stages.graph.languages.dart.phrases import (
    TYPE_KINDS,
    Phrase,
    after,
    children_of_kind,
    first_type,
    phrases,
)
from sourcette.stages.graph.parsing import rules
from sourcette.stages.graph.parsing.nominal import NominalExtractor
from sourcette.stages.graph.parsing.walker import QUALIFIER, Proof, all_ruled, parts, skip

WRITE: Final = 5
"""The use of a name that is assigned to: it means a setter or a variable, and no getter."""
STATICS, SUPERCLASS = "statics", "superclass"
"""Special expressions: the type of a value, as what holds static members, and the class that a
class extends."""

_TESTS = ("equality_expression", "relational_expression")
_OPERATIONS = (
    *("additive_expression", "multiplicative_expression", "shift_expression"),
    *("bitwise_and_expression", "bitwise_or_expression", "bitwise_xor_expression"),
)


def _operation(reader: "ExpressionReader", node: Node, use: int) -> Expr:
    """An operator calls a method of its left operand. That gives an edge, but no reference."""
    first, *rest = phrases(node)
    value = reader.value_of(first)
    operands = [each for each in rest if not each[0].type.endswith("operator")]
    operator = next((each for each in node.children if each.start_byte >= first[-1].end_byte), node)
    for operand in operands:
        method = reader.member(value, reader.text(operator), CALL)
        reader.note(operator, method, "", CALL)
        value = reader.result(method, [reader.value_of(operand)])
    return value


class ExpressionReader(NominalExtractor):
    grammar = "tree_sitter_dart.language"
    overloads = False
    boolean = "bool"
    contextual = ("function_expression", "dot_shorthand", "list_literal")
    rules: ClassVar = {
        **all_ruled(rules.template("bool"), _TESTS),
        **all_ruled(_operation, _OPERATIONS),
        **all_ruled(rules.literal("bool"), "true false"),
        **all_ruled(rules.literal("int"), "decimal_integer_literal hex_integer_literal"),
        **all_ruled(rules.nothing, "null_literal void_type"),
        **all_ruled(skip, "label symbol_literal break_statement continue_statement"),
        **all_ruled(NominalExtractor.leaves, "throw_expression throw_expression_without_cascade"),
        "decimal_floating_point_literal": rules.literal("double"),
        "string_literal": rules.template("String"),
        "identifier_dollar_escaped": rules.name,
        "this": rules.this,
        "super": rules.super_,
        "block": rules.block,
        "labeled_statement": rules.only(-1),
    }

    def descend(self, node: Node, use: int = VALUE) -> Expr:
        for each in phrases(node):
            self.value_of(each)
        return UNKNOWN

    # Types

    def type_of(self, phrase: Phrase) -> Expr:
        """Visit a type, and return a value of it."""
        return self.instance(self.named_type(phrase))

    def named_type(self, phrase: Phrase) -> Expr:
        names, type = [each for each in phrase if each.type == "type_identifier"], UNKNOWN
        for each in phrase:
            if each.type == "type_identifier":
                use = TYPE if each == names[-1] else QUALIFIER
                type = self.use_member(type, each, use) if type else self.visit(each, use)
            elif each.type == "type_arguments":
                type = self.applied(type, self.type_arguments(each))
            elif each.type in TYPE_KINDS:
                type = self.visit(each, TYPE)
        return type

    def type_arguments(self, node: Node | None) -> list[Expr]:
        return [self.type_of(each) for each in phrases(node)]

    def on_type_identifier(self, node: Node, use: int) -> Expr:
        is_open = self.text(node) in ("dynamic", "Function")
        return UNKNOWN if is_open else self.use_name(node, max(use, TYPE))

    def on_function_type(self, node: Node, use: int) -> Expr:
        outer = self.enter_block()
        self.type_parameters(self.child(node, "type_parameters"))
        type = self.type_of(first_type(phrases(node)))
        for listed in children_of_kind(node, "parameter_type_list"):
            type = self.function_type(type, list(self._types_within(listed)))
        self.scope = outer
        return type

    def _types_within(self, node: Node) -> Iterator[Expr]:
        for each in phrases(node):
            if each[0].type in TYPE_KINDS:
                yield self.type_of(each)
            else:
                yield from self._types_within(each[0])

    def on_record_type(self, node: Node, use: int) -> Expr:
        fields = []
        for each in parts(node):
            typed = self.child(each, "typed_identifier") or each
            is_named = each.type == "record_type_named_field"
            name = self.text(self.child(typed, "identifier")) if is_named else ""
            fields.append((name, self.type_of(first_type(phrases(typed)))))
        return self._record(fields)

    def _record(self, fields: Sequence[tuple[str, Expr]]) -> Expr:
        positional = [value for name, value in fields if not name]
        named = {name: value for name, value in fields if name}
        listed = self.tuple_of(positional)
        return self.all_of((listed, self.record(named))) if named else listed

    def type_parameters(self, node: Node | None) -> list[str]:
        listed = {self.text(self.child(each, "type_identifier")): each for each in parts(node)}
        for name in listed:  # A bound may mention any of them.
            self.scope.names[name] = self.type_parameter(name)
        for name, each in listed.items():
            bound = self.type_of(first_type(phrases(self.child(each, "type_bound"))))
            self.scope.names[name] = self.type_parameter(name, bound)
        return list(listed)

    # Names and selectors

    def on_identifier(self, node: Node, use: int) -> Expr:
        if use != WRITE:
            return self.use_name(node, use)
        name = self.text(node)
        expr = self.name_here(name, WRITE)
        if not self.scope_of(name):
            self.note(node, expr, name, VALUE)
        return expr

    def value_of(self, phrase: Phrase, expected: Expr = UNKNOWN, use: int = VALUE) -> Expr:
        """Visit any phrase. `use` is that of its last name."""
        if not phrase:
            return UNKNOWN
        first = phrase[0]
        if first.type in TYPE_KINDS:
            return self.type_of(phrase)
        if expected and (len(phrase) == 1 or first.type == "dot_shorthand"):
            self.expect(first, expected)
        steps = [(each.named_child(0) if _is_wrapper(each) else each) or each for each in phrase]
        uses = _uses(steps, use)
        is_name = first.type in ("identifier", "dot_shorthand")
        return self._select(self.visit(first, uses[0] if is_name else VALUE), steps[1:], uses[1:])

    def inner_value(self, node: Node | None, expected: Expr = UNKNOWN) -> Expr:
        """Visit a node's children, and return the value of the last phrase."""
        values = [self.value_of(each, expected) for each in phrases(node)]
        return values[-1] if values else UNKNOWN

    def _select(self, value: Expr, steps: Sequence[Node], uses: Sequence[int]) -> Expr:
        for step, use in zip(steps, uses, strict=True):
            kind = step.type
            if kind == "argument_part":
                callee = self.applied(
                    value, self.type_arguments(self.child(step, "type_arguments"))
                )
                value = self.call(callee, parts(self.child(step, -1)), len(self.sites))
            elif kind == "type_arguments":
                value = self.applied(value, self.type_arguments(step))
            elif kind == "cascade_section":
                self._cascade(value, step)
            elif name := self.child(step, "identifier"):
                value = self.selected(value, name, use)
            elif step.named_child_count:
                self.descend(step)
                value = self.part(value, INDEXED)
        return value

    def selected(self, holder: Expr, name_node: Node, use: int) -> Expr:
        name = self.text(name_node)
        if name == "new":
            return holder
        if name.startswith("$") and name[1:].isdecimal():
            return self.part(holder, str(int(name[1:]) - 1))
        expr = self.member(holder, name, use)
        self.note(name_node, expr, name, VALUE if use == WRITE else use)
        return expr

    def _cascade(self, target: Expr, section: Node) -> None:
        assigned = after(section, *(t.type for t in section.children if t.type.endswith("=")))
        end = assigned[0].start_byte if assigned else section.end_byte
        steps = [each for each in parts(section) if each.start_byte < end]
        value = self._select(target, steps, _uses(steps, WRITE if assigned else VALUE))
        self.value_of(assigned, value)

    def on_assignable_expression(self, node: Node, use: int) -> Expr:
        values = [self.value_of(each, use=WRITE) for each in phrases(node)]
        return values[-1] if values else UNKNOWN

    def on_assignment_expression(self, node: Node, use: int) -> Expr:
        left, *rest = phrases(node)
        assigned = self.value_of(left)
        return self.value_of(rest[-1], assigned) if rest else UNKNOWN

    on_assignment_expression_without_cascade = on_assignment_expression

    def on_dot_shorthand(self, node: Node, use: int) -> Expr:
        holder, name = self.special(STATICS, self.expected(node)), self.child(node, "identifier")
        return self.selected(holder, name, use) if name else holder

    # Calls

    def argument(self, node: Node) -> tuple[str, Node | None]:
        label = self.child(node, "label")
        is_single = node.named_child_count == (2 if label else 1)
        return self.text(self.child(label, 0)), self.child(node, -1) if is_single else node

    def on_argument(self, node: Node, use: int) -> Expr:
        return self.inner_value(node, self.expected(node))

    on_named_argument = on_parenthesized_expression = on_argument

    def on_new_expression(self, node: Node, use: int) -> Expr:
        """In `const a.b()`, only resolving tells a prefix and a class from a constructor."""
        names = [each for each in parts(node) if each.type.endswith("identifier")]
        callee = UNKNOWN
        for each in parts(node):
            step = CALL if each in names[-1:] else VALUE
            if each in names:
                callee = self.selected(callee, each, step) if callee else self.use_name(each, step)
            elif each.type == "type_arguments":
                callee = self.applied(callee, self.type_arguments(each))
            elif each.type == "dot_shorthand":
                self.expect(each, self.expected(node))
                callee = self.visit(each, CALL)
        return self.call(callee, parts(self.child(node, "arguments")), len(self.sites))

    on_const_object_expression = on_constructor_invocation = on_new_expression

    def on_annotation(self, node: Node, use: int) -> Expr:
        arguments = self.child(node, "arguments")
        named = self.visit(self.child(node, "name"), CALL if arguments else VALUE)
        return self.call(named, parts(arguments), len(self.sites))

    def on_scoped_identifier(self, node: Node, use: int) -> Expr:
        return self.use_member(self.visit(self.child(node, "scope")), self.child(node, "name"), use)

    # Operators

    def tested(self, phrase: Phrase) -> tuple[Proof, Proof]:
        """Visit a condition, and return what it shows if it is true, and if it is false."""
        if len(phrase) == 1:
            return self.condition(phrase[0])[1:]
        self.value_of(phrase)
        return (), ()

    def on_logical_and_expression(self, node: Node, use: int) -> Expr:
        is_and, mark = node.type == "logical_and_expression", self.begin_branch()
        operands = [each for each in phrases(node) if not each[0].type.endswith("operator")]
        self.scope.measures.complexity += len(operands) - 1
        shown: Proof = ()
        for each in operands:
            proof = self.tested(each)[0 if is_and else 1]
            self.narrow(proof)
            shown = [*shown, *proof]
        self.end_branch(mark)
        self.proofs[node.id] = (shown, ()) if is_and else ((), shown)
        return self.library("bool")

    on_logical_or_expression = on_logical_and_expression

    def on_if_null_expression(self, node: Node, use: int) -> Expr:
        values = [self.value_of(each, self.expected(node)) for each in phrases(node)]
        self.scope.measures.complexity += len(values) - 1
        return self.either(values)

    def on_unary_expression(self, node: Node, use: int) -> Expr:
        if not self.source.startswith(b"!", node.start_byte):
            return self.inner_value(node)
        self.proofs[node.id] = self.tested(phrases(node)[-1])[::-1]
        return self.library("bool")

    def on_await_expression(self, node: Node, use: int) -> Expr:
        return self.awaited(self.inner_value(node))

    def on_type_test_expression(self, node: Node, use: int) -> Expr:
        tested, test = phrases(node)[0], self.child(node, "type_test")
        self.value_of(tested)
        guard = self.guard(self.type_of(first_type(phrases(test))))
        proof = [(self.text(tested[0]), guard)] if len(tested) == 1 else []
        is_negated = self.text(self.child(test, "is_operator")).endswith("!")
        self.proofs[node.id] = ((), proof) if is_negated else (proof, ())
        return self.library("bool")

    def on_type_cast_expression(self, node: Node, use: int) -> Expr:
        cast = phrases(node)[0]
        self.value_of(cast)
        type = self.type_of(first_type(phrases(self.child(node, "type_cast"))))
        if len(cast) == 1:
            self.narrow([(self.text(cast[0]), self.guard(type))])
        return type

    # Literals

    def on_list_literal(self, node: Node, use: int) -> Expr:
        declared = self.type_arguments(self.child(node, "type_arguments"))
        wanted = declared[0] if declared else self.element_of(self.expected(node))
        items = [self.value_of(each, wanted) for each in _elements(node)]
        return self.library("List", *(declared or [self.either(items)]))

    def on_set_or_map_literal(self, node: Node, use: int) -> Expr:
        declared = self.type_arguments(self.child(node, "type_arguments"))
        item = self.either([self.value_of(each) for each in _elements(node)])
        if declared:
            return self.library("Set" if len(declared) == 1 else "Map", *declared)
        if self.child(node, "pair") or not _elements(node):
            return self.library("Map", self.part(item, "key"), self.part(item, "value"))
        return self.library("Set", item)

    def on_pair(self, node: Node, use: int) -> Expr:
        return self.library("MapEntry", *[self.value_of(each) for each in phrases(node)])

    def on_spread_element(self, node: Node, use: int) -> Expr:
        return self.element_of(self.inner_value(node))

    def on_record_literal(self, node: Node, use: int) -> Expr:
        fields = children_of_kind(node, "record_field")
        return self._record([(self.argument(each)[0], self.inner_value(each)) for each in fields])


def _is_wrapper(node: Node) -> bool:
    return node.type == "selector" and node.named_child_count > 0


def _uses(steps: Sequence[Node], last: int) -> list[int]:
    """A name is called if arguments follow it."""
    uses = [CALL if each.type == "argument_part" else VALUE for each in steps[1:]]
    return [*uses, last] if steps else []


def _elements(literal: Node) -> list[Phrase]:
    return [e for e in phrases(literal) if e[0].type not in ("type_arguments", "const_builtin")]
