"""Kotlin. It resolves together with Java."""

from collections.abc import Iterator
from typing import ClassVar

from tree_sitter import Node

from sourcette.stages.graph.extraction import Parts
from sourcette.stages.graph.facts import FILE, INSTANCE, NAMESPACE, dotted
from sourcette.stages.graph.languages import java
from sourcette.stages.graph.scopes import Scope, child, text

_TYPES = ("user_type", "nullable_type")


class Extraction(java.Extraction):
    methods_apart = False
    shapes: ClassVar = {
        "identifier": "name",
        "this_expression": "this",
        "super_expression": "super",
        "navigation_expression": "0 .-1",
        "call_expression": "0 ()",
        "as_expression": "-1 :",
        "unary_expression": "argument",
        **dict.fromkeys(("nullable_type", "parenthesized_expression"), "0"),
        **dict.fromkeys(("constructor_invocation", "explicit_delegation"), "0"),
    }

    def grammar(self) -> tuple[str, tuple[str, ...]]:
        return "tree_sitter_kotlin.language", ("kotlin",)

    def unusual(self, node: Node, scope: Scope, use: str, depth: int) -> str:
        names = node.named_children if node.type == "user_type" else ()
        return " ".join(text(each) for each in names if each.type == "identifier")

    def on_definition(self, node: Node, parts: Parts, kind: str) -> None:
        name = parts["_name"][0]
        for each in node.named_children:
            if each.type.endswith("_body"):
                parts["_body"] = [each]
            elif each.type == "function_value_parameters":
                parts["_parameters"] = [each]
            elif each.type in _TYPES and kind == "function":
                parts["_owner" if each.start_byte < name.start_byte else "_returns"] = [each]
        owner = self.chain(next(iter(parts.get("_owner", ())), None), self.scope, INSTANCE)
        self.define(node, parts, kind, text(name).strip("`"), owner)

    def on_call(self, node: Node, parts: Parts) -> None:
        last = child(node, "-1")
        super().on_call(
            node, {"_arguments": [last]} if last and last.type == "value_arguments" else {}
        )

    def on_declaration(self, node: Node, parts: Parts) -> None:
        names = [each for each in node.named_children if each.type == "identifier"]
        parts = {"_type": [each for each in node.named_children if each.type in _TYPES]}
        after = node.next_sibling
        if after and after.type == "=" and (value := after.next_named_sibling):
            parts["_value"] = [value]
        if names:
            self.on_variable(names[0], parts)

    def exports(self) -> Iterator[tuple[str, int, str]]:
        yield from super().exports()
        packaged = bool(self.definitions) and self.definitions[0].kind == NAMESPACE
        package = self.definitions[0].name if packaged else ""
        for name, bindings in self.shared_scopes[0 if packaged else FILE].names.items():
            if bindings[0].start >= 0:  # A property, and not an import.
                yield dotted(package, name), FILE, "variable"
