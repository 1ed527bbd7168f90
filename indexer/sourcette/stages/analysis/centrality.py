"""Katz centrality and PageRank over inbound edges."""

import numpy as np

from sourcette.stages.analysis.graphs import Floats, Ints, build_graph, strong_components, totals

_MOST_STEPS = 1000
_PRECISION = 1e-7


def katz(count: int, sources: Ints, targets: Ints, *, own_score: bool = True) -> Floats:
    """Solve x = 1 + α·Aᵀx, and scale it so that the top vertex scores 1.

    α is 0.85 over A's largest eigenvalue, or 0.1 if that is under 0.5, as it is without cycles.
    Without `own_score` the 1 is taken off first, so that a vertex with no inbound edge scores 0.
    """
    radius = spectral_radius(count, sources, targets)
    alpha = 0.85 / radius if radius >= 0.5 else 0.1
    # Scores are rescaled at each step, `unit` with them: in deep graphs they would overflow.
    scores, unit = np.ones(count), 1.0
    for _ in range(_MOST_STEPS):
        following = unit + alpha * totals(targets, scores[sources], count)
        settled = np.abs(following - scores).max(initial=0) < _PRECISION
        top = following.max(initial=1)
        scores, unit = following / top, unit / top
        if settled:
            break
    if not own_score and len(sources):
        scores = totals(targets, scores[sources], count)
        scores /= scores.max()
    return scores


def spectral_radius(count: int, sources: Ints, targets: Ints) -> float:
    """Return λ, the largest eigenvalue of the adjacency matrix; 0 if there is no cycle.

    It is the largest among the strong components. In each, power iteration converges once the
    identity is added, however regular its cycles are.
    """
    components = strong_components(count, sources, targets)
    inside = components[sources] == components[targets]
    if not inside.any():
        return 0.0
    vertices, ends = np.unique([sources[inside], targets[inside]], return_inverse=True)
    sources, targets = ends.reshape(2, -1)
    components = np.unique(components[vertices], return_inverse=True)[1]
    vector = 1 / np.bincount(components)[components]
    for _ in range(_MOST_STEPS):
        following = vector + totals(targets, vector[sources], len(vertices))
        growth = totals(components, following, 0)
        following /= growth[components]
        if np.abs(following - vector).max() < _PRECISION:
            break
        vector = following
    return float(growth.max() - 1)


def pagerank(count: int, sources: Ints, targets: Ints) -> Floats:
    """Return PageRank with damping 0.85. The scores add up to 1."""
    scores = build_graph(count, sources, targets, directed=True).pagerank()
    # The solver's threads add in no fixed order, so the last digits vary.
    return np.array(scores, dtype=np.float64).round(12)
