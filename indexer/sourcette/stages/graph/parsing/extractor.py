"""The base of each language's `Extraction`: a `Definer` with variables, functions and imports."""

from collections.abc import Collection, Iterator
from typing import ClassVar

from tree_sitter import Node

from sourcette.stages.graph import keys
from sourcette.stages.graph.expressions import (
    ELEMENT,
    NOTHING,
    UNKNOWN,
    VALUE,
    Expr,
    Op,
    called_name,
)
from sourcette.stages.graph.facts import (
    DEFERRED,
    EXTENSION,
    FILE,
    IMPORT,
    LOCAL,
    NAMESPACE,
    PRIVATE,
    TYPES,
    VARIABLES,
    VARIADIC,
    Import,
)
from sourcette.stages.graph.parsing.definer import Definer
from sourcette.stages.graph.parsing.grammars import parse
from sourcette.stages.graph.parsing.places import Point
from sourcette.stages.graph.parsing.scopes import Function, Measures, Scope
from sourcette.stages.graph.parsing.walker import parts

Export = tuple[str, int, str]
"""A name under which other files can find something without naming this file; the position of
the definition, or `FILE`; and its kind."""


class Extractor(Definer):
    grammar: str
    """As `module.function`. A language with several sets it for each file."""
    name_kinds: ClassVar[Collection[str]] = ("identifier",)
    """Kinds of node that declare a variable when they stand in a pattern or as a parameter."""
    tuple_patterns: ClassVar[Collection[str]] = ()
    defers: ClassVar[bool] = False
    """An import inside a function waits until the function is called."""
    outline = False
    """The project is so large that a language which can leave out detail is to do so."""
    infers_parameters = False
    """A parameter without a type is taken to hold what the function's callers pass."""
    implicit_interfaces: ClassVar[bool] = False
    """A type implements every interface whose methods it has."""

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(source)
        self.path = path
        self.original = source
        """The text that columns are counted in. `source` may differ, but must keep each name
        on its line and at its byte."""
        self.imports: list[Import] = []
        self.import_points: list[Point] = []
        self.aliases: dict[tuple[int, str], Expr] = {}
        self.notes: dict[str, object] = {}
        self.file_doc: str | None = None
        self.file_signature: str | None = None

    def read(self, watched: bool = False) -> None:
        for grammar, source in self.pieces():
            self.source = source
            root = parse(grammar, self.source, watched).root_node
            self.walk(grammar, root)
            self.file_doc = self.file_doc or self.leading_doc(root)
        self.finish()

    def pieces(self) -> Iterator[tuple[str, bytes]]:
        """Yield each grammar and text to walk. They share the file's top scope.

        For code that is embedded in other text, make the pieces with `places.keep_only`.
        """
        yield self.grammar, self.source

    def finish(self) -> None:
        """Called once all is walked."""

    # Variables

    def variable(
        self,
        node: Node,
        pattern: Node | None,
        type: Node | None = None,
        value: Node | None = None,
        heading: Node | None = None,
    ) -> Expr:
        """Read a declaration with its type and value: of a local, or else of a definition."""
        outer = self.scope
        is_definition = pattern is not None and outer.shared and pattern.type in self.name_kinds
        if pattern and is_definition:
            kind = "field" if self.kind_at(outer.position) in TYPES else "variable"
            position = self.define(node, kind, pattern, value, heading=heading)
        declared = self.type(type)
        given = self.visit_expecting(value, declared)
        held = declared or (given if value else NOTHING)
        if is_definition:
            self.definitions[position].type = held
            self.scope = outer
        elif pattern:
            self.bind_pattern(pattern, held, bool(declared))
        return held

    def declare(self, name: Node, value: Expr, typed: bool = False) -> None:
        """Declare a variable whose value is already visited."""
        if self.scope.shared:
            kind = "field" if self.kind_at(self.scope.position) in TYPES else "variable"
            self.add_variable(name, kind, name, value)
        else:
            self.set_local(self.text(name), value, typed)

    def add_variable(
        self,
        node: Node,
        kind: str,
        name_node: Node,
        value: Expr,
        *,
        name: str = "",
        body: Node | None = None,
        within: int | None = None,
    ) -> int:
        """Like `define`, for a variable or field that has nothing left to visit."""
        outer = self.scope
        position = self.define(node, kind, name_node, body, name=name, within=within)
        self.definitions[position].type = value
        self.scope = outer
        return position

    def assign_member(
        self, holder: int, node: Node, name_node: Node, value: Expr, name: str = ""
    ) -> bool:
        """Assign where the first assignment is what defines a field or a module's variable.

        Returns whether this was the first. The variable holds either of all its values.
        """
        name = name or self.text(name_node)
        position = self.positions.get((holder, name))
        if position is None:
            kind = "field" if self.kind_at(holder) in TYPES else "variable"
            body = self.child(node, "right")
            self.add_variable(node, kind, name_node, value, name=name, body=body, within=holder)
            return True
        definition = self.definitions[position]
        if definition.kind in VARIABLES and not self.has_declared_type(position):
            definition.type = self.either((definition.type, value))
        return False

    def has_declared_type(self, position: int) -> bool:
        return bool(self.table[self.definitions[position].type][0] == Op.INSTANCE)

    def this_position(self) -> int | None:
        """Return the position of the type that `this` belongs to, if this file defines it."""
        op, position = self.table[self.scope.this][:2]
        return position if op == Op.DEFINITION else None

    def bind_pattern(self, pattern: Node, value: Expr, typed: bool = False) -> None:
        """Declare each name in a pattern, with its part of the value."""
        if pattern.type in self.name_kinds:
            self.declare(pattern, value, typed)
            return
        is_tuple = pattern.type in self.tuple_patterns
        for index, each in enumerate(parts(pattern)):
            self.bind_pattern(each, self.part(value, str(index)) if is_tuple else UNKNOWN)

    def element_of(self, iterable: Expr) -> Expr:
        return self.part(iterable, ELEMENT)

    # Functions

    def function(
        self,
        position: int,
        parameters: Node | None,
        returns: Node | None,
        body: Node | None,
        type_parameters: Node | None = None,
        expected: Expr = UNKNOWN,
    ) -> Expr:
        """Read a function whose scope has been entered. A lambda's position is `FILE`."""
        function = self.scope.function = Function(position, expected)
        if position == FILE and body and self.lambdas_apart:
            around = self.scope.measures
            self.scope.measures = Measures(depth=around.depth)
            around.lambdas.append(self.scope.measures)
        generic = self.type_parameters(type_parameters) if type_parameters else ()
        if parameters:
            self.parameters(parameters)
        function.returns = self.type(returns)
        inferred = self.reserve() if body and not function.returns else UNKNOWN
        if body and self.late_binding:
            self.later(lambda: self._read_body(function, body, inferred))
        elif body:
            self._read_body(function, body, inferred)
        if position == FILE:
            return self.function_type(function.returns or inferred, function.parameter_types)
        definition = self.definitions[position]
        definition.type = function.returns or inferred
        definition.type_parameters = generic
        definition.parameters = function.parameters
        definition.parameter_types = function.parameter_types
        definition.required = function.required
        definition.flags |= VARIADIC if function.variadic else 0
        row = self.rows[position]  # It may have counted a receiver already.
        row.parameters = (row.parameters or 0) + len(function.parameters)
        return self.definition(position)

    def _read_body(self, function: Function, body: Node, inferred: Expr) -> None:
        mark = self.begin_branch()
        function.results.append(self.returned(body))
        self.end_branch(mark)
        if inferred:
            self.fill(inferred, self.inferred_result(function, body))

    def inferred_result(self, function: Function, body: Node) -> Expr:
        return self.either(function.results)

    def returned(self, node: Node | None) -> Expr:
        """Visit what the present function returns."""
        function = self.scope.function
        if function is None or node is None or node.type not in self.contextual:
            return self.visit(node)
        wanted = function.returns or self.parameter_of(function.expected, -1)
        return self.visit_expecting(node, wanted)

    def parameters(self, node: Node) -> None:
        """Visit a list of parameters, whose rules call `parameter`."""
        for each in [node] if node.type in self.name_kinds else node.named_children:
            if each.type in self.name_kinds:
                self.parameter(each)
            else:
                self.visit(each)

    def parameter(
        self,
        pattern: Node | None,
        type: Expr = UNKNOWN,
        default: Node | None = None,
        *,
        optional: bool = False,
        collected: str = "",
    ) -> Expr:
        """Add a parameter to the present function.

        One that takes all further arguments has `collected`: the library type that holds them.
        """
        function = self.scope.function or Function()
        index = len(function.parameters)
        given = self.visit_expecting(default, type) if default else NOTHING
        function.parameters.append(
            self.text(pattern) if pattern and not pattern.child_count else ""
        )
        function.parameter_types.append(type)
        if collected:
            function.variadic, value = True, self.library(collected, type)
        else:
            function.required += not (default or optional)
            value = type or self.untyped_parameter(function, index, given)
        if pattern:
            self.bind_pattern(pattern, value, bool(type))
        return value

    def untyped_parameter(self, function: Function, index: int, default: Expr) -> Expr:
        if function.expected:
            return self.parameter_of(function.expected, index)
        if self.infers_parameters and function.position != FILE:
            return self.either((self.passed(function.position, index), default))
        return UNKNOWN

    def enter_block(self) -> Scope:
        """Enter a scope for local names, and return the one to go back to."""
        outer = self.scope
        self.scope = outer.inner()
        return outer

    # Imports

    def add_import(
        self, at: Node | Point, specifier: str, name: str = "", form: str = "", flags: int = 0
    ) -> Expr:
        """Add an import whose specifier stands `at` a node, and return what it binds."""
        if self.defers and self.scope.function:
            flags |= DEFERRED
        self.imports.append(Import(specifier, name, form, flags, self.scope.lookup))
        self.import_points.append(at.start_point if isinstance(at, Node) else at)
        return self.imported(len(self.imports) - 1)

    def note_import(self, name: Node | None, imported: Expr) -> None:
        """Record the name in an import statement as a reference to what it takes."""
        if name is not None:
            self.note(name, imported, self.text(name), IMPORT)

    def bind(self, name: str, meaning: Expr) -> None:
        """Make a name in the present scope stand for an import, or for another definition."""
        if self.scope.shared:
            self.aliases.setdefault((self.scope.position, name), meaning)
        else:
            self.scope.names[name] = meaning

    def name_here(self, name: str, use: int = VALUE) -> Expr:
        """Return what a name means in the present scope, without recording a use of it."""
        scope = self.scope_of(name)
        return scope.names[name] if scope else self.global_name(name, self.scope.lookup, use)

    # What other files can find

    def exports(self) -> Iterator[Export]:
        for position, each in enumerate(self.definitions):
            if each.flags & LOCAL or each.kind == NAMESPACE:
                continue
            if each.flags & EXTENSION:
                yield keys.extension_name(each.name), position, each.kind
            elif each.owner:
                type_name = each.owner.rpartition(".")[2]
                yield keys.outside_method(type_name, each.name), position, each.kind
                if self.implicit_interfaces:
                    yield keys.outside_methods(type_name), position, each.kind
            if each.kind not in ("method", "field") and not each.flags & EXTENSION:
                yield keys.top_name(each.name), position, each.kind
            elif not each.flags & PRIVATE:
                yield keys.member_name(each.name), position, each.kind
            in_interface = each.kind == "method" and self.kind_at(each.parent) == "interface"
            if self.implicit_interfaces and in_interface:
                yield keys.required_method(each.name), each.parent, "interface"
        if self.infers_parameters:
            yield from (
                (keys.called_name(name), FILE, "file") for name in sorted(self._called_names())
            )

    def _called_names(self) -> set[str]:
        """Return the names of what is called with an argument that says something."""
        names = {""}
        for row in self.table:
            name = called_name(self.table, row, self.definitions) if len(row) > 3 else ""
            if name not in names and any(map(self._says_something, row[3:])):
                names.add(name)
        return names - {""}

    def _says_something(self, expr: Expr) -> bool:
        row = self.table[expr]
        is_literal = row[0] == Op.INSTANCE and self.table[row[2]][0] == Op.LIBRARY
        return expr > NOTHING and not is_literal
