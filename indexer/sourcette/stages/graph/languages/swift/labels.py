"""Argument labels. A call looks up its *full name*: `move(to: a, b)` asks for `move(to:_:)`."""

from collections.abc import Callable, Sequence

from sourcette.stages.graph.expressions import LAST

UNLABELLED = "_"
REQUIRED, DEFAULTED, REPEATED = "r", "d", "v"
"""How many arguments a parameter takes: one, at most one, or any number."""


def full_name(name: str, labels: Sequence[str]) -> str:
    return name + "(" + "".join(f"{label or UNLABELLED}:" for label in labels) + ")"


def split_name(name: str) -> tuple[str, list[str] | None]:
    """Return the plain name, and the labels if it is a full name."""
    plain, bracket, labels = name.partition("(")
    return plain, labels.split(":")[:-1] if bracket else None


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
