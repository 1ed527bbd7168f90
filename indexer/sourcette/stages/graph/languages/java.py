"""Java. It resolves together with Kotlin, in `jvm`.

An anonymous class with members is named like `<anonymous Runnable>`. A record's accessor, and a
getter or setter that Lombok generates, refers to the field.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import ClassVar

from tree_sitter import Node

from sourcette.stages.graph.expressions import CALL, NOTHING, TYPE, UNKNOWN, VALUE, Expr
from sourcette.stages.graph.facts import STATIC
from sourcette.stages.graph.languages.jvm.extraction import JvmExtractor, accessor_names
from sourcette.stages.graph.languages.jvm.resolution import Resolution
from sourcette.stages.graph.parsing import rules
from sourcette.stages.graph.parsing.scopes import Function
from sourcette.stages.graph.parsing.walker import Kind, Rule, all_ruled, has_token, parts, skip

__all__ = ["Extraction", "Resolution"]

_LOMBOK = re.compile(r'"@(?:lombok\.)?(?:Data|Value|Getter|Setter)\b')
_MODIFIERS = Kind("modifiers")
_OF_OBJECT = ("equals", "hashCode", "toString")
_PATTERNS = ("instanceof_expression", "record_pattern_component")
_PLAIN_STATEMENTS = ("expression_statement", "local_variable_declaration")
"""A branch that ends in anything else is taken to leave, as with `return`."""
_method = rules.function(returns="type", type_parameters="type_parameters")


def _type(kind: str) -> Rule:
    return rules.type_definition(kind, type_parameters="type_parameters")


class Extraction(JvmExtractor):
    grammar = "tree_sitter_java.language"
    methods_apart = True
    decorator_kinds = ("annotation", "marker_annotation")
    contextual = ("lambda_expression", "method_reference")
    branches = (
        *("if_statement", "for_statement", "enhanced_for_statement", "while_statement"),
        *("do_statement", "catch_clause"),
    )
    decisions = ("switch_label", "ternary_expression")
    nests = ("switch_expression",)
    rules: ClassVar = {
        **all_ruled(_type("class"), "class_declaration record_declaration"),
        **all_ruled(_type("interface"), "interface_declaration annotation_type_declaration"),
        **all_ruled(_method, "method_declaration constructor_declaration"),
        "annotation_type_element_declaration": _method,
        **all_ruled(
            rules.block,
            "block constructor_body for_statement catch_clause try_with_resources_statement",
        ),
        **all_ruled(rules.literal("boolean"), "true false"),
        **all_ruled(
            JvmExtractor.number,
            "decimal_integer_literal hex_integer_literal octal_integer_literal"
            " binary_integer_literal decimal_floating_point_literal",
        ),
        **all_ruled(skip, "break_statement continue_statement requires_module_directive"),
        **all_ruled(skip, "exports_module_directive opens_module_directive"),
        **all_ruled(rules.through(), "parenthesized_expression update_expression"),
        **all_ruled(rules.variable(-1, -2), "type_pattern record_pattern_component"),
        "package_declaration": rules.namespace(-1),
        "module_declaration": rules.only("body"),
        "enum_declaration": _type("enum"),
        "superclass": rules.bases,
        "identifier": rules.name,
        "this": rules.this,
        "super": rules.super_,
        "null_literal": rules.nothing,
        "string_literal": rules.literal("String"),
        "character_literal": rules.literal("char"),
        "scoped_type_identifier": rules.member(0, -1),
        "scoped_identifier": rules.member("scope", "name"),
        "generic_type": rules.generic(0, Kind("type_arguments")),
        "class_literal": rules.container_type("Class", 0),
        "type_bound": rules.intersection_type,
        "cast_expression": rules.cast("type", "value"),
        "array_access": rules.subscript("array"),
        "unary_expression": rules.through("operand"),
        "lambda_expression": rules.lambda_(),
        "return_statement": rules.returned,
        "labeled_statement": rules.only(-1),
        "enhanced_for_statement": rules.for_each("name", "value", "type"),
        "catch_formal_parameter": rules.variable("name", "catch_type"),
        "catch_type": rules.union_type,
        "resource": rules.variable("name", "type", "value"),
    }

    def is_exported(self, position: int, modifiers: Sequence[str]) -> bool:
        in_interface = self.kind_at(self.definitions[position].parent) == "interface"
        if in_interface:
            return "private" not in modifiers
        return super().is_exported(position, modifiers)

    def on_import_declaration(self, node: Node, use: int) -> Expr:
        return self.import_name(node, self.child(node, 0))

    # Types

    def on_type_identifier(self, node: Node, use: int) -> Expr:
        return UNKNOWN if self.text(node) == "var" else self.use_name(node, max(use, TYPE))

    def on_integral_type(self, node: Node, use: int) -> Expr:
        return self.library(self.text(node))

    on_floating_point_type = on_boolean_type = on_integral_type

    def on_annotated_type(self, node: Node, use: int) -> Expr:
        return [self.visit(each, use) for each in parts(node)][-1]

    def on_wildcard(self, node: Node, use: int) -> Expr:
        bounds = [self.visit(each, TYPE) for each in parts(node) if each.type != "super"]
        return bounds[-1] if bounds else UNKNOWN

    def on_array_type(self, node: Node, use: int) -> Expr:
        return self._array_of(self.type(self.child(node, "element")), node)

    def _array_of(self, element: Expr, node: Node) -> Expr:
        """Wrap a type once for each pair of brackets among a node's dimensions."""
        for each in node.children_by_field_name("dimensions"):
            for _ in range(sum(token.type == "[" for token in each.children)):
                element = self.library("_array_", element)
        return element

    def on_super_interfaces(self, node: Node, use: int) -> Expr:
        return rules.bases(self, node.named_children[-1], use)

    on_extends_interfaces = on_super_interfaces

    def on_annotation(self, node: Node, use: int) -> Expr:
        annotation = self.type(self.child(node, "name"))
        for each in parts(self.child(node, "arguments")):
            if each.type == "element_value_pair":
                self.use_member(annotation, self.child(each, "key"), CALL)
                self.visit(self.child(each, "value"))
            else:
                self.visit(each)
        return UNKNOWN

    on_marker_annotation = on_annotation

    # Declarations

    def on_interface_body(self, node: Node, use: int) -> Expr:
        """A lambda stands for an interface's one abstract method."""
        abstract = []
        for each in parts(node):
            position = len(self.definitions)
            self.visit(each)
            is_abstract = each.type == "method_declaration" and not self.child(each, "body")
            if is_abstract and self.text(self.child(each, "name")) not in _OF_OBJECT:
                abstract.append(position)
        if len(abstract) == 1 and abstract[0] < len(self.definitions):
            self.make_functional(abstract[0])
        return NOTHING

    def on_enum_constant(self, node: Node, use: int) -> Expr:
        outer, name, body = self.scope, self.child(node, "name"), self.child(node, "body")
        if name is None:
            return self.descend(node)
        position = self.define(node, "field", name, name.next_sibling)
        self.definitions[position].type = enum = self.instance(outer.this)
        self.definitions[position].flags |= STATIC
        self.rows[position].exported = self.rows[outer.position].exported
        self.visit(self.child(node, _MODIFIERS))
        self.arguments(outer.this, parts(self.child(node, "arguments")))
        if body:
            self._anonymous_class(node, body, self.rows[outer.position].name, enum)
        self.scope = outer
        return NOTHING

    def _anonymous_class(self, node: Node, body: Node, base_name: str, base: Expr) -> Expr:
        outer = self.scope
        position = self.define_anonymous(node, body, base_name)
        self.definitions[position].bases = [base]
        self.descend(body)
        self.scope = outer
        return self.instance(self.definition(position))

    def on_field_declaration(self, node: Node, use: int) -> Expr:
        type = self.child(node, "type")
        self.visit(self.child(node, _MODIFIERS))
        for each in node.children_by_field_name("declarator"):
            name, position = self.child(each, "name"), len(self.definitions)
            held = self.variable(node, name, type, self.child(each, "value"))
            array = self._array_of(held, each)  # As in `int values[]`.
            if self.scope.shared and position < len(self.definitions):
                self.definitions[position].type = array
                self.hide_captured(position)
                self._add_lombok_accessors(position)
            elif array != held:
                self.set_local(self.text(name), array)
        return NOTHING

    on_constant_declaration = on_local_variable_declaration = on_field_declaration

    def _add_lombok_accessors(self, position: int) -> None:
        field = self.definitions[position]
        annotated = (self.rows[position], self.rows[field.parent])
        if b"lombok" in self.source and any(_LOMBOK.search(r.decorators or "") for r in annotated):
            getter, setter = accessor_names(field.name)
            for method in (getter, setter, f"is{setter[3:]}"):
                self.add_accessor(method, position)

    def on_formal_parameters(self, node: Node, use: int) -> Expr:
        """Only a record's components are visited here. Each is a field with an accessor."""
        if not self.scope.shared:
            return self.descend(node)
        constructor = Function()
        for each in parts(node):
            self.visit(self.child(each, _MODIFIERS))
            is_spread = each.type == "spread_parameter"
            name = self.child(self.child(each, "variable_declarator") or each, "name")
            if name is None:
                continue
            type = self.type(self.child(each, -2) if is_spread else self.child(each, "type"))
            held = self.library("_array_", type) if is_spread else type
            position = self.add_variable(each, "field", name, held)
            self.rows[position].exported = self.rows[self.scope.position].exported
            self.add_accessor(self.text(name), position)
            constructor.parameters.append(self.text(name))
            constructor.parameter_types.append(type)
            constructor.required += not is_spread
            constructor.variadic = is_spread
        if self.kind_at(self.scope.position) == "class":
            self.primary_constructor(self.scope.position, constructor)
        return NOTHING

    def on_compact_constructor_declaration(self, node: Node, use: int) -> Expr:
        """The record's components are its parameters."""
        if self.scope is self.top:  # A syntax error has cut it loose from its record.
            return self.descend(node)
        outer, record = self.scope, self.definitions[self.scope.position]
        self.scope = replace(outer, parent=outer, names={})
        for name, type in zip(record.parameters, record.parameter_types, strict=True):
            self.set_local(name, type)
        _method(self, node, use)
        self.scope = outer
        return NOTHING

    def on_formal_parameter(self, node: Node, use: int) -> Expr:
        self.visit(self.child(node, _MODIFIERS))
        type = self._array_of(self.type(self.child(node, "type")), node)
        return self.parameter(self.child(node, "name"), type)

    def on_spread_parameter(self, node: Node, use: int) -> Expr:
        self.visit(self.child(node, _MODIFIERS))
        name = self.child(self.child(node, "variable_declarator"), "name")
        return self.parameter(name, self.type(self.child(node, -2)), collected="_array_")

    # Expressions

    def on_field_access(self, node: Node, use: int) -> Expr:
        holder, field = self.visit(self.child(node, "object")), self.child(node, "field")
        if field and field.type == "this":  # `Outer.this`
            return self.instance(holder)
        return self.use_member(holder, field, VALUE)

    def on_method_invocation(self, node: Node, use: int) -> Expr:
        holder, name = self.child(node, "object"), self.child(node, "name")
        if holder is None:
            since, method = len(self.sites), self.visit(name, CALL)
        else:
            receiver = self.visit(holder)
            if (after := holder.next_named_sibling) and after.type == "super":
                is_outer_class = self._encloses(self.text(holder))
                receiver = self.super_of(receiver) if is_outer_class else self.instance(receiver)
            since, method = len(self.sites), self.use_member(receiver, name, CALL)
        if types := self.child(node, Kind("type_arguments")):
            method = self.applied(method, [self.type(each) for each in parts(types)])
        return self.call(method, parts(self.child(node, "arguments")), since)

    def _encloses(self, name: str) -> bool:
        position = self.scope.position
        while position >= 0 and self.definitions[position].name != name:
            position = self.definitions[position].parent
        return position >= 0

    def on_explicit_constructor_invocation(self, node: Node, use: int) -> Expr:
        """`this(...)` and `super(...)` name nothing, but their parameters type lambdas."""
        type, position = self.scope.this, self.this_position()
        constructor = self.child(node, "constructor")
        if constructor and constructor.type == "super" and position is not None:
            base = next(iter(self.definitions[position].bases), UNKNOWN)
            type = base and self.table[base][2]
        self.visit(self.child(node, "object"))
        self.arguments(type, parts(self.child(node, "arguments")))
        return NOTHING

    def on_object_creation_expression(self, node: Node, use: int) -> Expr:
        named, given = self.child(node, "type"), self.child(node, "arguments")
        first, body = self.child(node, 0), self.child(node, "class_body")
        if first and first != named and node.child(0) == first:  # `outer.new Inner()`
            inner = self.child(named, 0) if named and named.type == "generic_type" else named
            made = self.use_member(self.visit(first), inner, TYPE)
        else:
            made, first = self.visit_as(named, TYPE, CALL), None
        value = self.constructed(made, *self.arguments(made, parts(given)))
        self.visit_rest(node, named, given, body, first)
        if body is None or not parts(body):
            return value
        return self._anonymous_class(node, body, self.text(named).partition("<")[0], value)

    def on_array_creation_expression(self, node: Node, use: int) -> Expr:
        type = self.child(node, "type")
        self.visit_rest(node, type)
        return self._array_of(self.type(type), node)

    def on_assignment_expression(self, node: Node, use: int) -> Expr:
        assigned = self.visit(self.child(node, "left"))
        self.visit_expecting(self.child(node, "right"), assigned)
        return assigned

    def on_ternary_expression(self, node: Node, use: int) -> Expr:
        self.visit(self.child(node, "condition"))
        branches = self.child(node, "consequence"), self.child(node, "alternative")
        return self.either([self.visit_expecting(each, self.expected(node)) for each in branches])

    def on_if_statement(self, node: Node, use: int) -> Expr:
        """A pattern's variable exists only where it has matched. Elsewhere it may be a field."""
        test, outer = self.child(node, "condition"), self.enter_block()
        self.visit(test)
        matched = self.scope.names
        negated = set(self._negated_variables(test)) if test and matched else set()
        surviving: dict[str, Expr] = {}
        for key, is_else in (("consequence", False), ("alternative", True)):
            seen = {name: each for name, each in matched.items() if (name in negated) == is_else}
            self.scope.names = dict(seen)
            self.visit(branch := self.child(node, key))
            last = self.child(branch, -1) if branch and branch.type == "block" else branch
            if last and last.type not in _PLAIN_STATEMENTS:
                surviving |= {name: each for name, each in matched.items() if name not in seen}
        self.scope = outer
        outer.names.update(surviving)
        return NOTHING

    def _negated_variables(self, test: Node, is_negated: bool = False) -> Iterator[str]:
        """Yield the variables of the patterns that have matched if a condition is false."""
        if is_negated and test.type in _PATTERNS:
            yield self.text(self.child(test, -1))
        is_negated ^= test.type == "unary_expression" and has_token(test, "!")
        for each in parts(test):
            yield from self._negated_variables(each, is_negated)

    def on_instanceof_expression(self, node: Node, use: int) -> Expr:
        self.visit(self.child(node, "left"))
        self.visit(self.child(node, "pattern"))
        self.variable(node, self.child(node, "name"), self.child(node, "right"))
        return self.library("boolean")

    def on_record_pattern(self, node: Node, use: int) -> Expr:
        record = self.type(self.child(node, 0))
        for index, each in enumerate(parts(self.child(node, "record_pattern_body"))):
            if self.text(self.child(each, 0)) == "var":
                self.set_local(self.text(self.child(each, -1)), self.part(record, str(index)))
            else:
                self.visit(each)
        return UNKNOWN

    def on_switch_expression(self, node: Node, use: int) -> Expr:
        subject = self.visit(self.child(node, "condition"))
        outer, values = self.enter_block(), []
        for group in parts(self.child(node, "body")):
            around = self.enter_block() if group.type == "switch_rule" else self.scope
            for each in parts(group):
                if each.type == "switch_label":
                    self.visit_expecting(each, subject)
                elif group.type == "switch_rule" and each.type == "expression_statement":
                    values.append(self.visit(self.child(each, 0)))
                else:
                    self.visit(each)
            self.scope = around
        self.scope = outer
        return self.either(values) if values else UNKNOWN

    def on_switch_label(self, node: Node, use: int) -> Expr:
        """A plain name here is a constant of the subject's enum, if it has one."""
        for each in parts(node):
            name = self.text(each)
            if each.type != "identifier" or self.scope_of(name):
                self.visit(each)
            else:
                constant = self.global_name(name, self.scope.lookup, VALUE, [self.expected(node)])
                self.note(each, constant, name, VALUE)
        return UNKNOWN

    def on_method_reference(self, node: Node, use: int) -> Expr:
        if has_token(node, "new"):
            return self.function_type(self.instance(self.visit_as(self.child(node, 0), TYPE, CALL)))
        holder = self.visit(self.child(node, 0))
        self.visit(self.child(node, Kind("type_arguments")))
        since = len(self.sites)
        return self.as_value(self.use_member(holder, self.child(node, -1), CALL), node, since)
