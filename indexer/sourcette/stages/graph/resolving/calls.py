"""Calls: which overload they mean, what they return, and what they expect of an argument."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from sourcette.stages.graph.expressions import LAST, SELF
from sourcette.stages.graph.facts import EXTENSION, FUNCTIONS, TYPES, VARIADIC, Definition
from sourcette.stages.graph.resolving.generics import is_generic, substitute, unify
from sourcette.stages.graph.resolving.values import (
    CALLABLE,
    EXTERNAL,
    PARAMETER,
    UNION,
    UNKNOWN,
    Value,
    union,
)

if TYPE_CHECKING:
    from sourcette.stages.graph.resolving.resolver import Resolver


class Call(NamedTuple):
    """What a call gives its callee. Arguments are worked out only if they matter."""

    receiver: Value | None
    given: int
    """The number of arguments."""
    argument: Callable[[int], Value]
    keywords: Sequence[str] = ()
    file: int = 0
    """Where it is written."""
    implicit: tuple[int, Sequence[Value]] | None = None
    """For a plain name that has implicit receivers: its scope, and all of them."""


def result(resolver: "Resolver", callee: Value, call: Call) -> Value:
    callee = resolver.content(callee)
    if callee.role:
        callee = resolver.expanded(callee)
    kind = callee.kind
    if kind in FUNCTIONS:
        callee = chosen(resolver, callee, call)
        declared = resolver.type_of(callee.file, callee.position)
        if not is_generic(declared):
            return declared
        return substitute(declared, _bindings(resolver, callee, call))
    if kind in TYPES and not callee.role:
        return construct(resolver, callee, call)
    if kind == UNION:
        return union([result(resolver, each, call) for each in callee.arguments])
    if kind == CALLABLE:
        returned, *parameters = callee.arguments
        found: dict[str, Value] = {}
        for index, parameter in enumerate(parameters[: call.given] if is_generic(returned) else ()):
            unify(resolver, parameter, call.argument(index), found)
        return substitute(returned, found)
    if kind == EXTERNAL:
        return resolver.external_result(callee, call)
    if kind in ("unknown", "nothing"):
        return callee.bare()
    method = resolver.call_operator(callee)
    return result(resolver, method, call._replace(receiver=callee)) if method else UNKNOWN


def construct(resolver: "Resolver", type: Value, call: Call) -> Value:
    """Return a new instance, whose type arguments its constructor's arguments may give."""
    instance = resolver.instance(type)
    if type.kind not in TYPES or type.arguments or not call.given:
        return instance
    names = resolver.definition(type).type_parameters
    if not names or not (constructor := resolver.constructor(type)):
        return instance
    constructor = chosen(resolver, constructor, call)
    found = _bindings(resolver, constructor.with_bindings(()), call._replace(receiver=None))
    return instance.with_arguments(tuple([found.get(name, UNKNOWN) for name in names]))


def expected(resolver: "Resolver", callee: Value, call: Call, index: int) -> Value:
    """Return the type wanted for an argument. Only the arguments before it need be known."""
    callee = resolver.content(callee)
    if callee.kind in TYPES and not callee.role:
        generic = resolver.instance(callee)
        callee = resolver.constructor(generic) or UNKNOWN
    if callee.kind not in FUNCTIONS:
        parameters = resolver.signature(callee)[1:]
        return parameters[index] if index < len(parameters) else UNKNOWN
    callee = chosen(resolver, callee, call)
    position = parameter_for(resolver.definition(callee), call, index)
    if position is None:
        return UNKNOWN
    declared = resolver.parameter_types(callee.file, callee.position)[position]
    if not is_generic(declared):
        return declared
    return substitute(declared, _bindings(resolver, callee, call))


def parameter_for(definition: Definition, call: Call, index: int) -> int | None:
    """Return the position of the parameter that takes an argument."""
    if index < len(call.keywords) and (keyword := call.keywords[index]):
        if keyword == LAST and definition.parameters:
            return len(definition.parameters) - 1
        return definition.parameters.index(keyword) if keyword in definition.parameters else None
    if index < len(definition.parameters):
        return index
    return len(definition.parameters) - 1 if definition.flags & VARIADIC else None


def _bindings(resolver: "Resolver", function: Value, call: Call) -> dict[str, Value]:
    """Return what each type parameter stands for in one call."""
    definition = resolver.definition(function)
    found = {n: v for n, v in function.bindings if n not in definition.type_parameters}
    found.update(zip(definition.type_parameters, function.arguments, strict=False))
    if call.receiver is not None:
        found[SELF] = resolver.instance(call.receiver)
        if definition.receiver:
            declared = resolver.evaluate(function.file, definition.receiver)
            unify(resolver, declared, call.receiver, found)
    types = resolver.parameter_types(function.file, function.position)
    for index in range(call.given):
        position = parameter_for(definition, call, index)
        if position is not None and _has_unbound(types[position], found):
            unify(resolver, types[position], call.argument(index), found)
    for name in definition.type_parameters:
        if name not in found:
            everything = (resolver.type_of(function.file, function.position), *types)
            found[name] = substitute(_bound_of(name, everything), found)
    return found


def _has_unbound(value: Value, found: dict[str, Value]) -> bool:
    if value.kind == PARAMETER:
        return value.name not in found
    return any(_has_unbound(each, found) for each in value.arguments)


def _bound_of(name: str, values: Sequence[Value]) -> Value:
    """A type parameter that no argument settles stands for its bound."""
    for value in values:
        if value.kind == PARAMETER and value.name == name:
            return value.arguments[0]
        if (bound := _bound_of(name, value.arguments)) != UNKNOWN:
            return bound
    return UNKNOWN


def chosen(resolver: "Resolver", function: Value, call: Call) -> Value:
    """Return the overload that gives a call its types."""
    best = resolver.best_overloads(function, call)
    return best[0] if best else function


def likeliest(resolver: "Resolver", function: Value, call: Call) -> Value:
    """Return the overload that fits a call best, by the number and types of its arguments."""
    if not resolver.has_overloads and function.file > 0:
        return function
    candidates = resolver.overloads(function.with_arguments(()), call.receiver)
    if len(candidates) <= 1:
        return function
    fitting = [each for each in candidates if _takes(resolver.definition(each), call)]
    if len(fitting) > 1:
        fitting = [max(fitting, key=lambda each: _fit(resolver, each, call))]
    return fitting[0].with_arguments(function.arguments) if fitting else function


def _takes(definition: Definition, call: Call) -> bool:
    count = call.given
    if definition.flags & EXTENSION and (call.receiver is None or not call.receiver.role):
        count -= call.receiver is not None and call.receiver.kind in TYPES  # Called as static.
    if count < definition.required:
        return False
    if not all(keyword in definition.parameters for keyword in call.keywords if keyword):
        return False
    return count <= len(definition.parameters) or bool(definition.flags & VARIADIC)


def _fit(resolver: "Resolver", function: Value, call: Call) -> tuple[int, bool]:
    definition = resolver.definition(function)
    types, score = resolver.parameter_types(function.file, function.position), 0
    for index in range(call.given):
        if (position := parameter_for(definition, call, index)) is not None:
            score += resolver.suitability(call.argument(index), types[position])
    return score, not definition.flags & VARIADIC
