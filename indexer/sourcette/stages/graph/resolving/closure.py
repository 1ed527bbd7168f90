"""Following a relation, such as "imports", as far as it leads."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

_Item = TypeVar("_Item", bound=Hashable)


def reachable(starts: Iterable[_Item], step: Callable[[_Item], Iterable[_Item]]) -> list[_Item]:
    """Return the starts and all that they lead to, each once and the nearest first.

    >>> reachable([1], lambda number: [number * 2 % 7])
    [1, 2, 4]
    """
    found = list(dict.fromkeys(starts))
    seen = set(found)
    for item in found:
        for each in step(item):
            if each not in seen:
                seen.add(each)
                found.append(each)
    return found
