"""C#'s usings, types, members and local functions."""

import re
from collections.abc import Iterator, Sequence
from typing import ClassVar, Final

from tree_sitter import Node

from sourcette.stages.graph.expressions import INDEXED, NOTHING, TYPE, UNKNOWN, VALUE, Expr
from sourcette.stages.graph.facts import (
    EVERYTHING,
    EXTENSION,
    FILE,
    IMPORT,
    PRIVATE,
    STATIC,
    TYPES,
    dotted,
)
from sourcette.stages.graph.languages.csharp.directives import without_conditionals
from sourcette.stages.graph.languages.csharp.doc_comments import as_prose
from sourcette.stages.graph.languages.csharp.expressions import (
    ExpressionReader,
    last_child,
    with_arity,
)
from sourcette.stages.graph.parsing import rules
from sourcette.stages.graph.parsing.extractor import Export
from sourcette.stages.graph.parsing.scopes import Function, Scope
from sourcette.stages.graph.parsing.walker import QUALIFIER, Kind, has_token, parts

GLOBAL_USINGS = "global usings"
"""Exported by each file that has some."""
PROTECTED = "protected"
"""A note: the positions of the members that only subclasses can reach."""
CONVERTS = "op_Implicit"
"""An alias in each type that declares a conversion."""
ATTRIBUTE = "Attribute"
OVERRIDE: Final = 1 << 8
"""A flag: the member has that modifier."""
PLAIN_FIELD: Final = 1 << 9
"""A flag: it is neither a property nor an event."""
_KINDS = {"struct_declaration": "struct", "interface_declaration": "interface"}
_ACCESS = frozenset({"public", "protected", "internal"})


class Extraction(ExpressionReader):
    decorator_kinds = ("attribute",)
    rules: ClassVar = {
        **ExpressionReader.rules,
        "destructor_declaration": rules.block,
        "namespace_declaration": rules.namespace("name", "body"),
        "file_scoped_namespace_declaration": rules.namespace("name"),
        "enum_declaration": rules.type_definition("enum"),
    }

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        self._local_functions: dict[int, Scope] = {}
        """By node id, the scopes of those that are defined and not yet read."""
        self._protected: list[int] = []
        self._program = self.top.inner()
        """The scope of top-level statements."""
        self._extended: tuple[Node, Node] | None = None
        """The `extension` block that is being read, and its receiver."""

    def pieces(self) -> Iterator[tuple[str, bytes]]:
        has_conditionals = b"endif" in self.source
        yield (
            self.grammar,
            without_conditionals(self.source) if has_conditionals else self.source,
        )

    def doc(self, node: Node, body: Node | None) -> str | None:
        return as_prose(super().doc(node, body))

    def leading_doc(self, root: Node) -> str | None:
        return as_prose(super().leading_doc(root))

    def on_using_directive(self, node: Node, use: int) -> Expr:
        written = self.child(node, -1)
        name = re.sub(r"\s|^global::|<.*", "", self.text(written), flags=re.S)
        words = {each.type for each in node.children}
        form = " ".join(sorted(words & {"global", "static"}))
        if alias := self.text(self.child(node, "name")):
            self.add_import(node, name, alias if "global" in words else "", form)
            self.bind(alias, self._imported_type(written, alias))
        else:
            self.add_import(node, name, EVERYTHING, form)
            if "static" in words:
                self._imported_type(written, "")
        return NOTHING

    def _imported_type(self, written: Node | None, alias: str) -> Expr:
        if written and written.type == "identifier" and self.text(written) == alias:
            return UNKNOWN
        return self.visit_as(written, QUALIFIER, IMPORT)

    def exports(self) -> Iterator[Export]:
        yield from super().exports()
        if any("global" in entry.form for entry in self.imports):
            yield GLOBAL_USINGS, FILE, "file"

    def finish(self) -> None:
        """Give generic types the names by which they are looked up."""
        for each in self.definitions:
            if each.kind in TYPES:
                each.name = with_arity(each.name, len(each.type_parameters))
            around = self.definitions[each.parent] if each.parent != FILE else None
            each.qualified_name = dotted(around.qualified_name if around else "", each.name)

    def is_exported(self, position: int, modifiers: Sequence[str]) -> bool:
        """This also notes what the language leaves unsaid: who is private, and who static."""
        definition = self.definitions[position]
        around = self.kind_at(definition.parent)
        if around in ("class", "struct") and _ACCESS.isdisjoint(modifiers):
            definition.flags |= PRIVATE
        elif not _ACCESS.isdisjoint(modifiers):  # As in `private protected`.
            definition.flags &= ~PRIVATE
        if "protected" in modifiers and "internal" not in modifiers:
            self._protected.append(position)
            self.notes[PROTECTED] = self._protected
        if "override" in modifiers:
            definition.flags |= OVERRIDE
        if "const" in modifiers or around == "enum":
            definition.flags |= STATIC
        if around in ("interface", "enum"):
            return self.rows[definition.parent].exported and "private" not in modifiers
        return super().is_exported(position, modifiers)

    def on_attribute(self, node: Node, use: int) -> Expr:
        name, holder = self.child(node, "name"), None
        if name and name.type == "qualified_name":
            holder = self.visit(self.child(name, "qualifier"), QUALIFIER)
            name = self.child(name, "name")
        suffix = "" if self.text(name).partition("<")[0].endswith(ATTRIBUTE) else ATTRIBUTE
        is_plain = name and name.type in ("identifier", "generic_name")
        attribute = self.instance(self.named(holder, name, TYPE, suffix)) if is_plain else UNKNOWN
        for each in parts(self.child(node, "attribute_argument_list")):
            if has_token(each, "="):
                self.named(attribute, self.child(each, "name"), VALUE)
            self.visit(last_child(each))
        return UNKNOWN

    # Types

    def type_parameter_parts(self, node: Node) -> Iterator[tuple[str, Sequence[Node]]]:
        """Bounds stand apart, after `where`."""
        name, bounds = self.text(self.child(node, "name")), []
        for clause in parts(node.parent and node.parent.parent):
            is_constraint = clause.type == "type_parameter_constraints_clause"
            if is_constraint and self.text(self.child(clause, 0)) == name:
                bounds += [self.child(each, "type") for each in parts(clause)[1:]]
        yield name, [each for each in bounds if each]

    def on_class_declaration(self, node: Node, use: int) -> Expr:
        outer, name = self.scope, self.child(node, "name")
        if name is None:
            return self.descend(node)
        kind = _KINDS.get(node.type, "class")
        position = self.define(node, kind, name, self.child(node, "body"))
        generics, listed = (
            self.child(node, "type_parameter_list"),
            self.child(node, "parameter_list"),
        )
        self.definitions[position].type_parameters = self.type_parameters(generics)
        if listed:
            self._read_primary_constructor(position, listed, node.type == "record_declaration")
        self.visit_rest(node, name, generics, listed)
        self.scope = outer
        return NOTHING

    on_record_declaration = on_struct_declaration = on_class_declaration
    on_interface_declaration = on_class_declaration

    def _read_primary_constructor(self, position: int, listed: Node, is_record: bool) -> None:
        """A record's parameters are properties. A class's are fields that only it can reach."""
        constructor = Function()
        for each in parts(listed):
            name = self.child(each, "name") if each.type == "parameter" else None
            if name is None:
                continue
            default, field = last_child(each) if has_token(each, "=") else None, len(self.rows)
            self.visit_rest(each, name, self.child(each, "type"), default)
            type = self.variable(each, name, self.child(each, "type"), default)
            if is_record:
                self.definitions[field].flags &= ~PRIVATE
                self.rows[field].exported = self.rows[position].exported
            constructor.parameters.append(self.text(name))
            constructor.parameter_types.append(type)
            constructor.required += default is None
        self.primary_constructor(position, constructor)

    def on_base_list(self, node: Node, use: int) -> Expr:
        base = UNKNOWN
        for each in parts(node):
            if each.type == "primary_constructor_base_type":
                base = self.base(self.child(each, "type"))
                self.arguments(base, parts(self.child(each, "argument_list")))
            elif each.type == "argument_list":
                self.arguments(base, parts(each))
            else:
                base = self.base(each)
        return NOTHING

    def on_enum_member_declaration(self, node: Node, use: int) -> Expr:
        return rules.enum_member()(self, node, use)

    def on_delegate_declaration(self, node: Node, use: int) -> Expr:
        outer = self.scope
        if name := self.child(node, "name"):
            definition = self.definitions[self.define(node, "type", name)]
            definition.type_parameters = self.type_parameters(self.child(node, "type_parameters"))
            definition.type = rules.lambda_(returns="type")(self, node, use)
        self.scope = outer
        return NOTHING

    def on_extension_declaration(self, node: Node, use: int) -> Expr:
        receiver = self.child(node, "receiver_parameter")
        self._extended = (node, receiver) if receiver else None
        self.visit(self.child(node, "extension_body"))
        self._extended = None
        return NOTHING

    def _join_extension_block(self, position: int) -> list[str]:
        """Give a member of an `extension` block its receiver, and return the block's generics."""
        if self._extended is None:
            return []
        block, receiver = self._extended
        generics = self.type_parameters(self.child(block, "type_parameter_list"))
        self._extend(position, self.child(receiver, "name"), self.child(receiver, "type"))
        return generics

    def _extend(self, position: int, name: Node | None, type: Node | None) -> None:
        definition = self.definitions[position]
        definition.receiver = self.type(type)
        definition.flags |= EXTENSION
        self.set_local(self.text(name), definition.receiver)

    # Fields and properties

    def on_field_declaration(self, node: Node, use: int) -> Expr:
        declaration = self.child(node, "variable_declaration")
        self.visit_rest(node, declaration)
        first = len(self.definitions)
        self._declare_all(node, declaration)
        for each in self.definitions[first:] if node.type == "field_declaration" else ():
            each.flags |= PLAIN_FIELD
        return NOTHING

    on_event_field_declaration = on_field_declaration

    def on_variable_declaration(self, node: Node, use: int) -> Expr:
        return self._declare_all(node, node)

    def _declare_all(self, statement: Node, declaration: Node | None) -> Expr:
        for each in parts(declaration):
            if each.type == "variable_declarator":
                value = last_child(each) if has_token(each, "=") else None
                self.variable(statement, each.child(0), self.child(declaration, "type"), value)
        return NOTHING

    def on_property_declaration(self, node: Node, use: int) -> Expr:
        outer, name, type = self.scope, self.child(node, "name"), self.child(node, "type")
        if name is None:
            return self.descend(node)
        value = self.child(node, "value")
        position = self.define(node, "field", name, self.child(node, "accessors") or value)
        self.definitions[position].type_parameters = self._join_extension_block(position)
        held = self.definitions[position].type = self.type(type)
        self.scope.function = Function(returns=held)
        self.set_local("field", held)
        self.visit_rest(node, name, type, value, self._implemented(position, node))
        self.visit_expecting(value, held)
        self.scope = outer
        return NOTHING

    def on_accessor_declaration(self, node: Node, use: int) -> Expr:
        """Only a getter has no `value`, so there that name may be a field."""
        outer, function = self.enter_block(), self.scope.function
        if function and not has_token(node, "get"):
            self.set_local("value", function.returns)
        self.visit_rest(node, self.child(node, "name"))
        self.scope = outer
        return NOTHING

    on_event_declaration = on_property_declaration

    def _implemented(self, position: int, node: Node) -> Node | None:
        """Read the `I.` of a member that implements `I` explicitly."""
        if specifier := self.child(node, "explicit_interface_specifier"):
            self.definitions[position].bases = [self.type(self.child(specifier, 0))]
            self.definitions[position].flags &= ~PRIVATE
        return specifier

    def on_indexer_declaration(self, node: Node, use: int) -> Expr:
        """Indexers and operators have no name, so their code counts as their type's."""
        outer, listed, type = (
            self.enter_block(),
            self.child(node, "parameters"),
            self.child(node, "type"),
        )
        self.function(FILE, listed, type, None)
        returns = self.scope.function.returns if self.scope.function else UNKNOWN
        self.visit_rest(node, listed, type)
        self.scope = outer
        if node.type == "indexer_declaration":
            self.bind(INDEXED, returns)
        elif has_token(node, "implicit"):
            self.bind(CONVERTS, returns)
        return NOTHING

    on_operator_declaration = on_conversion_operator_declaration = on_indexer_declaration

    # Functions

    def on_method_declaration(self, node: Node, use: int) -> Expr:
        outer, name = self.scope, self.child(node, "name")
        if name is None:
            return self.descend(node)
        if scope := self._local_functions.pop(node.id, None):
            self.scope = scope
        else:
            self.define(node, "function", name, self.child(node, "body"))
        position = self.scope.position
        is_member = node.type == "method_declaration"
        outer_generics = self._join_extension_block(position) if is_member else []
        listed, body = self.child(node, "parameters"), self.child(node, "body")
        returns = self.child(node, "returns") or self.child(node, "type")
        generics = self.child(node, "type_parameters")
        self.function(position, listed, returns, body, generics)
        definition = self.definitions[position]
        definition.type_parameters = [*definition.type_parameters, *outer_generics]
        self.visit_rest(
            node, name, listed, returns, body, generics, self._implemented(position, node)
        )
        self.scope = outer
        return NOTHING

    on_local_function_statement = on_constructor_declaration = on_method_declaration

    def on_block(self, node: Node, use: int) -> Expr:
        outer = self.enter_block()
        self._define_local_functions(node.named_children)
        self.descend(node)
        self.scope = outer
        return NOTHING

    def _define_local_functions(self, statements: Sequence[Node]) -> None:
        """They can be called above the place where they are written."""
        block = self.scope
        for each in statements:
            if each.type == "local_function_statement" and (name := self.child(each, "name")):
                self.define(each, "function", name, self.child(each, "body"))
                self._local_functions[each.id], self.scope = self.scope, block

    def on_compilation_unit(self, node: Node, use: int) -> Expr:
        statements = [each for each in node.named_children if each.type == "global_statement"]
        self.scope = self._program
        self._define_local_functions([inner for each in statements for inner in parts(each)])
        self.scope = self.top
        return self.descend(node)

    def on_global_statement(self, node: Node, use: int) -> Expr:
        outer, self.scope = self.scope, self._program
        self.descend(node)
        self.scope = outer
        return NOTHING

    def parameters(self, node: Node) -> None:
        if node.type in self.name_kinds:
            self.parameter(node)
        for each in parts(node):
            if each.type in ("parameter", "attribute_list"):
                self.visit(each)
        if name := self.child(node, "name"):  # After `params`.
            collection = self.type(self.child(node, "type"))
            self.parameter(name, self.element_of(collection), collected="_array_`1")

    def on_parameter(self, node: Node, use: int) -> Expr:
        name, type = self.child(node, "name"), self.child(node, "type")
        default = last_child(node) if has_token(node, "=") else None
        self.visit_rest(node, name, type, default)
        if self.text(self.child(node, Kind("modifier"))) == "this" and self.scope.position >= 0:
            self._extend(self.scope.position, name, type)
            self.rows[self.scope.position].parameters = 1
            return NOTHING
        return self.parameter(name, self.type(type), default)
