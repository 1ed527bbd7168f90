"""The few forms to which the code of every language is reduced before routes are looked for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from sourcette.stages.graph.routes.facts import UNSETTLED


@dataclass
class Literal:
    """A string, a symbol or an atom."""

    text: str
    is_symbol: bool = False


@dataclass
class Sum:
    """`a + b`, or a string with interpolations."""

    terms: Sequence[Expr]


@dataclass
class Name:
    name: str
    line: int
    col: int
    owner: Expr | None = None
    """What stands before the dot."""

    @property
    def dotted(self) -> str:
        """As it is written, from after the last part that is no name."""
        return f"{self.owner.dotted}.{self.name}" if isinstance(self.owner, Name) else self.name


@dataclass
class Items:
    """A list, an object, or the arguments of a call."""

    values: list[Expr] = field(default_factory=list)
    pairs: list[tuple[Expr, Expr]] = field(default_factory=list)

    def keyword(self, key: str) -> Expr | None:
        """Return the value of a key, here or in an object that is among the values."""
        found = (value for each, value in self.pairs if spelling(each) == key)
        inner = (each.keyword(key) for each in self.values if isinstance(each, Items))
        return next(found, None) or next(filter(None, inner), None)

    @property
    def block(self) -> Sequence[Expr]:
        """The body of the function among the values."""
        return next((each.body for each in self.values if isinstance(each, Function)), ())


@dataclass
class Call:
    """Also `new`, a macro, a decorator and an annotation. A block is the last argument."""

    callee: Expr
    arguments: Items

    @property
    def name(self) -> str:
        return self.callee.name if isinstance(self.callee, Name) else ""


@dataclass
class Variable:
    name: str
    type: str = ""
    is_receiver: bool = False


@dataclass
class Function:
    name: Name | None
    parameters: Sequence[Variable]
    body: Sequence[Expr]
    annotations: list[Call] = field(default_factory=list)
    modifiers: str = ""


@dataclass
class Class:
    """Also an interface or a module."""

    name: Name | None
    bases: Sequence[str]
    body: Sequence[Expr]
    annotations: list[Call] = field(default_factory=list)
    modifiers: str = ""


@dataclass
class Assignment:
    target: Expr
    value: Expr


@dataclass
class Return:
    value: Expr


@dataclass
class Loop:
    target: Expr
    """A name, or the `Items` into which each element is taken apart."""
    elements: Expr
    body: Sequence[Expr]


@dataclass
class Block:
    """Anything else, such as a condition, with what it holds."""

    parts: Sequence[Expr] = ()


Expr = Literal | Sum | Name | Items | Call | Function | Class | Assignment | Return | Loop | Block


def substituted(code: Any, variable: str, value: Expr) -> Any:
    """Return a copy of an expression, or of a list of them, with a value for a variable."""
    if isinstance(code, Name) and code.dotted == variable:
        return value
    if isinstance(code, list | tuple):
        return [substituted(each, variable, value) for each in code]
    if isinstance(code, Expr):
        return type(code)(*substituted(list(vars(code).values()), variable, value))
    return code


def plain_text(expr: Expr | None) -> str:
    """Return a string as far as it is written out."""
    if isinstance(expr, Sum):
        return "".join(map(plain_text, expr.terms))
    return expr.text if isinstance(expr, Literal) else UNSETTLED


def spelling(expr: Expr | None) -> str:
    """Return the text of a literal or the last part of a name, and else nothing."""
    if isinstance(expr, Literal):
        return expr.text
    return expr.name if isinstance(expr, Name) else ""


def elements(expr: Expr | None) -> Sequence[Expr]:
    """Return the values of a list, or the one value that stands in place of a list."""
    if isinstance(expr, Items):
        return expr.values
    return [] if expr is None else [expr]
