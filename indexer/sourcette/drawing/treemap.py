"""The treemap layout: a rectangle divided into tiles whose areas are in proportion to values.

`lay_out` returns a `Tile` for each item that is large enough to see, and one more that the
remaining items share. It only does the geometry: pages draw the tiles as HTML, and reports as
SVG. The squarify library places them, keeping each as nearly square as it can.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

import squarify

Item = TypeVar("Item")

_SMALLEST_SHARE = 1e-9
"""squarify divides by the room that is left, which rounds to zero for a smaller tile."""


@dataclass(frozen=True)
class Tile(Generic[Item]):
    """One rectangle, measured from the top left corner."""

    items: tuple[Item, ...]
    """One item, or all of those that have no tile of their own."""
    value: float
    left: float
    top: float
    width: float
    height: float


def lay_out(
    items: Iterable[Item],
    value: Callable[[Item], float],
    width: float,
    height: float,
    *,
    limit: int = 500,
    smallest_area: float = 0,
) -> list[Tile[Item]]:
    """Return tiles that fill `width` by `height`, largest first.

    The `limit` largest items get a tile each, if it would cover more than `smallest_area`, and
    the others share one. An item whose value is not positive is left out.

    >>> [(tile.items, tile.width) for tile in lay_out(["a", "bbb"], len, 8, 2)]
    [(('bbb',), 6.0), (('a',), 2.0)]
    """
    ranked = sorted((item for item in items if value(item) > 0), key=value, reverse=True)
    if not ranked or width <= 0 or height <= 0:
        return []
    total = sum(map(value, ranked))
    too_small = total * smallest_area / (width * height)
    groups: list[tuple[Item, ...]] = [(item,) for item in ranked[:limit] if value(item) > too_small]
    if others := ranked[len(groups) :]:
        groups.append(tuple(others))

    def value_of(group: tuple[Item, ...]) -> float:
        return sum(map(value, group))

    groups.sort(key=value_of, reverse=True)
    sizes = [max(value_of(group), total * _SMALLEST_SHARE) for group in groups]
    boxes = squarify.squarify(squarify.normalize_sizes(sizes, width, height), 0, 0, width, height)
    return [
        Tile(group, value_of(group), box["x"], box["y"], box["dx"], box["dy"])
        for group, box in zip(groups, boxes, strict=True)
    ]
