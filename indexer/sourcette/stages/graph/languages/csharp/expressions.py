"""C#'s names, expressions, patterns and queries."""

from typing import ClassVar

from tree_sitter import Node

from sourcette.stages.graph.expressions import (
    CALL,
    INDEXED,
    NOTHING,
    TYPE,
    UNKNOWN,
    VALUE,
    Expr,
)
from sourcette.stages.graph.facts import FILE
from sourcette.stages.graph.parsing import rules
from sourcette.stages.graph.parsing.nominal import NominalExtractor
from sourcette.stages.graph.parsing.walker import QUALIFIER, Kind, all_ruled, parts, skip

TYPE_OF = "type of"
"""A special expression: the type that a value is an instance of."""
_NAMES = ("identifier", "generic_name")


def with_arity(name: str, count: int) -> str:
    return f"{name}`{count}" if count else name


def last_child(node: Node) -> Node | None:
    """Return what ends a node, brackets aside. `this` and `base` are no named children."""
    rest = (each for each in reversed(node.children) if not each.is_extra and each.type != ")")
    return next(rest, None)


class ExpressionReader(NominalExtractor):
    grammar = "tree_sitter_c_sharp.language"
    boolean = "bool"
    name_kinds = ("identifier", "implicit_parameter")
    tuple_patterns = ("tuple_pattern", "parenthesized_variable_designation")
    contextual = (
        *("lambda_expression", "implicit_object_creation_expression", "declaration_expression"),
        *("collection_expression", "conditional_expression", "switch_expression"),
        "arrow_expression_clause",
    )
    branches = (
        *("if_statement", "for_statement", "foreach_statement", "while_statement"),
        *("do_statement", "catch_clause"),
    )
    decisions = ("switch_section", "switch_expression_arm", "conditional_expression")
    nests = ("switch_statement",)
    rules: ClassVar = {
        **all_ruled(rules.block, "for_statement catch_clause using_statement"),
        **all_ruled(rules.lambda_(returns="type"), "lambda_expression"),
        **all_ruled(rules.through(), "postfix_unary_expression checked_expression ref_expression"),
        **all_ruled(rules.through(-1), "prefix_unary_expression"),
        **all_ruled(rules.as_type("type"), "nullable_type ref_type scoped_type default_expression"),
        **all_ruled(rules.types, "type_pattern sizeof_expression explicit_interface_specifier"),
        **all_ruled(rules.literal("string"), "string_literal verbatim_string_literal"),
        **all_ruled(NominalExtractor.number, "integer_literal real_literal"),
        **all_ruled(skip, "implicit_type goto_statement type_parameter_constraints_clause"),
        **all_ruled(skip, "preproc_pragma preproc_region preproc_endregion preproc_nullable"),
        "anonymous_method_expression": rules.lambda_(body=Kind("block")),
        "raw_string_literal": rules.literal("string"),
        "interpolated_string_expression": rules.template("string"),
        "character_literal": rules.literal("char"),
        "boolean_literal": rules.literal("bool"),
        "null_literal": rules.nothing,
        "this": rules.this,
        "base": rules.super_,
        "array_type": rules.container_type("_array_`1", "type"),
        "cast_expression": rules.cast("type", "value"),
        "as_expression": rules.cast("right", "left"),
        "await_expression": rules.awaited,
        "throw_expression": NominalExtractor.leaves,
        "catch_declaration": rules.variable("name", "type"),
        "labeled_statement": rules.only(-1),
    }

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self._conditions: list[Expr] = []
        """The `a` of each `a?.b` that is being read."""

    def text(self, node: Node | None) -> str:
        return super().text(node).removeprefix("@")

    # Names

    def on_identifier(self, node: Node, use: int) -> Expr:
        return self.use_name(node, use, self.text(node))

    def on_generic_name(self, node: Node, use: int) -> Expr:
        return self.named(None, node, use)

    def named(self, holder: Expr | None, node: Node | None, use: int, suffix: str = "") -> Expr:
        """Record a name, with any type arguments. It is looked up with the suffix."""
        if node is None or (node.type == "identifier" and holder is not None and not suffix):
            return self.use_member(holder or UNKNOWN, node, use, self.text(node))
        word, listed = node, None
        if node.type == "generic_name":
            word, listed = node.children[0], node.children[-1]
        name = self.text(word)
        if holder is None and use == CALL:
            generic = self.use_name(word, use, name)
        else:
            count = sum(each.type in ("<", ",") for each in listed.children) if listed else 0
            wanted = with_arity(name + suffix, 0 if use == CALL else count)
            lookup = VALUE if use == QUALIFIER else use
            if holder is None:
                generic = self.global_name(wanted, self.scope.lookup, lookup)
            else:
                generic = self.member(holder, wanted, lookup)
            self.note(word, generic, name, min(use, TYPE))
        return self.applied(generic, [self.type(each) for each in parts(listed)])

    def on_predefined_type(self, node: Node, use: int) -> Expr:
        return self.library(self.text(node))

    def on_alias_qualified_name(self, node: Node, use: int) -> Expr:
        """`global::A`"""
        name = self.child(node, "name")
        return self.named(self.global_name("::", FILE), name, use)

    def on_member_access_expression(self, node: Node, use: int) -> Expr:
        holder = self.child(node, "expression") or self.child(node, "qualifier")
        name, written = self.child(node, "name"), self.text(holder) if holder else ""
        if use >= TYPE:
            receiver = self.visit(holder, QUALIFIER)
        elif holder and name and holder.type == "identifier" and self._may_be_type(written):
            # In `Color.Red`, whether `Color` is a property or its type depends on `Red`.
            member = self.text(name).partition("<")[0]
            receiver = self.global_name(f"{written}.{member}", self.scope.lookup)
            self.note(holder, receiver, written, VALUE)
        else:
            receiver = self.visit(holder)
        return self.named(receiver, name, use)

    on_qualified_name = on_member_access_expression

    def _may_be_type(self, name: str) -> bool:
        return name[:1].isupper() and not self.scope_of(name)

    def on_conditional_access_expression(self, node: Node, use: int) -> Expr:
        self._conditions.append(self.visit(self.child(node, "condition")))
        value = self.visit(self.child(node, -1), use)
        self._conditions.pop()
        return value

    def on_member_binding_expression(self, node: Node, use: int) -> Expr:
        receiver = self._conditions[-1] if self._conditions else UNKNOWN
        return self.named(receiver, self.child(node, "name"), use)

    def on_element_binding_expression(self, node: Node, use: int) -> Expr:
        self.descend(node)
        return self.part(self._conditions[-1] if self._conditions else UNKNOWN, INDEXED)

    def on_element_access_expression(self, node: Node, use: int) -> Expr:
        container, subscript = self.visit(self.child(node, "expression")), self.child(node, -1)
        self.visit(subscript)
        index = self.child(self.child(subscript, 0), 0)
        is_slice = index and index.type == "range_expression"
        return container if is_slice else self.part(container, INDEXED)

    def on_typeof_expression(self, node: Node, use: int) -> Expr:
        self.type(self.child(node, "type"))
        return self.library("Type")

    # Calls

    def on_invocation_expression(self, node: Node, use: int) -> Expr:
        callee, arguments = self.child(node, "function"), parts(self.child(node, "arguments"))
        if callee and callee.type == "identifier" and self.text(callee) == "nameof":
            self.arguments(UNKNOWN, arguments)
            return self.library("string")
        since = len(self.sites)
        return self.call(self.visit(callee, CALL), arguments, since)

    def argument(self, node: Node) -> tuple[str, Node | None]:
        return self.text(self.child(node, "name")), last_child(node)

    def on_argument(self, node: Node, use: int) -> Expr:
        return self.visit_expecting(last_child(node), self.expected(node))

    on_parenthesized_expression = on_arrow_expression_clause = on_expression_element = on_argument

    def on_return_statement(self, node: Node, use: int) -> Expr:
        value = self.returned(node.child(1) if node.child_count > 2 else None)
        if self.scope.function and node.child_count > 2:
            self.scope.function.results.append(value)
        return NOTHING

    def on_yield_statement(self, node: Node, use: int) -> Expr:
        returns = self.scope.function.returns if self.scope.function else UNKNOWN
        self.visit_expecting(self.child(node, 0), self.element_of(returns))
        return NOTHING

    def on_conditional_expression(self, node: Node, use: int) -> Expr:
        self.visit(self.child(node, "condition"))
        branches = self.child(node, "consequence"), self.child(node, "alternative")
        return self.either([self.visit_expecting(each, self.expected(node)) for each in branches])

    # New values

    def on_object_creation_expression(self, node: Node, use: int) -> Expr:
        made = self.visit_as(self.child(node, "type"), TYPE, CALL)
        value = self.constructed(made, *self.arguments(made, parts(self.child(node, "arguments"))))
        self.visit_expecting(self.child(node, "initializer"), value)
        return value

    def on_implicit_object_creation_expression(self, node: Node, use: int) -> Expr:
        """`new()` calls the type that is wanted, without naming it."""
        value = self.awaited(self.expected(node))  # An async method returns what its task holds.
        made = value and self.special(TYPE_OF, value)
        self.note(node, made, "", CALL)
        self.arguments(made, parts(self.child(node, "argument_list")))
        self.visit_expecting(self.child(node, "initializer_expression"), value)
        return value

    def on_initializer_expression(self, node: Node, use: int) -> Expr:
        """The names on the left are members of the new object. Returns the first item."""
        made, items = self.expected(node), []
        for each in parts(node):
            left = self.child(each, "left") if each.type == "assignment_expression" else None
            if left is None:
                items.append(self.visit_expecting(each, self.element_of(made)))
                continue
            if left.type == "identifier":
                wanted = self.named(made, left, VALUE)
            else:
                wanted = self.descend(left) or self.part(made, INDEXED)
            self.visit_expecting(self.child(each, "right"), wanted)
        return self.either(items[:3]) if items else UNKNOWN

    def on_array_creation_expression(self, node: Node, use: int) -> Expr:
        array = self.type(self.child(node, "type"))
        self.visit_expecting(self.child(node, "initializer_expression"), array)
        return array

    def on_array_rank_specifier(self, node: Node, use: int) -> Expr:
        return self.descend(node, VALUE)

    def on_implicit_array_creation_expression(self, node: Node, use: int) -> Expr:
        return self.library("_array_`1", self.visit(self.child(node, "initializer_expression")))

    def on_collection_expression(self, node: Node, use: int) -> Expr:
        wanted = self.awaited(self.expected(node))
        for each in parts(node):
            self.visit_expecting(self.child(each, 0), self.element_of(wanted))
        return UNKNOWN

    def on_with_expression(self, node: Node, use: int) -> Expr:
        record = self.visit(node.child(0))
        for each in parts(node):
            if each.type == "with_initializer":
                self.visit_expecting(last_child(each), self.named(record, each.child(0), VALUE))
        return record

    def on_anonymous_object_creation_expression(self, node: Node, use: int) -> Expr:
        members, name = {}, ""
        for each in parts(node):
            if each.next_sibling and each.next_sibling.type == "=":
                name = self.text(each)
            else:
                members[name or self._implied_name(each)] = self.content(self.visit(each))
                name = ""
        return self.record(members)

    def _implied_name(self, value: Node | None) -> str:
        if value and value.type == "member_access_expression":
            value = self.child(value, "name")
        return self.text(value) if value and value.type == "identifier" else ""

    def on_tuple_expression(self, node: Node, use: int) -> Expr:
        pairs = [self.argument(each) for each in parts(node)]
        names = [keyword or self._implied_name(value) for keyword, value in pairs]
        return self._tuple(names, [self.content(self.visit(value)) for _, value in pairs])

    def on_tuple_type(self, node: Node, use: int) -> Expr:
        names = [self.text(self.child(each, "name")) for each in parts(node)]
        return self._tuple(names, [self.type(self.child(each, "type")) for each in parts(node)])

    def _tuple(self, names: list[str], items: list[Expr]) -> Expr:
        members = {f"Item{number}": item for number, item in enumerate(items, 1)}
        members |= {name: item for name, item in zip(names, items, strict=True) if name}
        return self.all_of((self.tuple_of(items), self.record(members)))

    # Variables

    def on_assignment_expression(self, node: Node, use: int) -> Expr:
        left, right = self.child(node, "left"), self.child(node, "right")
        if left and left.type in ("declaration_expression", "tuple_expression"):
            self._deconstruct(left, self.visit(right))
            return UNKNOWN
        assigned = self.visit(left)
        self.visit_expecting(right, assigned)
        return assigned

    def _deconstruct(self, target: Node | None, value: Expr) -> None:
        if target and target.type == "tuple_expression":
            for index, each in enumerate(parts(target)):
                self._deconstruct(last_child(each), self.part(value, str(index)))
        else:
            self.visit_expecting(target, value)

    def on_declaration_expression(self, node: Node, use: int) -> Expr:
        """`out var x` and `is var x` take the type that is expected of them."""
        declared = self.type(self.child(node, "type"))
        if names := self.child(node, -1):
            self.bind_pattern(names, declared or self.expected(node))
        return declared

    on_declaration_pattern = on_declaration_expression

    def on_foreach_statement(self, node: Node, use: int) -> Expr:
        names, type = self.child(node, "left"), self.child(node, "type")
        element = self.element_of(self.visit(self.child(node, "right")))
        outer = self.enter_block()
        if names and names.type in ("identifier", "tuple_pattern"):
            self.bind_pattern(names, self.type(type) or element)
        else:
            self._deconstruct(names, element)
        self.visit(self.child(node, "body"))
        self.scope = outer
        return NOTHING

    # Patterns, each of which is expected to be the value that it tests

    def on_is_expression(self, node: Node, use: int) -> Expr:
        self.visit(self.child(node, "left"))
        self._type_or_constant(self.child(node, "right"))
        return self.library("bool")

    def on_constant_pattern(self, node: Node, use: int) -> Expr:
        return self._type_or_constant(self.child(node, 0))

    def _type_or_constant(self, node: Node | None) -> Expr:
        """The grammar cannot tell them apart. A type comes first."""
        name = self.text(node) if node and node.type == "identifier" else ""
        if node is None or not name or self.scope_of(name):
            return self.visit(
                node, VALUE if node and node.type.endswith("expression") else QUALIFIER
            )
        meant = self.global_name(f"{name}.", self.scope.lookup)
        self.note(node, meant, name, TYPE)
        return meant

    def on_is_pattern_expression(self, node: Node, use: int) -> Expr:
        self.visit_expecting(
            self.child(node, "pattern"), self.visit(self.child(node, "expression"))
        )
        return self.library("bool")

    def on_negated_pattern(self, node: Node, use: int) -> Expr:
        for each in parts(node):
            self.visit_expecting(each, self.expected(node))
        return UNKNOWN

    on_or_pattern = on_and_pattern = on_parenthesized_pattern = on_negated_pattern

    def on_list_pattern(self, node: Node, use: int) -> Expr:
        for each in parts(node):
            self.visit_expecting(each, self.element_of(self.expected(node)))
        return UNKNOWN

    def on_recursive_pattern(self, node: Node, use: int) -> Expr:
        tested = self.type(self.child(node, "type")) or self.expected(node)
        for each in parts(self.child(node, "property_pattern_clause")):
            member = self._member_path(tested, self.child(each, -2))
            self.visit_expecting(self.child(each, -1), member)
        for index, each in enumerate(parts(self.child(node, "positional_pattern_clause"))):
            self.visit_expecting(self.child(each, -1), self.part(tested, str(index)))
        if name := self.child(node, "name"):
            self.declare(name, tested)
        return UNKNOWN

    def _member_path(self, holder: Expr, path: Node | None) -> Expr:
        if path and path.type == "member_access_expression":
            holder = self._member_path(holder, self.child(path, "expression"))
            path = self.child(path, "name")
        return self.named(holder, path, VALUE) if path and path.type in _NAMES else UNKNOWN

    def on_switch_expression(self, node: Node, use: int) -> Expr:
        subject, values = self.visit(node.child(0)), []
        for arm in parts(node):
            if arm.type == "switch_expression_arm" and (result := last_child(arm)):
                self.expect(result, self.expected(node))
                values.append(self.visit_expecting(arm, subject))
        return self.either(values)

    def on_switch_expression_arm(self, node: Node, use: int) -> Expr:
        outer, pattern, result = self.enter_block(), self.child(node, 0), last_child(node)
        self.visit_expecting(pattern, self.expected(node))
        self.visit_rest(node, pattern, result)
        value = self.visit(result)
        self.scope = outer
        return value

    def on_switch_statement(self, node: Node, use: int) -> Expr:
        subject, outer = self.visit(self.child(node, "value")), self.enter_block()
        for section in parts(self.child(node, "body")):
            if (pattern := self.child(section, 0)) and pattern.type.endswith("pattern"):
                self.expect(pattern, subject)
            self.visit(section)
        self.scope = outer
        return NOTHING

    def on_switch_section(self, node: Node, use: int) -> Expr:
        """What its statements declare reaches the later sections, but not what a pattern does."""
        switch = self.enter_block()
        self.descend(node)
        for statement in parts(node):
            for each in parts(self.child(statement, "variable_declaration")):
                name = self.text(self.child(each, "name"))
                if statement.type == "local_declaration_statement" and name in self.scope.names:
                    switch.names[name] = self.scope.names[name]
        self.scope = switch
        return NOTHING

    # Queries

    def on_query_expression(self, node: Node, use: int) -> Expr:
        outer, item = self.enter_block(), UNKNOWN
        for clause in parts(node):
            if clause.type == "identifier":  # After `into`.
                self.declare(clause, item)
            elif clause.type in ("select_clause", "group_clause"):
                item = self.content(self.visit(self.child(clause, 0)))
                if clause.type == "group_clause":
                    item = self.library("IGrouping`2", self.visit(self.child(clause, 1)), item)
            else:
                self.visit(clause)
        self.scope = outer
        return self.library("IEnumerable`1", item)

    def on_from_clause(self, node: Node, use: int) -> Expr:
        name, type = self.child(node, "name"), self.child(node, "type")
        source = name and name.next_named_sibling
        given, into = self.visit(source), self.child(node, "join_into_clause")
        value = self.type(type) or (given if node.type == "let_clause" else self.element_of(given))
        self.set_local(self.text(name), value)
        self.visit_rest(node, name, type, source, into)
        if into:
            self.set_local(self.text(self.child(into, 0)), self.library("IEnumerable`1", value))
        return UNKNOWN

    on_join_clause = on_let_clause = on_from_clause
