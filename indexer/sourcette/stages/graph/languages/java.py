"""Java, and the resolution that it shares with Kotlin."""

import re
from typing import ClassVar

from tree_sitter import Node

from sourcette.stages.graph.extraction import Parts
from sourcette.stages.graph.facts import CALL, EVERYTHING, FILE, INSTANCE, NAMESPACE, Import, dotted
from sourcette.stages.graph.namespaces import NamespaceExtractor, NamespaceResolver
from sourcette.stages.graph.resolution import Target
from sourcette.stages.graph.scopes import Scope, child, text
from sourcette.stages.graph.tree import Value

_FROM_FIRST_TYPE = re.compile(r"\.[A-Z].*")


class Extraction(NamespaceExtractor):
    methods_apart = True
    shapes: ClassVar = {
        **dict.fromkeys(("identifier", "type_identifier"), "name"),
        "this": "this",
        "super": "super",
        "field_access": "object .field",
        "scoped_type_identifier": "0 .-1",
        "method_invocation": "object? .name ()",
        **dict.fromkeys(("object_creation_expression", "cast_expression"), "type :"),
        **dict.fromkeys(("generic_type", "parenthesized_expression"), "0"),
    }

    def grammar(self) -> tuple[str, tuple[str, ...]]:
        return "tree_sitter_java.language", ("java",)

    def named(self, name: str, node: Node, scope: Scope, use: str, depth: int) -> str:
        return "" if name == "var" else super().named(name, node, scope, use, depth)

    def on_import(self, node: Node, parts: Parts) -> None:
        written = parts["_name"][0]
        name = re.sub(r"[\s`]", "", text(written))
        if "*" in self.source[written.end_byte : node.end_byte].decode("utf-8", "replace"):
            self.add_import(node, name, EVERYTHING)
        else:
            last = child(node, "-1")
            alias = text(last) if last != written else name.rpartition(".")[2]
            self.bind(alias, self.add_import(node, name))


class Resolution(NamespaceResolver):
    ecosystem = "jvm"
    implicit_this = True
    outside_methods = True
    unhidden = (INSTANCE, CALL)

    def target(self, file: int, entry: Import) -> Target:
        name, whole = entry.specifier, entry.name == EVERYTHING
        if found := (whole and self.files_in(name)) or self.declaring(file, name):
            return found
        package = _FROM_FIRST_TYPE.sub("", name)
        if package == name and not whole:
            package = name.rpartition(".")[0] or name
        return [] if self.files_in(package) else package  # Generated code, if it is ours.

    def imported(self, file: int, entry: Import) -> Value | None:
        return self.find_path(file, entry.specifier)

    def outer(self, file: int, scope: int, name: str, use: str) -> Value | None:
        definitions = self.tree.unit(file).definitions
        if scope == FILE and definitions and definitions[0].kind == NAMESPACE:
            # From a named package, only other packages can be seen at the top.
            return self.find(file, name, use) if self.is_namespace(name) else None
        same_package = self.find(file, dotted(self.prefix(file, scope), name), use)
        return same_package or super().outer(file, scope, name, use)
