"""Choosing among overloads as a compiler does, and saying so where the known types cannot."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from sourcette.stages.graph.expressions import ELEMENT
from sourcette.stages.graph.facts import EXTENSION, TYPES, VARIADIC
from sourcette.stages.graph.resolving.calls import Call, parameter_for
from sourcette.stages.graph.resolving.conversions import MISFIT, UNSURE, WIDENED
from sourcette.stages.graph.resolving.generics import substitute
from sourcette.stages.graph.resolving.values import PARAMETER, UNKNOWN, Value

if TYPE_CHECKING:
    from sourcette.stages.graph.resolving.nominal import NominalResolver


class _Fit(NamedTuple):
    function: Value
    wanted: Sequence[Value]
    """The parameter's type for each argument, with an extension's receiver first."""
    ranks: Sequence[int]
    penalty: tuple[bool, int, bool]
    """Whether it collects arguments, how many defaults it leaves, and whether it is generic."""


def takes(resolver: "NominalResolver", function: Value, call: Call) -> bool:
    """Tell whether the number and the keywords of the arguments suit a function."""
    definition = resolver.definition(function)
    if call.given < definition.required:
        return False
    is_explicit = function.arguments and function.file > 0 and definition.kind not in TYPES
    if is_explicit and len(function.arguments) != len(definition.type_parameters):
        return False
    if call.given > len(definition.parameters) and not definition.flags & VARIADIC:
        return False
    return all(parameter_for(definition, call, at) is not None for at in range(call.given))


def most_specific(
    resolver: "NominalResolver", candidates: Sequence[Value], call: Call
) -> list[Value]:
    """Return those that may take the call, less each that is sure to lose to another.

    Of equals the first wins, so an override must come before what it overrides.
    """
    fits = [fit for each in candidates if (fit := _fit(resolver, each, call))]
    best: list[_Fit] = []
    for fit in fits:
        if not any(_beats(resolver, each, fit) for each in best):
            best = [each for each in best if not _beats(resolver, fit, each)] + [fit]
    return [each.function for each in best]


def _fit(resolver: "NominalResolver", function: Value, call: Call) -> _Fit | None:
    call = resolver.as_called(function, call)
    if not takes(resolver, function, call):
        return None
    definition = resolver.definition(function)
    declared = resolver.parameter_types(function.file, function.position)
    bindings = {n: v for n, v in function.bindings if n not in definition.type_parameters}
    bindings.update(zip(definition.type_parameters, function.arguments, strict=False))
    is_variadic = collects = bool(definition.flags & VARIADIC)
    wanted, ranks = [], []
    if definition.flags & EXTENSION:
        wanted.append(resolver.extended(function))
        ranks.append(resolver.suitability(call.receiver or UNKNOWN, wanted[0]))
    for index in range(call.given):
        position = parameter_for(definition, call, index) or 0
        given, type = call.argument(index), substitute(declared[position], bindings)
        is_last = position == len(declared) - 1 and call.given == len(declared)
        if is_variadic and is_last and resolver.outlined_name(given) == resolver.basic.array:
            given, collects = resolver.part(given, ELEMENT), False
        wanted.append(type)
        ranks.append(resolver.suitability(given, type))
    if MISFIT in ranks:
        return None
    penalty = collects, max(0, len(declared) - call.given), bool(definition.type_parameters)
    return _Fit(function, wanted, ranks, penalty)


def _beats(resolver: "NominalResolver", one: _Fit, other: _Fit) -> bool:
    """Tell whether a compiler takes `one` whenever it could take `other`."""
    is_better = False
    for mine, theirs, my_type, their_type in zip(
        one.ranks[::-1], other.ranks[::-1], one.wanted[::-1], other.wanted[::-1], strict=False
    ):
        if _erased(resolver, my_type) == _erased(resolver, their_type) and mine == theirs:
            continue
        if mine == UNSURE or (theirs == UNSURE and mine <= WIDENED):
            return False
        if mine < theirs and one.penalty[0] >= other.penalty[0]:
            return False
        if mine == theirs and _erased(resolver, my_type) != _erased(resolver, their_type):
            return False
        is_better = is_better or mine > theirs
    if one.penalty[0] != other.penalty[0]:
        return other.penalty[0]
    if is_better or one.penalty != other.penalty:
        return is_better or one.penalty < other.penalty
    # Two in one type differ in something that is not kept, such as `out`.
    mine_is, theirs_is = one.function, other.function
    parents = [resolver.definition(each).parent for each in (mine_is, theirs_is)]
    return mine_is.file < 0 or (mine_is.file, parents[0]) != (theirs_is.file, parents[1])


def _erased(resolver: "NominalResolver", type: Value) -> tuple[object, ...]:
    type = resolver.expanded(type)
    return (PARAMETER,) if type.kind == PARAMETER else (*type.identity, type.name)
