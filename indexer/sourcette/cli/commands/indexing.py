"""`sourcette index` and `sourcette forget`."""

import sys
from collections.abc import Sequence
from dataclasses import asdict, fields
from typing import Any

import click

from sourcette import SyncSummary
from sourcette.cli.options import db_option, lists_rows
from sourcette.cli.output import print_rows, say
from sourcette.cli.progress import progress_reporter
from sourcette.core.errors import SourcetteError
from sourcette.core.settings import STAGES
from sourcette.core.strings.units import counted
from sourcette.index import Index
from sourcette.registered import Registered


@click.command()
@click.argument("folders", metavar="[DIR]...", nargs=-1)
@db_option
@click.option("--name", help="The project's name. Default: its folder's.")
@click.option("--rebuild", is_flag=True, help="Redo everything, not only what changed.")
@click.option("--max-depth", type=int, help="Enter folders down to this depth (40; 1 to 100).")
@click.option("--max-entries", type=int, help="Stop after this many files and folders (500,000).")
@click.option("--only", metavar="STAGE", multiple=True, help=f"Run only: {', '.join(STAGES)}.")
@click.option("--skip", metavar="STAGE", multiple=True, help="Leave a stage out; 'none' undoes it.")
@click.option("--store-source/--no-store-source", default=None, help="Keep the text in the index.")
@click.option("--authors", metavar="WHICH", help="Store authors as names or as pseudonyms.")
@click.option("--jobs", type=int, help="Threads or processes. Default: one per core.")
@click.option("--scheduler", metavar="ADDRESS", help="Build on this Dask cluster.")
@click.option("--trigger", metavar="LABEL", default="manual", help="The label in sync_runs.")
@click.option("--wait", is_flag=True, help="Queue behind another writer.")
@click.option("--registered", is_flag=True, help="Refresh every repository in the registry.")
@lists_rows
def index_command(
    folders: tuple[str, ...],
    db: str | None,
    skip: tuple[str, ...],
    style: str | None,
    registered: bool,
    **options: Any,
) -> int:
    """Index folders; with none, refresh every project in the index, or index '.'.

    The caps, --skip and --store-source are remembered until you change them.
    """
    options |= {"skip": skip or None, "check": False}
    if registered:
        if folders or options["name"]:
            raise SourcetteError("--registered takes no DIR or --name; use `sourcette repos add`")
        return _index_registered(db, options, style)
    with progress_reporter() as reporter:
        index = Index(db, reporter=reporter)
        summaries = index.sync(*folders, **options)
    return print_summaries(index.location, summaries, style)


def _index_registered(db: str | None, options: dict[str, Any], style: str | None) -> int:
    with progress_reporter() as reporter:
        results = Registered(db, reporter=reporter).sync(**options)
    if style:  # One table for all, under one header.
        together = [summary for summaries in results.values() for summary in summaries]
        return print_summaries("", together, style)
    return max(print_summaries(path, summaries, None) for path, summaries in results.items())


def print_summaries(path: str, summaries: Sequence[SyncSummary], style: str | None) -> int:
    """Say how each project's run went, and return the exit status."""
    if style:
        print_rows(map(asdict, summaries), [field.name for field in fields(SyncSummary)], style)
    for summary in summaries:
        # cron mails whatever a job prints, so a scheduled run that went well says nothing.
        is_unattended = summary.trigger == "schedule" and not sys.stderr.isatty()
        if summary.error:
            say(f"sourcette: {summary.error}")
        elif not style and not is_unattended:
            failed = f", {summary.error_files:,} unreadable" if summary.error_files else ""
            say(
                f"{summary.project}: {counted(summary.total_files, 'file')} "
                f"({summary.indexed_files:,} indexed, {summary.removed_files:,} removed{failed})"
                f" in {summary.duration_ms / 1000:.1f} s -> {path}"
            )
    return 2 if any(summary.error for summary in summaries) else 0


@click.command()
@click.argument("name")
@db_option
def forget_command(name: str, db: str | None) -> None:
    """Drop a project from the index. Its folder is not touched."""
    index = Index(db)
    index.forget(name)
    say(f"{name} dropped from {index.location}")
