"""Python's assignments and patterns. A variable is defined by its first assignment."""

import re

from tree_sitter import Node

from sourcette.stages.graph.expressions import (
    NOTHING,
    UNKNOWN,
    VALUE,
    Expr,
    Op,
)
from sourcette.stages.graph.facts import FILE
from sourcette.stages.graph.languages.python.annotations import Annotations
from sourcette.stages.graph.parsing.scopes import Scope
from sourcette.stages.graph.parsing.walker import parts

ENTERED = "entered"
"""What `with` gives for a value."""
_NONLOCAL = re.compile(rb"nonlocal ([^\n#;]*)")


class Variables(Annotations):
    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self._comprehensions: set[Scope] = set()
        self._globals: set[tuple[int, str]] = set()
        self._nonlocals: set[tuple[int, str]] = set()
        """Like `_globals`: the position of a function, and a name that it declares to be so."""
        listed = b" ".join(_NONLOCAL.findall(self.source)).decode("utf-8", "replace")
        self._rebound = set(re.findall(r"\w+", listed))
        """The names that some function of the file declares `nonlocal`."""
        self._from_inside: dict[tuple[int, str], Expr] = {}
        """By function and variable, a reserved row for what inner functions give it."""

    def on_assignment(self, node: Node, use: int) -> Expr:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        annotation = node.child_by_field_name("type")
        if left is None:
            return self.descend(node)
        outer = self.scope
        if outer.shared and left.type == "identifier":
            name = self.text(left)
            if (outer.position, name) not in self.positions:
                value = self.variable(node, left, annotation, right)
                if outer is not self.top:
                    outer.names[name] = self.definition(self.positions[outer.position, name])
                return value
        declared = self.type(annotation)
        value = self.visit_expecting(right, declared) if right else NOTHING
        self._assign(node, left, declared or value, bool(declared))
        return value

    def _assign(self, statement: Node, target: Node, value: Expr, typed: bool) -> None:
        kind = target.type
        if kind == "identifier":
            self._assign_name(statement, target, value, typed)
        elif kind == "attribute":
            holder, name = self.visit(self.child(target, "object")), self.child(target, "attribute")
            position = self.this_position()
            is_own = position is not None and holder == self.instance(self.scope.this)
            if (
                position is None
                or not (name and is_own)
                or not self.assign_member(position, statement, name, value)
            ):
                self.use_member(holder, name, VALUE)
        elif kind in self.tuple_patterns:
            is_counted = True  # Until a starred name takes some number of items.
            for index, each in enumerate(parts(target)):
                if each.type.startswith("list_splat"):
                    is_counted, part = False, self.library("list", self.element_of(value))
                else:
                    part = self.part(value, str(index)) if is_counted else self.element_of(value)
                self._assign(each, each, part, False)
        elif kind in ("list_splat_pattern", "as_pattern_target", "parenthesized_expression"):
            for each in parts(target):
                self._assign(each, each, value, False)
        else:
            self.visit(target)

    def _assign_name(self, statement: Node, node: Node, value: Expr, typed: bool) -> None:
        scope, name = self.scope, self.text(node)
        if scope.shared or (scope.position, name) in self._globals:
            holder = scope.position if scope.shared else FILE
            if not self.assign_member(holder, statement, node, value):
                self.use_name(node, VALUE)
            elif holder != FILE:
                scope.names[name] = self.definition(self.positions[holder, name])
            return
        if name in self._rebound and not typed:
            value = self._with_inner_values(name, value)
        if name in scope.names and not typed:
            self.assign(scope, name, value)
        else:
            self.set_local(name, value, typed)

    def _with_inner_values(self, name: str, value: Expr) -> Expr:
        """A variable that is `nonlocal` to an inner function may hold what that gives it."""
        owner = self.scope.position
        while (owner, name) in self._nonlocals:
            owner = self.definitions[owner].parent
        if (owner, name) not in self._from_inside:
            self._from_inside[owner, name] = reserved = self.reserve()
            self.fill(reserved, NOTHING)
        given = self._from_inside[owner, name]
        if owner != self.scope.position:
            new = self.replaced(value, given, NOTHING)
            self.fill(given, self.either((self.table[given][2], new)))
        return self.either((value, given))

    def on_nonlocal_statement(self, node: Node, use: int) -> Expr:
        if self.scope.position != FILE:
            self._nonlocals.update((self.scope.position, self.text(each)) for each in parts(node))
        return NOTHING

    def bind_pattern(self, pattern: Node, value: Expr, typed: bool = False) -> None:
        self._assign(pattern, pattern, value, typed)

    def on_global_statement(self, node: Node, use: int) -> Expr:
        for each in parts(node):
            self._globals.add((self.scope.position, self.text(each)))
            self.note(each, self.global_name(self.text(each), FILE), self.text(each), VALUE)
        return NOTHING

    def on_named_expression(self, node: Node, use: int) -> Expr:
        value = self.visit(self.child(node, "value"))
        inner = self.scope
        while self.scope in self._comprehensions and self.scope.parent:  # It outlives them.
            self.scope = self.scope.parent
        if name := self.child(node, "name"):
            self._assign(node, name, value, False)
        self.scope = inner
        return value

    def on_splat_pattern(self, node: Node, use: int) -> Expr:
        for name in parts(node):
            self.bind_pattern(name, UNKNOWN)
        return UNKNOWN

    def on_as_pattern(self, node: Node, use: int) -> Expr:
        value = self.visit(self.child(node, 0))
        if node.parent and node.parent.type.startswith("except"):
            value = self.instance_of_any(value)
        elif value and node.parent and node.parent.type == "with_item":
            value = self.content(self.special(ENTERED, value))
        if target := self.child(node, -1):
            self._assign(target, target, value, False)
        return value

    def instance_of_any(self, classes: Expr) -> Expr:
        """Return an instance of a class, or of any in a tuple of them."""
        op, _, *items = self.table[classes]
        if op == Op.TUPLE:
            return self.either([self.instance_of_any(each) for each in items])
        return self.instance(classes)

    def on_dotted_name(self, node: Node, use: int) -> Expr:
        """In a `case`, a lone name takes a value. A longer one, or a class's, is looked up."""
        first, *rest = parts(node)
        if not rest and node.parent and node.parent.type != "class_pattern":
            self.bind_pattern(first, UNKNOWN)
            return UNKNOWN
        value = self.visit(first)
        for each in rest:
            value = self.use_member(value, each, VALUE)
        return value

    def on_list_comprehension(self, node: Node, use: int) -> Expr:
        outer, body = self.enter_block(), self.child(node, "body")
        self._comprehensions.add(self.scope)
        for each in parts(node)[1:]:
            if each.type != "for_in_clause":
                self.visit(each)
            elif left := self.child(each, "left"):
                self.scope.measures.complexity += 1
                items = [self.visit(one) for one in each.children_by_field_name("right")]
                self.bind_pattern(left, self.element_of(items[0] if items else UNKNOWN))
        item = self.visit(body)
        self.scope = outer
        return self.library("dict" if body and body.type == "pair" else "list", item)

    on_set_comprehension = on_dictionary_comprehension = on_list_comprehension

    on_generator_expression = on_list_comprehension
