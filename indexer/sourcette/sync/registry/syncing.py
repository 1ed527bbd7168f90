"""Refreshing the registry's entries: fetching their URLs, and carrying on past a failure."""

import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Event, Lock

from sourcette.core.errors import Cancelled, SourcetteError
from sourcette.core.reporter import Reporter
from sourcette.store.projects import list_projects
from sourcette.store.writer import now, writing
from sourcette.sync.batch import Target
from sourcette.sync.options import SyncSummary
from sourcette.sync.project import record_run
from sourcette.sync.registry.clones import checkout, is_git_url
from sourcette.sync.registry.edits import source_folder
from sourcette.sync.registry.entries import Entry

_CONNECTIONS = 8
_INDEXES_AT_ONCE = 32


def sync_entries(
    index: str,
    entries: Sequence[Entry],
    trigger: str,
    reporter: Reporter,
    sync: Callable[[list[Target]], list[SyncSummary]],
) -> list[SyncSummary]:
    """Fetch the entries of one index, and `sync` those that could be fetched."""
    errors = _fetch_all(entries, reporter)
    failures = [SyncSummary(name, trigger, now(), error=error) for name, error in errors.items()]
    fetched = [entry for entry in entries if entry.name not in errors]
    try:
        done = sync([(source_folder(e.source), e.name) for e in fetched]) if fetched else []
    except SourcetteError as error:
        # A locked or damaged index fails its own projects, and no others.
        done = [SyncSummary(e.name, trigger, now(), error=f"{e.name}: {error}") for e in fetched]
    if failures and os.path.exists(index):
        with suppress(SourcetteError), writing(index, f"a {trigger} sync") as db:
            known = {project.name for project in list_projects(db)}
            for failure in failures:
                if failure.project in known:
                    record_run(db, failure)
    return sorted(failures + done, key=lambda summary: summary.project)


def _fetch_all(entries: Sequence[Entry], reporter: Reporter) -> dict[str, str]:
    """Clone or fetch the entries that are URLs, and return the error of each that failed."""
    remote = [entry for entry in entries if is_git_url(entry.source)]
    errors = {}
    pool = ThreadPoolExecutor(_CONNECTIONS)
    try:
        outcomes = pool.map(_fetch, remote)
        for done, entry in enumerate(remote):
            reporter.progress("fetching", done, len(remote))
            if error := next(outcomes):
                errors[entry.name] = error
    finally:
        pool.shutdown(cancel_futures=True)
    return errors


def _fetch(entry: Entry) -> str | None:
    try:
        with checkout(entry.source):
            return None
    except SourcetteError as error:
        return str(error)


def for_each_index(
    groups: Mapping[str, list[Entry]],
    sync: Callable[[str, list[Entry], Reporter], list[SyncSummary]],
    reporter: Reporter,
    together: bool,
) -> dict[str, list[SyncSummary]]:
    """Sync the indexes in turn; or, to keep a cluster busy, `together`."""
    if not together or len(groups) == 1:
        return {path: sync(path, entries, reporter) for path, entries in groups.items()}
    relay = _Relay(reporter)
    pool = ThreadPoolExecutor(_INDEXES_AT_ONCE)
    try:
        futures = {path: pool.submit(sync, path, own, relay) for path, own in groups.items()}
        results: dict[str, list[SyncSummary]] = {}
        for path, future in futures.items():
            reporter.progress("indexes", len(results), len(futures))
            results[path] = future.result()
        return results
    finally:
        relay.stop.set()
        pool.shutdown(cancel_futures=True)


class _Relay(Reporter):
    """Passes on the notices of many threads, and stops those threads after Ctrl-C."""

    def __init__(self, reporter: Reporter) -> None:
        super().__init__()
        self._reporter, self._lock = reporter, Lock()
        self.stop = Event()

    def notice(self, message: str) -> None:
        self.progress("", 0, None)
        with self._lock:
            self._reporter.notice(message)

    def progress(self, task: str, done: int, total: int | None) -> None:
        if self.stop.is_set():
            raise Cancelled
