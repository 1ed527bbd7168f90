"""Regex search as a frame, as pages and as counts.

Unlike other queries, a search holds no connection while it runs: the index is read only to choose
the files that might match, and ripgrep then reads those. So these functions take the index itself.
"""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from sourcette.core.decoding import path_text
from sourcette.core.errors import PatternError
from sourcette.core.settings import load_settings
from sourcette.core.table import Table
from sourcette.queries.asking import FileFilter, checked_limit
from sourcette.search.regex.cancel import Cancel
from sourcette.search.regex.compact import compact_text, cut
from sourcette.search.regex.counting import match_counts
from sourcette.search.regex.cursor import Cursor, decode_cursor
from sourcette.search.regex.paging import Match, Page, read_page, time_limit
from sourcette.search.regex.request import Request, request_from
from sourcette.search.regex.search import Search, library_scopes
from sourcette.store.attachments import Attachments
from sourcette.store.projects import list_projects
from sourcette.sync.drift import watcher_hints
from sourcette.sync.shared_drift import shared_drift_finder

if TYPE_CHECKING:
    import polars as pl

    from sourcette.queries.asking import Readable

__all__ = [
    "compact_text",
    "counts_by_file",
    "cut",
    "each_match",
    "match_lines",
    "page_at",
    "starting_cursor",
]

_COUNT_COLUMNS: dict[str, type] = {
    "project": str,
    "path": str,
    "count": int,
    "language": str,
    "top_directory": str,
    "community": str,
}


Patterns = str | Sequence[str]


def match_lines(
    index: Readable, pattern: Patterns, options: Mapping[str, Any], limit: int | None
) -> pl.DataFrame:
    from sourcette.search.regex.frames import match_frame

    limit = checked_limit(limit)
    with _searching(index, request_from(pattern, options)) as search:
        return match_frame(search, limit)


def starting_cursor(
    pattern: Patterns | None,
    options: Mapping[str, Any],
    token: str | None,
    page_size: int,
    context: int,
) -> Cursor:
    """Return where a page starts: at the token from an earlier page, or else at the beginning."""
    if token is not None:
        return decode_cursor(token)
    if pattern is None:
        raise PatternError("give a pattern, or a cursor from an earlier page")
    return Cursor(request_from(pattern, options), page_size, context)


def cursor_filter(token: str) -> FileFilter:
    """Return the filter that a cursor carries, for a front end that restricts some filters."""
    return decode_cursor(token).request.files


def page_at(
    index: Readable,
    cursor: Cursor,
    timeout: float | None = None,
    cancel: Cancel | None = None,
    *,
    fresh: bool = False,
) -> Page:
    """Return one page of matches. The search's own notices are left in the page.

    With `fresh`, even an index that never syncs searches the files that have changed on disk.
    """
    with index.connect() as db:
        projects, files, revision = db.execute(
            "SELECT count(*), total(total_files), total(value) FROM projects p"
            " LEFT JOIN files f ON f.project = p.name AND path = '.'"
            " LEFT JOIN _state s ON s.project = p.name AND key = 'revision'"
            " WHERE p.name = coalesce(?, p.name)",
            (cursor.request.files.project,),
        ).fetchone()
    with _prepared(index, cursor.request, cursor.within, fresh=fresh) as search:
        page = read_page(
            search, cursor, int(files), f"r{revision:.0f}", timeout, cancel or Cancel()
        )
    searched = len({name for name, _ in cursor.within}) or projects
    return replace(page, several_projects=searched > 1)


def each_match(index: Readable, cursor: Cursor) -> Iterator[Match]:
    """Yield the matches of every page. The first page is cut short, so that it comes soon."""
    page = page_at(index, cursor, timeout=0.5)
    for notice in page.notices:
        index.reporter.notice(notice)
    yield from page.matches
    while page.next:
        page = page_at(index, decode_cursor(page.next), timeout=2)
        yield from page.matches


def counts_by_file(
    index: Readable,
    pattern: Patterns,
    options: Mapping[str, Any],
    timeout: float | None,
    cancel: Cancel | None,
    *,
    fresh: bool = False,
) -> Table:
    # The time limit gets a `Cancel` of its own, so that the caller's can be used again.
    stop = Cancel()
    if cancel is not None:
        cancel.on_cancel(stop.cancel)
    request = request_from(pattern, options)
    with time_limit(timeout, stop), _searching(index, request, fresh=fresh) as search:
        owners = dict(zip(search.names, search.owners(), strict=True))
        counts = [(*owners[name], count) for name, count in match_counts(search, stop)]
    listed = json.dumps([(project, path_text(path), count) for project, path, count in counts])
    with index.connect("analysis", project=options.get("project")) as db:
        rows = db.execute(
            "SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]'),"
            " json_extract(value, '$[2]'), language, top_directory, community"
            " FROM json_each(?) LEFT JOIN files ON project = json_extract(value, '$[0]')"
            " AND files.path = json_extract(value, '$[1]') ORDER BY key",
            (listed,),
        ).fetchall()
    return Table(_COUNT_COLUMNS, rows)


@contextmanager
def _searching(index: Readable, request: Request, *, fresh: bool = False) -> Iterator[Search]:
    """Yield a search that is ready to run, and afterwards report its notices."""
    with _prepared(index, request, fresh=fresh) as search:
        yield search
    for notice in search.notices:
        index.reporter.notice(notice)


@contextmanager
def _prepared(
    index: Readable,
    request: Request,
    within: Sequence[tuple[str, bytes]] = (),
    *,
    fresh: bool = False,
) -> Iterator[Search]:
    chosen = request.files
    hints = watcher_hints(index.location) if index.auto_sync or fresh else None
    with Search(request, load_settings(), secrets=index.search_secrets) as search:
        with index.connect(*chosen.stages(), project=chosen.project) as db:
            attachments = Attachments(index.location)
            scopes, cwd = library_scopes(list_projects(db, chosen.project), within, attachments)
            drift = None if hints is None else shared_drift_finder(db, index.location, hints)
            search.prepare(db, attachments, scopes, cwd, drift)
        yield search
