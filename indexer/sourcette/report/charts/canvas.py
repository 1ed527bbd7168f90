"""A figure laid out in pixels, and its display as SVG.

Text is measured in DejaVu Sans, which comes with matplotlib, and drawn by the browser, which
has glyphs for every script. The fonts that a browser picks are narrower, so what fits here
fits there.

A page never shrinks a chart, as its labels could then not be read. Most kinds are drawn a second
time, `NARROW`, for phones; the others scroll there.
"""

import functools
import io
import re
import unicodedata
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import matplotlib
import polars as pl
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, get_font
from matplotlib.ft2font import LoadFlags
from matplotlib.patches import Rectangle

from sourcette.core.decoding import printable
from sourcette.drawing import palette
from sourcette.report.display import NARROW_SVG

WIDTH = 900
NARROW = 340
TEXT_SIZE = 12
SMALL_TEXT_SIZE = 11
NOTHING = "Nothing to show."
FONT = "DejaVu Sans"
_SAME_IN_EVERY_PROJECT = (
    "project",
    "language",
    "role",
    "pattern",
    "package",
    "ecosystem",
    "status",
    "change",
)
"""Columns whose values need no project's name before them."""
_SVG = {"svg.fonttype": "none", "svg.hashsalt": "sourcette"}
_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))


@dataclass(frozen=True)
class Chart:
    figure: Figure
    description: str
    narrow_figure: Callable[[], Figure] | None = None
    """Draws the same for a phone."""

    @classmethod
    def at_both_widths(cls, draw: Callable[[int], Figure], description: str) -> "Chart":
        return cls(draw(WIDTH), description, functools.partial(draw, NARROW))

    def _repr_svg_(self) -> str:
        return _as_svg(self.figure)

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        return {NARROW_SVG: _as_svg(self.narrow_figure())} if self.narrow_figure else {}

    def __repr__(self) -> str:
        return f"<{self.description}>"


def _as_svg(figure: Figure) -> str:
    stream = io.StringIO()
    with matplotlib.rc_context(_SVG), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing|.* does not support")
        figure.savefig(stream, format="svg", metadata=_NO_METADATA)
    svg = stream.getvalue()
    svg = re.sub(r'(?<=\d)pt(?=")', "", svg[svg.index("<svg") :], count=2)
    return svg.replace(f"font-family: '{FONT}'", "font-family: Helvetica, Arial, sans-serif")


class Canvas:
    """One unit is one pixel, from the top left corner. The legend goes below `height`."""

    def __init__(
        self, height: float, width: int = WIDTH, legend: Mapping[str, str] | None = None
    ) -> None:
        self.width = width
        entries = _legend_entries(legend or {}, width)
        total = height + (entries[-1].y + 12 if entries else 0)
        self.figure = Figure(figsize=(width / 72, total / 72), dpi=72, facecolor="white")
        self.axes = self.figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(total, 0))
        self.axes.set_axis_off()
        for x, y, words, color in entries:
            self.box(x, height + y - 5, 10, 10, color)
            self.write(x + 15, height + y, words)

    def write(self, x: float, y: float, words: str, ha: str = "left", **style: Any) -> None:
        style = {
            "size": TEXT_SIZE,
            "color": palette.INK,
            "va": "center_baseline",
            "zorder": 5,
            **style,
        }
        self.axes.text(x, y, printable(words), ha=ha, family=FONT, parse_math=False, **style)

    def box(
        self, x: float, y: float, width: float, height: float, color: Any, **style: Any
    ) -> None:
        style = {"linewidth": 0, "clip_on": False, **style}
        self.axes.add_artist(Rectangle((x, y), width, height, facecolor=color, **style))


class _LegendEntry(NamedTuple):
    x: float
    y: float
    words: str
    color: str


def _legend_entries(colors: Mapping[str, str], room: int) -> list[_LegendEntry]:
    entries, x, y = [], 0.0, 18.0
    for name, color in colors.items():
        words = fit(name, 270)
        width = text_width(words) + 24
        if x + width > room:
            x, y = 0, y + 20
        entries.append(_LegendEntry(x, y, words, color))
        x += width
    return entries


@functools.cache
def _advance(character: str) -> float:
    """Return a character's width as a share of the font's size."""
    font = get_font(findfont(FONT))
    if unicodedata.east_asian_width(character) in "WF" or not font.get_char_index(ord(character)):
        return 1.2
    font.set_size(100, 72)
    glyph = font.load_char(ord(character), LoadFlags.NO_HINTING)
    return float(glyph.linearHoriAdvance) / 2**16 / 100  # FreeType counts in 65,536ths.


def text_width(words: str, size: float = TEXT_SIZE) -> float:
    return size * sum(map(_advance, printable(words)))


def fit(words: str, width: float, size: float = TEXT_SIZE) -> str:
    """Return `words`, less as much of their middle as it takes to fit `width`."""
    kept, short = min(len(words), int(width)), words
    while kept > 0 and text_width(short, size) > width:
        kept -= 1
        short = f"{words[: kept // 3]}…{words[len(words) - (kept - kept // 3) :]}"
    return short


def wrap(words: str, width: float, lines: int, size: float = TEXT_SIZE) -> list[str]:
    """Break `words` after spaces, dots and slashes into at most `lines` lines that fit `width`."""
    rows = [""]
    for piece in re.findall(r"[^ ./]*[ ./]?", words):
        if rows[-1] and len(rows) < lines and text_width((rows[-1] + piece).strip(), size) > width:
            rows.append("")
        rows[-1] += piece
    return [fit(row.strip(), width, size) for row in rows if row.strip()]


def labels(frame: pl.DataFrame, column: str) -> pl.Series:
    """Return a column as text, led by the project's name if the frame holds several."""
    words = frame[column].cast(str).fill_null("(none)")
    if (
        column not in _SAME_IN_EVERY_PROJECT
        and "project" in frame.columns
        and frame["project"].n_unique() > 1
    ):
        return (frame["project"] + ": " + words).alias(column)
    return words


def group_colors(frame: pl.DataFrame, groups: pl.Series) -> dict[str, str]:
    """Return each group's colour: that of the frame's `color` column, or else one of ours."""
    if "color" in frame.columns:
        pairs = pl.DataFrame({"group": groups, "color": frame["color"].fill_null(palette.GREY)})
        return dict(pairs.unique("group", keep="first", maintain_order=True).iter_rows())
    names = groups.unique(maintain_order=True)
    return {name: palette.nth_color(place) for place, name in enumerate(names)}


def readable_number(value: float) -> str:
    return f"{value:,.0f}" if value == int(value) or abs(value) >= 100 else f"{value:.2f}"
