"""What every page says of the index: its age, a running sync, caps, and changed files."""

import os
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass, field

from datasette_sourcette.visit import Visit
from sourcette.core.errors import SourcetteError
from sourcette.queries.status import Progress
from sourcette.store.attachments import Attachments
from sourcette.store.projects import list_projects

_MOST_NOTICES = 3


@dataclass(frozen=True)
class Surroundings:
    empty: bool = False
    """The index has no project."""
    several: bool = False
    chosen: str | None = None
    """The page's project, where links need to name it because there are several."""
    indexed_at: str | None = None
    syncing: bool = False
    progress: Progress | None = None
    notices: list[str] = field(default_factory=list)
    unbuilt: frozenset[str] = frozenset()
    """The stages that one of the page's projects lacks."""


def surroundings(visit: Visit, project: str | None) -> Surroundings:
    try:
        status = visit.index.status()
    except SourcetteError:  # The page itself has met the same error, and shows it.
        return Surroundings()
    project = project or visit.arguments.get("project")
    own = [each for each in status.projects if each.name == project]
    shown = own or status.projects
    notices = [each.notices[0] for each in shown if each.partial]
    if len(notices) > _MOST_NOTICES:
        notices = [f"{len(notices)} projects are only partly indexed; the status page says why"]
    several = len(status.projects) > 1
    return Surroundings(
        empty=not status.projects,
        several=several,
        chosen=project if own and several else None,
        indexed_at=min((each.indexed_at for each in shown if each.indexed_at), default=None),
        syncing=status.writer is not None,
        progress=status.progress,
        notices=notices,
        unbuilt=frozenset(
            stage for each in shown for stage, state in each.stages.items() if state == "not built"
        ),
    )


def changed_files(
    db: sqlite3.Connection, location: str, files: Iterable[tuple[str, str]]
) -> set[tuple[str, str]]:
    """Return those of `files`, each a project and a path, that differ on disk or are gone."""
    attachments, files = Attachments(location), list(files)
    wanted = {project for project, _ in files}
    roots = {
        project.name: os.fsencode(project.root)
        for project in list_projects(db)
        if project.name in wanted and project.root and not attachments.obstacle(project)
    }
    sql = (
        "SELECT e.path, e.size, mtime_ns FROM files f JOIN _entries e USING (id)"
        " WHERE project = ? AND f.path = ? AND kind = 'file'"
    )
    return {
        file
        for file in files
        if file[0] in roots
        for raw, *stamp in db.execute(sql, file)
        if _stamp(roots[file[0]], raw) != stamp
    }


def _stamp(root: bytes, raw: bytes) -> list[int] | None:
    if b".." in raw.split(b"/"):
        return None
    try:
        status = os.lstat(root + b"/" + raw)
    except (OSError, ValueError):
        return None
    return [status.st_size, status.st_mtime_ns]
