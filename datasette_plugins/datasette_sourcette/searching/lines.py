"""Matching lines, a page at a time. Like `grep`, it sees the files that have changed on disk."""

from collections import Counter
from dataclasses import asdict
from typing import Any

from datasette_sourcette.page_request import PageRequest
from datasette_sourcette.permissions import SOURCE
from datasette_sourcette.searching.box import SearchBox, check_filter
from sourcette import Match
from sourcette.queries.asking import clean_path, list_projects
from sourcette.queries.rows import Row
from sourcette.queries.searches import grep
from sourcette.queries.tree.browsing import any_file_passes, entry_at
from sourcette.queries.tree.sources import changed_among

_TOGGLES = ("ignore_case", "word", "fixed", "hidden")
_COUNTING_SECONDS = 30.0
_FACETS = ("project", "language", "directory", "community")
_FACET_SIZE = 12
_COLUMNS_SHOWN = 400
_PAGES_REMEMBERED = 10


def search_lines(
    request: PageRequest, box: SearchBox, size: int, seconds: float, *, literal: bool = False
) -> Row:
    request.require(SOURCE)
    token = request.arguments.get("cursor")
    if token:
        check_filter(request, grep.cursor_filter(token))
    options: dict[str, Any] = box.files.as_dict() | {name: request.flag(name) for name in _TOGGLES}
    options["fixed"] |= literal
    context = request.number("context", 1 if request.html else 0, 0, 10)
    start = grep.starting_cursor(
        box.text, options, token, request.number("size", size, 1, 1_000), context
    )
    found = grep.page_at(request.index, start, seconds, request.cancel, fresh=True)
    for notice in found.notices:
        request.reporter.notice(notice)
    page = {
        "matches": [_match(match, request) for match in found.matches],
        "next": found.next,
        "timed_out": found.timed_out,
        "changed": found.changed,
        "offset": found.offset,
        "literal": literal,
        "stats": asdict(found.stats),
        **_neighbouring_pages(request),
    }
    if request.html:
        page["_files"] = _by_file(request, found.matches)
    if not found.matches:
        with request.index.connect() as db:
            page["_no_file_passes"] = not any_file_passes(db, box.files)
    if box.text and request.flag("counts"):
        page["counts"] = _counts(request, box.text, options)
    return page


def _neighbouring_pages(request: PageRequest) -> Row:
    """Return the arguments of the pages before and after. Cursors only lead forwards, so an
    address carries those of the last few pages in `earlier`."""
    earlier = request.arguments.get("earlier", "").split()
    cursor = request.arguments.get("cursor")
    onward = [*earlier, cursor][-_PAGES_REMEMBERED:] if cursor else []
    return {
        "_previous": {
            "cursor": earlier[-1] if earlier else None,
            "earlier": " ".join(earlier[:-1]),
        },
        "_earlier_for_next": " ".join(onward),
    }


def _match(match: Match, request: PageRequest) -> Row:
    keys = ["project", "path", "line", "text"]
    if "context" in request.arguments:
        keys += ["spans", "before", "after"]
    return {key: getattr(match, key) for key in keys}


def _by_file(request: PageRequest, matches: list[Match]) -> list[Row]:
    """Group the matches by file, each line once although contexts may overlap."""
    files: dict[tuple[str, str], dict[int, Row]] = {}
    for match in matches:
        lines = files.setdefault((match.project, match.path), {})
        for line, text in (*match.before, *match.after):
            lines.setdefault(line, _line(line, text, (), False))
        lines[match.line] = _line(match.line, match.text, match.spans, True)
    with request.index.connect() as db:
        changed = changed_among(db, request.location, files)
        projects = {project.name: project for project in list_projects(db)}
        return [
            {
                "project": project,
                "path": path,
                "changed": (project, path) in changed,
                "is_new": entry_at(db, projects[project], path) is None,
                "lines": [lines[line] for line in sorted(lines)],
            }
            for (project, path), lines in files.items()
        ]


def _line(line: int, text: str, spans: Any, matched: bool) -> Row:
    """Cut a long line down to the part around its first match."""
    if len(text) > _COLUMNS_SHOWN:
        start = max(spans[0][0] - _COLUMNS_SHOWN // 4, 0) if spans else 0
        end = start + _COLUMNS_SHOWN
        lead = "…" if start else ""
        shift = len(lead) - start
        spans = [(a + shift, min(b, end) + shift) for a, b in spans if a < end]
        text = lead + text[start:end] + ("…" if end < len(text) else "")
    return {"line": line, "text": text.rstrip("\r\n"), "spans": spans, "matched": matched}


def _counts(request: PageRequest, pattern: str, options: dict[str, Any]) -> Row | None:
    """Return the matching lines in all and by each facet's values, or None if time runs out."""
    try:
        files = grep.counts_by_file(
            request.index, pattern, options, _COUNTING_SECONDS, request.cancel, fresh=True
        )
    except TimeoutError:
        return None
    within = clean_path(options["directory"] or ".")
    depth = 0 if within == "." else within.count("/") + 1
    facets: dict[str, Counter[str]] = {name: Counter() for name in _FACETS}
    for file in files:
        folders = file["path"].split("/")[:-1]
        file["directory"] = "/".join(folders[: depth + 1]) if len(folders) > depth else None
        for name in _FACETS:
            if file[name]:
                facets[name][file[name]] += file["count"]
    # A name means one community only within a project.
    if len(facets["project"]) > 1 or not request.sees("communities"):
        facets["community"].clear()
    return {
        "matches": sum(files.column("count")),
        "files": len(files),
        "facets": {name: _largest(values) for name, values in facets.items()},
    }


def _largest(values: Counter[str]) -> Row:
    ranked = sorted(values.items(), key=lambda pair: (-pair[1], pair[0]))
    shown = [{"value": value, "count": count} for value, count in ranked[:_FACET_SIZE]]
    return {"values": shown, "more": len(ranked) - len(shown)}
