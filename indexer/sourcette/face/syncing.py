"""`Index`: writing to the index."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from sourcette.core.errors import SourcetteError
from sourcette.core.settings import checked_stages, explicit_settings
from sourcette.face.base import Base
from sourcette.store.attachments import Attachments
from sourcette.store.membership import drop_project
from sourcette.store.projects import list_projects
from sourcette.store.writer import transaction, writing
from sourcette.sync.options import SyncOptions, SyncSummary

if TYPE_CHECKING:
    from sourcette.sync.batch import Target


class Syncing(Base):
    def sync(
        self,
        *folders: str | os.PathLike[str],
        name: str | None = None,
        rebuild: bool = False,
        max_depth: int | None = None,
        max_entries: int | None = None,
        only: str | Sequence[str] = (),
        skip: str | Sequence[str] | None = None,
        store_source: bool | None = None,
        jobs: int | None = None,
        scheduler: str | None = None,
        trigger: str = "manual",
        wait: bool = False,
        check: bool = True,
    ) -> list[SyncSummary]:
        """Index `folders`, or refresh every project, as `sourcette index` does.

        A project that fails does not stop the others. Afterwards its error is raised, or
        with `check=False` left in its summary.
        """
        if name is not None and len(folders) > 1:
            raise SourcetteError("a name is for one project; give one folder with it")
        flags = {"max_depth": max_depth, "max_entries": max_entries, "jobs": jobs}
        options = SyncOptions(
            rebuild,
            checked_stages([only] if isinstance(only, str) else list(only), "only"),
            trigger,
            explicit_settings(flags | {"skip": skip, "store_source": store_source}),
        )
        given = folders or (["."] if name else [])
        targets = [(os.fspath(folder), name) for folder in given]
        summaries = self._sync(targets, options, scheduler, wait)
        if check and (errors := [summary.error for summary in summaries if summary.error]):
            raise SourcetteError("\n".join(errors))
        return summaries

    def _sync(
        self, targets: Sequence[Target], options: SyncOptions, scheduler: str | None, wait: bool
    ) -> list[SyncSummary]:
        if scheduler:
            from sourcette.sync.cluster.syncing import sync_on_cluster

            return sync_on_cluster(self.location, targets, options, self._reporter, scheduler, wait)
        from sourcette.sync.batch import sync_index

        return sync_index(self.location, targets, options, self._reporter, wait=wait)

    def forget(self, name: str) -> None:
        """Drop a project from the index. Its folder is not touched."""
        from sourcette.stages.graph.links import link_projects

        with self._reading() as db:
            list_projects(db, name)
        with writing(self.location, "forget") as db:
            [project] = list_projects(db, name)
            with transaction(db):
                drop_project(db, project)
                link_projects(db)
            if project.root:
                Attachments(self.location).detach(project.root)
