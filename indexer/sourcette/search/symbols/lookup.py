"""Looking up definitions: ranking the matches, joining copies, and cutting the list."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Collection
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from sourcette.core.reporter import Reporter
from sourcette.core.table import Table
from sourcette.search.symbols.matching import Tier, tiers
from sourcette.search.symbols.merging import symbol_table
from sourcette.search.symbols.names import Entry
from sourcette.store.cache import Snapshot
from sourcette.store.projects import list_projects
from sourcette.store.selection import FileFilter
from sourcette.store.value_lists import listed

_FIRST_BATCH = 40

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


class SymbolQuery(NamedTuple):
    text: str
    exact: bool
    regex: bool
    kind: str | None
    files: FileFilter
    limit: int
    per_project: int


def look_up(snapshot: Snapshot, query: SymbolQuery, reporter: Reporter) -> Table:
    """Return the best definitions, with the columns that `Index.symbols` describes."""
    db = snapshot.db
    projects = [project.name for project in list_projects(db, query.files.project)]
    found = tiers(snapshot, query.text, exact=query.exact, regex=query.regex)
    if not db.execute("SELECT 1 FROM nodes WHERE file IS NOT NULL").fetchone():
        reporter.notice("this index has no definitions; they come from the graph stage")
        return symbol_table([], more=False)
    wanted, selection = _wanted(db, query), _Selection(db, query, projects)
    for match, names in found:
        for column, values in wanted.items():
            names = names.among(column, values)
        selection.take(Tier(match, names))
        if selection.is_done():
            break
    if query.kind is not None and not selection.symbols:
        sql = "SELECT 1 FROM nodes WHERE kind = ? COLLATE NOCASE AND file IS NOT NULL"
        if not db.execute(sql, (query.kind,)).fetchone():
            reporter.notice(
                f"no definition is of kind {query.kind!r}; try class, function or method"
            )
    return symbol_table(selection.symbols, selection.more)


def _wanted(db: sqlite3.Connection, query: SymbolQuery) -> dict[str, Collection[object]]:
    """Return the values that the query's filters allow, by field of `Entry`."""
    wanted: dict[str, Collection[object]] = {}
    if query.files.project is not None:
        wanted["project"] = [query.files.project]
    if query.files != FileFilter(query.files.project):
        condition, values = query.files.where()
        files = db.execute(f"SELECT id FROM files WHERE {condition}", values)
        wanted["file"] = [id for (id,) in files]
    if query.kind is not None:
        wanted["kind"] = [query.kind.lower()]
    return wanted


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
        """Add a tier's best in growing batches, so as not to sort those that are never wanted."""
        names, size = tier.names, _FIRST_BATCH
        while best := names.best(size):
            self._take_batch(tier, best)
            if len(best) < size or self.is_done():
                return
            names, size = names.among("project", self._open_projects), size * 4

    def _take_batch(self, tier: Tier, best: list[Entry]) -> None:
        # Copies have the same qualified name, and so do entries that tie with the last.
        namesakes = tier.names.among("qualified", {each.qualified for each in best}).entries()
        live = {found.node: found for found in self._fetch([each.node for each in namesakes])}
        copies = defaultdict(list)
        for definition in live.values():
            copies[definition.digest].append(definition)
        worst = max(each.rank() for each in best)
        # Ids depend on the history of edits, so ties fall to where the definitions are.
        ranked = [
            (each.rank(), found.project, found.path, found.line or 0, found.digest)
            for each in namesakes
            if (found := live.get(each.node)) and each.rank() <= worst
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

    def _fetch(self, nodes: list[int]) -> list[_Definition]:
        """Return those of `nodes` that still exist. Of copies, the likeliest original is first."""
        rows = self._db.execute(
            "SELECT n.id, n.project, n.name, n.qualified_name, n.kind, n.path, line, signature,"
            f" coalesce(s.katz, 0.0) AS score, CAST({_IDENTITY} AS BLOB) FROM json_each(?)"
            " CROSS JOIN nodes n ON n.id = value CROSS JOIN files f ON f.id = n.file"
            " LEFT JOIN _definition_scores s ON s.node = n.id"
            " ORDER BY is_vendored, score DESC, is_test, n.project, n.path, line",
            (listed(nodes),),
        )
        # 53 bits, so that a digest is exact in JavaScript too.
        return [_Definition._make((*row[:-1], xxh3_64_intdigest(row[-1]) >> 11)) for row in rows]
