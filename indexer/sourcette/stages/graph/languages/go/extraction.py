"""Go's declarations and expressions. Pointers are read as what they point to."""

import re
from collections.abc import Iterator, Sequence
from typing import ClassVar

from tree_sitter import Node

from sourcette.stages.graph import keys
from sourcette.stages.graph.expressions import (
    CALL,
    ELEMENT,
    INDEXED,
    KEY,
    NOTHING,
    TYPE,
    UNKNOWN,
    VALUE,
    Expr,
    Op,
)
from sourcette.stages.graph.facts import EVERYTHING, FILE
from sourcette.stages.graph.languages.go.constraints import condition_of
from sourcette.stages.graph.parsing import rules
from sourcette.stages.graph.parsing.extractor import Export, Extractor
from sourcette.stages.graph.parsing.walker import all_ruled, has_token, parts
from sourcette.stages.graph.paths import folder_of, name_of

FIRST_RESULT, INDEX, LITERAL_KEY = "first", "index", "key"
"""The special expressions. The last is followed by a space and the key as written."""
UNLESS_DEFINED = "unless defined"
"""A package may define its own `new`. The operands are the name, its result, and the built-in's."""

_TYPE_KINDS = {"struct_type": "struct", "interface_type": "interface"}
_IGNORED = re.compile(r"\(ignore\b(?! *\|)")
_NEW_OF_VALUE = re.compile(rb"(?<![\w.])(?<!func )new\(")
_LISTS = ("slice_type", "array_type", "implicit_length_array_type", "map_type")
_call = rules.call("function", "arguments", "type_arguments")
_alias = rules.type_alias("name", "type", "type_parameters")
_signature = rules.lambda_(returns="result", body=None)


class Extraction(Extractor):
    grammar = "tree_sitter_go.language"
    implicit_interfaces = True
    name_kinds = ("identifier", "field_identifier")
    branches = ("if_statement", "for_statement")
    decisions = ("expression_case", "type_case", "communication_case")
    nests = ("expression_switch_statement", "type_switch_statement", "select_statement")
    lambdas_apart = True
    rules: ClassVar = {
        **all_ruled(rules.literal("string"), "interpreted_string_literal raw_string_literal"),
        **all_ruled(rules.as_type(), "pointer_type parenthesized_type negated_type"),
        **all_ruled(rules.through(), "parenthesized_expression literal_element variadic_argument"),
        **all_ruled(
            rules.container_type("_slice_", "element"),
            "slice_type array_type implicit_length_array_type",
        ),
        **all_ruled(
            rules.block,
            "block if_statement for_statement expression_switch_statement expression_case"
            " default_case communication_case",
        ),
        "identifier": rules.name,
        "type_identifier": rules.type_name,
        "nil": rules.nothing,
        "selector_expression": rules.member("operand", "field"),
        "generic_type": rules.generic("type", "type_arguments"),
        "type_elem": rules.union_type,
        "type_constraint": rules.union_type,
        "map_type": rules.container_type("_map_", "key", "value"),
        "channel_type": rules.container_type("_channel_", "value"),
        "function_type": _signature,
        "func_literal": rules.lambda_(returns="result"),
        "function_declaration": rules.function(returns="result", type_parameters="type_parameters"),
        "type_assertion_expression": rules.cast("type", "operand"),
    }

    def __init__(self, path: str, source: bytes) -> None:
        super().__init__(path, source)
        # `new` takes a value too, which the grammar allows only to a function of another name.
        self.source = _NEW_OF_VALUE.sub(b"nEw(", source)
        self._package, self._is_built = "", False
        self._embedded: list[tuple[str, int]] = []
        """The name of each embedded interface, and the position of the one that embeds it."""
        self._aliases: list[int] = []
        """The positions of the types that are only other names, and no new types."""
        self.notes["aliases"] = self._aliases
        self._type_parameters: dict[str, list[Expr]] = {}
        """Those of each generic type, which a receiver repeats without their constraints."""

    def walk(self, grammar: str, root: Node) -> None:
        self.source = self.original
        super().walk(grammar, root)

    def is_exported(self, position: int, modifiers: Sequence[str]) -> bool:
        return self.definitions[position].name[:1].isupper()

    def on_package_clause(self, node: Node, use: int) -> Expr:
        self.notes["package"] = self._package = self.text(self.child(node, 0))
        self.file_signature = f"package {self._package}"
        name, preamble = name_of(self.path), self.source[: node.start_byte].decode(errors="replace")
        self.notes["condition"] = condition = condition_of(name, preamble)
        self._is_built = not _IGNORED.search(condition) and not name.startswith(("_", "."))
        return NOTHING

    def on_import_spec(self, node: Node, use: int) -> Expr:
        path, alias = self.text(self.child(node, "path"))[1:-1], self.text(self.child(node, "name"))
        package = self.add_import(node, path, EVERYTHING if alias == "." else "", alias)
        if alias not in ("", ".", "_"):
            self.bind(alias, package)
        return NOTHING

    # Types

    def on_qualified_type(self, node: Node, use: int) -> Expr:
        package = self.global_name(self.text(self.child(node, "package")), FILE)
        return self.use_member(package, self.child(node, "name"), TYPE)

    def on_type_spec(self, node: Node, use: int) -> Expr:
        outer, name, type = self.scope, self.child(node, "name"), self.child(node, "type")
        if name is None or type is None:
            return self.descend(node)
        kind = _TYPE_KINDS.get(type.type, "type")
        definition = self.definitions[self.define(node, kind, name)]
        definition.type_parameters = self.type_parameters(self.child(node, "type_parameters"))
        self._type_parameters[definition.name] = list(self.scope.names.values())
        if kind == "type":
            self.scope.shared = False
            definition.type = self.type(type)
        else:
            self._define_members(type)
        self.scope = outer
        return NOTHING

    def on_type_alias(self, node: Node, use: int) -> Expr:
        self._aliases.append(len(self.definitions))
        return _alias(self, node, use)

    def _define_members(self, type: Node) -> None:
        for each in parts(self.child(type, "field_declaration_list") or type):
            declared, name = self.child(each, "type"), self.child(each, "name")
            if each.type == "method_elem":
                rules.function(returns="result")(self, each, TYPE)
            elif each.type == "type_elem":
                if len(parts(each)) == 1:
                    name = self._embedded_name(parts(each)[0])
                    self._embedded.append((self.text(name), self.scope.position))
                    self.base(parts(each)[0])
                else:
                    self.type(each)
            elif name:
                value = self.variable(each, name, declared)
                for other in each.children_by_field_name("name")[1:]:
                    self.declare(other, value)
            elif declared:  # An embedded type, which is also a field of its own name.
                self.declare(self._embedded_name(declared), self.instance(self.base(declared)))

    def _embedded_name(self, type: Node) -> Node:
        named = self.child(type, "type") or type
        return self.child(named, "name") or named

    def on_struct_type(self, node: Node, use: int) -> Expr:
        """A struct or interface without a name."""
        members: dict[str, Expr] = {}
        embedded = []
        for each in parts(self.child(node, "field_declaration_list") or node):
            declared = self.child(each, "type") or each
            type, names = self.type(declared), each.children_by_field_name("name")
            if not names:
                embedded.append(type)
            members |= {self.text(name): type for name in names or [self._embedded_name(declared)]}
        return self.all_of([self.record(members), *embedded]) if embedded else self.record(members)

    on_interface_type = on_struct_type

    def on_method_elem(self, node: Node, use: int) -> Expr:
        return _signature(self, node, use)

    def type_parameter_parts(self, node: Node) -> Iterator[tuple[str, Sequence[Node]]]:
        for name in node.children_by_field_name("name"):
            yield self.text(name), node.children_by_field_name("type")

    # Functions

    def on_method_declaration(self, node: Node, use: int) -> Expr:
        outer, name, body = self.scope, self.child(node, "name"), self.child(node, "body")
        receiver = self.child(self.child(node, "receiver"), 0)
        type = self.child(receiver, "type")
        if name is None or type is None:
            return self.descend(node)
        owner, _, generics = self.text(type).strip("*() ").rstrip("]").partition("[")
        position = self.define(node, "function", name, body, owner=owner)
        declared = iter(self._type_parameters.get(owner, ()))
        for each in re.findall(r"\w+", generics):
            self.scope.names[each] = next(declared, UNKNOWN) or self.type_parameter(each)
        self.definitions[position].receiver = self.type(type)
        if variable := self.child(receiver, "name"):
            self.declare(variable, self.definitions[position].receiver)
        self.function(position, self.child(node, "parameters"), self.child(node, "result"), body)
        self.scope = outer
        return NOTHING

    def parameters(self, node: Node) -> None:
        """The names are bound last, as one may hide a later type."""
        typed = [(each, self.type(self.child(each, "type"))) for each in parts(node)]
        for each, type in typed:
            collected = "_slice_" if each.type.startswith("variadic") else ""
            names: Sequence[Node | None] = each.children_by_field_name("name")
            for name in names or [None]:
                self.parameter(name, type, collected=collected)

    def on_parameter_list(self, node: Node, use: int) -> Expr:
        """This is a list of results, which may have names."""
        types = []
        for each in parts(node):
            type, names = self.type(self.child(each, "type")), each.children_by_field_name("name")
            types += [type] * max(1, len(names))
            for name in names:
                self.declare(name, type)
        return types[0] if len(types) == 1 else self.tuple_of(types)

    # Variables

    def on_const_declaration(self, node: Node, use: int) -> Expr:
        """A constant without a value repeats the one before it, as after `iota`."""
        type = UNKNOWN
        for each in parts(node):
            if self.child(each, "value"):
                type = self.visit(each)
                continue
            for name in self._declared_names(each):
                self.declare(name, type)
        return NOTHING

    def on_var_spec(self, node: Node, use: int) -> Expr:
        """Returns the first variable's value."""
        names, type = self._declared_names(node), self.child(node, "type")
        right = self.child(node, "right") or self.child(node, "value")
        values = parts(right) if right and right.type == "expression_list" else [right]
        if len(names) == 1 and self.text(names[0]) != "_":
            return self.variable(node, names[0], type, values[0] if values else None)
        declared, given = self.type(type), [self.visit(each) for each in values]
        if len(given) != len(names):
            given = [self._result(given, index) for index in range(len(names))]
        for name, value in zip(names, given, strict=True):
            # `:=` only assigns to the variables that its block has already.
            if name.type == "identifier" and self.text(name) not in ("_", *self.scope.names):
                self.declare(name, declared or value)
        return declared or next(iter(given), UNKNOWN)

    on_const_spec = on_short_var_declaration = on_var_spec

    def on_receive_statement(self, node: Node, use: int) -> Expr:
        return self.on_var_spec(node, use) if has_token(node, ":=") else self.descend(node)

    def _declared_names(self, node: Node) -> list[Node]:
        if left := self.child(node, "left"):
            return parts(left)
        return [each for each in node.children_by_field_name("name") if each.is_named]

    def _result(self, values: list[Expr], index: int) -> Expr:
        """Return one of several results, or the value before an `ok`."""
        if not values:
            return UNKNOWN
        return self.part(values[0], str(index)) if index else self.special(FIRST_RESULT, values[0])

    def on_range_clause(self, node: Node, use: int) -> Expr:
        if not has_token(node, ":="):
            return self.descend(node)
        items = self.visit(self.child(node, "right"))
        for name, part in zip(parts(self.child(node, "left")), (KEY, ELEMENT), strict=False):
            self.bind_pattern(name, self.part(items, part))
        return NOTHING

    def on_type_switch_statement(self, node: Node, use: int) -> Expr:
        """In a case with one type, the variable has that type."""
        outer = self.enter_block()
        self.visit(self.child(node, "initializer"))
        value, alias = (
            self.visit(self.child(node, "value")),
            self.child(self.child(node, "alias"), 0),
        )
        for case in parts(node):
            if case.type.endswith("_case"):
                switch, listed = self.enter_block(), case.children_by_field_name("type")
                types = [self.type(each) for each in listed if each.is_named]
                if alias:
                    self.declare(alias, types[0] if len(types) == 1 else value)
                self.scope.measures.complexity += bool(types)
                self.visit_rest(case, *listed)
                self.scope = switch
        self.scope = outer
        return NOTHING

    # Expressions

    def on_call_expression(self, node: Node, use: int) -> Expr:
        if not self.source.startswith((b"new(", b"make("), node.start_byte):
            return _call(self, node, use)
        arguments = self.child(node, "arguments")
        function = self.child(node, "function")
        if arguments is None or self.text(function) not in ("new", "make"):
            return _call(self, node, use)
        own = self.visit(function, CALL)
        return self.special(UNLESS_DEFINED, own, self.result(own), self._allocated(arguments))

    def _allocated(self, arguments: Node) -> Expr:
        """Return what the built-in `new` or `make` gives."""
        self.visit_rest(arguments, first := self.child(arguments, 0))
        if first and first.type in ("identifier", "selector_expression"):
            return self.instance(self.visit_as(first, VALUE, TYPE))
        return self.visit(first) if first and not first.type.endswith("_type") else self.type(first)

    def on_type_conversion_expression(self, node: Node, use: int) -> Expr:
        """The grammar cannot tell `List[T](x)` from a call to a generic function."""
        type, operand = self.child(node, "type"), self.child(node, "operand")
        if type is None or type.type != "generic_type":
            self.visit(operand)
            return self.type(type)
        named = self.visit_as(self.child(type, "type"), TYPE, CALL)
        indexes = [self.type(each) for each in parts(self.child(type, "type_arguments"))]
        return self.result(self.special(INDEX, named, *indexes), [self.visit(operand)])

    def on_index_expression(self, node: Node, use: int) -> Expr:
        """This too may give a generic function its type argument."""
        whole = self.visit(self.child(node, "operand"), CALL if use == CALL else VALUE)
        index = self.visit(self.child(node, "index"))
        return self.special(INDEX, whole, index) if use == CALL else self.part(whole, INDEXED)

    def on_slice_expression(self, node: Node, use: int) -> Expr:
        whole = self.child(node, "operand")
        self.visit_rest(node, whole)
        return self.visit(whole)

    def on_unary_expression(self, node: Node, use: int) -> Expr:
        value = self.visit(self.child(node, "operand"), use)
        return (
            self.part(value, ELEMENT) if self.source.startswith(b"<-", node.start_byte) else value
        )

    def on_binary_expression(self, node: Node, use: int) -> Expr:
        """Arithmetic keeps a named type, as in `(2 * Hour).String()`."""
        operator = self.text(self.child(node, "operator"))
        self.scope.measures.complexity += operator in ("&&", "||")
        left, right = self.visit(self.child(node, "left")), self.visit(self.child(node, "right"))
        return (left or right) if operator in ("+", "-", "*", "/", "|", "&", "&^") else UNKNOWN

    def on_composite_literal(self, node: Node, use: int) -> Expr:
        written = self.child(node, "type")
        type = self.type(written)
        self._read_literal(self.child(node, "body"), type, bool(written and written.type in _LISTS))
        return type

    def _read_literal(self, body: Node | None, type: Expr, is_list: bool = False) -> None:
        for each in parts(body):
            items = [self.child(item, 0) for item in parts(each)]
            if each.type != "keyed_element":
                items = [self.child(each, 0)]
            elif items[0] and items[0].type == "identifier" and not is_list:
                self._read_key(items.pop(0), type)
            for item, part in zip(items, (KEY, ELEMENT)[-len(items) :], strict=False):
                if item and item.type == "literal_value":  # Its type is left out.
                    self._read_literal(item, self.part(type, part))
                else:
                    self.visit(item)

    def _read_key(self, key: Node | None, type: Expr) -> None:
        """Only the literal's type can tell a field's name from a constant's."""
        name = self.text(key)
        if self.scope_of(name):
            self.use_member(type, key, VALUE)
        elif key and self.table[type][0] != Op.RECORD:
            self.note(key, self.special(f"{LITERAL_KEY} {name}", type), name, VALUE)

    def exports(self) -> Iterator[Export]:
        yield from super().exports()
        for name, position in self._embedded:
            yield keys.embedded_interface(name), position, "interface"
        package, folder = self._package, folder_of(self.path)
        if not package or not self._is_built:
            return
        if not self.path.endswith("_test.go"):
            yield f"package {folder}", FILE, package
        for position, each in enumerate(self.definitions):
            if each.parent == FILE and each.name != "init":
                yield f"{folder} {package} {each.qualified_name}", position, each.kind
                if each.owner:
                    yield f"{folder} {package} {each.owner}.", position, each.kind
