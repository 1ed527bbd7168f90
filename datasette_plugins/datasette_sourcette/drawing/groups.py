"""The upper levels of the graph page: projects, communities, and a community's files."""

from collections import Counter
from sqlite3 import Connection

from datasette_sourcette.drawing.scene import Scene, level_url
from datasette_sourcette.page_request import PageRequest
from sourcette.drawing.palette import nth_color
from sourcette.drawing.spiral import spiral_point
from sourcette.queries.asking import Project
from sourcette.queries.graph import graph_levels
from sourcette.queries.rows import Row
from sourcette.queries.tree import browsing

_MOST_COMMUNITIES = 300
_MOST_FILES = 800
_MOST_EDGES = 5_000
_STRONGEST = 3
"""How many of each community's outgoing edges are always drawn: nearly all pairs have some."""


def projects_scene(request: PageRequest, db: Connection) -> Scene:
    scene, edges = Scene("projects", None), graph_levels.project_edges(db)
    degree = Counter(name for source, target, _ in edges for name in (source, target))
    sizes = {root["project"]: root["files"] or 0 for root in browsing.roots(db)}
    names = [project.name for project in request.projects(db)]
    names.sort(key=lambda name: (-degree[name], -sizes.get(name, 0), name))
    for position, name in enumerate(names):
        scene.node(
            "project",
            name,
            spiral_point(position),
            degree=degree[name],
            files=sizes.get(name, 0),
            color=nth_color(position),
            url=level_url(request, name),
            page=request.links.page("overview", project=name),
        )
    for source, target, count in edges:
        scene.edge(f"project:{source}", f"project:{target}", weight=count)
    return scene


def communities_scene(
    request: PageRequest, db: Connection, project: Project, parent: int | None
) -> Scene:
    scene, links = Scene("communities", project.name), request.links
    found = graph_levels.community_nodes(db, project, parent)
    shown = {row["id"]: row for row in found[:_MOST_COMMUNITIES]}
    edges = graph_levels.community_edges(db, shown)
    degree: Counter[int] = Counter()
    for source, target, count in edges:
        degree.update({source: count, target: count})
    keys = {}
    for id, row in shown.items():
        keys[id] = scene.node(
            "community",
            row["name"],
            (row["x"], row["y"]),
            degree=degree[id],
            files=row["size"],
            color=row["color"],
            url=level_url(request, project.name, community=row["name"]),
            page=links.community(project.name, row["name"]),
        )
    drawn: Counter[int] = Counter()
    for source, target, count in edges:
        drawn[source] += 1
        minor = drawn[source] > _STRONGEST
        if not minor or len(scene.edges) < _MOST_EDGES:
            page = links.dependency(project.name, shown[source]["name"], shown[target]["name"])
            scene.edge(keys[source], keys[target], weight=count, minor=minor, page=page)
    if any(edge["minor"] for edge in scene.edges):
        scene.notices.append("Each subsystem shows its strongest uses; choose one for the rest.")
    scene.left_out(len(shown), len(found), "largest subsystems")
    scene.left_out(len(scene.edges), len(edges), "strongest edges")
    if request.flag("external"):
        uses = graph_levels.community_packages(db, project, parent is None)
        scene.add_packages((keys[id], name, count) for id, name, count in uses if id in keys)
    return scene


def files_scene(request: PageRequest, db: Connection, project: Project, community: Row) -> Scene:
    scene = Scene("files", project.name)
    keys = {
        file["id"]: scene.add_file(request, file, (file["x"], file["y"]))
        for file in graph_levels.member_nodes(db, community, _MOST_FILES)
    }
    edges = graph_levels.file_edges(db, keys)
    for source, target in edges[:_MOST_EDGES]:
        scene.edge(keys[source], keys[target])
    scene.left_out(len(keys), community["size"], "most connected files")
    scene.left_out(min(len(edges), _MOST_EDGES), len(edges), "uses among the files shown")
    if request.flag("external"):
        scene.add_packages((keys[id], name, 1) for id, name in graph_levels.file_packages(db, keys))
    return scene
