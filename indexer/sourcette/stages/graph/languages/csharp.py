"""C#: namespaces span files, and so can a type."""

import re
from collections.abc import Iterator
from typing import ClassVar

from tree_sitter import Node

from sourcette.stages.graph.extraction import Parts
from sourcette.stages.graph.facts import EVERYTHING, FILE, Import, dotted
from sourcette.stages.graph.manifests.dotnet import is_standard
from sourcette.stages.graph.namespaces import NamespaceExtractor, NamespaceResolver, enclosing
from sourcette.stages.graph.paths import upwards
from sourcette.stages.graph.resolution import Target, remembered
from sourcette.stages.graph.scopes import Scope, child, text
from sourcette.stages.graph.tree import Value


class Extraction(NamespaceExtractor):
    shapes: ClassVar = {
        "identifier": "name",
        "this": "this",
        "base": "super",
        "member_access_expression": "expression .name",
        "qualified_name": "qualifier .name",
        "invocation_expression": "function ()",
        **dict.fromkeys(("object_creation_expression", "cast_expression"), "type :"),
        **dict.fromkeys(("nullable_type", "primary_constructor_base_type"), "type"),
        **dict.fromkeys(("generic_name", "parenthesized_expression"), "0"),
        "postfix_unary_expression": "0",
    }

    def grammar(self) -> tuple[str, tuple[str, ...]]:
        return "tree_sitter_c_sharp.language", ("csharp",)

    def member_name(self, node: Node | None) -> Node | None:
        return child(node, "0") if node and node.type == "generic_name" else node

    def unusual(self, node: Node, scope: Scope, use: str, depth: int) -> str:
        if node.type == "member_binding_expression":  # The `.b` of `a?.b`.
            around = node.parent and node.parent.parent
            holder = self.chain(around and child(around, "condition"), scope, "", depth)
            return holder and f"{holder} {text(self.member_name(child(node, 'name')))}"
        if node.type == "conditional_access_expression":
            holder = self.chain(child(node, "condition"), scope, "", depth)
            bound = child(node, "-1")
            if holder and bound and bound.type == "member_binding_expression":
                return f"{holder} {text(self.member_name(child(bound, 'name')))}"
        return ""

    def on_import(self, node: Node, parts: Parts) -> None:
        name = re.sub(r"\s|^global::|<.*", "", text(child(node, "-1")))
        words = {each.type for each in node.children}
        form = " ".join(sorted(words & {"global", "static"}))
        if alias := text(child(node, "name")):
            self.bind(alias, self.add_import(node, name, form=form))
        else:
            self.add_import(node, name, EVERYTHING, form)

    def exports(self) -> Iterator[tuple[str, int, str]]:
        yield from super().exports()
        if any("global" in entry.form for entry in self.interface.imports):
            yield "global usings", FILE, "file"


class Resolution(NamespaceResolver):
    ecosystem = "dotnet"
    implicit_this = True
    open_types = True

    def target(self, file: int, entry: Import) -> Target:
        name = self._full_name(file, entry)
        found = self.files_in(name) or [each.file for each in self.declared(name)]
        if found or (self.is_namespace(name) and not is_standard(name)):
            return found
        names_type = "static" in entry.form or entry.name != EVERYTHING
        return (name.rpartition(".")[0] or name) if names_type else name

    def imported(self, file: int, entry: Import) -> Value | None:
        return self.find(file, self._full_name(file, entry), "")

    def _full_name(self, file: int, entry: Import) -> str:
        """A `using` inside a namespace may be relative to it."""
        names = [
            dotted(each, entry.specifier) for each in enclosing(self.prefix(file, entry.scope))
        ]
        return next((name for name in names if self.find(file, name, "")), entry.specifier)

    def outer(self, file: int, scope: int, name: str, use: str) -> Value | None:
        for namespace in enclosing(self.prefix(file, scope)) if scope != FILE else [""]:
            if found := self.find(file, dotted(namespace, name), use):
                return found
        found = super().outer(file, scope, name, use)
        for source in self._global_usings(self.tree.folder(file)) if scope == FILE else ():
            found = found or self.member(source, name, use)
        return found

    @remembered()
    def _global_usings(self, folder: str) -> list[Value]:
        home = self._project_folder(folder)
        found = [
            self.imported(each.file, entry)
            for each in self.declared("global usings")
            if self._project_folder(self.tree.folder(each.file)) == home
            for entry in self.tree.unit(each.file).imports
            if "global" in entry.form and entry.name == EVERYTHING
        ]
        return [value for value in found if value]

    @remembered()
    def _project_folder(self, folder: str) -> str:
        for above in upwards(folder):
            if any(name.endswith(".csproj") for name, _ in self.tree.listing(above)):
                return above
        return ""
