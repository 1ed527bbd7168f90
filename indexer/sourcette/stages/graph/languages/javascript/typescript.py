"""TypeScript's types, and the declarations that JavaScript does not have."""

from collections.abc import Iterator, Sequence

from tree_sitter import Node

from sourcette.stages.graph.expressions import (
    CALLED,
    INDEXED,
    NOTHING,
    TYPE,
    UNKNOWN,
    VALUE,
    Expr,
)
from sourcette.stages.graph.facts import FILE, NAMESPACE
from sourcette.stages.graph.languages.javascript.modules import Modules
from sourcette.stages.graph.parsing import rules
from sourcette.stages.graph.parsing.extractor import Export
from sourcette.stages.graph.parsing.walker import QUALIFIER, Rule, all_ruled, parts, skip

AMBIENT = "module "
"""Starts the name under which a file exports its description of another module."""
_PRIMITIVES = {"string": "String", "number": "Number", "boolean": "Boolean"}
_signature = rules.lambda_("parameters", "return_type", None, "type_parameters")
_constructor_signature = rules.lambda_("parameters", "type", None, "type_parameters")

TYPE_RULES: dict[str, Rule] = {
    "type_identifier": rules.type_name,
    "nested_type_identifier": rules.member("module", "name"),
    "generic_type": rules.generic("name", "type_arguments"),
    "this_type": rules.self_type,
    "array_type": rules.container_type("Array", 0),
    "union_type": rules.union_type,
    "intersection_type": rules.intersection_type,
    "function_type": _signature,
    "constructor_type": _constructor_signature,
    "type_arguments": rules.types,
    "implements_clause": rules.bases,
    "extends_type_clause": rules.bases,
    "type_alias_declaration": rules.type_alias("name", "value", "type_parameters"),
    "interface_declaration": rules.type_definition("interface", type_parameters="type_parameters"),
    "enum_declaration": rules.type_definition("enum"),
    "enum_assignment": rules.enum_member(),
    "instantiation_expression": rules.generic(0, "type_arguments"),
    "satisfies_expression": lambda walker, node, use: walker.visit_expecting(
        walker.child(node, 0), walker.type(walker.child(node, 1))
    ),
    "as_expression": rules.cast(1, 0),
    "non_null_expression": rules.through(),
    **all_ruled(
        rules.as_type(),
        "type_annotation opting_type_annotation omitting_type_annotation adding_type_annotation"
        " parenthesized_type readonly_type optional_type constraint default_type"
        " type_predicate_annotation flow_maybe_type",
    ),
    **all_ruled(skip, "accessibility_modifier override_modifier"),
}


class TypeScript(Modules):
    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self.globals: list[int] = []
        """The positions of what `declare global` defines."""
        self.ambient_modules: list[int] = []
        """The positions of the namespaces that `declare module "name"` makes."""

    @property
    def is_typed(self) -> bool:
        return "typescript" in self.grammar

    def exports(self) -> Iterator[Export]:
        yield from super().exports()
        for position in self.ambient_modules:
            yield AMBIENT + self.definitions[position].name, position, NAMESPACE

    def type_parameter_parts(self, node: Node) -> Iterator[tuple[str, Sequence[Node]]]:
        """A default stands in for a missing constraint."""
        if children := parts(node):
            yield self.text(children[0]), children[1:]

    def on_predefined_type(self, node: Node, use: int) -> Expr:
        name = self.text(node)
        if name in ("void", "never", "undefined"):
            return NOTHING
        return self.library(_PRIMITIVES[name]) if name in _PRIMITIVES else UNKNOWN

    def on_literal_type(self, node: Node, use: int) -> Expr:
        return self.visit(self.child(node, 0))

    def on_template_literal_type(self, node: Node, use: int) -> Expr:
        self.descend(node, TYPE)
        return self.library("String")

    def on_index_type_query(self, node: Node, use: int) -> Expr:
        self.descend(node, TYPE)
        return self.library("String")

    def on_type_query(self, node: Node, use: int) -> Expr:
        return self.content(self.visit(self.child(node, 0), QUALIFIER))

    def on_type_assertion(self, node: Node, use: int) -> Expr:
        type = self.type(self.child(self.child(node, 0), 0))
        self.visit_expecting(self.child(node, 1), type)
        return type

    def on_type_predicate(self, node: Node, use: int) -> Expr:
        return self.guard(self.type(self.child(node, "type")))

    def on_asserts(self, node: Node, use: int) -> Expr:
        self.visit(self.child(node, "type_predicate"), TYPE)
        return NOTHING

    def on_lookup_type(self, node: Node, use: int) -> Expr:
        whole, key = self.type(self.child(node, 0)), self.child(node, 1)
        if key and key.type == "literal_type":
            return self.projection(whole, self.unquoted(key))
        self.type(key)
        return self.projection(whole, INDEXED)

    def on_tuple_type(self, node: Node, use: int) -> Expr:
        items = [self.child(e, "type") if e.type.endswith("parameter") else e for e in parts(node)]
        return self.tuple_of([self.type(each) for each in items])

    def on_rest_type(self, node: Node, use: int) -> Expr:
        return self.projection(self.type(self.child(node, 0)), INDEXED)

    def on_conditional_type(self, node: Node, use: int) -> Expr:
        outer = self.enter_block()
        self.type(self.child(node, "left"))
        self.type(self.child(node, "right"))
        inferred = self.scope.names
        self.scope = outer
        outer.names.update(inferred)  # The branches may define members of an alias.
        branches = [self.type(self.child(node, key)) for key in ("consequence", "alternative")]
        return self.either(branches)

    def on_infer_type(self, node: Node, use: int) -> Expr:
        name, scope = self.text(self.child(node, 0)), self.scope
        while scope.parent and scope.function and scope.function.position == FILE:
            scope = scope.parent  # Out of the function type that it stands in.
        scope.names[name] = self.type_parameter(name, self.type(self.child(node, 1)))
        return UNKNOWN

    def on_object_type(self, node: Node, use: int) -> Expr:
        """In an alias or an interface the members are definitions. Elsewhere they have no node."""
        defines = self.scope.shared and self.kind_at(self.scope.position) in ("type", "interface")
        members: dict[str, Expr] = {}
        for each in parts(node):
            name = self.child(each, "name")
            if each.type == "index_signature" and (mapped := self._mapped_type(each, members)):
                return mapped
            if each.type in ("call_signature", "construct_signature"):
                rule = _signature if each.type == "call_signature" else _constructor_signature
                members.setdefault(CALLED, rule(self, each, TYPE))
            elif name and each.type in ("property_signature", "method_signature"):
                members.setdefault(self.unquoted(name), self._member_type(each, name, defines))
        return self.record(members)

    def _member_type(self, node: Node, name: Node, defines: bool) -> Expr:
        is_method = node.type == "method_signature"
        if name.type == "computed_property_name":
            self.descend(name, TYPE)
        if not defines or name.type == "computed_property_name":
            return (
                _signature(self, node, TYPE) if is_method else self.type(self.child(node, "type"))
            )
        outer, kind = self.scope, "function" if is_method else "field"
        position = self.define(node, kind, name, name=self.unquoted(name))
        if is_method:
            self.read_function(node, position)
        else:
            self.definitions[position].type = self.type(self.child(node, "type"))
        self.scope = outer
        return self.definition(position)

    def read_function(self, node: Node, position: int) -> Expr:
        parameters = self.child(node, "parameters") or self.child(node, "parameter")
        returns, body = self.child(node, "return_type"), self.child(node, "body")
        generics = self.child(node, "type_parameters")
        return self.function(position, parameters, returns, body, generics, self.expected(node))

    def _mapped_type(self, node: Node, members: dict[str, Expr]) -> Expr:
        """Add an index signature to `members`. For `[K in keyof T]: T[K]`, return `T`."""
        outer, same = self.enter_block(), UNKNOWN
        if clause := self.child(node, "mapped_type_clause"):
            name, keys = self.text(self.child(clause, "name")), self.child(clause, "type")
            self.scope.names[name] = self.type_parameter(name)
            over_members = keys is not None and keys.type == "index_type_query"
            source = self.type(self.child(keys, 0) if over_members else keys)
            self.type(self.child(clause, "alias"))
            same = source if over_members else UNKNOWN
        self.type(self.child(node, "index_type"))
        members[INDEXED] = self.type(self.child(node, "type"))
        self.scope = outer
        return same

    def on_interface_body(self, node: Node, use: int) -> Expr:
        """Call and index signatures have no name, so the interface gets them from a base."""
        record = self.on_object_type(node, use)
        if {CALLED, INDEXED} & set(self.table[record][1] or ()) and self.scope.position != FILE:
            definition = self.definitions[self.scope.position]
            definition.bases = [*definition.bases, record]
        return NOTHING

    def on_index_signature(self, node: Node, use: int) -> Expr:
        return self._mapped_type(node, {})

    def on_enum_body(self, node: Node, use: int) -> Expr:
        for each in parts(node):
            if each.type == "enum_assignment":
                self.visit(each)
            else:
                self.declare(each, self.instance(self.scope.this))
        return NOTHING

    def on_function_signature(self, node: Node, use: int) -> Expr:
        """An overload says nothing that its implementation does not, unless there is none."""
        name, following = self.child(node, "name"), node
        if node.parent and node.parent.type == "export_statement":
            following = node.parent
        after = following.next_named_sibling
        while after and after.is_extra:
            after = after.next_named_sibling
        after = self.child(after, "declaration") or after
        is_overload = self.text(self.child(after, "name")) == self.text(name)
        if name is None or (is_overload and after and not self.is_ambient):
            return _signature(self, node, TYPE)
        outer = self.scope
        self.read_function(node, self.define(node, "function", name))
        self.scope = outer
        return NOTHING

    on_method_signature = on_abstract_method_signature = on_function_signature

    @property
    def is_ambient(self) -> bool:
        return ".d." in self.path[-7:]

    def on_internal_module(self, node: Node, use: int) -> Expr:
        name, body, outer = self.child(node, "name"), self.child(node, "body"), self.scope
        if name is None or body is None:
            return NOTHING
        if name.type == "string":  # It describes another module.
            self.ambient_modules.append(
                self.define(node, NAMESPACE, name, body, name=self.unquoted(name))
            )
        else:
            self.bind(self.text(name), self.definition(len(self.definitions)))
            self.define(node, NAMESPACE, name, body)
        self.descend(body)
        self.scope = outer
        return NOTHING

    on_module = on_internal_module

    def on_ambient_declaration(self, node: Node, use: int) -> Expr:
        body = self.child(node, "statement_block")
        first = len(self.definitions)
        self.descend(body or node)
        if body:
            self.globals += range(first, len(self.definitions))
        return NOTHING

    def on_import_alias(self, node: Node, use: int) -> Expr:
        self.bind(self.text(self.child(node, 0)), self.visit(self.child(node, 1), VALUE))
        return NOTHING
