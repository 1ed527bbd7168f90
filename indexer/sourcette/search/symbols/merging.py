"""The frame that `symbols` returns, and merging those of several indexes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import polars as pl

_MATCHES = ("exact", "prefix", "substring", "qualified")


def symbol_frame(symbols: Sequence[Mapping[str, Any]], more: bool) -> "pl.DataFrame":
    import polars as pl

    place = pl.Struct({"project": pl.String, "path": pl.String, "line": pl.Int64})
    schema: dict[str, Any] = {
        **dict.fromkeys(("project", "name", "qualified_name", "kind", "path"), pl.String),
        "line": pl.Int64,
        "signature": pl.String,
        "match": pl.String,
        "katz": pl.Float64,
        "digest": pl.Int64,
        "places": pl.List(place),
        "more": pl.Boolean,
    }
    return pl.from_dicts([{**symbol, "more": more} for symbol in symbols], schema)


def merge_symbols(
    frames: Sequence["pl.DataFrame"], limit: int = 30, per_project: int = 20
) -> "pl.DataFrame":
    """Return the results of several indexes as one index would have given them."""
    rows = [
        (_MATCHES.index(row["match"]), -row["katz"], position, row["project"], row)
        for frame in frames
        for position, row in enumerate(frame.iter_rows(named=True))
    ]
    more = any(row["more"] for *_, row in rows)
    kept: dict[int, dict[str, Any]] = {}
    counts: Counter[str] = Counter()
    for *_, row in sorted(rows, key=lambda entry: entry[:4]):
        if first := kept.get(row["digest"]):
            first["places"] += [place for place in row["places"] if place not in first["places"]]
        elif len(kept) < limit and counts[row["project"]] < per_project:
            kept[row["digest"]] = row
            counts[row["project"]] += 1
        else:
            more = True
    return symbol_frame(list(kept.values()), more)
