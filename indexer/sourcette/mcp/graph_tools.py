"""Tools that follow dependence between files. A docstring is what the agent reads."""

from typing import Annotated

from pydantic import Field

from sourcette.mcp.answers import Offset, Path, ProjectName, Row, one_line, page_of
from sourcette.mcp.fresh_index import FreshIndex
from sourcette.queries.graph import dependencies
from sourcette.queries.impact import impact as reach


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
        list[str] | None, Field(description="The files, folders or path::name that change")
    ] = None,
    since: Annotated[
        str | None, Field(description="Or all changes since this git revision")
    ] = None,
    tests_only: bool = False,
    project: ProjectName = None,
    offset: Offset = 0,
    depth: Annotated[int | None, Field(ge=0, description="At most this many files away")] = None,
) -> str:
    """List the files and tests that a change can reach, likeliest first, each with a reason."""
    located = [index.locate_definition(path, project) for path in paths or ()]
    owners = {owner for _, owner in located}
    project = owners.pop() if len(owners) == 1 else project
    subjects = [subject for subject, _ in located]
    found = index.ask(reach, subjects, since or None, depth, tests_only, project=project)

    def line(row: Row) -> str:
        test = {None: "", True: "likely test  ", False: "unlikely test  "}[row["is_likely"]]
        place = index.place(row["project"], row["path"])
        return f"{place}  {row['score']:.2f}  {test}{one_line(row['reason'])}"

    return page_of(found, offset, "tests" if tests_only else "files", line)
