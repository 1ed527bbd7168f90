"""Communities as they are stored, or found again at another resolution.

Names are kept from one sync to the next, so two indexes of one tree can differ in them. No
list here is therefore ordered by name: a community's place in the layout breaks ties.
"""

import math
from sqlite3 import Connection
from typing import TYPE_CHECKING, Any

from sourcette.core.errors import SourcetteError
from sourcette.core.table import Table
from sourcette.drawing.palette import GREY
from sourcette.queries.asking import needs, per_project
from sourcette.store.projects import Project

if TYPE_CHECKING:
    from sourcette.stages.analysis.communities.hierarchy import Community
    from sourcette.stages.analysis.network import File

_PLACE = {"x": float, "y": float}


@needs("graph", "analysis")
def communities(db: Connection, projects: list[Project], resolution: float | None = None) -> Table:
    """Return the communities of both levels, the top level and the largest first."""

    def stored(project: Project) -> Any:
        return db.execute(
            "SELECT id, name, parent, size, color, terms, x, y FROM communities"
            " WHERE id BETWEEN ? AND ? ORDER BY parent IS NOT NULL, size DESC, x, y",
            project.ids,
        )

    def found_again(project: Project) -> list[tuple[Any, ...]]:
        _, found = _run_leiden(db, project, resolution)
        return [
            (number, c.name, None, len(c.members), c.color, " ".join(c.terms), None, None)
            for number, c in enumerate(found, 1)
        ]

    columns = {"id": int, "name": str, "parent": int, "size": int, "color": str, "terms": str}
    return per_project(projects, columns | _PLACE, stored if resolution is None else found_again)


@needs("graph", "analysis")
def memberships(db: Connection, projects: list[Project], resolution: float | None = None) -> Table:
    """Return each file's communities and place. What is not own code is in none, and is grey."""

    def stored(project: Project) -> Any:
        return db.execute(
            "SELECT path, top.name, sub.name, coalesce(top.color, ?), p.x, p.y FROM _placements p"
            " JOIN files f ON f.id = p.file LEFT JOIN communities top ON top.id = p.community"
            " LEFT JOIN communities sub ON sub.id = p.subcommunity"
            " WHERE p.file BETWEEN ? AND ? ORDER BY path",
            (GREY, *project.ids),
        )

    def found_again(project: Project) -> list[tuple[Any, ...]]:
        files, found = _run_leiden(db, project, resolution)
        labels = {files[n].path: (c.name, None, c.color) for c in found for n in c.members.tolist()}
        rows = db.execute(
            "SELECT path, x, y FROM files LEFT JOIN _placements ON file = id"
            " WHERE project = ? AND +kind = 'file' ORDER BY path",
            (project.name,),
        )
        return [(path, *labels.get(path, (None, None, GREY)), x, y) for path, x, y in rows]

    columns = {"path": str, "community": str, "subcommunity": str, "color": str}
    return per_project(projects, columns | _PLACE, stored if resolution is None else found_again)


def _run_leiden(
    db: Connection, project: Project, resolution: float | None
) -> tuple[list["File"], list["Community"]]:
    from sourcette.stages.analysis.communities.affinity import affinities
    from sourcette.stages.analysis.communities.hierarchy import describe, find_communities, inherit
    from sourcette.stages.analysis.network import load_network

    if resolution is None or not 0 < resolution < math.inf:
        raise SourcetteError(f"resolution must be a positive number such as 2.0, not {resolution}")
    code = load_network(db, project).structural_code()
    found = find_communities(code, affinities(code), resolution)
    inherit(db, project, code, found)
    describe(db, project, code, found)
    return code.files, found


@needs("graph", "analysis")
def community_edges(db: Connection, projects: list[Project]) -> Table:
    """Return how many uses lead from one community to another of the same level."""

    def edges(project: Project) -> Any:
        return db.execute(
            "SELECT a.name, b.name, imports, a.parent IS NULL FROM _community_edges"
            " JOIN communities a ON a.id = source JOIN communities b ON b.id = target"
            " WHERE source BETWEEN ? AND ? ORDER BY 4 DESC, 3 DESC, a.x, a.y, b.x, b.y",
            project.ids,
        )

    return per_project(projects, {"source": str, "target": str, "imports": int, "top": bool}, edges)


def uses_between(db: Connection, source: int, target: int) -> Table:
    """Return the uses behind an edge from one community to another, most references first.

    `references.references_between` takes a row's two ids, and gives the names and lines.
    """
    rows = db.execute(
        "SELECT project, source, target, refs, line, type_only, deferred, source_id, target_id"
        " FROM _placements a CROSS JOIN uses ON source_id = a.file"
        " CROSS JOIN _placements b ON b.file = target_id"
        " WHERE a.community = (SELECT coalesce(parent, id) FROM communities WHERE id = ?1)"
        " AND ?1 IN (a.community, a.subcommunity) AND ?2 IN (b.community, b.subcommunity)"
        " ORDER BY refs DESC, source, target",
        (source, target),
    )
    columns = {
        "project": str, "source": str, "target": str, "refs": int, "line": int, "type_only": bool,
        "deferred": bool, "source_id": int, "target_id": int,
    }  # fmt: skip
    return Table(columns, rows.fetchall())


@needs("graph", "analysis")
def reading_order(db: Connection, projects: list[Project]) -> Table:
    """Return the files that a newcomer should read first."""

    def order(project: Project) -> Any:
        return db.execute(
            "SELECT position, path, community, reason FROM _reading_order r"
            " JOIN files f ON f.id = r.file WHERE r.project = ? ORDER BY position",
            (project.name,),
        )

    columns = {"position": int, "path": str, "community": str, "reason": str}
    return per_project(projects, columns, order)
