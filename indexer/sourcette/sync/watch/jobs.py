"""The syncs that the watcher runs, one at a time and beside its event loop."""

import ctypes
import gc
import sys
from dataclasses import dataclass, field
from threading import Event

from sourcette.core.errors import Cancelled, SourcetteError
from sourcette.core.reporter import Reporter
from sourcette.core.settings import STAGES
from sourcette.store.attachments import Attachments
from sourcette.store.connection import Reading
from sourcette.store.projects import Project, project_settings, select_projects
from sourcette.store.writer import now, writing
from sourcette.sync.freshness import has_other_files
from sourcette.sync.options import SyncOptions, SyncSummary
from sourcette.sync.project import sync_project
from sourcette.sync.stages import chosen_stages, is_stale

AT_ONCE = frozenset(("files", "text", "graph", "ranking"))
"""The stages that follow every edit. The others wait for a quiet moment."""
AT_START = frozenset(STAGES) - {"embeddings", "trends"}


@dataclass(frozen=True)
class WatchSync:
    trigger: str
    stages: frozenset[str]
    paths: dict[Project, set[bytes] | None]
    """What to look at in each project; None is all of it."""
    stop: Event = field(default_factory=Event)


def perform(index: str, job: WatchSync, reporter: Reporter) -> list[SyncSummary]:
    """Sync each of the job's projects that needs it."""

    def on_wait(_: str) -> None:
        if job.stop.is_set():
            raise Cancelled

    summaries = []
    for project, paths in job.paths.items():
        try:
            if stages := _needed(index, job, project, paths):
                with writing(index, "the watcher", on_wait, reporter) as db:
                    options = SyncOptions(only=stages, trigger=job.trigger)
                    summaries += [
                        sync_project(db, index, same, options, reporter, job.stop, paths)
                        for same in select_projects(
                            db, "id = ? AND name = ?", project.id, project.name
                        )
                    ]
        except SourcetteError as error:
            summaries.append(SyncSummary(project.name, job.trigger, now(), error=str(error)))
    if job.trigger == "idle" and summaries:
        _release_memory()
    return summaries


def _needed(
    index: str, job: WatchSync, project: Project, paths: set[bytes] | None
) -> tuple[str, ...]:
    """Return the stages to run, or none if there is nothing for them to do."""
    with Reading(index) as db:
        attachments = Attachments(index)
        for stored in select_projects(db, "id = ?", project.id):
            if obstacle := attachments.obstacle(stored):
                raise SourcetteError(obstacle)
        settings = project_settings(db, project)
        stages = tuple(s for s in chosen_stages((), settings.skip) if s in job.stages)
        stale = (
            job.trigger == "open"
            or any(is_stale(db, project, settings, stage) for stage in stages)
            or has_other_files(db, index, project, settings, paths)
        )
    return stages if stale else ()


def _release_memory() -> None:
    gc.collect()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
