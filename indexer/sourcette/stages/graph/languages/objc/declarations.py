"""Objective-C's classes, categories, protocols, methods and properties.

A class is defined by its `@interface`. As with C's functions, a method is defined where it has its
body, and a declaration has no node unless it is a protocol's. Whatever a category or an
`@implementation` adds is written outside its class, and has that for its `owner`.
"""

import json
import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from sourcette.stages.graph import keys
from sourcette.stages.graph.expressions import NOTHING, TYPE, UNKNOWN, VALUE, Expr
from sourcette.stages.graph.facts import FILE, INHERIT, NAMESPACE, STATIC, TYPES
from sourcette.stages.graph.languages.c.code import declared
from sourcette.stages.graph.languages.c.preparation import (
    code_only,
    without,
    without_dead_code,
    without_long_macro_bodies,
)
from sourcette.stages.graph.languages.objc.messages import (
    CLASS_OF,
    PROTOCOL,
    MessageReader,
    setter_of,
)
from sourcette.stages.graph.languages.objc.preparation import (
    class_parts,
    using_directives,
    with_cpp_as_c,
    with_joined_scopes,
    with_plain_linkage,
    without_annotations,
)
from sourcette.stages.graph.parsing.extractor import Export
from sourcette.stages.graph.parsing.places import Lines, keep_only
from sourcette.stages.graph.parsing.walker import parts

OBJECTIVE_C = "objective-c"
"""A note that each file of the language has."""
MODULE = "module"
"""The form of an `@import`."""

_GRAMMAR, _CPP_GRAMMAR = "tree_sitter_objc.language", "tree_sitter_cpp.language"
_IMPORT = re.compile(rb'^[ \t]*#[ \t]*import[ \t]*(["<])([^">\n]+)[">]', re.M)
_CPP = re.compile(
    rb"^[ \t]*(?:(?:class|namespace)[ \w:]*\s*[:{]|template ?<)|\w::~?\w+\(.*\{$", re.M
)
_MACRO_NAME = re.compile(rb"\b[A-Z][A-Z0-9]*_\w+")
_ACCESSOR = re.compile(r"\b[gs]etter\s*=\s*(\w+:?)")


def class_key(name: str, is_protocol: bool = False) -> str:
    return f"protocol {name}" if is_protocol else f"class {name}"


def category_key(name: str) -> str:
    return f"category {name}"


def _split_off_cpp(source: bytes, has_classes: bool) -> tuple[bytes, bytes]:
    """Return what the parser of C++ is to read, and the rest.

    That is all outside Objective-C's classes if the file defines some of C++'s, and else `using`.
    """
    if has_classes:
        spans = class_parts(source)
        return without(source.replace(b"#import", b"//     "), spans), keep_only(source, spans)
    spans = using_directives(source)
    return keep_only(source, spans), without(source, spans)


class Extraction(MessageReader):
    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, with_plain_linkage(source))
        self.original, self.is_cpp, self.grammar = source, False, _GRAMMAR
        self.notes[OBJECTIVE_C] = True
        self._class: tuple[str, Expr] = "", UNKNOWN
        """The name and an instance of the class to which members are being added from outside."""
        self._own: list[int] = []
        """The positions of the definitions that C does not have."""
        self._other_names: list[tuple[str, int]] = []
        """A property also goes by the names of its accessors and its instance variable."""

    def pieces(self) -> Iterator[tuple[str, bytes]]:
        self.outline, code = False, code_only(self._text)
        for found in _IMPORT.finditer(self._text):
            if code[found.start() : found.start(1)].strip():
                point = code.count(b"\n", 0, found.start()), found.start(2) - found.start()
                self.add_import(point, found[2].decode("utf-8", "replace"), form=found[1].decode())
        source = without_annotations(self._text)
        self._note_hidden_macros(source)
        source = without_long_macro_bodies(source)
        if not self.path.endswith(".m"):
            cpp, source = _split_off_cpp(source, has_classes=bool(_CPP.search(code)))
            if cpp.strip():
                self.is_cpp, self.notes["cpp"] = True, True
                yield _CPP_GRAMMAR, cpp
                self.is_cpp = False
            source = with_cpp_as_c(source) if cpp.strip() or self.path.endswith(".mm") else source
        yield _GRAMMAR, with_joined_scopes(source)

    def _note_hidden_macros(self, prepared: bytes) -> None:
        """The project may define those that the parser is spared."""
        lines = Lines(self._text)
        for found in _MACRO_NAME.finditer(code_only(without_dead_code(self.original))):
            if not prepared.startswith(found[0], found.start()):
                name = found[0].decode()
                self.note_at(lines.point(found.start()), self.global_name(name, FILE), name, VALUE)

    def on_module_import(self, node: Node, use: int) -> Expr:
        module = self.child(node, 0) or node
        return self.add_import(module, self.text(module), form=MODULE)

    def exports(self) -> Iterator[Export]:
        self.is_cpp, own = "cpp" in self.notes, set(self._own)
        yield from (each for each in super().exports() if each[1] not in own)
        members = []
        for position in self._own:
            each = self.definitions[position]
            if each.kind == NAMESPACE:
                yield category_key(each.owner), position, each.kind
            elif each.kind in TYPES:
                yield class_key(each.name, each.kind == "interface"), position, each.kind
            else:
                members.append((each.name, position))
        for name, position in (*self._other_names, *members):
            each = self.definitions[position]
            holder = each.owner or self.definitions[each.parent].name
            yield keys.outside_method(holder, name), position, each.kind
            yield keys.member_name(name), position, each.kind

    def marks(self, node: Node, name: Node) -> tuple[list[str], list[Node]]:
        if node.type.startswith("method_"):
            return ["static"] if self.source.startswith(b"+", node.start_byte) else [], []
        attributes = self.child(node, "property_attributes_declaration")
        words = [self.text(each) for each in parts(attributes)]
        modifiers = ["static"] * words.count("class") + ["readonly"] * words.count("readonly")
        return (modifiers, []) if attributes else super().marks(node, name)

    def is_exported(self, position: int, modifiers: Sequence[str]) -> bool:
        is_member = self.definitions[position].kind in ("method", "field")
        return is_member or super().is_exported(position, modifiers)

    # Classes

    def on_class_interface(self, node: Node, use: int) -> Expr:
        outer, name = self.scope, self.child(node, "identifier")
        if name is None:
            return self.descend(node)
        is_category = any(each.type == "(" for each in node.children)
        if is_category or node.type == "class_implementation":
            return self._read_addition(node, name)
        self.scope = self.top
        kind = "interface" if node.type == "protocol_declaration" else "class"
        position = self.define(node, kind, name)
        self._own.append(position)
        superclass = self.child(node, "superclass")
        generics = [
            e for e in self._angled(node) if superclass and e.end_byte < superclass.start_byte
        ]
        names = [self.text(each) for each in generics if each.type == "type_identifier"]
        self.scope.names |= {each: self.type_parameter(each) for each in names}
        self.definitions[position].type_parameters = names
        self.base(superclass)
        for each in self._angled(node):
            if each not in generics and self.is_protocol(each):
                self._adopt(each, position)
        self._read_members(node)
        self.scope = outer
        return NOTHING

    on_protocol_declaration = on_class_implementation = on_class_interface

    def _angled(self, node: Node) -> list[Node]:
        lists = ("parameterized_arguments", "protocol_reference_list")
        return [each for listed in parts(node) if listed.type in lists for each in parts(listed)]

    def _adopt(self, protocol: Node, position: int) -> None:
        definition, row, name = self.definitions[position], self.rows[position], self.text(protocol)
        expr = self.global_name(name, FILE, PROTOCOL)
        self.note(protocol, expr, name, INHERIT)
        definition.bases = [*definition.bases, self.instance(expr)]
        row.bases = json.dumps([*json.loads(row.bases or "[]"), name], ensure_ascii=False)

    def _read_addition(self, node: Node, name: Node) -> Expr:
        """Read a category, a class extension or an implementation."""
        outer, self.scope = self.scope, self.top
        self._class = self.text(name), self.instance(self.use_name(name, TYPE))
        if adopted := [each for each in self._angled(node) if self.is_protocol(each)]:
            position = self.define(node, NAMESPACE, name, owner=self._class[0])
            self._own.append(position)
            self.definitions[position].receiver, self.scope = self._class[1], self.top
            for each in adopted:
                self._adopt(each, position)
        self._read_members(node)
        self.scope, self._class = outer, ("", UNKNOWN)
        return NOTHING

    def _read_members(self, node: Node) -> None:
        head = ("identifier", "parameterized_arguments", "protocol_reference_list")
        for each in parts(node):
            if each.type not in head:
                self.visit(each)

    def _define_member(
        self, node: Node, kind: str, name_node: Node, body: Node | None, name: str = ""
    ) -> int:
        owner, receiver = self._class
        position = self.define(
            node, kind, name_node, body, name=name, owner=owner, receiver=receiver
        )
        self._own.append(position)
        return position

    def _is_in_class(self) -> bool:
        return bool(self._class[0]) or self.kind_at(self.scope.position) in ("class", "interface")

    # Methods

    def on_method_definition(self, node: Node, use: int) -> Expr:
        outer, body = self.scope, self.child(node, "compound_statement")
        keywords = [each for each in parts(node) if each.type == "identifier"]
        listed = [each for each in parts(node) if each.type == "method_parameter"]
        is_defined = body or self.kind_at(outer.position) == "interface"
        if not keywords or not is_defined or not self._is_in_class():
            for each in (node, *listed):
                self.type(self.child(each, "method_type"))
            return self.visit(body)
        last = listed[-1].start_byte if listed else keywords[0].end_byte
        selector = "".join(
            ":" if each in listed else self.text(each)
            for each in parts(node)
            if each in listed or (each in keywords and each.start_byte < last)
        )
        position = self._define_member(node, "method", keywords[0], body, selector)
        this = self.instance(self.scope.this)
        is_static = self.definitions[position].flags & STATIC
        self.set_local("self", self.special(CLASS_OF, this) if is_static else this)
        self.function(position, None, self.child(node, "method_type"), None)
        for each in listed:
            self.parameter(
                self.child(each, "identifier"), self.type(self.child(each, "method_type"))
            )
        self.rows[position].parameters = len(listed)
        self.visit(body)
        self.scope = outer
        return NOTHING

    on_method_declaration = on_method_definition

    # Properties and instance variables

    def on_property_declaration(self, node: Node, use: int) -> Expr:
        outer, inner = self.scope, self.child(node, "struct_declaration")
        declarators = [each for each in parts(inner) if each.type == "struct_declarator"]
        written = [e for e in parts(inner) if e not in declarators and e.type != "type_qualifier"]
        type = None
        for each in declarators if self._is_in_class() else ():
            name, around = declared(self.child(each, 0))
            if name is None:
                continue
            position = self._define_member(node, "field", name, None)
            type = self.type(written[-1]) if type is None and written else type
            self.visit_declarator(self.child(each, 0))
            is_block = around is not None and around.type == "block_pointer_declarator"
            self.definitions[position].type = UNKNOWN if is_block else type or UNKNOWN
            if node.type == "property_declaration":
                text = self.text(name)
                renamed = _ACCESSOR.findall(self.text(self.child(node, 0)))
                self._other_names += [
                    (e, position) for e in (f"_{text}", setter_of(text), *renamed)
                ]
            self.scope = outer
        return NOTHING

    on_instance_variable = on_property_declaration

    def on_property_implementation(self, node: Node, use: int) -> Expr:
        for each in parts(node):
            if each.prev_sibling and each.prev_sibling.type != "=":
                self.use_member(self._class[1], each, VALUE)
        return NOTHING
