"""How strongly two files belong together."""

from typing import NamedTuple

import numpy as np

from sourcette.stages.analysis.graphs import Floats, Ints, sum_parallel
from sourcette.stages.analysis.network import Network

_LIGHTEST = 0.004
"""Lighter edges change nothing, and in a large tree there are very many."""


class WeightedEdges(NamedTuple):
    """Undirected edges, one item of each array for each."""

    first: Ints
    second: Ints
    weights: Floats

    def within(self, groups: list[Ints], count: int) -> list["WeightedEdges"]:
        """Return the edges inside each group of `count` vertices, numbered by place in it."""
        labels, places = np.full(count, -1), np.zeros(count, dtype=np.int64)
        for label, members in enumerate(groups):
            labels[members], places[members] = label, np.arange(len(members))
        owners = np.where(labels[self.first] == labels[self.second], labels[self.first], -1)
        order = np.argsort(owners, kind="stable")
        _, *parts = np.split(order, np.searchsorted(owners[order], np.arange(len(groups))))
        return [
            WeightedEdges(places[self.first[part]], places[self.second[part]], self.weights[part])
            for part in parts
        ]


def affinities(network: Network) -> WeightedEdges:
    """Weigh the uses so that hubs do not glue everything together.

    An edge weighs less when its files have many other edges: being one of a thousand users of
    a header says little about either file. How often one file names the other does not count,
    so that one more call cannot move a file to another community. Templates and style sheets
    go by their folders alone, as each page's partials would otherwise make a community.
    """
    is_markup = np.array([file.is_markup for file in network.files], dtype=bool)
    counted = ~(is_markup[network.uses.sources] | is_markup[network.uses.targets])
    sources, targets = network.uses.sources[counted], network.uses.targets[counted]
    weights = 1 / np.sqrt((1 + network.fan_out[sources]) * (1 + network.fan_in[targets]))
    first, second, weights = sum_parallel(
        np.minimum(sources, targets), np.maximum(sources, targets), weights
    )
    kept = weights >= _LIGHTEST
    return WeightedEdges(first[kept], second[kept], weights[kept])
