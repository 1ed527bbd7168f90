"""`Registered`: every index in the registry, asked as one."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from operator import methodcaller
from typing import TYPE_CHECKING, Any, TypeVar

from sourcette.core.errors import PatternError, SourcetteError
from sourcette.core.reporter import Reporter
from sourcette.index import Index
from sourcette.sync.registry.entries import Entry, entries_by_index, indexed_names, usable_indexes

if TYPE_CHECKING:
    import polars as pl

    from sourcette.sync.batch import Target
    from sourcette.sync.options import SyncOptions, SyncSummary

_Answer = TypeVar("_Answer")
_THREADS = 8


class Registered:
    """The indexes of the repositories that `sourcette repos add` has registered."""

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        auto_sync: bool = True,
        search_secrets: bool = True,
        reporter: Reporter | None = None,
    ) -> None:
        """`path` is the shared index, if not the usual one. The rest is as for `Index`."""
        self._shared = path
        self._options = {"auto_sync": auto_sync, "search_secrets": search_secrets}
        self.reporter = reporter or Reporter()

    def indexes(self) -> list[Index]:
        """Return the indexes that can be read. Each missing or damaged one gets a notice."""
        paths = usable_indexes(self._shared, self.reporter)
        return [Index(path, reporter=self.reporter, **self._options) for path in paths]

    def sync(self, *, check: bool = True, **options: Any) -> dict[str, list[SyncSummary]]:
        """Fetch and index every entry, and return the summaries under each index's path.

        The options are those of `Index.sync`, less the folders and the name.
        """
        from sourcette.sync.registry.syncing import for_each_index

        if options.pop("name", None) is not None:
            raise SourcetteError("registered projects have names; leave --name out")

        def sync_one(path: str, entries: list[Entry], reporter: Reporter) -> list[SyncSummary]:
            return _Member(path, entries, reporter).sync(check=False, **options)

        groups = entries_by_index(self._shared)
        results = for_each_index(groups, sync_one, self.reporter, bool(options.get("scheduler")))
        errors = [one.error for summaries in results.values() for one in summaries if one.error]
        if check and errors:
            raise SourcetteError("\n".join(errors))
        return results

    def grep(self, pattern: str, *, limit: int | None = None, **options: Any) -> pl.DataFrame:
        """Return `Index.grep` of every index, in order of project, path and line."""
        import polars as pl

        ask = methodcaller("grep", pattern, limit=limit, **options)
        found: pl.DataFrame = pl.concat(self._ask(ask, options.get("project")))
        return found.sort("project", maintain_order=True).slice(0, limit)

    def find(self, query: str, *, limit: int = 10, **options: Any) -> pl.DataFrame:
        """Return the best files of `Index.find` in every index, by falling score."""
        import polars as pl

        ask = methodcaller("find", query, limit=limit, **options)
        found: pl.DataFrame = pl.concat(self._ask(ask, options.get("project")))
        return found.sort("score", "project", "path", descending=[True, False, False]).head(limit)

    def symbols(
        self, text: str, *, limit: int = 30, per_project: int = 20, **options: Any
    ) -> pl.DataFrame:
        """Return the best definitions of `Index.symbols` in every index, with copies joined."""
        from sourcette.search.symbols.merging import merge_symbols

        ask = methodcaller("symbols", text, limit=limit, per_project=per_project, **options)
        return merge_symbols(self._ask(ask, options.get("project")), limit, per_project)

    def _ask(
        self, question: Callable[[Index], _Answer], project: str | None = None
    ) -> list[_Answer]:
        """Put `question` to each index, or each that has `project`. One that fails is a notice."""
        indexes = self.indexes()
        if project is not None:
            indexes = [index for index in indexes if project in indexed_names(index.location)]
            if not indexes:
                raise SourcetteError(f"no indexed project {project!r}; see `sourcette repos list`")
        with ThreadPoolExecutor(_THREADS) as pool:
            futures = [pool.submit(question, index) for index in indexes]
        answers, failures = [], []
        for index, future in zip(indexes, futures, strict=True):
            try:
                answers.append(future.result())
            except PatternError:
                raise
            except SourcetteError as error:
                failures.append((index, error))
        if not answers:
            raise failures[0][1]
        for index, failure in failures:
            self.reporter.notice(f"leaving out {index.location}: {failure}")
        return answers


class _Member(Index):
    """An index whose `sync` covers its entries in the registry."""

    def __init__(self, path: str, entries: list[Entry], reporter: Reporter) -> None:
        super().__init__(path)
        self._entries, self.reporter = entries, reporter

    def _sync(
        self, targets: Sequence[Target], options: SyncOptions, scheduler: str | None, wait: bool
    ) -> list[SyncSummary]:
        from sourcette.sync.registry.syncing import sync_entries

        sync = super()._sync
        return sync_entries(
            self.location,
            self._entries,
            options.trigger,
            self.reporter,
            lambda fetched: sync(fetched, options, scheduler, wait),
        )
