"""Import cycles, and few imports whose removal breaks each."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sourcette.stages.analysis.graphs import Ints, build_graph, seeded, strong_components

_EXACT_UP_TO = 120
"""Edges in a cycle. Finding the fewest is NP-hard, so larger cycles get a heuristic."""
_PRUNING_BUDGET = 50_000_000
"""Edges visited while checking which of the heuristic's breaks can stay after all."""


@dataclass(frozen=True)
class Cycle:
    """Vertices that all reach one another."""

    members: list[int]
    example: list[int]
    """One short loop, ending where it starts."""
    breaks: list[int]
    """Places in the list of edges."""


def find_cycles(count: int, sources: Ints, targets: Ints) -> list[Cycle]:
    """Return the strong components with more than one vertex, largest first."""
    components = strong_components(count, sources, targets)
    inside = np.flatnonzero(components[sources] == components[targets])
    if not len(inside):
        return []
    inside = inside[np.argsort(components[sources[inside]], kind="stable")]
    cycles = []
    for edges in np.split(inside, np.flatnonzero(np.diff(components[sources[inside]])) + 1):
        members = np.unique(sources[edges])
        ends = np.searchsorted(members, [sources[edges], targets[edges]])
        graph = build_graph(len(members), ends[0], ends[1], directed=True)
        breaks = sorted(_breaks(graph))
        source, target = ends[:, breaks[0]].tolist()
        example = [source, *graph.get_shortest_path(target, source)]
        cycles.append(Cycle(members.tolist(), members[example].tolist(), edges[breaks].tolist()))
    return sorted(cycles, key=lambda cycle: (-len(cycle.members), cycle.members[0]))


def _breaks(graph: Any) -> list[int]:
    if graph.ecount() <= _EXACT_UP_TO:
        with seeded():
            return list(graph.feedback_arc_set(method="ip"))
    edges = graph.get_edgelist()
    acyclic = graph.copy()
    acyclic.delete_edges(graph.feedback_arc_set(method="eades"))
    places = _sift(graph, acyclic.topological_sorting())
    backward = [edge for edge, (a, b) in enumerate(edges) if places[a] > places[b]]
    acyclic = graph.copy()
    acyclic.delete_edges(backward)
    checked = _PRUNING_BUDGET // len(edges)
    needed = []
    for edge in backward[:checked]:
        source, target = edges[edge]
        if acyclic.distances(target, source)[0][0] < np.inf:
            needed.append(edge)
        else:
            acyclic.add_edge(source, target)
    return needed + backward[checked:]


def _sift(graph: Any, order: list[int]) -> list[float]:
    """Move each vertex to where fewest of its edges point backwards, and return the places."""
    places = [0.0] * len(order)
    before, after = graph.get_adjlist("in"), graph.get_adjlist("out")
    for _ in range(8):
        for place, vertex in enumerate(order):
            places[vertex] = place
        for vertex in order:
            steps = sorted(
                [(places[other], -1) for other in before[vertex]]
                + [(places[other], 1) for other in after[vertex]]
            )
            cost, lowest, best = 0, 0, steps[0][0] - 0.5
            for (spot, change), (end, _) in zip(steps, [*steps[1:], (len(order), 0)], strict=True):
                cost += change
                if cost <= lowest and end > spot:
                    lowest, best = cost, spot + min(end - spot, 1) / 2
            places[vertex] = best
        order = sorted(order, key=places.__getitem__)
    for place, vertex in enumerate(order):
        places[vertex] = place
    return places
