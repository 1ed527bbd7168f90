"""`sourcette explain`."""

from typing import Any

import click

from sourcette.cli.options import lists_rows, project_option, reads_index
from sourcette.cli.output import print_table, say
from sourcette.cli.paths import locate_paths
from sourcette.cli.progress import progress_reporter
from sourcette.core.decoding import printable
from sourcette.core.strings.units import counted
from sourcette.core.table import Table
from sourcette.index import Index

_COMMUNITIES_SHOWN = 20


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
    """Write summaries of files and communities; with no PATH, of all.

    They are extracted from comments and definitions, unless you name a model. With no PATH
    the largest communities are printed; --json and --csv print everything.
    """
    paths, project = locate_paths(index, paths, project)
    with progress_reporter() as index.reporter:
        summaries = Table.of_frame(index.explain(*paths, project=project, **options))
    if options["dry_run"]:
        return
    communities = summaries.where(lambda row: row["kind"] == "community")
    if style:
        print_table(summaries, style)
    else:
        _print_summaries(summaries if paths else communities.head(_COMMUNITIES_SHOWN))
    files = counted(len(summaries) - len(communities), "file")
    groups = counted(len(communities), "community", "communities")
    say(f"summaries of {files} and {groups} -> {index.location}")


def _print_summaries(summaries: Table) -> None:
    several = len(set(summaries.column("project"))) > 1
    for row in summaries:
        subject = f"{row['project']}: {row['subject']}" if several else row["subject"]
        print(printable(f"{subject} ({row['model']})"))
        print(f"    {printable(row['semantic_summary'])}")
