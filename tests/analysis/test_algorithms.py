from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sourcette.stages.analysis.centrality import katz, pagerank
from sourcette.stages.analysis.cycles import find_cycles
from sourcette.stages.analysis.feedback_arcs import feedback_arcs, shortest_loop

EDGES = st.sets(st.tuples(st.integers(0, 7), st.integers(0, 7)).filter(lambda e: e[0] != e[1]))


def arrays(edges):
    return np.array(sorted(edges), dtype=np.int64).reshape(-1, 2).T


def digraph(edges):
    graph = nx.empty_graph(8, nx.DiGraph)
    graph.add_edges_from(edges)
    return graph


@given(EDGES)
def test_centrality_solves_its_equations(edges):
    graph = digraph(edges)
    matrix = nx.to_numpy_array(graph)
    radius = 0 if nx.is_directed_acyclic_graph(graph) else abs(np.linalg.eigvals(matrix)).max()
    exact = np.linalg.solve(np.eye(8) - (0.85 / radius if radius else 0.1) * matrix.T, np.ones(8))
    assert katz(8, *arrays(edges)) == pytest.approx(exact / exact.max(), abs=1e-3)
    ranks = list(nx.pagerank(graph, tol=1e-10, max_iter=1000).values())
    assert pagerank(8, *arrays(edges)) == pytest.approx(ranks, abs=1e-6)


def test_katz_does_not_overflow_on_deep_graphs():
    edges = [(a, b) for a in range(3000) for b in range(a + 1, min(a + 40, 3000))]
    scores = katz(3000, *arrays(edges))
    assert np.isfinite(scores).all() and scores[-1] == 1


@given(EDGES)
def test_cycles_are_the_strong_components(edges):
    components = nx.strongly_connected_components(digraph(edges))
    expected = sorted(sorted(component) for component in components if len(component) > 1)
    assert sorted(find_cycles(8, *arrays(edges))) == expected


@given(EDGES.filter(lambda edges: 0 < len(edges) < 10))
def test_the_cuts_of_a_small_cycle_are_the_lightest_that_leave_no_loop(edges):
    weights = {edge: 1 + sum(edge) % 4 for edge in sorted(edges)}
    arcs = feedback_arcs(8, *arrays(edges), list(weights.values()))
    cuts = {sorted(edges)[arc] for arc in arcs}
    enough = [
        chosen
        for count in range(len(edges))
        for chosen in map(set, combinations(edges, count))
        if nx.is_directed_acyclic_graph(digraph(edges - chosen))
    ]
    assert cuts in enough
    assert sum(map(weights.get, cuts)) == min(sum(map(weights.get, chosen)) for chosen in enough)
    for arc in arcs:
        loop = shortest_loop(8, *arrays(edges), arc)
        assert loop[0] == loop[-1] and nx.is_path(digraph(edges), loop)


def test_no_cut_of_a_large_cycle_is_needless():
    edges = set(nx.gnm_random_graph(100, 400, seed=1, directed=True).edges)
    weights = [1 + sum(edge) % 4 for edge in sorted(edges)]
    cuts = {sorted(edges)[arc] for arc in feedback_arcs(100, *arrays(edges), weights)}
    rest = digraph(edges - cuts)
    assert nx.is_directed_acyclic_graph(rest)
    assert all(nx.has_path(rest, target, source) for source, target in cuts)
