"""The lowest levels of the graph page: one file with its definitions, and a chain of uses."""

from collections import Counter
from sqlite3 import Connection

from datasette_sourcette.drawing.scene import Scene, arc
from datasette_sourcette.page_request import PageRequest
from sourcette.drawing.palette import PACKAGE
from sourcette.queries.asking import Project
from sourcette.queries.graph import graph_levels
from sourcette.queries.tree import file_details

_MOST_NEIGHBOURS = 30
_MOST_DEFINITIONS = 80

# Round a file, in degrees anticlockwise from the right, and in radii from the file.
_USED_ARC, _USERS_ARC, _PACKAGES_ARC = (55, -55), (125, 235), (-125, -55)
_INNER_RING, _OUTER_RING, _NEIGHBOURS_RING = 0.9, 1.6, 2.6
_WIDENING = 1.25


def file_scene(request: PageRequest, db: Connection, project: Project, path: str) -> Scene:
    """Definitions ring the file, with its users to the left and what it uses to the right."""
    scene = Scene("definitions", project.name)
    file = graph_levels.file_node(db, project, path)
    assert file is not None
    centre = scene.add_file(request, file, (0, 0))
    for outgoing, angles, what in (True, _USED_ARC, "files it uses"), (False, _USERS_ARC, "users"):
        others, total = graph_levels.neighbour_nodes(
            db, file["id"], _MOST_NEIGHBOURS, outgoing=outgoing
        )
        others.sort(key=lambda other: other["path"])
        for other, (x, y) in zip(others, arc(len(others), _NEIGHBOURS_RING, *angles), strict=True):
            key = scene.add_file(request, other, (_WIDENING * x, y))
            if outgoing:
                scene.edge(centre, key)
            else:
                scene.edge(key, centre)
        scene.left_out(len(others), total, f"most connected {what}")
    if request.sees("nodes", "edges"):
        _add_definitions(scene, request, db, project, file["id"], centre)
    if request.flag("external"):
        names = [row["path"] for row in file_details.imports(db, file["id"]) if row["external"]]
        for name, at in zip(names, arc(len(names), _NEIGHBOURS_RING, *_PACKAGES_ARC), strict=True):
            scene.edge(centre, scene.node("package", name, at, degree=1, color=PACKAGE))
    return scene


def _add_definitions(
    scene: Scene, request: PageRequest, db: Connection, project: Project, file_id: int, centre: str
) -> None:
    found = graph_levels.definition_nodes(db, file_id, _MOST_DEFINITIONS)
    found.sort(key=lambda row: row["line"] or 0)
    edges = graph_levels.definition_edges(db, {row["id"] for row in found})
    degree = Counter(node for source, target, _ in edges for node in (source, target))
    nested = {target for _, target, kind in edges if kind == "contains"}
    keys = {}
    for row, (x, y) in zip(found, arc(len(found), 1, 90, -270), strict=True):
        is_nested = row["id"] in nested
        radius = _OUTER_RING if is_nested or not nested else _INNER_RING
        keys[row["id"]] = scene.node(
            row["kind"],
            f"{row['qualified_name']}:{row['line'] or row['id']}",
            (radius * x, radius * y),
            label=row["name"],
            degree=degree[row["id"]],
            color=scene.nodes[centre]["color"],
            page=request.links.file(project.name, row["path"], row["line"]),
        )
        if not is_nested:
            scene.edge(centre, keys[row["id"]], "contains")
    for source, target, kind in edges:
        scene.edge(keys[source], keys[target], kind)
    scene.left_out(
        len(found), file_details.definition_count(db, file_id), "most central definitions"
    )


def chain_scene(
    request: PageRequest, db: Connection, project: Project, start: str, end: str
) -> Scene:
    """The shortest chain of uses from one file to another, or else the other way."""
    scene = Scene("chain", project.name)
    steps = request.index.path(start, end, project=project.name).to_dicts()
    if not steps:
        steps = request.index.path(end, start, project=project.name).to_dicts()
        other_way = f"No uses lead from {start} to {end}; this is the other way."
        scene.notices.append(other_way if steps else f"No chain of uses joins {start} and {end}.")
    paths = [step["source"] for step in steps[:1]] + [step["target"] for step in steps]
    keys: list[str] = []
    for position, path in enumerate(paths):
        at = (float(position), -0.6 * position)
        if file := graph_levels.file_node(db, project, path):
            keys.append(scene.add_file(request, file, at))
        else:
            keys.append(scene.node("package", path, at, degree=1, color=PACKAGE))
        if position:
            scene.edge(keys[-2], keys[-1])
    return scene
