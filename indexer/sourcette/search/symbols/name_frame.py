"""The names of all definitions as a polars frame, for large indexes and regular expressions.

Besides the fields of `names.Entry`, the columns are `lower_name`, `lower_text` (both names, a line
each), and `is_data` and `length`, which are parts of the rank.
"""

import re
import sqlite3
from collections.abc import Collection

import polars as pl

from sourcette.core.errors import PatternError
from sourcette.search.symbols.names import DATA_KINDS, Entry
from sourcette.search.symbols.stored_copy import chunks_of_names
from sourcette.store.projects import list_projects

_RANK = {"is_data": False, "katz": True, "is_minor": False, "length": False, "qualified": False}
"""`Entry.rank` as columns, and whether each one descends."""


class NameFrame:
    """`names.Names` tells what the methods do."""

    def __init__(self, rows: pl.DataFrame) -> None:
        self._rows = rows

    def named(self, pattern: str) -> "NameFrame":
        name = pl.col("lower_name")
        start = re.split("[%_]", pattern)[0]
        rows = self._rows.filter(name.str.starts_with(start))  # Far quicker than an expression.
        if pattern == f"{start}%":
            return NameFrame(rows)
        whole = f"^{_as_regex(pattern)}$".removeprefix("^.*").removesuffix(".*$")
        return NameFrame(rows.filter(name.str.contains(whole)))

    def holding(self, pattern: str) -> "NameFrame":
        return self.searched("lower_text", _as_regex(pattern))

    def ending(self, pattern: str) -> "NameFrame":
        end = re.split("[%_]", pattern)[-1]
        ends = pl.col("lower_text").str.ends_with(end) | pl.col("lower_name").str.ends_with(end)
        return NameFrame(self._rows.filter(ends)).searched(
            "lower_text", rf"(?m)(?:^|\.){_as_regex(pattern)}$"
        )

    def searched(self, column: str, regex: str) -> "NameFrame":
        return NameFrame(self._rows.filter(pl.col(column).str.contains(regex)))

    def among(self, column: str, values: Collection[object]) -> "NameFrame":
        return NameFrame(self._rows.filter(pl.col(column).is_in(list(values))))

    def entries(self) -> list[Entry]:
        return list(map(Entry._make, self._rows.select(Entry._fields).iter_rows()))

    def best(self, count: int) -> list[Entry]:
        ranks = self._rows.select(list(_RANK)).with_row_index()
        places = ranks.bottom_k(count, by=list(_RANK), reverse=list(_RANK.values()))["index"]
        return NameFrame(self._rows[places]).entries()


def _as_regex(pattern: str) -> str:
    return pl.escape_regex(pattern).replace("_", ".").replace("%", ".*")


def checked_regex(text: str) -> str:
    """Return a pattern as polars takes it. Its engine is ripgrep's, which lacks RE2's `\\Q`."""
    pattern = re.sub(
        r"\\Q(.*?)(?:\\E|$)|\\.",
        lambda found: found[0] if found[1] is None else pl.escape_regex(found[1]),
        text,
    )
    try:
        for whole in (pattern, f"^(?:{pattern})$"):
            pl.Series([""]).str.contains(whole)
    except pl.exceptions.ComputeError as error:
        cause = re.search(r"(?m)^error: (.*)", str(error))
        reason = cause[1] if cause else "it is too large"
        raise PatternError(f"{text!r} is not a regular expression: {reason}") from None
    return pattern


def load_frame(db: sqlite3.Connection) -> NameFrame:
    """Return every definition of every project, and some that have gone. There must be one."""
    projects = list_projects(db)
    chunks = [
        chunk.with_columns(project=pl.lit(project.name, pl.Enum([p.name for p in projects])))
        for project in projects
        for chunk in chunks_of_names(db, project)
    ]
    scores = db.execute("SELECT node, katz FROM _definition_scores WHERE katz > 0").fetchall()
    katz = pl.DataFrame(scores, {"node": pl.Int64, "katz": pl.Float64}, orient="row")
    minor = [id for (id,) in db.execute("SELECT id FROM files WHERE is_test OR is_vendored")]
    name, qualified = pl.col("name"), pl.col("qualified")
    both = pl.when(qualified.str.ends_with(name)).then(qualified).otherwise(name + "\n" + qualified)
    return NameFrame(
        pl.concat(chunks)
        .join(katz, on="node", how="left")
        .with_columns(
            pl.col("katz").fill_null(0.0),
            lower_name=name.str.to_lowercase(),
            lower_text=both.str.to_lowercase(),
            is_data=pl.col("kind").is_in(DATA_KINDS),
            is_minor=pl.col("file").is_in(minor),
            length=qualified.str.len_bytes(),
        )
    )
