"""Strings, subscripts and `|`, which mean types where they stand in an annotation."""

import re

from tree_sitter import Node

from sourcette.stages.graph.expressions import (
    INDEXED,
    TYPE,
    UNKNOWN,
    VALUE,
    Expr,
)
from sourcette.stages.graph.languages.python.imports import Imports
from sourcette.stages.graph.parsing import rules
from sourcette.stages.graph.parsing.walker import QUALIFIER, parts

_QUOTED_TYPE = re.compile(rb"\s*(?:Optional\[)?([A-Za-z_][\w.]*)(?:\]|\s*\|\s*None)?\s*")
_SAME_TYPE = ("Optional", "Union", "Final", "ClassVar", "Required", "NotRequired")


class Annotations(Imports):
    def on_string(self, node: Node, use: int) -> Expr:
        if use >= TYPE:
            return self._quoted_type(node)
        if node.named_child_count > 3 or self.source[node.start_byte] not in b"\"'":
            self.descend(node)
        return self.library("str")

    def _quoted_type(self, node: Node) -> Expr:
        content = self.child(node, "string_content")
        found = content and _QUOTED_TYPE.fullmatch(self.source, *content.byte_range)
        if not content or not found:
            return UNKNOWN
        names, type = found[1].decode().split("."), UNKNOWN
        row, byte = content.start_point
        byte += found.start(1) - content.start_byte
        for count, name in enumerate(names, 1):
            use = TYPE if count == len(names) else VALUE
            type = self.member(type, name, use) if type else self.name_here(name, use)
            self.note_at((row, byte), type, name, TYPE)
            byte += len(name) + 1
        return type

    def on_binary_operator(self, node: Node, use: int) -> Expr:
        return rules.union_type(self, node, use) if use >= TYPE else self.descend(node)

    def on_subscript(self, node: Node, use: int) -> Expr:
        whole, *items = parts(node)
        if use >= TYPE:
            return self._generic(whole, items)
        value = self.visit(whole)
        for each in items:
            self.visit(each)
        if len(items) == 1 and items[0].type in ("slice", "integer"):
            return value if items[0].type == "slice" else self.part(value, self.text(items[0]))
        return self.part(value, INDEXED)

    def on_generic_type(self, node: Node, use: int) -> Expr:
        return self._generic(node.named_children[0], parts(self.child(node, 1)))

    def _generic(self, base: Node, arguments: list[Node]) -> Expr:
        name, generic = self.text(base).rpartition(".")[2], self.visit(base, TYPE)
        if name in ("Literal", "Annotated"):
            kept = arguments[:1] if name == "Annotated" else []
            for each in arguments[len(kept) :]:
                self.visit(self.child(each, 0) if each.type == "type" else each)
            return self.type(kept[0]) if kept else UNKNOWN
        if name in ("type", "Type") and arguments:
            return self.content(self.visit(arguments[0], QUALIFIER))
        types = [self.type(each) for each in arguments]
        if name in _SAME_TYPE:
            return self.either(types)
        if name == "Callable" and len(types) == 2:
            return self.function_type(types[1])
        if name in ("tuple", "Tuple") and arguments and self.text(arguments[-1]) != "...":
            return self.tuple_of(types)
        return self.applied(generic, types)
