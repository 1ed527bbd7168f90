"""The declarations of C and C++: functions, types, variables and prototypes."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node, Parser, Range

from sourcette.stages.graph import keys
from sourcette.stages.graph.expressions import CALL, NOTHING, TYPE, UNKNOWN, VALUE, Expr, Op
from sourcette.stages.graph.facts import (
    FILE,
    LOCAL,
    NAMESPACE,
    TYPES,
    VARIADIC,
    dotted,
)
from sourcette.stages.graph.languages.c.code import SCOPE, declared
from sourcette.stages.graph.languages.c.directives import NOT_NAMES, Directives
from sourcette.stages.graph.languages.c.preparation import (
    MACRO,
    Span,
    as_plain_statements,
    export_macros,
    hollowed,
    misplaced_conditionals,
    stray_macros,
    without,
    without_attributes,
    without_dead_code,
    without_long_macro_bodies,
)
from sourcette.stages.graph.parsing.extractor import Export
from sourcette.stages.graph.parsing.grammars import load_grammar, parse
from sourcette.stages.graph.parsing.headings import MAX_SIGNATURE
from sourcette.stages.graph.parsing.scopes import Scope
from sourcette.stages.graph.parsing.walker import has_token, parts

PROTOTYPE, LINKED = "prototype", "linked "
"""Kinds of export: a declaration, and the start of the kind of a definition in a source file
that other files reach through one."""
FOREIGN = "foreign"
"""Starts the key of a header or a function that only an unusual platform gets."""
SOURCES = (".c", ".cc", ".cpp", ".cxx", ".c++", ".m", ".mm")

_INCLUDE = re.compile(rb'#[ \t]*include(?:_next)?[ \t]*(["<])([^">\n]+)[">]')
_CONSTANT = re.compile(rb"\n#define[ \t]++\w++[ \t][^\n\\/]*+(?:/\*[^\n*]*+\*/[ \t\r]*+)?(?=\n)")
_CPP_IN_HEADER = re.compile(
    rb"\n[ \t]*(?:class \w[\w ]*\s*[:{;]|namespace[ \w:]*\s*\{|template ?<)"
)
_COMMENT = re.compile(rb"/\*.*?(?:\*/|\Z)|(?<!:)//[^\n]*", re.S)
_NAME = re.compile(rb"\w+")
_TYPE_KINDS = {"struct_specifier": "struct", "union_specifier": "struct", "enum_specifier": "enum"}
_MODIFIERS = (b"static", b"extern", b"virtual", b"inline", b"constexpr")
_TEST_MACROS = ("TEST", "TEST_F", "TEST_P", "TYPED_TEST")


class Extraction(Directives):
    overloads = True

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self._text = without_dead_code(source)
        self.is_cpp = not path.endswith(".c") and bool(
            not path.endswith(".h") or _CPP_IN_HEADER.search(b"\n" + self._text)
        )
        self.grammar = "tree_sitter_cpp.language" if self.is_cpp else "tree_sitter_c.language"
        self._hidden_macros: list[Span] = []
        self._prototypes: dict[str, None] = {}

    def pieces(self) -> Iterator[tuple[str, bytes]]:
        self.outline = self.outline and not self.is_cpp
        if self.is_cpp:
            self.notes["cpp"] = True
        else:
            text = _CONSTANT.sub(b"\n", self._text) if self.outline else self._text
            self._text, self.blocks = hollowed(text, everything=self.outline)
        source = without_long_macro_bodies(without_attributes(self._text))
        self._hidden_macros = [] if self.outline else export_macros(source)
        yield self.grammar, without(source, self._hidden_macros)

    def walk(self, grammar: str, root: Node) -> None:
        """Includes are found in the text, so that no syntax error can hide one."""
        prepared, self.source = self.source, self._text  # With all that the parser was spared.
        for found in _INCLUDE.finditer(self.source):
            start = found.start()
            before = self.source[self.source.rfind(b"\n", 0, start) + 1 : start]
            node = root.descendant_for_byte_range(start, start + 1)
            if node and not before.strip() and node.type not in ("comment", "raw_string_content"):
                name = found[2].decode("utf-8", "replace").strip().replace("\\", "/")
                point = node.start_point[0], len(before) + found.start(2) - start
                self.add_import(point, name, form=found[1].decode())
        if root.has_error and not self.outline:
            strays = stray_macros(prepared, root)
            if spans := [*strays, *misplaced_conditionals(prepared, root)]:
                self._hidden_macros += strays
                root = parse(grammar, without(prepared, spans), watched=False).root_node
        attributes = (_NAME.match(self.source, start) for start, _ in self._hidden_macros)
        names = [(found.start(), found[0]) for found in attributes if found]
        self.note_all(self.source, (0, 0), names, VALUE, VALUE)
        super().walk(grammar, root)

    # Headings

    def marks(self, node: Node, name: Node) -> tuple[list[str], list[Node]]:
        before = self.source[node.start_byte : name.start_byte]
        words = before.split() if not before.startswith(b"#") else ()
        modifiers = [word.decode() for word in _MODIFIERS if word in words]
        if self.is_cpp and name.parent and self.child(name.parent, "virtual_specifier"):
            modifiers.append(self.text(self.child(name.parent, "virtual_specifier")))
        return modifiers, []

    def signature(self, node: Node, body: Node | None) -> str:
        start = node.start_byte
        end = body.start_byte if body else self.source.find(b"\n", start, node.end_byte)
        text = self.source[start : node.end_byte if end < 0 else end][: 8 * MAX_SIGNATURE]
        if b"/" in text:
            text = _COMMENT.sub(b" ", text)
        return b" ".join(text.split()).decode("utf-8", "replace")[:MAX_SIGNATURE].rstrip(" {:;\\=")

    def is_exported(self, position: int, modifiers: Sequence[str]) -> bool:
        return "static" not in modifiers or self.kind_at(self.definitions[position].parent) in TYPES

    def whole_text(self, node: Node, body: Node | None) -> bytes:
        if macro := MACRO.match(self.source, node.start_byte):
            return macro[0]
        block = self.blocks.get(body.start_byte) if body else None
        return super().whole_text(node, body) + (block[0] if block else b"")

    # Functions

    def on_function_definition(self, node: Node, use: int) -> Expr:
        outer, body = self.scope, self.child(node, "body")
        name, around = declared(self.child(node, "declarator"))
        *owner, last = self.path_of(name) if self.is_cpp else [self.text(name)]
        if not name or not around or around.type != "function_declarator" or not outer.shared:
            return self._read_macro_block(node, body)
        parameters, returns = self.child(around, "parameters"), self.child(node, "type")
        if last in _TEST_MACROS and not returns and len(arguments := parts(parameters)) == 2:
            owner, last, parameters = [self.text(arguments[0])], self.text(arguments[1]), None
        if last in NOT_NAMES:
            return NOTHING
        receiver = self._owner(name, owner)
        position = self.define(
            node, "function", name, body, name=last, owner=".".join(owner), receiver=receiver
        )
        if self.outline:
            self.own_names.add(last.encode())
            self.rows[position].parameters = self._count(parameters)
            self.scan(node, name, body)
        else:
            self.function(position, parameters, self._trailing(around) or returns, None)
            self.definitions[position].type_parameters = self._template_parameters(outer)
            self.visit(self.child(node, "field_initializer_list"))
            self._read_statements(body)
            if owner:  # Its default arguments are with its declaration.
                self.definitions[position].required = 0
            if parameters and has_token(parameters, "...", "variadic_parameter"):
                self.definitions[position].flags |= VARIADIC
        self.scope = outer
        return NOTHING

    def _count(self, parameters: Node | None) -> int:
        return 0 if self.text(parameters) == "(void)" else len(parts(parameters))

    def _trailing(self, declarator: Node) -> Node | None:
        return self.child(self.child(declarator, "trailing_return_type"), 0)

    def _owner(self, name: Node, path: Sequence[str]) -> Expr:
        """Return an instance of the class in `Class::member`, noting the names before `::`."""
        owner, part = UNKNOWN, name
        for each in path:
            owner = self.member(owner, each, SCOPE) if owner else self.name_here(each, SCOPE)
            if scope := self.child(part, "scope"):
                self.note(scope, owner, each, TYPE)
                part = self.child(part, "name") or part
        return self.instance(owner)

    def _read_macro_block(self, node: Node, body: Node | None) -> Expr:
        """A macro with a block after it defines nothing that we can name."""
        outer = self.enter_block()
        if self.outline:
            self.scan(node, node, body)
        else:
            self.visit(self.child(node, "type"), CALL)
            self._read_statements(body)
        self.scope = outer
        return NOTHING

    def on_compound_statement(self, node: Node, use: int) -> Expr:
        if node.start_byte in self.blocks and self.source is self._text:
            return self._read_macro_block(node, node)
        outer = self.enter_block()
        self.descend(node)
        self.scope = outer
        return NOTHING

    def _read_statements(self, body: Node | None) -> None:
        """Parse a body that was kept from the parser, on its own and in its true place."""
        is_hollow = body and self.source is self._text
        block = self.blocks.get(body.start_byte) if body and is_hollow else None
        if body is None or block is None:
            self.visit(body)
            return
        text, (row, column) = block[0] + b"\n}", body.start_point
        start = b" " * column
        end = (row + text.count(b"\n"), 1)
        span = Range((row, 0), end, 1, 1 + column + len(text))
        self.source = b"\n" + start + text
        parser = Parser(load_grammar(self.grammar), included_ranges=[span])
        self.descend(parser.parse(as_plain_statements(self.source)).root_node)
        self.source = self._text
        self._expectations.clear()

    # Types

    def on_struct_specifier(self, node: Node, use: int) -> Expr:
        outer, name, body = self.scope, self.child(node, "name"), self.child(node, "body")
        if body is None:
            if name and self.source.startswith(b";", node.end_byte):
                return self._declare_tag(name)
            return self.tag(name) if name else UNKNOWN
        if name is None:
            return self._read_nameless(node, body)
        *owner, last = self.path_of(name)
        receiver = self._owner(name, owner)
        if not self.is_cpp and outer.shared:  # C has no scope for types inside types.
            self.scope = self.top
        kind = _TYPE_KINDS.get(node.type, "class")
        position = self.define(node, kind, name, body, name=last, owner=".".join(owner))
        self.definitions[position].receiver = receiver
        self.definitions[position].type_parameters = self._template_parameters(outer)
        if self.outline:
            self.scan(node, name, body)
        else:
            self.visit_rest(node, name)
        self.scope = outer
        return self.definition(position)

    on_union_specifier = on_enum_specifier = on_class_specifier = on_struct_specifier

    def _declare_tag(self, name: Node) -> Expr:
        self._prototypes[self._qualified(f"struct {self.text(name)}")] = None
        return NOTHING

    def _qualified(self, name: str) -> str:
        at = self.scope.position
        return dotted(self.definitions[at].qualified_name if at != FILE else "", name)

    def _read_nameless(self, node: Node, body: Node) -> Expr:
        """Its members belong to what is around it: a typedef, a variable, or another type."""
        if self.outline:
            self.scan(node, node, body)
            return UNKNOWN
        if not self.scope.shared and node.type != "enum_specifier":
            outer = self.enter_block()
            self.descend(body)
            members, self.scope = self.scope.names, outer
            return self.record(members)
        first, holder = len(self.definitions), self.scope.position
        self.descend(body)
        added = enumerate(self.definitions[first:], first)
        return self.record({e.name: self.definition(at) for at, e in added if e.parent == holder})

    def on_enumerator(self, node: Node, use: int) -> Expr:
        """Only `enum class` keeps its constants to itself."""
        outer, name, value = self.scope, self.child(node, "name"), self.child(node, "value")
        if name and outer.shared:
            kind = "field" if self.kind_at(outer.position) in TYPES else "variable"
            position = self.define(node, kind, name, value)
            self.definitions[position].type = self.instance(outer.this)
            self.visit(value)
            self.scope = outer
            around = outer.parent
            if around and self._shares_constants(outer.position):
                self.scope = around
                self.bind(self.text(name), self.definition(position))
                self.scope = outer
        elif name:
            self.set_local(self.text(name), UNKNOWN)
        return NOTHING

    def _shares_constants(self, position: int) -> bool:
        if self.kind_at(position) != "enum":
            return False
        return not self.rows[position].signature.startswith(("enum class", "enum struct"))

    def on_base_class_clause(self, node: Node, use: int) -> Expr:
        for each in parts(node):
            if each.type in ("type_identifier", "qualified_identifier", "template_type"):
                self.base(each)
        return NOTHING

    def on_type_definition(self, node: Node, use: int) -> Expr:
        outer, written = self.scope, self.child(node, "type")
        declarators = node.children_by_field_name("declarator")
        tag, body = self.child(written, "name"), self.child(written, "body")
        type = self.type(written) if body and tag else UNKNOWN
        if written and tag and not body and written.type in _TYPE_KINDS:
            self._declare_tag(tag)
        for each in declarators:
            name, _ = declared(each)
            if name and self.text(name) not in NOT_NAMES:
                position = self.define(node, "type", name, body)
                self.scope.lookup, self.scope.this = outer.lookup, outer.this
                if written and written.type == "enum_specifier":
                    self.scope = outer
                type = self.definitions[position].type = type or self.type(written)
                if not self.outline:
                    self.visit_declarator(each)
                self.scope = outer
        return NOTHING

    def on_template_declaration(self, node: Node, use: int) -> Expr:
        parameters, names = self.child(node, "parameters"), self.scope.names
        self.scope.names = dict(names)
        self.type_parameters(parameters)
        self.visit_rest(node, parameters)
        self.scope.names = names
        return NOTHING

    def type_parameter_parts(self, node: Node) -> Iterator[tuple[str, Sequence[Node]]]:
        name = self.child(node, "name") or declared(self.child(node, "declarator"))[0]
        yield self.text(name or self.child(node, -1)), ()

    def _template_parameters(self, scope: Scope) -> list[str]:
        names = scope.names.items()
        return [name for name, expr in names if self.table[expr][0] == Op.TYPE_PARAMETER]

    # Variables and prototypes

    def on_declaration(self, node: Node, use: int) -> Expr:
        written, declarators = self.child(node, "type"), node.children_by_field_name("declarator")
        type = None if declarators and not self.child(written, "body") else self._holder(node)
        for each in declarators:
            name, around = declared(each)
            is_function = around is not None and around.type == "function_declarator"
            if not self.scope.shared:
                type = self.type(written) if type is None else type
                self._read_local(each, type, is_function)
            elif name and around and is_function:
                self._read_prototype(node, name, around)
            elif name and name.type in (*self.name_kinds, "qualified_identifier"):
                self._read_variable(node, each, name, type)
        return UNKNOWN

    on_field_declaration = on_declaration

    def _holder(self, declaration: Node) -> Expr:
        """Read a type that a declaration defines. A nameless one is no scope's but its own."""
        written, outer = self.child(declaration, "type"), self.scope
        name, _ = declared(self.child(declaration, "declarator"))
        is_nameless = (
            written and not self.child(written, "name") and written.type != "enum_specifier"
        )
        if name and is_nameless and outer.shared and not self.outline:
            self.define(declaration, NAMESPACE, name)
        type, self.scope = self.type(written), outer
        return type

    def _read_local(self, declarator: Node, type: Expr, looks_like_function: bool) -> None:
        if looks_like_function and self.is_cpp:  # `Lock lock(mutex)` has arguments.
            for each in parts(self.child(declarator, "parameters")):
                self.use_name(self.child(each, "type") or each, VALUE)
        elif looks_like_function:
            self._prototypes[self.text(declared(declarator)[0])] = None
            return
        else:
            self.visit_declarator(declarator)
        given = self.visit_expecting(self.child(declarator, "value"), type)
        self.bind_declarator(declarator, type or (given if self.is_cpp else UNKNOWN))

    def _read_prototype(self, node: Node, name: Node, declarator: Node) -> None:
        """A pure virtual method is a definition: it is all that its callers can mean."""
        outer, returns = self.scope, self.child(node, "type")
        if self.child(node, "default_value"):
            position = self.define(node, "function", name, name=self.path_of(name)[-1])
            self.function(position, self.child(declarator, "parameters"), returns, None)
            del self.measures[position]
        elif self.outline:
            self.scan(node, name, None)
        else:
            self.type(returns)
            self.visit_declarator(declarator)
        self.scope = outer
        if name.type == "identifier" and self.kind_at(outer.position) not in TYPES:
            self._prototypes[self._qualified(self.text(name))] = None
            if self.foreign_depth:
                self.foreign[self.text(name)] = None

    def _read_variable(self, node: Node, declarator: Node, name: Node, type: Expr | None) -> None:
        outer, written = self.scope, self.child(node, "type")
        value = self.child(declarator, "value") or self.child(node, "default_value")
        is_member = node.type == "field_declaration"
        if value is None and b"extern" in self.source[node.start_byte : name.start_byte].split():
            self._prototypes[self._qualified(self.text(name))] = None
            self.type(written)
            return
        *owner, last = self.path_of(name) if self.is_cpp else [self.text(name)]
        kind, receiver = "field" if is_member or owner else "variable", self._owner(name, owner)
        position = self.define(
            node, kind, name, value, name=last, owner=".".join(owner), receiver=receiver
        )
        if self.outline:
            self.own_names.add(last.encode())
            self.scan(node, name, value)
        else:
            type = self.type(written) if type is None else type
            self.visit_declarator(declarator)
            self.visit(self.child(node, "bitfield_clause"))
            given = self.visit_expecting(value, type)
            self.definitions[position].type = type or (given if self.is_cpp else UNKNOWN)
        self.scope = outer

    def on_parameter_declaration(self, node: Node, use: int) -> Expr:
        name, _ = declared(declarator := self.child(node, "declarator"))
        type, default = self.child(node, "type"), self.child(node, "default_value")
        if name is None and self.text(node) == "void":
            return NOTHING
        self.visit_declarator(declarator)
        is_named = name is not None and name.type == "identifier"
        return self.parameter(name if is_named else None, self.type(type), default)

    on_optional_parameter_declaration = on_parameter_declaration

    def exports(self) -> Iterator[Export]:
        if self.is_cpp:
            yield from super().exports()
        is_header = not self.path.lower().endswith(SOURCES)
        if is_header and "/include/" in f"/{self.path}":
            yield "<" + f"/{self.path}".rpartition("/include/")[2], FILE, "file"
        for name in self._prototypes:
            yield name, FILE, PROTOTYPE
        for name in self.foreign:
            yield f"{FOREIGN} {name}", FILE, "file"
        for (scope, name), meaning in self.aliases.items():
            op, position = self.table[meaning][:2]
            if op == Op.DEFINITION and self.kind_at(scope) not in TYPES:  # An enum's constant.
                prefix = self.definitions[scope].qualified_name if scope != FILE else ""
                yield dotted(prefix, name), position, "field"
        for position, each in enumerate(self.definitions):
            if each.kind == NAMESPACE and self.is_cpp:
                names = each.qualified_name.split(".")
                yield from ((dotted(*names[:n]), FILE, NAMESPACE) for n in range(1, len(names) + 1))
            elif each.kind == "field" and not self.is_cpp:
                yield keys.member_name(each.name), position, each.kind
            elif self.kind_at(each.parent) in ("file", NAMESPACE) and not each.flags & LOCAL:
                is_linked = each.kind != "macro" and self.rows[position].exported
                if is_header or self.is_cpp or is_linked:
                    kind = LINKED + each.kind if is_linked and not is_header else each.kind
                    yield each.qualified_name, position, kind
