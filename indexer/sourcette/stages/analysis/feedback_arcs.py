"""Where to cut a cycle: a light set of edges without which no loop is left.

Finding the lightest such *feedback arc set* is NP-hard, so only small graphs get the best one.
For the others, the vertices are put in a row in which few edges point backwards, and those
edges are the answer.
"""

from itertools import pairwise
from typing import Any

import numpy as np

from sourcette.stages.analysis.graphs import Ints, build_graph, seeded

_EXACT_UP_TO = 120
"""Edges."""
_SIFTING_BUDGET = 400_000
"""Edges visited while improving the row, over all rounds."""
_MOST_ROUNDS = 8
_PRUNING_BUDGET = 50_000_000
"""Edges visited while checking which of the backward edges can stay after all."""


def feedback_arcs(count: int, sources: Ints, targets: Ints, weights: list[int]) -> list[int]:
    """Return the places of the edges to remove, in order."""
    graph = build_graph(count, sources, targets, directed=True)
    if len(weights) <= _EXACT_UP_TO:
        with seeded():
            return sorted(graph.feedback_arc_set(weights, method="ip"))
    acyclic = graph.copy()
    acyclic.delete_edges(graph.feedback_arc_set(weights, method="eades"))
    row = _sift(graph, weights, acyclic.topological_sorting())
    places = np.argsort(row)
    backward = np.flatnonzero(places[sources] > places[targets]).tolist()
    return sorted(_prune(graph, sorted(backward, key=lambda edge: -weights[edge])))


def shortest_loop(count: int, sources: Ints, targets: Ints, edge: int) -> list[int]:
    """Return the vertices of a shortest loop that starts with `edge` and ends where it starts."""
    graph = build_graph(count, sources, targets, directed=True)
    source, target = int(sources[edge]), int(targets[edge])
    return [source, *graph.get_shortest_path(target, source)]


def _sift(graph: Any, weights: list[int], row: list[int]) -> list[int]:
    """Improve the row, by moving one vertex at a time to where its backward edges weigh least."""
    rounds = min(_SIFTING_BUDGET // len(weights), _MOST_ROUNDS)
    if not rounds:
        return row
    # For each vertex: its neighbours, and what moving past each one adds to the backward weight.
    crossings: list[list[tuple[int, int]]] = [[] for _ in row]
    for (source, target), weight in zip(graph.get_edgelist(), weights, strict=True):
        crossings[source].append((target, weight))
        crossings[target].append((source, -weight))
    for _ in range(rounds):
        places: dict[int, float] = {vertex: place for place, vertex in enumerate(row)}
        for vertex in row:
            steps = sorted((places[other], change) for other, change in crossings[vertex])
            places[vertex] = _best_place(steps)
        row = sorted(row, key=places.__getitem__)
    return row


def _best_place(steps: list[tuple[float, int]]) -> float:
    """Walk along the row past each neighbour in turn, and return where the cost was lowest."""
    best = steps[0][0] - 0.5
    cost = lowest = 0
    for (place, change), (next_place, _) in pairwise([*steps, (np.inf, 0)]):
        cost += change
        if cost <= lowest and next_place > place:
            lowest, best = cost, place + min(next_place - place, 1) / 2
    return best


def _prune(graph: Any, backward: list[int]) -> list[int]:
    """Put back, in this order, each edge that closes no loop. Return the others."""
    edges = graph.get_edgelist()
    acyclic = graph.copy()
    acyclic.delete_edges(backward)
    affordable = _PRUNING_BUDGET // len(edges)
    needed = []
    for edge in backward[:affordable]:
        source, target = edges[edge]
        if acyclic.distances(target, source)[0][0] < np.inf:
            needed.append(edge)
        else:
            acyclic.add_edge(source, target)
    return needed + backward[affordable:]
