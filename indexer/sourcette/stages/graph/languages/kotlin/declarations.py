"""Kotlin's classes, objects, functions and properties, and the names that Java has for them."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from sourcette.stages.graph.expressions import CALLED, NOTHING, UNKNOWN, Expr
from sourcette.stages.graph.facts import EXTENSION, FILE, LOCAL, NAMESPACE, TYPES, dotted
from sourcette.stages.graph.languages.jvm.extraction import RENAMED, accessor_names
from sourcette.stages.graph.languages.jvm.receivers import COMPANION, FACADE
from sourcette.stages.graph.languages.kotlin.annotations import JVM_NAME, Annotations
from sourcette.stages.graph.languages.kotlin.expressions import (
    TYPE_KINDS,
    type_in,
)
from sourcette.stages.graph.languages.kotlin.syntax import GRAMMAR, parsed
from sourcette.stages.graph.parsing.extractor import Export
from sourcette.stages.graph.parsing.scopes import Function
from sourcette.stages.graph.parsing.walker import has_token, parts
from sourcette.stages.graph.paths import name_of


class Extraction(Annotations):
    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self._constructor_parameters: dict[str, Expr] = {}
        """Those of the present class that are no properties. Only initialisers see them."""
        self._renamed: list[int] = []
        stem = name_of(path).rpartition(".")[0]
        self._facade = f"{stem[:1].upper()}{stem[1:]}Kt"

    def read(self, watched: bool = False) -> None:
        root, annotations = parsed(self.source, watched)
        self.annotations.extend(annotations)
        for each in annotations:
            renamed = each.target == b"file:" and JVM_NAME.match(self.written(each))
            self._facade = renamed[2] if renamed else self._facade
        self.walk(GRAMMAR, root)
        self.file_doc = self.leading_doc(root)
        self.finish()

    def on_source_file(self, node: Node, use: int) -> Expr:
        self.descend(node)
        self.visit_annotations(len(self.source))
        return NOTHING

    def on_import(self, node: Node, use: int) -> Expr:
        return self.import_name(node, self.child(node, 0), self.child(node, 1))

    def exports(self) -> Iterator[Export]:
        yield from super().exports()
        has_facade = False
        for position, each in enumerate(self.definitions):
            if self.kind_at(each.parent) in ("file", NAMESPACE) and not each.flags & LOCAL:
                has_facade = has_facade or each.kind not in (*TYPES, NAMESPACE)
                if each.owner:
                    yield dotted(self._package(), each.name), position, each.kind
        if has_facade:
            yield dotted(self._package(), self._facade), FILE, FACADE

    def _package(self) -> str:
        return self.definitions[0].name if self.kind_at(0) == NAMESPACE else ""

    def is_exported(self, position: int, modifiers: Sequence[str]) -> bool:
        return "private" not in modifiers and "internal" not in modifiers

    # Classes

    def type_parameter_parts(self, node: Node) -> Iterator[tuple[str, Sequence[Node]]]:
        """Bounds may also follow `where`."""
        clause = self.child(node.parent and node.parent.parent, "type_constraints")
        for name, bounds in super().type_parameter_parts(node):
            later = [parts(each) for each in parts(clause)]
            yield name, [*bounds, *(each[-1] for each in later if self.text(each[0]) == name)]

    def on_class_declaration(self, node: Node, use: int) -> Expr:
        name = self.child(node, "name")
        body = self.child(node, "class_body") or self.child(node, "enum_class_body")
        if name is None:
            return self.descend(node)
        modifiers = self.text(self.child(node, "modifiers")).split()
        kind = "interface" if has_token(node, "interface") else "class"
        outer, receivers = self.scope, self.receivers
        if outer.shared and "inner" not in modifiers:
            self.receivers = [each for each in receivers if each[0] == COMPANION]
        position = self.define_annotated(node, "enum" if "enum" in modifiers else kind, name, body)
        self._read_class(position, node, body)
        self.scope, self.receivers = outer, receivers
        return NOTHING

    on_object_declaration = on_class_declaration

    def on_companion_object(self, node: Node, use: int) -> Expr:
        """Its members are named as its class's, which is how they are used."""
        outer, receivers, body = self.scope, self.receivers, self.child(node, "class_body")
        keyword = next(each for each in node.children if each.type == "object")
        name = self.text(self.child(node, "name")) or COMPANION
        position = self.define_annotated(
            node, "class", self.child(node, "name") or keyword, body, name
        )
        self.aliases[outer.position, COMPANION] = self.definition(position)
        definition = self.definitions[position]
        qualified = definition.qualified_name
        definition.qualified_name = qualified.rpartition(".")[0]
        self.receivers = []
        self._read_class(position, node, body)
        definition.qualified_name = qualified
        self.scope, self.receivers = outer, receivers
        return NOTHING

    def _read_class(self, position: int, node: Node, body: Node | None) -> None:
        definition, outer_parameters = self.definitions[position], self._constructor_parameters
        definition.type_parameters = self.type_parameters(self.child(node, "type_parameters"))
        self._constructor_parameters = {}
        listed = self.child(self.child(node, "primary_constructor"), "class_parameters")
        self._read_class_parameters(position, listed)
        for each in parts(self.child(node, "delegation_specifiers")):
            self._read_supertype(each)
        with self.receiving(definition.name, self.instance(self.definition(position))):
            for each in parts(body):
                self.visit(each)
            self.visit_annotations(node.end_byte)
        if definition.kind == "interface" and has_token(node, "fun"):
            self._note_abstract_method(position, body)
        self._constructor_parameters = outer_parameters

    def _note_abstract_method(self, position: int, body: Node | None) -> None:
        for each in parts(body):
            if each.type == "function_declaration" and not self.child(each, "function_body"):
                method = self.positions.get((position, self.text(self.child(each, "name"))))
                if method is not None:
                    self.make_functional(method)

    def _read_class_parameters(self, position: int, listed: Node | None) -> None:
        constructor, class_scope = Function(), self.scope
        for each in parts(listed):
            name, declared = self.child(each, "identifier"), type_in(each)
            if name is None:
                continue
            default = self.child(each, -1) if has_token(each, "=") else None
            is_spread = "vararg" in self.text(self.child(each, "modifiers")).split()
            is_property = has_token(each, "val", "var")
            field = self.define_annotated(each, "field", name, default) if is_property else None
            self._enter_initialiser()
            type = self.type(declared)
            self.visit_expecting(default, type)
            held = self.library("_array_", type) if is_spread else type
            self.scope = class_scope
            if field is None:
                self._constructor_parameters[self.text(name)] = held
            else:
                self._finish_property(field, held)
            constructor.parameters.append(self.text(name))
            constructor.parameter_types.append(type)
            constructor.required += not (default or is_spread)
            constructor.variadic = constructor.variadic or is_spread
        self.primary_constructor(position, constructor)

    def _enter_initialiser(self) -> None:
        self.enter_block()
        if not self.scope.function or self.kind_at(self.scope.lookup) in TYPES:
            for name, type in self._constructor_parameters.items():
                self.set_local(name, type)

    def _read_supertype(self, specifier: Node) -> None:
        inner = self.child(specifier, -1)
        if inner is None:
            return
        outer = self.scope
        named = inner if inner.type in TYPE_KINDS else type_in(inner)
        base = self.base(named)
        self._enter_initialiser()
        if inner.type == "constructor_invocation":
            self.arguments(base, parts(self.child(inner, "value_arguments")))
        elif named != inner:
            self.visit_rest(inner, named)
        self.scope = outer

    def on_anonymous_initializer(self, node: Node, use: int) -> Expr:
        outer = self.scope
        self._enter_initialiser()
        self.descend(node)
        self.scope = outer
        return NOTHING

    def on_secondary_constructor(self, node: Node, use: int) -> Expr:
        outer, body = self.scope, self.child(node, "block")
        keyword = next(each for each in node.children if each.type == "constructor")
        position = self.define_annotated(node, "function", keyword, body)
        self.function(position, self.child(node, "function_value_parameters"), None, body)
        delegation = self.child(self.child(node, "constructor_delegation_call"), "value_arguments")
        self.arguments(UNKNOWN, parts(delegation))
        self.scope = outer
        return NOTHING

    def on_enum_entry(self, node: Node, use: int) -> Expr:
        outer, name, body = (
            self.scope,
            self.child(node, "identifier"),
            self.child(node, "class_body"),
        )
        if name is None:
            return self.descend(node)
        position = self.define_annotated(node, "field", name, name.next_sibling)
        self.definitions[position].type = enum = self.instance(outer.this)
        self.arguments(outer.this, parts(self.child(node, "value_arguments")))
        if body:
            anonymous = self.define_anonymous(node, body, self.rows[outer.position].name)
            self.definitions[anonymous].bases = [enum]
            self._read_class(anonymous, body, body)
        self.scope = outer
        return NOTHING

    def on_object_literal(self, node: Node, use: int) -> Expr:
        """It sees all that the code around it does."""
        outer, body = self.scope, self.child(node, "class_body")
        first = self.child(self.child(node, "delegation_specifiers"), 0)
        base_name = re.split(r"[<(\s]", self.text(first))[0] or "object"
        position = self.define_anonymous(node, body or node, base_name)
        self._read_class(position, node, body)
        self.scope = outer
        return self.instance(self.definition(position))

    # Functions

    def on_function_declaration(self, node: Node, use: int) -> Expr:
        outer, name, body = self.scope, self.child(node, "name"), self.child(node, "function_body")
        if name is None:
            return self.descend(node)
        types = [each for each in parts(node) if each.type in TYPE_KINDS]
        extended = types[0] if types and types[0].start_byte < name.start_byte else None
        returns = types[-1] if types and types[-1] != extended else None
        position = self.define_annotated(
            node, "function", name, body, owner=self._owner_name(extended)
        )
        definition = self.definitions[position]
        generics = self.type_parameters(self.child(node, "type_parameters"))
        self._extend(position, extended)
        with self.receiving(definition.name, definition.receiver):
            self.function(position, self.child(node, "function_value_parameters"), returns, body)
            self.visit_annotations(node.end_byte)
        if body and not returns and not has_token(body, "="):
            definition.type = self.library("Unit")
        definition.type_parameters = generics
        self.scope = outer
        if renamed := self.jvm_names(position).get(""):
            self.add_accessor(renamed, position)
            self._renamed.append(position)
            self.notes[RENAMED] = self._renamed
        if definition.name == "invoke" and outer.shared and not extended:
            self.bind(CALLED, self.definition(position))
        return NOTHING

    def _owner_name(self, extended: Node | None) -> str:
        return " ".join(self.text(extended).partition("<")[0].rstrip("?").split())

    def _extend(self, position: int, extended: Node | None) -> None:
        if extended:
            self.definitions[position].flags |= EXTENSION
            self.definitions[position].receiver = self.type(extended)

    def on_anonymous_function(self, node: Node, use: int) -> Expr:
        outer, listed = self.enter_block(), self.child(node, "function_value_parameters")
        types = [each for each in parts(node) if each.type in TYPE_KINDS]
        extended = types[0] if types and listed and types[0].end_byte <= listed.start_byte else None
        returns = types[-1] if types and types[-1] != extended else None
        with self.receiving("", self.type(extended)):
            value = self.function(FILE, listed, returns, self.child(node, "function_body"))
        self.scope = outer
        return value

    def parameters(self, node: Node) -> None:
        children = parts(node)
        for before, each, after in zip(
            [None, *children], children, [*children[1:], None], strict=False
        ):
            if each.type in ("parameter", "variable_declaration"):
                default = after if each.next_sibling and each.next_sibling.type == "=" else None
                is_spread = before and before.type == "parameter_modifiers"
                collected = "_array_" if is_spread and "vararg" in self.text(before) else ""
                name, type = self.child(each, "identifier"), self.type(type_in(each))
                self.parameter(name, type, default, collected=collected)
            elif each.type == "multi_variable_declaration":
                self.parameter(each)

    # Properties

    def on_property_declaration(self, node: Node, use: int) -> Expr:
        one = self.child(node, "variable_declaration")
        declared = one or self.child(node, "multi_variable_declaration")
        name, outer = self.child(one, "identifier"), self.scope
        equals = next((each for each in node.children if each.type == "="), None)
        value = equals.next_named_sibling if equals else None
        while value and value.is_extra:
            value = value.next_named_sibling
        if name is None or not outer.shared:
            type = self.type(type_in(one))
            given = self._initial_value(node, value, type)
            if pattern := name or declared:
                self.bind_pattern(pattern, type or given)
            return NOTHING
        extended = type_in(node)
        kind = "field" if self.kind_at(outer.position) in TYPES else "variable"
        head_end = equals or (one.next_named_sibling if one else None)
        position = self.define_annotated(
            node, kind, name, head_end, owner=self._owner_name(extended)
        )
        definition, own_scope = self.definitions[position], self.scope
        definition.type_parameters = self.type_parameters(self.child(node, "type_parameters"))
        self._extend(position, extended)
        type = self.type(type_in(one))
        self._enter_initialiser()
        given = self._initial_value(node, value, type)
        self.scope = own_scope
        with self.receiving(definition.name, definition.receiver):
            gotten = [self._accessor(each, type or given) for each in parts(node)]
        self.scope = outer
        self._finish_property(position, type or given or next(filter(None, gotten), UNKNOWN))
        return NOTHING

    def _initial_value(self, node: Node, value: Node | None, type: Expr) -> Expr:
        if delegate := self.child(node, "property_delegate"):
            holder = self.visit(self.child(delegate, -1))
            return self.part(holder, "value")
        return self.visit_expecting(value, type)

    def _accessor(self, node: Node, type: Expr) -> Expr:
        """Read a getter or a setter, and return what a getter gives."""
        if node.type not in ("getter", "setter"):
            return UNKNOWN
        outer = self.enter_block()
        self.scope.function = Function(returns=type)
        for name in ("field", self.text(self.child(node, "identifier"))):
            self.set_local(name, type)
        value = self.returned(self.child(node, "function_body"))
        self.scope = outer
        return value if node.type == "getter" else UNKNOWN

    def on_getter(self, node: Node, use: int) -> Expr:
        return self._accessor(node, UNKNOWN)

    on_setter = on_getter

    def _finish_property(self, position: int, type: Expr) -> None:
        definition, renamed = self.definitions[position], self.jvm_names(position)
        definition.type = type
        getter, setter = accessor_names(definition.name)
        self.add_accessor(renamed.get("get", getter), position)
        self.add_accessor(renamed.get("set", setter), position)
        self.hide_captured(position)
