"""The soft sync that comes before a read, and the notice when there cannot be one."""

import sqlite3
from collections.abc import Collection

from sourcette.core.errors import BusyError, SourcetteError
from sourcette.core.reporter import Reporter
from sourcette.core.settings import Settings
from sourcette.stages.scan.bounds import project_bounds
from sourcette.stages.scan.survey import survey
from sourcette.store.attachments import Attachments
from sourcette.store.connection import FORMAT_VERSION, Reading, format_version, is_writable
from sourcette.store.failures import BlockedError
from sourcette.store.projects import (
    Project,
    built_stages,
    list_projects,
    partial_notice,
    project_settings,
)
from sourcette.store.stamps import let_clock_tick
from sourcette.sync.stages import BEHIND, chosen_stages, is_stale, stage_states, with_inputs
from sourcette.sync.watch.client import FLUSH, ask_watcher

_WATCHER_SECONDS = 30.0
_READER_SECONDS = 0.5
"""How long a question waits for a reader that keeps its sync from starting."""


def refresh(index: str, needed: Collection[str], name: str | None, reporter: Reporter) -> bool:
    """Sync the built stages among `needed` and their inputs, for the projects that have changed.

    Where that cannot be done, a notice says that the answer may be behind. Returns False if a
    sync was due, but another process is writing.
    """
    attachments = Attachments(index)
    watched = ask_watcher(index, ".".join([FLUSH, *needed]), _WATCHER_SECONDS) or {}
    due: dict[Project, tuple[str, ...]] = {}
    with Reading(index) as db:
        for project in list_projects(db, name):
            if project.root is None:
                continue
            if project.partial:
                reporter.notice(partial_notice(db, project))
            if obstacle := attachments.obstacle(project):
                reporter.notice(f"using what is stored: {obstacle}")
                continue
            if watched.get(project.name) == set():
                continue
            check = _Check(db, index, project, needed)
            if not is_writable(index):
                check.warn_if_behind(reporter)
            elif check.has_stale_stage() or has_other_files(db, index, project, check.settings):
                due[project] = check.stages
            else:
                check.warn_of_skipped_stages(reporter)
    return _sync(index, due, needed, reporter) if due else True


def has_other_files(
    db: sqlite3.Connection,
    index: str,
    project: Project,
    settings: Settings,
    paths: Collection[bytes] | None = None,
) -> bool:
    """Tell whether the files stage has work to do, in all of the project or at these `paths`."""
    return survey(db, project, project_bounds(db, index, project, settings), paths).significant


def require_current(
    index: str, project: Project, stages: Collection[str], reporter: Reporter, *, may_sync: bool
) -> None:
    """Have these stages built and current for an attached project, or raise an error.

    `refresh` makes do with what is stored. This is for answers that must not: it builds missing
    stages, upgrades old ones, and waits for another writer.
    """
    from sourcette.sync.batch import sync_index
    from sourcette.sync.drift import changed_paths
    from sourcette.sync.options import SyncOptions

    if project.origin != "scan":
        raise SourcetteError(
            f"{project.name} was imported; index its folder with `sourcette index DIR --rebuild`"
        )
    wanted = chosen_stages(["files", *stages], ())
    with Reading(index) as db:
        settings = project_settings(db, project)
        stale = any(is_stale(db, project, settings, stage) for stage in wanted)
        if not stale and next(changed_paths(db, index, project), None) is None:
            return
    if not may_sync or not is_writable(index):
        raise SourcetteError(
            f"the index is behind {project.name}, and may not be written to here; "
            "run `sourcette index` first"
        )
    options = SyncOptions(only=tuple(wanted), trigger="query")
    for summary in sync_index(index, [(project.root or "", None)], options, reporter, wait=True):
        if summary.error:
            raise SourcetteError(summary.error)


def _sync(
    index: str, due: dict[Project, tuple[str, ...]], needed: Collection[str], reporter: Reporter
) -> bool:
    from sourcette.store.writer import writing
    from sourcette.sync.options import SyncOptions
    from sourcette.sync.project import sync_project

    try:
        with writing(
            index, "a sync before a query", reporter=reporter, patience=_READER_SECONDS
        ) as db:
            let_clock_tick()
            for project, stages in due.items():
                options = SyncOptions(only=stages, trigger="query")
                if error := sync_project(db, index, project, options, reporter).error:
                    reporter.notice(f"using what is stored: {error}")
                _Check(db, index, project, needed).warn_of_skipped_stages(reporter)
    except BlockedError as error:
        reporter.notice(f"using what is stored: {error}")
    except BusyError as error:
        reporter.notice(f"a sync is running, so this is what it has stored so far: {error}")
        return False
    except SourcetteError as error:
        reporter.notice(f"using what is stored: {error}")
    return True


class _Check:
    """Whether one attached project is as fresh as a question needs."""

    def __init__(
        self, db: sqlite3.Connection, index: str, project: Project, needed: Collection[str]
    ) -> None:
        self._db, self._index, self._project = db, index, project
        self.settings = project_settings(db, project)
        built = built_stages(db, project)
        read = [stage for stage in with_inputs(needed) if stage in built or stage == "files"]
        allowed = chosen_stages((), self.settings.skip)
        self.stages = tuple(stage for stage in read if stage in allowed)
        self._skipped = [stage for stage in read if stage not in allowed]

    def has_stale_stage(self) -> bool:
        # An index of an older format is read as it is, for as long as its files stay the same.
        upgrade = format_version(self._db, self._index) == FORMAT_VERSION
        return any(
            is_stale(self._db, self._project, self.settings, stage, upgrade=upgrade)
            for stage in self.stages
        )

    def warn_if_behind(self, reporter: Reporter) -> None:
        from sourcette.sync.drift import changed_paths

        changed = next(changed_paths(self._db, self._index, self._project), None)
        if changed or self.has_stale_stage():
            example = f" ({changed} has changed)" if changed else ""
            reporter.notice(
                f"the index is behind {self._project.name}{example} and is read-only; "
                "make it and its folder writable, then run `sourcette index`"
            )

    def warn_of_skipped_stages(self, reporter: Reporter) -> None:
        if not self._skipped:
            return
        states = stage_states(self._db, self._project, self.settings)
        for stage in self._skipped:
            if states[stage] == BEHIND:
                reporter.notice(
                    f"the {stage} stage of {self._project.name} is skipped, and is behind its "
                    f"files; `sourcette index --only {stage}` runs it"
                )
