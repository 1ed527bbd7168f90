"""Charts of crowded data with awkward names."""

import itertools
import random
from xml.etree import ElementTree

import igraph
import polars as pl
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from sourcette.report import charts
from sourcette.report.architecture.layering import layered

AWKWARD = r"$\frac{$<b>|&"


def crowded(seed, count):
    draw = random.Random(seed)
    names = [f"{'Wide/' * draw.randrange(14)}{n}" for n in range(count - 1)]
    names.insert(0, AWKWARD)
    rows = [(AWKWARD, names[-1], 10**6, 3, 0)] + [
        (draw.choice(names), draw.choice(names), int(draw.paretovariate(0.8)), n % 7, n % 3)
        for n in range(6 * count)
    ]
    return pl.DataFrame(rows, ["name", "other", "value", "x", "step"], orient="row")


def as_graph(frame):
    graph = igraph.Graph.TupleList(frame["name", "other", "value"].rows(), True, weights=True)
    graph.vs["size"] = graph.degree()
    return graph


CHARTS = {
    "bars": lambda frame, **more: charts.bars(frame, "name", "value", by="other", **more),
    "treemap": lambda frame, **more: charts.treemap(
        frame.with_columns(pl.col("value").log1p()), "name", "value", **more
    ),
    "matrix": lambda frame, **more: charts.matrix(frame, "name", "other", "value", **more),
    "network": lambda frame, **more: charts.network(as_graph(frame), **more),
    "scatter": lambda frame, **more: charts.scatter(
        frame, "x", "value", label="name", by="other", size="value", scale="log", **more
    ),
    "flows": lambda frame, **more: charts.flows(frame, "x", "step", "other", by="name", **more),
}


@pytest.mark.parametrize("count", [2, 45])
@pytest.mark.parametrize("kind", CHARTS)
def test_labels_are_large_enough_and_lie_inside_the_figure_and_apart(kind, count):
    chart = CHARTS[kind](crowded(count, count))
    assert_legible(chart.figure)
    if chart.narrow_figure:
        assert_legible(chart.narrow_figure())


def assert_legible(figure):
    renderer = FigureCanvasAgg(figure).get_renderer()
    texts = figure.axes[0].texts
    boxes = [(text, text.get_window_extent(renderer).padded(-0.5)) for text in texts]
    assert boxes
    for text, box in boxes:
        assert figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max), text
        assert text.get_size() >= 11
    for (one, box), (other, other_box) in itertools.combinations(boxes, 2):
        if one.get_rotation() and other.get_rotation():
            # Slanted labels are parallel, so their upright boxes say nothing.
            apart = abs(one.get_position()[0] - other.get_position()[0]) * 0.5**0.5
            assert apart >= one.get_size()
        else:
            assert not box.overlaps(other_box), (one, other)


@pytest.mark.parametrize("kind", CHARTS)
def test_markup_in_a_label_stays_text(kind):
    frame = crowded(0, 3).with_columns(pl.col("name", "other").replace("1", "名前\x07"))
    svg = ElementTree.fromstring(CHARTS[kind](frame)._repr_svg_())
    assert AWKWARD in [element.text for element in svg.iter()]


@pytest.mark.parametrize("kind", CHARTS)
def test_no_data_gives_a_line(kind):
    assert repr(CHARTS[kind](crowded(0, 3).clear(), empty="No history.")) == "No history."


def test_bars_add_up_and_say_what_is_left_out():
    frame = pl.DataFrame({"name": list("aabcd"), "lines": [5, 5, -7, 2, 1]})
    axes = charts.bars(frame, "name", "lines", limit=2).figure.axes[0]
    assert [text.get_text() for text in axes.texts] == [
        *("Lines", "a", "10", "b", "-7"),
        "and 2 more, with 3 together",
    ]


def test_treemap_areas_are_in_proportion():
    frame = pl.DataFrame({"name": list("abcde"), "lines": [50, 25, 15, 9, 1]})
    tiles = charts.treemap(frame, "name", "lines").figure.axes[0].patches
    areas = [tile.get_width() * tile.get_height() for tile in tiles]
    assert [100 * area / sum(areas) for area in areas] == pytest.approx([50, 25, 15, 9, 1])


def test_no_single_move_improves_the_layers_of_a_matrix():
    draw = random.Random(1)
    pairs = list(itertools.permutations(range(8), 2))
    weights = {pair: draw.randrange(1, 100) for pair in draw.sample(pairs, 40)}

    def against(order):
        return sum(w for (a, b), w in weights.items() if order.index(a) > order.index(b))

    order = layered(igraph.Graph(8, [*weights], True, edge_attrs={"weight": [*weights.values()]}))
    for vertex, place in itertools.product(range(8), repeat=2):
        moved = [each for each in order if each != vertex]
        moved.insert(place, vertex)
        assert against(moved) >= against(order)
