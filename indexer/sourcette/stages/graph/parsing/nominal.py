"""Extraction for languages in which every value has a declared class, as in Java and C#.

The types of arguments choose among overloads there, so literals and operators have types too.
`resolving/nominal.py` is the other half.
"""

from collections.abc import Iterable
from typing import ClassVar

from tree_sitter import Node

from sourcette.stages.graph.expressions import CALL, NOTHING, UNKNOWN, Expr, Op
from sourcette.stages.graph.facts import LOCAL, VARIADIC
from sourcette.stages.graph.parsing import rules
from sourcette.stages.graph.parsing.namespaces import NamespaceExtractor
from sourcette.stages.graph.parsing.scopes import Function

COMMON, ARITHMETIC, SUM = "common", "arithmetic", "sum"
"""Special expressions: the nearest type that alternatives share, and the results of `a * b` and
of an `a + b` that is text if either operand is."""
AS_VALUE = "_as_value_"
"""The keyword of a call that stands for `Type::method`. Its argument is the type wanted of it."""

_TESTS = frozenset({"==", "!=", "===", "!==", "<", "<=", ">", ">=", "&&", "||"})
_BRANCHING = frozenset({"&&", "||", "??", "?:"})
_SUFFIXES = {"l": "long", "f": "float", "d": "double", "m": "decimal"}


class NominalExtractor(NamespaceExtractor):
    overloads = True
    boolean: ClassVar[str] = "boolean"
    adds_to_strings: ClassVar[bool] = True
    """`1 + "a"` is text, as `"a" + 1` is."""

    def either(self, alternatives: Iterable[Expr]) -> Expr:
        value = super().either(alternatives)
        return self.special(COMMON, value) if self.table[value][0] == Op.EITHER else value

    def on_binary_expression(self, node: Node, use: int) -> Expr:
        operator = node.child_by_field_name("operator")
        symbol = operator.type if operator else ""
        if symbol in _BRANCHING:
            value = rules.binary(self, node, use)
            return self.library(self.boolean) if symbol in _TESTS else value
        left, right = self.visit(self.child(node, "left")), self.visit(self.child(node, "right"))
        if symbol in _TESTS:
            return self.library(self.boolean)
        return self.special(
            SUM if symbol == "+" and self.adds_to_strings else ARITHMETIC, left, right
        )

    def number(self, node: Node, use: int) -> Expr:
        """The rule for a numeric literal."""
        written = self.text(node).lower()
        if written.startswith(("0x", "0b")):
            return self.library("long" if written.endswith("l") else "int")
        plain = "double" if "." in written or "e" in written else "int"
        return self.library(_SUFFIXES.get(written[-1:], plain))

    def parameter(
        self,
        pattern: Node | None,
        type: Expr = UNKNOWN,
        default: Node | None = None,
        *,
        optional: bool = False,
        collected: str = "",
    ) -> Expr:
        """A name that is also a soft keyword has a child, and is still a name."""
        function = self.scope.function
        index = len(function.parameters) if function else 0
        value = super().parameter(pattern, type, default, optional=optional, collected=collected)
        if function and pattern and pattern.type in self.name_kinds:
            function.parameters[index] = self.text(pattern)
        return value

    def as_value(self, function: Expr, node: Node, since: int) -> Expr:
        """Let the type wanted of a function that is passed choose among its overloads."""
        if (at := self._site_of(function, since)) is not None:
            self.redirect(at, self.result(function, [self.expected(node)], (AS_VALUE,)))
        return function

    def primary_constructor(self, position: int, function: Function) -> None:
        """Keep the parameters in a class's head with the class itself."""
        definition = self.definitions[position]
        definition.parameters = function.parameters
        definition.parameter_types = function.parameter_types
        definition.required = function.required
        definition.flags |= VARIADIC if function.variadic else 0

    def define_anonymous(self, node: Node, body: Node, base_name: str) -> int:
        """Like `define`, for a class that is made where it is written and has no name."""
        outer = self.scope
        position = self.define(node, "class", body, body, name=f"<anonymous {base_name}>")
        self.definitions[position].flags |= LOCAL
        self.rows[position].exported, self.rows[position].doc = False, None
        self.sites.append((node.start_point, self.definition(position), "", CALL, outer.position))
        return position

    def hide_captured(self, position: int) -> None:
        """A field of a local class hides a variable of the function around it."""
        definition = self.definitions[position]
        if definition.flags & LOCAL and self.scope_of(definition.name):
            self.scope.names[definition.name] = self.definition(position)

    def leaves(self, node: Node, use: int) -> Expr:
        """The rule for `throw`, which has no value."""
        self.descend(node)
        return NOTHING
