"""Putting the vertices of a small graph in an order that few of its edges go against."""

from itertools import accumulate

import igraph


def layered(graph: igraph.Graph) -> list[int]:
    """Return the vertices, with as much `weight` as can easily be found leading to later ones.

    Eades' heuristic gives a first order, which is poor where most vertices are linked both ways.
    Each vertex is then moved to its best place, until none gains by moving.
    """
    acyclic = graph.copy()
    if acyclic.ecount():
        acyclic.delete_edges(acyclic.feedback_arc_set("weight", method="eades"))
    order: list[int] = acyclic.topological_sorting()
    weights = {edge.tuple: edge["weight"] for edge in graph.es}
    linked = sorted({vertex for ends in weights for vertex in ends})
    has_moved = True
    while has_moved:
        has_moved = False
        for vertex in linked:
            place = order.index(vertex)
            del order[place]
            # Passing another vertex turns the edge to it backwards, and the one from it forwards.
            steps = (weights.get((vertex, o), 0) - weights.get((o, vertex), 0) for o in order)
            costs = list(accumulate(steps, initial=0))
            if min(costs) < costs[place]:
                place, has_moved = costs.index(min(costs)), True
            order.insert(place, vertex)
    return order
