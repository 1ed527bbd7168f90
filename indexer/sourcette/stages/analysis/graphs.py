"""igraph, loaded cheaply and seeded."""

import random
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

_GENERATOR_LOCK = threading.RLock()


def _import_igraph() -> ModuleType:
    """igraph imports pyplot, which costs more than analysing a project of Django's size.

    The command never draws through igraph, so there it goes without. A notebook may.
    """
    spare = "sourcette.cli" in sys.modules and "matplotlib" not in sys.modules
    if spare:
        sys.modules["matplotlib"] = None  # type: ignore[assignment]
    try:
        return __import__("igraph")
    finally:
        if spare:
            del sys.modules["matplotlib"]


igraph: Any = _import_igraph()


def build_graph(count: int, sources: Ints, targets: Ints, *, directed: bool) -> Any:
    return igraph.Graph(count, np.column_stack([sources, targets]), directed=directed)


@contextmanager
def seeded() -> Iterator[None]:
    """Make igraph's random choices repeatable, without touching the caller's `random`."""
    with _GENERATOR_LOCK:
        igraph.set_random_number_generator(random.Random(0))
        try:
            yield
        finally:
            igraph.set_random_number_generator(random)


def strong_components(count: int, sources: Ints, targets: Ints) -> Ints:
    """Return, for each vertex, a number that it shares with those on a cycle with it."""
    graph = build_graph(count, sources, targets, directed=True)
    return np.array(graph.connected_components("strong").membership, dtype=np.int64)


def sum_parallel(sources: Ints, targets: Ints, weights: Floats) -> tuple[Ints, Ints, Floats]:
    """Return each pair of vertices once, in order, with the sum of its weights."""
    pairs, inverse = np.unique(sources << 32 | targets, return_inverse=True)
    return pairs >> 32, pairs & 0xFFFFFFFF, totals(inverse, weights, len(pairs))


def totals(vertices: Ints, weights: Floats, count: int) -> Floats:
    """Return the sum of the weights at each of `count` vertices."""
    return np.bincount(vertices, weights, count).astype(np.float64, copy=False)
