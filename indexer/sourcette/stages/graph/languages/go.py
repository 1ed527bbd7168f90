"""Go: a package is a folder, and an import path is found through modules."""

import re
from collections.abc import Iterator, Sequence
from typing import ClassVar

from tree_sitter import Node

from sourcette.stages.graph.extraction import Extractor, Parts
from sourcette.stages.graph.facts import EVERYTHING, FILE, Import
from sourcette.stages.graph.manifests.formats import prefixes
from sourcette.stages.graph.manifests.go import is_standard
from sourcette.stages.graph.paths import folder_of, join, name_of, upwards
from sourcette.stages.graph.resolution import Resolver, Target, remembered, space
from sourcette.stages.graph.scopes import Binding, child, text
from sourcette.stages.graph.tree import Value

_IGNORED = re.compile(rb"^//(?:go:build| \+build) ignore\b(?! *\|)", re.M)


class Extraction(Extractor):
    shapes: ClassVar = {
        **dict.fromkeys(("identifier", "type_identifier", "package_identifier"), "name"),
        "selector_expression": "operand .field",
        "qualified_type": "package .name",
        "call_expression": "function ()",
        **dict.fromkeys(("composite_literal", "type_assertion_expression"), "type :"),
        **dict.fromkeys(("generic_type", "parameter_declaration"), "type"),
        **dict.fromkeys(("pointer_type", "parenthesized_expression", "parameter_list"), "0"),
        "unary_expression": "operand",
    }

    def grammar(self) -> tuple[str, tuple[str, ...]]:
        return "tree_sitter_go.language", ("go",)

    def on_package(self, node: Node, parts: Parts) -> None:
        self.interface.notes["package"] = text(node)
        self._is_built = not _IGNORED.search(self.source, 0, node.start_byte)

    def on_import(self, node: Node, parts: Parts) -> None:
        path, alias = text(child(node, "path"))[1:-1], text(child(node, "name"))
        chain = self.add_import(node, path, EVERYTHING if alias == "." else "", alias)
        if alias not in ("", ".", "_"):
            self.bind(alias, chain)

    def on_definition(self, node: Node, parts: Parts, kind: str) -> None:
        if result := child(node, "result"):
            parts["_returns"] = [result]  # Of several results, the first is followed.
        super().on_definition(node, parts, kind)

    def on_embedded(self, node: Node, parts: Parts) -> None:
        self.on_base(node, parts)
        self.on_field(child(node, "name") or node, {"_type": [node]})

    def on_declaration(self, node: Node, parts: Parts) -> None:
        left, right = child(node, "left"), child(node, "right") or child(node, "value")
        names = left.named_children if left else node.children_by_field_name("name")
        values = right.named_children if right and right.type == "expression_list" else []
        for position, name in enumerate(names):
            declared, value = child(node, "type"), next(iter(values[position:]), None)
            if value and value.type == "call_expression" and text(child(value, "0")) == "new":
                declared = child(child(value, "arguments") or value, "0")
            if name.type == "identifier":
                binding = Binding(node.end_byte, self.scope, None, declared, value)
                self.scope.names.setdefault(text(name), []).append(binding)

    def exports(self) -> Iterator[tuple[str, int, str]]:
        package, folder = self.interface.notes.get("package"), folder_of(self.path)
        yield from super().exports()
        if not package or not self._is_built or name_of(self.path).startswith(("_", ".")):
            return
        if not self.path.endswith("_test.go"):
            yield f"package {folder}", FILE, package
        for position, each in enumerate(self.definitions):
            if each.parent == FILE and not each.owner:
                yield f"{folder} {package} {each.name}", position, each.kind
        for name, bindings in self.top.names.items():
            if bindings[0].start >= 0:  # Imports belong to the file alone.
                yield f"{folder} {package} {name}", FILE, "variable"


class Resolution(Resolver):
    ecosystem = "go"
    outside_methods = True

    def target(self, file: int, entry: Import) -> Target:
        members = self._package(self.tree.folder(file), entry.specifier)
        return [member.file for member in members] or entry.specifier

    def imported(self, file: int, entry: Import) -> Value | None:
        members = self._package(self.tree.folder(file), entry.specifier)
        return space(f"{self.tree.folder(members[0].file)} {members[0].kind}") if members else None

    def outer(self, file: int, scope: int, name: str, use: str) -> Value | None:
        unit = self.tree.unit(file)
        if found := self._imported_names(file).get(name):
            return found
        own = space(f"{self.tree.folder(file)} {unit.notes.get('package')}")
        return self.member(own, name, use) or super().outer(file, scope, name, use)

    @remembered()
    def _imported_names(self, file: int) -> dict[str, Value]:
        """An import without an alias binds the name that the package gives itself."""
        found = [self.imported(file, i) for i in self.tree.unit(file).imports if not i.form]
        return {value.name.rpartition(" ")[2]: value for value in found if value}

    def in_namespace(self, namespace: Value, name: str, use: str) -> Value | None:
        found = self.tree.exports("go", f"{namespace.name} {name}")
        if len(found) != 1:  # With several, it depends on the platform.
            return None
        return self.own(found[0].file, FILE, name, use) if found[0].kind == "variable" else found[0]

    @remembered()
    def _package(self, folder: str, path: str) -> Sequence[Value]:
        """Return the files of an imported package, each with the package's name as its kind."""
        for place in self._places(folder, path):
            members = self.tree.exports("go", f"package {place}")
            if members := [member for member in members if member.kind != "main"] or members:
                return members
        return []

    def _places(self, folder: str, path: str) -> Iterator[str]:
        if path.startswith("."):
            yield join(folder, path)
            return
        modules, home = self._modules(folder)
        for name in prefixes(path, "/", modules):
            place = join(modules[name], path[len(name) + 1 :])
            owner = self.tree.nearest(place, "go.mod")
            if (
                not owner
                or folder_of(owner[0]) == modules[name]
                or not place.startswith(modules[name])
            ):
                yield place
        if is_standard(path) and "std" in modules:
            yield join(modules["std"], path)
        for above in upwards(folder):
            if home is None or above == home:
                yield join(above, "vendor", path)
            if home is None and name_of(above) == "src" and not is_standard(path):  # A GOPATH.
                yield join(above, path)

    @remembered()
    def _modules(self, folder: str) -> tuple[dict[str, str], str | None]:
        """Return the folder of each module that is in use from here, and of the nearest one."""
        modules: dict[str, str] = {}
        home = None
        for above in upwards(folder):
            manifest = self.tree.manifest(join(above, "go.mod"))
            if manifest and (home is None or manifest["publishes"] == ["std"]):
                home = above if home is None else home
                modules |= {name: join(above, to) for name, to in manifest["replaces"].items()}
                modules |= dict.fromkeys(manifest["publishes"], above)
        if work := self.tree.nearest(folder, "go.work"):
            top = folder_of(work[0])
            modules |= {name: join(top, to) for name, to in work[1]["replaces"].items()}
            for used in work[1]["uses"]:
                manifest = self.tree.manifest(join(top, used, "go.mod")) or {}
                modules |= dict.fromkeys(manifest.get("publishes", ()), join(top, used))
        return modules, home
