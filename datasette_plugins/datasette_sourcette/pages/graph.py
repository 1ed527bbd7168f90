"""The graph, one level at a time. `drawing/` makes the scene of each level."""

from dataclasses import replace
from sqlite3 import Connection

from datasette_sourcette.drawing.groups import communities_scene, files_scene, projects_scene
from datasette_sourcette.drawing.neighbours import chain_scene, file_scene
from datasette_sourcette.drawing.scene import Scene
from datasette_sourcette.page_request import PageError, PageRequest
from datasette_sourcette.pages.community import named
from sourcette.queries.asking import Project, clean_path
from sourcette.queries.graph import subsystems
from sourcette.queries.rows import Row
from sourcette.queries.tree import browsing

TABLES = ("communities", "imports", "uses", "packages", "nodes", "edges")
_LEGIBLE_FILES = 300
"""A larger community opens on its parts."""
_MOST_FOUND = 20


def build(request: PageRequest) -> Row:
    request.require("communities", "imports", "uses")
    if request.flag("external"):
        request.require("packages")
    with request.index.connect() as db:
        scene = _scene(request, db)
        found = None
        if "q" in request.arguments:
            project, text = request.arguments.get("project"), request.arguments["q"]
            found = browsing.paths_containing(db, project, text, _MOST_FOUND + 1)
    scene.label_files()
    return {
        "project": scene.project,
        "level": scene.level,
        "within": scene.within,
        "nodes": list(scene.nodes.values()),
        "edges": scene.edges,
        "notices": scene.notices,
        "found": found and found[:_MOST_FOUND],
        "more_found": len(found or ()) > _MOST_FOUND,
    }


def _scene(request: PageRequest, db: Connection) -> Scene:
    arguments = request.arguments
    if "path" in arguments:
        project, file = _entry(request, db, arguments["path"])
        if "to" in arguments:
            _, end = _entry(request, db, arguments["to"], project.name)
            return chain_scene(request, db, project, file["path"], end["path"])
        if file["kind"] != "file":
            raise PageError(400, f"{file['path']} is a directory; name a file")
        scene = file_scene(request, db, project, file["path"])
        scene.within = subsystems.holding(db, file["id"])
        return scene
    if "community" in arguments:
        project, community = named(request, db, arguments["community"])
        is_large = community["size"] > _LEGIBLE_FILES
        if is_large and len(subsystems.within(db, project, community["id"])) > 1:
            scene = communities_scene(request, db, project, community["id"])
        else:
            scene = files_scene(request, db, project, community)
        scene.within = [name for name in (community["parent_name"], community["name"]) if name]
        return scene
    if chosen := request.project(db):
        return communities_scene(request, db, chosen, None)
    return projects_scene(request, db)


def _entry(
    request: PageRequest, db: Connection, text: str, project: str | None = None
) -> tuple[Project, Row]:
    """Find the file that someone typed: its path, or an ending that only one path has."""
    if project:
        request = replace(request, arguments={"project": project})
    path = clean_path(text)
    try:
        return request.entry(db, path)
    except PageError as error:
        if error.status != 404:
            raise
        candidates = browsing.paths_ending(db, request.projects(db), path, _MOST_FOUND)
        if not candidates:
            raise
    if len(candidates) > 1:
        paths = ", ".join(row["path"] for row in candidates)
        raise PageError(400, f"several paths end in {path}; write one of them out: {paths}")
    [row] = candidates
    return replace(request, arguments={"project": row["project"]}).entry(db, row["path"])
