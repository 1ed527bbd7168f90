"""`sourcette watch`."""

import signal
import sys
from threading import Event

import click

from sourcette import SyncSummary
from sourcette.cli.commands.indexing import print_summaries
from sourcette.cli.options import db_option
from sourcette.core.children import parent_ended
from sourcette.index import Index


@click.command()
@click.argument("folders", metavar="[DIR]...", nargs=-1)
@db_option
@click.option("--stop", is_flag=True, help="End the index's watcher.")
# How `serve` runs its watcher.
@click.option("--until-stdin-closes", is_flag=True, hidden=True)
def watch_command(
    folders: tuple[str, ...], db: str | None, stop: bool, until_stdin_closes: bool
) -> None:
    """Sync once, then keep every project in the index fresh as its files change.

    Each DIR is added first; with none and no project yet, '.' is.
    """
    index = Index(db)
    if stop:
        outcome = "stopped the watcher of" if index.stop_watcher() else "nothing is watching for"
        index.reporter.notice(f"{outcome} {index.location}")
        return

    def report(summary: SyncSummary) -> None:
        # A log would grow by a line with every save, so it gets only the first run.
        if not summary.error and (summary.trigger == "open" or sys.stderr.isatty()):
            print_summaries(index.location, [summary], None)

    end = parent_ended() if until_stdin_closes else Event()
    signal.signal(signal.SIGTERM, lambda *_: end.set())
    if until_stdin_closes:
        signal.signal(signal.SIGINT, lambda *_: end.set())  # The parent reports a Ctrl-C.
    index.watch(*folders, on_sync=report, stop=end)
