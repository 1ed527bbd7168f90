"""`sourcette impact`."""

import click

from sourcette.cli.options import limit_option, lists_rows, project_option, reads_index
from sourcette.cli.output import print_table
from sourcette.cli.paths import locate_paths, project_here
from sourcette.core.strings.units import counted
from sourcette.core.table import Table
from sourcette.index import Index
from sourcette.queries.impact import impact

_SHOWN = 20
"""Rows of each of the two lists that people see, unless they ask for another number."""


@click.command(epilog="A PATH is a file, a folder, or a definition: path::name or PATH:LINE.")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--since", metavar="REV", help="Add the definitions that differ from this revision.")
@click.option("--depth", type=click.IntRange(0), help="Go at most this many files away.")
@click.option("--tests", is_flag=True, help="List only the tests to run, and all of them.")
@click.option("--likely", is_flag=True, help="List only the tests that are likely to matter.")
@project_option
@limit_option()
@lists_rows
@reads_index
def impact_command(
    index: Index,
    paths: tuple[str, ...],
    since: str | None,
    depth: int | None,
    tests: bool,
    likely: bool,
    project: str | None,
    limit: int | None,
    style: str | None,
) -> None:
    """List the files that a change can reach and the tests to run, likeliest first."""
    paths, project = locate_paths(index, paths, project)
    if since is not None:
        project = project or project_here(index)
    reached = index.ask(impact, paths, since, depth, tests, project=project)
    if likely:
        reached = reached.where(lambda row: row["is_likely"])
    if style or tests or likely:
        print_table(reached.head(limit), style, ["project", "path"])
        return
    if not reached:
        index.reporter.notice(f"nothing has changed since {since}")
        return
    limit = _SHOWN if limit is None else limit
    _print_likeliest(reached.where(lambda row: not row["is_test"]), limit, "--limit N shows more")
    to_run = reached.where(lambda row: row["is_test"])
    if not to_run:
        index.reporter.notice("found no test that this change can reach")
        return
    likely_tests = to_run.where(lambda row: row["is_likely"])
    print("\nLikely tests:")
    _print_likeliest(likely_tests, limit, "--likely lists them")
    if others := len(to_run) - len(likely_tests):
        more = counted(others, "unlikely test")
        print(f"\nThe change may also reach {more}; --tests lists all {len(to_run):,}.")


def _print_likeliest(rows: Table, limit: int, how_to_see_more: str) -> None:
    print_table(rows.head(limit), None, ["project", "score", "path", "reason"])
    if len(rows) > limit:
        print(f"and {len(rows) - limit:,} more; {how_to_see_more}")
