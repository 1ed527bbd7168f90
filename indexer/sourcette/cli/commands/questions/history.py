"""`sourcette hotspots`, `owners`, `log` and `trends`."""

import sys
from collections.abc import Callable
from typing import Any

import click

from sourcette.cli.options import limit_option, lists_rows, project_option, reads_index
from sourcette.cli.output import place, print_table
from sourcette.cli.paths import locate_path
from sourcette.core.table import Table
from sourcette.index import Index
from sourcette.queries.past.history import is_file, log
from sourcette.queries.past.hotspots import hot_functions, hotspots
from sourcette.queries.past.people import GROUPINGS, knowledge, owners
from sourcette.queries.past.trends import MEASURES, readable_value, side_by_side, trends

Row = dict[str, Any]

_since_option = click.option(
    "--since", metavar="WHEN", help="Only after 90d, 6m or 2y ago, a date, or a git revision."
)


def _print(
    index: Index,
    table: Table,
    style: str | None,
    cells: Callable[[Row], Row],
    if_empty: str,
    *,
    always_headed: bool = False,
) -> None:
    """Print every column as JSON or CSV; or for people, the `cells` of each row."""
    if style:
        print_table(table, style)
    elif shown := [{"project": row["project"]} | cells(row) for row in table]:
        rows = [list(row.values()) for row in shown]
        if always_headed and not sys.stdout.isatty():  # A terminal gets a heading in any case.
            rows.insert(0, [rows[0][0], *map(str.upper, list(shown[0])[1:])])
        print_table(Table(dict.fromkeys(shown[0], str), rows), None)
    elif click.get_current_context().params["limit"] != 0:
        index.reporter.notice(if_empty)


def _locate(index: Index, path: str | None, project: str | None) -> tuple[str | None, str | None]:
    return (None, project) if path is None else locate_path(index, path, project)


@click.command()
@click.argument("path", required=False)
@_since_option
@project_option
@limit_option(20)
@lists_rows
@reads_index
def hotspots_command(
    index: Index, path: str | None, project: str | None, style: str | None, **options: Any
) -> None:
    """List the files where recent change meets complexity, or those of the folder PATH.

    If PATH is a file, list the functions that make it hot. Commits and fixes are those of the
    last year, or of --since.
    """
    path, project = _locate(index, path, project)
    with index.connect("files", project=project) as db:
        of_file = path is not None and is_file(db, project, path)
    if of_file:
        found = index.ask(hot_functions, path, project=project, **options)
        _print(index, found, style, _function_cells, f"no changed function was found in {path}")
    else:
        found = index.ask(hotspots, path, project=project, **options)
        _print(index, found, style, _hotspot_cells, "no change to code is on record")


def _hotspot_cells(row: Row) -> Row:
    commits = row["commits"] if row["recent_commits"] is None else row["recent_commits"]
    return {
        "score": f"{row['score']:.2f}",
        "path": row["path"],
        "commits": commits,
        "fixes": row["fixes"],
        "complexity": row["complexity"],
        "most complex": [f"{each['name']} ({each['complexity']})" for each in row["functions"][:2]],
    }


def _function_cells(row: Row) -> Row:
    start = {"score": f"{row['score']:.2f}", "where": place(row["path"], row["line"])}
    return start | {name: row[name] for name in ("name", "commits", "fixes", "complexity", "lines")}


@click.command()
@click.argument("path", required=False)
@click.option("--community", metavar="NAME", help="Only the files of this community.")
@click.option(
    "--by",
    type=click.Choice(GROUPINGS),
    help="List each part's main owner, truck factor and orphaned share.",
)
@project_option
@limit_option(20)
@lists_rows
@reads_index
def owners_command(
    index: Index,
    path: str | None,
    by: str | None,
    project: str | None,
    style: str | None,
    **options: Any,
) -> None:
    """List who wrote the file or folder PATH, or the whole project, and whom to ask about it."""
    path, project = _locate(index, path, project)
    nobody = f"no person's commit to {path or 'the code'} is on record"
    if by:
        found = index.ask(knowledge, by, path, project=project, **options)
        _print(index, found, style, _knowledge_cells, nobody)
    else:
        found = index.ask(owners, path, project=project, **options)
        _print(index, found, style, _owner_cells, nobody)


def _owner_cells(row: Row) -> Row:
    order = {1: "ask first", 2: "ask second", 3: "ask third"}
    return {
        "author": row["author"],
        "share": f"{row['share']:.0%}",
        "last commit": row["last_commit"][:10],
        "note": order.get(row["ask"], "" if row["is_active"] else "no commit for a year"),
    }


def _knowledge_cells(row: Row) -> Row:
    owner = row["main_owner"] + ("" if row["is_active"] else " (inactive)")
    return {
        "scope": row["scope"],
        "lines": row["lines"],
        "main owner": owner,
        "share": f"{row['share']:.0%}",
        "truck factor": row["truck_factor"],
        "orphaned": f"{row['orphaned']:.0%}",
    }


@click.command()
@click.argument("path", required=False)
@click.option("--author", metavar="NAME", help="Only this author's; a part of the name will do.")
@click.option("--text", metavar="WORDS", help="Only those with all these words in the subject.")
@_since_option
@project_option
@limit_option(50)
@lists_rows
@reads_index
def log_command(
    index: Index, path: str | None, project: str | None, style: str | None, **options: Any
) -> None:
    """List commits, newest first: all, or those of the file or folder PATH, through renames."""
    path, project = _locate(index, path, project)
    found = index.ask(log, path, project=project, **options)
    _print(index, found, style, _commit_cells, "no such commit is on record")


def _commit_cells(row: Row) -> Row:
    lines = "" if row["added"] is None else f"+{row['added']} -{row['deleted']}"
    return {
        "commit": row["sha"][:10],
        "date": row["time"][:10],
        "author": row["author"],
        "lines": lines,
        "subject": row["subject"],
    }


@click.command()
@click.argument("folder", required=False)
@click.option("--measure", type=click.Choice(list(MEASURES)), help="Only this measure.")
@_since_option
@project_option
@limit_option()
@lists_rows
@reads_index
def trends_command(
    index: Index, folder: str | None, project: str | None, style: str | None, **options: Any
) -> None:
    """Show size, tests, complexity, cycles, dependencies and truck factor through time.

    They are those of the whole project, or of FOLDER if that is one of its main folders.
    """
    folder, project = _locate(index, folder, project)
    limit = options.pop("limit")
    found = index.ask(trends, folder or ".", project=project, **options)
    if style:
        print_table(found.head(limit), style)
    else:
        by_date = side_by_side(found).head(limit)
        _print(
            index, by_date, None, _snapshot_cells, "no snapshot is on record", always_headed=True
        )


def _snapshot_cells(row: Row) -> Row:
    values = {measure: row[measure] for measure in MEASURES if measure in row}
    return {"date": row["time"][:10]} | {
        measure: "-" if value is None else readable_value(measure, value)
        for measure, value in values.items()
    }
