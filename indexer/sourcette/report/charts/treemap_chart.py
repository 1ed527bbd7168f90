"""Areas in proportion to a value."""

from operator import itemgetter

import polars as pl
from matplotlib.colors import to_hex

from sourcette.drawing import palette
from sourcette.drawing.treemap import lay_out
from sourcette.report.charts.canvas import (
    NOTHING,
    WIDTH,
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
    tiles = lay_out(
        zip(names, frame[value], strict=True), itemgetter(1), WIDTH, _HEIGHT, limit=limit
    )
    canvas = Canvas(_HEIGHT)
    for tile in tiles:
        (name, _), *others = tile.items
        color = colors[name]
        if others:
            name, color = f"{len(tile.items):,} more", palette.GREY
        x, y, width, height, amount = tile.left, tile.top, tile.width, tile.height, tile.value
        canvas.box(x, y, width, height, color, edgecolor="white", linewidth=2)
        ink = palette.ink_on(to_hex(color))
        room, rows = width - 12, int((height - 8) // 15)
        lines, size = _label(name, room, min(rows, 3))
        caption = f"{readable_number(amount)} {value.replace('_', ' ')}"
        for row, words in enumerate(lines):
            canvas.write(x + 7, y + 13 + 15 * row, words, color=ink, size=size)
        if 0 < len(lines) < rows and text_width(caption, 11) <= room:
            top = y + 13 + 15 * len(lines)
            canvas.write(x + 7, top, caption, color=ink, size=11, alpha=0.8)
    return Chart(canvas.figure, f"treemap of {value} by {label}")


def _label(name: str, width: float, rows: int) -> tuple[list[str], int]:
    """Return the lines and their size. A name cut to a few letters is better left out."""
    for size in (12, 10):
        lines = wrap(name, width, rows, size) if rows > 0 and width > 0 else []
        if "…" not in "".join(lines):
            return lines, size
    return (lines if width > 70 else []), size
