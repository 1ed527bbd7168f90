"""Rust's paths, types and generics. References are read as what they refer to.

Rust keeps values, types and macros apart. The `use` of a name's expression says which is meant:
`CALL` for values, `TYPE` for types and modules, and `MACRO`. After a dot, `VALUE` means a field.
"""

from collections.abc import Iterator, Sequence
from typing import Final

from tree_sitter import Node

from sourcette.stages.graph.expressions import CALL, DECLARED, SELF, TYPE, UNKNOWN, Expr, Op
from sourcette.stages.graph.facts import TYPES
from sourcette.stages.graph.parsing.extractor import Extractor
from sourcette.stages.graph.parsing.walker import parts

MACRO: Final = 5
KINDS: Final = {CALL: ("function", "variable", "struct"), TYPE: TYPES, MACRO: ("macro",)}
"""The kinds of definition in each namespace."""
AS_TRAIT: Final = "as"
"""The special expression for `<Type as Trait>`."""
PATH_WORDS: Final = ("self", "super", "crate")
_NOT_TYPES = ("lifetime", "removed_trait_bound", "lifetime_parameter")


class Types(Extractor):
    hole: Expr = UNKNOWN
    """What `_` stands for in the type that is being read."""
    in_trait = False

    def named(self, node: Node, namespace: int, kind: int) -> Expr:
        """Read a name or a path, and note its last part as a reference of this kind."""
        if node.type in ("scoped_identifier", "scoped_type_identifier"):
            path, name = self.child(node, "path"), self.child(node, "name") or node
            if path is None:  # `::name`
                return self.named(name, namespace, kind)
            return self.step(self.named(path, TYPE, TYPE), name, namespace, kind)
        if node.type in ("generic_type", "generic_type_with_turbofish"):
            base = self.named(self.child(node, "type") or parts(node)[0], namespace, kind)
            return self.applied(base, self.type_arguments(self.child(node, "type_arguments")))
        if node.type in ("identifier", "type_identifier", *PATH_WORDS):
            return self.step(None, node, namespace, kind)
        return self.visit(node, TYPE)

    def step(self, holder: Expr | None, node: Node, namespace: int, kind: int) -> Expr:
        """Read one part of a path. The first has no holder."""
        name = self.text(node)
        if holder is not None:
            expr = self.member(holder, name, namespace)
        elif name == "Self":
            return self.self_type()
        else:
            expr = self._in_sight(name, namespace)
        if self.table[expr][0] != Op.TYPE_PARAMETER and name not in PATH_WORDS:
            self.note(node, expr, name, kind)
        return expr

    def _in_sight(self, name: str, namespace: int) -> Expr:
        """Variables do not count here, nor do local items of another namespace."""
        scope = self.scope_of(name)
        while scope and self.table[scope.names.get(name, UNKNOWN)][0] not in DECLARED:
            scope = scope.parent
        if scope:
            op, position = self.table[scope.names[name]][:2]
            if op != Op.DEFINITION or self.kind_at(position) in KINDS[namespace]:
                return scope.names[name]
        return self.global_name(name, self.scope.lookup, namespace)

    def self_type(self) -> Expr:
        this = self.scope.this
        return self.type_parameter(SELF, self.instance(this)) if self.in_trait else this

    def on_type_identifier(self, node: Node, use: int) -> Expr:
        return self.hole if self.text(node) == "_" else self.named(node, TYPE, TYPE)

    on_scoped_type_identifier = on_generic_type = on_type_identifier

    def on_scoped_identifier(self, node: Node, use: int) -> Expr:
        return self.named(node, TYPE, TYPE) if use >= TYPE else self.named(node, CALL, use)

    def on_primitive_type(self, node: Node, use: int) -> Expr:
        return self.library(self.text(node))

    def on_qualified_type(self, node: Node, use: int) -> Expr:
        type, trait = self.type(self.child(node, "type")), self.type(self.child(node, "alias"))
        return self.special(AS_TRAIT, type, trait)

    def type_arguments(self, node: Node | None) -> list[Expr]:
        """`Iterator<Item = T>` is read as `Iterator<T>`, which is how the library has it."""
        return [self.type(each) for each in parts(node) if each.type not in _NOT_TYPES]

    def on_function_type(self, node: Node, use: int) -> Expr:
        listed = parts(self.child(node, "parameters"))
        parameters = [
            self.type(self.child(e, "type") if e.type == "parameter" else e) for e in listed
        ]
        return self.function_type(self.type(self.child(node, "return_type")), parameters)

    def on_bounded_type(self, node: Node, use: int) -> Expr:
        return self.bound_of(parts(node))

    def bound_of(self, bounds: Sequence[Node]) -> Expr:
        types = [self.type(each) for each in bounds if each.type not in _NOT_TYPES]
        return self.all_of(types) if len(types) > 1 else next(iter(types), UNKNOWN)

    def generics(self, item: Node) -> list[str]:
        """Bind an item's type parameters, with the bounds of its `where` clause too."""
        bounds: dict[str, list[Node]] = {}
        declared = []
        for each in parts(self.child(item, "type_parameters")):
            if each.type not in _NOT_TYPES:
                declared.append(name := self.text(self.child(each, "name")))
                self.scope.names[name] = self.type_parameter(name)
                bounds[name] = parts(self.child(each, "bounds"))
                self.type(self.child(each, "default_type") or self.child(each, "type"))
        for name, listed in self._where(item):
            bounds.setdefault(name, []).extend(listed)
        for name, listed in bounds.items():
            scope, bound = self.scope_of(name), self.bound_of(listed)
            if bound and scope and self.table[scope.names[name]][0] == Op.TYPE_PARAMETER:
                earlier = self.table[scope.names[name]][2]
                both = self.all_of((earlier, bound)) if earlier else bound
                self.scope.names[name] = self.type_parameter(name, both)
        return declared

    def _where(self, item: Node) -> Iterator[tuple[str, list[Node]]]:
        for each in parts(self.child(item, "where_clause")):
            left = self.child(each, "left")
            if left and left.type != "lifetime":
                self.type(left)
                yield self.text(left), parts(self.child(each, "bounds"))
