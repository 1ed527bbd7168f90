"""Grouping things that are linked, directly or through others."""

from collections.abc import Iterable


def leaders(links: Iterable[tuple[int, int]]) -> dict[int, int]:
    """Map each end of a link to one member of its group, the same for the whole group.

    This is union-find. igraph would do it too, but takes longer to import than a sync to run.
    """
    above: dict[int, int] = {}

    def leader(item: int) -> int:
        while above.setdefault(item, item) != item:
            above[item] = above[above[item]]
            item = above[item]
        return item

    for first, second in links:
        above[leader(first)] = leader(second)
    return {item: leader(item) for item in above}
