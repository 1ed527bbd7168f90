"""Scala's packages, classes, objects, functions, values, givens and extensions."""

import json
import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from sourcette.stages.graph.expressions import CALL, NOTHING, TYPE, UNKNOWN, Expr
from sourcette.stages.graph.facts import EXTENSION, FUNCTIONS, LOCAL, NAMESPACE, PRIVATE, TYPES
from sourcette.stages.graph.languages.jvm.extraction import accessor_key
from sourcette.stages.graph.languages.scala.expressions import ExpressionReader
from sourcette.stages.graph.languages.scala.names import (
    CONVERSIONS,
    CURRIED,
    PARAMETERLESS,
    STANDARD,
)
from sourcette.stages.graph.parsing.extractor import Export
from sourcette.stages.graph.parsing.namespaces import ALL_NAMESPACES
from sourcette.stages.graph.parsing.scopes import Function
from sourcette.stages.graph.parsing.walker import has_token, parts

SELF_TYPE = "self type"
"""The alias under which a class keeps what else `this` is declared to be."""

_KINDS = {
    "object_definition": "module",
    "trait_definition": "trait",
    "enum_definition": "enum",
}
_BODIES = ("template_body", "with_template_body", "enum_body")


def package_object_key(package: str) -> str:
    return f"package object {package}"


def _of_kind(node: Node | None, *kinds: str) -> list[Node]:
    return [each for each in parts(node) if each.type in kinds]


def _last_token(node: Node) -> Node:
    """An indented block reaches to the next definition, over blank lines and its comment."""
    while inner := [e for e in node.children if not e.is_extra and e.end_byte > e.start_byte]:
        if node.type.endswith("string"):
            break
        node = inner[-1]
    return node


def _is_implicit(parameters: Node) -> bool:
    return has_token(parameters, "implicit", "using")


class Extraction(ExpressionReader):
    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self._extension: Node | None = None
        """The `extension` whose methods are being read."""

    def exports(self) -> Iterator[Export]:
        """In `package com; package shop`, the project publishes only `com.shop`."""
        filled = {each.parent for each in self.definitions if each.kind != NAMESPACE}
        for key, position, kind in super().exports():
            if key != ALL_NAMESPACES or position in filled:
                yield key, position, kind
        for position, each in enumerate(self.definitions):
            if each.kind == "module" and not each.flags & LOCAL:  # As Java spells an object.
                yield f"{each.qualified_name}$", position, each.kind
            if each.kind == NAMESPACE and each.bases:
                yield package_object_key(each.qualified_name), position, each.kind
            is_implicit = "implicit" in (self.rows[position].modifiers or "")
            if is_implicit and each.kind in FUNCTIONS and len(each.parameters) == 1:
                yield CONVERSIONS, position, each.kind

    def marks(self, node: Node, name: Node) -> tuple[list[str], list[Node]]:
        written = " ".join(self.text(each) for each in _of_kind(node, "modifiers"))
        keywords = [each.type for each in node.children if each.type in ("case", "given")]
        return [*written.split(), *keywords], _of_kind(node, "annotation")

    def whole_text(self, node: Node, body: Node | None) -> bytes:
        return self.source[node.start_byte : _last_token(node).end_byte]

    def is_exported(self, position: int, modifiers: Sequence[str]) -> bool:
        return not any(each.startswith("private") for each in modifiers)

    def _declare(
        self, node: Node, kind: str, name_node: Node, body: Node | None, name: str = ""
    ) -> int:
        """Like `define`. What is private in a package is so to the package, not the file."""
        position = self.define(node, kind, name_node, body, name=name)
        self.rows[position].end_line = _last_token(node).end_point[0] + 1
        definition = self.definitions[position]
        if self.kind_at(definition.parent) not in TYPES:
            definition.flags &= ~PRIVATE
        if kind == "field":  # Java calls it.
            getter = definition.parent, accessor_key(definition.name)
            self.aliases[getter] = self.definition(position)
        for each in _of_kind(node, "annotation"):
            self.visit(each)
        return position

    # Packages

    def on_package_clause(self, node: Node, use: int) -> Expr:
        """Without a body it reaches to the end, and a further one lies inside it."""
        outer, name, body = self.scope, self.child(node, "name"), self.child(node, "body")
        if name is None:
            return self.descend(node)
        position = self.define(
            node, NAMESPACE, name, body, name=re.sub(r"[\s`]", "", self.text(name))
        )
        self.scope.lookup = outer.lookup
        written = self._supertypes(self.child(node, "extend"))
        self.definitions[position].bases = [self.type(each) for each in written]
        self.scope.lookup = position
        if body or node.type == "package_object":
            self.statements(parts(body))
            self.scope = outer
        return NOTHING

    on_package_object = on_package_clause

    # Classes

    def on_class_definition(self, node: Node, use: int) -> Expr:
        outer, name = self.scope, self.child(node, "name")
        if name is None:
            return self.descend(node)
        body = next(iter(_of_kind(node, *_BODIES)), None)
        position = self._declare(node, _KINDS.get(node.type, "class"), name, body)
        definition = self.definitions[position]
        definition.type_parameters = self.type_parameters(self.child(node, "type_parameters"))
        self._read_class_parameters(position, node)
        self._read_supertypes(self.child(node, "extend"))
        if node.type == "full_enum_case" and not definition.bases:
            definition.bases = [self.instance(outer.this)]
        for each in parts(self.child(node, "derive")):
            self.type(each)
        self._read_template(position, body)
        if "implicit" in self.marks(node, name)[0] and definition.parameter_types:
            self._make_extensions(position)
        self.scope = outer
        return NOTHING

    on_object_definition = on_trait_definition = on_class_definition
    on_enum_definition = on_full_enum_case = on_class_definition

    def _read_class_parameters(self, position: int, node: Node) -> None:
        """A parameter that is no field is a local name of the whole class."""
        constructor = Function()
        is_case = has_token(node, "case") or node.type == "full_enum_case"
        for index, listed in enumerate(_of_kind(node, "class_parameters")):
            is_first = index == 0 and not _is_implicit(listed)
            for each in parts(listed):
                name, written = self.child(each, "name"), self.child(each, "type")
                if each.type != "class_parameter" or name is None:
                    self.type(each)
                    continue
                outer, default = self.scope, self.child(each, "default_value")
                is_field = has_token(each, "val", "var") or (is_case and is_first)
                field = self._declare(each, "field", name, default) if is_field else None
                type, is_repeated = self.type(written), _is_repeated(written)
                held = self.library(f"{STANDARD}Seq", type) if is_repeated else type
                self.expression(default, type)
                self.scope = outer
                if field is None:
                    self.set_local(self.text(name), held)
                else:
                    self.definitions[field].type = held
                    self.member_names.setdefault(outer, set()).add(self.text(name))
                if is_first:
                    constructor.parameters.append(self.text(name))
                    constructor.parameter_types.append(type)
                    constructor.required += not (default or is_repeated)
                    constructor.variadic = is_repeated
        self.primary_constructor(position, constructor)

    def _supertypes(self, node: Node | None) -> Iterator[Node]:
        """Yield the types after `extends` or `new`, and visit their arguments."""
        callee = UNKNOWN
        for each in parts(node):
            if each.type in ("compound_type", "applied_constructor_type"):
                yield from self._supertypes(each)
            elif each.type == "arguments":
                self.arguments(callee, parts(each))
            elif each.type not in (*_BODIES, "refinement"):
                yield each
                callee = self.sites[-1][1] if self.sites else UNKNOWN

    def _read_supertypes(self, node: Node | None) -> None:
        """The members of a class are out of sight in the arguments of its supertypes."""
        outer = self.scope
        for each in self._supertypes(node):
            self.scope = outer
            self.base(each)
            self.enter_block()
        self.scope = outer

    def _read_template(self, position: int, body: Node | None) -> None:
        scope, this = self.scope, self.instance(self.definition(position))
        scope.names["this"] = this
        declared = self.member_names.setdefault(scope, set())
        declared.update(
            self.text(self.child(e, "name") or self.child(e, "pattern")) for e in parts(body)
        )
        for each in parts(body):
            if each.type != "self_type":
                self.expression(each)
                continue
            name, *written = parts(each)
            if written and scope.parent:
                scope.lookup = scope.parent.lookup
                self.aliases[position, SELF_TYPE] = self.type(written[0])
                scope.lookup = position
                this = self.all_of((this, self.aliases[position, SELF_TYPE]))
            scope.names["this"] = scope.names[self.text(name)] = this

    def _make_extensions(self, position: int) -> None:
        """The methods of an implicit class extend the type of its parameter."""
        wrapper = self.definitions[position]
        for each in self.definitions[position:]:
            if each.parent == position and each.kind == "method" and not each.flags & PRIVATE:
                each.flags |= EXTENSION
                each.receiver = wrapper.parameter_types[0]

    def on_simple_enum_case(self, node: Node, use: int) -> Expr:
        outer, name = self.scope, self.child(node, "name") or node
        self.definitions[self._declare(node, "field", name, None)].type = self.instance(outer.this)
        for each in self._supertypes(self.child(node, "extend")):
            self.type(each)
        self.scope = outer
        return NOTHING

    def on_instance_expression(self, node: Node, use: int) -> Expr:
        outer, body = self.scope, next(iter(_of_kind(node, *_BODIES)), None)
        first, given = self.child(node, 0), _of_kind(node, "arguments")
        if body is None and first and first.type != "compound_type":
            made = self.visit_as(first, TYPE, CALL)
            lists = [self.arguments(made, parts(each)) for each in given]
            return self.constructed(made, *lists[0]) if lists else self.instance(made)
        named = {e: self.instance(self.visit_as(e, TYPE, CALL)) for e in self._supertypes(node)}
        bases = list(named.values())
        if not parts(body) or body is None:
            return bases[0] if len(bases) == 1 else self.all_of(reversed(bases))
        base_name = re.split(r"[\[(\s]", self.text(first))[0] if bases else "object"
        position = self.define_anonymous(node, body, base_name)
        self.definitions[position].bases = bases
        self.rows[position].bases = json.dumps(list(map(self.text, named)), ensure_ascii=False)
        self._read_template(position, body)
        self.scope = outer
        return self.instance(self.definition(position))

    def on_type_definition(self, node: Node, use: int) -> Expr:
        outer, name = self.scope, self.child(node, "name")
        if name is None:
            return self.descend(node)
        definition = self.definitions[self._declare(node, "type", name, None)]
        self.scope.lookup, self.scope.this = outer.lookup, outer.this
        definition.type_parameters = self.type_parameters(self.child(node, "type_parameters"))
        bounds = [self.type(self.child(each, -1)) for each in _of_kind(node, "upper_bound")]
        meant = self.type(self.child(node, "type"))
        is_hidden = not meant or _of_kind(node, "opaque_modifier")
        definition.type = next(iter(bounds), UNKNOWN) if is_hidden else meant
        self.scope = outer
        return NOTHING

    # Functions

    def on_function_definition(self, node: Node, use: int) -> Expr:
        outer, name, body = self.scope, self.child(node, "name"), self.child(node, "body")
        if name is None:
            return self.descend(node)
        renamed = "constructor" if self.text(name) == "this" else ""
        extension, self._extension = self._extension, None
        position = self._declare(node, "function", name, body, renamed)
        self._read_function(position, node, extension)
        self.scope, self._extension = outer, extension
        return NOTHING

    on_function_declaration = on_function_definition

    def _read_function(self, position: int, node: Node, extension: Node | None) -> None:
        """Its parameters are those of the first list. Implicit ones are only local names."""
        definition, heads = self.definitions[position], [node, extension] if extension else [node]
        generics = [
            name
            for head in heads
            for each in _of_kind(head, "type_parameters")
            for name in self.type_parameters(each)
        ]
        for each in _of_kind(extension, "parameters"):
            types = self._further_parameters(each)
            if types and not _is_implicit(each):
                definition.flags, definition.receiver = definition.flags | EXTENSION, types[0]
        lists = _of_kind(node, "parameters")
        explicit = [each for each in lists if not _is_implicit(each)]
        returns, body = self.child(node, "return_type"), self.child(node, "body")
        further = {
            each: self._further_parameters(each) for each in lists if each not in explicit[:1]
        }
        self.function(position, next(iter(explicit), None), returns, body)
        for each in reversed(explicit[1:]):
            definition.type = self.function_type(definition.type, further[each])
            definition.flags |= CURRIED
        definition.type_parameters = generics
        definition.flags |= 0 if explicit else PARAMETERLESS
        self.rows[position].parameters = sum(len(parts(each)) for each in lists)

    def returned(self, node: Node | None) -> Expr:
        return self.expression(
            node, self.scope.function.returns if self.scope.function else UNKNOWN
        )

    def _further_parameters(self, listed: Node) -> list[Expr]:
        around, self.scope.function = self.scope.function, Function()
        self.parameters(listed)
        types, self.scope.function = self.scope.function.parameter_types, around
        return types

    def parameters(self, node: Node) -> None:
        for each in parts(node):
            if each.type != "parameter":  # As in `(using Context)`.
                self.type(each)
                continue
            written, default = self.child(each, "type"), self.child(each, "default_value")
            type, collected = self.type(written), f"{STANDARD}Seq" if _is_repeated(written) else ""
            for annotation in _of_kind(each, "annotation"):
                self.visit(annotation)
            self.expression(default, type)
            self.parameter(
                self.child(each, "name"), type, optional=bool(default), collected=collected
            )

    def on_extension_definition(self, node: Node, use: int) -> Expr:
        """Each method reads the head anew, as its own first parameters."""
        self._extension = node
        for each in node.children_by_field_name("body"):
            self.visit(each if each.is_named else None)
        self._extension = None
        return NOTHING

    def on_given_definition(self, node: Node, use: int) -> Expr:
        """One with members is an object, and any other a function without parameters."""
        outer, name, body = self.scope, self.child(node, "name"), self.child(node, "body")
        written = [each for each in node.children_by_field_name("return_type") if each.is_named]
        keyword = next(each for each in node.children if each.type == "given")
        words = re.findall(r"\w+", self.text(written[0]) if written else "")
        generated = "" if name else "_".join(["given", *words[:2]])
        has_members = body is not None and body.type in _BODIES
        kind = "module" if has_members else "function"
        position = self._declare(node, kind, name or keyword, body, generated)
        if has_members:
            for each in _of_kind(node, "type_parameters"):
                self.type_parameters(each)
            self.scope.shared = False
            for each in _of_kind(node, "parameters"):
                self._further_parameters(each)
            self.scope.shared = True
            for each in written:
                self.base(each)
            self._read_template(position, body)
        else:
            self._read_function(position, node, None)
        self.scope = outer
        return NOTHING

    # Values

    def on_val_definition(self, node: Node, use: int) -> Expr:
        outer, value = self.scope, self.child(node, "value")
        pattern = self.child(node, "pattern")
        names = node.children_by_field_name("name")
        if pattern and pattern.type in ("identifier", "operator_identifier", "identifiers"):
            names = parts(pattern) or [pattern]
        names = [each for each in names if each.is_named]
        if names and outer.shared:
            kind = "field" if self.kind_at(outer.position) in TYPES else "variable"
            position = self._declare(node, kind, names.pop(0), value)
        declared = self.type(self.child(node, "type"))
        is_given = value is not None and value.type != "wildcard"
        given = self.expression(value, declared) if is_given else UNKNOWN
        if self.scope is not outer:
            self.definitions[position].type = declared or given
            self.scope = outer
        elif not names:
            self.match(pattern, declared or given)
        for each in names:
            self.declare(each, declared or given)
        return NOTHING

    on_var_definition = on_val_declaration = on_var_declaration = on_val_definition


def _is_repeated(type: Node | None) -> bool:
    return type is not None and type.type == "repeated_parameter_type"
