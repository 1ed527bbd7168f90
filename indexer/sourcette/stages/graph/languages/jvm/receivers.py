"""Kotlin's implicit receivers: what `this` and `it` are inside a lambda.

The function type `A.(B) -> C` is written as an intersection of `(B) -> C` and a tuple that holds
`A`, so that type arguments reach the receiver as they reach everything else.
"""

from collections.abc import Callable, Sequence

from sourcette.stages.graph.resolving.resolver import Resolver
from sourcette.stages.graph.resolving.values import INTERSECTION, NOTHING, TUPLE, UNKNOWN, Value

COMPANION = "Companion"
"""Each class with a companion object has it under this name too."""
FACADE = "facade"
"""The kind of export by which Java finds a Kotlin file's class, such as `UtilKt`."""
RECEIVER, THIS, IT = "receiver", "this", "it"


def _receiver(resolver: Resolver, operands: Sequence[Value]) -> Value:
    """The receiver that a function type gives a lambda. An unknown type is taken to give none."""
    wanted = resolver.expanded(operands[0])
    has_one = wanted.kind == INTERSECTION and wanted.arguments[-1].kind == TUPLE
    return wanted.arguments[-1].arguments[0] if has_one else NOTHING


def _this(resolver: Resolver, receivers: Sequence[Value]) -> Value:
    return next((each for each in receivers if each.kind != "nothing"), UNKNOWN)


def _it(resolver: Resolver, operands: Sequence[Value]) -> Value:
    """A lambda that takes no parameter leaves `it` to the lambda around it."""
    wanted, outer = operands
    signature = resolver.signature(wanted)
    if not signature:
        return UNKNOWN
    return signature[1] if len(signature) > 1 else outer


SPECIALS: dict[str, Callable[[Resolver, Sequence[Value]], Value]] = {
    RECEIVER: _receiver,
    THIS: _this,
    IT: _it,
}
