"""Indexed files as they are on disk now: their content, and whether it has changed.

Nothing here writes. `contents.changed_files` looks at a whole project.
"""

from collections.abc import Iterable
from sqlite3 import Connection

from sourcette.store.attachments import Attachments
from sourcette.store.projects import Project, list_projects
from sourcette.store.sources import Source, Sources

__all__ = ["Source", "Sources", "changed_among", "is_attached"]


def is_attached(location: str, project: Project) -> bool:
    """Tell whether the index at `location` may read the project's folder."""
    return Attachments(location).obstacle(project) is None


def changed_among(
    db: Connection, location: str, files: Iterable[tuple[str, str]]
) -> set[tuple[str, str]]:
    """Return those of `files`, each a project and a path, that differ on disk or are gone."""
    sources = Sources(db, location)
    projects = {project.name: project for project in list_projects(db)}
    return {
        (name, path)
        for name, path in set(files)
        if name in projects and sources.has_changed(projects[name], path)
    }
