"""One sync of one project."""

import json
import sqlite3
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import asdict, replace
from threading import Event

from sourcette.core.errors import SourcetteError
from sourcette.core.garbage import without_collections
from sourcette.core.reporter import Reporter
from sourcette.core.settings import REMEMBERED, STAGES, explicit_settings
from sourcette.stages.scan.bounds import project_bounds
from sourcette.stages.scan.classifying import Classification
from sourcette.stages.scan.secret_files import EXPOSED
from sourcette.stages.scan.stage import describe_new, record_changes, retry_unreadable
from sourcette.stages.scan.survey import survey
from sourcette.store import summaries
from sourcette.store.failures import explain_failure
from sourcette.store.membership import reset_project
from sourcette.store.projects import SECRETS_KEY, Project, built_stages, project_settings
from sourcette.store.run import Run
from sourcette.store.writer import PURGE_KEY, now, publish_progress, transaction
from sourcette.sync.contents import loading_loops, read_contents
from sourcette.sync.options import SyncOptions, SyncSummary
from sourcette.sync.stages import (
    chosen_stages,
    irreplaceable_tables,
    record_stage,
    reset_stage,
    run_stage,
    update_stage,
)

RUNS_KEPT = 1000
"""Rows of `sync_runs` per project."""
_STORE_NO_CONTENT = {"files", "history", "trends"}
_AUTOMATIC = ("query", "watch", "idle")


def sync_project(
    db: sqlite3.Connection,
    index: str,
    project: Project,
    options: SyncOptions,
    reporter: Reporter,
    stop: Event | None = None,
    hints: Collection[bytes] | None = None,
) -> SyncSummary:
    """Bring one project up to date, on a connection that holds the write lock.

    A failure is reported in the summary. Given `hints`, only those paths are looked at.
    """
    sync = _Sync(db, index, project, options)
    try:
        settings = project_settings(db, project, options.flags)
        published = _Published(reporter, index, project.name)
        sync.perform(Run(db, project, settings, published, stop or Event(), options.trigger), hints)
    except KeyboardInterrupt:
        sync.record(cancelled=True)
        raise
    except SourcetteError as error:
        return sync.record(error=str(error))
    except sqlite3.Error as error:
        if (known := explain_failure(error, index)) is None:
            raise
        return sync.record(error=str(known))
    return sync.record()


class _Published(Reporter):
    """Also shows progress to other processes, a few times a second."""

    def __init__(self, inner: Reporter, index: str, project: str) -> None:
        super().__init__()
        self._inner, self._index, self._project = inner, index, project
        self._due = 0.0

    def notice(self, message: str) -> None:
        self._inner.notice(message)

    def progress(self, task: str, done: int, total: int | None) -> None:
        self._inner.progress(task, done, total)
        if time.monotonic() > self._due:
            self._due = time.monotonic() + 0.25
            publish_progress(self._index, self._project, task, done, total)


class _Sync:
    def __init__(
        self, db: sqlite3.Connection, index: str, project: Project, options: SyncOptions
    ) -> None:
        self._db, self._index, self._project, self._options = db, index, project, options
        self._started = time.monotonic()
        self._summary = SyncSummary(project.name, options.trigger, now())

    def perform(self, run: Run, hints: Collection[bytes] | None) -> None:
        stages = chosen_stages(self._options.only, run.settings.skip)
        # Readers keep the old index until the whole of a rebuild is there to replace it.
        replacing = built_stages(run.db, run.project) if self._options.rebuild else set()
        if dropped := sorted(replacing.difference(stages)):
            run.reporter.notice(
                f"this rebuild leaves {run.project.name} without {', '.join(dropped)}, "
                "until a run that includes them"
            )
        with run.transaction() if replacing else nullcontext():
            with run.transaction():
                if self._options.rebuild:
                    _empty(run, [*stages, *self._options.to_follow])
                self._remember_settings(run)
            with without_collections():
                run_stage(run, "files", lambda: self._scan(run, hints, with_text="text" in stages))
            summaries.reconcile(run)
            if run.recall(EXPOSED):
                stages = _stages_after_exposure(run, stages)
            for stage in stages:
                if stage not in ("files", "text"):
                    with self._timed(run, stage):
                        update_stage(run, stage)
            summaries.reconcile(run)  # The analysis may have changed the communities.
            if run.recall(EXPOSED):
                run.remember(PURGE_KEY, True)
                run.remember(EXPOSED, None)

    def _scan(self, run: Run, hints: Collection[bytes] | None, *, with_text: bool) -> None:
        """Walk the tree and read what has changed. The text stage shares that one read."""

        def read() -> None:
            news = read_contents(run, with_text=with_text, by_path=by_path)
            errors = sum(state == "error" for state in news.values())
            indexed = len(news) - errors
            self._summary = replace(self._summary, indexed_files=indexed, error_files=errors)

        with self._timed(run, "files"):
            by_path = self._walk(run, hints)
        if with_text:
            with self._timed(run, "text"):
                run_stage(run, "text", read)
        else:
            with self._timed(run, "files"):
                read()

    def _remember_settings(self, run: Run) -> None:
        for name, value in explicit_settings(self._options.flags).items():
            if name in REMEMBERED:
                run.remember(f"setting.{name}", ",".join(value) if name == "skip" else value)
        if run.settings.store_source != bool(run.recall("has_source")):
            run.remember("has_source", run.settings.store_source)
            if run.settings.store_source:
                sql = "UPDATE _entries SET state = 'unread' WHERE state = 'text' AND id"
            else:
                sql = "DELETE FROM _sources WHERE file"
            run.db.execute(f"{sql} BETWEEN ? AND ?", run.project.ids)

    def _walk(self, run: Run, hints: Collection[bytes] | None) -> dict[bytes, Classification]:
        """Record how the tree has changed, and return what new files' paths say of them."""
        bounds = project_bounds(run.db, self._index, run.project, run.settings)
        changes = survey(
            run.db, run.project, bounds, hints, lambda seen: run.progress("files", seen, None)
        )
        (removed,) = run.db.execute(
            "SELECT count(*) FROM json_each(?) JOIN files ON files.id = value WHERE +kind = 'file'",
            (json.dumps(list(changes.removed)),),
        ).fetchone()
        new = describe_new(changes)
        with loading_loops(len(new)), run.transaction():
            record_changes(run, changes, new)
            if changes.files:
                # The tree can be browsed now, but a kill before the read must not go unnoticed.
                run.leave_unfinished()
                record_stage(run, "files")
        if run.trigger not in _AUTOMATIC:
            retry_unreadable(run)
        self._summary = replace(self._summary, removed_files=removed)
        return {
            path: row.classified
            for path, row in new.items()
            if isinstance(row.classified, Classification)
        }

    @contextmanager
    def _timed(self, run: Run, stage: str) -> Iterator[None]:
        started, times = time.monotonic(), self._summary.stage_ms
        run.progress(stage, 0, None)
        try:
            yield
        finally:
            times[stage] = times.get(stage, 0) + round((time.monotonic() - started) * 1000)

    def record(self, *, cancelled: bool = False, error: str | None = None) -> SyncSummary:
        duration_ms = round((time.monotonic() - self._started) * 1000)
        summary = replace(self._summary, duration_ms=duration_ms, cancelled=cancelled, error=error)
        # After a failure the disk may be too full for even this row.
        with suppress(sqlite3.Error) if error or cancelled else nullcontext():
            total, partial = self._db.execute(
                "SELECT (SELECT total_files FROM files WHERE project = p.name AND path = '.'),"
                " partial FROM projects p WHERE id = ?",
                (self._project.id,),
            ).fetchone()
            unchanged = max(0, (total or 0) - summary.indexed_files - summary.error_files)
            summary = replace(
                summary,
                total_files=total or 0,
                skipped_mtime=0 if error or cancelled else unchanged,
                partial=bool(partial),
            )
            record_run(self._db, summary)
        return summary


def _empty(run: Run, stages: Collection[str]) -> None:
    """Make way for a rebuild of these stages."""
    has_new_secrets = run.recall(SECRETS_KEY) not in (None, repr(run.settings.secrets))
    purge = has_new_secrets or run.recall(EXPOSED) or run.recall(PURGE_KEY)
    reset_project(run.db, run.project, keep=irreplaceable_tables(stages))
    if purge:
        run.remember(PURGE_KEY, True)


def _stages_after_exposure(run: Run, stages: list[str]) -> list[str]:
    """Return the stages to run so that nothing stays of a stored file that has become a secret.

    Those are all that are built. One that is skipped cannot run, and is emptied instead. So is
    `ranking`, whose postings of a file's earlier versions would otherwise wait for a merge.
    """
    allowed = chosen_stages((), run.settings.skip)
    built = built_stages(run.db, run.project) - _STORE_NO_CONTENT
    with run.transaction():
        for stage in built:
            if stage == "ranking" or stage not in {*allowed, *stages}:
                reset_stage(run, stage)
    return [stage for stage in STAGES if stage in stages or (stage in built and stage in allowed)]


def record_run(db: sqlite3.Connection, summary: SyncSummary) -> None:
    """Add a row to `sync_runs`, dropping the project's oldest beyond `RUNS_KEPT`."""
    row = asdict(summary) | {"stage_ms": json.dumps(summary.stage_ms)}
    del row["partial"]
    with transaction(db):
        db.execute(f"INSERT INTO sync_runs ({', '.join(row)}) VALUES (:{', :'.join(row)})", row)
        db.execute(
            "DELETE FROM sync_runs WHERE project = :project AND id <= (SELECT id FROM sync_runs"
            f" WHERE project = :project ORDER BY id DESC LIMIT 1 OFFSET {RUNS_KEPT})",
            row,
        )
        if not summary.error and not summary.cancelled:
            db.execute(
                "UPDATE projects SET indexed_at = ? WHERE name = ?", (now(), summary.project)
            )
