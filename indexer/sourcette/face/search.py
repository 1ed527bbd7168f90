"""`Index`: regex search."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from sourcette.core.decoding import path_text
from sourcette.core.errors import PatternError
from sourcette.core.settings import load_settings
from sourcette.face.base import Base
from sourcette.search.regex import search as text
from sourcette.search.regex.cancel import Cancel
from sourcette.search.regex.counting import match_counts
from sourcette.search.regex.cursor import Cursor, decode_cursor
from sourcette.search.regex.paging import Match, Page, read_page, time_limit
from sourcette.search.regex.request import Request, request_from
from sourcette.store.attachments import Attachments
from sourcette.store.frames import query_frame
from sourcette.store.projects import list_projects
from sourcette.sync.drift import drift_finder, watcher_hints

if TYPE_CHECKING:
    import polars as pl

_COUNT_COLUMNS: dict[str, type] = {
    "project": str,
    "path": str,
    "count": int,
    "language": str,
    "top_directory": str,
    "community": str,
}


class Search(Base):
    def grep(
        self, pattern: str | Sequence[str], *, limit: int | None = None, **options: Any
    ) -> pl.DataFrame:
        """Return the lines that ripgrep matches: project, path, line, text; in that order.

        `options` choose files, as in `files` (`project`, `directory`, `extension`, `language`,
        `contains`, `community`) or by `dependents_of`; and stand for ripgrep's flags:
        `ignore_case`, `smart_case`, `fixed`, `word`, `whole_line`, `multiline`, `hidden`, and
        the lists `glob`, `type` and `type_not`.
        """
        from sourcette.search.regex.frames import match_frame

        with self._searching(request_from(pattern, options)) as search:
            frame = match_frame(search, limit)
        for notice in search.notices:
            self._reporter.notice(notice)
        return frame

    def grep_page(
        self,
        pattern: str | Sequence[str] | None = None,
        *,
        cursor: str | None = None,
        page_size: int = 50,
        context: int = 0,
        timeout: float | None = None,
        cancel: Cancel | None = None,
        **options: Any,
    ) -> Page:
        """Return one page of `grep`'s matches, with `next` as the `cursor` for the following one.

        A cursor carries the whole search. With a `timeout` in seconds the page does not wait for
        the total, and may come back short with `timed_out` set.
        """
        if cursor is not None:
            return self._page(decode_cursor(cursor), timeout, cancel)
        if pattern is None:
            raise PatternError("give a pattern, or a cursor from an earlier page")
        start = Cursor(request_from(pattern, options), page_size, context)
        return self._page(start, timeout, cancel)

    def iter_grep(self, pattern: str | Sequence[str], **options: Any) -> Iterator[Match]:
        """Yield `grep`'s matches as they are found. It also takes `context`."""
        page = self.grep_page(pattern, page_size=10_000, timeout=0.5, **options)
        for notice in page.notices:
            self._reporter.notice(notice)
        yield from page.matches
        while page.next:
            page = self.grep_page(cursor=page.next, timeout=2)
            yield from page.matches

    def grep_counts(
        self,
        pattern: str | Sequence[str],
        *,
        timeout: float | None = None,
        cancel: Cancel | None = None,
        **options: Any,
    ) -> pl.DataFrame:
        """Return the files with matches: project, path, count, language, top_directory, community.

        Raises `TimeoutError` after `timeout` seconds.
        """
        import json

        clock = Cancel()
        (cancel or Cancel()).on_cancel(clock.cancel)
        with time_limit(timeout, clock), self._searching(request_from(pattern, options)) as search:
            owners = dict(zip(search.names, search.owners(), strict=True))
            counts = [(*owners[name], count) for name, count in match_counts(search, clock)]
        rows = json.dumps([(project, path_text(path), count) for project, path, count in counts])
        with self._reading() as db:
            return query_frame(
                db,
                "SELECT value ->> 0, value ->> 1, value ->> 2, language, top_directory, community"
                " FROM json_each(?) LEFT JOIN files"
                " ON project = value ->> 0 AND files.path = value ->> 1 ORDER BY key",
                (rows,),
                _COUNT_COLUMNS,
            )

    def _page(self, cursor: Cursor, timeout: float | None, cancel: Cancel | None) -> Page:
        with self._reading() as db:
            projects, files, revision = db.execute(
                "SELECT count(*), total(total_files), total(value) FROM projects p"
                " LEFT JOIN files f ON f.project = p.name AND path = '.'"
                " LEFT JOIN _state s ON s.project = p.name AND key = 'revision'"
                " WHERE p.name = coalesce(?, p.name)",
                (cursor.request.files.project,),
            ).fetchone()
        with self._searching(cursor.request, cursor.within) as search:
            page = read_page(
                search, cursor, int(files), f"r{revision:.0f}", timeout, cancel or Cancel()
            )
        searched = len({name for name, _ in cursor.within}) or projects
        return replace(page, several_projects=searched > 1)

    @contextmanager
    def _searching(
        self, request: Request, within: Sequence[tuple[str, bytes]] = ()
    ) -> Iterator[text.Search]:
        chosen = request.files
        hints = watcher_hints(self.location) if self.auto_sync else None
        with text.Search(request, load_settings(), secrets=self._search_secrets) as search:
            with self._reading(*chosen.stages(), project=chosen.project) as db:
                attachments = Attachments(self.location)
                projects = list_projects(db, chosen.project)
                scopes, cwd = text.library_scopes(projects, within, attachments)
                drift = None if hints is None else drift_finder(db, self.location, hints)
                search.prepare(db, attachments, scopes, cwd, drift)
            yield search
