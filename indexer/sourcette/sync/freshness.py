"""The soft sync that comes before a read."""

import sqlite3
from collections.abc import Collection

from sourcette.core.errors import BusyError
from sourcette.core.reporter import Reporter
from sourcette.stages.scan.bounds import project_bounds
from sourcette.stages.scan.stamps import let_clock_tick
from sourcette.stages.scan.survey import survey
from sourcette.store.attachments import Attachments
from sourcette.store.connection import FORMAT_VERSION, Reading, format_version, is_writable
from sourcette.store.projects import (
    Project,
    built_stages,
    list_projects,
    partial_notice,
    project_settings,
)
from sourcette.sync.stages import is_stale, with_inputs
from sourcette.sync.watch.client import FLUSH, ask_watcher

_WATCHER_SECONDS = 30.0


def refresh(index: str, needed: Collection[str], name: str | None, reporter: Reporter) -> bool:
    """Sync the built stages among `needed`, for the projects that have changed.

    Returns False if that was due, but another process is writing.
    """
    attachments = Attachments(index)
    watched = ask_watcher(index, ".".join([FLUSH, *needed]), _WATCHER_SECONDS) or {}
    stale = []
    with Reading(index) as db:
        writable = is_writable(index)
        for project in list_projects(db, name):
            if project.root is None:
                continue
            if project.partial:
                reporter.notice(partial_notice(db, project))
            if obstacle := attachments.obstacle(project):
                reporter.notice(f"using what is stored: {obstacle}")
            elif not writable or watched.get(project.name) == set():
                continue
            elif stages := _stale_stages(db, index, project, needed):
                stale.append((project, stages))
    if not stale:
        return True
    from sourcette.store.writer import writing
    from sourcette.sync.options import SyncOptions
    from sourcette.sync.project import sync_project

    try:
        with writing(index, "a sync before a query") as db:
            let_clock_tick()
            for project, stages in stale:
                options = SyncOptions(only=stages, trigger="query")
                if error := sync_project(db, index, project, options, reporter).error:
                    reporter.notice(f"using what is stored: {error}")
    except BusyError:
        reporter.notice("a sync is running; using what it has stored so far")
        return False
    return True


def _stale_stages(
    db: sqlite3.Connection, index: str, project: Project, needed: Collection[str]
) -> tuple[str, ...]:
    built = built_stages(db, project)
    settings = project_settings(db, project)
    stages = tuple(
        stage
        for stage in with_inputs(needed)
        if stage == "files" or (stage in built and stage not in settings.skip)
    )
    # An index of an older format is read as it is, for as long as its files stay the same.
    upgrade = format_version(db, index) == FORMAT_VERSION
    behind = (
        any(is_stale(db, project, settings, stage, upgrade=upgrade) for stage in stages)
        or survey(db, project, project_bounds(db, index, project, settings)).significant
    )
    return stages if behind else ()
