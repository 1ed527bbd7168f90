"""Looking up definitions: ranking the matches, joining copies, and cutting the list."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sourcette.core.reporter import Reporter
from sourcette.search.symbols.catalogue import Catalogue, Rows
from sourcette.search.symbols.merging import symbol_frame
from sourcette.search.symbols.name_patterns import Tier, matching
from sourcette.search.symbols.symbol_table import IDENTITY, identity_digest, kind_code
from sourcette.store.cache import Snapshot
from sourcette.store.projects import list_projects

if TYPE_CHECKING:
    import polars as pl

_FIRST_BATCH = 40


class _Node(NamedTuple):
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
    project: str | None
    limit: int
    per_project: int


def look_up(snapshot: Snapshot, query: SymbolQuery, reporter: Reporter) -> "pl.DataFrame":
    """Return the best definitions, with the columns that `Index.symbols` describes."""
    catalogue = snapshot.once(Catalogue)
    if query.project is not None and query.project not in catalogue.projects:
        list_projects(snapshot.db, query.project)  # Says which there are.
    if not len(catalogue.node):
        reporter.notice("this index has no definitions; they come from the graph stage")
    elif query.kind is not None and not (catalogue.kind == kind_code(query.kind)).any():
        reporter.notice(f"no definition is of kind {query.kind!r}; try class, function or method")
    tiers = matching(catalogue, query.text, exact=query.exact, regex=query.regex)
    selection = _Selection(snapshot, catalogue, query)
    for tier, rows in tiers if len(catalogue.node) else ():
        if query.project is not None:
            rows = rows[catalogue.project[rows] == catalogue.projects[query.project]]
        if query.kind is not None:
            rows = rows[catalogue.kind[rows] == kind_code(query.kind)]
        if len(rows):
            selection.take(tier, rows)
        if selection.more and selection.is_full():
            break
    return symbol_frame(selection.symbols, selection.more)


def _among(digests: NDArray[np.uint32], wanted: NDArray[np.uint32]) -> Rows:
    """Return the places of `wanted` in `digests`. A table of low bits rules out nearly all."""
    table = np.zeros(1 << 16, bool)
    table[wanted.astype(np.uint16)] = True
    places = np.flatnonzero(table.take(digests.astype(np.uint16)))
    return np.extract(np.isin(digests[places], wanted), places)


class _Selection:
    def __init__(self, snapshot: Snapshot, catalogue: Catalogue, query: SymbolQuery) -> None:
        self._db, self._catalogue, self._query = snapshot.db, catalogue, query
        self._counts: Counter[str] = Counter()
        self._closed = np.full(len(catalogue.projects), query.per_project == 0)
        """Projects that have had their share."""
        self.symbols: list[dict[str, object]] = []
        self.more = False

    def is_full(self) -> bool:
        asked = len(self._closed) if self._query.project is None else 1
        return len(self.symbols) >= self._query.limit or int(self._closed.sum()) >= asked

    def take(self, tier: Tier, rows: Rows) -> None:
        """Add the best of one tier's rows. Copies have the same names, so the same tier."""
        catalogue = self._catalogue
        digests = catalogue.digest[rows]
        shown: set[int] = set()
        for batch in self._batches(rows):
            copies = defaultdict(list)
            for node in self._fetch(rows[_among(digests, catalogue.digest[batch])]):
                copies[node.digest & 0xFFFFFFFF].append(node)
            for row in batch.tolist():
                if len(self.symbols) >= self._query.limit:
                    break
                if not self._closed[catalogue.project[row]]:
                    self._add(tier, copies[int(catalogue.digest[row])], shown)
        if not self.more:
            listed = np.array([digest & 0xFFFFFFFF for digest in shown], np.uint32)
            self.more = self._any_exists(np.delete(rows, _among(digests, listed)))

    def _add(self, tier: Tier, nodes: list[_Node], shown: set[int]) -> None:
        """Add the best of `nodes` that may still come, with its copies."""
        for lead in nodes:
            if lead.digest in shown or self._counts[lead.project] >= self._query.per_project:
                continue
            others = [node for node in nodes if node.digest == lead.digest and node is not lead]
            places = [
                {"project": n.project, "path": n.path, "line": n.line} for n in (lead, *others)
            ]
            self.symbols.append(lead._asdict() | {"match": tier.label, "places": places})
            shown.add(lead.digest)
            self._counts[lead.project] += 1
            if self._counts[lead.project] == self._query.per_project:
                self._closed[self._catalogue.projects[lead.project]] = True
            return

    def _batches(self, rows: Rows) -> Iterator[Rows]:
        """Yield `rows` in their final order, sorting no more of them than are wanted."""
        catalogue, size = self._catalogue, _FIRST_BATCH
        while not self.is_full() and len(rows := rows[~self._closed[catalogue.project[rows]]]):
            order = catalogue.order[rows]
            last = min(size, len(rows)) - 1
            early = order <= np.partition(order, last)[last]
            best = rows[early]
            # Ids depend on the history of edits, so ties fall to what the definitions are.
            names = [
                catalogue.text[a:b]
                for a, b in zip(
                    catalogue.start[best].tolist(), catalogue.end[best].tolist(), strict=True
                )
            ]
            keys = (catalogue.digest[best], catalogue.project[best], np.array(names), order[early])
            best = best[np.lexsort(keys)]
            yield best[:size]
            rows, size = np.concatenate([best[size:], rows[~early]]), 2 * size

    def _fetch(self, rows: Rows) -> list[_Node]:
        """Return those of `rows` that still exist, best first."""
        found = self._db.execute(
            "SELECT n.project, n.name, qualified_name, n.kind, n.path, line, signature,"
            f" coalesce(s.katz, 0.0), CAST({IDENTITY} AS BLOB) FROM json_each(?)"
            " CROSS JOIN nodes n ON n.id = value CROSS JOIN files f ON f.id = n.file"
            " LEFT JOIN _definition_scores s ON s.node = n.id"
            " ORDER BY is_vendored, 8 DESC, is_test, n.project, n.path, line",
            (json.dumps(self._catalogue.node[rows].tolist()),),
        )
        return [_Node._make((*row[:-1], identity_digest(row[-1]))) for row in found]

    def _any_exists(self, rows: Rows) -> bool:
        sql = "SELECT 1 FROM json_each(?) CROSS JOIN nodes ON nodes.id = value LIMIT 1"
        for start in range(0, len(rows), _FIRST_BATCH):
            nodes = self._catalogue.node[rows[start : start + _FIRST_BATCH]]
            if self._db.execute(sql, (json.dumps(nodes.tolist()),)).fetchone():
                return True
        return False
