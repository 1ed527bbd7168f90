"""The caller's side of building one project on a cluster.

The caller runs the files stage itself, into a shard, because only it has the ignore rules
and file times that its later syncs compare with. The index is not touched until the worker's
shard is merged, so a project that fails keeps what it had.
"""

import os
import sqlite3
import time
from contextlib import suppress
from dataclasses import replace

from sourcette.core.errors import SourcetteError
from sourcette.core.reporter import Reporter
from sourcette.store.projects import Project, project_settings
from sourcette.store.writer import now, writing
from sourcette.sync.cluster.job import Outcome, ShardJob, build_signature
from sourcette.sync.cluster.shards import merge_shard, pack_shard, split_shard, unpack_shard
from sourcette.sync.cluster.source import pack_source, text_digests
from sourcette.sync.freshness import has_other_files
from sourcette.sync.options import SyncOptions, SyncSummary
from sourcette.sync.project import record_run, sync_project
from sourcette.sync.registry.clones import clone_url, head_commit
from sourcette.sync.stages import chosen_stages, is_stale


class RemoteSync:
    def __init__(
        self,
        db: sqlite3.Connection,
        index: str,
        project: Project,
        options: SyncOptions,
        reporter: Reporter,
        scratch: str,
    ) -> None:
        self._db, self._index, self._options, self._reporter = db, index, options, reporter
        self.project, self._root = project, project.root or ""
        self._shard = os.path.join(scratch, f"{project.id}.db")
        self._started = time.monotonic()
        self._summary = SyncSummary(project.name, options.trigger, now())

    def begin(self) -> ShardJob | SyncSummary:
        """Return the job for a worker; or, if there is no work for one, finish here."""
        db, project, options = self._db, self.project, self._options
        self._settings = project_settings(db, project, options.flags)
        self._stages = tuple(chosen_stages(options.only, self._settings.skip)[1:])
        if self._stages and (options.rebuild or not self._is_built(db) or self._has_changed()):
            split_shard(db, project, self._shard, rebuild=options.rebuild)
            with writing(self._shard, "a shard") as shard:
                files_only = replace(options, only=("files",), to_follow=self._stages)
                self._summary = self._run_here(shard, files_only)
                # Files that were only touched leave the stages as current as they were.
                is_built = self._is_built(shard)
                self._digests = text_digests(shard, project, self._settings)
            if not is_built:
                job = self._job(self._stages)
                return replace(job, url=clone_url(self._root), commit=head_commit(self._root))
            os.unlink(self._shard)
        return sync_project(db, self._index, project, options, self._reporter)

    def _is_built(self, db: sqlite3.Connection) -> bool:
        return not any(is_stale(db, self.project, self._settings, stage) for stage in self._stages)

    def _has_changed(self) -> bool:
        return has_other_files(self._db, self._index, self.project, self._settings)

    def _run_here(self, shard: sqlite3.Connection, options: SyncOptions) -> SyncSummary:
        summary = sync_project(shard, self._index, self.project, options, _Quiet(self._reporter))
        if summary.error:
            raise SourcetteError(summary.error)
        return summary

    def _job(self, stages: tuple[str, ...]) -> ShardJob:
        shard = pack_shard(self._shard)
        return ShardJob(
            self.project,
            self._settings,
            stages,
            shard,
            self._digests,
            build_signature(),
            self._options.trigger,
        )

    def with_source(self) -> ShardJob:
        """Return the job with its files in it. What needs git is done here instead."""
        if "history" in self._stages:
            with writing(self._shard, "a shard") as shard:
                options = replace(self._options, only=("history",), rebuild=False)
                self._summary.stage_ms["history"] = self._run_here(shard, options).duration_ms
                self._digests = text_digests(shard, self.project, self._settings)
        job = self._job(
            tuple(stage for stage in self._stages if stage not in ("history", "trends"))
        )
        return replace(job, source=pack_source(self._root, self._digests))

    def merge(self, outcome: Outcome) -> SyncSummary:
        for notice in outcome.notices:
            self._reporter.notice(notice)
        if outcome.error:
            raise SourcetteError(outcome.error)
        unpack_shard(outcome.shard, self._shard)
        if "trends" in self._stages and "trends" not in outcome.stage_ms:
            with writing(self._shard, "a shard") as shard:  # It needs both git and the graph.
                options = replace(self._options, only=("trends",), rebuild=False)
                self._summary.stage_ms["trends"] = self._run_here(shard, options).duration_ms
        merge_shard(self._db, self.project, self._shard)
        summary = self._finished(
            replace(self._summary, stage_ms=self._summary.stage_ms | outcome.stage_ms)
        )
        record_run(self._db, summary)
        return summary

    def give_up(self, error: str | None) -> SyncSummary:
        """Record that the project failed; or, with no `error`, that it was cancelled."""
        name, trigger, started_at = (
            self.project.name,
            self._options.trigger,
            self._summary.started_at,
        )
        message = error and f"{name}: {error}"
        summary = self._finished(
            SyncSummary(name, trigger, started_at, cancelled=error is None, error=message)
        )
        with suppress(sqlite3.Error):  # The disk may be too full for even this row.
            record_run(self._db, summary)
        return summary

    def _finished(self, summary: SyncSummary) -> SyncSummary:
        with suppress(FileNotFoundError):
            os.unlink(self._shard)
        return replace(summary, duration_ms=round((time.monotonic() - self._started) * 1000))


class _Quiet(Reporter):
    """Passes notices on, and leaves the progress bar to the count of projects."""

    def __init__(self, reporter: Reporter) -> None:
        super().__init__()
        self._reporter = reporter

    def show(self, message: str) -> None:
        self._reporter.notice(message)
