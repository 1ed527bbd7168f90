"""Python, and the code cells of its notebooks."""

import inspect
import re
from typing import ClassVar

from tree_sitter import Node

from sourcette.stages.graph.comments import MAX_DOC
from sourcette.stages.graph.extraction import Extractor, Parts
from sourcette.stages.graph.facts import CALL, EVERYTHING, FILE, INSTANCE, SUPER, TYPE_ONLY, Import
from sourcette.stages.graph.languages.python_modules import Modules
from sourcette.stages.graph.languages.python_notebooks import notebook_code
from sourcette.stages.graph.paths import join
from sourcette.stages.graph.resolution import space
from sourcette.stages.graph.scopes import Scope, child, text
from sourcette.stages.graph.tree import Value

_ALL = re.compile(rb"^__all__\s*(?::[^=\n]+)?(\+?=|\.)\s*(?:[\[(]([^\])]*)[\])]\s*$)?", re.M)


class Extraction(Extractor):
    declares = False
    defers = True
    shapes: ClassVar = {
        "identifier": "name",
        "attribute": "object .attribute",
        "call": "function ()",
        **dict.fromkeys(("parenthesized_expression", "await", "type"), "0"),
    }

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, notebook_code(source) if path.lower().endswith(".ipynb") else source)
        self._type_checking_until = 0
        self._receiver = ""
        lists = [found[2] for found in _ALL.finditer(self.source)] if b"__all__" in source else []
        if lists and None not in lists:
            listed = b"".join(lists).decode("utf-8", "replace")
            self.interface.notes["all"] = re.findall(r"""["'](\w+)["']""", listed)

    def grammar(self) -> tuple[str, tuple[str, ...]]:
        return "tree_sitter_python.language", ("python",)

    def on_definition(self, node: Node, parts: Parts, kind: str) -> None:
        outer = self.scope
        super().on_definition(node, parts, kind)
        self._receiver = ""
        if self.kind_of(self.scope) == "method":
            wrapper = node.parent
            marks = wrapper.children if wrapper and wrapper.type == "decorated_definition" else []
            decorators = " ".join(text(mark) for mark in marks[:-1]) + " "
            name = self.definitions[-1].name
            if "classmethod" in decorators or name in ("__new__", "__init_subclass__"):
                self._receiver = outer.this
            elif "staticmethod" not in decorators:
                self._receiver = f"{outer.this} {INSTANCE}"
            if "property " in decorators:
                self.bind(name, f"#{self.scope.position} {CALL}", outer)

    def on_parameters(self, node: Node, parts: Parts) -> None:
        for each in node.named_children:
            name: Node | None = each
            while name and name.type != "identifier":
                name = name.named_child(0) if name.named_child_count else None
            if name and self._receiver:
                self.bind(text(name), self._receiver)
                self._receiver = ""
            elif name:
                declared = each.child_by_field_name("type")
                plain = name.start_byte == each.start_byte
                self.on_variable(name, {"_type": [declared]} if declared and plain else {})
        self._receiver = ""

    def on_condition(self, node: Node, parts: Parts) -> None:
        if text(node).endswith("TYPE_CHECKING"):
            self._type_checking_until = max(self._type_checking_until, parts["_body"][0].end_byte)

    def on_import(self, node: Node, parts: Parts) -> None:
        flags = TYPE_ONLY if node.start_byte < self._type_checking_until else 0
        module = "".join(text(child(node, "module_name")).split())
        if node.type == "future_import_statement":
            module = "__future__"
        if node.children[-1].type == "wildcard_import":
            self.add_import(node, module, EVERYTHING, flags=flags)
        for each in node.children_by_field_name("name"):
            name, alias = text(child(each, "name") or each), text(child(each, "alias"))
            if module:
                self.bind(alias or name, self.add_import(node, module, name, flags=flags))
            else:
                chain = self.add_import(node, name, form="" if alias else "top", flags=flags)
                self.bind(alias or name.partition(".")[0], chain)

    def named(self, name: str, node: Node, scope: Scope, use: str, depth: int) -> str:
        if name == "super" and use == CALL:
            return scope.this and f"{scope.this} {SUPER}"
        if name == "Self" and use == INSTANCE:
            return scope.this
        if not scope.local and scope.this:  # A class's names show in its body, not its methods.
            earlier = [b for b in scope.names.get(name, ()) if b.start <= node.start_byte]
            inside = self.definitions[scope.position + 1 :]
            if earlier or any((d.name, d.parent) == (name, scope.position) for d in inside):
                return f"{scope.this} {name}"
        return super().named(name, node, scope, use, depth)

    def unusual(self, node: Node, scope: Scope, use: str, depth: int) -> str:
        """Read the forms of a type: quoted, generic, optional."""
        if use != INSTANCE:
            return ""
        written = re.sub(r"""["'\s]""", "", text(node))
        written = re.sub(r"^(?:\w+\.)?Optional\[(.*)\]$|^None\||\|None$", r"\1", written)
        found = re.fullmatch(r"(\w+(?:\.\w+)*)(?:\[[^|]*\])?", written)
        return found[1].replace(".", " ") if found else ""

    def doc(self, node: Node, body: Node | None) -> str | None:
        first = body.named_child(0) if body and body.named_child_count else None
        while first and first.type == "comment":
            first = first.next_named_sibling
        string = first.child(0) if first and first.type == "expression_statement" else None
        if not string or string.type != "string" or string.child_count < 3:
            return None
        content = text(string.child(1))
        return inspect.cleandoc(content)[:MAX_DOC].strip() or None

    def file_doc(self, root: Node) -> str | None:
        return self.doc(root, root)


class Resolution(Modules):
    def imported(self, file: int, entry: Import) -> Value | None:
        if entry.form:
            entry = entry._replace(specifier=entry.specifier.partition(".")[0])
        module, complete = self.place(file, entry)
        if module is None or not complete:
            return None
        if entry.name in ("", EVERYTHING):
            return space(module)
        if self.source(module) == file and self.exists(join(module, entry.name)):
            return space(join(module, entry.name))
        return self.member(space(module), entry.name, CALL)

    def in_namespace(self, namespace: Value, name: str, use: str) -> Value | None:
        source, submodule = self.source(namespace.name), join(namespace.name, name)
        found = self.in_file(source, name, use) if source else None
        if (found is None or found.kind == "unknown") and self.exists(submodule):
            return space(submodule)
        return found

    def outer(self, file: int, scope: int, name: str, use: str) -> Value | None:
        waiting, seen = list(self.wildcards(file, FILE)), {file}
        while waiting:
            module = waiting.pop().name
            if (source := self.source(module)) and source not in seen:
                seen.add(source)
                listed = self.tree.unit(source).notes.get("all")
                if name in listed if listed is not None else not name.startswith("_"):
                    if found := self.own(source, FILE, name, use):
                        return found
                    if listed and self.exists(join(module, name)):
                        return space(join(module, name))
                    waiting += self.wildcards(source, FILE)
        return None

    def preferred(self, definitions: list[Value]) -> Value:
        return definitions[-1]  # It replaces the earlier ones, as after `@overload`.

    def result(self, value: Value) -> Value:
        return value if value.role == SUPER else super().result(value)
