"""What a search must know of the disk to be fresh without writing."""

from __future__ import annotations

from sourcette.search.regex.candidates import Drift
from sourcette.sync.watch.client import PENDING, ask_watcher

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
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
        files = [(path, s[0], depth, id or 0) for id, path, s, depth in changes.files.values()]
        return Drift(files, changes.removed)

    return find
