"""The graph of files as an `igraph.Graph`, for questions of one's own."""

from sqlite3 import Connection
from typing import Any

from sourcette.drawing.palette import GREY
from sourcette.stages.analysis.graphs import igraph
from sourcette.store.projects import Project

_VERTEX_ATTRIBUTES = (
    "project", "path", "kind", "language", "lines", "community", "color", "katz", "pagerank",
    "x", "y",
)  # fmt: skip


def file_graph(db: Connection, projects: list[Project], external: bool) -> Any:
    """Return the files and their uses. With `external`, also packages and their imports."""
    vertices: list[tuple[Any, ...]] = []
    edges: list[tuple[Any, ...]] = []
    for project in projects:
        vertices += db.execute(
            "SELECT f.id, f.project, path, kind, language, lines, f.community, coalesce(color, ?),"
            " katz, pagerank, p.x, p.y FROM files f LEFT JOIN _placements p ON p.file = f.id"
            " LEFT JOIN communities c ON c.id = p.community"
            " WHERE f.project = ? AND +kind = 'file' ORDER BY path",
            (GREY, project.name),
        )
        edges += db.execute(
            "SELECT source_id, target_id, line, type_only, deferred, refs FROM _uses"
            " WHERE source_id BETWEEN ? AND ?",
            project.ids,
        )
        if external:
            packages = db.execute(
                "SELECT id, project, name, 'package' FROM packages"
                " WHERE id BETWEEN ? AND ? AND importers ORDER BY name, ecosystem",
                project.ids,
            )
            vertices += [(*package, *[None] * 8) for package in packages]
            edges += db.execute(
                "SELECT source_id, target_id, line, type_only, deferred, 1 FROM _imports"
                " WHERE source_id BETWEEN ? AND ? AND external",
                project.ids,
            )
    place = {row[0]: number for number, row in enumerate(vertices)}
    edges = sorted(
        (place[a], place[b], *rest) for a, b, *rest in edges if a in place and b in place
    )
    graph = igraph.Graph(len(vertices), [edge[:2] for edge in edges], directed=True)
    several = len(projects) > 1
    graph.vs["name"] = [f"{owner}:{path}" if several else path for _, owner, path, *_ in vertices]
    for column, name in enumerate(_VERTEX_ATTRIBUTES, 1):
        graph.vs[name] = [vertex[column] for vertex in vertices]
    graph.es["line"] = [edge[2] for edge in edges]
    graph.es["type_only"] = [bool(edge[3]) for edge in edges]
    graph.es["deferred"] = [bool(edge[4]) for edge in edges]
    graph.es["refs"] = [edge[5] for edge in edges]
    return graph
