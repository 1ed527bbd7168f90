"""`sourcette deps`, `dependents`, `path` and `cycles`."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

import click

from sourcette.cli.options import limit_option, lists_rows, project_option, reads_index
from sourcette.cli.output import place, print_rows, print_table
from sourcette.cli.paths import locate_path, locate_paths
from sourcette.core.decoding import printable
from sourcette.core.table import Table
from sourcette.index import Index
from sourcette.queries.graph.cycles import cycles, describe_cycle
from sourcette.queries.graph.dependencies import dependents, deps, shortest_chain


@click.command()
@click.argument("path")
@project_option
@limit_option()
@lists_rows
@reads_index
def deps_command(
    index: Index, path: str, project: str | None, limit: int | None, style: str | None
) -> None:
    """List the files and packages that the file PATH uses, or the folder PATH from outside."""
    path, project = locate_path(index, path, project)
    found = index.ask(deps, path, project=project, limit=limit)
    _print_uses(found, style)
    if not found and not style and limit != 0:
        index.reporter.notice(f"found nothing that {path} uses")


@click.command()
@click.argument("target")
@project_option
@limit_option()
@lists_rows
@reads_index
def dependents_command(
    index: Index, target: str, project: str | None, limit: int | None, style: str | None
) -> None:
    """List the files that use TARGET, a file, folder or package, in every project."""
    target, project = locate_path(index, target, project)
    found = index.ask(dependents, target, project=project, limit=limit)
    _print_uses(found, style)
    if not found and not style and limit != 0:
        index.reporter.notice(f"found nothing that uses {target}")


@click.command()
@click.argument("source")
@click.argument("target")
@project_option
@lists_rows
@reads_index
def path_command(
    index: Index, source: str, target: str, project: str | None, style: str | None
) -> int:
    """Show a shortest chain of uses from SOURCE to TARGET; exit 1 if there is none."""
    (source, target), project = locate_paths(index, (source, target), project)
    chain = index.ask(shortest_chain, source, target, project=project)
    _print_uses(chain, style)
    if not chain and not style:
        index.reporter.notice(f"found no chain of uses from {source} to {target}")
    return 0 if chain else 1


@click.command()
@click.option("--no-type-only", is_flag=True, help="Leave out uses that are only for types.")
@click.option("--no-deferred", is_flag=True, help="Leave out imports that run later, if at all.")
@project_option
@click.option("--limit", type=click.IntRange(0), help="At most this many for each project.")
@lists_rows
@reads_index
def cycles_command(
    index: Index, no_type_only: bool, no_deferred: bool, style: str | None, **scope: Any
) -> None:
    """List the files that depend on one another, and every line that must go to part them."""
    found = index.ask(cycles, not no_type_only, not no_deferred, **scope)
    if style:
        print_table(found, style)
        return
    for cycle in found:
        print("\n".join(map(printable, _cycle_lines(cycle))))
    if not found and scope["limit"] != 0:
        index.reporter.notice("found no cycle")


def _cycle_lines(cycle: dict[str, Any]) -> Iterator[str]:
    size = describe_cycle(cycle["size"], cycle["run_time_size"])
    yield f"{cycle['project']}, cycle {cycle['cycle']}: {size}"
    yield "  such as " + " -> ".join(cycle["example"])
    for (source, target), group in groupby(cycle["breaks"], lambda b: (b["source"], b["target"])):
        first, *others = group
        lines = "".join(f",{other['line']}" for other in others)
        marks = "".join(f"  {mark}" for mark in _marks(first))
        yield f"  remove  {place(source, first['line'])}{lines} -> {target}{marks}"


def _marks(use: dict[str, Any]) -> list[str]:
    return [
        name.replace("_", "-") for name in ("external", "type_only", "deferred") if use.get(name)
    ]


def _print_uses(found: Table, style: str | None) -> None:
    if style:
        print_table(found, style)
        return
    rows = []
    for row in found:
        notes = _marks(row)
        if row["target_project"]:
            notes.append(f"from {row['target_project']}")
        rows.append(row | {"source": place(row["source"], row["line"]), "notes": notes})
    columns = ["source", "target", "notes"]
    if len(set(found.column("project"))) > 1 or any(found.column("target_project")):
        columns.insert(0, "project")
    print_rows(rows, columns, None)
