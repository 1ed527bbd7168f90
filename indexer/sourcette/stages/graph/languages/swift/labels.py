"""Argument labels. A call looks up its *full name*: `move(to: a, b)` asks for `move(to:_:)`.

An *implicit member* such as `.left` has no type until an overload is chosen, and yet only some
types have it. So it stays with its label: `move(to: .left)` asks for `move(to.left:)`. After
`await`, the name ends in `AWAITED`.
"""

from collections.abc import Callable, Sequence

from sourcette.stages.graph.expressions import LAST
from sourcette.stages.graph.facts import dotted

UNLABELLED = "_"
AWAITED = " awaited"
REQUIRED, DEFAULTED, REPEATED = "r", "d", "v"
"""How many arguments a parameter takes: one, at most one, or any number."""


def full_name(name: str, labels: Sequence[str], members: Sequence[str]) -> str:
    pairs = zip(labels, members, strict=True)
    return name + "(" + "".join(f"{dotted(a or UNLABELLED, b)}:" for a, b in pairs) + ")"


def split_name(name: str) -> tuple[str, list[str] | None]:
    """Return the plain name, and the labels if it is a full name."""
    plain, bracket, _ = name.partition("(")
    return plain, [label for label, _, _ in _arguments(name)] if bracket else None


def implicit_members(name: str) -> list[str]:
    """Return the implicit member that each argument in a full name is, or else ""."""
    return [member for _, _, member in _arguments(name)]


def _arguments(name: str) -> list[tuple[str, str, str]]:
    return [each.partition(".") for each in name.partition("(")[2].split(":")[:-1]]


def match(
    given: Sequence[str], wanted: Sequence[str], needs: str, takes_closure: Callable[[int], bool]
) -> list[int] | None:
    """Return the parameter that takes each argument, or None if the labels do not fit."""
    taken: list[int] = []
    at = 0
    for index, label in enumerate(given):
        if label == UNLABELLED and taken and needs[taken[-1]] == REPEATED:
            taken.append(taken[-1])
            continue
        while at < len(wanted):
            if label == LAST:  # A trailing closure leaves no required parameter without a value.
                enough_left = needs[at + 1 :].count(REQUIRED) < len(given) - index
                if enough_left and takes_closure(at):
                    break
            elif label == wanted[at]:
                break
            if needs[at] == REQUIRED:
                return None
            at += 1
        else:
            return None
        taken.append(at)
        at += 1
    return None if REQUIRED in needs[at:] else taken
