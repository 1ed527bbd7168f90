"""PHP: `use` goes through Composer's autoloading, `require` through paths."""

import re
from typing import ClassVar

from tree_sitter import Node

from sourcette.stages.graph.extraction import Parts
from sourcette.stages.graph.facts import CALL, DEFERRED, FILE, INSTANCE, SUPER, Import, dotted
from sourcette.stages.graph.namespaces import NamespaceExtractor, NamespaceResolver
from sourcette.stages.graph.paths import folder_of, join, upwards
from sourcette.stages.graph.resolution import Target, remembered, space
from sourcette.stages.graph.scopes import Scope, child, text
from sourcette.stages.graph.tree import UNKNOWN, Value

_ROOT = "\\"
_INCLUDED = re.compile(
    r"""\(*(?:(?P<up>(?:\\?dirname\()*)(?P<start>__DIR__|__FILE__)(?:,(?P<levels>\d))?\)*\.)?"""
    r"""["'](?P<path>[^"'$]+)["']\)*"""
)


class Extraction(NamespaceExtractor):
    declares = False
    shapes: ClassVar = {
        **dict.fromkeys(("name", "variable_name", "relative_scope"), "name"),
        "member_access_expression": "object .name",
        "nullsafe_member_access_expression": "object .name",
        "function_call_expression": "function ()",
        "member_call_expression": "object .name ()",
        "nullsafe_member_call_expression": "object .name ()",
        "scoped_call_expression": "scope .name ()",
        "object_creation_expression": "0 :",
        **dict.fromkeys(("named_type", "optional_type", "parenthesized_expression"), "0"),
    }

    def grammar(self) -> tuple[str, tuple[str, ...]]:
        return "tree_sitter_php.language_php", ("php",)

    def named(self, name: str, node: Node, scope: Scope, use: str, depth: int) -> str:
        steps = {"$this": f" {INSTANCE}", "self": "", "static": "", "parent": f" {SUPER}"}
        if name in steps:
            return scope.this and scope.this + steps[name]
        found = super().named(name, node, scope, use, depth)
        return "" if found[:1] == "$" and scope.local else found  # Functions see no globals.

    def unusual(self, node: Node, scope: Scope, use: str, depth: int) -> str:
        if node.type != "qualified_name":
            return ""
        first, *rest = "".join(text(node).split()).split("\\")
        return " ".join([first or _ROOT, *rest])

    def on_import(self, node: Node, parts: Parts) -> None:
        group = child(node, "body")
        prefix = text(child(node, "0")) + "\\" if group else ""
        for clause in (group or node).named_children:
            if clause.type == "namespace_use_clause":
                name = (prefix + text(child(clause, "0"))).lstrip("\\")
                alias = text(child(clause, "alias")) or name.rpartition("\\")[2]
                self.bind(alias, self.add_import(clause, name, form="use"))

    def on_include(self, node: Node, parts: Parts) -> None:
        written = re.sub(
            r"""\s+(?=[^"']*(?:["'][^"']*["'][^"']*)*$)""", "", text(child(node, "0"))[:500]
        )
        if found := _INCLUDED.fullmatch(written):
            path = found["path"]
            if found["start"]:
                up = int(found["levels"] or found["up"].count("(")) - (found["start"] == "__FILE__")
                path = "./" + "../" * up + path.lstrip("/")
            self.add_import(node, path, form="include", flags=DEFERRED if self.scope.local else 0)


class Resolution(NamespaceResolver):
    ecosystem = "php"

    def target(self, file: int, entry: Import) -> Target:
        folder, name = self.tree.folder(file), entry.specifier
        if entry.form == "include":  # A bare path is also looked for where the entry script is.
            starts = [folder] if name.startswith(".") else upwards(folder)
            found = self.tree.first_file(*(join(start, name) for start in starts))
            return [found] if found else []
        for prefix, root in self._autoloads(folder):
            path = name.removeprefix(prefix).replace("\\", "/") + ".php"
            if name.startswith(prefix) and (found := self.tree.file(join(root, path))):
                return [found]
        qualified = name.replace("\\", ".")
        if values := self.declared(qualified):
            nearest = self.closest(file, values) or UNKNOWN
            return [each.file for each in (values if nearest is UNKNOWN else [nearest])]
        ours = self.is_namespace(qualified) or self.files_in(qualified.rpartition(".")[0])
        return [] if ours else name.rpartition("\\")[0] or name

    @remembered()
    def _autoloads(self, folder: str) -> list[tuple[str, str]]:
        """Return each prefix with its folder: the nearest package's first, then the longest."""
        above = set(upwards(folder))
        found = [
            (folder_of(path) not in above, -len(prefix), prefix, join(folder_of(path), root))
            for path, manifest in self.tree.manifests("php", "composer.json").items()
            for prefix, root in manifest["autoload"]
        ]
        return [row[2:] for row in sorted(found, key=lambda row: row[:2])]

    def imported(self, file: int, entry: Import) -> Value | None:
        return self.find(file, entry.specifier.replace("\\", "."), "")

    def outer(self, file: int, scope: int, name: str, use: str) -> Value | None:
        if name == _ROOT:
            return space("")._replace(file=file)
        found = self.find(file, dotted(self.prefix(file, scope), name), use)
        # Only a function falls back to the global namespace.
        return found or (UNKNOWN if scope != FILE and use != CALL else None)
