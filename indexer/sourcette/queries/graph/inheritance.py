"""What extends a type or overrides a method, and what a method overrides."""

from collections.abc import Iterable
from sqlite3 import Connection

from sourcette.core.table import Table
from sourcette.queries.asking import needs
from sourcette.queries.coverage import blind_spots
from sourcette.queries.graph.definitions import (
    ambiguity_notices,
    find_definitions,
    load_definitions,
    owners_of,
)
from sourcette.store.projects import Project
from sourcette.store.value_lists import AMONG, listed

_COLUMNS = {
    "project": str, "path": str, "line": int, "kind": str, "qualified_name": str, "parent": str,
    "depth": int, "is_test": bool,
}  # fmt: skip


@needs("graph")
def implementations(db: Connection, projects: list[Project], name: str) -> Table:
    """Return the types that extend or implement a type, or the methods that override a method."""
    definitions = find_definitions(db, projects, name)
    # A method's bare name also stands for the methods that override it, and they are the answer.
    below = set(overriding(db, (definition.id for definition in definitions)))
    tops = [definition for definition in definitions if definition.id not in below] or definitions
    notices = ambiguity_notices(name, tops)
    notices += blind_spots(db, owners_of(projects, tops), {top.language for top in tops})
    return implementations_of(db, [top.id for top in tops]).replace(notices=notices)


def implementations_of(db: Connection, ids: list[int]) -> Table:
    """Return all that lies below these types or methods, nearest first.

    `parent` is what a row extends or overrides itself, and `depth` is 1 if that is one of `ids`.
    """
    sql = (
        "SELECT source, min(qualified_name) FROM _edges CROSS JOIN nodes ON id = target"
        f" WHERE target {AMONG} AND _edges.kind IN ('inherits', 'overrides') GROUP BY source"
    )
    is_test = "SELECT is_test FROM files WHERE id = ?"
    rows: list[tuple[object, ...]] = []
    seen, level, depth = set(ids), ids, 0
    while level:
        parents = {id: parent for id, parent in db.execute(sql, (listed(level),)) if id not in seen}
        level, depth = list(parents), depth + 1
        seen.update(level)
        for id, found in load_definitions(db, level).items():
            place = (found.project, found.path, found.line, found.kind, found.qualified_name)
            rows.append(
                (*place, parents[id], depth, *db.execute(is_test, (found.file,)).fetchone())
            )
    return Table(_COLUMNS, rows)


def overridden(db: Connection, ids: Iterable[int]) -> list[int]:
    """Return the methods that these override or implement, however far up."""
    return _follow_overrides(db, ids, "source", "target")


def overriding(db: Connection, ids: Iterable[int]) -> list[int]:
    """Return the methods that override or implement these, however far down."""
    return _follow_overrides(db, ids, "target", "source")


def _follow_overrides(db: Connection, ids: Iterable[int], near: str, far: str) -> list[int]:
    rows = db.execute(
        f"WITH RECURSIVE found (id) AS (SELECT {far} FROM _edges WHERE {near} {AMONG}"
        f" AND kind = 'overrides' UNION SELECT {far} FROM found CROSS JOIN _edges ON {near} = id"
        " AND kind = 'overrides') SELECT id FROM found",
        (listed(ids),),
    )
    return [id for (id,) in rows]
