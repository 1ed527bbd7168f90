"""`sourcette deps`, `dependents`, `callers`, `path`, `cycles` and `impact`."""

from typing import TYPE_CHECKING, Any

import click

from sourcette.cli.options import lists_rows, project_option, reads_index
from sourcette.cli.output import print_frame, print_rows
from sourcette.cli.paths import locate_path, locate_paths, project_here
from sourcette.core.decoding import printable
from sourcette.core.units import counted
from sourcette.index import Index

if TYPE_CHECKING:
    import polars as pl


@click.command()
@click.argument("path")
@project_option
@lists_rows
@reads_index
def deps_command(index: Index, path: str, project: str | None, style: str | None) -> None:
    """List what the file PATH imports, or what the folder PATH imports from outside."""
    path, project = locate_path(index, path, project)
    _print_imports(index, index.deps(path, project=project), style, f"{path} imports nothing")


@click.command()
@click.argument("target")
@project_option
@lists_rows
@reads_index
def dependents_command(index: Index, target: str, project: str | None, style: str | None) -> None:
    """List the imports of TARGET, a file, folder or package, in every project."""
    target, project = locate_path(index, target, project)
    found = index.dependents(target, project=project)
    _print_imports(index, found, style, f"nothing imports {target}")


@click.command()
@click.argument("name")
@project_option
@click.option("--limit", type=click.IntRange(0), help="At most this many.")
@lists_rows
@reads_index
def callers_command(index: Index, name: str, style: str | None, **options: Any) -> None:
    """List the resolved calls of NAME: a function, Class.method or path::name."""
    found = index.callers(name, **options)
    print_frame(found, style, ["project", "path", "line", "caller", "callee"])
    if found.is_empty():
        index.reporter.notice(f"no resolved call of {name}; `sourcette grep -w` finds other uses")


@click.command()
@click.argument("source")
@click.argument("target")
@project_option
@lists_rows
@reads_index
def path_command(
    index: Index, source: str, target: str, project: str | None, style: str | None
) -> int:
    """Show a shortest chain of imports from SOURCE to TARGET; exit 1 if there is none."""
    (source, target), project = locate_paths(index, (source, target), project)
    chain = index.path(source, target, project=project)
    _print_imports(index, chain, style, f"no chain of imports leads from {source} to {target}")
    return int(chain.is_empty())


@click.command()
@click.option("--no-type-only", is_flag=True, help="Leave out imports that are only for types.")
@click.option("--no-deferred", is_flag=True, help="Leave out imports that run later, if at all.")
@project_option
@click.option("--limit", type=click.IntRange(0), help="At most this many for each project.")
@lists_rows
@reads_index
def cycles_command(
    index: Index, no_type_only: bool, no_deferred: bool, style: str | None, **options: Any
) -> None:
    """List import cycles, each with few imports whose removal breaks it."""
    cycles = index.cycles(type_only=not no_type_only, deferred=not no_deferred, **options)
    if style:
        print_frame(cycles, style)
        return
    for cycle in cycles.iter_rows(named=True):
        heading = f"{cycle['project']}, cycle {cycle['cycle']}: {counted(cycle['size'], 'file')}"
        lines = [heading, "  such as " + " -> ".join(cycle["example"])]
        lines += [f"  remove  {_place(edge)} -> {edge['target']}" for edge in cycle["breaks"]]
        print("\n".join(map(printable, lines)))
    if cycles.is_empty():
        index.reporter.notice("no import cycles")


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


def _place(row: dict[str, Any]) -> str:
    return f"{row['source']}:{row['line']}" if row["line"] else str(row["source"])


def _print_imports(index: Index, found: "pl.DataFrame", style: str | None, if_none: str) -> None:
    if style:
        print_frame(found, style)
        return
    rows = []
    for row in found.iter_rows(named=True):
        notes = [note for note in ("external", "type_only", "deferred") if row[note]]
        notes += [f"from {row['target_project']}"] if row["target_project"] else []
        rows.append(row | {"source": _place(row), "notes": [n.replace("_", "-") for n in notes]})
    several = found["project"].n_unique() > 1 or found["target_project"].is_not_null().any()
    print_rows(rows, ["project"] * several + ["source", "target", "notes"], None)
    if not rows:
        index.reporter.notice(if_none)
