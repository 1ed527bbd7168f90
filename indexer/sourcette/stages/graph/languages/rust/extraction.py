"""Rust's items: what a module defines, implements and imports."""

import json
import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from sourcette.stages.graph.expressions import CALL, NOTHING, TYPE, UNKNOWN, Expr, Op
from sourcette.stages.graph.facts import (
    EVERYTHING,
    FILE,
    INHERIT,
    LOCAL,
    NAMESPACE,
    PRIVATE,
    TYPES,
    Definition,
)
from sourcette.stages.graph.languages.rust.conditions import condition_of
from sourcette.stages.graph.languages.rust.macros import Macros
from sourcette.stages.graph.languages.rust.types import MACRO, PATH_WORDS
from sourcette.stages.graph.parsing.extractor import Export
from sourcette.stages.graph.parsing.scopes import Scope
from sourcette.stages.graph.parsing.walker import parts
from sourcette.stages.graph.paths import name_of
from sourcette.stages.graph.resolving import builds

AS_MODULE = "::"
"""Ends the name under which a module is bound: a function can have the same name."""
IMPL = "impl"
"""The name of a definition without a node, whose `receiver` implements its one base."""
ANY_TYPE = "_"
"""Stands for the name of the type in `impl<T> Trait for T`."""

_PATH_ATTRIBUTE = re.compile(r'#\[\s*path\s*=\s*"([^"]+)"')
_PROCEDURAL = re.compile(r"#\[\s*proc_macro(?:_derive\s*\(\s*(\w+))?")
_TYPE_KINDS = {"enum_item": "enum", "trait_item": "trait"}
_CARRIED = ("Item", "Target", "Output")
"""Associated types that the library's traits take as a type argument."""


class Extraction(Macros):
    """Its notes are:

    - `conditions`: by a definition's position, which builds have it.
    - `public`: the positions of the imports that other modules see.
    - `macros`: by name, the positions of the macros that other crates see.
    - `macro_use`: the modules whose macros stay in scope after them, by position or by name.
    """

    grammar = "tree_sitter_rust.language"
    comment_marker = b"///"

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self._attributes: dict[int, list[Node]] = {}
        """By the id of the item that they stand before."""
        self._impl: tuple[str, Expr] | None = None
        """The spelling of the type and the trait, while the items of an `impl` are read."""
        self._impl_condition = ""
        self._conditions: dict[str, str] = {}
        self._public: list[int] = []
        self._macros: dict[str, int] = {}
        self._unusual: set[tuple[int, str]] = set()
        """The aliases that an ordinary build does not have."""
        self._macro_use: list[int | str] = []
        self.notes |= {"conditions": self._conditions, "public": self._public}
        self.notes |= {"macros": self._macros, "macro_use": self._macro_use}

    # Attributes and visibility

    def on_attribute_item(self, node: Node, use: int) -> Expr:
        item = node.next_named_sibling
        while item and (item.type == "attribute_item" or item.is_extra):
            item = item.next_named_sibling
        if item:
            self._attributes.setdefault(item.id, []).append(node)
        return NOTHING

    def on_inner_attribute_item(self, node: Node, use: int) -> Expr:
        if "macro_use" in self.text(node):
            self._macro_use.append(self.scope.position)
        return NOTHING

    def _written_attributes(self, item: Node) -> list[str]:
        return [self.text(each) for each in self._attributes.get(item.id, ())]

    def _condition(self, item: Node) -> str:
        around = self._conditions.get(str(self.scope.position), "")
        own = map(condition_of, self._written_attributes(item))
        return builds.all_of(dict.fromkeys((around, self._impl_condition, *own)))

    def marks(self, node: Node, name: Node) -> tuple[list[str], list[Node]]:
        return super().marks(node, name)[0], self._attributes.get(node.id, [])

    def is_exported(self, position: int, modifiers: Sequence[str]) -> bool:
        """What a trait or an enum holds is as public as that is, and so is a trait's `impl`."""
        parent = self.definitions[position].parent
        if self.kind_at(parent) in ("trait", "enum", "field"):
            return self.rows[parent].exported
        return "pub" in modifiers or bool(self._impl and self._impl[1])

    def _define(self, node: Node, kind: str, body: Node | None = None) -> Definition:
        """Define an item and enter its scope."""
        condition, name = self._condition(node), self.child(node, "name") or node
        owner, trait = self._impl or ("", UNKNOWN)
        position = self.define(node, kind, name, body, owner=owner)
        self._impl, self._impl_condition, definition = None, "", self.definitions[position]
        if condition:
            self._conditions[str(position)] = condition
        if owner:
            self.scope.this, self.scope.lookup = self._around().this, self._around().lookup
            definition.receiver = self.instance(self.scope.this)
            definition.bases = [trait] if trait and kind == "function" else ()
        elif self.kind_at(definition.parent) in ("file", NAMESPACE):
            definition.flags |= 0 if self.child(node, "visibility_modifier") else PRIVATE
        for attribute in self._attributes.get(node.id, ()):
            self._read_attribute(self.child(attribute, 0))
        return definition

    def _around(self) -> Scope:
        return self.scope.parent or self.top

    def _read_attribute(self, attribute: Node | None) -> None:
        """An attribute, or what it derives, may be one of the project's macros."""
        if path := self.child(attribute, 0):
            if self.text(path) != "derive":
                self.named(path, MACRO, CALL)
                return
            for each in parts(self.child(attribute, "arguments")):
                if not self.source.startswith(b"::", each.end_byte):
                    self.step(None, each, MACRO, CALL)

    # Types

    def on_struct_item(self, node: Node, use: int) -> Expr:
        outer, body, in_trait = self.scope, self.child(node, "body"), self.in_trait
        definition = self._define(node, _TYPE_KINDS.get(node.type, "struct"), body)
        self.scope.lookup, self.in_trait = outer.lookup, node.type == "trait_item"
        definition.type_parameters = self.generics(node)
        for each in parts(self.child(node, "bounds")):
            if each.type != "lifetime":
                self.base(each)
        self._read_fields(definition, body)
        self.scope, self.in_trait = outer, in_trait
        return NOTHING

    on_union_item = on_enum_item = on_trait_item = on_struct_item

    def _read_fields(self, definition: Definition, body: Node | None) -> None:
        """The fields of a tuple struct or variant are its parameters."""
        if body and body.type == "ordered_field_declaration_list":
            definition.parameter_types = list(map(self.type, body.children_by_field_name("type")))
        else:
            self.visit(body)

    def on_enum_variant(self, node: Node, use: int) -> Expr:
        outer, body = self.scope, self.child(node, "body")
        definition = self._define(node, "field")
        definition.type, self.scope.shared = self.instance(outer.this), True
        self._read_fields(definition, body)
        self.visit(self.child(node, "value"))
        self.scope = outer
        return NOTHING

    def on_const_item(self, node: Node, use: int) -> Expr:
        outer, value = self.scope, self.child(node, "value")
        is_member = self._impl or node.type == "field_declaration"
        kind = "field" if is_member or self.kind_at(outer.position) in TYPES else "variable"
        definition = self._define(node, kind, value)
        definition.type = self.type(self.child(node, "type"))
        self.visit_expecting(value, definition.type)
        self.scope = outer
        return NOTHING

    on_static_item = on_field_declaration = on_const_item

    def on_type_item(self, node: Node, use: int) -> Expr:
        """In a trait, an associated type stands for its bounds."""
        outer, definition = self.scope, self._define(node, "type")
        self.scope.lookup, self.scope.this = outer.lookup, outer.this
        definition.type_parameters = self.generics(node)
        bounds = self.bound_of(parts(self.child(node, "bounds")))
        definition.type = self.type(self.child(node, "type")) or bounds
        self.scope = outer
        return NOTHING

    on_associated_type = on_type_item

    def on_impl_item(self, node: Node, use: int) -> Expr:
        outer, in_trait, first = self.enter_block(), self.in_trait, len(self.definitions)
        self.scope.shared, self.in_trait = outer.shared, False
        self.generics(node)
        type, written_trait = self.child(node, "type"), self.child(node, "trait")
        self.scope.this = this = self.visit(type, TYPE)
        trait = self.visit_as(written_trait, TYPE, INHERIT)
        spelled, condition = self._spelling(type, this), self._condition(node)
        for each in parts(self.child(node, "body")):
            self._impl, self._impl_condition = (spelled, self.instance(trait)), condition
            self.visit(each)
        self._impl, self._impl_condition = None, ""
        if trait and written_trait:
            own = self.definitions[first:]
            carried = [each.type for each in own if each.kind == "type" and each.name in _CARRIED]
            if carried and self.table[trait][0] == Op.APPLIED:
                trait = self.table[trait][2]
            position = self.define(
                written_trait, NAMESPACE, written_trait, name=IMPL, owner=spelled
            )
            self.definitions[position].receiver = self.instance(this)
            self.definitions[position].bases = [self.instance(self.applied(trait, carried[:1]))]
            self._list_base(outer.position, spelled, written_trait)
        self.scope, self.in_trait = outer, in_trait
        return NOTHING

    def _spelling(self, type: Node | None, this: Expr) -> str:
        if self.table[this][0] == Op.TYPE_PARAMETER:
            return ANY_TYPE
        while type and (inner := self.child(type, "type") or self.child(type, "trait")):
            type = inner
        if type and type.type == "array_type":
            return "_slice_"
        spelled = self.text(type).replace("::", ".")
        return spelled if spelled.replace(".", "").isidentifier() else IMPL

    def _list_base(self, scope: int, type_name: str, trait: Node) -> None:
        if (position := self.positions.get((scope, type_name))) is not None:
            row = self.rows[position]
            written = " ".join(self.text(trait).split())
            row.bases = json.dumps([*json.loads(row.bases or "[]"), written], ensure_ascii=False)

    # Functions and macros

    def on_function_item(self, node: Node, use: int) -> Expr:
        outer, body = self.scope, self.child(node, "body")
        definition = self._define(node, "function", body)
        position, generic = self.scope.position, self.generics(node)
        self.function(
            position, self.child(node, "parameters"), self.child(node, "return_type"), body
        )
        definition.type_parameters = generic
        for attribute in self._written_attributes(node):
            if found := _PROCEDURAL.match(attribute):
                self._macros[found[1] or definition.name] = position
        self.scope = outer
        return NOTHING

    on_function_signature_item = on_function_item

    def on_macro_definition(self, node: Node, use: int) -> Expr:
        outer, definition = self.scope, self._define(node, "macro")
        if any("macro_export" in each for each in self._written_attributes(node)):
            self._macros[definition.name] = self.scope.position
            self.rows[self.scope.position].exported = True
        for rule in parts(node):
            if body := self.child(rule, "right"):
                self.pick_names(body.children)
        self.scope = outer
        return NOTHING

    # Modules and imports

    def on_mod_item(self, node: Node, use: int) -> Expr:
        """Without a body, an import of the form "mod", whose name is any path attribute."""
        outer, named, body = self.scope, self.child(node, "name"), self.child(node, "body")
        name = self.text(named)
        if any("macro_use" in each for each in self._written_attributes(node)):
            self._macro_use.append(len(self.definitions) if body else name)
        if body:
            self._bind(node, name + AS_MODULE, self.definition(len(self.definitions)))
            self._define(node, NAMESPACE, body)
            self.scope.parent = self.scope.function = None  # It sees none of the names around it.
            self.descend(body)
            self.scope = outer
            return NOTHING
        paths = map(_PATH_ATTRIBUTE.match, self._written_attributes(node))
        path = next((found[1] for found in paths if found), "")
        module = self.add_import(named or node, name.removeprefix("r#"), path, "mod")
        self._bind(node, name + AS_MODULE, module)
        return NOTHING

    def _bind(self, item: Node, name: str, meaning: Expr) -> None:
        """Of several imports of one name, the one that an ordinary build has is kept."""
        key = self.scope.position, name
        if not builds.is_ordinary(self._condition(item)):
            if key in self.aliases or name in self.scope.names:
                return
            self._unusual.add(key)
        elif key in self._unusual:
            self._unusual.remove(key)
            self.aliases.pop(key, None)
        if name.endswith(AS_MODULE):
            self.aliases.setdefault(key, meaning)
        else:
            self.bind(name, meaning)

    def on_use_declaration(self, node: Node, use: int) -> Expr:
        first = len(self.imports)
        if argument := self.child(node, "argument"):
            self._use(node, argument, [])
        if self.child(node, "visibility_modifier"):
            self._public += range(first, len(self.imports))
        return NOTHING

    def on_extern_crate_declaration(self, node: Node, use: int) -> Expr:
        if name := self.text(self.child(node, "name")):
            has_macros = any("macro_use" in each for each in self._written_attributes(node))
            crate = self.add_import(node, name, "macros" if has_macros else "", "crate")
            self._bind(node, self.text(self.child(node, "alias")) or name, crate)
            self._public.append(len(self.imports) - 1)
        return NOTHING

    def _use(self, item: Node, node: Node, path: list[str]) -> None:
        if node.type == "use_list":
            for each in parts(node):
                self._use(item, each, path)
            return
        is_glob, listed = node.type == "use_wildcard", self.child(node, "list")
        own = self.child(node, "path") if listed or node.type == "use_as_clause" else node
        self._note_enum(path, self.child(own, 0) if is_glob else own, bool(listed or is_glob))
        path = path + re.findall(r"[\w#]+", self.text(own))
        if listed:
            self._use(item, listed, path)
        elif path:
            path = path[:-1] if path[-1] == "self" and len(path) > 1 else path
            taken = self.add_import(node, "::".join(path), EVERYTHING if is_glob else "")
            if not is_glob:
                self._bind(item, self.text(self.child(node, "alias")) or path[-1], taken)
                if self.text(name := self.child(own, "name") or own) not in PATH_WORDS:
                    self.note_import(name, taken)

    def _note_enum(self, prefix: list[str], path: Node | None, is_prefix: bool) -> None:
        """An import of an enum's variants names the enum too."""
        path = path if is_prefix else self.child(path, "path")
        name = self.child(path, "name") or path
        if self.text(name)[:1].isupper():
            first, *rest = prefix + re.findall(r"[\w#]+", self.text(path))
            enum = self.name_here(first, TYPE)
            for each in rest:
                enum = self.member(enum, each, TYPE)
            self.note_import(name, enum)

    def exports(self) -> Iterator[Export]:
        yield from super().exports()
        for entry in self.imports:
            if entry.form == "mod":
                yield f"mod {name_of(entry.name) or entry.specifier + '.rs'}", FILE, "file"
        for _, name in self.aliases:
            yield f"alias {name.removesuffix(AS_MODULE)}", FILE, "file"
        for name, position in self._macros.items():
            yield f"macro {name}", position, self.kind_at(position)
        for position, each in enumerate(self.definitions):
            if each.kind == "macro" and not each.flags & LOCAL:
                yield f"macro {each.name}", position, each.kind
            elif each.kind == NAMESPACE and each.owner:
                yield f"{IMPL} {each.owner.rpartition('.')[2]}", position, IMPL
