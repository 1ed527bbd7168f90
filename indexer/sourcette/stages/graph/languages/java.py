"""Java, and the resolution that it shares with Kotlin."""

import re
from collections.abc import Sequence
from typing import ClassVar

from tree_sitter import Node

from sourcette.stages.graph.expressions import CALL, NOTHING, TYPE, UNKNOWN, Expr
from sourcette.stages.graph.facts import EVERYTHING, FILE, NAMESPACE, STATIC, TYPES, Import, dotted
from sourcette.stages.graph.parsing import rules
from sourcette.stages.graph.parsing.namespaces import NamespaceExtractor
from sourcette.stages.graph.parsing.walker import Kind, Rule, all_ruled, has_token, parts, skip
from sourcette.stages.graph.resolving.names import Target
from sourcette.stages.graph.resolving.namespaces import NamespaceResolver
from sourcette.stages.graph.resolving.values import Value

_FROM_FIRST_TYPE = re.compile(r"\.[A-Z].*")
_method = rules.function(returns="type", type_parameters="type_parameters")


def _type(kind: str) -> Rule:
    return rules.type_definition(kind, type_parameters="type_parameters")


class JvmExtractor(NamespaceExtractor):
    """What Java and Kotlin have in common."""

    overloads = True

    def import_name(self, node: Node, written: Node | None, alias: Node | None = None) -> Expr:
        if written is None:
            return NOTHING
        name = re.sub(r"[\s`]", "", self.text(written))
        if b"*" in self.source[written.end_byte : node.end_byte]:
            return self.add_import(written, name, EVERYTHING)
        taken = self.add_import(written, name)
        self.bind(self.text(alias) or name.rpartition(".")[2], taken)
        self.note_import(self.child(written, -1) or written, taken)
        return NOTHING

    def on_class_body(self, node: Node, use: int) -> Expr:
        """The members of a class that has no name are local, and its `this` is unknown."""
        if self.scope.shared:
            return self.descend(node)
        outer = self.enter_block()
        self.scope.this = UNKNOWN
        self.descend(node)
        self.scope = outer
        return NOTHING


class Extraction(JvmExtractor):
    grammar = "tree_sitter_java.language"
    methods_apart = True
    decorator_kinds = ("annotation", "marker_annotation")
    contextual = ("lambda_expression",)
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
        **all_ruled(_method, "compact_constructor_declaration annotation_type_element_declaration"),
        **all_ruled(rules.bases, "superclass"),
        **all_ruled(
            rules.block,
            "block constructor_body for_statement catch_clause try_with_resources_statement"
            " switch_block",
        ),
        **all_ruled(rules.literal("boolean"), "true false"),
        **all_ruled(skip, "break_statement continue_statement module_declaration"),
        "package_declaration": rules.namespace(-1),
        "enum_declaration": _type("enum"),
        "enum_constant": rules.enum_member(),
        "identifier": rules.name,
        "this": rules.this,
        "super": rules.super_,
        "null_literal": rules.nothing,
        "string_literal": rules.literal("String"),
        "decimal_integer_literal": rules.literal("int"),
        "field_access": rules.member("object", "field"),
        "scoped_type_identifier": rules.member(0, -1),
        "scoped_identifier": rules.member("scope", "name"),
        "generic_type": rules.generic(0, Kind("type_arguments")),
        "array_type": rules.container_type("_array_", "element"),
        "wildcard": rules.as_type(-1),
        "type_bound": rules.intersection_type,
        "catch_type": rules.union_type,
        "method_invocation": rules.method_call("object", "name", "arguments", "type_arguments"),
        "object_creation_expression": rules.construct("type", "arguments"),
        "cast_expression": rules.cast("type", "value"),
        "array_access": rules.subscript("array"),
        "parenthesized_expression": rules.through(),
        "binary_expression": rules.binary,
        "ternary_expression": rules.conditional("condition", "consequence", "alternative"),
        "lambda_expression": rules.lambda_(),
        "return_statement": rules.returned,
        "labeled_statement": rules.only(-1),
        "element_value_pair": rules.only("value"),
        "enhanced_for_statement": rules.for_each("name", "value", "type"),
        "catch_formal_parameter": rules.variable("name", "catch_type"),
        "type_pattern": rules.variable(-1, 0),
        "resource": rules.variable("name", "type", "value"),
    }

    def is_exported(self, position: int, modifiers: Sequence[str]) -> bool:
        in_interface = self.kind_at(self.definitions[position].parent) == "interface"
        return in_interface or super().is_exported(position, modifiers)

    def on_import_declaration(self, node: Node, use: int) -> Expr:
        return self.import_name(node, self.child(node, 0))

    def on_type_identifier(self, node: Node, use: int) -> Expr:
        return UNKNOWN if self.text(node) == "var" else self.use_name(node, max(use, TYPE))

    def on_integral_type(self, node: Node, use: int) -> Expr:
        return self.library(self.text(node))

    on_floating_point_type = on_boolean_type = on_integral_type

    def on_super_interfaces(self, node: Node, use: int) -> Expr:
        return rules.bases(self, node.named_children[-1], use)

    on_extends_interfaces = on_super_interfaces

    def on_annotation(self, node: Node, use: int) -> Expr:
        self.type(self.child(node, "name"))
        return self.visit(self.child(node, "arguments"))

    on_marker_annotation = on_annotation

    def on_field_declaration(self, node: Node, use: int) -> Expr:
        type, declarators = self.child(node, "type"), node.children_by_field_name("declarator")
        for each in declarators:
            self.variable(node, self.child(each, "name"), type, self.child(each, "value"))
        return self.visit(self.child(node, "modifiers"))

    on_constant_declaration = on_local_variable_declaration = on_field_declaration

    def on_formal_parameter(self, node: Node, use: int) -> Expr:
        self.visit(self.child(node, "modifiers"))
        name, type = self.child(node, "name"), self.child(node, "type")
        if self.scope.shared:  # A record's component.
            return self.variable(node, name, type)
        return self.parameter(name, self.type(type))

    def on_spread_parameter(self, node: Node, use: int) -> Expr:
        self.visit(self.child(node, "modifiers"))
        name = self.child(self.child(node, "variable_declarator"), "name")
        return self.parameter(name, self.type(self.child(node, -2)), collected="_array_")

    def on_instanceof_expression(self, node: Node, use: int) -> Expr:
        self.visit(self.child(node, "left"))
        self.visit(self.child(node, "pattern"))
        self.variable(node, self.child(node, "name"), self.child(node, "right"))
        return self.library("boolean")

    def on_method_reference(self, node: Node, use: int) -> Expr:
        holder = self.visit(self.child(node, 0))
        return holder if has_token(node, "new") else self.use_member(holder, parts(node)[-1], CALL)


class Resolution(NamespaceResolver):
    ecosystem = "jvm"
    implicit_this = True
    libraries = ("java.java",)
    has_overloads = True
    has_extensions = True

    def target(self, file: int, entry: Import) -> Target:
        name, whole = entry.specifier, entry.name == EVERYTHING
        if found := (whole and self.files_in(name)) or self.declaring(file, name):
            return found
        package = _FROM_FIRST_TYPE.sub("", name)
        if package == name and not whole:
            package = name.rpartition(".")[0] or name
        return [] if self.files_in(package) else package  # Generated code, if it is ours.

    def imported(self, file: int, entry: Import, use: int) -> Value | None:
        return self.find_path(file, entry.specifier, use)

    def outer(self, file: int, scope: int, name: str, use: int) -> Value | None:
        definitions = self.tree.unit(file).definitions
        if scope == FILE and definitions and definitions[0].kind == NAMESPACE:
            # From a named package, only other packages can be seen at the top.
            return self.find(file, name, use) if self.is_namespace(name) else None
        same_package = self.find(file, dotted(self.prefix(file, scope), name), use)
        return same_package or super().outer(file, scope, name, use)

    def suited(self, values: list[Value], use: int) -> list[Value]:
        """A Java call never means a field, though a Kotlin one may."""
        values = super().suited(values, use)
        if use == CALL and values and values[0].kind == "field":
            return [] if self.tree.path(values[0].file).endswith(".java") else values
        return values

    def call_operator(self, value: Value) -> Value | None:
        """A lambda stands for the one method of an interface."""
        if value.kind not in TYPES:
            return None
        unit = self.tree.unit(value.file)
        members = [unit.definitions[each] for each in unit.children.get(value.position, ())]
        names = {each.name for each in members if each.kind == "method" and not each.flags & STATIC}
        is_functional = value.kind == "interface" and len(names) == 1
        return self.member(value, names.pop(), CALL) if is_functional else None
