"""Printing rows for people, as JSON lines or as CSV. A `style` is "json", "csv" or None."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sourcette.core.decoding import printable
from sourcette.core.strings.spreadsheet import inert_cell
from sourcette.core.table import Table

_MAX_COLUMN_WIDTH = 70
"""A longer cell is printed whole, but does not widen its column for the other rows."""


def say(message: str) -> None:
    """Tell the user something that is not part of the result."""
    print(printable(message), file=sys.stderr)


def place(path: str, line: int | None) -> str:
    """Return `path:line`, which editors and terminals can open."""
    return f"{path}:{line}" if line else path


def print_table(table: Table, style: str | None, shown: Sequence[str] = ()) -> None:
    """Print every column as JSON or CSV; or for people, those in `shown`.

    There, "place" stands for `path:line`, and `project` is left out if all rows have the same.
    """
    if style:
        print_rows(table, list(table.columns), style)
        return
    columns = list(shown or table.columns)
    if "project" in columns and len(set(table.column("project"))) == 1:
        columns.remove("project")
    rows: Iterable[Mapping[str, Any]] = table
    if "place" in columns:
        rows = (row | {"place": place(row["path"], row["line"])} for row in table)
    print_rows(rows, columns, None)


def print_rows(
    rows: Iterable[Mapping[str, Any]], columns: Sequence[str], style: str | None
) -> None:
    if style == "json":
        sys.stdout.writelines(json.dumps(row, default=str) + "\n" for row in rows)
    elif style == "csv":
        import csv

        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(columns)
        clean = _terminal_cell if sys.stdout.isatty() else inert_cell
        writer.writerows([clean(row[column]) for column in columns] for row in rows)
    else:
        _print_aligned([[_readable(row[column]) for column in columns] for row in rows], columns)


def _terminal_cell(value: object) -> object:
    return printable(str(inert_cell(value))) if isinstance(value, str) else inert_cell(value)


def _readable(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    if isinstance(value, list):
        return ", ".join(map(_readable, value))
    return "" if value is None else printable(str(value))


def _print_aligned(cells: list[list[str]], columns: Sequence[str]) -> None:
    if cells and len(columns) > 1 and sys.stdout.isatty():
        cells.insert(0, [column.upper() for column in columns])
    widths = [min(_MAX_COLUMN_WIDTH, max(map(len, column))) for column in zip(*cells, strict=True)]
    sys.stdout.writelines("  ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in cells)
