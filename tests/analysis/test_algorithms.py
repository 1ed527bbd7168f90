from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sourcette.stages.analysis.centrality import katz, pagerank
from sourcette.stages.analysis.cycles import find_cycles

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


@given(EDGES.filter(lambda edges: len(edges) < 14))
def test_cycles_are_the_strong_components_and_breaks_are_fewest(edges):
    cycles = find_cycles(8, *arrays(edges))
    components = nx.strongly_connected_components(digraph(edges))
    assert sorted(c.members for c in cycles) == sorted(sorted(c) for c in components if len(c) > 1)
    breaks = {sorted(edges)[edge] for cycle in cycles for edge in cycle.breaks}
    assert nx.is_directed_acyclic_graph(digraph(edges - breaks))
    for fewer in combinations(edges, len(breaks) - 1) if breaks else ():
        assert not nx.is_directed_acyclic_graph(digraph(edges - set(fewer)))
    for cycle in cycles:
        assert cycle.example[0] == cycle.example[-1] and nx.is_path(digraph(edges), cycle.example)


def test_no_break_of_a_large_cycle_is_needless():
    edges = set(nx.gnm_random_graph(100, 400, seed=1, directed=True).edges)
    [cycle] = find_cycles(100, *arrays(edges))
    breaks = {sorted(edges)[edge] for edge in cycle.breaks}
    rest = digraph(edges - breaks)
    assert nx.is_directed_acyclic_graph(rest)
    assert all(nx.has_path(rest, target, source) for source, target in breaks)
