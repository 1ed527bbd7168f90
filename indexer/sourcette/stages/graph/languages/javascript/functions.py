"""JavaScript's functions and their parameters."""

from tree_sitter import Node

from sourcette.stages.graph.expressions import (
    INDEXED,
    NOTHING,
    UNKNOWN,
    Expr,
)
from sourcette.stages.graph.facts import FILE, PROPERTY, VARIABLES
from sourcette.stages.graph.languages.javascript.typescript import TypeScript
from sourcette.stages.graph.parsing.scopes import Function
from sourcette.stages.graph.parsing.walker import (
    has_token,
    parts,
)

FUNCTION_VALUES = ("arrow_function", "function_expression", "generator_function")


class Functions(TypeScript):
    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self.named_values: dict[int, int] = {}
        """By the node id of a function that is a value, the position of its definition."""
        self._asynchronous: set[int] = set()
        """The node ids of the bodies of `async` functions."""

    def on_function_declaration(self, node: Node, use: int) -> Expr:
        outer, name = self.scope, self.child(node, "name")
        if name is None:
            return self.descend(node)
        position = self.define(node, "function", name, self.child(node, "body"))
        self.set_this(node, position)
        self.read_function(node, position)
        self.scope = outer
        return NOTHING

    on_generator_function_declaration = on_function_declaration

    def set_this(self, function: Node, position: int) -> None:
        """In a plain function, `this` is known only if the function is a constructor."""
        definition = self.definitions[position]
        if function.type != "arrow_function" and definition.kind == "function":
            is_constructor = definition.name[:1].isupper() and not self.is_typed
            self.scope.this = self.definition(position) if is_constructor else UNKNOWN

    def on_arrow_function(self, node: Node, use: int) -> Expr:
        position, outer = self.named_values.pop(node.id, FILE), self.enter_block()
        if node.type != "arrow_function":
            self.scope.this = self.scope.this if position != FILE else UNKNOWN
            if node.type != "method_definition" and (own := self.text(self.child(node, "name"))):
                self.scope.names[own] = UNKNOWN if position == FILE else self.definition(position)
        value = self.read_function(node, position)
        self.scope = outer
        return value

    on_function_expression = on_generator_function = on_arrow_function

    def named_function(
        self, node: Node, name: Node, function: Node, kind: str, owner: str, wanted: Expr
    ) -> Expr:
        """Read a function that is a member of an object."""
        outer = self.scope
        this = self.name_here(owner) if owner else UNKNOWN
        if not owner and self.kind_at(outer.position) in VARIABLES:
            this = self.definition(outer.position)
        position = self.define(node, kind, name, self.child(function, "body"), owner=owner)
        if function.type != "arrow_function":
            self.scope.this = this
        self.named_values[function.id] = position
        self.mark_accessor(function, position)
        self.visit_expecting(function, wanted)
        self.scope = outer
        return self.definition(position)

    def read_function(self, node: Node, position: int) -> Expr:
        if self.source.startswith(b"async", node.start_byte) or (
            node.type == "method_definition" and has_token(node, "async")
        ):
            self._asynchronous.add((self.child(node, "body") or node).id)
        return super().read_function(node, position)

    def inferred_result(self, function: Function, body: Node) -> Expr:
        result = super().inferred_result(function, body)
        if body.id in self._asynchronous:
            return self.library("Promise", self.awaited(result))
        return result

    def parameters(self, node: Node) -> None:
        for each in [node] if node.type == "identifier" else parts(node):
            if each.type in ("required_parameter", "optional_parameter"):
                self._typed_parameter(each)
            elif each.type == "assignment_pattern":
                self.parameter(self.child(each, "left"), default=self.child(each, "right"))
            else:
                self.parameter(each, collected="Array" if each.type == "rest_pattern" else "")

    def _typed_parameter(self, node: Node) -> None:
        pattern, default = self.child(node, "pattern"), self.child(node, "value")
        type = self.type(self.child(node, "type"))
        for each in node.children_by_field_name("decorator"):
            self.visit(each)
        if pattern is None or pattern.type == "this":
            self.scope.this = type
        elif pattern.type == "rest_pattern":
            self.parameter(pattern, self.projection(type, INDEXED), collected="Array")
        else:
            value = self.parameter(pattern, type, default, optional=node.type[0] == "o")
            holder = self.this_position()
            is_field = has_token(node, "accessibility_modifier", "readonly")
            if is_field and holder is not None and pattern.type == "identifier":
                self.add_variable(node, "field", pattern, value, body=default, within=holder)

    def untyped_parameter(self, function: Function, index: int, default: Expr) -> Expr:
        value = super().untyped_parameter(function, index, default)
        return value or (default if self.is_typed and default != NOTHING else UNKNOWN)

    def mark_accessor(self, node: Node, position: int) -> None:
        if node.type == "method_definition" and has_token(node, "get", "set"):
            self.definitions[position].flags |= PROPERTY
