"""JavaScript's variables, fields and patterns, and the functions and classes that they name."""

import re
from functools import cached_property

from tree_sitter import Node

from sourcette.stages.graph.expressions import (
    INDEXED,
    NOTHING,
    UNKNOWN,
    VALUE,
    Expr,
    Op,
)
from sourcette.stages.graph.facts import IMPORT
from sourcette.stages.graph.languages.javascript.classes import Classes
from sourcette.stages.graph.languages.javascript.functions import FUNCTION_VALUES
from sourcette.stages.graph.parsing.scopes import Scope
from sourcette.stages.graph.parsing.walker import (
    parts,
)

_WRAPPERS = ("memo", "forwardRef", "observer", "useCallback")
"""What these are given is, for a reader, what they return."""
TRANSPARENT = ("parenthesized_expression", "as_expression", "satisfies_expression")
_ASSIGNED = re.compile(rb"(?<![\w$.])(?<!let )(?<!var )(?<!const )[\w$]++(?=\s*[|&?]{0,2}=[^=>])")
"""The names that may be given a value after their declaration. Finding too many does no harm."""


class Variables(Classes):
    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self.object_names: dict[int, str] = {}
        """By the node id of an object literal, the name that owns its methods."""
        self._whole_source = source
        self._from_inside: dict[tuple[Scope, str], tuple[Expr, list[Expr]]] = {}
        """For a variable: a reserved row for what inner functions give it, and those values."""

    @cached_property
    def _reassigned(self) -> set[str]:
        return {each.decode() for each in _ASSIGNED.findall(self._whole_source)}

    def set_local(self, name: str, value: Expr, typed: bool = False) -> None:
        value = value if typed else self._with_inner_values(self.scope, name, value)
        super().set_local(name, value, typed)

    def assign(self, scope: Scope, name: str, value: Expr) -> None:
        super().assign(scope, name, self._with_inner_values(scope, name, value))

    def _with_inner_values(self, scope: Scope, name: str, value: Expr) -> Expr:
        """An inner function may run at any time, so a variable may hold what that gives it.

        In TypeScript it keeps the type that it starts with, as it does for the compiler.
        """
        if self.is_typed or name not in self._reassigned:
            return value
        if (scope, name) not in self._from_inside:
            self._from_inside[scope, name] = (reserved := self.reserve()), []
            self.fill(reserved, NOTHING)
        given, values = self._from_inside[scope, name]
        if scope.function is not self.scope.function:
            values.append(self.replaced(value, given, NOTHING))
            self.fill(given, self.either(values))
        return self.either((value, given))

    def on_variable_declarator(self, node: Node, use: int) -> Expr:
        name, value = self.child(node, "name"), self.child(node, "value")
        type = self.child(node, "type")
        if name is None:
            return self.descend(node)
        if value and self._is_loading(value):
            self._bind_imported(name, self.visit(value))
        elif value and name.type == "identifier":
            self.define_value(node, name, type, value)
        else:
            self.variable(node, name, type, value)
        return NOTHING

    def on_variable_declaration(self, node: Node, use: int) -> Expr:
        """What `var` declares in a block belongs to the function around it."""
        block = home = self.scope
        while home.parent and not home.parent.shared and home.parent.function is block.function:
            home = home.parent
        self.descend(node)
        for each in parts(node) if home is not block else ():
            if (name := self.text(self.child(each, "name"))) in block.names:
                home.names.setdefault(name, NOTHING)
                self.assign(home, name, block.names.pop(name))
        return NOTHING

    def _is_loading(self, value: Node) -> bool:
        starts = (b"require(", b"await import(")
        if not self.source.startswith(starts, value.start_byte):
            return False
        while value.type in ("member_expression", "await_expression"):
            value = value.named_children[0]
        return self.text(self.child(value, "function")) in ("require", "import")

    def _bind_imported(self, pattern: Node, module: Expr) -> None:
        """The names that take what `require` gives are imports, and not variables."""
        if self.table[module][0] == Op.AWAITED and self.imports:
            module = self.imported(len(self.imports) - 1)
        if pattern.type == "identifier":
            self.bind(self.text(pattern), module)
            self.note_import(pattern if self.table[module][0] == Op.IMPORT else None, module)
            return
        for each in parts(pattern):
            key, local = self.child(each, "key") or each, self.child(each, "value") or each
            if local.child_count or self.table[module][0] != Op.IMPORT:
                self._bind_property(each, module)
                continue
            whole = self.imports[self.table[module][1]]
            point = self.import_points[self.table[module][1]]
            taken = self.add_import(point, whole.specifier, self.text(key), whole.form, whole.flags)
            self.bind(self.text(local), taken)
            self.note(key, taken, self.text(key), IMPORT)

    def define_value(
        self, node: Node, name: Node, type: Node | None, value: Node, spelled: str = ""
    ) -> Expr:
        """Read `name = value`, which defines a function, a class or a variable."""
        inner, outer, position = self.unwrapped(value), self.scope, len(self.definitions)
        if inner.type in FUNCTION_VALUES:
            self.define(node, "function", name, self.child(inner, "body"), name=spelled)
            self.named_values[inner.id] = position
            self.set_this(inner, position)
            self.visit_expecting(value, self.type(type))
        elif inner.type == "class":
            self.type(type)
            self.read_class(node, inner, name, spelled)
        elif outer.shared:
            kind = "field" if self.kind_at(outer.position) == "class" else "variable"
            self.define(node, kind, name, value, name=spelled)
            declared = self.type(type)
            given = self.visit_expecting(value, declared)
            self.definitions[position].type = declared or given
        else:
            if inner.type == "object":
                self.object_names[inner.id] = self.text(name)
            self.set_local(self.text(name), UNKNOWN)
            return self.variable(node, name, type, value)
        self.scope = outer
        return self.definition(position)

    def unwrapped(self, value: Node) -> Node:
        """Look through brackets, casts, and calls such as `memo(...)`."""
        while True:
            if value.type in TRANSPARENT:
                inner = self.child(value, 0)
            elif value.type == "call_expression":
                callee = self.text(self.child(value, "function"))[-20:].rpartition(".")[2]
                inner = self.child(self.child(value, "arguments"), 0)
                inner = inner if callee in _WRAPPERS else None
            else:
                return value
            if inner is None:
                return value
            value = inner

    def bind_pattern(self, pattern: Node, value: Expr, typed: bool = False) -> None:
        kind = pattern.type
        if kind == "object_pattern":
            for each in parts(pattern):
                self._bind_property(each, value)
        elif kind == "array_pattern":
            index = 0
            for each in pattern.children:
                index += each.type == ","
                if each.is_named and not each.is_extra:
                    is_rest = each.type == "rest_pattern"
                    self.bind_pattern(each, value if is_rest else self.part(value, str(index)))
        elif kind == "assignment_pattern":
            self._bind_with_default(pattern, value)
        elif kind == "rest_pattern" and (inner := self.child(pattern, 0)):
            self.bind_pattern(inner, value, typed)
        elif kind in self.name_kinds:
            self.declare(pattern, value, typed or (self.is_typed and value > NOTHING))

    def _bind_property(self, node: Node, whole: Expr) -> None:
        key = self.child(node, "key") or self.child(node, "left") or node
        if node.type == "rest_pattern":
            self.bind_pattern(node, whole)
            return
        if key.type == "computed_property_name":
            self.descend(key)
            value = self.part(whole, INDEXED)
        else:
            value = self.use_member(whole, key, VALUE, self.unquoted(key))
        if node.type == "object_assignment_pattern":
            self._bind_with_default(node, value)
        else:
            self.bind_pattern(self.child(node, "value") or node, value)

    def _bind_with_default(self, node: Node, value: Expr) -> None:
        self.visit_expecting(self.child(node, "right"), value)
        if left := self.child(node, "left"):
            self.bind_pattern(left, value)

    def on_public_field_definition(self, node: Node, use: int) -> Expr:
        name = self.child(node, "name") or self.child(node, "property")
        type, value = self.child(node, "type"), self.child(node, "value")
        position = len(self.definitions)
        if name is None or name.type not in self.name_kinds or not self.scope.shared:
            return self.descend(node)
        if value:
            self.define_value(node, name, type, value)
        else:
            self.variable(node, name, type)
        if decorators := node.children_by_field_name("decorator"):
            self.visit_decorators(position, decorators)
        return NOTHING

    on_field_definition = on_public_field_definition
