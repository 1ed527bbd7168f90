"""Search by regular expression, a page at a time."""

from collections import Counter
from dataclasses import asdict
from typing import Any

from datasette_sourcette.page_request import PageRequest
from datasette_sourcette.permissions import SOURCE
from sourcette import Match
from sourcette.queries.asking import clean_path
from sourcette.queries.grep import cursor_filter
from sourcette.queries.rows import Row
from sourcette.queries.sources import changed_among

TABLES = (SOURCE, "communities", "imports")
MODES = ("regex", "find", "symbols")
FILTERS = ("project", "directory", "extension", "language", "contains", "community")
_TOGGLES = ("ignore_case", "word", "fixed", "hidden")
SECONDS = 5.0
"""How long a page may search before it shows what it has and offers to go on."""
_COUNTING_SECONDS = 30.0
_FACET_SIZE = 12
_COLUMNS_SHOWN = 400


def _check(request: PageRequest, filters: dict[str, Any]) -> None:
    request.require(SOURCE)
    for name, table in ("community", "communities"), ("dependents_of", "imports"):
        if filters[name] is not None:
            request.require(table)


def build(request: PageRequest, size: int = 50, seconds: float | None = None) -> Row:
    request.choice("mode", *MODES)
    pattern, cursor = request.arguments.get("q"), request.arguments.get("cursor")
    chosen: dict[str, Any] = {
        key: request.arguments.get(key) for key in (*FILTERS, "dependents_of")
    }
    chosen |= {name: request.flag(name) for name in _TOGGLES}
    _check(request, chosen)
    if cursor:
        _check(request, cursor_filter(cursor).as_dict())
    page: Row = {"project": chosen["project"], "matches": [], "next": None}
    if pattern is None and cursor is None:
        return page
    found = request.index.grep_page(
        None if cursor else pattern,
        cursor=cursor,
        page_size=request.number("size", size, 1, 1_000),
        context=request.number("context", 1 if request.html else 0, 0, 10),
        timeout=SECONDS if seconds is None else seconds,
        cancel=request.cancel,
        **({} if cursor else chosen),
    )
    page |= {
        "matches": [_match(match, request) for match in found.matches],
        "next": found.next,
        "timed_out": found.timed_out,
        "changed": found.changed,
        "offset": found.offset,
        "notices": list(found.notices),
        "stats": asdict(found.stats),
    }
    if request.html:
        page["_files"] = _by_file(request, found.matches)
    if pattern is not None and request.flag("counts"):
        page["counts"] = _counts(request, pattern, chosen)
    return page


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
    return [
        {
            "project": key[0],
            "path": key[1],
            "changed": key in changed,
            "lines": [lines[line] for line in sorted(lines)],
        }
        for key, lines in files.items()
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


def _counts(request: PageRequest, pattern: str, chosen: dict[str, Any]) -> Row | None:
    """Return the matching lines in all and by each facet's values, or None if time runs out."""
    try:
        counts = request.index.grep_counts(
            pattern, timeout=_COUNTING_SECONDS, cancel=request.cancel, **chosen
        )
    except TimeoutError:
        return None
    within = clean_path(chosen["directory"] or ".")
    depth = 0 if within == "." else within.count("/") + 1
    names = ("project", "language", "directory", "community")
    facets: dict[str, Counter[str]] = {name: Counter() for name in names}
    columns = counts.select("project", "language", "path", "community", "count")
    for project, language, path, community, count in columns.iter_rows():
        folders = path.split("/")[:-1]
        below = "/".join(folders[: depth + 1]) if len(folders) > depth else None
        for name, value in zip(names, (project, language, below, community), strict=True):
            if value:
                facets[name][value] += count
    return {
        "matches": int(counts["count"].sum()),
        "files": len(counts),
        "facets": {name: _largest(values) for name, values in facets.items()},
    }


def _largest(values: Counter[str]) -> Row:
    ranked = sorted(values.items(), key=lambda pair: (-pair[1], pair[0]))
    shown = [{"value": value, "count": count} for value, count in ranked[:_FACET_SIZE]]
    return {"values": shown, "more": len(ranked) - len(shown)}
