"""How strongly two files belong together."""

from typing import NamedTuple

import numpy as np

from sourcette.stages.analysis.graphs import Floats, Ints, sum_parallel, totals
from sourcette.stages.analysis.network import Network

_WEAKEST = 0.004


class Ties(NamedTuple):
    """Undirected weighted edges."""

    first: Ints
    second: Ints
    weights: Floats

    def within(self, groups: list[Ints], count: int) -> list["Ties"]:
        """Return the ties inside each group of `count` vertices, numbered by place in it."""
        labels, places = np.full(count, -1), np.zeros(count, dtype=np.int64)
        for label, members in enumerate(groups):
            labels[members], places[members] = label, np.arange(len(members))
        owners = np.where(labels[self.first] == labels[self.second], labels[self.first], -1)
        order = np.argsort(owners, kind="stable")
        parts = np.split(order, np.searchsorted(owners[order], np.arange(len(groups))))[1:]
        return [Ties(places[self.first[p]], places[self.second[p]], self.weights[p]) for p in parts]


def file_ties(network: Network) -> Ties:
    """Weigh imports, calls and inheritance so that hubs do not glue everything together.

    An edge is divided by the geometric mean of what leaves its source and what reaches its
    target: being one of a thousand users of a header says little about either file.
    """
    imports, count = network.imports, len(network.files)
    users, used, times = network.uses
    sources, targets, weights = sum_parallel(
        np.concatenate([imports.sources, users]),
        np.concatenate([imports.targets, used]),
        np.concatenate([network.import_shares, times / (times + 2)]),
    )
    leaving, reaching = totals(sources, weights, count), totals(targets, weights, count)
    weights = weights / np.sqrt((1 + leaving[sources]) * (1 + reaching[targets]))
    first, second, weights = sum_parallel(
        np.minimum(sources, targets), np.maximum(sources, targets), weights
    )
    felt = weights >= _WEAKEST
    return Ties(first[felt], second[felt], weights[felt])
