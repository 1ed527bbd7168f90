"""Points, with labels on as many as have room."""

import math

import numpy as np
import polars as pl
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from sourcette.drawing import palette
from sourcette.report.charts.canvas import (
    NOTHING,
    SMALL_TEXT_SIZE,
    Canvas,
    Chart,
    fit,
    group_colors,
    labels,
    readable_number,
    text_width,
)
from sourcette.report.display.prose import Shown, heading, note

_HEIGHT = 500
_MOST_POINTS = 3000
_MOST_IN_LEGEND = 30
Points = NDArray[np.float64]


def scatter(
    frame: pl.DataFrame,
    x: str,
    y: str,
    *,
    label: str | None = None,
    size: str | None = None,
    by: str | None = None,
    scale: str | None = "linear",
    limit: int = 12,
    empty: str = NOTHING,
) -> Chart | Shown:
    """Draw the first 3,000 rows, label the first `limit`, and colour them `by` a column.

    `scale` is "linear", "log", or None for a map, which has no axes.
    """
    frame = frame.drop_nulls([x, y]).head(_MOST_POINTS)
    if frame.is_empty():
        return note(empty)
    groups = labels(frame, by) if by else pl.Series([""] * frame.height)
    colors = group_colors(frame, groups)
    common = groups.unique(maintain_order=True).head(_MOST_IN_LEGEND if by else 0)
    legend = {name: colors[name] for name in sorted(common)}
    radii = np.full(frame.height, 6.0 if frame.height < 200 else 3.5)
    if size:
        amounts = frame[size].fill_null(0).to_numpy().clip(0)
        radii = 2.5 + 13 * np.sqrt(amounts / (amounts.max() or 1))
    fills = (
        frame["color"].fill_null(palette.GREY)
        if "color" in frame
        else groups.replace_strict(colors)
    )
    names = labels(frame, label).head(limit).to_list() if label else []

    def draw(width: int) -> Figure:
        canvas = Canvas(_HEIGHT, width, legend)
        across, down, left, bottom = _draw_axes(canvas, frame[x], frame[y], scale)
        style = {"alpha": 0.8, "edgecolors": "white", "linewidths": 0.5, "clip_on": False}
        back = slice(None, None, -1)  # The first rows matter most, so they are drawn last.
        marks = across[back], down[back], (2 * radii[back]) ** 2, fills.to_list()[back]
        canvas.axes.scatter(*marks, zorder=2, **style)  # type: ignore[arg-type]
        _place_labels(canvas, names, across, down, radii, left, bottom)
        return canvas.figure

    return Chart.at_both_widths(draw, f"scatter of {y} against {x}")


def _draw_axes(
    canvas: Canvas, xs: pl.Series, ys: pl.Series, scale: str | None
) -> tuple[Points, Points, float, int]:
    """Return the pixels of the points, across and down, and the plot's left and bottom edges."""
    bottom = _HEIGHT - 42 if scale else _HEIGHT
    down, y_ticks = _scaled(ys, scale, bottom - 24, 44)
    left = 10 + max((text_width(words) for _, words in y_ticks), default=0) if scale else 0
    across, x_ticks = _scaled(xs, scale, left + 30, canvas.width - 40)
    if scale:
        muted = palette.MUTED_INK
        free_from = 0.0
        for place, words in x_ticks:
            canvas.box(place, 22, 1, bottom - 22, palette.GRID)
            half = text_width(words) / 2 + 2
            if place - half >= free_from:
                canvas.write(place, bottom + 12, words, "center", color=muted)
                free_from = place + half
        for place, words in y_ticks:
            canvas.box(left, place, canvas.width - left, 1, palette.GRID)
            canvas.write(left - 6, place, words, "right", color=muted)
        canvas.write(canvas.width - 2, bottom + 32, f"{heading(xs.name)} →", "right", color=muted)
        canvas.write(0, 10, f"↑ {heading(ys.name)}", color=muted)
    return across, down, left, bottom


def _scaled(
    column: pl.Series, scale: str | None, start: float, end: float
) -> tuple[Points, list[tuple[float, str]]]:
    """Return the pixel of each value, and the ticks."""
    values = column.to_numpy().astype(float)
    if scale == "log":
        values = np.log10(values.clip(values[values > 0].min(initial=1)))
    low, high = float(values.min()), float(values.max())
    low, high = (low, high) if high > low else (low - 0.5, high + 0.5)
    if scale == "log":
        steps = (1, 2, 5) if high - low < 4 else (1,)
        ticks = [s * 10.0**p for p in range(math.floor(low), math.ceil(high) + 1) for s in steps]
        places = [math.log10(tick) for tick in ticks]
    else:
        places = ticks = list(MaxNLocator(7).tick_values(low, high))
    stretch = (end - start) / (high - low)
    return start + (values - low) * stretch, [
        (start + (place - low) * stretch, readable_number(tick))
        for place, tick in zip(places, ticks, strict=True)
        if low <= place <= high
    ]


def _shortened(name: str, room: float) -> str:
    """Drop the leading folders of a long path, and keep the project's name before it."""
    project, joint, path = name.partition(": ") if ": " in name else ("", "", name)
    parts = path.split("/")
    if len(parts) > 2 and text_width(name, SMALL_TEXT_SIZE) > 150:
        name = f"{project}{joint}…/{parts[-2]}/{parts[-1]}"
    return fit(name, room, SMALL_TEXT_SIZE)


def _place_labels(
    canvas: Canvas,
    names: list[str],
    xs: Points,
    ys: Points,
    radii: Points,
    left: float,
    bottom: int,
) -> None:
    """Put each label in the free place nearby that hides the fewest points."""
    taken: list[tuple[float, float, float]] = []
    backing = {"facecolor": "white", "alpha": 0.75, "linewidth": 0, "pad": 0.5}
    importance = np.where(np.arange(len(xs)) < len(names), 8, 1)
    for name, x, y, radius in zip(names, xs, ys, radii, strict=False):
        words = _shortened(name, min(230, canvas.width / 2))
        width = text_width(words, SMALL_TEXT_SIZE)
        options = []
        for lift in (0, -14, 14, -28, 28, -44, 44, -60, 60, -76, 76):
            for side in (1, -1):
                anchor, middle = x + side * (radius + 4 + abs(lift) / 3), y + lift
                start, end = sorted((anchor, anchor + side * width))
                inside = left <= start and end <= canvas.width and 28 <= middle <= bottom - 8
                if inside and not any(
                    abs(middle - row) < 15 and start < b + 4 and a < end + 4 for a, b, row in taken
                ):
                    under = (
                        (xs + radii > start) & (xs - radii < end) & (abs(ys - middle) < 6 + radii)
                    )
                    hidden = importance[under].sum()
                    options.append((hidden + abs(lift) / 8, side, anchor, middle, start, end))
        if not options:
            continue
        _, side, anchor, middle, start, end = min(options)
        taken.append((start, end, middle))
        canvas.axes.plot(
            [x, anchor - side], [y, middle], color=palette.MUTED_INK, linewidth=0.6, zorder=4
        )
        canvas.write(
            anchor,
            middle,
            words,
            "left" if side > 0 else "right",
            size=SMALL_TEXT_SIZE,
            bbox=backing,
        )
