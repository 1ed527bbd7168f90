"""Writing some files' references, edges and uses, where they differ from what is stored."""

import sqlite3
from collections import defaultdict
from collections.abc import Mapping

from sourcette.stages.graph.resolving.references import FOR_TYPES, WHEN_RUN, Links
from sourcette.stages.graph.storing.tables import EDGES, KeyedTable, Row, differ
from sourcette.store.value_lists import AMONG, listed

_REFS = KeyedTable("_refs", ("file", "target", "alias", "base"), ("width", "sites"))
_UNRESOLVED = KeyedTable("_unresolved", ("file", "name"), ("uses", "possible"))
_USES = KeyedTable("_uses", ("source_id", "target_id"), ("type_only", "deferred", "refs", "line"))
_SOURCES_PER_ROW = 256


def write_references(db: sqlite3.Connection, linked: Mapping[int, Links]) -> None:
    targets = {reference[0] for links in linked.values() for reference in links.references}
    sql = "SELECT nodes.id, name FROM json_each(?) CROSS JOIN nodes ON nodes.id = value"
    names = dict(db.execute(sql, (listed(sorted(targets)),)))
    rows: list[Row] = []
    unresolved: list[Row] = []
    for file, links in linked.items():
        rows += _packed_references(file, links, names)
        unresolved += [(file, name, *counts) for name, counts in links.unresolved.items()]
    _REFS.replace(db, _stored(db, _REFS, linked), rows)
    _UNRESOLVED.replace(db, _stored(db, _UNRESOLVED, linked), unresolved)


def _packed_references(file: int, links: Links, names: Mapping[int, str]) -> list[Row]:
    """Pack them as the comment on the table `_refs` says. `names` has that of each target."""
    bases = [node - node % _SOURCES_PER_ROW for node in links.sources]
    offsets = [node % _SOURCES_PER_ROW * 16 for node in links.sources]
    sites: dict[tuple[int, str, int], set[int]] = defaultdict(set)
    for target, name, kind, certain, occurrences in links.references:
        alias, flags = "" if name == names.get(target) else name, 2 * kind + certain
        for place, scope in occurrences:
            sites[target, alias, bases[scope]].add(place * 4096 + offsets[scope] + flags)
    return [
        (file, target, alias, base, links.width, str(sorted(numbers)).replace(" ", ""))
        for (target, alias, base), numbers in sites.items()
    ]


def write_uses(db: sqlite3.Connection, linked: Mapping[int, Links]) -> bool:
    """Return whether a use has come, gone, or changed in how firmly it binds."""
    rows = [
        (
            file,
            target,
            int(use.strength == FOR_TYPES),
            int(use.strength == WHEN_RUN),
            use.refs,
            use.place // links.width,
        )
        for file, links in linked.items()
        for target, use in links.uses.items()
    ]
    stored = _stored(db, _USES, linked)
    _USES.replace(db, stored, rows)
    return differ(stored, rows, columns=4)


def write_edges(db: sqlite3.Connection, linked: Mapping[int, Links]) -> bool:
    """Return whether an edge has come or gone."""
    rows = [(*edge, line) for links in linked.values() for edge, line in links.edges.items()]
    stored = db.execute(
        f"SELECT {EDGES.columns} FROM _edges WHERE +kind IN ('calls', 'inherits', 'overrides')"
        " AND source IN (SELECT nodes.id FROM json_each(?1) CROSS JOIN nodes ON file = value"
        " UNION ALL SELECT value FROM json_each(?1))",
        (listed(linked),),
    ).fetchall()
    EDGES.replace(db, stored, rows)
    return differ(stored, rows, columns=3)


def _stored(db: sqlite3.Connection, table: KeyedTable, linked: Mapping[int, Links]) -> list[Row]:
    """Return these files' rows of a table whose key starts with the file."""
    sql = f"SELECT {table.columns} FROM {table.name} WHERE {table.key[0]} {AMONG}"
    return db.execute(sql, (listed(linked),)).fetchall()
