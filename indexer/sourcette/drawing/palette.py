"""The colours of pages, reports and exports, as `#rrggbb`.

Things that only need telling apart, such as languages, folders and projects, take `nth_color`.
Communities keep their colours from one run to the next, so the analysis stage hands out those
that are still free: `free_colors`, and `free_shades` for the parts of a community. The named
colours mean the same wherever they appear. A colour that was read from an index goes through
`safe_color` before it is put in a page.
"""

import colorsys
import re
from collections.abc import Collection, Iterator
from itertools import count

COLORS = (
    "#4e79a7", "#f28e2b", "#59a14f", "#e15759", "#b07aa1", "#edc948", "#76b7b2", "#9c755f",
    "#ff9da7", "#6f63bb", "#a0cbe8", "#b6992d", "#d4459a", "#8cd17d", "#17a2c9", "#ffbe7d",
    "#8c2d4f", "#86847f", "#c5b0f5", "#1f4e8c", "#bcd230", "#c2501c", "#3fd0b0", "#7b3294",
    "#d7b5a6", "#6b7a1e", "#5c9dff", "#f06ad8", "#157f85", "#5e4630", "#f2a900", "#a4243b",
    "#9aa9c9", "#2fb344", "#a259ff", "#ff6f47", "#44506b", "#c9c78a", "#d37295", "#7fe0ee",
)  # fmt: skip
"""Ordered so that the first few, which the largest things get, differ most."""

BLUE, ORANGE, GREEN, RED, PURPLE = COLORS[:5]
GREY = "#9aa5b1"
"""For what belongs to no group, and for "all the others"."""
PACKAGE = "#2d6a4f"
"""For a package from outside the project."""
INK = "#1f2933"
MUTED_INK = "#616e7c"
GRID = "#e4e7eb"
WHITE = "#ffffff"

# Stepping by an irrational fraction of a range spreads any number of values evenly over it. The
# golden ratio does that best, and the plastic number gives a second sequence, unlike the first.
_GOLDEN_STEP = 0.6180339887
_PLASTIC_STEP = 0.7548776662


def nth_color(position: int) -> str:
    """Return the colour of the thing at `position` in a list, counted from 0."""
    if position < len(COLORS):
        return COLORS[position]
    return _from_hls((position - len(COLORS)) * _GOLDEN_STEP, 0.5, 0.55)


def free_colors(taken: Collection[str]) -> Iterator[str]:
    """Yield the colours that are not `taken`, in order and without end."""
    return (color for color in map(nth_color, count()) if color not in taken)


def free_shades(parent: str, taken: Collection[str]) -> Iterator[str]:
    """Yield shades of the colour `parent` that are not `taken`, without end."""
    hue, _, saturation = colorsys.rgb_to_hls(*_channels(parent))
    saturation = min(max(saturation, 0.3), 0.75)
    for step in count(1):
        hue_shift = 0.14 * (step * _PLASTIC_STEP % 1 - 0.5)
        lightness = 0.3 + 0.45 * (step * _GOLDEN_STEP % 1)
        shade = _from_hls(hue + hue_shift, lightness, saturation)
        if shade not in taken:
            yield shade


def safe_color(value: object, default: str = GREY) -> str:
    """Return `value` if it is a colour, else `default`. An index from elsewhere holds anything."""
    is_color = isinstance(value, str) and re.fullmatch(r"#[0-9a-fA-F]{6}", value)
    return str(value) if is_color else default


def tint(color: str, strength: float) -> str:
    """Return `color` mixed with white: white at a `strength` of 0, and itself at 1."""
    return _from_channels(*(1 - strength * (1 - channel) for channel in _channels(color)))


def heat(level: float) -> str:
    """Return a colour from pale yellow, at a `level` of 0, through orange to dark red at 1."""
    level = min(max(level, 0), 1)
    return _from_hls(hue=0.13 * (1 - level), lightness=0.88 - 0.5 * level, saturation=0.75)


def ink_on(background: str) -> str:
    """Return the colour of text that can be read on `background`."""
    red, green, blue = _channels(background)
    brightness = 0.299 * red + 0.587 * green + 0.114 * blue
    return INK if brightness > 0.58 else WHITE


def _channels(color: str) -> list[float]:
    """Return red, green and blue, each from 0 to 1."""
    return [channel / 255 for channel in bytes.fromhex(color.removeprefix("#"))]


def _from_channels(*channels: float) -> str:
    return "#" + bytes(round(255 * channel) for channel in channels).hex()


def _from_hls(hue: float, lightness: float, saturation: float) -> str:
    return _from_channels(*colorsys.hls_to_rgb(hue % 1, lightness, saturation))
