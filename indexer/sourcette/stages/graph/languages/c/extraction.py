"""The declarations of C and C++, and the expressions of C++. bodies.py reads those of C."""

import re
from collections.abc import Iterator, Sequence
from typing import ClassVar

from tree_sitter import Node

from sourcette.stages.graph.expressions import CALL, NOTHING, TYPE, UNKNOWN, VALUE, Expr
from sourcette.stages.graph.facts import EVERYTHING, FILE, LOCAL, NAMESPACE, TYPES, dotted
from sourcette.stages.graph.languages.c.bodies import (
    branches_in,
    called_names,
    code_only,
    hollowed,
    without_attributes,
    without_dead_code,
)
from sourcette.stages.graph.parsing import rules
from sourcette.stages.graph.parsing.extractor import Export, Extractor
from sourcette.stages.graph.parsing.walker import QUALIFIER, all_ruled, has_token, parts, skip

_INCLUDE = re.compile(rb'#[ \t]*include(?:_next)?[ \t]*(["<])([^">\n]+)[">]')
_CONSTANT = re.compile(rb"\n#define[ \t]++\w++[ \t][^\n\\/]*+(?:/\*[^\n*]*+\*/[ \t\r]*+)?(?=\n)")
_CPP_IN_HEADER = re.compile(
    rb"\n[ \t]*(?:class \w[\w ]*\s*[:{;]|namespace[ \w:]*\s*\{|template ?<)"
)
_SOURCES = (".c", ".cc", ".cpp", ".cxx", ".c++")
_SMART_POINTERS = ("unique_ptr", "shared_ptr")
_NOT_NAMES = frozenset({"if", "for", "while", "switch", "void", "int", "bool"})
_TYPE_KINDS = {"struct_specifier": "struct", "union_specifier": "struct", "enum_specifier": "enum"}


def _declared(node: Node | None) -> tuple[Node | None, Node | None]:
    """Return the name in a declarator, and the declarator that is directly around it."""
    around = None
    while node and node.type.endswith("declarator"):
        around, inner = node, parts(node)
        node = node.child_by_field_name("declarator") or (inner[-1] if inner else None)
    return node, around


class Extraction(Extractor):
    overloads = True
    name_kinds = ("identifier", "field_identifier")
    branches = (
        *("if_statement", "for_statement", "for_range_loop", "while_statement"),
        *("do_statement", "catch_clause"),
    )
    decisions = ("case_statement", "conditional_expression")
    nests = ("switch_statement",)
    rules: ClassVar = {
        **all_ruled(rules.name, "identifier namespace_identifier"),
        **all_ruled(rules.block, "compound_statement for_statement if_statement catch_clause"),
        **all_ruled(rules.generic("name", "arguments"), "template_function template_method"),
        **all_ruled(rules.nothing, "null nullptr"),
        **all_ruled(skip, "preproc_include preproc_def preproc_call string_literal"),
        "type_identifier": rules.type_name,
        "this": rules.this,
        "field_expression": rules.member("argument", "field"),
        "call_expression": rules.call("function", "arguments"),
        "new_expression": rules.construct("type", "arguments"),
        "cast_expression": rules.cast("type", "value"),
        "subscript_expression": rules.subscript("argument"),
        "pointer_expression": rules.through("argument"),
        "parenthesized_expression": rules.through(),
        "type_descriptor": rules.as_type("type"),
        "binary_expression": rules.binary,
        "enumerator": rules.enum_member(),
        "namespace_definition": rules.namespace("name", "body"),
        "alias_declaration": rules.type_alias("name", "type"),
    }

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        # Constants give no facts, and tables of them are a third of some code bases.
        self._text = without_dead_code(_CONSTANT.sub(b"\n", source))
        self._cpp = not path.endswith(".c") and bool(
            not path.endswith(".h") or _CPP_IN_HEADER.search(b"\n" + self._text)
        )
        self._blocks: dict[int, tuple[bytes, bytes]] = {}
        if self._cpp:
            self.notes["cpp"] = True
            self.grammar, self.source = "tree_sitter_cpp.language", self._text
        else:
            self._text, self._blocks = hollowed(self._text)
            self.grammar, self.source = "tree_sitter_c.language", without_attributes(self._text)
        self._static: set[int] = set()
        self._prototypes: dict[str, None] = {}

    def is_exported(self, position: int, modifiers: Sequence[str]) -> bool:
        return "static" not in modifiers

    def walk(self, grammar: str, root: Node) -> None:
        """Includes are found in the text, so that no syntax error can hide one."""
        self.source = self._text  # With the attributes that the parser was spared.
        for found in _INCLUDE.finditer(self.source):
            start = found.start()
            before = self.source[self.source.rfind(b"\n", 0, start) + 1 : start]
            node = root.descendant_for_byte_range(start, start + 1)
            if node and not before.strip() and node.type not in ("comment", "raw_string_content"):
                name = found[2].decode("utf-8", "replace").strip().replace("\\", "/")
                point = node.start_point[0], len(before) + found.start(2) - start
                self.add_import(point, name, form=found[1].decode())
        super().walk(grammar, root)

    def whole_text(self, node: Node, body: Node | None) -> bytes:
        block = self._blocks.get(body.start_byte) if body else None
        return super().whole_text(node, body) + (block[0] if block else b"")

    def _path(self, node: Node | None) -> list[str]:
        """Return the parts of a name such as `geo::Grid<T>::at`."""
        names = []
        while node and node.type == "qualified_identifier":
            if scope := self.child(node, "scope"):
                names.append(self.text(self.child(scope, "name") or scope))
            node = self.child(node, "name")
        return [*names, "".join(self.text(self.child(node, "name") or node).split())]

    # Definitions

    def on_function_definition(self, node: Node, use: int) -> Expr:
        outer, body = self.scope, self.child(node, "body")
        name, around = _declared(self.child(node, "declarator"))
        *owner, last = self._path(name) if self._cpp else [self.text(name)]
        if not name or not around or around.type != "function_declarator" or outer.function:
            return self.visit(body) if self._cpp else NOTHING  # A macro with a block after it.
        if not last or last in _NOT_NAMES or not body:
            return NOTHING
        receiver = UNKNOWN
        for each in owner:
            use = TYPE if each == owner[-1] else VALUE
            receiver = self.member(receiver, each, use) if receiver else self.name_here(each, use)
        position = self.define(
            node,
            "function",
            name,
            body,
            name=last,
            owner=".".join(owner),
            receiver=self.instance(receiver),
        )
        if b"static" in self.source[node.start_byte : name.start_byte].split():
            self._static.add(position)
        parameters, returns = self.child(around, "parameters"), self.child(node, "type")
        self.function(position, parameters, returns, body if self._cpp else None)
        if self._cpp:
            self.visit(self.child(node, "field_initializer_list"))
        else:
            self._read_plain_body(name, body)
        self.scope = outer
        return NOTHING

    def on_preproc_function_def(self, node: Node, use: int) -> Expr:
        outer, name, body = self.scope, self.child(node, "name"), self.child(node, "value")
        if name and self.text(name) not in _NOT_NAMES:
            self.define(node, "macro", name, body)
            if body and not self._cpp:
                self._read_plain_body(name, body)
        self.scope = outer
        return NOTHING

    def _read_plain_body(self, name: Node, body: Node) -> None:
        start, position = body.start_byte, self.scope.position
        block = self._blocks.get(start)
        code = block[1] if block else code_only(self.source[start : body.end_byte])
        for callee, point in called_names(
            self.source[name.end_byte : start], code, body.start_point
        ):
            self.sites.append((point, self.global_name(callee, FILE, CALL), callee, CALL, position))
        measures = self.scope.measures
        measures.complexity, measures.nesting = branches_in(code)

    def on_struct_specifier(self, node: Node, use: int) -> Expr:
        outer, name, body = self.scope, self.child(node, "name"), self.child(node, "body")
        if body is None:
            return self.visit(name, TYPE)
        if name is None:
            if node.type == "enum_specifier":
                return self._read_constants(body)
            self.enter_block()
            self.descend(body)
            self.scope = outer
            return UNKNOWN
        *owner, last = self._path(name)
        kind = _TYPE_KINDS.get(node.type, "class")
        position = self.define(node, kind, name, body, name=last, owner=".".join(owner))
        self.visit_rest(node, name)
        self.scope = outer
        return self.definition(position)

    on_union_specifier = on_enum_specifier = on_class_specifier = on_struct_specifier

    def _read_constants(self, body: Node) -> Expr:
        for each in parts(body):
            self.variable(each, self.child(each, "name"), None, self.child(each, "value"))
        return UNKNOWN

    def on_base_class_clause(self, node: Node, use: int) -> Expr:
        for each in parts(node):
            if each.type in ("type_identifier", "qualified_identifier", "template_type"):
                self.base(each)
        return NOTHING

    def on_type_definition(self, node: Node, use: int) -> Expr:
        type = self.type(self.child(node, "type"))
        for each in node.children_by_field_name("declarator"):
            name, _ = _declared(each)
            if name and self.text(name) not in _NOT_NAMES and self.text(name):
                self.add_variable(node, "type", name, type)
        return NOTHING

    def on_template_declaration(self, node: Node, use: int) -> Expr:
        parameters, names = self.child(node, "parameters"), self.scope.names
        self.scope.names = dict(names)
        self.type_parameters(parameters)
        self.visit_rest(node, parameters)
        self.scope.names = names
        return NOTHING

    def on_declaration(self, node: Node, use: int) -> Expr:
        type = self.type(self.child(node, "type"))
        for each in node.children_by_field_name("declarator"):
            name, around = _declared(each)
            if name and around and around.type == "function_declarator" and self.scope.shared:
                self._read_prototype(name, around)
            elif name and name.type in self.name_kinds:
                self._read_variable(node, name, type, self.child(each, "value"))
        return self.visit(self.child(node, "default_value"))

    on_field_declaration = on_declaration

    def _read_prototype(self, name: Node, declarator: Node) -> None:
        if name.type == "identifier":
            at = self.scope.position
            prefix = self.definitions[at].qualified_name if at != FILE else ""
            self._prototypes[dotted(prefix, self.text(name))] = None
        outer = self.enter_block()
        self.function(FILE, self.child(declarator, "parameters"), None, None)
        self.scope = outer

    def _read_variable(self, node: Node, name: Node, type: Expr, value: Node | None) -> None:
        outer = self.scope
        if not outer.shared:
            given = self.visit(value)
            self.set_local(self.text(name), type or given)
        elif self.source.startswith(b"extern", node.start_byte) and value is None:
            self._prototypes[self.text(name)] = None
        else:
            kind = "field" if self.kind_at(outer.position) in TYPES else "variable"
            position = self.define(node, kind, name, value)
            given = self.visit(value)
            self.definitions[position].type = type or given
            if self.source.startswith(b"static", node.start_byte):
                self._static.add(position)
            self.scope = outer

    def on_parameter_declaration(self, node: Node, use: int) -> Expr:
        name, _ = _declared(self.child(node, "declarator"))
        type, default = self.child(node, "type"), self.child(node, "default_value")
        if name is None and self.text(node) == "void":
            return NOTHING
        is_named = name is not None and name.type == "identifier"
        return self.parameter(name if is_named else None, self.type(type), default)

    on_optional_parameter_declaration = on_parameter_declaration

    def on_for_range_loop(self, node: Node, use: int) -> Expr:
        element, outer = self.element_of(self.visit(self.child(node, "right"))), self.enter_block()
        if name := _declared(self.child(node, "declarator"))[0]:
            self.bind_pattern(name, self.type(self.child(node, "type")) or element)
        self.visit(self.child(node, "body"))
        self.scope = outer
        return NOTHING

    def on_lambda_expression(self, node: Node, use: int) -> Expr:
        outer = self.enter_block()
        parameters = self.child(self.child(node, "declarator"), "parameters")
        value = self.function(FILE, parameters, None, self.child(node, "body"))
        self.scope = outer
        return value

    # Names

    def on_using_declaration(self, node: Node, use: int) -> Expr:
        path = self._path(self.child(node, -1))
        if has_token(node, "namespace"):
            self.add_import(node, " ".join(path), EVERYTHING, "using")
        elif self.kind_at(self.scope.position) not in TYPES:
            self.bind(path[-1], self.add_import(node, " ".join(path), "", "using"))
        return NOTHING

    def on_qualified_identifier(self, node: Node, use: int) -> Expr:
        holder, step = UNKNOWN, QUALIFIER if use >= TYPE else VALUE
        while node.type == "qualified_identifier" and (inner := self.child(node, "name")):
            if scope := self.child(node, "scope"):
                holder = self._step(holder, scope, step)
            node = inner
        return self._step(holder, node, use)

    def on_template_type(self, node: Node, use: int) -> Expr:
        return self._step(UNKNOWN, node, max(use, TYPE))

    def _step(self, holder: Expr, node: Node, use: int) -> Expr:
        name = self.child(node, "name") or node
        arguments = [self.type(each) for each in parts(self.child(node, "arguments"))]
        if arguments and self.text(name) in _SMART_POINTERS:
            return arguments[0]
        named = self.use_member(holder, name, use) if holder else self.use_name(name, use)
        return self.applied(named, arguments)

    def exports(self) -> Iterator[Export]:
        if self._cpp:
            yield from super().exports()
        is_header = not self.path.lower().endswith(_SOURCES)
        if is_header and "/include/" in f"/{self.path}":
            yield "<" + f"/{self.path}".rpartition("/include/")[2], FILE, "file"
        for name in self._prototypes:
            yield name, FILE, "prototype"
        for position, each in enumerate(self.definitions):
            if each.kind == NAMESPACE:
                names = each.qualified_name.split(".")
                yield from ((dotted(*names[:n]), FILE, NAMESPACE) for n in range(1, len(names) + 1))
            elif self.kind_at(each.parent) in ("file", NAMESPACE) and not each.flags & LOCAL:
                linked = each.kind in ("function", "method") and position not in self._static
                if is_header or linked:
                    yield each.qualified_name, position, each.kind if is_header else "linked"
