"""C#: namespaces span files, and so can a type."""

import re
from collections.abc import Iterator
from typing import ClassVar

from tree_sitter import Node

from sourcette.stages.graph.expressions import NOTHING, TYPE, UNKNOWN, VALUE, Expr
from sourcette.stages.graph.facts import EVERYTHING, EXTENSION, FILE, Import, dotted
from sourcette.stages.graph.manifests.dotnet import is_standard
from sourcette.stages.graph.parsing import rules
from sourcette.stages.graph.parsing.extractor import Export
from sourcette.stages.graph.parsing.namespaces import NamespaceExtractor, enclosing
from sourcette.stages.graph.parsing.walker import QUALIFIER, Rule, all_ruled, parts, skip
from sourcette.stages.graph.paths import upwards
from sourcette.stages.graph.resolving.names import Target, remembered
from sourcette.stages.graph.resolving.namespaces import NamespaceResolver
from sourcette.stages.graph.resolving.values import Value


def _type(kind: str) -> Rule:
    return rules.type_definition(kind, type_parameters="type_parameter_list")


def _function(returns: str | None) -> Rule:
    return rules.function(returns=returns, type_parameters="type_parameters")


class Extraction(NamespaceExtractor):
    grammar = "tree_sitter_c_sharp.language"
    overloads = True
    name_kinds = ("identifier", "implicit_parameter")
    tuple_patterns = ("tuple_pattern", "parenthesized_variable_designation")
    decorator_kinds = ("attribute",)
    contextual = ("lambda_expression", "implicit_object_creation_expression")
    branches = (
        *("if_statement", "for_statement", "foreach_statement", "while_statement"),
        *("do_statement", "catch_clause"),
    )
    decisions = ("switch_section", "switch_expression_arm", "conditional_expression")
    nests = ("switch_statement",)
    rules: ClassVar = {
        **all_ruled(_type("class"), "class_declaration record_declaration"),
        **all_ruled(rules.block, "block for_statement catch_clause using_statement switch_section"),
        **all_ruled(rules.block, "switch_expression_arm query_expression accessor_declaration"),
        **all_ruled(rules.lambda_(returns="type"), "lambda_expression anonymous_method_expression"),
        **all_ruled(rules.lambda_(returns="type"), "operator_declaration indexer_declaration"),
        **all_ruled(rules.lambda_(returns="type"), "conversion_operator_declaration"),
        **all_ruled(rules.variable("name", "type"), "declaration_pattern declaration_expression"),
        **all_ruled(rules.variable("name", "type"), "catch_declaration from_clause"),
        **all_ruled(rules.through(), "parenthesized_expression postfix_unary_expression"),
        **all_ruled(rules.through(), "arrow_expression_clause"),
        **all_ruled(rules.as_type("type"), "nullable_type ref_type tuple_element"),
        **all_ruled(rules.types, "typeof_expression type_parameter_constraint type_pattern"),
        **all_ruled(rules.template("string"), "string_literal interpolated_string_expression"),
        **all_ruled(skip, "implicit_type goto_statement"),
        "namespace_declaration": rules.namespace("name", "body"),
        "file_scoped_namespace_declaration": rules.namespace("name"),
        "struct_declaration": _type("struct"),
        "interface_declaration": _type("interface"),
        "enum_declaration": _type("enum"),
        "enum_member_declaration": rules.enum_member(),
        "method_declaration": _function("returns"),
        "local_function_statement": _function("type"),
        "constructor_declaration": _function(None),
        "identifier": rules.name,
        "this": rules.this,
        "base": rules.super_,
        "null_literal": rules.nothing,
        "integer_literal": rules.literal("int"),
        "boolean_literal": rules.literal("bool"),
        "generic_name": rules.generic(0, "type_argument_list"),
        "array_type": rules.container_type("_array_", "type"),
        "tuple_type": rules.tuple_of,
        "invocation_expression": rules.call("function", "arguments"),
        "object_creation_expression": rules.construct("type", "arguments"),
        "cast_expression": rules.cast("type", "value"),
        "as_expression": rules.cast("right", "left"),
        "element_access_expression": rules.subscript("expression"),
        "await_expression": rules.awaited,
        "binary_expression": rules.binary,
        "conditional_expression": rules.conditional("condition", "consequence", "alternative"),
        "return_statement": rules.returned,
        "foreach_statement": rules.for_each("left", "right", "type"),
        "labeled_statement": rules.only(-1),
        "attribute_argument": rules.only(-1),
        "subpattern": rules.only(-1),
        "argument": rules.through(-1),
    }

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self._conditions: list[Expr] = []
        """The `a` of each `a?.b` that is being read."""

    def on_using_directive(self, node: Node, use: int) -> Expr:
        name = re.sub(r"\s|^global::|<.*", "", self.text(self.child(node, -1)))
        words = {each.type for each in node.children}
        form = " ".join(sorted(words & {"global", "static"}))
        if alias := self.text(self.child(node, "name")):
            self.bind(alias, self.add_import(node, name, form=form))
        else:
            self.add_import(node, name, EVERYTHING, form)
        return NOTHING

    def exports(self) -> Iterator[Export]:
        yield from super().exports()
        if any("global" in entry.form for entry in self.imports):
            yield "global usings", FILE, "file"

    def on_predefined_type(self, node: Node, use: int) -> Expr:
        return self.library(self.text(node))

    def on_member_access_expression(self, node: Node, use: int) -> Expr:
        holder = self.child(node, "expression") or self.child(node, "qualifier")
        receiver = self.visit(holder, QUALIFIER if use >= TYPE else VALUE)
        return self._member(receiver, self.child(node, "name"), use)

    on_qualified_name = on_member_access_expression

    def _member(self, receiver: Expr, name: Node | None, use: int) -> Expr:
        if name is None or name.type != "generic_name":
            return self.use_member(receiver, name, use)
        member = self.use_member(receiver, self.child(name, 0), use)
        return self.applied(member, [self.type(each) for each in parts(self.child(name, 1))])

    def on_conditional_access_expression(self, node: Node, use: int) -> Expr:
        self._conditions.append(self.visit(self.child(node, "condition")))
        value = self.visit(self.child(node, -1), use)
        self._conditions.pop()
        return value

    def on_member_binding_expression(self, node: Node, use: int) -> Expr:
        receiver = self._conditions[-1] if self._conditions else UNKNOWN
        return self._member(receiver, self.child(node, "name"), use)

    def argument(self, node: Node) -> tuple[str, Node | None]:
        return self.text(self.child(node, "name")), self.child(node, -1) or node.child(0)

    def on_initializer_expression(self, node: Node, use: int) -> Expr:
        """The names on the left are members of the new object."""
        for each in parts(node):
            self.visit(self.child(each, "right") if each.type == "assignment_expression" else each)
        return UNKNOWN

    def on_implicit_object_creation_expression(self, node: Node, use: int) -> Expr:
        self.descend(node)
        return self.expected(node)

    def on_attribute(self, node: Node, use: int) -> Expr:
        self.type(self.child(node, "name"))
        return self.visit(self.child(node, "attribute_argument_list"))

    def on_base_list(self, node: Node, use: int) -> Expr:
        for each in parts(node):
            if each.type == "primary_constructor_base_type":
                self.base(self.child(each, "type"))
                self.visit(self.child(each, "argument_list"))
            else:
                self.visit(each) if each.type == "argument_list" else self.base(each)
        return NOTHING

    def on_field_declaration(self, node: Node, use: int) -> Expr:
        declaration = self.child(node, "variable_declaration")
        self.visit_rest(node, declaration)
        return self._declare_all(node, declaration)

    on_event_field_declaration = on_field_declaration

    def on_variable_declaration(self, node: Node, use: int) -> Expr:
        return self._declare_all(node, node)

    def _declare_all(self, statement: Node, declaration: Node | None) -> Expr:
        for each in parts(declaration):
            if each.type == "variable_declarator":
                name, *rest = parts(each)
                type = self.child(declaration, "type")
                self.variable(statement, name, type, rest[-1] if rest else None)
        return NOTHING

    def on_property_declaration(self, node: Node, use: int) -> Expr:
        outer, name, type = self.scope, self.child(node, "name"), self.child(node, "type")
        if name is None:
            return self.descend(node)
        body = self.child(node, "accessors") or self.child(node, "value")
        position = self.define(node, "field", name, body)
        self.definitions[position].type = self.type(type)
        self.set_local("value", self.definitions[position].type)
        self.visit_rest(node, name, type)
        self.scope = outer
        return NOTHING

    on_event_declaration = on_property_declaration

    def on_delegate_declaration(self, node: Node, use: int) -> Expr:
        outer = self.scope
        if name := self.child(node, "name"):
            definition = self.definitions[self.define(node, "type", name)]
            definition.type_parameters = self.type_parameters(self.child(node, "type_parameters"))
            definition.type = rules.lambda_(returns="type")(self, node, use)
        self.scope = outer
        return NOTHING

    def parameters(self, node: Node) -> None:
        if node.type in self.name_kinds:
            self.parameter(node)
        for each in parts(node):
            if each.type == "parameter":
                self.visit(each)
        if name := self.child(node, "name"):  # After `params`.
            element = self.type(self.child(self.child(node, "type"), "type"))
            self.parameter(name, element, collected="_array_")

    def on_parameter(self, node: Node, use: int) -> Expr:
        name, type, last = self.child(node, "name"), self.child(node, "type"), self.child(node, -1)
        default = last if last != name else None
        self.visit(self.child(node, "attribute_list"))
        if self.scope.shared:  # Of a record or a primary constructor.
            return self.variable(node, name, type, default)
        if name and self.text(self.child(node, "modifier")) == "this" and self.scope.position >= 0:
            definition = self.definitions[self.scope.position]
            definition.receiver = self.type(type)
            definition.flags |= EXTENSION
            self.rows[self.scope.position].parameters = 1
            self.declare(name, definition.receiver)
            return NOTHING
        return self.parameter(name, self.type(type), default)


class Resolution(NamespaceResolver):
    ecosystem = "dotnet"
    implicit_this = True
    open_types = True
    has_overloads = True
    has_extensions = True

    def target(self, file: int, entry: Import) -> Target:
        name = self._full_name(file, entry)
        found = self.files_in(name) or [each.file for each in self.exported(name)]
        if found or (self.is_namespace(name) and not is_standard(name)):
            return found
        names_type = "static" in entry.form or entry.name != EVERYTHING
        return (name.rpartition(".")[0] or name) if names_type else name

    def imported(self, file: int, entry: Import, use: int) -> Value | None:
        return self.find(file, self._full_name(file, entry), VALUE)

    def _full_name(self, file: int, entry: Import) -> str:
        """A `using` inside a namespace may be relative to it."""
        names = [
            dotted(each, entry.specifier) for each in enclosing(self.prefix(file, entry.scope))
        ]
        return next((name for name in names if self.find(file, name, VALUE)), entry.specifier)

    def outer(self, file: int, scope: int, name: str, use: int) -> Value | None:
        for namespace in enclosing(self.prefix(file, scope)) if scope != FILE else [""]:
            if found := self.find(file, dotted(namespace, name), use):
                return found
        found = super().outer(file, scope, name, use)
        for source in self._global_usings(self.tree.folder(file)) if scope == FILE else ():
            found = found or self.member(source, name, use)
        return found

    @remembered()
    def _global_usings(self, folder: str) -> list[Value]:
        home = self._project_folder(folder)
        found = [
            self.imported(each.file, entry, VALUE)
            for each in self.exported("global usings")
            if self._project_folder(self.tree.folder(each.file)) == home
            for entry in self.tree.unit(each.file).imports
            if "global" in entry.form and entry.name == EVERYTHING
        ]
        return [value for value in found if value]

    @remembered()
    def _project_folder(self, folder: str) -> str:
        for above in upwards(folder):
            if any(name.endswith(".csproj") for name, _ in self.tree.listing(above)):
                return above
        return ""
