"""The tools' answers: plain text, since an agent pays for every token, and of bounded length."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import Annotated, Any

from pydantic import Field

from sourcette.core.decoding import printable
from sourcette.core.table import Table
from sourcette.queries.searches.grep import cut

PAGE_ROWS = 50
MAX_CHARACTERS = 60_000

Row = dict[str, Any]
ProjectName = Annotated[str | None, Field(description="Only this project, if there are several")]
Path = Annotated[str, Field(description="Relative to the project's root, or absolute")]
Directory = Annotated[str | None, Field(description="Only in and below this folder")]
Language = Annotated[str | None, Field(description="Only this language, such as python or cpp")]
Offset = Annotated[int, Field(ge=0, le=10_000_000, description="From the end of the last page")]


def one_line(text: str | None) -> str:
    """Return `text` without line breaks, cut to the width of a line of `grep`."""
    return cut(" ".join((text or "").split()), 0)


def page_of(rows: Table | list[Row], offset: int, noun: str, line: Callable[[Row], str]) -> str:
    """Return a page of rows, each made into a `line`, under a count, and how to get the next."""
    page = list(islice(rows, offset, offset + PAGE_ROWS))
    if not page:
        return f"[no more {noun}]" if offset else f"[no {noun}]"
    end = offset + len(page)
    lines = [f"[{noun} {offset + 1}-{end} of {len(rows)}]", *map(line, page)]
    if end < len(rows):
        lines.append(f"next: offset={end}")
    return "\n".join(map(printable, lines))


def some(names: Iterable[str], most: int) -> str:
    """Return the first few names, and how many more there are."""
    listed = list(names)
    more = f", and {len(listed) - most} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + more


def bounded(text: str) -> str:
    """The last resort, for a page of very long paths: its end, with the cursor, is kept."""
    if len(text) <= MAX_CHARACTERS:
        return text
    half = MAX_CHARACTERS // 2
    return f"{text[:half]}\n[too long, so the middle is left out; narrow the query]\n{text[-half:]}"
