"""Tools that tell of change and of people. A docstring is what the agent reads."""

from typing import Annotated

from pydantic import Field

from sourcette.mcp.answers import Offset, ProjectName, Row, one_line, page_of
from sourcette.mcp.fresh_index import FreshIndex
from sourcette.queries.past import history, people
from sourcette.queries.past import hotspots as heat
from sourcette.queries.past import trends as snapshots

Scope = Annotated[str | None, Field(description="A file or a folder; by default everything")]
Since = Annotated[str | None, Field(description="An age such as 90d, a date or a git revision")]


def hotspots(
    index: FreshIndex,
    path: Scope = None,
    since: Since = None,
    project: ProjectName = None,
    offset: Offset = 0,
) -> str:
    """List the files where recent change meets complexity; for one file, its hot functions."""
    path, project = index.locate(path or ".", project)
    with index.connect("files", project=project) as db:
        of_file = history.is_file(db, project, path)

    def line(row: Row) -> str:
        where = index.place(row["project"], row["path"], row.get("line"))
        commits = row.get("recent_commits", row["commits"])
        counts = {"commits": commits, "fixes": row["fixes"], "complexity": row["complexity"]}
        figures = " ".join(f"{name}={n}" for name, n in counts.items() if n is not None)
        names = row.get("name") or ", ".join(each["name"] for each in row["functions"])
        return f"{where}  {figures}  {one_line(names)}".rstrip()

    query = heat.hot_functions if of_file else heat.hotspots
    found = index.ask(query, path, since=since or None, project=project)
    return page_of(found, offset, "changed functions" if of_file else "hotspots", line)


def owners(
    index: FreshIndex, path: Scope = None, project: ProjectName = None, offset: Offset = 0
) -> str:
    """List who wrote a file or folder, and whom to ask about it."""
    path, project = index.locate(path or ".", project)

    def line(row: Row) -> str:
        note = f"  ask #{row['ask']}" if row["ask"] else "" if row["is_active"] else "  inactive"
        where = index.place(row["project"], row["path"])
        return f"{where}  {row['author']}  {row['share']:.0%}  last={row['last_commit'][:10]}{note}"

    return page_of(index.ask(people.owners, path, project=project), offset, "owners", line)


def log(
    index: FreshIndex,
    path: Scope = None,
    text: Annotated[str | None, Field(description="Words that the subject must have")] = None,
    author: str | None = None,
    since: Since = None,
    project: ProjectName = None,
    offset: Offset = 0,
) -> str:
    """List commits, newest first, following a file through its renames."""
    path, project = index.locate(path or ".", project)
    options = {"text": text or None, "author": author or None, "since": since or None}

    def line(row: Row) -> str:
        commit = index.place(row["project"], row["sha"][:10])
        return f"{commit} {row['time'][:10]} {row['author']}: {one_line(row['subject'])}"

    found = index.ask(history.log, path, project=project, limit=None, **options)
    return page_of(found, offset, "commits", line)


def trends(
    index: FreshIndex,
    folder: Annotated[str | None, Field(description="A main folder; by default everything")] = None,
    since: Since = None,
    project: ProjectName = None,
    offset: Offset = 0,
) -> str:
    """Show size, tests, complexity, cycles, dependencies and truck factor through time."""
    folder, project = index.locate(folder or ".", project)

    def line(row: Row) -> str:
        taken = [name for name in snapshots.MEASURES if row.get(name) is not None]
        figures = " ".join(f"{name}={snapshots.readable_value(name, row[name])}" for name in taken)
        return f"{index.place(row['project'], row['time'][:10])}  {figures}"

    found = index.ask(snapshots.trends, folder, since=since or None, project=project)
    return page_of(snapshots.side_by_side(found), offset, "snapshots", line)
