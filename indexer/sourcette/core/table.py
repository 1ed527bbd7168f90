"""`Table`: the answer to a query, as rows with named and typed columns.

Loading polars takes longer than most queries do. So queries return a `Table`, which the command
line and the MCP server print as it is, and which `Index` turns into a frame for Python users.
"""

from __future__ import annotations

from collections import Counter

from sourcette.core.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Mapping, Sequence
    from typing import Any

    import polars as pl


class Table(Record):
    """Rows with named columns, and what the reader must know about them.

    >>> table = Table({"path": str, "is_test": bool}, [("a.py", 0), ("test_a.py", 1)])
    >>> list(table.where(lambda row: row["is_test"]))
    [{'path': 'test_a.py', 'is_test': True}]
    """

    columns: Mapping[str, Any]
    """Each name with its type: `str`, `int`, `float`, `bool` or `list[str]`. A list of records
    is written as one example of its fields, such as `[{"path": str, "line": int}]`."""
    rows: Sequence[Sequence[Any]]
    notices: Sequence[str] = ()
    """What the query could not see, to be shown beside the answer."""
    ranked_per_project: bool = False
    """Each project has a ranking of its own, so that a limit holds for each."""

    @classmethod
    def of_frame(cls, frame: pl.DataFrame) -> Table:
        return cls(frame.schema, frame.rows())

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        """Yield each row as a dict, with SQLite's 0 and 1 as booleans where the column is one."""
        casts = {name: kind for name, kind in self.columns.items() if kind is bool or kind is float}
        for values in self.rows:
            row = dict(zip(self.columns, values, strict=True))
            for name, cast in casts.items():
                if row[name] is not None:
                    row[name] = cast(row[name])
            yield row

    def column(self, name: str) -> list[Any]:
        position = list(self.columns).index(name)
        return [values[position] for values in self.rows]

    def where(self, is_wanted: Callable[[dict[str, Any]], object]) -> Table:
        pairs = zip(self.rows, self, strict=True)
        return self.replace(rows=[values for values, row in pairs if is_wanted(row)])

    def head(self, limit: int | None) -> Table:
        """Return the first `limit` rows: of each project, if each has a ranking of its own."""
        if limit is None or not self.ranked_per_project:
            return self.replace(rows=self.rows[:limit])
        seen: Counter[str] = Counter()
        kept = []
        for values, project in zip(self.rows, self.column("project"), strict=True):
            seen[project] += 1
            if seen[project] <= limit:
                kept.append(values)
        return self.replace(rows=kept)

    def frame(self) -> pl.DataFrame:
        """Return a polars frame, whose columns have the same types with or without rows."""
        import polars as pl

        schema = {name: _polars_type(kind) for name, kind in self.columns.items()}
        return pl.DataFrame(self.rows, schema=schema, orient="row", strict=False)


def _polars_type(kind: Any) -> Any:
    import polars as pl

    if isinstance(kind, list):
        [fields] = kind
        return pl.List(pl.Struct(pl.Schema(fields)))
    return kind
