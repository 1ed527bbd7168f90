"""Merging groups of files until there is a readable number of them."""

import heapq
import math
from collections import Counter, defaultdict

import numpy as np

from sourcette.stages.analysis.communities.affinity import WeightedEdges
from sourcette.stages.analysis.folders import ROOT, lineage, tally_below
from sourcette.stages.analysis.graphs import Ints, sum_parallel

_NEIGHBOUR_BONUS = 10.0
"""How much more an edge counts for each further folder that two groups have in common."""
_PROMINENCE_BY_DEPTH = {0: 16, 1: 16, 2: 2}


def merge_small(
    folders: list[str], labels: Ints, edges: WeightedEdges, most: int, smallest: int
) -> Ints:
    """Merge the least group into its closest, while it is too small or they are too many."""
    groups = _Groups(folders, labels, edges)

    def entry(label: int) -> tuple[bool, int, int, int]:
        size = groups.sizes[label]
        return size >= smallest or groups.stands_apart(label), groups.prominence(label), label, size

    queue = sorted(map(entry, groups.sizes))
    renamed = np.arange(labels.max() + 1)
    while len(groups.sizes) > 1:
        large_enough, _, label, size = heapq.heappop(queue)
        if groups.sizes.get(label) != size:
            continue
        if large_enough and len(groups.sizes) <= most:
            break
        partner = groups.closest(label)
        groups.merge(label, partner)
        renamed[renamed == label] = partner
        heapq.heappush(queue, entry(partner))
    return renamed[labels]


class _Groups:
    """The size, folders and edges of each group, kept up to date through the merges."""

    def __init__(self, folders: list[str], labels: Ints, edges: WeightedEdges) -> None:
        self._groups_below = tally_below(zip(folders, labels.tolist(), strict=True))
        self.sizes = self._groups_below[ROOT]
        self._folders: dict[int, set[str]] = defaultdict(set)
        for folder, groups in self._groups_below.items():
            for label in groups:
                self._folders[label].add(folder)
        self._links: dict[int, dict[int, float]] = defaultdict(lambda: defaultdict(float))
        between = sum_parallel(labels[edges.first], labels[edges.second], edges.weights)
        for first, second, weight in zip(*(part.tolist() for part in between), strict=True):
            if first != second:
                self._links[first][second] += weight
                self._links[second][first] += weight

    def prominence(self, label: int) -> int:
        """Return a group's size, marked up if it is a top folder and marked down if it is deep."""
        depth = len(lineage(self._home(label))) - 1
        return self.sizes[label] * _PROMINENCE_BY_DEPTH.get(depth, 1)

    def stands_apart(self, label: int) -> bool:
        """Tell whether these are loose files at the root, which no group is closer to."""
        return not self._links[label] and self._home(label) == ROOT

    def closest(self, label: int) -> int:
        """Return the group with the strongest edges for its size, or else the nearest by folder."""
        home = lineage(self._home(label))

        def attraction(other: int) -> float:
            shared = sum(self._groups_below[f][other] for f in home) / self.sizes[other]
            return (
                self._links[label][other]
                * math.pow(_NEIGHBOUR_BONUS, shared)
                / math.sqrt(self.sizes[other])
            )

        if self._links[label]:
            return max(self._links[label], key=attraction)
        groups = next(self._groups_below[f] for f in home if len(self._groups_below[f]) > 1)
        return next(other for other, _ in groups.most_common(2) if other != label)

    def _home(self, label: int) -> str:
        """Return the deepest folder that holds most of the group."""
        size = self.sizes[label]
        held = (f for f in self._folders[label] if 2 * self._groups_below[f][label] > size)
        return max(held, key=lambda folder: len(lineage(folder)))

    def merge(self, label: int, partner: int) -> None:
        for folder in self._folders.pop(label):
            groups: Counter[int] = self._groups_below[folder]
            groups[partner] += groups.pop(label)
            self._folders[partner].add(folder)
        for other, weight in self._links.pop(label).items():
            del self._links[other][label]
            if other != partner:
                self._links[other][partner] += weight
                self._links[partner][other] += weight
