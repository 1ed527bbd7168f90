"""`sourcette report`."""

from pathlib import Path

import click

from sourcette.cli.options import db_option, lists_rows, project_option
from sourcette.cli.output import print_rows
from sourcette.cli.progress import progress_reporter
from sourcette.core.decoding import printable
from sourcette.index import Index
from sourcette.report.running.catalog import copy_notebooks, locate_notebook, question, shipped
from sourcette.report.running.parameters import Parameters


@click.command()
@click.argument("name", required=False)
@click.option("--output", "-o", metavar="FILE", help="An .html or .ipynb file. Default: NAME.html.")
@project_option
@click.option(
    "--pattern",
    "-e",
    "patterns",
    metavar="REGEX",
    multiple=True,
    help="For `audit`: what to count; repeatable. Default: TODO, FIXME, XXX and HACK.",
)
@click.option("--against", metavar="FILE", help="For `changes`: the earlier index.")
@click.option("--list", "listing", is_flag=True, help="Name the reports and what they answer.")
@click.option("--copy", metavar="DIR", help="Copy the notebooks, or only NAME, into DIR to edit.")
@lists_rows
@db_option
def report_command(
    name: str | None,
    output: str | None,
    project: str | None,
    patterns: tuple[str, ...],
    against: str | None,
    listing: bool,
    copy: str | None,
    style: str | None,
    db: str | None,
) -> None:
    """Run a notebook against the index, and write it as HTML or with its outputs.

    NAME is a report (by default `overview`) or the path of a notebook of your own. A report
    reads what is stored and never syncs.
    """
    if listing:
        rows = [{"name": name, "answers": question(path)} for name, path in shipped().items()]
        print_rows(rows, ["name", "answers"], style)
        return
    if style:
        raise click.UsageError(f"--{style} goes with --list; --output chooses a report's format")
    notebook = locate_notebook(name or "overview")
    if copy is not None:
        notebooks = [notebook] if name else list(shipped().values())
        written = copy_notebooks(notebooks, Path(copy).expanduser())
    else:
        from sourcette.report.running.runner import run_report

        written = [Path(output or f"{notebook.stem}.html").expanduser()]
        earlier = Index(against).location if against else None
        parameters = Parameters(Index(db).location, project, patterns, earlier)
        with progress_reporter() as reporter:
            run_report(notebook, written[0], parameters, reporter)
    for path in written:
        click.echo(f"Wrote {printable(str(path))}")
