"""Communities at another resolution, and the import graph, made when they are asked for."""

import math
import sqlite3
from typing import Any

from sourcette.core.errors import SourcetteError
from sourcette.queries.analysis import Rows
from sourcette.stages.analysis.communities import Community, describe, find_communities, inherit
from sourcette.stages.analysis.graphs import igraph
from sourcette.stages.analysis.network import File, load_network
from sourcette.stages.analysis.ties import file_ties
from sourcette.store.projects import Project

_VERTEX_ATTRIBUTES = (
    *("project", "path", "kind", "language", "lines", "community", "color"),
    *("katz", "pagerank", "x", "y"),
)


def communities_at(db: sqlite3.Connection, project: Project, resolution: float) -> Rows:
    _, communities = _run_leiden(db, project, resolution)
    return [
        (number, c.name, None, len(c.members), c.color, " ".join(c.terms), None, None)
        for number, c in enumerate(communities, 1)
    ]


def memberships_at(db: sqlite3.Connection, project: Project, resolution: float) -> Rows:
    files, communities = _run_leiden(db, project, resolution)
    sql = "SELECT file, x, y FROM _placements WHERE file BETWEEN ? AND ?"
    places = {file: place for file, *place in db.execute(sql, project.ids)}
    return sorted(
        (files[file].path, c.name, None, c.color, *places.get(files[file].id, (None, None)))
        for c in communities
        for file in c.members.tolist()
    )


def _run_leiden(
    db: sqlite3.Connection, project: Project, resolution: float
) -> tuple[list[File], list[Community]]:
    if not 0 < resolution < math.inf:
        raise SourcetteError(f"resolution must be a positive number such as 2.0, not {resolution}")
    network = load_network(db, project)
    communities = find_communities(network, file_ties(network), resolution)
    inherit(db, project, network, communities)
    describe(db, network, communities)
    return network.files, communities


def import_graph(db: sqlite3.Connection, projects: list[Project], external: bool) -> Any:
    vertices: Rows = []
    edges: Rows = []
    for project in projects:
        vertices += db.execute(
            "SELECT f.id, f.project, path, kind, language, lines, f.community, color, katz,"
            " pagerank, p.x, p.y FROM files f LEFT JOIN _placements p ON p.file = f.id"
            " LEFT JOIN communities c ON c.id = p.community"
            " WHERE f.project = ? AND +kind = 'file' ORDER BY path",
            (project.name,),
        )
        if external:
            sql = "SELECT id, project, name FROM packages WHERE id BETWEEN ? AND ? AND importers"
            packages = db.execute(f"{sql} ORDER BY name, ecosystem", project.ids)
            vertices += [(*package, "package", *[None] * 8) for package in packages]
        edges += db.execute(
            "SELECT source_id, target_id, line, type_only, deferred FROM imports"
            " WHERE source_id BETWEEN ? AND ?",
            project.ids,
        )
    place = {row[0]: number for number, row in enumerate(vertices)}
    edges = sorted((place[a], place[b], *rest) for a, b, *rest in edges if b in place)
    graph = igraph.Graph(len(vertices), [edge[:2] for edge in edges], directed=True)
    graph.vs["name"] = [f"{v[1]}:{v[2]}" if len(projects) > 1 else v[2] for v in vertices]
    for column, name in enumerate(_VERTEX_ATTRIBUTES, 1):
        graph.vs[name] = [vertex[column] for vertex in vertices]
    graph.es["line"] = [edge[2] for edge in edges]
    graph.es["type_only"] = [bool(edge[3]) for edge in edges]
    graph.es["deferred"] = [bool(edge[4]) for edge in edges]
    return graph
