"""`sourcette export` and `sourcette import`."""

import click

from sourcette.cli.commands.indexing import print_summaries
from sourcette.cli.options import db_option, lists_rows, project_option, reads_index
from sourcette.cli.output import say
from sourcette.cli.progress import progress_reporter
from sourcette.core.export_formats import FORMATS
from sourcette.index import Index


@click.command()
@click.option(
    "--format",
    type=click.Choice(FORMATS, case_sensitive=False),
    required=True,
    help="What to write.",
)
@click.option(
    "--output", metavar="FILE", required=True, help="A folder for parquet; '-' is standard output."
)
@project_option
@reads_index
def export_command(index: Index, format: str, output: str, project: str | None) -> None:
    """Write the index in another format.

    graphml and parquet hold every project; the other formats hold one.
    """
    index.export(format, output, project=project)
    if output != "-":
        say(f"{format} -> {output}")


@click.command()
@click.argument("file")
@db_option
@click.option("--name", help="The project's name; it replaces an earlier import of that name.")
@click.option("--root", metavar="DIR", help="Attach the source, for grep and the file pages.")
@lists_rows
def import_command(
    file: str, db: str | None, name: str | None, root: str | None, style: str | None
) -> int:
    """Make a project from another tool's file.

    FILE is file-index-json, graph-json, or code-review-graph's graph.db or registry.json.
    """
    with progress_reporter() as reporter:
        index = Index(db, reporter=reporter)
        summaries = index.import_file(file, name=name, root=root, check=False)
    return print_summaries(index.location, summaries, style)
