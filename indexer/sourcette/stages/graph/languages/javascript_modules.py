"""The imports and exports of a JavaScript or TypeScript file.

What a file exports as `name` is kept as its variable `EXPORT + name`.
"""

import re
from collections.abc import Iterable

from tree_sitter import Node

from sourcette.stages.graph.extraction import Extractor, Parts
from sourcette.stages.graph.facts import DEFERRED, EVERYTHING, TYPE_ONLY
from sourcette.stages.graph.scopes import Binding, Scope, child, text

EXPORT = "="
WHOLE = ""
"""The name of what `module.exports` is set to."""
_REFERENCE = re.compile(r"""///\s*<reference\s+path=["']([^"']+)""")


def _string(node: Node | None) -> str:
    return text(node)[1:-1]


def _has(node: Node, token: str) -> bool:
    return any(each.type == token for each in node.children)


class Modules(Extractor):
    defers = True

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self.known: dict[int, str] = {}
        """The chains of the nodes that are imports or definitions."""

    def chain(self, node: Node | None, scope: Scope, use: str = "", depth: int = 0) -> str:
        return (node and self.known.get(node.id)) or super().chain(node, scope, use, depth)

    def take(self, root: Node, matches: Iterable[tuple[str, Node, Parts]]) -> None:
        for node in root.children if b"<reference" in self.source else ():
            if node.type == "comment" and (found := _REFERENCE.match(text(node))):
                self.add_import(node, "./" + found[1], flags=TYPE_ONLY)
        super().take(root, matches)

    def on_import(self, node: Node, parts: Parts) -> None:
        flags = TYPE_ONLY if _has(node, "type") else 0
        clause, specifier = child(node, "0"), _string(child(node, "source"))
        if clause and clause.type == "import_require_clause":
            chain = self.add_import(node, _string(child(clause, "source")), "", "require", flags)
            self.bind(text(child(clause, "0")), chain)
            return
        before = len(self.import_lines)
        for each in clause.named_children if clause and clause.type == "import_clause" else ():
            if each.type == "identifier":
                self.bind(text(each), self.add_import(node, specifier, "default", flags=flags))
            elif each.type == "namespace_import":
                self.bind(text(child(each, "0")), self.add_import(node, specifier, flags=flags))
            else:
                self._take_names(node, each, specifier, flags, "")
        if len(self.import_lines) == before:
            self.add_import(node, specifier, flags=flags)

    def _take_names(self, node: Node, names: Node, specifier: str, flags: int, prefix: str) -> None:
        for each in names.named_children:
            if name := text(child(each, "name")).strip("'\""):
                own = flags | (TYPE_ONLY if _has(each, "type") else 0)
                chain = self.add_import(node, specifier, name, flags=own) if specifier else name
                self.bind(prefix + (text(child(each, "alias")) or name), chain)

    def on_export(self, node: Node, parts: Parts) -> None:
        specifier, flags = _string(child(node, "source")), TYPE_ONLY if _has(node, "type") else 0
        first, declaration = child(node, "0"), child(node, "declaration")
        before = len(self.import_lines)
        if declaration:
            if declaration.type == "ambient_declaration":
                declaration = child(declaration, "0") or declaration
            for each in [declaration] if child(declaration, "name") else declaration.named_children:
                if (name := text(child(each, "name"))) and " " not in name:
                    self.bind(EXPORT + ("default" if _has(node, "default") else name), name)
        elif first and first.type == "export_clause":
            self._take_names(node, first, specifier, flags, EXPORT)
        elif first and first.type == "namespace_export":
            self.bind(
                EXPORT + text(child(first, "0")), self.add_import(node, specifier, flags=flags)
            )
        elif specifier:
            self.add_import(node, specifier, EVERYTHING, flags=flags)
        elif value := child(node, "value") or first:
            self._export("default" if _has(node, "default") else WHOLE, value)
        if specifier and len(self.import_lines) == before:
            self.add_import(node, specifier, flags=flags)

    def _export(self, name: str, value: Node) -> None:
        binding = Binding(0, self.scope, None, None, value)
        self.top.names.setdefault(EXPORT + name, []).append(binding)

    def on_require(self, node: Node, parts: Parts) -> None:
        function = text(child(node, "function"))
        if function not in ("require", "import"):
            return
        first = child(child(node, "arguments") or node, "0")
        if not first or not first.type.endswith("string") or "${" in (specifier := _string(first)):
            return
        if function == "require":
            self.known[node.id] = self.add_import(node, specifier, form="require")
        else:
            around = node.parent
            while around and around.type == "member_expression":
                around = around.parent
            flags = TYPE_ONLY if around and "type" in around.type else DEFERRED
            self.known[node.id] = self.add_import(node, specifier, flags=flags)

    def on_assignment(self, node: Node, parts: Parts) -> None:
        left, value = child(node, "left"), child(node, "right")
        assert left and value
        holder, name = child(left, "object"), child(left, "property")
        if holder and name and holder.type == "this":
            self.on_field(name, {"_value": [value]})
        elif text(holder) in ("exports", "module.exports"):
            self._export(text(name), value)
        elif text(left) == "module.exports":
            self._export(WHOLE, value)
            for each in value.named_children if value.type == "object" else ():
                if each.type == "shorthand_property_identifier":
                    self._export(text(each), each)
                elif each.type == "pair" and (given := child(each, "value")):
                    self._export(text(child(each, "key")).strip("'\""), given)
