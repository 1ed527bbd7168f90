"""JavaScript's classes and their methods. Their fields are read as variables are."""

from tree_sitter import Node

from sourcette.stages.graph.expressions import (
    NOTHING,
    UNKNOWN,
    VALUE,
    Expr,
)
from sourcette.stages.graph.languages.javascript.functions import Functions
from sourcette.stages.graph.parsing.walker import (
    has_token,
    parts,
)


class Classes(Functions):
    def on_class_declaration(self, node: Node, use: int) -> Expr:
        outer, name = self.scope, self.child(node, "name")
        if name is None:
            self.enter_block()
            self.scope.this = UNKNOWN
            self.descend(node)
            self.scope = outer
            return UNKNOWN
        position = self.read_class(node, node, name)
        self.scope = outer
        return self.definition(position)

    on_abstract_class_declaration = on_class = on_class_declaration

    def read_class(self, node: Node, literal: Node, name: Node, spelled: str = "") -> int:
        generics, own = self.child(literal, "type_parameters"), self.child(literal, "name")
        position = self.define(node, "class", name, self.child(literal, "body"), name=spelled)
        if own and own != name:
            self.scope.names[self.text(own)] = self.definition(position)
        self.definitions[position].type_parameters = self.type_parameters(generics)
        self.visit_rest(literal, own, generics)
        return position

    def on_class_heritage(self, node: Node, use: int) -> Expr:
        for each in parts(node):
            if each.type == "implements_clause":
                self.visit(each)
                continue
            named = self.child(each, "value") if each.type == "extends_clause" else each
            base = self.base(named, use=VALUE)
            types = self.child(each, "type_arguments") if each.type == "extends_clause" else None
            base = self.applied(base, [self.type(one) for one in parts(types)])
            if self.scope.shared and self.kind_at(self.scope.position) == "class":
                definition = self.definitions[self.scope.position]
                definition.bases = [*definition.bases[:-1], self.instance(base)]
        return NOTHING

    def on_class_body(self, node: Node, use: int) -> Expr:
        decorators: list[Node] = []
        for each in parts(node):
            if each.type == "decorator":
                decorators.append(each)
                continue
            position = len(self.definitions)
            self.visit(each)
            if decorators and len(self.definitions) > position:
                self.visit_decorators(position, decorators)
            decorators = []
        return NOTHING

    def on_method_definition(self, node: Node, use: int) -> Expr:
        outer, name = self.scope, self.child(node, "name")
        if not outer.shared or name is None or (node.parent and node.parent.type == "object"):
            return self.on_arrow_function(node, use)
        position = self.define(node, "function", name, self.child(node, "body"))
        self.mark_accessor(node, position)
        for each in (*node.children_by_field_name("decorator"), *name.named_children):
            self.visit(each)
        self.read_function(node, position)
        if has_token(node, "set") and self.definitions[position].parameter_types:
            self.definitions[position].type = self.definitions[position].parameter_types[0]
        self.scope = outer
        return NOTHING
