"""The type of a parameter that declares none, from what the function's callers pass."""

from typing import TYPE_CHECKING

from sourcette.stages.graph import keys
from sourcette.stages.graph.facts import FUNCTIONS, TYPES
from sourcette.stages.graph.resolving.calls import parameter_for
from sourcette.stages.graph.resolving.evaluation import Frame
from sourcette.stages.graph.resolving.values import (
    CHOICE,
    IN_BODY,
    UNKNOWN,
    Value,
    alternatives,
    union,
)

if TYPE_CHECKING:
    from sourcette.stages.graph.resolving.resolver import Resolver

_MAX_FILES = 12
"""If more files call something of the name, only the function's own and the first few count."""
_MAX_CALLS = 20
"""In each file."""
_MAX_TYPES = 4


def passed(resolver: "Resolver", function: Value, index: int) -> Value:
    """Return the union of the known arguments. Those that are unknown are taken to be alike."""
    definition = resolver.definition(function)
    name = definition.name
    if name in resolver.constructor_names and function.kind == "method":
        owner = resolver.owner(function)
        name = resolver.definition(owner).name if owner.kind in TYPES else name
    files = [each.file for each in resolver.exported(keys.called_name(name))]
    files.sort(key=lambda file: file != function.file)
    found: dict[Value, None] = {}
    for file in files[:_MAX_FILES]:
        frame = Frame(resolver, resolver.tree.unit(file), resolver.tree.body(file).expressions)
        for expr in resolver.tree.calls_by_name(file).get(name, ())[:_MAX_CALLS]:
            _, keywords, callee, *arguments = frame.table[expr]
            if not _reaches(resolver, frame.content(callee), function):
                continue
            call = frame.call(callee, arguments, keywords)
            for at in range(call.given):
                if parameter_for(definition, call, at) == index:
                    options = alternatives(call.argument(at))
                    found.update(dict.fromkeys(filter(_says_something, options)))
    return union(found) if 0 < len(found) <= _MAX_TYPES else UNKNOWN


def _reaches(resolver: "Resolver", callee: Value, function: Value) -> bool:
    if callee.kind in TYPES and not callee.role:
        callee = resolver.constructor(callee) or UNKNOWN
    return callee.kind in FUNCTIONS and callee.identity == function.identity


def _says_something(value: Value) -> bool:
    return value.kind not in ("unknown", "nothing", CHOICE) and value.role != IN_BODY
