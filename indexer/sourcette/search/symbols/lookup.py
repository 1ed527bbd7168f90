"""Looking up definitions: ranking the matches, joining copies, and cutting the list."""

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl
from xxhash import xxh3_64_intdigest

from sourcette.core.reporter import Reporter
from sourcette.core.table import Table
from sourcette.search.symbols.matching import Tier, tiers
from sourcette.search.symbols.merging import symbol_table
from sourcette.search.symbols.names import load_names
from sourcette.store.cache import Snapshot
from sourcette.store.projects import list_projects
from sourcette.store.selection import FileFilter

_FIRST_BATCH = 40
_ORDER = {"is_data": False, "katz": True, "is_minor": False, "length": False, "qualified": False}
"""Within a tier: the columns that decide the order, and whether each one descends."""

_IDENTITY = (
    "n.kind || ' ' || n.qualified_name || ' ' || f.name || ' '"
    " || coalesce(n.digest, n.project || '/' || f.path || ':' || coalesce(n.line, ''))"
)
"""SQL for a text that copies of a definition share. Imported ones have no digest, so no copies."""


class _Definition(NamedTuple):
    node: int
    project: str
    name: str
    qualified_name: str
    kind: str
    path: str
    line: int | None
    signature: str | None
    katz: float
    digest: int


@dataclass(frozen=True)
class SymbolQuery:
    text: str
    exact: bool
    regex: bool
    kind: str | None
    files: FileFilter
    limit: int
    per_project: int


def look_up(snapshot: Snapshot, query: SymbolQuery, reporter: Reporter) -> Table:
    """Return the best definitions, with the columns that `Index.symbols` describes."""
    db, names = snapshot.db, snapshot.once(load_names)
    projects = [project.name for project in list_projects(db, query.files.project)]
    found = tiers(db, names, query.text, exact=query.exact, regex=query.regex)
    if names.is_empty():
        reporter.notice("this index has no definitions; they come from the graph stage")
        return symbol_table([], more=False)
    wanted = [] if query.files.project is None else [pl.col("project") == query.files.project]
    if query.files != FileFilter(query.files.project):
        condition, values = query.files.where()
        files = db.execute(f"SELECT id FROM files WHERE {condition}", values)
        wanted.append(pl.col("file").is_in([id for (id,) in files]))
    if query.kind is not None:
        wanted.append(pl.col("kind") == query.kind.lower())

    selection = _Selection(db, query, projects)
    for match, rows in found:
        selection.take(Tier(match, rows.filter(wanted) if wanted else rows))
        if selection.is_done():
            break
    if query.kind is not None and not selection.symbols:
        sql = "SELECT 1 FROM nodes WHERE kind = ? COLLATE NOCASE AND file IS NOT NULL"
        if not db.execute(sql, (query.kind,)).fetchone():
            reporter.notice(
                f"no definition is of kind {query.kind!r}; try class, function or method"
            )
    return symbol_table(selection.symbols, selection.more)


class _Selection:
    """The results so far. `more` turns true when a definition is met that there is no room for."""

    def __init__(self, db: sqlite3.Connection, query: SymbolQuery, projects: list[str]) -> None:
        self._db, self._query = db, query
        self._open_projects = set(projects)
        self._counts: Counter[str] = Counter()
        self._shown: set[int] = set()
        self.symbols: list[dict[str, object]] = []
        self.more = False

    def is_done(self) -> bool:
        return self.more and (len(self.symbols) >= self._query.limit or not self._open_projects)

    def take(self, tier: Tier) -> None:
        for batch in self._best_first(tier.rows):
            # Copies have the same qualified name, so they are in the same tier.
            namesakes = tier.rows.filter(pl.col("qualified").is_in(batch["qualified"].implode()))
            live = {found.node: found for found in self._fetch(namesakes["node"].to_list())}
            copies = defaultdict(list)
            for definition in live.values():
                copies[definition.digest].append(definition)
            # Ids depend on the history of edits, so ties fall to where the definitions are.
            ranked = [
                (rank, live[node].project, live[node].path, live[node].line or 0, live[node].digest)
                for node, rank in batch.select("node", "rank").iter_rows()
                if node in live
            ]
            for *_, digest in sorted(ranked):
                if digest not in self._shown and not self.is_done():
                    self._add(tier.match, copies[digest])

    def _add(self, match: str, copies: list[_Definition]) -> None:
        """Add one result, led by the best copy whose project has not had its share."""
        leads = (copy for copy in copies if self._counts[copy.project] < self._query.per_project)
        lead = next(leads, None)
        if lead is None or len(self.symbols) >= self._query.limit:
            self.more = True
            self._open_projects -= {copy.project for copy in copies}
            return
        places = [
            {"project": copy.project, "path": copy.path, "line": copy.line}
            for copy in sorted(copies, key=lambda copy: copy is not lead)
        ]
        self.symbols.append(lead._asdict() | {"match": match, "places": places})
        self._shown.add(lead.digest)
        self._counts[lead.project] += 1

    def _best_first(self, rows: pl.DataFrame) -> Iterator[pl.DataFrame]:
        """Yield `rows` in growing batches, without sorting those that are never wanted.

        Rows that tie come in one batch, with the same number in the column `rank`.
        """
        columns, descending = list(_ORDER), list(_ORDER.values())
        size = _FIRST_BATCH
        while not rows.is_empty() and not self.is_done():
            best = rows.select(columns).bottom_k(size, by=columns, reverse=descending)
            ranks = best.unique().sort(columns, descending=descending).with_row_index("rank")
            namesakes = rows.filter(pl.col("qualified").is_in(best["qualified"].implode()))
            batch = namesakes.join(ranks, on=columns)
            yield batch
            if not self.is_done():
                is_left = ~pl.col("node").is_in(batch["node"].implode())
                rows = rows.filter(is_left, pl.col("project").is_in(list(self._open_projects)))
                size *= 2

    def _fetch(self, nodes: list[int]) -> list[_Definition]:
        """Return those of `nodes` that still exist. Of copies, the likeliest original is first."""
        rows = self._db.execute(
            "SELECT n.id, n.project, n.name, n.qualified_name, n.kind, n.path, line, signature,"
            f" coalesce(s.katz, 0.0) AS score, CAST({_IDENTITY} AS BLOB) FROM json_each(?)"
            " CROSS JOIN nodes n ON n.id = value CROSS JOIN files f ON f.id = n.file"
            " LEFT JOIN _definition_scores s ON s.node = n.id"
            " ORDER BY is_vendored, score DESC, is_test, n.project, n.path, line",
            (json.dumps(nodes),),
        )
        # 53 bits, so that a digest is exact in JavaScript too.
        return [_Definition._make((*row[:-1], xxh3_64_intdigest(row[-1]) >> 11)) for row in rows]
