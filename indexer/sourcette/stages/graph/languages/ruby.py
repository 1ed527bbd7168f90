"""Ruby: constants are global, classes are open, and `require` searches the load path."""

import re
from typing import ClassVar

from tree_sitter import Node

from sourcette.stages.graph.extraction import Parts
from sourcette.stages.graph.facts import (
    CALL,
    DEFERRED,
    FILE,
    INSTANCE,
    SUPER,
    TYPES,
    Import,
    dotted,
)
from sourcette.stages.graph.namespaces import NamespaceExtractor, NamespaceResolver
from sourcette.stages.graph.paths import folder_of, join, name_of, upwards
from sourcette.stages.graph.resolution import Target, remembered
from sourcette.stages.graph.scopes import Scope, child, text
from sourcette.stages.graph.tree import UNKNOWN, Value

_ROOT = "::"
_LITERAL = re.compile(r"""["']((?:#\{__dir__\})?[^"'#]+)["']""")
_EXPANDED = re.compile(r"""File\.expand_path\(["']([^"'#]+)["'], *(__dir__|__FILE__)\)""")


class Extraction(NamespaceExtractor):
    comment_marker = b"#"
    declares = False
    defers = True
    shapes: ClassVar = {"constant": "name", "self": "this", "parenthesized_statements": "-1"}

    def grammar(self) -> tuple[str, tuple[str, ...]]:
        return "tree_sitter_ruby.language", ("ruby",)

    def on_definition(self, node: Node, parts: Parts, kind: str) -> None:
        *owner, name = text(parts["_name"][0]).lstrip(":").split("::")
        self.define(node, parts, kind, name, " ".join(owner))

    def on_directive(self, node: Node, parts: Parts) -> None:
        name, arguments = text(parts["_name"][0]), parts["_arguments"][0].named_children
        if name in ("include", "prepend", "extend") and self.kind_of(self.scope) in TYPES:
            mixins = [self.chain(each, self.scope, INSTANCE) for each in reversed(arguments)]
            self.bases[self.scope.position][:0] = filter(None, mixins)
        elif name in ("require", "require_relative", "load", "autoload") and arguments:
            written, flags = text(arguments[-1]), DEFERRED if name == "autoload" else 0
            if found := _EXPANDED.fullmatch(written):
                path = ("./" if found[2] == "__dir__" else "_/") + found[1]
                self.add_import(node, join("", path), form="relative", flags=flags)
            elif found := _LITERAL.fullmatch(written):
                path = found[1].replace("#{__dir__}", ".")
                relative = name == "require_relative" or path != found[1]
                self.add_import(node, path, form="relative" if relative else "", flags=flags)

    def unusual(self, node: Node, scope: Scope, use: str, depth: int) -> str:
        if node.type == "scope_resolution":
            left = child(node, "scope")
            holder = self.chain(left, scope, INSTANCE, depth) if left else _ROOT
            return holder and f"{holder} {text(child(node, 'name'))}"
        if node.type == "instance_variable":
            return scope.this and f"{scope.this} {INSTANCE} {text(node)}"
        if node.type == "identifier" and (
            local := self.named(text(node), node, scope, "", depth)
        ) != text(node):
            return local
        called = self.callee(node, scope, depth) if node.type in ("call", "identifier") else ""
        return called and f"{called} {CALL}"

    def callee(self, node: Node, scope: Scope, depth: int = 0) -> str:
        method, receiver = child(node, "method") or node, child(node, "receiver")
        name = text(method)
        if method.type == "super":
            in_method = scope.this and self.kind_of(scope) == "method"
            return (
                f"{scope.this} {SUPER} {self.definitions[scope.position].name}" if in_method else ""
            )
        if method.type not in ("identifier", "constant"):
            return ""
        if receiver is None:
            if node.type == "identifier" and self.named(name, node, scope, "", depth) != name:
                return ""
            return scope.this if name == "new" else name
        holder = self.chain(receiver, scope, "", depth + 1)
        return holder if name == "new" or not holder else f"{holder} {name}"


class Resolution(NamespaceResolver):
    ecosystem = "ruby"
    open_types = True

    def target(self, file: int, entry: Import) -> Target:
        name, folder = entry.specifier, self.tree.folder(file)
        path = name if name.endswith((".rb", ".rake")) else f"{name}.rb"
        if entry.form == "relative":
            places = [join(folder, path)]
        elif name.startswith("."):
            places = [join(above, path) for above in reversed(list(upwards(folder)))]
        else:
            places = [join(root, path) for root in self._load_path(folder)]
            if path.startswith(f"{self.tree.root_name}/"):  # The root is a folder in `lib`.
                places.append(path.partition("/")[2])
        if found := self.tree.first_file(*places):
            return [found]
        if entry.form or name.startswith((".", "/")):
            return []
        name = name.removesuffix(".rb")
        return name if name.startswith("net/") else name.partition("/")[0]

    @remembered()
    def _load_path(self, folder: str) -> list[str]:
        above = list(upwards(folder))
        roots = [join(each, "lib") for each in above]
        roots += [each for each in above if name_of(each) in ("test", "spec")]
        for path, manifest in self.tree.manifests("ruby").items():
            roots += [join(folder_of(path), root) for root in manifest["roots"]]
        return [root for root in dict.fromkeys(roots) if self.tree.is_folder(root)]

    def lookup(self, file: int, scope: int, name: str, use: str) -> Value:
        if name == _ROOT:
            return Value("namespace", file)
        unit, types = self.tree.unit(file), []
        while scope != FILE:
            if unit.definitions[scope].kind in TYPES:
                types.append(scope)
            scope = unit.definitions[scope].parent
        if name[0].isupper():  # A constant: through the lexical scopes, then the ancestors.
            for each in types:
                if found := self.find(file, dotted(self.prefix(file, each), name), INSTANCE):
                    return found
        found = self.member(unit.value(types[0]), name, use) if types else None
        if name[0].isupper():
            return found or self.find(file, name, INSTANCE) or UNKNOWN
        return found or self.in_scope(file, FILE, name, use) or UNKNOWN

    def outer(self, file: int, scope: int, name: str, use: str) -> Value | None:
        """A top-level method is there once its file is required."""
        if not (methods := self.declared(name)):
            return None
        targets = [self.target(file, entry) for entry in self.tree.unit(file).imports]
        required = {each for target in targets if not isinstance(target, str) for each in target}
        return self.closest(file, [method for method in methods if method.file in required])

    def in_type(self, holder: Value, name: str, use: str) -> Value | None:
        if name[0].isupper():
            qualified = dotted(self.prefix(holder.file, holder.position), name)
            return self.find(holder.file, qualified, INSTANCE)
        return super().in_type(holder, name, use)

    def bases(self, value: Value) -> list[Value]:
        each = self.tree.unit(value.file).definitions[value.position]
        bases = []
        for chain in each.bases:  # A mixin may be defined inside the class that includes it.
            inner = self.find(value.file, dotted(each.qualified_name, *chain.split()), INSTANCE)
            bases.append(inner or self.evaluate(value.file, each.parent, chain, INSTANCE))
        return [base for base in bases if base.kind in TYPES and base != value]
