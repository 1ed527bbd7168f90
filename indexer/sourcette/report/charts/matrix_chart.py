"""A grid of counts."""

import math

import polars as pl

from sourcette.drawing import palette
from sourcette.report.charts.canvas import (
    NOTHING,
    SMALL_TEXT_SIZE,
    WIDTH,
    Canvas,
    Chart,
    fit,
    labels,
    text_width,
)
from sourcette.report.display.prose import Shown, note

_ROW = 24
_LABEL = 200
_MOST_THAT_FIT = 28
_NARROWEST_CELL = 24
"""Room for three digits."""


def matrix(
    frame: pl.DataFrame,
    row: str,
    column: str,
    value: str,
    *,
    order: list[str] | None = None,
    limit: int = 24,
    empty: str = NOTHING,
) -> Chart | Shown:
    """Draw the sum of `value` for each pair, in the rows and columns with the largest sums.

    With `order`, rows and columns both follow it, and cells below the diagonal are red.
    """
    cells = pl.DataFrame(
        {"row": labels(frame, row), "column": labels(frame, column), "value": frame[value]}
    ).filter(pl.col("value") > 0)
    if cells.is_empty():
        return note(empty)
    limit = min(limit, _MOST_THAT_FIT)
    if order is None:
        rows, columns = _largest(cells, "row"), _largest(cells, "column")
        total = len(rows), len(columns)
        rows = rows[:limit]
        columns = _largest(cells.filter(pl.col("row").is_in(rows)), "column")[:limit]
    else:
        either = _largest(cells.unpivot(index="value", value_name="name"), "name")
        total = len(either), len(either)
        rows = columns = [name for name in order if name in either[:limit]]
    if not rows:
        return note(empty)
    sums = cells.group_by("row", "column").sum()
    sums = sums.filter(pl.col("row").is_in(rows), pl.col("column").is_in(columns))

    left = min(_LABEL, max(map(text_width, rows))) + 12
    slanted = min(190, max(map(text_width, columns))) * math.sqrt(0.5)
    top = slanted + 20
    width = min(56, max(_NARROWEST_CELL, (WIDTH - left - slanted) / len(columns)))
    bottom = top + _ROW * len(rows)
    cut = (len(rows), len(columns)) != total
    right = math.ceil(left + width * len(columns) + slanted)
    canvas = Canvas(bottom + (28 if cut else 4), max(WIDTH, right))
    for place, name in enumerate(columns):
        x = left + width * (place + 0.5)
        canvas.write(x, top - 9, fit(name, 190), rotation=45, rotation_mode="anchor")
    for place, name in enumerate(rows):
        y = top + _ROW * place
        canvas.write(left - 10, y + _ROW / 2, fit(name, _LABEL), "right")
        canvas.box(left, y + 1, width * len(columns), _ROW - 2, palette.tint(palette.GRID, 0.4))
        if order is not None:
            canvas.box(left + width * place + 1, y + 1, width - 2, _ROW - 2, palette.GRID)
    most = max(sums["value"], default=1)
    for source, target, amount in sorted(sums.iter_rows()):
        down, across = rows.index(source), columns.index(target)
        hue = palette.RED if order is not None and across < down else palette.BLUE
        strength = 0.15 + 0.85 * math.log1p(amount) / math.log1p(most)
        color = palette.tint(hue, strength)
        x, y = left + width * across, top + _ROW * down
        canvas.box(x + 1, y + 1, width - 2, _ROW - 2, color)
        words = _in_three_characters(amount)
        style = {"size": SMALL_TEXT_SIZE, "color": palette.ink_on(color)}
        canvas.write(x + width / 2, y + _ROW / 2, words, "center", **style)
    if cut:
        words = (
            f"The largest {len(rows)} of {total[0]:,} rows, {len(columns)} of {total[1]:,} columns"
        )
        canvas.write(left, bottom + 16, words, color=palette.MUTED_INK)
    return Chart(canvas.figure, f"matrix of {value} by {row} and {column}")


def _in_three_characters(amount: float) -> str:
    if amount < 1000:
        return f"{amount:.0f}" if amount >= 10 else f"{amount:.2g}"
    return f"{amount / 1000:.0f}k" if amount < 99_500 else f"{amount / 10**6:.1g}M".lstrip("0")


def _largest(cells: pl.DataFrame, side: str) -> list[str]:
    totals = cells.group_by(side).agg(pl.col("value").sum())
    return totals.sort("value", side, descending=[True, False])[side].to_list()
