"""How a project's folder has drifted from the index, found without writing.

A search uses it to see changed files at once. Pages and reports use it to say that they are behind.
"""

from __future__ import annotations

from sourcette.search.regex.candidates import Drift
from sourcette.sync.watch.client import PENDING, ask_watcher

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from sqlite3 import Connection

    from sourcette.store.projects import Project

_WATCHER_SECONDS = 0.3


def watcher_hints(index: str) -> dict[str, set[bytes]]:
    """Ask the watcher what it has yet to store. Do so before opening the index, not after."""
    return ask_watcher(index, PENDING, _WATCHER_SECONDS) or {}


def drift_finder(
    db: Connection, index: str, hints: dict[str, set[bytes]]
) -> Callable[[Project], Drift]:
    known_rules: dict[bytes, bytes] = {}

    def find(project: Project) -> Drift:
        paths = hints.get(project.name)
        if paths is not None and not paths:
            return Drift([], set())
        from sourcette.stages.scan.bounds import project_bounds
        from sourcette.stages.scan.survey import survey
        from sourcette.store.projects import project_settings

        bounds = project_bounds(db, index, project, project_settings(db, project))
        changes = survey(db, project, bounds, paths, known_rules=known_rules)
        files = [
            (path, found.stamp.size, found.hidden_depth, found.id or 0)
            for path, found in changes.files.items()
        ]
        return Drift(files, changes.removed)

    return find


def changed_paths(db: Connection, index: str, project: Project) -> Iterator[str]:
    """Yield the files of an attached project that are new, gone or have other content."""
    import os

    from sourcette.core.decoding import path_text
    from sourcette.stages.scan.entries import StoredEntries
    from sourcette.store.stamps import has_changed

    drift = drift_finder(db, index, {})(project)
    stored = StoredEntries(db, project)
    yield from (path_text(path) for path, _, _, id in drift.files if not id)
    yield from (
        path_text(gone.path) for gone in stored.with_ids(drift.removed) if not gone.is_folder
    )
    for entry in stored.with_ids(id for *_, id in drift.files):
        location = os.path.join(os.fsencode(project.root or ""), entry.path)
        if has_changed(location, entry.stamp, entry.digest):
            yield path_text(entry.path)
