"""A walker that records definitions: their rows in `nodes`, their scopes and their supertypes."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import ClassVar

from tree_sitter import Node
from xxhash import xxh3_64_intdigest

from sourcette.stages.graph.expressions import (
    TYPE,
    UNKNOWN,
    Expr,
)
from sourcette.stages.graph.facts import (
    FILE,
    FUNCTIONS,
    INHERIT,
    LOCAL,
    NAMESPACE,
    PRIVATE,
    STATIC,
    TYPES,
    Definition,
    NodeRow,
    dotted,
)
from sourcette.stages.graph.parsing.comments import comment_above, leading_comment
from sourcette.stages.graph.parsing.headings import MAX_DECORATOR, marks, one_line
from sourcette.stages.graph.parsing.scopes import Measures
from sourcette.stages.graph.parsing.walker import Walker, parts


class Definer(Walker):
    comment_marker: ClassVar[bytes] = b"//"
    decorator_kinds: ClassVar[Collection[str]] = ()

    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.definitions: list[Definition] = []
        self.rows: list[NodeRow] = []
        self.measures: dict[int, Measures] = {}
        self.positions: dict[tuple[int, str], int] = {}
        """By scope and name, the first definition."""

    def define(
        self,
        node: Node,
        kind: str,
        name_node: Node,
        body: Node | None = None,
        *,
        name: str = "",
        owner: str = "",
        receiver: Expr = UNKNOWN,
        heading: Node | None = None,
        within: int | None = None,
    ) -> int:
        """Add a definition, enter its scope, and return its position. The caller leaves.

        The signature ends where `body` starts. Modifiers, decorators and the doc comment are
        looked for in `heading`, if that is not `node`. With `within`, it is a member of that
        type, wherever it is written.
        """
        outer, position = self.scope, len(self.definitions)
        name = name or self.text(name_node)
        parent = outer.position if within is None else within
        is_local = within is None and not outer.shared
        if kind == "function" and (owner or (not is_local and self.kind_at(parent) in TYPES)):
            kind = "method"
        qualified, flags = dotted(owner, name) if owner else name, 0
        if parent != FILE:
            around = self.definitions[parent]
            qualified, flags = f"{around.qualified_name}.{qualified}", around.flags & LOCAL
        if outer.function and within is None:
            flags |= LOCAL
        modifiers, decorators = self.marks(heading or node, name_node)
        if "static" in modifiers:
            flags |= STATIC
        if "private" in modifiers:
            flags |= PRIVATE
        self.definitions.append(Definition(name, kind, qualified, parent, flags, owner, receiver))
        row = self._row(node, name_node, body, heading or node)
        row.exported = not flags & LOCAL and self.is_exported(position, modifiers)
        if modifiers:
            row.modifiers = " ".join(modifiers)
        if decorators:
            self.decorate(position, decorators)
        if is_local and kind != "method":
            outer.names[name] = self.definition(position)
        elif not owner:
            self.positions.setdefault((parent, name), position)
        self._enter(position, kind, receiver)
        return position

    def _row(self, node: Node, name: Node, body: Node | None, heading: Node) -> NodeRow:
        definition = self.definitions[-1]
        last_row, last_byte = node.end_point
        name_row, name_byte = name.start_point
        row = NodeRow(
            definition.kind,
            definition.name,
            definition.qualified_name,
            line=node.start_point[0] + 1,
            end_line=last_row + 1 if last_byte else last_row,
            name_line=name_row + 1,
            name_col=name_byte,  # `packing` counts the characters.
            signature=self.signature(node, body),
            doc=self.doc(heading, body),
            digest=xxh3_64_intdigest(self.whole_text(node, body)) >> 1,
        )
        self.rows.append(row)
        return row

    def _enter(self, position: int, kind: str, receiver: Expr) -> None:
        scope = self.scope = self.scope.inner()
        scope.position = position
        if kind in TYPES or kind == NAMESPACE:
            scope.shared, scope.lookup = True, position
            if kind != NAMESPACE:
                scope.this = self.definition(position)
        elif kind in FUNCTIONS:
            scope.measures = self.measures[position] = Measures()
        if receiver:
            scope.this, scope.lookup = receiver, position

    def kind_at(self, position: int) -> str:
        return "file" if position == FILE else self.definitions[position].kind

    def marks(self, node: Node, name: Node) -> tuple[list[str], list[Node]]:
        """Return a definition's modifiers and decorators."""
        if node.start_byte == name.start_byte:
            return [], []
        return marks(self.source, node, name.start_byte, self.decorator_kinds)

    def decorate(self, position: int, decorators: Iterable[Node]) -> None:
        """Keep the text of decorators with a definition. This does not visit them."""
        written = [one_line(self.source, each, each.end_byte, MAX_DECORATOR) for each in decorators]
        self.rows[position].decorators = json.dumps(written, ensure_ascii=False)

    def is_exported(self, position: int, modifiers: Sequence[str]) -> bool:
        """Tell whether code outside a definition's module or package may use it."""
        return "public" in modifiers or "protected" in modifiers

    def signature(self, node: Node, body: Node | None) -> str:
        end = body.start_byte if body else self.source.find(b"\n", node.start_byte, node.end_byte)
        return one_line(self.source, node, node.end_byte if end < 0 else end).rstrip(" {:;\\=")

    def doc(self, node: Node, body: Node | None) -> str | None:
        return comment_above(self.source, node.start_byte, self.comment_marker)

    def leading_doc(self, root: Node) -> str | None:
        return leading_comment(self.source)

    def whole_text(self, node: Node, body: Node | None) -> bytes:
        return self.source[node.start_byte : node.end_byte]

    def base(self, node: Node | None, position: int | None = None, use: int = TYPE) -> Expr:
        """Visit a supertype of the type whose scope this is, or of the one at `position`."""
        scope, lookup = self.scope, self.scope.lookup
        if position is None:
            position = scope.position
            if scope.parent:  # The type's own members are out of sight in its head.
                scope.lookup = scope.parent.lookup
        base = self.visit_as(node, use, INHERIT)
        scope.lookup = lookup
        if node and self.kind_at(position) in TYPES:
            definition, row = self.definitions[position], self.rows[position]
            definition.bases = [*definition.bases, self.instance(base)]
            written = one_line(self.source, node, node.end_byte, MAX_DECORATOR)
            row.bases = json.dumps([*json.loads(row.bases or "[]"), written], ensure_ascii=False)
        return base

    def type_parameters(self, node: Node | None) -> list[str]:
        """Bind a list of type parameters in the present scope, and return their names."""
        found = [pair for each in parts(node) for pair in self.type_parameter_parts(each)]
        for name, _ in found:  # A bound may mention any of them.
            self.scope.names[name] = self.type_parameter(name)
        for name, bounds in found:
            if types := [self.type(each) for each in bounds]:
                bound = types[0] if len(types) == 1 else self.all_of(types)
                self.scope.names[name] = self.type_parameter(name, bound)
        return [name for name, _ in found]

    def type_parameter_parts(self, node: Node) -> Iterator[tuple[str, Sequence[Node]]]:
        """Yield the name and the bounds of what one item of such a list declares."""
        children = parts(node) or [node]
        for at, each in enumerate(children):
            if each.type.endswith("identifier"):
                yield self.text(each), children[at + 1 :]
                return
