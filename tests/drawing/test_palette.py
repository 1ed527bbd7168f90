"""Colours that can be told apart, and that are safe in a page."""

from itertools import islice

import pytest

from sourcette.drawing import palette


def test_colours_outlast_the_list_and_skip_those_taken():
    taken = {palette.nth_color(1), palette.nth_color(45)}
    colors = list(islice(palette.free_colors(taken), 100))
    assert len(set(colors) - taken) == 100
    assert all(palette.safe_color(color, default="") for color in colors)


@pytest.mark.parametrize("value", [None, 7, "red", "#123456;x:url(//x)", "#123456\n"])
def test_what_is_not_a_colour_becomes_grey(value):
    assert palette.safe_color(value) == palette.GREY


def test_text_is_dark_on_a_light_tint_and_white_on_a_strong_one():
    inks = [palette.ink_on(palette.tint(palette.BLUE, strength)) for strength in (0.1, 1)]
    assert inks == [palette.INK, palette.WHITE]


def test_heat_darkens_and_stops_at_its_ends():
    assert [palette.ink_on(palette.heat(level)) for level in (0, 1)] == [palette.INK, palette.WHITE]
    assert (palette.heat(-1), palette.heat(9)) == (palette.heat(0), palette.heat(1))
