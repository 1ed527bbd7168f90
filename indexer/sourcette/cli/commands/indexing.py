"""`sourcette index` and `sourcette forget`."""

import sys
from collections.abc import Sequence
from dataclasses import asdict, fields
from typing import Any

import click

from sourcette import SyncSummary
from sourcette.cli.options import db_option, lists_rows
from sourcette.cli.output import print_rows
from sourcette.cli.progress import progress_reporter
from sourcette.core.decoding import printable
from sourcette.core.errors import SourcetteError
from sourcette.core.settings import STAGES
from sourcette.core.units import counted
from sourcette.index import Index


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
    if registered:
        from sourcette.registered import Registered

        if folders or options.pop("name"):
            raise SourcetteError("--registered takes no DIR or --name; use `sourcette repos add`")
        everything = Registered(db)
        with progress_reporter() as everything.reporter:
            results = everything.sync(skip=skip or None, check=False, **options)
        if style:
            return print_summaries("", [each for some in results.values() for each in some], style)
        return max((print_summaries(*result, None) for result in results.items()), default=0)
    index = Index(db)
    with progress_reporter() as index.reporter:
        summaries = index.sync(*folders, skip=skip or None, check=False, **options)
    return print_summaries(index.location, summaries, style)


def print_summaries(path: str, summaries: Sequence[SyncSummary], style: str | None) -> int:
    """Say how each project's run went, and return the exit status."""
    if style:
        print_rows(map(asdict, summaries), [field.name for field in fields(SyncSummary)], style)
    for summary in summaries:
        if summary.error:
            print(f"sourcette: {printable(summary.error)}", file=sys.stderr)
        elif not style and (summary.trigger != "schedule" or sys.stderr.isatty()):
            failed = f", {summary.error_files:,} unreadable" if summary.error_files else ""
            print(
                f"{printable(summary.project)}: {counted(summary.total_files, 'file')} "
                f"({summary.indexed_files:,} indexed, {summary.removed_files:,} removed{failed})"
                f" in {summary.duration_ms / 1000:.1f} s -> {printable(path)}",
                file=sys.stderr,
            )
    return 2 if any(summary.error for summary in summaries) else 0


@click.command()
@click.argument("name")
@db_option
def forget_command(name: str, db: str | None) -> None:
    """Drop a project from the index. Its folder is not touched."""
    index = Index(db)
    index.forget(name)
    print(printable(f"{name} dropped from {index.location}"), file=sys.stderr)
