"""The state of an index: who is writing, and each project's size, age, stages and problems."""

from __future__ import annotations

import os

from sourcette.core.errors import SourcetteError
from sourcette.core.record import Record
from sourcette.queries.coverage import coverage_summary
from sourcette.store.attachments import Attachments
from sourcette.store.connection import check_if_small, format_version
from sourcette.store.lock import Lock
from sourcette.store.projects import list_projects, outline_notice, partial_notice, project_settings
from sourcette.store.schema.stand_ins import upgrade_notice
from sourcette.sync.stages import stage_states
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
    coverage: str | None = None
    """How much of its code was parsed, and how many uses of names were resolved."""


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


def index_status(db: Connection, location: str) -> IndexStatus:
    """Return the state of the index at `location`, without looking at any project's files."""
    check_if_small(db, location)
    attachments = Attachments(location)
    writer, progress = _writer(location)
    return IndexStatus(
        location,
        os.path.getsize(location),
        format_version(db, location),
        writer,
        watcher_lock(location).holder(),
        progress,
        [_project_status(db, attachments, project) for project in list_projects(db)],
    )


def _writer(location: str) -> tuple[str | None, Progress | None]:
    """Read the writer's lock, whose lines are: who, project, task, done and total."""
    writer, *lines = (Lock(location + "-lock").holder() or "").split("\n")
    match lines:
        case [project, task, done, total, _, *_] if done.isdigit():
            known_total = int(total) if total.isdigit() else None
            return writer or None, Progress(project, task, int(done), known_total)
    return writer or None, None


def _project_status(db: Connection, attachments: Attachments, project: Project) -> ProjectStatus:
    files, size, indexed_at, error = db.execute(
        "SELECT coalesce(total_files, 0), coalesce(total_size, 0), indexed_at,"
        " (SELECT error FROM sync_runs WHERE project = p.name ORDER BY id DESC LIMIT 1)"
        " FROM projects p LEFT JOIN files ON project = p.name AND path = '.' WHERE p.id = ?",
        (project.id,),
    ).fetchone()
    obstacle = attachments.obstacle(project)
    settings, bad_setting = None, None
    if project.root and not obstacle:
        try:
            settings = project_settings(db, project)
        except SourcetteError as problem:
            bad_setting = str(problem)
    stages = stage_states(db, project, settings)
    notices = [
        partial_notice(db, project) if project.partial else None,
        outline_notice(db, project),
        obstacle,
        bad_setting,
        upgrade_notice(db),
        f"the last run failed: {error}" if error and error not in (obstacle, bad_setting) else None,
    ]
    coverage = coverage_summary(db, project)
    said = [notice for notice in notices if notice]
    return ProjectStatus(
        project.name, project.root, files, size, project.partial, indexed_at, stages, said, coverage
    )
