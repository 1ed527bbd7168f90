"""The names and expressions of C and C++. Pointers and arrays are read as what they hold."""

from typing import ClassVar, Final

from tree_sitter import Node

from sourcette.stages.graph.expressions import (
    CALL,
    INDEXED,
    NOTHING,
    TYPE,
    UNKNOWN,
    VALUE,
    Expr,
    Op,
)
from sourcette.stages.graph.facts import EVERYTHING, FILE, TYPES
from sourcette.stages.graph.parsing import rules
from sourcette.stages.graph.parsing.extractor import Extractor
from sourcette.stages.graph.parsing.walker import all_ruled, has_token, parts, skip

TAG: Final = 5
"""The use of a name after `struct`, `union` or `enum`. C keeps these apart from all others."""
SCOPE: Final = 6
"""The use of a name before `::`: a namespace or a type."""

POINTEE: Final = "_pointee_"
"""The special expression for `->` and `*`, and the member that says what they give."""
GLOBAL, STANDARD = "global", "std"
"""The special expressions for a leading `::`, and for `std::` with a space and a name."""

_CASTS = ("static_cast", "dynamic_cast", "reinterpret_cast", "const_cast")
_call = rules.call("function", "arguments")


def declared(node: Node | None) -> tuple[Node | None, Node | None]:
    """Return the name in a declarator, and the declarator that is directly around it."""
    around = None
    while node and node.type.endswith("declarator"):
        inner = node.child_by_field_name("declarator") or next(reversed(parts(node)), None)
        if node.type != "parenthesized_declarator":
            around = node
        node = inner
    return node, around


class Code(Extractor):
    is_cpp = False
    name_kinds = ("identifier", "field_identifier")
    branches = (
        *("if_statement", "for_statement", "for_range_loop", "while_statement"),
        *("do_statement", "catch_clause"),
    )
    decisions = ("case_statement", "conditional_expression")
    nests = ("switch_statement",)
    rules: ClassVar = {
        **all_ruled(rules.block, "for_statement if_statement catch_clause"),
        **all_ruled(rules.block, "while_statement switch_statement"),
        **all_ruled(rules.nothing, "null nullptr"),
        **all_ruled(skip, "preproc_call string_literal attribute_specifier"),
        **all_ruled(rules.cast("type", "value"), "cast_expression compound_literal_expression"),
        **all_ruled(rules.through("argument"), "update_expression"),
        "identifier": rules.name,
        "type_identifier": rules.type_name,
        "this": rules.this,
        "new_expression": rules.construct("type", "arguments"),
        "parenthesized_expression": rules.through(),
        "return_statement": rules.returned,
        "namespace_definition": rules.namespace("name", "body"),
        "alias_declaration": rules.type_alias("name", "type"),
    }

    # Names

    def path_of(self, node: Node | None) -> list[str]:
        """Return the parts of a name such as `geo::Grid<T>::at`."""
        names = []
        while node and node.type == "qualified_identifier":
            if scope := self.child(node, "scope"):
                names.append(self.text(self.child(scope, "name") or scope))
            node = self.child(node, "name")
        return [*names, "".join(self.text(self.child(node, "name") or node).split())]

    def tag(self, name: Node) -> Expr:
        if self.is_cpp:
            return self.visit(name, TYPE)
        text = self.text(name)
        expr = self.name_here(text, TAG)
        if self.table[expr][0] != Op.DEFINITION:  # A variable does not hide it.
            expr = self.global_name(text, FILE, TAG)
        self.note(name, expr, text, TYPE)
        return expr

    def on_qualified_identifier(self, node: Node, use: int) -> Expr:
        holder = None
        while node.type == "qualified_identifier" and (inner := self.child(node, "name")):
            scope, node = self.child(node, "scope"), inner
            if scope is None:
                holder = self.special(GLOBAL)
            elif holder is None and self.text(scope) == "std":
                holder = NOTHING
            else:
                holder = self._step(holder, scope, SCOPE)
        return self._step(holder, node, max(use, TYPE) if "type" in node.type else use)

    def on_template_type(self, node: Node, use: int) -> Expr:
        return self._step(None, node, max(use, TYPE))

    def on_template_function(self, node: Node, use: int) -> Expr:
        return self._step(None, node, use)

    def _step(self, holder: Expr | None, node: Node, use: int) -> Expr:
        """Read one part of a name. The first has no holder, and `NOTHING` stands for `std`."""
        name = self.child(node, "name") or node
        text = self.text(name)
        if holder == NOTHING:
            named = self.special(f"{STANDARD} {text}")
        elif use == SCOPE:
            named = (
                self.name_here(text, SCOPE) if holder is None else self.member(holder, text, use)
            )
            if self.table[named][0] != Op.TYPE_PARAMETER:
                self.note(name, named, text, TYPE)
        else:
            named = (
                self.use_name(name, use) if holder is None else self.use_member(holder, name, use)
            )
        return self.applied(
            named, [self.type(each) for each in parts(self.child(node, "arguments"))]
        )

    def on_type_descriptor(self, node: Node, use: int) -> Expr:
        self.visit_declarator(self.child(node, "declarator"))
        return self.visit(self.child(node, "type"), TYPE)

    def visit_declarator(self, node: Node | None) -> None:
        """Visit the sizes of arrays and the parameters of function types in a declarator."""
        while node and node.type.endswith("declarator"):
            if parameters := self.child(node, "parameters"):
                outer = self.enter_block()
                self.function(FILE, parameters, None, None)
                self.scope = outer
            self.visit(self.child(node, "size"))
            node = self.child(node, "declarator") or next(reversed(parts(node)), None)

    def on_using_declaration(self, node: Node, use: int) -> Expr:
        name = self.child(node, -1)
        path = self.path_of(name)
        if has_token(node, "namespace"):
            self.add_import(node, " ".join(path), EVERYTHING, "using")
        elif self.kind_at(self.scope.position) not in TYPES:
            self.visit(name)
            self.bind(path[-1], self.add_import(node, " ".join(path), "", "using"))
        return NOTHING

    # Expressions

    def _through(self, operator: str, value: Expr) -> Expr:
        """In C++, a class can define `->`, `*` and `[]`."""
        return self.special(operator, value) if self.is_cpp and value else value

    def on_field_expression(self, node: Node, use: int) -> Expr:
        argument, field = self.child(node, "argument"), self.child(node, "field")
        holder = self.visit(argument)
        if argument and argument.type != "this" and has_token(node, "->"):
            holder = self._through(POINTEE, holder)
        if field and field.type == "template_method":
            return self._step(holder, field, use)
        return self.use_member(holder, field, use)

    def on_pointer_expression(self, node: Node, use: int) -> Expr:
        value = self.visit(self.child(node, "argument"))
        is_address = self.source.startswith((b"&", b"*this"), node.start_byte)
        return value if is_address else self._through(POINTEE, value)

    def on_subscript_expression(self, node: Node, use: int) -> Expr:
        whole = self.child(node, "argument")
        self.visit_rest(node, whole)
        return self._through(INDEXED, self.visit(whole))

    def on_call_expression(self, node: Node, use: int) -> Expr:
        if not self.is_cpp:  # Without overloads or templates, arguments decide nothing.
            callee = self.visit(self.child(node, "function"), CALL)
            self.visit(self.child(node, "arguments"))
            return self.result(callee)
        function = self.child(node, "function")
        if self.text(self.child(function, "name")) not in _CASTS:
            return _call(self, node, use)
        self.visit(self.child(node, "arguments"))
        return self.type(self.child(self.child(function, "arguments"), 0))

    def on_binary_expression(self, node: Node, use: int) -> Expr:
        operator = self.text(self.child(node, "operator"))
        self.scope.measures.complexity += operator in ("&&", "||")
        left = self.visit(self.child(node, "left"))
        self.visit(self.child(node, "right"))
        return left if operator in ("+", "-") else UNKNOWN

    def on_assignment_expression(self, node: Node, use: int) -> Expr:
        left = self.visit(self.child(node, "left"))
        self.visit_expecting(self.child(node, "right"), left)
        return left

    def on_conditional_expression(self, node: Node, use: int) -> Expr:
        values = [self.visit(each) for each in parts(node)]
        return next((each for each in values[1:] if each > NOTHING), UNKNOWN)

    def on_initializer_list(self, node: Node, use: int) -> Expr:
        """An array is read as its element, so a list in a list has the same type."""
        whole = self.expected(node)
        for each in parts(node):
            wanted = whole
            for designator in each.children_by_field_name("designator"):
                if designator.type == "field_designator":
                    wanted = self.use_member(wanted, self.child(designator, 0), VALUE)
                else:
                    self.descend(designator)
            value = self.child(each, "value") if each.type == "initializer_pair" else each
            self.visit_expecting(value, wanted)
        return whole

    def on_offsetof_expression(self, node: Node, use: int) -> Expr:
        self.use_member(self.type(self.child(node, "type")), self.child(node, "member"), VALUE)
        return UNKNOWN

    def on_field_initializer(self, node: Node, use: int) -> Expr:
        name, *rest = parts(node)
        if name.type == "field_identifier":  # No parameter hides it.
            text = self.text(name)
            self.note(name, self.global_name(text, self.scope.lookup), text, VALUE)
        else:
            self.visit(name, TYPE)
        for each in rest:
            self.visit(each)
        return NOTHING

    def on_for_range_loop(self, node: Node, use: int) -> Expr:
        element, outer = self.element_of(self.visit(self.child(node, "right"))), self.enter_block()
        value = self.type(self.child(node, "type")) or element
        self.bind_declarator(self.child(node, "declarator"), value)
        self.visit(self.child(node, "body"))
        self.scope = outer
        return NOTHING

    def bind_declarator(self, node: Node | None, value: Expr) -> None:
        name, around = declared(node)
        if around and around.type == "structured_binding_declarator":
            for each, part in zip(parts(around), ("first", "second", *[""] * 62), strict=False):
                self.set_local(self.text(each), self.part(value, part))
        elif name:
            self.set_local(self.text(name), value)

    def on_lambda_expression(self, node: Node, use: int) -> Expr:
        outer = self.enter_block()
        self.visit(self.child(node, "captures"))
        parameters = self.child(self.child(node, "declarator"), "parameters")
        value = self.function(FILE, parameters, None, self.child(node, "body"))
        self.scope = outer
        return value
