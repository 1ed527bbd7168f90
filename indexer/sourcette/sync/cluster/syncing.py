"""Syncing the projects of one index on a Dask cluster, one task each."""

import sqlite3
import tempfile
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING

from sourcette.core.errors import SourcetteError
from sourcette.core.reporter import Reporter
from sourcette.store.failures import explain_failure
from sourcette.store.projects import Project, list_projects, partial_notice
from sourcette.store.writer import transaction, writing
from sourcette.sync.batch import Target, choose_projects
from sourcette.sync.cluster.job import ShardJob
from sourcette.sync.cluster.project import RemoteSync
from sourcette.sync.options import SyncOptions, SyncSummary

if TYPE_CHECKING:
    from sourcette.sync.cluster.queue import JobQueue


def sync_on_cluster(
    index: str,
    targets: Sequence[Target],
    options: SyncOptions,
    reporter: Reporter,
    scheduler: str,
    wait: bool = False,
) -> list[SyncSummary]:
    """Do what `batch.sync_index` does, with the stages after `files` run on workers."""
    if find_spec("distributed") is None:
        raise SourcetteError("--scheduler needs Dask; run `pip install 'dask[distributed]'`")
    from sourcette.stages.graph.links import link_projects
    from sourcette.sync.cluster.queue import connect

    on_wait = (lambda holder: reporter.notice(f"{holder}; waiting")) if wait else None
    with (
        connect(scheduler, reporter) as jobs,
        writing(
            index,
            f"a {options.trigger} sync on {scheduler}",
            on_wait,
            reporter,
            mend=options.rebuild,
        ) as db,
        tempfile.TemporaryDirectory(prefix="sourcette-") as scratch,
    ):
        if not targets and not list_projects(db):
            targets = [(".", None)]
        projects, summaries = choose_projects(db, index, targets, options, reporter)
        start = partial(RemoteSync, db, index, options=options, reporter=reporter, scratch=scratch)
        try:
            finished = _Dispatch(index, jobs, reporter).run(projects, start)
        finally:
            with transaction(db):
                link_projects(db)
        for project in projects:
            summaries.append(finished[project.id])
            if summaries[-1].partial:
                reporter.notice(partial_notice(db, project))
    return summaries


class _Dispatch:
    def __init__(self, index: str, jobs: "JobQueue", reporter: Reporter) -> None:
        self._index, self._jobs, self._reporter = index, jobs, reporter
        self._running: dict[int, RemoteSync] = {}
        self._finished: dict[int, SyncSummary] = {}

    def run(
        self, projects: Sequence[Project], start: Callable[[Project], RemoteSync]
    ) -> dict[int, SyncSummary]:
        """Take each project to its end, and return the summaries by project id."""
        waiting = deque(projects)
        try:
            while waiting or self._running:
                self._reporter.progress("projects", len(self._finished), len(projects))
                if waiting and self._jobs.has_room():
                    sync = start(waiting.popleft())
                    self._advance(sync, sync.begin)
                    continue
                for id, outcome in self._jobs.collect(0.2):
                    sync = self._running[id]
                    step = (
                        sync.with_source if outcome.needs_source else partial(sync.merge, outcome)
                    )
                    self._advance(sync, step)
        except KeyboardInterrupt:
            for sync in self._running.values():
                sync.give_up(None)
            raise
        return self._finished

    def _advance(self, sync: RemoteSync, step: Callable[[], ShardJob | SyncSummary]) -> None:
        try:
            result = step()
            if isinstance(result, ShardJob):
                self._jobs.submit(result)
                self._running[sync.project.id] = sync
                return
        except (SourcetteError, OSError) as error:
            result = sync.give_up(str(error))
        except sqlite3.Error as error:
            result = sync.give_up(str(explain_failure(error, self._index) or error))
        self._running.pop(sync.project.id, None)
        self._finished[sync.project.id] = result
