"""`sourcette watch`."""

import signal
import sys
import time

import click

from sourcette.cli.commands.indexing import print_summaries
from sourcette.cli.options import db_option
from sourcette.core.errors import SourcetteError
from sourcette.core.reporter import Reporter
from sourcette.store.connection import locate_index
from sourcette.sync.batch import enrol_folders
from sourcette.sync.options import SyncSummary
from sourcette.sync.watch.client import STOP, ask_watcher, watcher_lock
from sourcette.sync.watch.watcher import Watcher

_STOP_SECONDS = 60


@click.command()
@click.argument("folders", metavar="[DIR]...", nargs=-1)
@db_option
@click.option("--stop", is_flag=True, help="End the index's watcher.")
def watch_command(folders: tuple[str, ...], db: str | None, stop: bool) -> None:
    """Sync once, then keep every project in the index fresh as its files change.

    Each DIR is added first; with none and no project yet, '.' is.
    """
    index, reporter = locate_index(db), Reporter()
    if stop:
        _stop(index, reporter)
        return
    watcher = new_watcher(index, reporter)
    try:
        enrol_folders(index, folders, reporter)
        reporter.show(f"watching for {index}; Ctrl-C or `sourcette watch --stop` ends it")
        watcher.run()
    finally:
        watcher.release()


def new_watcher(index: str, reporter: Reporter) -> Watcher:
    """Return the index's one watcher, which reports its work on stderr and obeys SIGTERM."""

    def report(summary: SyncSummary) -> None:
        if summary.error:
            reporter.notice(summary.error)
        elif summary.trigger == "open" or sys.stderr.isatty():
            print_summaries(index, [summary], None)

    watcher = Watcher(index, reporter, report)
    watcher.claim()
    signal.signal(signal.SIGTERM, lambda *_: watcher.stop.set())
    return watcher


def _stop(index: str, reporter: Reporter) -> None:
    if watcher_lock(index).holder() is None:
        reporter.show(f"nothing is watching for {index}")
        return
    deadline = time.monotonic() + _STOP_SECONDS
    while holder := watcher_lock(index).holder():
        if time.monotonic() > deadline:
            raise SourcetteError(f"the watcher ({holder}) has not stopped; end that process")
        ask_watcher(index, STOP, 1)
        time.sleep(0.02)
    reporter.show(f"stopped the watcher of {index}")
