"""The tool that answers a task with code, and fits that answer into a budget of characters."""

from typing import Annotated

from pydantic import Field

from sourcette.core.decoding import printable
from sourcette.mcp.answers import Directory, Language, ProjectName, Row, one_line, some
from sourcette.mcp.fresh_index import FreshIndex
from sourcette.queries.asking import FileFilter
from sourcette.queries.searches.task_context import task_context

_CHARACTERS_PER_DEFINITION = 1500
_LEAST_DEFINITIONS, _MAX_DEFINITIONS = 4, 12
_SHARE_OF_ROOM = 0.4
"""A definition's source may take this much of what is left, so the best get the most."""
_MAX_USERS = 4
_MAX_LINE = 200


def context(
    index: FreshIndex,
    task: Annotated[str, Field(description="What is to be changed or understood, in words")],
    budget: Annotated[int, Field(ge=1000, le=50_000, description="In characters")] = 8000,
    directory: Directory = None,
    language: Language = None,
    project: ProjectName = None,
) -> str:
    """Start a task: the definitions that most likely bear on it, with source, users and tests."""
    chosen = FileFilter(language=language or None, **index.within(directory, project))
    count = min(max(budget // _CHARACTERS_PER_DEFINITION, _LEAST_DEFINITIONS), _MAX_DEFINITIONS)
    found = list(index.ask(task_context, task, chosen, project=chosen.project, limit=count))
    if not found:
        return "[no definitions; find also ranks files that have none]"
    notices = [*index.workspace.notices(), *index.notices]
    room = budget - sum(len(f"note: {notice}\n") for notice in notices)

    # Room goes first to what says where each definition is, and then to source.
    headings: list[str] = []
    for row in found:
        heading = _heading(index, row)
        if headings and len(heading) + 2 > room - budget // 2:
            break
        headings.append(heading[: max(0, room - 2)])
        room -= len(headings[-1]) + 2
    sections: list[str] = []
    for row, heading in zip(found, headings, strict=False):
        is_last = len(sections) == len(headings) - 1
        source = _source(row, room if is_last else int(room * _SHARE_OF_ROOM))
        sections.append(heading + source)
        room -= len(source)
    return "\n\n".join(sections)


def _heading(index: FreshIndex, row: Row) -> str:
    place = index.place(row["project"], row["path"], row["start_line"])
    lines = [f"{place}-{row['end_line']}  {row['kind']} {one_line(row['definition'])}"]
    if row["users"]:
        users = (
            index.place(row["project"], user["path"], user["line"])
            + ("" if user["certain"] else " (possibly)")
            for user in row["users"]
        )
        lines.append(f"used by: {some(users, _MAX_USERS)}")
    if row["tests"]:
        lines.append(f"tests: {', '.join(index.place(row['project'], t) for t in row['tests'])}")
    if not row["source"]:
        lines.append(f"{one_line(row['text'])}  [the source is not at hand]")
    return "\n".join(lines)


def _source(row: Row, room: int) -> str:
    """Return the numbered lines that fit: the first, then those nearest to the hit's line."""
    numbered = {
        number: f"\n{number} {printable(text.rstrip()[:_MAX_LINE], prose=True)}"
        for number, text in enumerate(row["source"], row["start_line"])
    }
    if sum(map(len, numbered.values())) <= room:
        return "".join(numbered.values())
    gap = "\n…"
    room -= 2 * len(gap)
    shown = set()
    for number in sorted(numbered, key=lambda n: (n != row["start_line"], abs(n - row["line"]))):
        room -= len(numbered[number])
        if room < 0:
            break
        shown.add(number)
    last = max(numbered)
    return "".join(
        numbered[number] + ("" if number + 1 in shown or number == last else gap)
        for number in sorted(shown)
    )
