"""Rust's expressions and patterns: what stands inside a function."""

from typing import ClassVar, Final

from tree_sitter import Node

from sourcette.stages.graph.expressions import (
    CALL,
    DECLARED,
    ELEMENT,
    INDEXED,
    NOTHING,
    TYPE,
    UNKNOWN,
    VALUE,
    Expr,
    Op,
)
from sourcette.stages.graph.facts import FILE
from sourcette.stages.graph.languages.rust.types import Types
from sourcette.stages.graph.parsing import rules
from sourcette.stages.graph.parsing.scopes import Function
from sourcette.stages.graph.parsing.walker import Rule, all_ruled, parts, skip

ANY_OF: Final = "any"
"""The special expression for values of one type, as the arms of a `match` are."""
VARIANT: Final = "variant"
"""For what a pattern or a struct literal takes apart. A space and its last name follow."""
CONVERSION: Final = "conversion"
"""For the `from` that takes an argument's type. A space and the function's name follow."""

_PAYLOADS = {"Some": ELEMENT, "Ok": ELEMENT, "Err": "_error_"}
_FILLERS = {"push": "Vec", "push_back": "VecDeque", "insert": "HashSet"}
_ARITHMETIC = ("+", "-", "*", "/", "|", "&", "^")
_HOISTED = frozenset(
    f"{kind}_item" for kind in ("function", "struct", "enum", "const", "static", "type", "mod")
) | {"trait_item", "macro_definition", "use_declaration", "foreign_mod_item"}

RULES: Final[dict[str, Rule]] = {
    **all_ruled(rules.as_type("type"), "reference_type pointer_type type_binding"),
    **all_ruled(rules.as_type("type"), "higher_ranked_trait_bound"),
    **all_ruled(rules.as_type("trait"), "dynamic_type abstract_type"),
    **all_ruled(rules.tuple_of, "tuple_type tuple_expression"),
    **all_ruled(rules.literal("str"), "raw_string_literal"),
    **all_ruled(rules.literal("usize"), "integer_literal"),
    **all_ruled(rules.through(), "else_clause expression_statement"),
    **all_ruled(rules.through(-1), "unsafe_block async_block const_block unary_expression"),
    **all_ruled(rules.nothing, "continue_expression empty_statement"),
    **all_ruled(skip, "lifetime label visibility_modifier token_tree"),
    "bracketed_type": rules.as_type(),
    "array_type": rules.container_type("_slice_", "element"),
    "type_cast_expression": rules.cast("type", "value"),
    "reference_expression": rules.through("value"),
    "await_expression": rules.awaited,
    "closure_expression": rules.lambda_(returns="return_type"),
    "for_expression": rules.for_each("pattern", "value"),
    "return_expression": rules.returned,
    "while_expression": rules.block,
    "range_expression": rules.template("Range"),
}


class Code(Types):
    name_kinds = ("identifier", "field_identifier")
    contextual = ("closure_expression",)
    branches = ("if_expression", "for_expression", "while_expression", "loop_expression")
    decisions = ("match_arm", "try_expression")
    nests = ("match_expression",)
    rules: ClassVar = RULES

    def on_identifier(self, node: Node, use: int) -> Expr:
        name = self.text(node)
        scope = self.scope_of(name)
        if scope and use < TYPE and self.table[scope.names[name]][0] not in DECLARED:
            return scope.names[name]
        return NOTHING if name == "None" else self.on_scoped_identifier(node, use)

    def on_self(self, node: Node, use: int) -> Expr:
        return self.instance(self.self_type())

    def any_of(self, values: list[Expr]) -> Expr:
        known = list(dict.fromkeys(each for each in values if each > NOTHING))
        if len(known) > 1:
            return self.special(ANY_OF, *known[:4])
        return known[0] if known else min(values, default=NOTHING)

    # Blocks and branches

    def on_block(self, node: Node, use: int) -> Expr:
        """A block's items can be used before they are declared."""
        outer, value, statements = self.enter_block(), NOTHING, parts(node)
        if any(each.type in _HOISTED for each in statements):
            self.scope.lookup = self.scope.position
            statements.sort(key=lambda each: each.type not in ("use_declaration", "attribute_item"))
        for each in statements:
            found = self.visit(each)
            if each.type not in _HOISTED:
                value = NOTHING if self.source.endswith(b";", 0, each.end_byte) else found
        self.scope = outer
        return value

    def on_if_expression(self, node: Node, use: int) -> Expr:
        outer = self.enter_block()
        self.visit(self.child(node, "condition"))
        value, other = self.visit(self.child(node, "consequence")), self.child(node, "alternative")
        self.scope = outer
        return self.any_of([value, self.visit(other)]) if other else NOTHING

    def on_let_chain(self, node: Node, use: int) -> Expr:
        self.scope.measures.complexity += len(parts(node)) - 1
        return self.descend(node)

    def on_match_expression(self, node: Node, use: int) -> Expr:
        subject, values = self.visit(self.child(node, "value")), []
        for arm in parts(self.child(node, "body")):
            values.append(self.visit_expecting(arm, subject))
        return self.any_of(values)

    def on_match_arm(self, node: Node, use: int) -> Expr:
        outer, pattern = self.enter_block(), self.child(node, "pattern")
        guard = self.child(pattern, "condition")
        for each in parts(pattern):
            if each == guard:
                self.visit(each)
            else:
                self.bind_pattern(each, self.expected(node))
        value = self.visit(self.child(node, "value"))
        self.scope = outer
        return value

    def on_break_expression(self, node: Node, use: int) -> Expr:
        self.descend(node)
        return NOTHING

    def inferred_result(self, function: Function, body: Node) -> Expr:
        return self.any_of(function.results) if function.position == FILE else NOTHING

    # Variables

    def on_let_declaration(self, node: Node, use: int) -> Expr:
        given, type = self.child(node, "value"), self.child(node, "type")
        value = self.visit(given) if given else NOTHING
        self.visit(self.child(node, "alternative"))
        if type:
            self.hole = self.element_of(value)
            value, self.hole = self.type(type), UNKNOWN
        if pattern := self.child(node, "pattern"):
            self.bind_pattern(pattern, value)
        return NOTHING

    on_let_condition = on_let_declaration

    def on_assignment_expression(self, node: Node, use: int) -> Expr:
        left = self.child(node, "left")
        self.visit(left)
        self._learn(left, self.visit(self.child(node, "right")))
        return NOTHING

    def _learn(self, variable: Node | None, value: Expr) -> None:
        """A variable's type may show only after its `let`, as after `let mut all = vec![]`."""
        if variable and variable.type == "identifier":
            name = self.text(variable)
            scope = self.scope_of(name)
            if scope and self.table[scope.names[name]][0] not in DECLARED:
                scope.names[name] = self.any_of([scope.names[name], self.content(value)])

    def parameters(self, node: Node) -> None:
        for each in parts(node):
            pattern = self.child(each, "pattern") if each.type == "parameter" else each
            if pattern and pattern.type in ("self_parameter", "self"):
                self.type(self.child(each, "type"))
                self.rows[self.scope.position].parameters = 1
            elif each.type != "attribute_item":
                declared = self.child(each, "type") if each.type == "parameter" else None
                self.parameter(pattern, self.type(declared))

    def bind_pattern(self, pattern: Node, value: Expr, typed: bool = False) -> None:
        kind = pattern.type
        if kind == "identifier" and not self.text(pattern)[:1].isupper():
            self.set_local(self.text(pattern), value)
        elif kind in ("identifier", "scoped_identifier", "range_pattern", "macro_invocation"):
            self.visit(pattern)
        elif kind == "tuple_pattern":
            self._bind_positions(pattern, value)
        elif kind in ("tuple_struct_pattern", "struct_pattern"):
            self._bind_fields(pattern, value)
        else:
            for each in parts(pattern):
                is_element = kind == "slice_pattern" and ".." not in self.text(each)
                self.bind_pattern(each, self.element_of(value) if is_element else value)

    def _bind_positions(self, pattern: Node, whole: Expr) -> None:
        index, type = 0, self.child(pattern, "type")
        for each in pattern.children:
            if each.type == ",":
                index += 1
            elif each.type == "remaining_field_pattern":
                whole = UNKNOWN
            elif each.is_named and each != type:
                self.bind_pattern(each, self.part(whole, str(index)))

    def _bind_fields(self, pattern: Node, value: Expr) -> None:
        type, *fields = parts(pattern)
        if (payload := _PAYLOADS.get(self.text(type))) and fields:
            self.bind_pattern(fields[0], self.part(value, payload))
            return
        whole = self._variant(type, value)
        if pattern.type == "tuple_struct_pattern":
            self._bind_positions(pattern, whole)
            return
        for each in fields:
            if name := self.child(each, "name"):
                field = self.use_member(whole, name, VALUE)
                if inner := self.child(each, "pattern"):
                    self.bind_pattern(inner, field)
                else:
                    self.set_local(self.text(name), field)

    def _variant(self, type: Node, value: Expr = UNKNOWN) -> Expr:
        """Return something that has the fields of a struct, or of an enum's variant."""
        name = self.text(type).rpartition("::")[2]
        return self.special(f"{VARIANT} {name}", self.named(type, TYPE, TYPE), value)

    # Expressions

    def on_struct_expression(self, node: Node, use: int) -> Expr:
        whole = self._variant(self.child(node, "name") or parts(node)[0])
        for each in parts(self.child(node, "body")):
            if each.type == "shorthand_field_initializer":
                self.use_member(whole, self.child(each, -1), VALUE)
                self.visit(self.child(each, -1))
            elif each.type == "field_initializer":
                field = self.use_member(whole, self.child(each, "field"), VALUE)
                self.visit_expecting(self.child(each, "value"), field)
            else:
                self.visit(each)
        named = self.table[whole][2]
        return self.instance(named)

    def on_field_expression(self, node: Node, use: int) -> Expr:
        holder, field = self.visit(self.child(node, "value")), self.child(node, "field")
        if field and field.type == "integer_literal":
            return self.part(holder, self.text(field))
        return self.use_member(holder, field, use)

    def on_parenthesized_expression(self, node: Node, use: int) -> Expr:
        """`(self.run)()` calls a field."""
        return self.visit(self.child(node, 0))

    def on_generic_function(self, node: Node, use: int) -> Expr:
        function = self.visit(self.child(node, "function"), use)
        row = self.table[function]
        self.hole = self.element_of(row[2]) if row[0] == Op.MEMBER else UNKNOWN  # For `collect`.
        arguments = self.type_arguments(self.child(node, "type_arguments"))
        self.hole = UNKNOWN
        return self.applied(function, arguments)

    def on_call_expression(self, node: Node, use: int) -> Expr:
        function = self.child(node, "function")
        callee, at = self.visit(function, CALL), len(self.sites) - 1
        listed = [e for e in parts(self.child(node, "arguments")) if e.type != "attribute_item"]
        arguments, _ = self.arguments(callee, listed)
        op, detail, *holder = self.table[callee]
        name = detail[0] if op == Op.MEMBER else ""
        if name in ("from", "try_from") and arguments and self.sites[at][1] == callee:
            callee = self.special(f"{CONVERSION} {name}", holder[0], arguments[0])
            self.redirect(at, callee)
        elif name in _FILLERS and arguments:
            type = _FILLERS[name] if len(arguments) == 1 else "HashMap"
            self._learn(self.child(function, "value"), self.library(type, *arguments))
        return self.result(callee, arguments)

    def on_try_expression(self, node: Node, use: int) -> Expr:
        return self.element_of(self.visit(self.child(node, 0)))

    def on_index_expression(self, node: Node, use: int) -> Expr:
        whole, index = self.visit(self.child(node, 0)), self.child(node, 1)
        at = self.visit(index)
        if index and index.type == "range_expression":
            return whole
        return whole and self.special(INDEXED, whole, at)

    def on_array_expression(self, node: Node, use: int) -> Expr:
        length = self.child(node, "length")
        self.visit(length)
        items = [self.visit(each) for each in parts(node) if each != length]
        return self.library("Vec", self.any_of(items) if items else UNKNOWN)

    def on_binary_expression(self, node: Node, use: int) -> Expr:
        operator = self.text(self.child(node, "operator"))
        self.scope.measures.complexity += operator in ("&&", "||")
        left = self.visit(self.child(node, "left"))
        self.visit(self.child(node, "right"))
        return left if operator in _ARITHMETIC else UNKNOWN
