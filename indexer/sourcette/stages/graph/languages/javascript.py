"""JavaScript and TypeScript, with JSX: modules of both kinds, classes and prototypes."""

from collections.abc import Iterator
from typing import ClassVar

from tree_sitter import Node

from sourcette.stages.graph.extraction import Parts, part
from sourcette.stages.graph.facts import CALL, EVERYTHING, FILE, INSTANCE, TYPES, Import
from sourcette.stages.graph.languages.javascript_modules import EXPORT, WHOLE, Modules
from sourcette.stages.graph.languages.javascript_specifiers import Specifiers
from sourcette.stages.graph.scopes import Binding, Scope, child, text
from sourcette.stages.graph.tree import Value

_LITERALS = ("class", "function_expression", "generator_function", "arrow_function")
_EXPORTS = ("exports", "module.exports")


class Extraction(Modules):
    declares = False
    shapes: ClassVar = {
        **dict.fromkeys(("identifier", "type_identifier", "shorthand_property_identifier"), "name"),
        "this": "this",
        "this_type": "This",
        "super": "super",
        "member_expression": "object .property",
        "nested_type_identifier": "module .name",
        "call_expression": "function ()",
        "new_expression": "constructor :",
        "generic_type": "name",
        "assignment_expression": "right",
        **dict.fromkeys(("parenthesized_expression", "await_expression", "type_annotation"), "0"),
        **dict.fromkeys(("non_null_expression", "as_expression", "satisfies_expression"), "0"),
    }

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self._callbacks: set[Scope] = set()

    def grammar(self) -> tuple[str, tuple[str, ...]]:
        extension = self.path.rpartition(".")[2].lower()
        if extension == "tsx" or b"@flow" in self.source[:1000]:  # Flow is close enough.
            return "tree_sitter_typescript.language_tsx", ("javascript", "typescript", "jsx")
        if extension.endswith("ts"):
            return "tree_sitter_typescript.language_typescript", ("javascript", "typescript")
        return "tree_sitter_javascript.language", ("javascript", "javascript_only", "jsx")

    def on_definition(self, node: Node, parts: Parts, kind: str) -> None:
        if returns := child(node, "return_type"):
            parts["_returns"] = [returns]
        outer = self.scope
        super().on_definition(node, parts, kind)
        if self.kind_of(self.scope) == "function":
            self._own_this(text(part(parts, "_name")))
        if node.type == "method_definition" and any(c.type == "get" for c in node.children):
            self.bind(text(part(parts, "_name")), f"#{self.scope.position} {CALL}", outer)

    def on_namespace(self, node: Node, parts: Parts) -> None:
        self.bind(text(part(parts, "_name")), f"#{len(self.definitions)}")
        super().on_namespace(node, parts)

    def on_literal(self, node: Node, parts: Parts) -> None:
        """A function or class that is a value is a definition if something gives it a name."""
        outer, body = self.scope, child(node, "body")
        holder, owner, name = self._naming(node)
        kind = "class" if node.type == "class" else "function"
        if not name or not body:
            self.on_scope(node, parts)
            self._callbacks.add(self.scope)
        else:
            returns = child(node, "return_type")
            parts = {"_body": [body], "_returns": [returns] if returns else []}
            self.define(holder, parts, kind, name, "" if owner in _EXPORTS else owner)
            self.known[node.id] = f"#{self.scope.position}"
            if owner in _EXPORTS:
                self.bind(EXPORT + name, self.known[node.id], self.top)
        if node.type == "arrow_function":
            self.scope.this = outer.this
        elif self.kind_of(self.scope) == "function" or not name:
            self._own_this(name)
        if node.type != "method_definition" and (own := text(child(node, "name"))):
            self.bind(own, self.known.get(node.id, ""))

    def _own_this(self, name: str) -> None:
        """In a plain function `this` is known only if the function is a constructor."""
        self.scope.this = f"#{self.scope.position}" if name[:1].isupper() else ""

    def _naming(self, node: Node) -> tuple[Node, str, str]:
        """Return the node that names a literal, the object that it is put on, and the name."""
        holder = node if node.type == "method_definition" else node.parent
        assert holder is not None
        key = text(child(holder, "name") or child(holder, "property") or child(holder, "key"))
        if holder.type in ("variable_declarator", "field_definition", "public_field_definition"):
            return holder, "", key if key.lstrip("#$").isidentifier() else ""
        if holder.type == "export_statement":
            return holder, "", text(child(node, "name")) or "default"
        if holder.type == "assignment_expression":
            if (target := text(child(holder, "left"))) == "module.exports":
                return holder, "", text(child(node, "name")) or "default"
            owner, _, key = target.rpartition(".")
        elif holder.type in ("pair", "method_definition") and holder.parent:
            around = holder.parent.parent
            owner = text(around and (child(around, "name") or child(around, "left")))
            owner = "" if around and around.type == "binary_expression" else owner
        else:
            return node, "", ""
        owner = owner.removesuffix(".prototype")
        plain = (owner.isidentifier() and owner != "this") or owner in _EXPORTS
        return holder, owner, key if plain and key.isidentifier() else ""

    def on_signature(self, node: Node, parts: Parts) -> None:
        self.on_scope(node, parts)  # Keeps its parameters from hiding other names.

    def on_returned(self, node: Node, parts: Parts) -> None:
        if self.scope not in self._callbacks:
            super().on_returned(node, parts)

    def on_element(self, node: Node, parts: Parts) -> None:
        if not text(node).islower():  # Lower case is HTML.
            self.on_call(node, parts)

    def on_declarator(self, node: Node, parts: Parts) -> None:
        name, value = child(node, "name"), child(node, "value")
        if name and name.type != "identifier":
            self._bind_pattern(name, value)
        elif name and not (value and value.type in _LITERALS):
            declared = child(node, "type")
            found = {"_type": [declared] if declared else [], "_value": [value] if value else []}
            self.scope.names.setdefault(text(name), [])
            if declared or value:
                self.on_variable(name, found)

    def on_reassigned(self, node: Node, parts: Parts) -> None:
        scope: Scope | None = self.scope
        while scope and text(node) not in scope.names:
            scope = scope.parent
        if scope and (binding := self.binding(node, parts)):
            scope.names[text(node)].append(binding)

    def on_parameter(self, node: Node, parts: Parts) -> None:
        name, declared = child(node, "pattern"), child(node, "type")
        if not name or name.type != "identifier" or not declared:
            self._bind_pattern(name or node, None)
            return
        self.on_variable(name, {"_type": [declared]})
        if node.children[0].type in ("accessibility_modifier", "readonly"):
            self.on_field(name, {"_type": [declared]})

    def _bind_pattern(self, pattern: Node, value: Node | None) -> None:
        if pattern.type in ("identifier", "shorthand_property_identifier_pattern"):
            self.on_variable(pattern, {})
            return
        inner = child(pattern, "left") or child(pattern, "value")
        for each in [inner] if inner else pattern.named_children:
            key, name = child(each, "key") or each, child(each, "value") or each
            if value and pattern.type == "object_pattern" and not name.child_count:
                binding = Binding(value.end_byte, self.scope, None, None, value, step=text(key))
                self.scope.names.setdefault(text(name), []).append(binding)
            else:
                self._bind_pattern(each, None)

    def exports(self) -> Iterator[tuple[str, int, str]]:
        return iter(())  # Nothing is found without an import.


class Resolution(Specifiers):
    """A name that has methods put on it, as on a prototype, is a value of kind "object"."""

    def imported(self, file: int, entry: Import) -> Value | None:
        target = self.target(file, entry)
        if isinstance(target, str) or not target:
            return None
        module = Value("file", target[0])
        whole = self.own(module.file, FILE, EXPORT + WHOLE, "")
        if entry.name == EVERYTHING:
            return module
        if not entry.name:
            return whole if whole and whole.kind != "unknown" else module
        found = self.member(module, entry.name, "") or (
            whole and self.member(whole, entry.name, "")
        )
        return found or (whole or module if entry.name == "default" else None)

    def in_file(self, file: int, name: str, use: str) -> Value | None:
        waiting, seen = [file], {file}
        for each in waiting:
            if found := self.own(each, FILE, EXPORT + name, use):
                return found
            passed_on = [v.file for v in self.wildcards(each, FILE) if name != "default"]
            waiting += [source for source in passed_on if source not in seen]
            seen.update(passed_on)
        return None

    def outer(self, file: int, scope: int, name: str, use: str) -> Value | None:
        return Value("file", file) if name == "exports" else None

    def own(self, file: int, scope: int, name: str, use: str) -> Value | None:
        found = super().own(file, scope, name, use)
        if found and found.kind in ("unknown", "function") and name in self.tree.unit(file).owners:
            return found._replace(kind="object", file=file, name=name)
        return found

    def callee(self, file: int, scope: int, chain: str, arity: int) -> Value | None:
        value = self.evaluate(file, scope, chain, CALL)
        if value.role == "^":  # `super(...)` constructs the base.
            return next(iter(self.bases(value._replace(role=""))), None)
        return value if value.node and not value.role and value.kind != "namespace" else None

    def in_role(self, value: Value, role: str) -> Value:
        if value.kind == "function":
            name = self.tree.unit(value.file).definitions[value.position].name
            value = value._replace(kind="object", name=name)
        return value._replace(role=role) if value.kind == "object" else super().in_role(value, role)

    def member(self, value: Value, name: str, use: str) -> Value | None:
        unit = self.tree.unit(value.file)
        if value.kind == "namespace":
            return self.own(value.file, value.position, name, use)
        if name == "prototype":
            return self.in_role(value, INSTANCE)
        if name in ("call", "apply") and value.kind in ("function", "method") and use == CALL:
            return value
        if value.kind in TYPES and (found := super().member(value, name, use)):
            return found
        if value.kind != "object" and value.kind not in TYPES:
            return super().member(value, name, use)
        owner = value.name or unit.definitions[value.position].name
        position = unit.owners.get(owner, {}).get(name)
        return None if position is None else unit.value(position)
