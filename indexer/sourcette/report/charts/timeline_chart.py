"""Lines through time, in a small panel for each measure."""

import math
from datetime import datetime
from functools import partial

import polars as pl
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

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

_PANEL_HEIGHT = 190
_PANEL_WIDTH = 300
_MOST_LINES = 12
_MOST_DOTS = 40


def timeline(
    frame: pl.DataFrame,
    time: str,
    value: str,
    *,
    panels: str | None = None,
    by: str | None = None,
    empty: str = NOTHING,
) -> Chart | Shown:
    """Draw `value` from zero up, against the ISO dates in `time`.

    Each value of `panels` gets a panel, and each of the first 12 of `by` a line in it.
    """
    points = pl.DataFrame(
        {
            "panel": frame[panels].cast(str) if panels else [heading(value)] * frame.height,
            "line": labels(frame, by) if by else [""] * frame.height,
            "day": [_day(text) for text in frame[time]],
            "value": frame[value].cast(float),
        },
        schema={"panel": str, "line": str, "day": float, "value": float},
    ).drop_nulls()
    if points["day"].n_unique() < 2:
        return note(empty)
    colors = dict(list(group_colors(points, points["line"]).items())[:_MOST_LINES])
    parts = points.filter(pl.col("line").is_in(list(colors))).partition_by("panel")
    span = min(points["day"]), max(points["day"])
    return Chart.at_both_widths(partial(_draw, parts, colors, span), f"{value} through time")


def _draw(
    parts: list[pl.DataFrame], colors: dict[str, str], span: tuple[float, float], width: int
) -> Figure:
    across = min(len(parts), width // _PANEL_WIDTH)
    height = _PANEL_HEIGHT if len(parts) > 1 else 1.5 * _PANEL_HEIGHT
    bottom = height * math.ceil(len(parts) / across)
    canvas = Canvas(bottom, width, colors if len(colors) > 1 else None)
    for place, part in enumerate(parts):
        row, column = divmod(place, across)
        box = (column * width / across, row * height, width / across, height)
        _draw_panel(canvas, part, colors, span, box)
    return canvas.figure


def _day(text: str) -> float:
    moment = datetime.fromisoformat(text)
    return moment.toordinal() + (60 * moment.hour + moment.minute + moment.second / 60) / 1440


def _draw_panel(
    canvas: Canvas,
    points: pl.DataFrame,
    colors: dict[str, str],
    span: tuple[float, float],
    place: tuple[float, float, float, float],
) -> None:
    x, y, width, height = place
    locator = MaxNLocator(4, steps=[1, 2, 5, 10], integer=True)
    ticks = list(locator.tick_values(0, max(*points["value"], 1)))
    left = x + max(text_width(readable_number(tick), SMALL_TEXT_SIZE) for tick in ticks) + 8
    right, top, base = x + width - 24, y + 34, y + height - 34

    def across(day: float) -> float:
        return left + (right - left) * (day - span[0]) / (span[1] - span[0])

    def down(amount: float) -> float:
        return float(base - (base - top) * amount / ticks[-1])

    canvas.write(x, y + 12, fit(points["panel"][0], width - 12))
    muted = {"color": palette.MUTED_INK, "size": SMALL_TEXT_SIZE}
    for tick in ticks:
        canvas.box(left, down(tick), right - left, 1, palette.GRID)
        canvas.write(left - 5, down(tick), readable_number(tick), "right", **muted)
    for day, words, side in _time_ticks(span, most=int((right - left) // 48)):
        canvas.box(across(day), base, 1, 4, palette.GREY)
        canvas.write(across(day), base + 13, words, side, **muted)
    for (name,), line in points.sort("day").group_by("line", maintain_order=True):
        canvas.axes.plot(
            [across(day) for day in line["day"]],
            [down(amount) for amount in line["value"]],
            color=colors[name],
            linewidth=1.6,
            marker="o" if line.height <= _MOST_DOTS else "",
            markersize=2.5,
            zorder=3,
        )


def _time_ticks(span: tuple[float, float], most: int) -> list[tuple[float, str, str]]:
    """Return the day, words and alignment of each tick: new years, or else the two ends."""
    first, last = (datetime.fromordinal(int(day)) for day in span)
    years = range(first.year + 1, last.year + 1)
    if len(years) < 2:
        return [(span[0], f"{first:%Y-%m-%d}", "left"), (span[1], f"{last:%Y-%m-%d}", "right")]
    step = math.ceil(len(years) / most)
    return [(datetime(year, 1, 1).toordinal(), str(year), "center") for year in years[::-step]]
