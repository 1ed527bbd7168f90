"""How well a value fits a parameter, in a language whose types are all declared classes.

Types from outside the project are known by name alone, or by an outline that omits members. So
there are three answers: a positive rank, which is higher for a closer fit; `MISFIT`; and
`UNSURE`.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sourcette.stages.graph.facts import FUNCTIONS, TYPES
from sourcette.stages.graph.resolving.values import (
    CALLABLE,
    EXTERNAL,
    INSTANCE,
    INTERSECTION,
    PARAMETER,
    TUPLE,
    UNION,
    Value,
)

if TYPE_CHECKING:
    from sourcette.stages.graph.resolving.nominal import NominalResolver

MISFIT, UNSURE = -1000, 0
WIDENED = 50
"""The rank of a conversion. Every subtype has a higher one."""
_BOXED, _TOP, _GENERIC, _EXACT = 8, 10, 11, 100


@dataclass(frozen=True)
class BasicTypes:
    """The names that a language's outline gives its simplest types."""

    top: str
    string: str
    array: str
    enum: str
    numbers: Sequence[str]
    """Each converts to all after it."""
    final: Collection[str]
    """Nothing extends these, and the outline has all of their supertypes that matter."""
    boxes: Mapping[str, str]
    """For a primitive type, the class that it converts to and from."""
    generics_fit_exactly: bool = False
    """A parameter of type `T` beats every conversion. Otherwise it is like one of the top type."""


def rank(resolver: "NominalResolver", given: Value, wanted: Value) -> int:
    given, wanted = resolver.expanded(given), resolver.expanded(wanted)
    basic, wanted_name = resolver.basic, resolver.outlined_name(wanted)
    if wanted.kind == PARAMETER:
        return _for_type_parameter(resolver, given, wanted)
    if wanted_name == basic.top:
        if resolver.outlined_name(given) in basic.boxes:
            return 1
        return _EXACT if given.identity == wanted.identity else _TOP
    if given.kind == "nothing":
        return MISFIT if wanted_name in basic.boxes else UNSURE
    if given.kind == "unknown" or wanted.kind in ("unknown", "nothing", UNION):
        return UNSURE
    if given.kind == CALLABLE or given.kind in FUNCTIONS:
        return _of_function(resolver, given, wanted)
    if wanted.kind == INTERSECTION:
        if given.kind == INTERSECTION or wanted.arguments[0].kind in (CALLABLE, TUPLE):
            return rank(resolver, given, wanted.arguments[0])
        return min(rank(resolver, given, each) for each in wanted.arguments)
    if given.kind in (PARAMETER, INTERSECTION):
        return max(rank(resolver, each, wanted) for each in given.arguments)
    if given.kind == TUPLE and wanted.kind == TUPLE:
        return _EXACT if len(given.arguments) == len(wanted.arguments) else MISFIT
    if given.kind in TYPES or (given.kind == EXTERNAL and given.name):
        return _of_instance(resolver, given, wanted)
    return UNSURE


def _for_type_parameter(resolver: "NominalResolver", given: Value, wanted: Value) -> int:
    if given.kind == PARAMETER and given.name == wanted.name:
        return _EXACT
    bound = wanted.arguments[0]
    if resolver.basic.generics_fit_exactly:
        is_known = given.kind not in ("unknown", "nothing", CALLABLE, *FUNCTIONS)
        fit = rank(resolver, given, bound) if bound.kind != "unknown" else int(is_known)
        return _EXACT - 1 if fit > UNSURE else fit
    return _GENERIC if bound.kind == "unknown" else _less(rank(resolver, given, bound))


def _less(rank: int) -> int:
    return rank - 1 if rank > 1 else rank


def _of_function(resolver: "NominalResolver", given: Value, wanted: Value) -> int:
    signature = resolver.signature(wanted)
    if not signature:
        return MISFIT if wanted.kind in TYPES and wanted.kind != "interface" else UNSURE
    if given.kind != CALLABLE:  # Whether it takes a receiver, or has overloads, is not known.
        return WIDENED
    is_implicit = resolver.implicit_parameter and (len(given.arguments), len(signature)) == (1, 2)
    if len(signature) != len(given.arguments) and not is_implicit:
        return MISFIT
    return _EXACT - is_implicit - 2 * (wanted.kind == "interface")


def _of_instance(resolver: "NominalResolver", given: Value, wanted: Value) -> int:
    supertypes = resolver.supertypes(given)
    for distance, each in enumerate(supertypes):
        if (each.identity, each.name) == (wanted.identity, wanted.name):
            pairs = zip(each.arguments, wanted.arguments, strict=False)
            ranks = [_of_type_argument(resolver, *pair) for pair in pairs]
            if MISFIT in ranks:
                return MISFIT
            return _EXACT - 3 * min(distance, 15) - 2 * any(rank < _EXACT - 1 for rank in ranks)
    if given.kind == EXTERNAL and given.role != INSTANCE:
        return UNSURE  # That is the name of a member, and not of its type.
    return _of_unrelated(resolver, given, supertypes, wanted)


def _of_unrelated(
    resolver: "NominalResolver", given: Value, supertypes: list[Value], wanted: Value
) -> int:
    """Rank a type that is not known to be a subtype of the one wanted."""
    basic = resolver.basic
    name, wanted_name = resolver.outlined_name(given), resolver.outlined_name(wanted)
    if name in basic.numbers and wanted_name in basic.numbers:
        steps = basic.numbers.index(wanted_name) - basic.numbers.index(name)
        return WIDENED - steps if steps > 0 else MISFIT
    for primitive, box in basic.boxes.items():
        if name == (box if wanted_name in basic.boxes else primitive):
            other = resolver.outlined(box if name == primitive else primitive)
            converted = _of_instance(resolver, other, wanted)
            return _BOXED - (converted < _EXACT) if converted > 0 else converted
    if wanted.kind == CALLABLE:
        return UNSURE if resolver.signature(given) or given.kind == EXTERNAL else MISFIT
    if wanted.file > 0 or wanted_name in basic.final:
        return UNSURE if any(each.kind == "unknown" for each in supertypes) else MISFIT
    if name in basic.final:
        return MISFIT
    is_open = any(
        each.kind not in TYPES or (each.file < 0 and wanted.kind == EXTERNAL) for each in supertypes
    )
    return UNSURE if is_open else MISFIT


def _of_type_argument(resolver: "NominalResolver", given: Value, wanted: Value) -> int:
    """Variance is not kept, so only a type that fits neither way is a misfit."""
    forwards = rank(resolver, given, wanted)
    if forwards != MISFIT:
        return forwards
    return MISFIT if rank(resolver, wanted, given) == MISFIT else UNSURE
