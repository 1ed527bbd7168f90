"""A small directed graph, with what is depended on at the bottom."""

import math

import igraph
import numpy as np
from matplotlib.patches import Circle, FancyArrowPatch
from numpy.typing import NDArray

from sourcette.drawing import palette
from sourcette.report.charts.canvas import NOTHING, WIDTH, Canvas, Chart, wrap
from sourcette.report.display.prose import Shown, note

_COLUMNS = 6
_ROW = 100
_ARROWS_PER_VERTEX = 2


def network(graph: igraph.Graph, *, limit: int = 24, empty: str = NOTHING) -> Chart | Shown:
    """Draw the `limit` vertices with the heaviest edges, and each one's heaviest edges.

    Vertices may have `name`, `size` and `color`, and edges `weight`.
    """
    whole = graph.copy()
    if "weight" not in whole.es.attributes():
        whole.es["weight"] = [1] * whole.ecount()
    for attribute, default in (
        ("name", range(whole.vcount())),
        ("size", 1),
        ("color", palette.BLUE),
    ):
        if attribute not in whole.vs.attributes():
            whole.vs[attribute] = default
    whole.simplify(combine_edges={"weight": "sum"})
    if not whole.ecount():
        return note(empty)
    strength = whole.strength(weights="weight")
    busiest = sorted(range(whole.vcount()), key=lambda vertex: -strength[vertex])
    shown = whole.induced_subgraph(sorted(busiest[:limit]))
    if shown.ecount() > 1.5 * shown.vcount():
        shown = shown.subgraph_edges(_heaviest_edges(shown), delete_vertices=False)
    places = _arrange(shown)
    bottom = float(places[:, 1].max()) + 77
    cut = shown.ecount() < whole.ecount() or len(busiest) > limit
    canvas = Canvas(bottom + (22 if cut else 0))
    _draw(canvas, shown, places)
    if cut:
        words = f"Each one's heaviest links: {shown.ecount()} of {whole.ecount():,}"
        words += f", for the busiest {limit} of {len(busiest):,}" if len(busiest) > limit else ""
        canvas.write(0, bottom + 10, words, color=palette.MUTED_INK)
    return Chart(canvas.figure, f"network of {shown.vcount()} vertices")


def _heaviest_edges(graph: igraph.Graph) -> list[int]:
    kept: set[int] = set()
    for vertex in graph.vs:
        for edges, count in ((vertex.out_edges(), _ARROWS_PER_VERTEX), (vertex.all_edges(), 1)):
            kept.update(edge.index for edge in sorted(edges, key=lambda e: -e["weight"])[:count])
    return sorted(kept)


def _arrange(graph: igraph.Graph) -> NDArray[np.float64]:
    """Give each vertex a slot of a staggered grid, in which labels cannot meet.

    Vertices trade slots while that makes edges shorter, point down and miss other vertices.
    """
    count, step = graph.vcount(), WIDTH / _COLUMNS
    rows = max(3, math.ceil(count / 4))
    slots = np.array(
        [
            (step * (column + 0.5 + row % 2 / 2), 30 + _ROW * row)
            for row in range(rows)
            for column in range(_COLUMNS - row % 2)
        ]
    )
    towards = slots[None, :] - slots[:, None]
    length = np.hypot(towards[..., 0], towards[..., 1])
    span = length / _ROW + 2.5 * (towards[..., 1] < 0) + 1.5 * (towards[..., 1] == 0)
    # crosses[a, b, s]: the line from slot a to slot b runs over slot s.
    along = np.einsum("abk,ask->abs", towards, towards) / (length[..., None] ** 2 + 1e-9)
    beside = np.linalg.norm(towards[:, None] - along[..., None] * towards[:, :, None], axis=-1)
    crosses = (along > 0.05) & (along < 0.95) & (beside < 32)
    off_centre = np.abs(slots[:, 0] - WIDTH / 2) / WIDTH / 4
    sources, targets = np.array(graph.get_edgelist(), int).reshape(-1, 2).T
    weights = 1 + np.log1p(graph.es["weight"]) / 2

    def cost(order: NDArray[np.int64]) -> float:
        starts, ends, taken = order[sources], order[targets], order[:count]
        crossings = crosses[starts, ends][:, taken].sum()
        return float(weights @ span[starts, ends] + 4 * crossings + off_centre[taken].sum())

    random = np.random.default_rng(0)
    order = random.permutation(len(slots))
    current, steps = cost(order), 600 * count
    trades = zip(
        random.integers(count, size=steps), random.integers(len(slots), size=steps), strict=True
    )
    for (one, other), slack in zip(trades, np.linspace(5, 0, steps), strict=True):
        order[one], order[other] = order[other], order[one]
        if (tried := cost(order)) <= current + slack:
            current = tried
        else:
            order[one], order[other] = order[other], order[one]
    places: NDArray[np.float64] = slots[order[:count]]
    places[:, 1] -= places[:, 1].min() - 30
    return places


def _draw(canvas: Canvas, graph: igraph.Graph, places: NDArray[np.float64]) -> None:
    sizes = np.array([size or 0 for size in graph.vs["size"]], float)
    radii = 7 + 15 * np.sqrt(sizes / (sizes.max() or 1))
    heaviest = max(graph.es["weight"], default=1)
    for edge in graph.es:
        share = math.sqrt(edge["weight"] / heaviest)
        arrow = FancyArrowPatch(
            places[edge.source],
            places[edge.target],
            arrowstyle="-|>",
            connectionstyle=f"arc3,rad={0.12 if edge.is_mutual() else 0}",
            mutation_scale=12,
            shrinkA=radii[edge.source] + 1,
            shrinkB=radii[edge.target] + 2,
            linewidth=0.8 + 2.6 * share,
            color=graph.vs[edge.source]["color"] or palette.GREY,
            alpha=0.7,
        )
        canvas.axes.add_artist(arrow)
    backing = {"facecolor": "white", "alpha": 0.8, "linewidth": 0, "pad": 0.5}
    for vertex, (x, y), radius in zip(graph.vs, places, radii, strict=True):
        canvas.axes.add_artist(
            Circle((x, y), radius, color=vertex["color"] or palette.GREY, zorder=3)
        )
        for row, words in enumerate(wrap(str(vertex["name"]), WIDTH / _COLUMNS - 6, 3)):
            canvas.write(x, y + radius + 11 + 15 * row, words, "center", bbox=backing)
