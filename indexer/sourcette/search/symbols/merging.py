"""The table that `symbols` returns, and merging those of several indexes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from sourcette.core.table import Table
from sourcette.search.symbols.names import DATA_KINDS

if TYPE_CHECKING:
    import polars as pl

MATCHES = ("exact", "prefix", "substring", "qualified")
_COLUMNS: dict[str, Any] = {
    **dict.fromkeys(("project", "name", "qualified_name", "kind", "path"), str),
    "line": int,
    "signature": str,
    "match": str,
    "katz": float,
    "digest": int,
    "places": [{"project": str, "path": str, "line": int}],
    "more": bool,
}


def symbol_table(symbols: Sequence[Mapping[str, Any]], more: bool) -> Table:
    rows = ({**symbol, "more": more} for symbol in symbols)
    return Table(_COLUMNS, [[row[column] for column in _COLUMNS] for row in rows])


def merge_symbols(
    frames: Sequence["pl.DataFrame"], limit: int = 30, per_project: int = 20
) -> "pl.DataFrame":
    """Return the results of several indexes as one index would have given them."""

    def order(entry: tuple[int, dict[str, Any]]) -> tuple[int, bool, float, int, str]:
        position, row = entry
        is_data = row["kind"] in DATA_KINDS
        return MATCHES.index(row["match"]), is_data, -row["katz"], position, row["project"]

    rows = [entry for frame in frames for entry in enumerate(frame.iter_rows(named=True))]
    more = any(row["more"] for _, row in rows)
    kept: dict[int, dict[str, Any]] = {}
    counts: Counter[str] = Counter()
    for _, row in sorted(rows, key=order):
        if first := kept.get(row["digest"]):
            first["places"] += [place for place in row["places"] if place not in first["places"]]
        elif len(kept) < limit and counts[row["project"]] < per_project:
            kept[row["digest"]] = row
            counts[row["project"]] += 1
        else:
            more = True
    return symbol_table(list(kept.values()), more).frame()
