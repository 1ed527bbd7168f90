"""Rust: `mod` items make a tree of files, and paths walk it."""

import re
from collections.abc import Iterator
from typing import ClassVar

from tree_sitter import Node

from sourcette.stages.graph.extraction import Extractor, Parts
from sourcette.stages.graph.facts import (
    CALL,
    EVERYTHING,
    FILE,
    INSTANCE,
    NAMESPACE,
    TYPES,
    Import,
    member_key,
)
from sourcette.stages.graph.languages.rust_crates import Crates
from sourcette.stages.graph.languages.rust_macros import opened
from sourcette.stages.graph.manifests.cargo import is_standard
from sourcette.stages.graph.paths import name_of
from sourcette.stages.graph.resolution import Target
from sourcette.stages.graph.scopes import Scope, child, text
from sourcette.stages.graph.tree import UNKNOWN, Value

_PATH_ATTRIBUTE = re.compile(r'#\[\s*path\s*=\s*"([^"]+)"')
_POINTERS = ("Box", "Rc", "Arc")
_AS_MODULE = "::"
"""Ends the name under which a module is bound: a function can have the same name."""
_MODULES = ("file", NAMESPACE)


class Extraction(Extractor):
    comment_marker = b"///"
    shapes: ClassVar = {
        **dict.fromkeys(("identifier", "type_identifier", "crate", "super"), "name"),
        "field_expression": "value .field",
        **dict.fromkeys(("scoped_identifier", "scoped_type_identifier"), "path? .name"),
        "call_expression": "function ()",
        "struct_expression": "name :",
        "generic_function": "function",
        **dict.fromkeys(("reference_type", "generic_type_with_turbofish"), "type"),
        **dict.fromkeys(("dynamic_type", "abstract_type"), "trait"),
        "reference_expression": "value",
        **dict.fromkeys(("parenthesized_expression", "await_expression"), "0"),
    }

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, opened(source))
        self._impls: set[Scope] = set()
        self._traits: list[tuple[int, str, str]] = []

    def grammar(self) -> tuple[str, tuple[str, ...]]:
        return "tree_sitter_rust.language", ("rust",)

    def named(self, name: str, node: Node, scope: Scope, use: str, depth: int) -> str:
        return scope.this if name == "Self" else super().named(name, node, scope, use, depth)

    def unusual(self, node: Node, scope: Scope, use: str, depth: int) -> str:
        if node.type == "self":
            is_module = self.source[node.end_byte : node.end_byte + 2] == b"::"
            return "self" if is_module else scope.this and f"{scope.this} {INSTANCE}"
        if node.type != "generic_type":
            return ""
        inner, arguments = child(node, "type"), child(node, "type_arguments")
        if text(inner) in _POINTERS and arguments:
            inner = child(arguments, "0")
        return self.chain(inner, scope, use, depth)

    def on_impl(self, node: Node, parts: Parts) -> None:
        this = self.chain(child(node, "type"), self.scope, INSTANCE)
        if trait := self.chain(child(node, "trait"), self.scope, INSTANCE):
            self._traits.append((self.scope.position, this, trait))
        self.on_scope(node, parts)
        self.scope.this = this
        self._impls.add(self.scope)

    def on_definition(self, node: Node, parts: Parts, kind: str) -> None:
        name = text(parts["_name"][0])
        if self.scope not in self._impls:
            self.define(node, parts, kind, name)
        elif kind == "function":
            self.define(node, parts, kind, name, self.scope.this or "impl")

    def settle(self) -> None:
        types = {(d.parent, d.name): at for at, d in enumerate(self.definitions) if d.kind in TYPES}
        for scope, name, trait in self._traits:
            if (scope, name) in types:
                self.bases[types[scope, name]].append(trait)
        super().settle()

    def on_namespace(self, node: Node, parts: Parts) -> None:
        self.bind(text(parts["_name"][0]) + _AS_MODULE, f"#{len(self.definitions)}")
        super().on_namespace(node, parts)

    def on_module(self, node: Node, parts: Parts) -> None:
        """An import of the form "mod", whose name is the path attribute if there is one."""
        name, path, above = text(parts["_name"][0]), "", node.prev_named_sibling
        while above and (above.type == "attribute_item" or above.is_extra):
            found = _PATH_ATTRIBUTE.match(text(above))
            path, above = found[1] if found else path, above.prev_named_sibling
        self.bind(name + _AS_MODULE, self.add_import(node, name.removeprefix("r#"), path, "mod"))

    def on_import(self, node: Node, parts: Parts) -> None:
        if argument := child(node, "argument"):
            self._use(argument, [])
        elif name := text(child(node, "name")):
            self.bind(text(child(node, "alias")) or name, self.add_import(node, name, form="crate"))

    def _use(self, node: Node, path: list[str]) -> None:
        if node.type == "use_list":
            for each in node.named_children:
                if not each.is_extra:
                    self._use(each, path)
            return
        is_glob, listed = node.type == "use_wildcard", child(node, "list")
        own = child(node, "path") if listed or node.type == "use_as_clause" else node
        path = path + re.findall(r"[\w#]+", text(own))
        if listed:
            self._use(listed, path)
        elif path:
            path = path[:-1] if path[-1] == "self" and len(path) > 1 else path
            chain = self.add_import(node, "::".join(path), EVERYTHING if is_glob else "")
            if not is_glob:
                self.bind(text(child(node, "alias")) or path[-1], chain)

    def exports(self) -> Iterator[tuple[str, int, str]]:
        yield from super().exports()
        for entry in self.interface.imports:
            if entry.form == "mod":
                for name in [name_of(entry.name)] if entry.name else [f"{entry.specifier}.rs"]:
                    yield f"mod {name}", FILE, "file"


def _steps(names: list[str], entry: Import) -> list[tuple[str, str]]:
    """Return the parts of a path with their use: all but the last name a module if they can."""
    last = "" if entry.name == EVERYTHING else CALL
    return [(name, last if n == len(names) else "") for n, name in enumerate(names, 1)]


class Resolution(Crates):
    """A module is a file or a namespace in one."""

    outside_methods = True

    def target(self, file: int, entry: Import) -> Target:
        if entry.form == "mod":
            found = self.module_file(file, entry)
            return [found] if found else []
        first, *rest = entry.specifier.split("::")
        module = self._start(file, entry, first)
        if module is None:
            return first
        for name, use in _steps(rest, entry):
            if (inner := self.member(module, name, use)) is None or inner.kind not in _MODULES:
                break
            module = inner
        return [module.file] if module.kind in _MODULES else []

    def imported(self, file: int, entry: Import) -> Value | None:
        if entry.form == "mod":
            found = self.module_file(file, entry)
            return Value("file", found) if found else None
        first, *rest = entry.specifier.split("::")
        value = self._start(file, entry, first)
        for name, use in _steps(rest, entry):
            value = value and self.member(value, name, use)
        return value

    def _start(self, file: int, entry: Import, name: str) -> Value | None:
        """Return what the first part of a `use` path names, or None for an outside crate."""
        unit, module = self.tree.unit(file), self.module_around(file, entry.scope)
        chain = unit.variables.get(member_key(module.position, name), "")
        bound = unit.imports[int(chain[1:])] if chain[:1] == "@" else None
        # In `use log::log`, or after `extern crate log`, the name still means the crate.
        is_crate = bound and bound.specifier.split("::")[0] == name
        if found := super().own(file, module.position, name + _AS_MODULE, ""):
            return found
        if entry.form != "crate" and not is_crate:
            if name in ("crate", "self", "super"):
                return self.member(module, name, "") or UNKNOWN
            if found := self.own(file, module.position, name, ""):
                return found
        crates = self.crates(self.tree.folder(file))
        if name in crates or is_standard(name) or entry.form == "crate":
            return crates.get(name)
        # The 2015 edition starts at the crate's root.
        found = self.member(module, name, "") or self.own(self.root(file), FILE, name, "")
        return found if found is not UNKNOWN else None

    def lookup(self, file: int, scope: int, name: str, use: str) -> Value:
        found = self.member(self.module_around(file, scope), name, use)
        return found or self.crates(self.tree.folder(file)).get(name) or UNKNOWN

    def member(self, value: Value, name: str, use: str) -> Value | None:
        if value.kind not in _MODULES:
            return super().member(value, name, use)
        if name in ("crate", "self"):
            return value if name == "self" else Value("file", self.root(value.file))
        if name == "super" and value.position != FILE:
            parent = self.tree.unit(value.file).definitions[value.position].parent
            return self.module_around(value.file, parent)
        if name == "super":
            declared = self.declaration(value.file)
            return self.module_around(declared[0], declared[1].scope) if declared else None
        waiting = [value]
        for module in waiting:
            if found := self.own(module.file, module.position, name, use):
                return found
            sources = self.wildcards(module.file, module.position)
            waiting += [each for each in sources if each.kind in _MODULES and each not in waiting]
        return None

    def own(self, file: int, scope: int, name: str, use: str) -> Value | None:
        first, second = (name, name + _AS_MODULE) if use else (name + _AS_MODULE, name)
        return super().own(file, scope, first, use) or super().own(file, scope, second, use)
