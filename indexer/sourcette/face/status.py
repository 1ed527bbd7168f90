"""`Index`: the state of the index."""

from __future__ import annotations

import os

from sourcette.core.record import Record
from sourcette.core.settings import STAGES
from sourcette.face.base import Base
from sourcette.store.attachments import Attachments
from sourcette.store.connection import FORMAT_VERSION
from sourcette.store.lock import Lock
from sourcette.store.projects import built_stages, list_projects, partial_notice
from sourcette.sync.watch.client import watcher_lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

    from sourcette.store.projects import Project


class ProjectStatus(Record):
    name: str
    root: str | None
    files: int
    size: int
    partial: bool
    indexed_at: str | None
    stages: dict[str, str]
    """Each stage: `current`, `behind` the files, or `not built`."""
    notices: list[str]


class Progress(Record):
    project: str
    task: str
    done: int
    total: int | None


class IndexStatus(Record):
    location: str
    size: int
    format_version: int
    writer: str | None
    watcher: str | None
    progress: Progress | None
    projects: list[ProjectStatus]


class Status(Base):
    def status(self) -> IndexStatus:
        """Return the index's place and size, who is writing or watching, and each project's state.

        It never looks at the trees.
        """
        attachments = Attachments(self.location)
        with self._reading() as db:
            projects = [_project_status(db, attachments, p) for p in list_projects(db)]
        writer, *fields = (Lock(self.location + "-lock").holder() or "").split("\n")
        progress = None
        if len(fields) > 4 and fields[2].isdigit():
            total = int(fields[3]) if fields[3].isdigit() else None
            progress = Progress(fields[0], fields[1], int(fields[2]), total)
        return IndexStatus(
            self.location,
            os.path.getsize(self.location),
            FORMAT_VERSION,
            writer or None,
            watcher_lock(self.location).holder(),
            progress,
            projects,
        )


def _project_status(db: Connection, attachments: Attachments, project: Project) -> ProjectStatus:
    files, size, indexed_at, error = db.execute(
        "SELECT coalesce(total_files, 0), coalesce(total_size, 0), indexed_at,"
        " (SELECT error FROM sync_runs WHERE project = p.name ORDER BY id DESC LIMIT 1)"
        " FROM projects p LEFT JOIN files ON project = p.name AND path = '.' WHERE p.id = ?",
        (project.id,),
    ).fetchone()
    built = built_stages(db, project)
    words = {True: "current", False: "behind", None: "not built"}
    stages = {stage: words[built.get(stage)] for stage in STAGES}
    obstacle = attachments.obstacle(project)
    notices = [
        partial_notice(db, project) if project.partial else None,
        obstacle,
        f"the last run failed: {error}" if error and error != obstacle else None,
    ]
    said = [notice for notice in notices if notice]
    return ProjectStatus(
        project.name, project.root, files, size, project.partial, indexed_at, stages, said
    )
