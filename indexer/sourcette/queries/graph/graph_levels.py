"""The nodes and edges of each level of the graph: projects, communities, files, definitions.

An edge is a tuple of its source, its target and, where it has one, its weight.
"""

from collections.abc import Collection
from sqlite3 import Connection

from sourcette.queries.graph.subsystems import MEMBERS
from sourcette.queries.rows import Row, select, select_one
from sourcette.store.cache import cached
from sourcette.store.projects import Project
from sourcette.store.value_lists import AMONG, listed

_PACKAGE_IMPORTS = (
    "_imports i JOIN packages k ON k.id = i.target_id AND k.status != 'stdlib'"
    " JOIN _placements p ON p.file = i.source_id"
)
_FILES = (
    "SELECT f.id, f.path, coalesce(degree, 0) AS degree, color FROM files f"
    " LEFT JOIN _placements p ON p.file = f.id LEFT JOIN communities c ON c.id = p.community"
)


@cached
def project_edges(db: Connection) -> list[tuple[str, str, int]]:
    """Return how often each project imports a package that another publishes."""
    return db.execute(
        "SELECT project, target_project, count(*) FROM _imports"
        " WHERE target_project IS NOT NULL GROUP BY 1, 2 ORDER BY 1, 2"
    ).fetchall()


def community_nodes(db: Connection, project: Project, parent: int | None) -> list[Row]:
    """Return the communities directly within `parent`, largest first."""
    sql = "SELECT * FROM communities WHERE id BETWEEN ? AND ? AND parent IS ?"
    return select(db, f"{sql} ORDER BY size DESC, name", (*project.ids, parent))


def community_edges(db: Connection, ids: Collection[int]) -> list[tuple[int, int, int]]:
    """Return the edges among these communities, heaviest first."""
    found = db.execute(
        "SELECT source, target, imports FROM _community_edges"
        f" WHERE source {AMONG} AND target != source ORDER BY imports DESC, source, target",
        (listed(ids),),
    )
    return [edge for edge in found if edge[1] in ids]


@cached
def community_packages(db: Connection, project: Project, top: bool) -> list[tuple[int, str, int]]:
    """Return the edges to packages from the communities of the top level, or from their parts."""
    level = "community" if top else "subcommunity"
    return db.execute(
        f"SELECT p.{level}, k.name, count(*) FROM {_PACKAGE_IMPORTS}"
        " WHERE k.id BETWEEN ? AND ? GROUP BY 1, 2 ORDER BY 1, 2",
        project.ids,
    ).fetchall()


def member_nodes(db: Connection, community: Row, limit: int) -> list[Row]:
    """Return a community's most connected files, with their places and colours."""
    return select(
        db,
        "SELECT file AS id, path, p.x, p.y, degree, color FROM"
        f" (SELECT * FROM _placements p WHERE {MEMBERS} ORDER BY degree DESC, file LIMIT :limit) p"
        " JOIN files f ON f.id = p.file"
        " JOIN communities c ON c.id = coalesce(subcommunity, p.community)"
        " ORDER BY degree DESC, path",
        community | {"limit": limit},
    )


def file_edges(db: Connection, ids: Collection[int]) -> list[tuple[int, int]]:
    """Return the uses among these files."""
    sql = f"SELECT source_id, target_id FROM _uses WHERE source_id {AMONG}"
    return [edge for edge in db.execute(sql, (listed(ids),)) if edge[1] in ids]


def file_packages(db: Connection, ids: Collection[int]) -> list[tuple[int, str]]:
    """Return the edges from these files to packages other than standard libraries."""
    sql = f"SELECT file, k.name FROM {_PACKAGE_IMPORTS} WHERE source_id {AMONG} ORDER BY 1, 2"
    return db.execute(sql, (listed(ids),)).fetchall()


def file_node(db: Connection, project: Project, path: str) -> Row | None:
    return select_one(db, f"{_FILES} WHERE f.project = ? AND path = ?", (project.name, path))


def neighbour_nodes(
    db: Connection, file_id: int, limit: int, *, outgoing: bool
) -> tuple[list[Row], int]:
    """Return the most connected files that a file uses, or that use it, and the number of all."""
    near, far = ("source_id", "target_id") if outgoing else ("target_id", "source_id")
    others = f"FROM _uses WHERE {near} = :id AND {far} != :id"
    [[total]] = db.execute(f"SELECT count(*) {others}", {"id": file_id})
    sql = f"{_FILES} WHERE f.id IN (SELECT {far} {others}) ORDER BY degree DESC, path LIMIT :limit"
    return select(db, sql, {"id": file_id, "limit": limit}), total


def definition_nodes(db: Connection, file_id: int, limit: int) -> list[Row]:
    """Return a file's most central definitions."""
    return select(
        db,
        "SELECT id, kind, name, qualified_name, path, line FROM nodes"
        " LEFT JOIN _definition_scores ON node = id WHERE file = ?"
        " ORDER BY katz DESC, line, id LIMIT ?",
        (file_id, limit),
    )


def definition_edges(db: Connection, ids: Collection[int]) -> list[tuple[int, int, str]]:
    """Return the edges among these definitions, each with its kind."""
    sql = f"SELECT source, target, kind FROM edges WHERE source {AMONG}"
    return [edge for edge in db.execute(sql, (listed(ids),)) if edge[1] in ids]
