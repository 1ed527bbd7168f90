"""Facets that neither time out nor hold up the page on a table of millions of rows.

Datasette runs a query for each facet and three for each column that it might suggest, and gives
up on the slow ones. Here one grouped query serves all of a table's facets, its result is kept
until the index changes, and suggestions are turned off where they could only time out.
"""

import asyncio
import re
import sqlite3
from collections import Counter
from contextlib import AbstractContextManager
from typing import Any
from urllib.parse import parse_qsl, urlencode

from datasette.facets import Facet
from datasette.utils import path_with_added_args, path_with_removed_args

from datasette_sourcette.served import location_of
from sourcette import SourcetteError
from sourcette.core.reporter import Collector
from sourcette.queries.tree.facets import has_more_rows, value_groups

FACETS = {
    "files": (
        "project", "language", "extension", "mime_type", "top_directory", "community", "kind",
    ),
    "nodes": ("project", "kind"),
    "edges": ("kind",),
    "imports": ("project", "external"),
    "packages": ("project", "ecosystem", "status"),
    "routes": ("project", "method", "framework"),
    "communities": ("project",),
    "skipped": ("project", "stage", "reason"),
    "sync_runs": ("project", "trigger"),
    "commits": ("project", "is_fix", "is_bulk"),
    "authors": ("project", "is_bot"),
    "snapshots": ("project", "scope", "measure"),
}  # fmt: skip
_LABELS = {
    ("external", 0): "a file", ("external", 1): "a package",
    **{(flag, 0): "no" for flag in ("is_fix", "is_bulk", "is_bot")},
    **{(flag, 1): "yes" for flag in ("is_fix", "is_bulk", "is_bot")},
}  # fmt: skip
_EQUALS = re.compile(r'"?(?P<column>\w+)"? = :(?P<parameter>p\d+)')
_LARGE_ROWS = 5_000


def _connect(location: str) -> AbstractContextManager[sqlite3.Connection]:
    from sourcette import Index  # Not when Datasette starts: it may serve no index at all.

    return Index(location, auto_sync=False, reporter=Collector()).connect()


def whole_table_groups(location: str, table: str) -> list[tuple[Any, ...]]:
    with _connect(location) as db:
        return value_groups(db, table, FACETS[table])


def _chosen_values(table: str, where: str, parameters: Any) -> dict[str, str] | None:
    """Return the value of each facet that was clicked, or None if `where` says anything else."""
    chosen = {}
    for term in filter(None, where.removeprefix("where ").split(" and ")):
        match = _EQUALS.fullmatch(term)
        if not match or match["column"] not in FACETS[table] or match["column"] in chosen:
            return None
        chosen[match["column"]] = parameters[match["parameter"]]
    return chosen


def _value_counts(
    location: str, table: str, where: str, parameters: Any
) -> dict[str, Counter[Any]]:
    """Return how many of the rows that `where` selects have each value of each facet."""
    columns = FACETS[table]
    chosen = _chosen_values(table, where, parameters)
    if chosen is None:
        with _connect(location) as db:
            found = value_groups(db, table, columns, where, tuple(dict(parameters).items()))
    else:
        found = whole_table_groups(location, table)
        for column, value in chosen.items():
            place = 1 + columns.index(column)
            found = [row for row in found if row[place] is not None and str(row[place]) == value]
    counts: dict[str, Counter[Any]] = {column: Counter() for column in columns}
    for rows, *values in found:
        for column, value in zip(columns, values, strict=True):
            if value is not None and value != "":
                counts[column][value] += rows
    return counts


def _without_last_condition(where: str) -> str:
    depth = 0
    for position in reversed(range(len(where))):
        depth += {")": 1, "(": -1}.get(where[position], 0)
        if depth == 0 and where.startswith(" and ", position):
            return where[:position]
    return ""


class IndexFacet(Facet):  # type: ignore[misc]
    type = "sourcette"

    async def facet_results(self) -> tuple[list[dict[str, Any]], list[str]]:
        location = location_of(self.ds, self.database)
        if not location or self.table not in FACETS or not self.ds.setting("allow_facet"):
            return [], []
        _, _, rest = self.sql.partition(" from ")
        where = rest.partition(" ")[2].strip()
        if self.request.args.get("_next"):
            where = _without_last_condition(where)  # That one leaves out the earlier pages.
        try:
            counts = await asyncio.to_thread(
                _value_counts, location, self.table, where, self.params
            )
        except (sqlite3.OperationalError, SourcetteError):
            return [], list(FACETS[self.table])
        return [self._facet(column, values) for column, values in counts.items()], []

    def _facet(self, column: str, counts: Counter[Any]) -> dict[str, Any]:
        size = self.get_facet_size()
        chosen = self.get_querystring_pairs()
        results = []
        for value, count in sorted(counts.items(), key=lambda pair: (-pair[1], str(pair[0])))[
            :size
        ]:
            keys = [key for key in (column, f"{column}__exact") if (key, str(value)) in chosen]
            toggle = path_with_removed_args if keys else path_with_added_args
            address = toggle(self.request, dict.fromkeys(keys or [column], str(value)))
            if "?" in address:  # A choice starts again from the first page.
                address = path_with_removed_args(self.request, {"_next"}, address)
            results.append({
                "value": value,
                "label": _LABELS.get((column, value), value),
                "count": count,
                "toggle_url": self.ds.absolute_url(self.request, self._under_base(address)),
                "selected": bool(keys),
            })  # fmt: skip
        return {
            "name": column,
            "type": "column",
            "hideable": False,
            "toggle_url": self._under_base(
                path_with_removed_args(
                    self.request, {"_facet": column, "_next": self.request.args.get("_next")}
                )
            ),
            "results": results,
            "truncated": len(counts) > size,
        }

    def _under_base(self, address: str) -> str:
        """A proxy may or may not have taken `base_url` off the request's path."""
        return str(self.ds.urls.path(address.removeprefix(self.ds.setting("base_url"))))


def _is_large(location: str, table: str) -> bool:
    try:
        with _connect(location) as db:
            return has_more_rows(db, table, _LARGE_ROWS)
    except (sqlite3.OperationalError, SourcetteError):
        return False


async def without_slow_facets(location: str, table: str, query: bytes) -> bytes:
    """Return a table page's query string, less the facet work that `IndexFacet` replaces."""
    given = parse_qsl(query.decode("latin-1"), keep_blank_values=True)
    pairs = [pair for pair in given if pair[0] != "_facet" or pair[1] not in FACETS.get(table, ())]
    if "_nosuggest" not in dict(pairs) and await asyncio.to_thread(_is_large, location, table):
        pairs.append(("_nosuggest", "1"))
    return query if pairs == given else urlencode(pairs).encode()
