"""Dart's directives, types, functions and variables."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Final

from tree_sitter import Node

from sourcette.stages.graph.expressions import CALL, NOTHING, UNKNOWN, VALUE, Expr
from sourcette.stages.graph.facts import (
    DEFERRED,
    EXTENSION,
    FILE,
    IMPORT,
    INHERIT,
    PROPERTY,
    STATIC,
    TYPES,
)
from sourcette.stages.graph.languages.dart.expressions import SUPERCLASS, WRITE
from sourcette.stages.graph.languages.dart.phrases import (
    Phrase,
    after,
    children_of_kind,
    first_type,
    grouped,
    phrases,
    types_in,
)
from sourcette.stages.graph.languages.dart.statements import StatementReader
from sourcette.stages.graph.parsing.comments import comment_above
from sourcette.stages.graph.parsing.extractor import Export
from sourcette.stages.graph.parsing.headings import one_line
from sourcette.stages.graph.parsing.walker import has_token, parts

CONSTRUCTOR: Final = 1 << 8
SETTER: Final = 1 << 9
"""Flags of Dart's own."""
IMPORTS, EXPORTS, PART, ALTERNATIVE = "import", "export", "part", "alternative"
"""The forms of import. The last is what another platform gets, and binds no name."""
COMBINATORS, PART_OF = "combinators", "part of"
"""Notes. For each import: the names that it shows, or None for all, and those that it hides.
For a part: its library's URI or name."""

_KINDS = {"enum_declaration": "enum", "mixin_declaration": "trait"}
_VARIABLES = ("initialized_identifier_list", "static_final_declaration_list", "identifier_list")
_MODIFIERS = re.compile(
    rb"(?<![\w$.@])(abstract|base|const|external|factory|final|interface|late|sealed|static)\s"
)
_SUFFIXES = ("function_body", "initializers", "redirection", ";")


def library_key(name: str) -> str:
    return f"library {name}"


def _declarations(body: Node) -> Iterator[list[Node]]:
    """Yield the run of siblings that makes up each declaration, from its annotations on."""
    run: list[Node] = []
    for each in body.children:
        if each.type.endswith("comment") or each.type in ("{", "}", ","):
            continue
        run += each.children if each.type in ("declaration", "method_signature") else [each]
        is_whole = each.type.endswith(("_definition", "_declaration", "_directive", "_alias"))
        if is_whole or each.type in (
            *("function_body", ";", "enum_constant", "import_or_export", "library_name", "ERROR"),
        ):
            yield run
            run = []
    if run:
        yield run


class Extraction(StatementReader):
    decorator_kinds = ("annotation",)

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self._combinators: list[tuple[list[str] | None, list[str]]] = []
        self._library_name = ""
        self._run: Sequence[Node] = ()
        """The siblings that make up the definition which is being added."""
        self._extended: tuple[Expr, Sequence[str]] = UNKNOWN, ()
        """Inside an extension: what it extends, and its type parameters."""

    def finish(self) -> None:
        self.notes[COMBINATORS] = self._combinators

    def exports(self) -> Iterator[Export]:
        yield from super().exports()
        if self._library_name:
            yield library_key(self._library_name), FILE, "file"

    # Directives

    def _add_directive(self, uri: Node, form: str, prefix: str = "", flags: int = 0) -> Expr:
        self._combinators.append((None, []))
        return self.add_import(uri, self.text(uri).lstrip("r").strip("'\""), prefix, form, flags)

    def on_import_specification(self, node: Node, use: int) -> Expr:
        holder = self.child(node, "configurable_uri") or node
        if (uri := self.child(holder, "uri")) is None:
            return NOTHING
        flags = DEFERRED if has_token(node, "deferred") else 0
        for each in children_of_kind(holder, "configuration_uri"):
            self._add_directive(self.child(each, "uri") or each, ALTERNATIVE, flags=flags)
        form = EXPORTS if node.type == "library_export" else IMPORTS
        library = self._add_directive(uri, form, self.text(self.child(node, "identifier")), flags)
        shown: list[str] | None = None
        hidden: list[str] = []
        for combinator in children_of_kind(node, "combinator"):
            names = [self.text(each) for each in parts(combinator)]
            for each, name in zip(parts(combinator), names, strict=True):
                self.note(each, self.member(library, name), name, IMPORT)
            if has_token(combinator, "hide"):
                hidden += names
            else:
                shown = [name for name in names if shown is None or name in shown]
        self._combinators[-1] = shown, hidden
        return NOTHING

    on_library_export = on_import_specification

    def on_part_directive(self, node: Node, use: int) -> Expr:
        return self._add_directive(self.child(node, "uri") or node, PART)

    def on_part_of_directive(self, node: Node, use: int) -> Expr:
        self.notes[PART_OF] = self.text(self.child(node, -1)).strip("'\"")
        return NOTHING

    def on_library_name(self, node: Node, use: int) -> Expr:
        self._library_name = self.text(self.child(node, "dotted_identifier_list"))
        return NOTHING

    # Headings

    def _declare(
        self, run: Sequence[Node], kind: str, name_node: Node, body: Node | None, name: str = ""
    ) -> int:
        """Like `define`, for a definition that is several siblings."""
        self._run = run
        position = self.define(run[0], kind, name_node, body, name=name)
        self.rows[position].end_line = run[-1].end_point[0] + 1
        for each in self._annotations():
            self.visit(each)
        return position

    def _annotations(self) -> list[Node]:
        return [each for each in self._pieces() if each.type == "annotation"]

    def _pieces(self) -> Sequence[Node]:
        """Return the nodes that make up the present definition: siblings, or one's children."""
        return self._run if len(self._run) > 1 else self._run[0].children or self._run

    def _head(self) -> Node:
        """Return where the present definition starts, after its annotations."""
        run = self._pieces()
        return next((e for e in run if e.type != "annotation" and not e.is_extra), run[0])

    def marks(self, node: Node, name: Node) -> tuple[list[str], list[Node]]:
        words = _MODIFIERS.findall(self.source[self._head().start_byte : name.start_byte])
        return [word.decode() for word in words], self._annotations()

    def signature(self, node: Node, body: Node | None) -> str:
        end = body.start_byte if body else self._run[-1].end_byte
        return one_line(self.source, self._head(), end).rstrip(" ;=")

    def doc(self, node: Node, body: Node | None) -> str | None:
        return comment_above(self.source, node.start_byte, self.comment_marker)

    def whole_text(self, node: Node, body: Node | None) -> bytes:
        return self.source[node.start_byte : self._run[-1].end_byte]

    def is_exported(self, position: int, modifiers: Sequence[str]) -> bool:
        return not re.search(r"(^|\.)[_<]", self.definitions[position].qualified_name)

    # Types

    def on_program(self, node: Node, use: int) -> Expr:
        for run in _declarations(node):
            signature = next((each for each in run if each.type.endswith("_signature")), None)
            if signature:
                self._read_function(run, signature)
            elif any(each.type in _VARIABLES for each in run):
                self._read_variables(run)
            else:
                for each in grouped(run):
                    self.value_of(each)
        return NOTHING

    on_class_body = on_extension_body = on_enum_body = on_program

    def on_class_definition(self, node: Node, use: int) -> Expr:
        outer, head = self.scope, self.child(node, "mixin_application_class") or node
        name, body = self.child(head, "identifier"), self.child(node, -1)
        if name is None:
            return self.descend(node)
        position = self._declare([node], _KINDS.get(node.type, "class"), name, body)
        self.definitions[position].type_parameters = self.type_parameters(_generics(head))
        self._read_bases(position, head)
        if held := self.child(node, "representation"):
            self._run = [held]
            type = self.type_of(first_type(phrases(held)))
            self.add_variable(held, "field", self.child(held, "name") or held, type)
        if head == node:
            self.visit(body)
        self.scope = outer
        return NOTHING

    on_enum_declaration = on_mixin_declaration = on_class_definition
    on_extension_type_declaration = on_class_definition

    def _read_bases(self, position: int, head: Node) -> None:
        """Members come from the last mixin first, then the superclass, then the interfaces."""
        holder = self.child(head, "superclass") or self.child(head, "mixin_application") or head
        mixins = types_in(phrases(self.child(holder, "mixins")))
        interfaces = [
            *children_of_kind(head, "interfaces"),
            *children_of_kind(holder, "interfaces"),
        ]
        written = [*reversed(mixins), *types_in(phrases(holder))]
        written += types_in(phrases(interfaces[0])) if interfaces else []
        self.definitions[position].bases = [self._base(each) for each in written]
        if written:
            written.sort(key=lambda each: each[0].start_byte)
            texts = [one_line(self.source, each[0], each[-1].end_byte) for each in written]
            self.rows[position].bases = json.dumps(texts, ensure_ascii=False)

    def _base(self, phrase: Phrase) -> Expr:
        since = len(self.sites)
        type = self.named_type(phrase)
        if (at := self._site_of(type, since)) is not None:
            point, named, name, _, source = self.sites[at]
            self.sites[at] = point, named, name, INHERIT, source
        return self.instance(type)

    def on_extension_declaration(self, node: Node, use: int) -> Expr:
        outer, name, body = self.scope, self.child(node, "name"), self.child(node, "body")
        extended = after(node, "on")
        unnamed = "" if name or not extended else f"<extension on {self.text(extended[0])}>"
        self._declare([node], "module", name or node, body, unnamed)
        generics = self.type_parameters(_generics(node))
        self.scope.this = self.type_of(extended)
        self._extended = self.scope.this, generics
        self.visit(body)
        self.scope, self._extended = outer, (UNKNOWN, ())
        return NOTHING

    def on_enum_constant(self, node: Node, use: int) -> Expr:
        outer, (name, *constructor) = self.scope, children_of_kind(node, "identifier")
        position = self._declare([node], "field", name, name.next_sibling)
        self.definitions[position].type = self.instance(outer.this)
        self.definitions[position].flags |= STATIC
        callee = self.use_member(outer.this, constructor[0], CALL) if constructor else outer.this
        holder = self.child(node, "argument_part") or node
        self.arguments(callee, parts(self.child(holder, "arguments")))
        self.scope = outer
        return NOTHING

    def on_type_alias(self, node: Node, use: int) -> Expr:
        """The old form, `typedef int Name(String a)`, has its result before its name."""
        outer, types, meant = self.scope, types_in(phrases(node)), after(node, "=")
        name = types[0 if meant else -1][0]
        definition = self.definitions[self._declare([node], "type", name, None)]
        self.scope.lookup, self.scope.this = outer.lookup, outer.this
        definition.type_parameters = self.type_parameters(_generics(node))
        definition.type = self.type_of(meant) if meant else self._callback(node, types[:-1])
        self.scope = outer
        return NOTHING

    # Functions

    def _read_function(self, run: Sequence[Node], signature: Node) -> None:
        outer, kind = self.scope, signature.type.removesuffix("_signature")
        names = children_of_kind(signature, "identifier")
        listed = _parameter_list(signature)
        names = [each for each in names if not listed or each.start_byte < listed.start_byte]
        name = names[-1] if names else next(iter(_after_keyword(signature)), signature)
        suffixes = [each for each in run if each.type in _SUFFIXES]
        position = self._declare(run, "function", name, next(iter(suffixes), None))
        definition = self.definitions[position]
        generics = self.type_parameters(_generics(signature))
        body = next((each for each in suffixes if each.type == "function_body"), None)
        is_constructor = kind.endswith("constructor") and outer.position != FILE and outer.shared
        written = [each for each in phrases(signature) if each[0].start_byte < name.start_byte]
        returns = self.instance(outer.this) if is_constructor else self.type_of(first_type(written))
        self._read_code(position, listed, returns, body, suffixes)
        definition.type_parameters = generics
        if is_constructor:
            self._finish_constructor(position, signature)
        definition.flags |= {"getter": PROPERTY, "setter": PROPERTY | SETTER}.get(kind, 0)
        if kind == "setter":
            definition.type = next(iter(definition.parameter_types), UNKNOWN)
        if self._extended[0] and outer.shared and not definition.flags & STATIC:
            definition.flags |= EXTENSION
            definition.receiver = self._extended[0]
            definition.type_parameters = [*generics, *self._extended[1]]
        self.scope = outer

    def _read_code(
        self,
        position: int,
        listed: Node | None,
        returns: Expr,
        body: Node | None,
        suffixes: Sequence[Node],
    ) -> None:
        self.function(position, listed, None, None)
        function = self.scope.function
        assert function
        function.returns = returns
        for each in suffixes:
            if each != body:
                self.visit(each)
        function.results.append(self.visit_branch(body))
        is_local = self.kind_at(self.definitions[position].parent) not in ("file", *TYPES)
        inferred = self.either(function.results) if is_local else UNKNOWN
        self.definitions[position].type = returns or inferred

    def _finish_constructor(self, position: int, signature: Node) -> None:
        """A constructor is a static method that is generic as its class is."""
        definition = self.definitions[position]
        generics = self.definitions[definition.parent].type_parameters
        made = self.applied(self.scope.this, [self.type_parameter(name) for name in generics])
        definition.type, definition.type_parameters = self.instance(made), generics
        definition.flags |= CONSTRUCTOR | STATIC
        redirected = after(signature, "=")
        if path := [each for each in redirected if each.type == "type_identifier"]:
            first, *rest = path
            callee = self.use_name(first, CALL)
            names = children_of_kind(signature, "identifier")
            for each in (*rest, *(e for e in names if e.start_byte > first.start_byte)):
                callee = self.use_member(callee, each, CALL)
            for each in redirected:
                self.type_arguments(each if each.type == "type_arguments" else None)

    def on_lambda_expression(self, node: Node, use: int) -> Expr:
        """This is a local function with a name."""
        self._read_function(node.children, self.child(node, "parameters") or node)
        return NOTHING

    def on_function_expression(self, node: Node, use: int) -> Expr:
        outer, body = self.enter_block(), self.child(node, "body")
        self.type_parameters(_generics(node))
        value = self.function(FILE, _parameter_list(node), None, body, None, self.expected(node))
        self.scope = outer
        return value

    def parameters(self, node: Node) -> None:
        is_optional = node.type == "optional_formal_parameters"
        for each in phrases(node):
            if each[0].type == "optional_formal_parameters":
                self.parameters(each[0])
            elif each[0].type == "formal_parameter":
                self._read_parameter(each[0], is_optional)
            else:  # A default, of the parameter before it.
                types = self.scope.function.parameter_types if self.scope.function else ()
                self.value_of(each, types[-1] if types else UNKNOWN)

    def _read_parameter(self, node: Node, is_optional: bool) -> None:
        """`this.name` sets a field, and `super.name` is passed on to what usually sets one."""
        for each in children_of_kind(node, "annotation"):
            self.visit(each)
        setting = self.child(node, "constructor_param") or self.child(
            node, "super_formal_parameter"
        )
        inner = setting or node
        name, written = self.child(inner, "identifier"), types_in(phrases(inner))
        if _parameter_list(inner):
            type = self._callback(inner, written)
        else:
            type = self.type_of(first_type(written))
        if inner.type == "constructor_param":
            field = self.use_member(self.instance(self.scope.this), name, VALUE)
            type = type or self.content(field)
        elif inner.type == "super_formal_parameter":
            type = type or self.part(self.super_of(self.scope.this), self.text(name))
        self.parameter(name, type, optional=is_optional)

    def _callback(self, node: Node, result: Sequence[Phrase]) -> Expr:
        """Read a function type that is written like a function's head."""
        outer = self.enter_block()
        self.function(FILE, _parameter_list(node), None, None)
        types = self.scope.function.parameter_types if self.scope.function else ()
        self.scope = outer
        return self.function_type(self.type_of(first_type(result)), types)

    def on_initializer_list_entry(self, node: Node, use: int) -> Expr:
        arguments = self.child(node, "arguments")
        if arguments is None:
            return self.descend(node)
        own = self.scope.this
        type = self.special(SUPERCLASS, own) if self.child(node, "super") else own
        named = self.child(node, "identifier")
        return self.call(self.use_member(type, named, CALL) or type, parts(arguments), 0)

    on_redirection = on_initializer_list_entry

    def on_field_initializer(self, node: Node, use: int) -> Expr:
        name = self.child(node, "identifier") or node
        field = self.selected(self.instance(self.scope.this), name, WRITE)
        return self.value_of(after(node, "="), field)

    # Variables

    def _read_variables(self, run: Sequence[Node]) -> None:
        outer, type = self.scope, None
        kind = "variable" if outer.position == FILE else "field"
        for each in parts(next(each for each in run if each.type in _VARIABLES)):
            name = self.child(each, "identifier") or each
            position = self._declare(run, kind, name, name.next_sibling)
            if type is None:
                type = self.type_of(first_type(grouped(run)))
            given = self.value_of(after(each, "="), type)
            self.definitions[position].type = type or given
            self.scope = outer


def _generics(node: Node) -> Node | None:
    return next(iter(children_of_kind(node, "type_parameters")), None)


def _parameter_list(node: Node) -> Node | None:
    return next(iter(children_of_kind(node, "formal_parameter_list")), None)


def _after_keyword(signature: Node) -> list[Node]:
    """Return the symbol of an operator."""
    keywords = (each for each in signature.children if each.type == "operator")
    return [each.next_sibling for each in keywords if each.next_sibling]
