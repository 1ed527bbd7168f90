"""Horizontal bars."""

import polars as pl

from sourcette.drawing import palette
from sourcette.report.charts.canvas import (
    NOTHING,
    WIDTH,
    Canvas,
    Chart,
    fit,
    group_colors,
    labels,
    legend_height,
    readable_number,
    text_width,
)
from sourcette.report.display.prose import Shown, heading, note

_ROW = 24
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

    captions = 2 if rest.height else 1
    bottom = _ROW * (len(shown) + captions)
    canvas = Canvas(bottom + legend_height(legend))
    left = min(340, max(map(text_width, shown))) + 12
    low, high = min(0, *shown.values()), max(0, *shown.values())
    scale = (WIDTH - left - 90) / (high - low)
    zero = left - low * scale
    canvas.write(zero, _ROW / 2, heading(value), color=palette.MUTED_INK)
    for row, (name, total) in enumerate(shown.items(), 1):
        middle, start = _ROW * (row + 0.5), zero
        canvas.write(left - 10, middle, fit(name, 340), "right")
        for _, part, amount in parts.filter(pl.col("label") == name).iter_rows():
            color = colors.get(part, palette.BLUE if amount > 0 else palette.RED)
            canvas.box(start, middle - 9, amount * scale, 18, color)
            start += amount * scale
        canvas.write(max(start, zero) + 6, middle, readable_number(total), color=palette.MUTED_INK)
    if rest.height:
        words = f"and {rest.height:,} more, with {readable_number(sum(rest['value']))} together"
        canvas.write(left, bottom - _ROW / 2, words, color=palette.MUTED_INK)
    canvas.legend(bottom, legend)
    return Chart(canvas.figure, f"bars of {value} by {label}")
