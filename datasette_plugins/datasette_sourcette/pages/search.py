"""The search page. `mode` chooses what to look for, and `auto` lets the text decide.

The page's default is `auto`. That of its JSON is `regex`, since a program needs one shape.
"""

import re
import time
from dataclasses import replace

from datasette_sourcette.page_request import PageRequest
from datasette_sourcette.permissions import SOURCE
from datasette_sourcette.searching import stored
from datasette_sourcette.searching.box import SearchBox, read_box
from datasette_sourcette.searching.lines import search_lines
from sourcette import PatternError
from sourcette.queries.rows import Row

TABLES = (
    SOURCE, "nodes", "communities", "imports", "uses", "summaries", "history", "commits",
    "commit_files", "routes",
)  # fmt: skip
SECONDS = 5.0
"""How long a page may search for lines before it shows what it has and offers to go on."""

_LISTS = {
    "find": stored.answers,
    "symbols": stored.definitions,
    "files": stored.files,
    "commits": stored.commits,
}
MODES = ("auto", "regex", *_LISTS, "names")
_LINES_PER_PAGE, _ROWS_PER_PAGE, _MOST_ROWS = 50, 30, 1_000
_BESIDE_LINES, _SUGGESTED, _ANSWERS = 5, 8, 10
_NAME_MATCHES = 3
"""The greatest `closeness` at which a file's name, not only its folder, holds the text."""
_SPECIAL = re.compile(r"[\\.^$*+?()\[\]{}|]")


def build(request: PageRequest, size: int | None = None, seconds: float | None = None) -> Row:
    mode = (
        request.choice("mode", *MODES) if request.html or "mode" in request.arguments else "regex"
    )
    box = read_box(request)
    page: Row = {"project": box.files.project, "mode": mode, "matches": [], "_text": box.text}
    seconds = SECONDS if seconds is None else seconds
    if mode in _LISTS:
        return page | _list(request, box, mode, size or _ROWS_PER_PAGE)
    if mode == "names":
        return page | _names(request, box, _SUGGESTED)
    if mode == "regex":
        request.require(SOURCE)
    page["next"] = None
    if not box.text and "cursor" not in request.arguments:
        if box.files.terms:  # Filters alone ask which files pass them.
            page |= {"mode": "files"} | _list(request, box, "files", size or _ROWS_PER_PAGE)
        return page
    if mode == "regex":
        return page | search_lines(request, box, size or _LINES_PER_PAGE, seconds)
    return page | _everything(request, box, size or _LINES_PER_PAGE, seconds)


def _list(request: PageRequest, box: SearchBox, mode: str, size: int) -> Row:
    size, started = request.number("size", size, 1, _MOST_ROWS), time.perf_counter()
    rows: list[Row] = []
    checked: Row = {}
    if box.text.strip() or (box.files.terms and mode in ("files", "commits")):
        rows = _LISTS[mode](request, box, size + 1)
        if mode != "commits":
            checked = stored.check_disk(request, box)
    return checked | {
        "matches": rows[:size],
        "more": len(rows) > size,
        "total_ms": round(1000 * (time.perf_counter() - started), 1),
        "_larger": min(4 * size, _MOST_ROWS) if size < _MOST_ROWS else None,
    }


def _names(request: PageRequest, box: SearchBox, limit: int) -> Row:
    """Return the files and the definitions that are called something like the text."""
    found: Row = {"files": [], "definitions": []}
    if box.name:
        box = replace(box, text=box.name)
        files = stored.files(request, box, limit)
        found["files"] = [f for f in files if f["closeness"] <= _NAME_MATCHES or "/" in box.text]
        if request.sees("nodes") and "/" not in box.text:
            found["definitions"] = stored.definitions(request, box, limit)
    return found


def _everything(request: PageRequest, box: SearchBox, size: int, seconds: float) -> Row:
    """Return the matching lines, with whatever else the text seems to ask for."""
    page: Row = {"files": [], "definitions": [], "routes": [], "answers": []}
    if request.sees(SOURCE):
        page |= _pattern_or_literal(request, box, size, seconds)
    else:
        request.reporter.notice("you may not view source, so only names were searched")
    if "cursor" in request.arguments or request.flag("counts"):
        return page
    page |= _names(request, box, _BESIDE_LINES)
    page["routes"] = stored.routes(request, box, _BESIDE_LINES)
    found_nothing = not any(page.get(key) for key in ("matches", "files", "definitions", "routes"))
    wants_answers = box.is_question or (box.is_prose and found_nothing and " " in box.text.strip())
    if wants_answers and request.sees(SOURCE, "nodes", "summaries"):
        page["answers"] = stored.answers(request, box, _ANSWERS)
        page |= stored.check_disk(request, box)
    return page


def _pattern_or_literal(request: PageRequest, box: SearchBox, size: int, seconds: float) -> Row:
    """Text such as `useEffect(` or `items[0]` is meant literally if as a pattern it fails."""
    if request.flag("fixed") or "cursor" in request.arguments or not _SPECIAL.search(box.text):
        return search_lines(request, box, size, seconds)
    try:
        as_pattern = search_lines(request, box, size, seconds)
    except PatternError as error:
        as_text = search_lines(request, box, size, seconds, literal=True)
        return as_text | {"_pattern_error": str(error)}
    if as_pattern["matches"] or as_pattern["next"]:
        return as_pattern
    as_text = search_lines(request, box, size, seconds, literal=True)
    return as_text if as_text["matches"] else as_pattern
