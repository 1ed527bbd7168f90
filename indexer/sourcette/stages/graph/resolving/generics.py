"""Type parameters: replacing them, and finding what they stand for. They are known by name."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from sourcette.stages.graph.expressions import ELEMENT
from sourcette.stages.graph.facts import FUNCTIONS, TYPES
from sourcette.stages.graph.resolving.values import (
    CALLABLE,
    EXTERNAL,
    GUARD,
    INTERSECTION,
    PARAMETER,
    RECORD,
    TUPLE,
    UNION,
    UNKNOWN,
    Value,
    alternatives,
    union,
)

if TYPE_CHECKING:
    from sourcette.stages.graph.resolving.resolver import Resolver

_MAX_DEPTH = 6


def is_generic(value: Value) -> bool:
    """Tell whether a type parameter may be in it."""
    return value.kind in (PARAMETER, RECORD) or any(map(is_generic, value.arguments))


def substitute(value: Value, bindings: Mapping[str, Value], depth: int = 0) -> Value:
    if value.kind == PARAMETER:
        return _trimmed(bindings.get(value.name, value), _MAX_DEPTH - depth)
    if value.kind == RECORD:  # Its members are worked out later, so it takes the bindings along.
        own = {name: substitute(each, bindings, depth + 1) for name, each in value.bindings}
        outer = {name: _trimmed(each, _MAX_DEPTH - depth - 1) for name, each in bindings.items()}
        return value.with_bindings(tuple((outer | own).items()))
    if not value.arguments:
        return value
    arguments = tuple([substitute(each, bindings, depth + 1) for each in value.arguments])
    return union(arguments) if value.kind == UNION else value.with_arguments(arguments)


def _trimmed(value: Value, depth: int) -> Value:
    """Without a limit, a type that is defined by itself could grow for ever."""
    if not value.arguments and not value.bindings:
        return value
    if depth <= 0:
        return UNKNOWN
    value = value.with_arguments(tuple([_trimmed(each, depth - 1) for each in value.arguments]))
    if not value.bindings:
        return value
    return value.with_bindings(tuple([(n, _trimmed(v, depth - 1)) for n, v in value.bindings]))


def unify(
    resolver: "Resolver", declared: Value, actual: Value, found: dict[str, Value], depth: int = 0
) -> None:
    """Add to `found` what the type parameters in `declared` stand for, given an actual value."""
    if actual.kind in ("unknown", "nothing") or depth > _MAX_DEPTH or not is_generic(declared):
        return
    kind, depth = declared.kind, depth + 1
    if kind == PARAMETER:
        found.setdefault(declared.name, actual)
        return
    if kind in (UNION, INTERSECTION):
        # In `T | T[]`, the plain parameter takes only what nothing else has explained.
        for each in sorted(declared.arguments, key=lambda each: each.kind == PARAMETER):
            unify(resolver, each, actual, found, depth)
        return
    if declared.identity != actual.identity:
        if kind == "type" and (meant := resolver.expanded(declared)) != declared:
            unify(resolver, meant, actual, found, depth)
            return
        actual = resolver.expanded(actual)
    if kind in TYPES and (actual.kind == CALLABLE or actual.kind in FUNCTIONS):
        # A lambda stands for the one method of an interface.
        declared = Value(CALLABLE, arguments=resolver.signature(declared))
    if actual.kind == UNION:
        _unify_each(resolver, declared, actual, found, depth)
        return
    for wanted, given in zip(
        declared.arguments, _counterparts(resolver, declared, actual), strict=False
    ):
        unify(resolver, wanted, given, found, depth)


def _unify_each(
    resolver: "Resolver", declared: Value, actual: Value, found: dict[str, Value], depth: int
) -> None:
    options: dict[str, list[Value]] = {}
    for each in alternatives(actual):
        one: dict[str, Value] = {}
        unify(resolver, declared, each, one, depth)
        for name, value in one.items():
            options.setdefault(name, []).append(value)
    for name, values in options.items():
        found.setdefault(name, union(values))


def _counterparts(resolver: "Resolver", declared: Value, actual: Value) -> tuple[Value, ...]:
    """Return the parts of `actual` that match the arguments of `declared`."""
    if declared.kind == CALLABLE:
        return resolver.signature(actual)[:1]
    if declared.kind in (TUPLE, GUARD, EXTERNAL):
        same = (actual.kind, actual.name) == (declared.kind, declared.name)
        return actual.arguments if same else ()
    if declared.kind not in TYPES:
        return ()
    for each in resolver.supertypes(actual) if actual.kind in TYPES else ():
        if each.identity == declared.identity:
            return each.arguments
    if declared.file < 0 and len(declared.arguments) == 1:  # One container for another.
        return (resolver.part(actual, ELEMENT),)
    return ()
