"""Tiles fill their rectangle, in proportion and without overlap."""

import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sourcette.drawing.treemap import lay_out

SLACK = 1e-4


def overlap(one, other):
    across = min(one.left + one.width, other.left + other.width) - max(one.left, other.left)
    down = min(one.top + one.height, other.top + other.height) - max(one.top, other.top)
    return across > SLACK and down > SLACK


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.integers(1, 10**18), min_size=1, max_size=30))
def test_tiles_divide_the_rectangle_in_proportion(values):
    tiles = lay_out(values, float, 900, 300)
    assert [tile.items for tile in tiles] == [(v,) for v in sorted(values, key=float, reverse=True)]
    for tile in tiles:
        share = tile.width * tile.height / (900 * 300)
        assert share == pytest.approx(tile.value / sum(values), abs=1e-6)
        assert tile.left + tile.width < 900 + SLACK and tile.top + tile.height < 300 + SLACK
    assert not any(overlap(*pair) for pair in itertools.combinations(tiles, 2))


@pytest.mark.parametrize("options", [{"limit": 2}, {"smallest_area": 20}])
def test_small_items_share_a_tile_that_takes_its_place_by_size(options):
    tiles = lay_out([15, 0, 40, 14, -3, 25, 6], float, 10, 10, **options)
    assert [tile.items for tile in tiles] == [(40,), (15, 14, 6), (25,)]


@pytest.mark.parametrize(("values", "height"), [([], 10), ([0], 10), ([1], 0)])
def test_nothing_to_draw_gives_no_tiles(values, height):
    assert lay_out(values, float, 10, height) == []
