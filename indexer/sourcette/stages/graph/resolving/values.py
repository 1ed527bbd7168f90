"""What an expression comes to.

A `Value` whose kind is a definition's kind stands for that definition. A type's value with the
role `INSTANCE` stands for any value of the type. The other kinds are listed below.
"""

from collections.abc import Iterable, Sequence
from typing import Final, NamedTuple

from sourcette.stages.graph.facts import FILE, NAMESPACE

INSTANCE: Final = "instance"
SUPER: Final = "super"
MODULE: Final = "module"
"""The role of what an import takes from outside the project."""

EXTERNAL: Final = "external"
"""Something outside the project, known by its name and its type arguments."""
UNION: Final = "union"
INTERSECTION: Final = "intersection"
TUPLE: Final = "tuple"
CALLABLE: Final = "callable"
"""A function type. Its arguments are the result, then the parameters."""
RECORD: Final = "record"
"""Its position is a row of the file's expressions: the body's if its role is `IN_BODY`."""
IN_BODY: Final = "body"
PARAMETER: Final = "parameter"
"""A type parameter. Its one argument is its bound."""
PROJECTION: Final = "projection"
GUARD: Final = "guard"
HELD: Final = "held"
"""A member that is no definition, as of a tuple. Its one argument is what it holds."""
CHOICE: Final = "choice"
"""A name that may mean several definitions. Its arguments are the candidates."""
DOUBTED: Final = "doubted"
"""The role of a `CHOICE` that may also mean none of its candidates."""
CALLED_BY_NAME: Final = "called by name"
"""As the name of a function's value: it runs though no brackets follow, so this use is a call."""

_MAX_ALTERNATIVES = 40
_new = tuple.__new__
"""Several times quicker than `_replace`."""


class Value(NamedTuple):
    kind: str
    file: int = 0
    """Negative for a language's library."""
    position: int = FILE
    node: int = 0
    name: str = ""
    """Of a namespace, a type parameter or something external."""
    role: str = ""
    arguments: tuple["Value", ...] = ()
    bindings: "Bindings" = ()
    """For a member of a generic type: what the type's parameters stand for."""

    @property
    def identity(self) -> tuple[str, int, int]:
        """Its kind, file and position, which all values of one definition share."""
        return self[:3]

    def with_role(self, role: str) -> "Value":
        return _new(Value, (*self[:5], role, self.arguments, self.bindings))

    def with_arguments(self, arguments: tuple["Value", ...]) -> "Value":
        return _new(Value, (*self[:6], arguments, self.bindings))

    def with_bindings(self, bindings: "Bindings") -> "Value":
        return _new(Value, (*self[:7], bindings))

    def bare(self) -> "Value":
        """Return the definition itself, without a role or type arguments."""
        if not (self.role or self.arguments or self.bindings):
            return self
        return _new(Value, (*self[:5], "", (), ()))


Bindings = tuple[tuple[str, Value], ...]

UNKNOWN: Final = Value("unknown")
"""A value that could be anything. As a receiver it gives possible references."""
UNBOUND: Final = Value("unknown", role="unbound")
"""A name that was looked for in a scope or module, and not found there."""
NOTHING: Final = Value("nothing")
"""Null. It is also what a value that depends on itself adds to a union."""


def space(name: str, file: int = 0) -> Value:
    """Return a namespace. `file` is the one that asks, to choose between equal names."""
    return Value(NAMESPACE, file, name=name)


def external(name: str, role: str = "") -> Value:
    return Value(EXTERNAL, name=name, role=role)


def held(value: Value) -> Value:
    return Value(HELD, arguments=(value,))


def one_of(candidates: Sequence[Value]) -> Value:
    """Return what a name means that is sure to be one of these, of which there are some."""
    return candidates[0] if len(candidates) == 1 else Value(CHOICE, arguments=tuple(candidates))


def doubted(candidates: Iterable[Value]) -> Value:
    """Return what a name means that may be one of these, or something else."""
    return Value(CHOICE, role=DOUBTED, arguments=tuple(candidates))


def has_own_type(value: Value) -> bool:
    """Tell whether one of the project's types may be in a value."""
    is_own = value.file > 0 and value.kind != NAMESPACE
    return is_own or value.kind == PARAMETER or any(map(has_own_type, value.arguments))


def union(values: Iterable[Value]) -> Value:
    distinct: dict[Value, None] = {}
    for value in values:
        if value.kind == UNION:
            distinct.update(dict.fromkeys(value.arguments))
        elif value.kind != "nothing":
            distinct[value] = None
    if len(distinct) <= 1:
        return next(iter(distinct), NOTHING)
    return (
        Value(UNION, arguments=tuple(distinct)) if len(distinct) <= _MAX_ALTERNATIVES else UNKNOWN
    )


def alternatives(value: Value) -> tuple[Value, ...]:
    return value.arguments if value.kind == UNION else (value,)
