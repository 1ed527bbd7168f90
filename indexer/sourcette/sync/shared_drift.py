"""One look at the disk for searches that are asked at the same time, as a server's are."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from itertools import count
from sqlite3 import Connection
from threading import Lock

from sourcette.search.regex.candidates import Drift
from sourcette.store.cache import cached
from sourcette.store.projects import Project
from sourcette.sync.drift import drift_finder

_moments = count()
"""Orders questions and looks, as a coarse clock would not."""


@dataclass
class _Look:
    lock: Lock = field(default_factory=Lock)
    began: int = -1
    drift: Drift | None = None


@cached
def _latest_look(db: Connection, project_id: int) -> _Look:
    """Return the place for it. A drift is from one state of the index, so each has its own."""
    return _Look()


def shared_drift_finder(
    db: Connection, index: str, hints: dict[str, set[bytes]]
) -> Callable[[Project], Drift]:
    """Like `drift_finder`, but any look that began after this call will do."""
    asked, find = next(_moments), drift_finder(db, index, hints)
    first_look = cache(lambda: next(_moments))

    def dated_look(project: Project) -> tuple[int, Drift]:
        """`find` remembers ignore rules, so each of its looks is as old as its first."""
        return first_look(), find(project)

    def find_once(project: Project) -> Drift:
        if project.name in hints:
            return dated_look(project)[1]  # The watcher has done the looking.
        look = _latest_look(db, project.id)
        with look.lock:
            if look.drift is None or look.began < asked:
                look.began, look.drift = dated_look(project)
            return look.drift

    return find_once
