"""What `Index` asks of the writer: a sync, here or on a cluster, and dropping a project."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from threading import Event
from typing import TYPE_CHECKING, Any

from sourcette.core.errors import SourcetteError
from sourcette.core.reporter import Reporter
from sourcette.core.settings import Settings, checked_stages, explicit_settings
from sourcette.store.attachments import Attachments
from sourcette.store.connection import Reading
from sourcette.store.membership import drop_project
from sourcette.store.projects import list_projects
from sourcette.store.writer import transaction, writing
from sourcette.sync.options import SyncOptions, SyncSummary

if TYPE_CHECKING:
    from sourcette.sync.batch import Target


def sync_targets(folders: Sequence[str], name: str | None) -> list[Target]:
    """Return the folders to index. A name alone means the working directory."""
    if name is not None and len(folders) > 1:
        raise SourcetteError("a name is for one project; give one folder with it")
    if name and not folders:
        folders = ["."]
    return [(folder, name) for folder in folders]


class SyncRequest:
    """The options of `Index.sync`, checked once, to be run on one index or on many."""

    def __init__(
        self,
        *,
        rebuild: bool = False,
        only: str | Sequence[str] = (),
        scheduler: str | None = None,
        trigger: str = "manual",
        wait: bool = False,
        stop: Event | None = None,
        **settings: Any,
    ) -> None:
        """`settings` hold for this run. One that is None was not given."""
        if unknown := sorted(settings.keys() - Settings._fields):
            raise TypeError(f"sync() got an unexpected keyword argument {unknown[0]!r}")
        if stop and scheduler:
            raise SourcetteError(
                "`stop` is for a sync on this machine; leave it or `scheduler` out"
            )
        stages = checked_stages([only] if isinstance(only, str) else list(only), "only")
        self.options = SyncOptions(rebuild, stages, trigger, explicit_settings(settings))
        self.scheduler, self._wait, self._stop = scheduler, wait, stop

    def run(self, index: str, targets: Sequence[Target], reporter: Reporter) -> list[SyncSummary]:
        if self.scheduler:
            from sourcette.sync.cluster.syncing import sync_on_cluster

            return sync_on_cluster(
                index, targets, self.options, reporter, self.scheduler, self._wait
            )
        from sourcette.sync.batch import sync_index

        return sync_index(index, targets, self.options, reporter, wait=self._wait, stop=self._stop)


def raise_failures(summaries: Iterable[SyncSummary]) -> None:
    if errors := [summary.error for summary in summaries if summary.error]:
        raise SourcetteError("\n".join(errors))


def forget_project(index: str, name: str) -> None:
    from sourcette.stages.graph.links import link_projects

    with Reading(index) as db:
        list_projects(db, name)  # Refuse a missing index or project before anything is written.
    with writing(index, "forget") as db:
        [project] = list_projects(db, name)
        with transaction(db):
            drop_project(db, project)
            link_projects(db)
        if project.root:
            Attachments(index).detach(project.root)
