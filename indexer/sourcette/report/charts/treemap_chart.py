"""Areas in proportion to a value."""

from functools import partial
from operator import itemgetter

import polars as pl
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from sourcette.drawing import palette
from sourcette.drawing.treemap import lay_out
from sourcette.report.charts.canvas import (
    NOTHING,
    SMALL_TEXT_SIZE,
    TEXT_SIZE,
    Canvas,
    Chart,
    group_colors,
    labels,
    readable_number,
    text_width,
    wrap,
)
from sourcette.report.display.prose import Shown, note

_HEIGHT = 380


def treemap(
    frame: pl.DataFrame, label: str, value: str, *, limit: int = 60, empty: str = NOTHING
) -> Chart | Shown:
    """Draw a tile for each row, with an area in proportion to `value`."""
    frame = frame.filter(pl.col(value) > 0).sort(value, descending=True, maintain_order=True)
    if frame.is_empty():
        return note(empty)
    names = labels(frame, label)
    colors = group_colors(frame, names)
    amounts = list(zip(names, frame[value], strict=True))
    draw = partial(_draw, amounts, colors, value.replace("_", " "), limit)
    return Chart.at_both_widths(draw, f"treemap of {value} by {label}")


def _draw(
    amounts: list[tuple[str, float]], colors: dict[str, str], unit: str, limit: int, across: int
) -> Figure:
    down = _HEIGHT if across > _HEIGHT else 2 * _HEIGHT
    canvas = Canvas(down, across)
    for tile in lay_out(amounts, itemgetter(1), across, down, limit=limit):
        (name, _), *others = tile.items
        color = colors[name]
        if others:
            name, color = f"{len(tile.items):,} more", palette.GREY
        x, y, width, height, amount = tile.left, tile.top, tile.width, tile.height, tile.value
        canvas.box(x, y, width, height, color, edgecolor="white", linewidth=2)
        ink = palette.ink_on(to_hex(color))
        room, rows = width - 12, int((height - 8) // 15)
        lines, size = _label(name, room, min(rows, 3))
        caption = f"{readable_number(amount)} {unit}"
        for row, words in enumerate(lines):
            canvas.write(x + 7, y + 13 + 15 * row, words, color=ink, size=size)
        if 0 < len(lines) < rows and text_width(caption, SMALL_TEXT_SIZE) <= room:
            top = y + 13 + 15 * len(lines)
            canvas.write(x + 7, top, caption, color=ink, size=SMALL_TEXT_SIZE, alpha=0.8)
    return canvas.figure


def _label(name: str, width: float, rows: int) -> tuple[list[str], int]:
    """Return the lines and their size. A name cut to a few letters is better left out."""
    for size in (TEXT_SIZE, SMALL_TEXT_SIZE):
        lines = wrap(name, width, rows, size) if rows > 0 and width > 0 else []
        if "…" not in "".join(lines):
            return lines, size
    return (lines if width > 70 else []), size
