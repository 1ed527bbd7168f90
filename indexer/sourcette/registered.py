"""`Registered`: every index in the registry, asked as one.

The registry is the user's list of repositories, each with the index that holds it. Most share one
index, but any may have its own. A question goes to all of these at once, and their answers are
merged into what a single index would have given.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from sourcette.core.errors import PatternError, SourcetteError
from sourcette.core.reporter import Collector, Reporter
from sourcette.index import Index
from sourcette.queries.asking import checked_limit, sql_limit
from sourcette.sync.registry.entries import (
    Entry,
    entries_by_index,
    indexed_names,
    shared_index,
    usable_indexes,
)

if TYPE_CHECKING:
    import polars as pl

    from sourcette.sync.options import SyncSummary
    from sourcette.sync.registry.managing import Repository

_Answer = TypeVar("_Answer")
_THREADS = 8


class Registered:
    """The indexes of the repositories that `sourcette repos add` has registered.

    >>> everything = Registered()
    >>> everything.add("path/to/shop", "https://example.com/billing.git")
    >>> everything.sync()
    >>> everything.symbols("Invoice")

    `project` and `limit` follow the rules of `Index`.
    """

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        auto_sync: bool = True,
        search_secrets: bool = True,
        reporter: Reporter | None = None,
    ) -> None:
        """`path` is the shared index, if not the usual one. The rest is as for `Index`."""
        self.location = shared_index(path)
        self.reporter = reporter or Reporter()
        self._options = {"auto_sync": auto_sync, "search_secrets": search_secrets}

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.location!r})"

    # The registry

    def add(
        self,
        *sources: str | os.PathLike[str],
        name: str | None = None,
        discover: bool = False,
        db: str | os.PathLike[str] | None = None,
        own_index: bool = False,
    ) -> list[str]:
        """Register folders or git URLs, all or none, and return their projects' names.

        `discover` takes the repositories under each folder instead. They go into the shared
        index, unless `db` names another, or `own_index` gives each an `index.db` of its own.
        """
        from sourcette.sync.registry.managing import add_repositories

        return add_repositories(
            [os.fspath(source) for source in sources],
            self.location,
            self.reporter,
            name=name,
            search=discover,
            db=None if db is None else os.fspath(db),
            own=own_index,
        )

    def remove(self, *names: str, keep: bool = False) -> None:
        """Unregister repositories; unless `keep`, drop them from a shared index, with any clone."""
        from sourcette.sync.registry.managing import remove_repositories

        remove_repositories(names, self.location, self.reporter, keep)

    def repositories(self) -> list[Repository]:
        """Return the registered repositories in order of name."""
        from sourcette.sync.registry.managing import list_repositories

        return list_repositories(self.location)

    def indexes(self) -> list[Index]:
        """Return the indexes that can be read. Each missing or damaged one gets a notice."""
        paths = usable_indexes(self.location, self.reporter)
        return [Index(path, reporter=self.reporter, **self._options) for path in paths]

    def sync(self, *, check: bool = True, **options: Any) -> dict[str, list[SyncSummary]]:
        """Fetch and index every entry, and return the summaries under each index's path.

        The options are those of `Index.sync`, less the folders and the name.
        """
        from sourcette.sync.registry.syncing import for_each_index, sync_entries
        from sourcette.sync.requests import SyncRequest, raise_failures

        if options.pop("name", None) is not None:
            raise SourcetteError("registered projects have names; leave --name out")
        request = SyncRequest(**options)

        def sync_one(path: str, entries: list[Entry], reporter: Reporter) -> list[SyncSummary]:
            return sync_entries(
                path,
                entries,
                request.options.trigger,
                reporter,
                lambda fetched: request.run(path, fetched, reporter),
            )

        groups = entries_by_index(self.location)
        results = for_each_index(groups, sync_one, self.reporter, bool(request.scheduler))
        if check:
            raise_failures(summary for summaries in results.values() for summary in summaries)
        return results

    # Questions

    def grep(self, pattern: str, *, limit: int | None = None, **options: Any) -> pl.DataFrame:
        """Return `Index.grep` of every index, in order of project, path and line."""
        import polars as pl

        limit = checked_limit(limit)
        frames = self._ask_each(Index.grep, pattern, limit=limit, **options)
        return pl.concat(frames).sort("project", maintain_order=True).slice(0, limit)

    def find(self, query: str, *, limit: int | None = 10, **options: Any) -> pl.DataFrame:
        """Return the best files of `Index.find` in every index, by falling score."""
        import polars as pl

        limit = checked_limit(limit)
        found = pl.concat(self._ask_each(Index.find, query, limit=limit, **options))
        ranked = found.sort("score", "project", "path", descending=[True, False, False])
        return ranked.slice(0, limit)

    def symbols(
        self, text: str, *, limit: int | None = 30, per_project: int | None = 20, **options: Any
    ) -> pl.DataFrame:
        """Return the best definitions of `Index.symbols` in every index, with copies joined."""
        from sourcette.search.symbols.merging import merge_symbols

        limit, per_project = checked_limit(limit), checked_limit(per_project, "per_project")
        frames = self._ask_each(
            Index.symbols, text, limit=limit, per_project=per_project, **options
        )
        return merge_symbols(frames, sql_limit(limit), sql_limit(per_project))

    def _ask_each(
        self, method: Callable[..., _Answer], subject: str, **options: Any
    ) -> list[_Answer]:
        """Call a method of every index in scope. One that fails is left out, with a notice."""
        from concurrent.futures import ThreadPoolExecutor

        notices = {path: Collector() for path in self._paths_with(options.get("project"))}
        indexes = [Index(path, reporter=notices[path], **self._options) for path in notices]
        with ThreadPoolExecutor(_THREADS) as pool:
            futures = {
                index.location: pool.submit(method, index, subject, **options) for index in indexes
            }
        for path, collector in notices.items():
            for notice in collector.notices:
                # A notice such as "this index is read-only" must say which one is meant.
                is_clear = len(notices) == 1 or path in notice
                self.reporter.notice(notice if is_clear else f"{path}: {notice}")
        answers, failures = [], {}
        for path, future in futures.items():
            try:
                answers.append(future.result())
            except PatternError:
                raise
            except SourcetteError as error:
                failures[path] = error
        if not answers:
            raise next(iter(failures.values()))
        for path, failure in failures.items():
            self.reporter.notice(f"leaving out {path}: {failure}")
        return answers

    def _paths_with(self, project: str | None) -> list[str]:
        """Return the indexes that can be read, or those of them that hold `project`."""
        paths = usable_indexes(self.location, self.reporter)
        if project is None:
            return paths
        names = {path: indexed_names(path) for path in paths}
        if holders := [path for path in paths if project in names[path]]:
            return holders
        known = ", ".join(sorted(set().union(*names.values()))[:20])
        raise SourcetteError(f"no indexed project {project!r} in the registry; it has: {known}")
