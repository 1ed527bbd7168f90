"""The index that a server answers from: finding it, building it and keeping it fresh."""

import os
import time
from collections.abc import Collection, Sequence
from threading import Lock

from sourcette.core.errors import SourcetteError
from sourcette.core.folders import is_within
from sourcette.core.reporter import Collector, Reporter
from sourcette.index import Index
from sourcette.mcp.background import BackgroundSync
from sourcette.queries.asking import Project
from sourcette.queries.paths import locate, projects_below, real_path
from sourcette.queries.readiness import (
    FILE_NAME,
    is_writable,
    refresh,
    stored_projects,
    unbuilt_stages,
)

PATIENCE_SECONDS = 20.0
"""How long a tool waits for a sync: well inside the minute that agents give a call."""
_POLL_SECONDS = 0.05
_STOP_SECONDS = 1.5
"""Clients end a server two seconds after they hang up."""


class Workspace:
    """One for the life of a server. Its tools call it from several threads."""

    def __init__(self, db: str | None) -> None:
        """Serve the index at `db`; by default the one that covers the working directory."""
        self.location = Index(db).location
        self.needs_folder = False
        """The server was started outside any project, so the editor should be asked for one."""
        self._is_named = db is not None
        self._other_folders: Sequence[str] = ()
        self._problem: str | None = None
        self._background = BackgroundSync(self.location, [])
        self._paused = False
        self._lock = Lock()

    def open(self) -> None:
        """Start to build whatever is missing. A problem is kept for the tools to report."""
        self._problem = None
        try:
            self._choose_index()
            if folders := self._folders_to_build():
                self._background = BackgroundSync(self.location, folders)
                self._background.start()
        except SourcetteError as error:
            self._problem = str(error)

    def move_to(self, folders: Sequence[str]) -> None:
        """Serve the first of the folders that the editor has open, if there was none to serve."""
        with self._lock:
            if self.needs_folder and folders:
                os.chdir(folders[0])
                self._other_folders = folders[1:]
                self.open()

    def close(self) -> None:
        self._background.stop(_STOP_SECONDS)

    def projects(self) -> list[Project]:
        return stored_projects(self.location)

    def notices(self) -> list[str]:
        """Return what every answer must say: which of the editor's folders it does not cover."""
        projects = self.projects() if self._other_folders else []
        return [
            f"{folder} is open in the editor but not in this index; to add it, run "
            f"`sourcette index DIR --db {self.location}`"
            for folder in self._other_folders
            if not locate(projects, folder)
        ]

    def _choose_index(self) -> None:
        if self._is_named:
            return
        self.location = Index().location
        projects = self.projects()
        if not locate(projects, ".") and not projects_below(projects, "."):
            # The nearest index is about other folders. One that was copied here stays.
            self.location = os.path.join(real_path("."), FILE_NAME)

    def _folders_to_build(self) -> list[str]:
        """Return the working directory for a new index, or the roots whose build was cut short."""
        here, has_index = real_path("."), bool(self.projects())
        self.needs_folder = not has_index and is_within(real_path(os.path.expanduser("~")), here)
        if self.needs_folder:
            raise SourcetteError(
                f"there is no index, and {here} is too wide to index unasked; "
                "start the agent in a project, or run `sourcette mcp DIR`"
            )
        if not has_index:
            return [here]
        if not is_writable(self.location):
            return []
        return [project.root for project in unbuilt_stages(self.location) if project.root]

    def await_stages(self, stages: Collection[str], seconds: float) -> bool:
        """Wait for the first build of `stages`, if that is under way. False: it still is."""
        deadline = time.monotonic() + seconds
        while self._is_building() and not self._has_stages(stages):
            if time.monotonic() > deadline:
                return False
            time.sleep(_POLL_SECONDS)
        problem = self._problem or self._background.error
        if problem and not self._has_stages(["files"]):
            raise SourcetteError(problem)
        return True

    def require(self, stages: Collection[str]) -> None:
        """Wait for the first build of `stages`, or raise an error that says what is ready."""
        # `find` is of use long before the last vector is there.
        awaited = [stage for stage in stages if stage != "embeddings"]
        if not self.await_stages(awaited, PATIENCE_SECONDS):
            ready = "grep and files answer already; " if self._has_stages(["files"]) else ""
            raise SourcetteError(
                f"the index is still being built; {ready}try again shortly (status shows progress)"
            )

    def _is_building(self) -> bool:
        return self._paused or self._background.is_running

    def _has_stages(self, stages: Collection[str]) -> bool:
        if not self.projects():
            return False
        return all(lacking.isdisjoint(stages) for lacking in unbuilt_stages(self.location).values())

    def freshen(self, stages: Collection[str], project: str | None, reporter: Reporter) -> None:
        """Bring `stages` up to date with the files, or say why that cannot be done now."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        with self._lock:
            try:
                while not self._refresh(stages, project, reporter):
                    if time.monotonic() > deadline:
                        raise SourcetteError(
                            "files have changed, and another sync is writing the index; "
                            "try again shortly, or use grep, which needs no sync"
                        )
                    # Our own build gives way, because embeddings alone can take minutes.
                    self._paused |= self._background.is_running
                    self._background.stop(_STOP_SECONDS)
                    time.sleep(_POLL_SECONDS)
            finally:
                if self._paused:
                    self._background.start()
                    self._paused = False

    def _refresh(self, stages: Collection[str], project: str | None, reporter: Reporter) -> bool:
        attempt = Collector()  # Its notices hold only if it succeeds.
        if not refresh(self.location, stages, project, attempt):
            return False
        for notice in attempt.notices:
            reporter.notice(notice)
        return True
