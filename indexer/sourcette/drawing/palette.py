"""Colours for communities."""

import colorsys
from collections.abc import Collection, Iterator
from itertools import count

_PALETTE = (
    "#4e79a7 #f28e2b #59a14f #e15759 #b07aa1 #edc948 #76b7b2 #9c755f #ff9da7 #6f63bb"
    " #a0cbe8 #b6992d #d4459a #8cd17d #17a2c9 #ffbe7d #8c2d4f #86847f #c5b0f5 #1f4e8c"
    " #bcd230 #c2501c #3fd0b0 #7b3294 #d7b5a6 #6b7a1e #5c9dff #f06ad8 #157f85 #5e4630"
    " #f2a900 #a4243b #9aa9c9 #2fb344 #a259ff #ff6f47 #44506b #c9c78a #d37295 #7fe0ee"
)
"""Ordered so that the first few, which the largest communities get, differ most."""

_GOLDEN = 0.6180339887


def free_colors(taken: Collection[str]) -> Iterator[str]:
    """Yield colours for the top level, without end."""
    yield from (color for color in _PALETTE.split() if color not in taken)
    yield from (_hex(step * _GOLDEN, 0.5, 0.55) for step in count())


def free_shades(parent: str, taken: Collection[str]) -> Iterator[str]:
    """Yield shades of the colour `parent`, without end."""
    hue, _, saturation = colorsys.rgb_to_hls(*(part / 255 for part in bytes.fromhex(parent[1:])))
    for step in count(1):
        turn, light = step * 0.7548776662 % 1 - 0.5, step * _GOLDEN % 1
        shade = _hex(hue + 0.14 * turn, 0.3 + 0.45 * light, min(max(saturation, 0.3), 0.75))
        if shade not in taken:
            yield shade


def _hex(hue: float, lightness: float, saturation: float) -> str:
    channels = colorsys.hls_to_rgb(hue % 1, lightness, saturation)
    return "#" + bytes(round(255 * channel) for channel in channels).hex()
