"""A frame as a table for people."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import polars as pl
from markupsafe import Markup

from sourcette.core.strings.units import readable_size
from sourcette.report.display.prose import Shown, code, heading, say, text

MOST_ROWS = 2000
_LONGEST_CELL = 300
_LONGEST_UNBROKEN = 36
_PATHS = ("path", "other", "source", "target", "manifest", "central_file")
_CODE = (*_PATHS, "folder", "pattern", "package", "qualified_name", "example", "route", "handler")


def show_table(
    frame: pl.DataFrame,
    rows: int,
    *,
    with_project: bool,
    color_of: Callable[[Mapping[str, Any], str], str | None],
    has_changed: Callable[[Mapping[str, Any], str], bool],
) -> Shown:
    """Show `rows` rows, fold the next ones away, and say how many are left out."""
    hidden = ["color", "summary"] if with_project else ["color", "summary", "project"]
    columns = [c for c in frame.columns if c not in hidden and not frame[c].is_null().all()]
    sides = {c: "right" if frame.schema[c].is_numeric() else "left" for c in columns}

    def cell(row: Mapping[str, Any], column: str) -> Markup:
        value = row[column]
        color = color_of(row, value) if isinstance(value, str) and _is_subsystem(column) else None
        if color:
            return say('<span style="color:{}">●</span>&nbsp;{}', color, _breakable(value))
        if isinstance(value, str) and column in _PATHS and has_changed(row, value):
            return say('{} <em class="note">changed since</em>', _value(value, column))
        return _value(value, column)

    def table(part: pl.DataFrame) -> Markup:
        head = (say('<th style="text-align:{}">{}</th>', sides[c], heading(c)) for c in columns)
        lines = [Markup().join(head)]
        for row in part.iter_rows(named=True):
            # On a phone, a row is a card whose cells carry their own headings.
            template = '<td style="text-align:{}" data-heading="{}">{}</td>'
            cells = (say(template, sides[c], heading(c), cell(row, c)) for c in columns)
            lines.append(Markup().join(cells))
            if summary := row.get("summary"):
                below = '<td class="summary" colspan="{}" style="text-align:left">{}</td>'
                lines.append(say(below, len(columns), " ".join(str(summary).split())))
        body = Markup().join(say("<tr>{}</tr>", line) for line in lines)
        return say('<table class="rows">{}</table>', body)

    # Folding away one or two rows would save no space.
    rows = frame.height if frame.height <= rows + 2 else rows
    folded = frame.slice(rows, max(0, MOST_ROWS - rows))
    html = table(frame.head(rows)) if rows else Markup()
    if folded.height:
        words = f"{folded.height:,} more" if rows else f"A table of {folded.height:,} rows"
        html += say("<details><summary>{}</summary>{}</details>", words, table(folded))
    if left_out := frame.height - rows - folded.height:
        html += say('<p class="note">{:,} further rows are not listed.</p>', left_out)
    return Shown(html, str(frame.select(columns).head(rows)))


def _is_subsystem(column: str) -> bool:
    return column in ("community", "source", "target") or column.endswith("_community")


def _breakable(value: str) -> Markup:
    """Let a long path or name wrap between its parts. A short one stays whole, to search for."""
    if len(value) <= _LONGEST_UNBROKEN:
        return text(value)
    parts = re.findall(r"[^/]{0,40}?(?:/|\.(?=[A-Z]))|[^/]{1,40}", value)
    return Markup("<wbr>").join(map(text, parts))


def _value(value: object, column: str) -> Markup:
    match value:
        case None:
            return Markup()
        case bool():
            return text("yes" if value else "no")
        case int() if column == "bytes":
            return text(readable_size(value))
        case int():
            return text(str(value) if column == "line" else f"{value:,}")
        case float():
            return text(
                f"{value:.0%}" if column in ("share", "similarity", "orphaned") else f"{value:.2f}"
            )
        case list():
            joint = " → " if column == "example" else ", "
            return text(joint).join(_value(item, column) for item in value[:_LONGEST_CELL])
    words = str(value).strip().replace("\t", " ")
    if len(words) > _LONGEST_CELL:
        words = words[:_LONGEST_CELL] + "…"
    if column == "text":
        return say('<code style="white-space:normal;overflow-wrap:anywhere">{}</code>', words)
    if column in _CODE:
        return code(_breakable(words))
    if len(words) > 60:
        return say('<span style="overflow-wrap:anywhere">{}</span>', words)
    return text(words)
