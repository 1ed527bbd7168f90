"""Writing one file's references, edges and uses, where they differ from what is stored."""

import sqlite3
from typing import Any

from sourcette.stages.graph.resolving.references import FOR_TYPES, WHEN_RUN, Links

_Rows = dict[tuple[Any, ...], tuple[Any, ...]]
_SOURCES_PER_ROW = 256


def write_references(db: sqlite3.Connection, file: int, links: Links) -> None:
    """Pack the references as the comment on the table `_refs` says."""
    bases = [node - node % _SOURCES_PER_ROW for node in links.sources]
    offsets = [node % _SOURCES_PER_ROW * 16 for node in links.sources]
    sites: dict[tuple[int, str, int], set[int]] = {}
    for target, alias, kind, certain, places, scopes in links.references:
        flags = 2 * kind + certain
        for place, scope in zip(places, scopes, strict=True):
            site = place * 4096 + offsets[scope] + flags
            key = target, alias, bases[scope]
            if key in sites:
                sites[key].add(site)
            else:
                sites[key] = {site}
    width = links.width
    rows: _Rows = {
        key: (width, str(sorted(numbers)).replace(" ", "")) for key, numbers in sites.items()
    }
    _replace(db, "_refs", "file", file, ("target", "alias", "base"), ("width", "sites"), rows)
    unresolved: _Rows = {(name,): counts for name, counts in links.unresolved.items()}
    _replace(db, "_unresolved", "file", file, ("name",), ("uses", "possible"), unresolved)


def write_uses(db: sqlite3.Connection, file: int, links: Links) -> bool:
    """Return whether a use has come, gone, or changed in how firmly it binds."""
    rows: _Rows = {
        (target,): (
            use.strength == FOR_TYPES,
            use.strength == WHEN_RUN,
            use.refs,
            use.place // links.width,
        )
        for target, use in links.uses.items()
    }
    columns = ("type_only", "deferred", "refs", "line")
    stored = _replace(db, "_uses", "source_id", file, ("target_id",), columns, rows)
    return stored.keys() != rows.keys() or any(stored[k][:2] != row[:2] for k, row in rows.items())


def write_edges(db: sqlite3.Connection, file: int, links: Links) -> bool:
    """Return whether an edge has come or gone."""
    rows = db.execute(
        "SELECT source, kind, target, line FROM _edges"
        " WHERE kind IN ('calls', 'inherits', 'overrides')"
        " AND source IN (SELECT id FROM nodes WHERE file = ?1 UNION ALL SELECT ?1)",
        (file,),
    )
    stored = {row[:3]: row[3] for row in rows}
    sql = "DELETE FROM _edges WHERE source = ? AND kind = ? AND target = ?"
    db.executemany(sql, stored.keys() - links.edges.keys())
    db.executemany(
        "REPLACE INTO _edges (source, kind, target, line) VALUES (?, ?, ?, ?)",
        [(*edge, line) for edge, line in links.edges.items() if stored.get(edge, 0) != line],
    )
    return stored.keys() != links.edges.keys()


def _replace(
    db: sqlite3.Connection,
    table: str,
    owner: str,
    file: int,
    key: tuple[str, ...],
    others: tuple[str, ...],
    rows: _Rows,
) -> _Rows:
    """Make `rows` the rows of a table whose column `owner` is `file`. Return the earlier ones."""
    columns = ", ".join((*key, *others))
    found = db.execute(f"SELECT {columns} FROM {table} WHERE {owner} = ?", (file,))
    stored = {row[: len(key)]: row[len(key) :] for row in found}
    if gone := stored.keys() - rows.keys():
        same = " AND ".join(f"{column} = ?" for column in key)
        db.executemany(f"DELETE FROM {table} WHERE {owner} = {file:d} AND {same}", gone)
    if changed := [(file, *k, *row) for k, row in rows.items() if stored.get(k) != row]:
        marks = ", ".join("?" * len(changed[0]))
        db.executemany(f"REPLACE INTO {table} ({owner}, {columns}) VALUES ({marks})", changed)
    return stored
