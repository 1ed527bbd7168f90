"""Swift's declarations.

An extension is kept as a namespace: it has no node, and gives its members their qualified names.
Its `receiver` is the type that it extends, and its `bases` are the protocols that it adds.
The file's notes say which definitions are `public`, what each function's parameters `need`, which
functions are `async` or `disfavoured` as overloads, and the `conditions` of what stands in `#if`.
"""

from collections.abc import Iterator, Sequence
from typing import ClassVar

from tree_sitter import Node

from sourcette.stages.graph import keys
from sourcette.stages.graph.expressions import NOTHING, TYPE, UNKNOWN, Expr
from sourcette.stages.graph.facts import (
    EVERYTHING,
    FILE,
    INHERIT,
    LOCAL,
    NAMESPACE,
    PRIVATE,
    STATIC,
    VARIADIC,
)
from sourcette.stages.graph.languages.swift.conditions import Conditions
from sourcette.stages.graph.languages.swift.expressions import CONSTRAINED, METATYPE, after, of_kind
from sourcette.stages.graph.languages.swift.labels import DEFAULTED, REPEATED, REQUIRED
from sourcette.stages.graph.languages.swift.statements import (
    Statements,
    between_commas,
    cut,
    tokens,
)
from sourcette.stages.graph.parsing import rules
from sourcette.stages.graph.parsing.extractor import Export
from sourcette.stages.graph.parsing.scopes import Function
from sourcette.stages.graph.parsing.walker import Rule, has_token, parts, skip

_KINDS = {"struct": "struct", "enum": "enum", "protocol": "interface"}
_SHORT_TYPES = {"array_type": "Array", "dictionary_type": "Dictionary", "optional_type": "Optional"}
_ACCESS = ("open", "public", "package", "internal", "fileprivate", "private")
_ACCESSOR_BLOCKS = ("computed_property", "willset_didset_block")


def alias_key(type_name: str) -> str:
    """Each `typealias` for a type of this name, which may be extended under the other one."""
    return f"alias {type_name}"


class Extraction(Statements):
    grammar = "tree_sitter_swift.language"
    name_kinds = ("simple_identifier",)
    decorator_kinds = ("attribute",)
    branches = (
        *("if_statement", "guard_statement", "for_statement", "while_statement"),
        *("repeat_while_statement", "catch_block"),
    )
    decisions = ("ternary_expression", "conjunction_expression", "disjunction_expression")
    nests = ("switch_statement",)
    contextual = (
        *("lambda_literal", "prefix_expression", "call_expression", "navigation_expression"),
        *("array_literal", "ternary_expression", "tuple_expression", "switch_statement"),
        *("try_expression", "await_expression", "dictionary_literal", "nil_coalescing_expression"),
    )
    rules: ClassVar[dict[str, Rule]] = {
        "type_identifier": rules.type_name,
        "array_type": rules.container_type("Array", 0),
        "dictionary_type": rules.container_type("Dictionary", 0, 1),
        "protocol_composition_type": rules.intersection_type,
        "as_expression": rules.cast(-1, 0),
        "postfix_expression": rules.through(0),
        "statements": rules.block,
        "nil_literal": lambda walker, node, use: NOTHING,
        "integer_literal": rules.template("Int"),
        "boolean_literal": rules.template("Bool"),
        "line_string_literal": rules.template("String"),
        "multi_line_string_literal": rules.template("String"),
        "macro_invocation": rules.only("call_suffix"),
        **dict.fromkeys(("optional_type", "opaque_type", "existential_type"), rules.as_type()),
        "try_expression": rules.through(-1),
        "directly_assignable_expression": rules.through(0),
        **dict.fromkeys(("availability_condition", "value_argument_label"), skip),
        **dict.fromkeys(("operator_declaration", "precedence_group_declaration"), skip),
        "identifier": skip,
    }

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self._access: dict[int, str] = {}
        """By position, the access level of a type or extension's members, unless they say."""
        self._needs: dict[str, str] = {}
        self._async: list[int] = []
        self._directives = Conditions()
        self._builds: dict[str, str] = {}
        self._aliased: dict[int, str] = {}
        """By the position of a `typealias`, the name of the type that it stands for."""

    def finish(self) -> None:
        public = [position for position, row in enumerate(self.rows) if row.exported]
        self.notes.update(public=public, needs=self._needs, conditions=self._builds)
        self.notes["async"] = self._async
        self.notes["disfavoured"] = [
            at for at, row in enumerate(self.rows) if "@_disfavored" in (row.decorators or "")
        ]

    def exports(self) -> Iterator[Export]:
        yield from super().exports()
        yield from ((alias_key(name), at, "type") for at, name in self._aliased.items())
        for position, each in enumerate(self.definitions):
            if each.kind == NAMESPACE and each.bases:
                yield keys.outside_methods(each.name.rpartition(".")[2]), position, each.kind
            elif self.kind_at(each.parent) == NAMESPACE and not each.flags & LOCAL:
                extended = self.definitions[each.parent].name.rpartition(".")[2]
                yield keys.outside_method(extended, each.name), position, each.kind

    def on_import_declaration(self, node: Node, use: int) -> Expr:
        if module := self.child(self.child(node, "identifier"), 0):
            form = "testable" if "@testable" in self.text(node) else ""
            self.add_import(module, self.spelling(module), EVERYTHING, form)
        return NOTHING

    def on_directive(self, node: Node, use: int) -> Expr:
        self._directives.read(self.text(node))
        return NOTHING

    def on_attribute(self, node: Node, use: int) -> Expr:
        """An attribute may be a property wrapper. Its labels and plain words are no uses."""
        for each in parts(node):
            if each.type != "simple_identifier":
                self.visit(each)
        return UNKNOWN

    def _open(
        self, node: Node, kind: str, named: Node, body: Node | None = None, name: str = ""
    ) -> int:
        """Add a definition with its access level, and enter its scope."""
        outer = self.scope
        if outer.shared and outer.position != FILE:
            kind = {"function": "method", "variable": "field"}.get(kind, kind)
        position = self.define(node, kind, named, body, name=name or self.spelling(named))
        definition, row = self.definitions[position], self.rows[position]
        words = (row.modifiers or "").split()
        access = next((word for word in words if word in _ACCESS), "")
        access = access or self._access.get(definition.parent, "")
        row.exported = access in ("open", "public") and not definition.flags & LOCAL
        definition.flags |= PRIVATE if access.endswith("private") else 0
        if condition := self._directives.present():
            self._builds[str(position)] = condition
        if kind in (NAMESPACE, "interface"):
            self._access[position] = access
        if kind in ("method", "field"):
            self.scope.lookup, self.scope.this = position, self.instance(outer.this)
            if "static" in words or "class" in words or has_token(node, "class", "case"):
                definition.flags |= STATIC
                self.scope.this = self.special(METATYPE, outer.this)
        self.visit(self.child(node, "modifiers"))
        return position

    # Types

    def on_class_declaration(self, node: Node, use: int) -> Expr:
        named, body, outer = self.child(node, "name"), self.child(node, "body"), self.scope
        keyword = self.text(self.child(node, "declaration_kind"))
        if named is None:
            return self.descend(node)
        bases = [self.child(each, -1) for each in of_kind(node, "inheritance_specifier")]
        if keyword == "extension":
            extended = self.type(named)
            added = [self.instance(self.visit_as(each, TYPE, INHERIT)) for each in bases]
            path = ".".join(map(self.spelling, of_kind(named, "type_identifier")))
            name = _SHORT_TYPES.get(named.type, path)
            definition = self.definitions[self._open(node, NAMESPACE, named, body, name)]
            self.scope.this, definition.bases = extended, added
            own, self.scope.lookup = self.scope.lookup, outer.lookup  # Its bounds make its type.
            self._generics(node)
            self.scope.lookup = own
            if bounded := self.scope.names.values():
                self.scope.this = extended = self.special(CONSTRAINED, extended, *bounded)
            definition.receiver = extended
        else:
            position = self._open(node, _KINDS.get(keyword, "class"), named, body)
            self.definitions[position].type_parameters = self._generics(node)
            for each in bases:
                self.base(each)
        self.visit(body)
        self.scope = outer
        return NOTHING

    on_protocol_declaration = on_class_declaration

    def _generics(self, node: Node) -> list[str]:
        """Bind a declaration's type parameters, with the bounds of its `where` clause."""
        names = self.type_parameters(self.child(node, "type_parameters"))
        for clause in of_kind(self.child(node, "type_constraints"), "type_constraint"):
            constraint = self.child(clause, 0)
            name = self.text(self.child(constraint, 0))
            bound = self.type(self.child(constraint, -1))
            if name == "Self":
                self.scope.this = self.all_of([self.instance(self.scope.this), bound])
            elif name.isidentifier():
                self.scope.names[name] = self.type_parameter(name, bound)
        return names

    def on_typealias_declaration(self, node: Node, use: int) -> Expr:
        if named := self.child(node, "type_identifier"):
            outer, position = self.scope, self._open(node, "type", named)
            self.scope.lookup, self.scope.this = outer.lookup, outer.this
            definition = self.definitions[position]
            definition.type_parameters = self._generics(node)
            meant = self.type(written := after(node.children, "="))
            if node.type == "typealias_declaration":
                definition.type = meant
                if names := of_kind(written, "type_identifier"):
                    self._aliased[position] = self.spelling(names[-1])
            else:
                definition.type = self.type(after(node.children, ":"))
            self.scope = outer
        return NOTHING

    on_associatedtype_declaration = on_typealias_declaration

    def on_enum_entry(self, node: Node, use: int) -> Expr:
        """A case is a static field. One with associated values holds a function of them."""
        outer = self.scope
        for group in between_commas(cut(tokens(node), "case")[1][1:]):
            position = self._open(node, "field", group[0])
            self.rows[position].exported = self.rows[outer.position].exported
            value = self.instance(outer.this)
            if len(group) > 1 and group[1].type == "enum_type_parameters":
                items = [cut(item, "=")[0] for item in between_commas(tokens(group[1])[1:-1])]
                value = self.function_type(value, [self.type(item[-1]) for item in items if item])
            self.definitions[position].type = value
            self.scope = outer
        return NOTHING

    # Variables

    def on_property_declaration(self, node: Node, use: int) -> Expr:
        for pattern, *rest in between_commas(cut(tokens(node), "pattern")[1]):
            outer, named = self.scope, self.child(pattern, "bound_identifier")
            value = after(rest, "=")
            blocks = [each for each in rest if each.type in _ACCESSOR_BLOCKS]
            position = None
            if named and outer.shared:
                position = self._open(node, "variable", named, value or next(iter(blocks), None))
                self.scope.function = Function(position)
            declared = self.type(next((e for e in rest if e.type == "type_annotation"), None))
            with self.awaiting(self.source.startswith(b"async", node.start_byte)):
                given = self.visit_expecting(value, declared)
            held = declared or given
            for block in blocks:
                self._accessors(block, held)
            if position is None:
                self.match([pattern], held, binds=True)
            else:
                self.definitions[position].type = held
            self.scope = outer
        return NOTHING

    on_protocol_property_declaration = on_property_declaration

    def _accessors(self, node: Node, held: Expr) -> None:
        outer = self.enter_block()
        self.scope.function = Function(returns=held)
        for name in ("newValue", "oldValue"):
            self.set_local(name, held)
        for each in parts(node):
            if each.type == "simple_identifier":
                self.set_local(self.spelling(each), held)
            elif each.type == "statements":
                self.body(each)
            elif each.type.startswith("computed_") or each.type.endswith("_clause"):
                self._accessors(each, held)
        self.scope = outer

    # Functions

    def on_function_declaration(self, node: Node, use: int) -> Expr:
        row, outer = tokens(node), self.scope
        keyword = cut(row, "func", "macro", "init", "deinit", "subscript")[1]
        if len(keyword) < 2:
            return self.descend(node)
        named = keyword[1] if keyword[0].type in ("func", "macro") else keyword[0]
        accessors = self.child(node, "computed_property")
        body = accessors or self.child(node, "function_body")
        position = self._open(
            node, "macro" if keyword[0].type == "macro" else "function", named, body
        )
        definition = self.definitions[position]
        if definition.kind == "method" and self.kind_at(definition.parent) == NAMESPACE:
            definition.receiver = self.definitions[definition.parent].receiver
        if has_token(node, "async"):
            self._async.append(position)
        function = self.scope.function = Function(position)
        definition.type_parameters = self._generics(node)
        self._parameters(position, between_commas(cut(keyword, "(")[1][1:]))
        definition.type = function.returns = self.type(after(row, "->"))
        self.visit(self.child(node, "throws_clause"), TYPE)
        if accessors:
            self._accessors(accessors, function.returns)
        else:
            self.body(self.child(body, "statements"))
        self.scope = outer
        return NOTHING

    on_protocol_function_declaration = on_macro_declaration = on_function_declaration
    on_init_declaration = on_deinit_declaration = on_function_declaration
    on_subscript_declaration = on_function_declaration

    def _parameters(self, position: int, groups: Sequence[Sequence[Node]]) -> None:
        """A definition's `parameters` are their labels, which is all that callers see."""
        labels, types, needs = [], [], ""
        for group in groups:
            found = cut(group, "parameter")[1]
            if not found or not (names := of_kind(found[0], "simple_identifier")):
                continue
            declared = self.type(after(found[0].children, ":"))
            default = after(found, "=")
            self.visit_expecting(default, declared)
            repeats = has_token(found[0], "...")
            held = self.library("Array", declared) if repeats else declared
            self.set_local(self.spelling(names[-1]), held)
            labels.append(self.spelling(names[0]))
            types.append(declared)
            needs += REPEATED if repeats else DEFAULTED if default else REQUIRED
        definition = self.definitions[position]
        definition.parameters, definition.parameter_types = labels, types
        definition.required = needs.count(REQUIRED)
        definition.flags |= VARIADIC if needs.endswith(REPEATED) else 0
        self.rows[position].parameters = len(labels)
        self._needs[str(position)] = needs
