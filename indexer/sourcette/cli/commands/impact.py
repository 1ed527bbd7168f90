"""`sourcette impact`."""

import click

from sourcette.cli.options import lists_rows, project_option, reads_index
from sourcette.cli.output import print_frame
from sourcette.cli.paths import locate_paths, project_here
from sourcette.index import Index


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--since", metavar="REV", help="Add the files that differ from this git revision.")
@click.option("--tests", is_flag=True, help="List only the tests to run.")
@project_option
@lists_rows
@reads_index
def impact_command(
    index: Index,
    paths: tuple[str, ...],
    since: str | None,
    tests: bool,
    project: str | None,
    style: str | None,
) -> None:
    """List the files that a change can reach, nearest first, and the tests to run."""
    paths, project = locate_paths(index, paths, project)
    if since is not None:
        project = project or project_here(index)
    reached = index.impact(*paths, since=since, project=project)
    to_run = reached.filter("is_test")
    if style or tests:
        print_frame(to_run if tests else reached, style, ["project", "path"])
        return
    print_frame(reached.filter(is_test=False), None, ["project", "distance", "path", "via"])
    if reached.is_empty():
        index.reporter.notice(f"nothing has changed since {since}")
    elif to_run.is_empty():
        index.reporter.notice("no test depends on these files")
    else:
        print("\nTests to run:")
        print_frame(to_run, None, ["project", "path"])
