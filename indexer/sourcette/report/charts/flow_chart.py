"""How the same items are grouped at each of several steps."""

from collections import defaultdict
from itertools import pairwise

import polars as pl
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from sourcette.drawing import palette
from sourcette.report.charts.canvas import (
    NOTHING,
    WIDTH,
    Canvas,
    Chart,
    fit,
    group_colors,
    labels,
)
from sourcette.report.display.prose import Shown, note

_TOP, _HEIGHT, _BAR = 40, 400, 8
_MOST_IN_LEGEND = 30
_SMALLEST_RIBBON = 0.001
_CURVE = [Path.MOVETO, *[Path.CURVE4] * 3, Path.LINETO, *[Path.CURVE4] * 3, Path.CLOSEPOLY]


def flows(
    frame: pl.DataFrame, item: str, step: str, group: str, *, by: str, empty: str = NOTHING
) -> Chart | Shown:
    """Draw each `step`'s groups as bars, joined by ribbons of the items that they share.

    The frame has a row for each item at each step. Ribbons are coloured `by` a column.
    """
    if frame.is_empty():
        return note(empty)
    rows = pl.DataFrame(
        {
            "item": labels(frame, item),
            "step": frame[step],
            "group": labels(frame, group),
            "kind": labels(frame, by),
        }
    )
    colors = group_colors(frame, rows["kind"])
    steps = [part for _, part in rows.sort("step").group_by("step", maintain_order=True)]
    # Kinds that share a group at the first step lie together, so that few ribbons cross.
    kinds = (
        steps[0]
        .with_columns(weight=pl.len().over("group"))
        .group_by("kind")
        .agg(pl.col("weight").mode().max(), pl.len())
        .sort("weight", "len", "kind", descending=[True, True, False])["kind"]
    )
    rank = {kind: place for place, kind in enumerate(kinds)}
    legend = {kind: colors[kind] for kind in kinds.head(_MOST_IN_LEGEND)}
    canvas = Canvas(_TOP + _HEIGHT + 6, legend=legend)
    unit = 0.8 * _HEIGHT / max(part.height for part in steps)
    xs = [60 + (WIDTH - 120) * place / max(1, len(steps) - 1) for place in range(len(steps))]
    tops = [
        _draw_bars(canvas, part, step, rank, x, unit) for part, x in zip(steps, xs, strict=True)
    ]
    for (one, x, upper), (other, next_x, lower) in pairwise(zip(steps, xs, tops, strict=True)):
        shared = one.join(other, on="item").group_by("group", "group_right", "kind").len().rows()
        shared.sort(key=lambda row: (rank.get(row[2], 0), upper[row[0]], lower[row[1]]))
        left_used: dict[str, float] = defaultdict(float)
        right_used: dict[str, float] = defaultdict(float)
        for source, target, kind, count in shared:
            start, end = upper[source] + left_used[source], lower[target] + right_used[target]
            left_used[source] += count * unit
            right_used[target] += count * unit
            if count >= _SMALLEST_RIBBON * one.height:
                _draw_ribbon(canvas, x, start, next_x, end, count * unit, colors[kind])
    return Chart(canvas.figure, f"flows between {group} by {step}")


def _draw_bars(
    canvas: Canvas, part: pl.DataFrame, step: str, rank: dict[str, int], x: float, unit: float
) -> dict[str, float]:
    """Draw one step's groups and return the top of each."""
    place = pl.col("kind").replace_strict(rank, default=0).median()
    groups = part.group_by("group").agg(pl.len(), place=place).sort("place", "len", "group")
    canvas.write(x, 8, fit(f"{step.capitalize()} {part['step'][0]}", 118), "center")
    canvas.write(x, 25, f"{groups.height:,} groups", "center", color=palette.MUTED_INK)
    gap = (_HEIGHT - part.height * unit) / max(1, groups.height - 1)
    tops, y = {}, float(_TOP)
    for name, count, _ in groups.iter_rows():
        tops[name] = y
        canvas.box(x - _BAR / 2, y, _BAR, count * unit, palette.MUTED_INK, zorder=3)
        y += count * unit + gap
    return tops


def _draw_ribbon(
    canvas: Canvas, x: float, y: float, to_x: float, to_y: float, thickness: float, color: str
) -> None:
    upper = [(x, y), ((x + to_x) / 2, y), ((x + to_x) / 2, to_y), (to_x, to_y)]
    lower = [(across, down + thickness) for across, down in reversed(upper)]
    outline = Path([*upper, *lower, upper[0]], _CURVE)
    canvas.axes.add_artist(PathPatch(outline, facecolor=color, linewidth=0, alpha=0.75))
