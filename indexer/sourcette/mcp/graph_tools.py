"""Tools that follow dependence between files. A docstring is what the agent reads."""

from typing import Annotated

from pydantic import Field

from sourcette.core.decoding import printable
from sourcette.mcp.answers import Offset, Path, ProjectName, Row, page_of
from sourcette.mcp.fresh_index import FreshIndex
from sourcette.queries import dependencies


def deps(index: FreshIndex, path: Path, project: ProjectName = None, offset: Offset = 0) -> str:
    """List the files and packages that a file or folder uses."""
    path, project = index.locate(path, project)
    found = index.ask(dependencies.deps, path, project=project)
    return page_of(found, offset, "uses", lambda row: _use(index, row))


def dependents(
    index: FreshIndex,
    path: Annotated[str, Field(description="A file, a folder or a package's name")],
    project: ProjectName = None,
    offset: Offset = 0,
) -> str:
    """List the files that use a file, a folder or a package."""
    path, project = index.locate(path, project)
    found = index.ask(dependencies.dependents, path, project=project)
    return page_of(found, offset, "uses", lambda row: _use(index, row))


def _use(index: FreshIndex, row: Row) -> str:
    marks = [
        row["external"] and "package",
        row["target_project"] and f"from project {row['target_project']}",
        row["type_only"] and "types only",
        row["deferred"] and "deferred",
    ]
    note = f" ({', '.join(filter(None, marks))})" if any(marks) else ""
    source = index.place(row["project"], row["source"], row["line"])
    return f"{source} -> {row['target']}{note}"


def impact(
    index: FreshIndex,
    paths: Annotated[
        list[str] | None, Field(description="The files or folders that change")
    ] = None,
    since: Annotated[
        str | None, Field(description="Or all changes since this git revision")
    ] = None,
    tests_only: bool = False,
    project: ProjectName = None,
    offset: Offset = 0,
) -> str:
    """List the files and tests that a change can reach through imports, nearest first."""
    located = [index.locate(path, project) for path in paths or ()]
    owners = {owner for _, owner in located}
    project = owners.pop() if len(owners) == 1 else project
    found = index.impact(*(path for path, _ in located), since=since or None, project=project)

    def line(row: Row) -> str:
        how = f"{row['distance']} via {row['via']}" if row["distance"] else "changed"
        test = "  test" if row["is_test"] else ""
        return printable(f"{index.place(row['project'], row['path'])}  {how}{test}")

    if tests_only:
        return page_of(found.filter("is_test").to_dicts(), offset, "tests", line)
    return page_of(found.to_dicts(), offset, "files", line)
