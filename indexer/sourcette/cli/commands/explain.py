"""`sourcette explain`."""

import sys
from typing import Any

import click

from sourcette.cli.options import lists_rows, project_option, reads_index
from sourcette.cli.output import print_frame
from sourcette.cli.paths import locate_paths
from sourcette.cli.progress import progress_reporter
from sourcette.core.decoding import printable
from sourcette.core.units import counted
from sourcette.index import Index

_SHOWN = 20


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@project_option
@click.option("--model", metavar="NAME", help="Send source to this model of the llm library.")
@click.option("--rebuild", is_flag=True, help="Redo every summary, not only the outdated ones.")
@click.option("--dry-run", is_flag=True, help="Say how much would be sent, and stop.")
@lists_rows
@reads_index
def explain_command(
    index: Index, paths: tuple[str, ...], project: str | None, style: str | None, **options: Any
) -> None:
    """Write summaries of files and subsystems; with no PATH, of all.

    They are extracted from comments and definitions, unless you name a model. With no PATH
    the largest subsystems are printed; --json and --csv print everything.
    """
    paths, project = locate_paths(index, paths, project)
    with progress_reporter() as index.reporter:
        frame = index.explain(*paths, project=project, **options)
    if options["dry_run"]:
        return
    is_file = frame["kind"] == "file"
    shown = frame if style or paths else frame.filter(~is_file).head(_SHOWN)
    if style:
        print_frame(shown, style)
    else:
        for owner, _, subject, summary, model in shown.iter_rows():
            place = subject if shown["project"].n_unique() == 1 else f"{owner}: {subject}"
            print(f"{printable(f'{place} ({model})')}\n    {printable(summary)}")
    files = int(is_file.sum())
    communities = counted(len(frame) - files, "community", "communities")
    total = f"summaries of {counted(files, 'file')} and {communities} -> {index.location}"
    print(printable(total), file=sys.stderr)
