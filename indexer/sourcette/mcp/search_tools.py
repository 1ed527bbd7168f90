"""Tools that look for lines, files and definitions. A docstring is what the agent reads."""

from typing import Annotated

from pydantic import Field

from sourcette.mcp.answers import (
    PAGE_ROWS,
    Directory,
    Language,
    Offset,
    ProjectName,
    Row,
    one_line,
    page_of,
    some,
)
from sourcette.mcp.fresh_index import FreshIndex
from sourcette.queries.asking import FileFilter
from sourcette.queries.files import listing
from sourcette.queries.searches import ranked
from sourcette.queries.searches.grep import compact_text

_PAGE_LINES = 250
"""The most lines on a page of `grep`, with their context."""


def grep(
    index: FreshIndex,
    pattern: Annotated[str | None, Field(description="A regex in ripgrep's syntax")] = None,
    fixed: Annotated[bool, Field(description="The pattern is literal text")] = False,
    ignore_case: bool = False,
    word: Annotated[bool, Field(description="Whole words only")] = False,
    multiline: bool = False,
    hidden: Annotated[bool, Field(description="Also dot files and dot folders")] = False,
    glob: Annotated[str | None, Field(description="Such as *.ts, or !tests/**")] = None,
    directory: Directory = None,
    language: Language = None,
    context: Annotated[int, Field(ge=0, le=10, description="Lines around each match")] = 0,
    project: ProjectName = None,
    cursor: Annotated[str | None, Field(description="For the next page; give it alone")] = None,
) -> str:
    """Search file contents. Exactly ripgrep's matches, sorted, 50 a page."""
    page = index.grep_page(
        pattern,
        cursor=cursor or None,
        page_size=min(PAGE_ROWS, _PAGE_LINES // (2 * context + 1)),
        context=context,
        fixed=fixed,
        ignore_case=ignore_case,
        word=word,
        multiline=multiline,
        hidden=hidden,
        glob=[glob] if glob else [],
        language=language or None,
        **index.within(directory, project),
    )
    for notice in page.notices:
        index.reporter.notice(notice)
    return compact_text(page).replace("\nnext: --cursor ", "\nnext: cursor=")


def find(
    index: FreshIndex,
    query: Annotated[str, Field(description="A question, some words, or part of a path")],
    limit: Annotated[int, Field(ge=1, le=50)] = 10,
    directory: Directory = None,
    language: Language = None,
    project: ProjectName = None,
) -> str:
    """Rank files by relevance. Use it when you do not know the exact words in the code."""
    chosen = FileFilter(language=language or None, **index.within(directory, project))
    found = index.ask(ranked.find, query, chosen, project=chosen.project, limit=limit)
    lines = []
    for row in found:
        inside = f"in {one_line(row['definition'])}: " if _is_statement(row) else ""
        place = index.place(row["project"], row["path"], row["line"])
        lines.append(f"{place}  {inside}{one_line(row['text'] or row['summary'])}".rstrip())
    return "\n".join(lines) or "[no files]"


def _is_statement(hit: Row) -> bool:
    return hit["definition"] is not None and hit["line"] != hit["start_line"]


def symbols(
    index: FreshIndex,
    text: Annotated[str, Field(description="A name, part of one, or Class.method")],
    exact: bool = False,
    kind: Annotated[str | None, Field(description="Such as class, function or method")] = None,
    limit: Annotated[int, Field(ge=1, le=100)] = 20,
    project: ProjectName = None,
) -> str:
    """Find where classes, functions and methods are defined, best matches first."""
    found = index.ask(
        ranked.symbols,
        text,
        exact=exact,
        kind=kind or None,
        limit=limit,
        per_project=limit,
        project=project,
    )
    lines = []
    for row in found:
        places = some((index.place(p["project"], p["path"], p["line"]) for p in row["places"]), 3)
        name = one_line(row["qualified_name"])
        lines.append(f"{places}  {row['kind']} {name}  {one_line(row['signature'])}".rstrip())
    if any(found.column("more")):
        lines.append("[there are more; narrow the text or raise the limit]")
    return "\n".join(lines) or "[no definitions]"


def files(
    index: FreshIndex,
    directory: Directory = None,
    contains: Annotated[str | None, Field(description="Part of the path")] = None,
    extension: str | None = None,
    language: Language = None,
    community: Annotated[str | None, Field(description="A community's name, from overview")] = None,
    project: ProjectName = None,
    offset: Offset = 0,
) -> str:
    """List files in order of path, each with its number of lines."""
    chosen = FileFilter(
        contains=contains or None,
        extension=extension or None,
        language=language or None,
        community=community or None,
        **index.within(directory, project),
    )
    return page_of(
        index.ask(listing, chosen, project=chosen.project),
        offset,
        "files",
        lambda row: f"{index.place(row['project'], row['path'])}  {row['lines'] or ''}".rstrip(),
    )
