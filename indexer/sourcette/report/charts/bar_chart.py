"""Horizontal bars."""

from functools import partial

import polars as pl
from matplotlib.figure import Figure

from sourcette.drawing import palette
from sourcette.report.charts.canvas import (
    NOTHING,
    WIDTH,
    Canvas,
    Chart,
    fit,
    group_colors,
    labels,
    readable_number,
    text_width,
)
from sourcette.report.display.prose import Shown, heading, note

_ROW = 24
_LONGEST_LABEL = 340
_MOST_IN_LEGEND = 24


def bars(
    frame: pl.DataFrame,
    label: str,
    value: str,
    *,
    by: str | None = None,
    limit: int = 15,
    empty: str = NOTHING,
) -> Chart | Shown:
    """Draw the sum of `value` for each `label`, largest first; `by` splits each bar.

    Negative sums point left.
    """
    parts = pl.DataFrame(
        {
            "label": labels(frame, label),
            "part": labels(frame, by or label),
            "value": frame[value].fill_null(0),
        }
    )
    colors = group_colors(frame, parts["part"]) if by or "color" in frame.columns else {}
    parts = parts.group_by("label", "part", maintain_order=True).sum().filter(pl.col("value") != 0)
    totals = parts.group_by("label", maintain_order=True).agg(pl.col("value").sum())
    if not totals["value"].abs().sum():
        return note(empty)
    totals = totals.sort(pl.col("value").abs(), descending=True, maintain_order=True)
    rest = totals.slice(limit)
    shown: dict[str, float] = dict(totals.head(limit).iter_rows())
    parts = parts.filter(pl.col("label").is_in(list(shown)))
    # The parts come in one order in every bar.
    parts = parts.sort(-pl.col("value").sum().over("part"), "part")
    named = parts["part"].unique(maintain_order=True).head(_MOST_IN_LEGEND if by else 0)
    legend = {name: colors[name] for name in named}
    footnote = ""
    if rest.height:
        footnote = f"and {rest.height:,} more, with {readable_number(sum(rest['value']))} together"
    draw = partial(_draw, shown, parts, colors, legend, heading(value), footnote)
    return Chart.at_both_widths(draw, f"bars of {value} by {label}")


def _draw(
    totals: dict[str, float],
    parts: pl.DataFrame,
    colors: dict[str, str],
    legend: dict[str, str],
    title: str,
    footnote: str,
    width: int,
) -> Figure:
    """Labels stand to the left of their bars or, where that leaves too little room, above."""
    left = min(_LONGEST_LABEL, max(map(text_width, totals))) + 12
    is_stacked = width < WIDTH and left > width / 3
    left, step = (0, _ROW + 16) if is_stacked else (left, _ROW)
    bottom = _ROW + step * len(totals) + (_ROW if footnote else 0)
    canvas = Canvas(bottom, width, legend)
    low, high = min(0, *totals.values()), max(0, *totals.values())
    longest_number = max(text_width(readable_number(total)) for total in totals.values())
    scale = (width - left - longest_number - 10) / (high - low)
    zero = left - low * scale
    canvas.write(left, _ROW / 2, title, color=palette.MUTED_INK)
    for row, (name, total) in enumerate(totals.items(), 1):
        middle, start = _ROW / 2 + step * row, zero
        if is_stacked:
            canvas.write(0, middle - 18, fit(name, width))
        else:
            canvas.write(left - 10, middle, fit(name, _LONGEST_LABEL), "right")
        for _, part, amount in parts.filter(pl.col("label") == name).iter_rows():
            color = colors.get(part, palette.BLUE if amount > 0 else palette.RED)
            canvas.box(start, middle - 9, amount * scale, 18, color)
            start += amount * scale
        canvas.write(max(start, zero) + 6, middle, readable_number(total), color=palette.MUTED_INK)
    if footnote:
        indent = left if width == WIDTH else 0
        canvas.write(indent, bottom - _ROW / 2, footnote, color=palette.MUTED_INK)
    return canvas.figure
