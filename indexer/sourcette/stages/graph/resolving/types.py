"""The part of a resolver that knows types: what definitions hold, aliases, and supertypes."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from sourcette.stages.graph.facts import (
    FUNCTIONS,
    PROPERTY,
    TYPES,
    VARIABLES,
)
from sourcette.stages.graph.resolving.generics import substitute
from sourcette.stages.graph.resolving.names import Names, remembered
from sourcette.stages.graph.resolving.values import (
    CHOICE,
    DOUBTED,
    EXTERNAL,
    HELD,
    INSTANCE,
    INTERSECTION,
    NOTHING,
    PROJECTION,
    UNION,
    UNKNOWN,
    Bindings,
    Value,
    alternatives,
    union,
)

_MAX_EXPANSIONS = 8


class Types(Names):
    outside_methods: ClassVar[bool] = False
    """Methods can be written outside their type."""

    @abstractmethod
    def part(self, whole: Value, name: str) -> Value: ...

    # What definitions hold and give

    def content(self, value: Value) -> Value:
        """Return what a variable, field or property holds. Anything else is itself."""
        kind = value.kind
        if kind in VARIABLES or (kind == "method" and self.definition(value).flags & PROPERTY):
            type = self.type_of(value.file, value.position)
            return substitute(type, dict(value.bindings)) if value.bindings else type
        if kind == HELD:
            return value.arguments[0]
        if value.role == DOUBTED:
            return UNKNOWN
        if kind == CHOICE:
            return union([self.content(each) for each in value.arguments])
        return value

    @remembered(NOTHING)
    def type_of(self, file: int, position: int) -> Value:
        """Return what a variable holds, a function returns or an alias stands for."""
        return self.content(self.evaluate(file, self.tree.unit(file).definitions[position].type))

    def instance(self, type: Value) -> Value:
        """Return a value of a type. What is no type stays as it is."""
        if type.kind in TYPES or type.kind == EXTERNAL:
            return type if type.role == INSTANCE else type.with_role(INSTANCE)
        if type.kind == UNION:
            return union([self.instance(each) for each in type.arguments])
        return UNKNOWN if type.kind in FUNCTIONS or type.kind == "unknown" else type

    def expanded(self, value: Value) -> Value:
        """Return what an alias or a projection stands for, also inside a union."""
        if value.kind in ("type", PROJECTION, UNION, INTERSECTION):
            return self._expanded(value, _MAX_EXPANSIONS)
        return value

    @remembered(UNKNOWN)
    def _expanded(self, value: Value, left: int) -> Value:
        if value.kind in (UNION, INTERSECTION):
            parts = tuple([self._expanded(each, left) for each in value.arguments])
            return union(parts) if value.kind == UNION else value.with_arguments(parts)
        if value.kind == PROJECTION:
            meant = self.projected(value.arguments[0], value.name)
        elif value.kind == "type" and self.definition(value).type:
            meant = self.type_of(value.file, value.position)
            meant = substitute(meant, dict(self.type_arguments(value)))
        else:
            return value
        return self._expanded(meant, left - 1) if left else UNKNOWN

    def projected(self, type: Value, name: str) -> Value:
        return self.part(type, name)

    def type_arguments(self, type: Value) -> Bindings:
        if not type.arguments:
            return ()
        names = self.definition(type).type_parameters
        arguments = (*type.arguments, *[UNKNOWN] * len(names))
        return tuple(zip(names, arguments, strict=False))

    def narrowed(self, value: Value, type: Value) -> Value:
        """Return a value that has passed a test for a type."""
        if type.kind in TYPES and not type.arguments:  # It may be known more exactly already.
            fitting = [each for each in alternatives(value) if self.is_subtype(each, type)]
            return union(fitting) if fitting else type
        return type

    # Supertypes

    def bases(self, type: Value) -> list[Value]:
        """Return the supertypes that one definition of a type names, with their arguments."""
        found = []
        for expr in self.definition(type).bases:
            base = self.evaluate(type.file, expr)
            base = base if self.outside_methods else self.expanded(base)
            for each in base.arguments if base.kind == INTERSECTION else (base,):
                if each.identity != type.identity:
                    found.append(each)
        return found

    def inherited(self, type: Value) -> list[Value]:
        """Return the direct supertypes, wherever they are named."""
        return self.bases(type)

    @remembered(())
    def lineage(self, type: Value) -> Sequence[Value]:
        """Return a type's supertypes, each before all of its own. `type` must be bare."""
        direct = self.inherited(type) if type.file > 0 else Types.bases(self, type)
        order = [each for base in direct for each in self.supertypes(base)]
        last = {(each.identity, each.name): each for each in reversed(order)}
        return [each for each in reversed(last.values()) if each.identity != type.identity]

    def supertypes(self, value: Value) -> list[Value]:
        """Return a value and its supertypes, with the type arguments that it gives them."""
        if value.kind not in TYPES:
            return [value]
        lineage = self.lineage(value.bare())
        if not value.arguments or not lineage:
            return [value, *lineage]
        bindings = dict(self.type_arguments(value))
        return [value, *[substitute(each, bindings) for each in lineage]]

    def is_subtype(self, value: Value, type: Value) -> bool:
        same = type.identity, type.name
        return any((each.identity, each.name) == same for each in self.supertypes(value))
