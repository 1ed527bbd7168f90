"""Running an index's watcher in this process, and stopping the one that runs in another."""

import time
from collections.abc import Callable, Sequence
from threading import Event

from sourcette.core.errors import SourcetteError
from sourcette.core.reporter import Reporter
from sourcette.sync.batch import enrol_folders
from sourcette.sync.options import SyncSummary
from sourcette.sync.watch.client import STOP, ask_watcher, watcher_lock
from sourcette.sync.watch.watcher import Watcher

_STOP_SECONDS = 60


def watch(
    index: str,
    folders: Sequence[str],
    reporter: Reporter,
    on_sync: Callable[[SyncSummary], None] | None,
    stop: Event | None,
) -> None:
    """Become the index's one watcher, add `folders`, and watch until told to stop."""

    def report(summary: SyncSummary) -> None:
        if summary.error:
            reporter.notice(summary.error)
        if on_sync:
            on_sync(summary)

    watcher = Watcher(index, reporter, report)
    watcher.stop = stop or watcher.stop
    watcher.claim()
    try:
        enrol_folders(index, folders, reporter)
        reporter.notice(f"watching for {index}; Ctrl-C or `sourcette watch --stop` ends it")
        watcher.run()
    finally:
        watcher.release()


def stop_watcher(index: str) -> bool:
    """Ask the watcher to end, and wait until it has. Return whether there was one."""
    if watcher_lock(index).holder() is None:
        return False
    deadline = time.monotonic() + _STOP_SECONDS
    while holder := watcher_lock(index).holder():
        if time.monotonic() > deadline:
            raise SourcetteError(f"the watcher ({holder}) has not stopped; end that process")
        ask_watcher(index, STOP, 1)
        time.sleep(0.02)
    return True
