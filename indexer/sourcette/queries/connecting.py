"""Opening an index for queries: first made fresh, then read in one state, with its notices."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from sqlite3 import Connection

from sourcette.core.reporter import Reporter
from sourcette.core.settings import checked_stages
from sourcette.store.cache import snapshot
from sourcette.store.connection import Reading
from sourcette.store.projects import list_projects
from sourcette.store.schema.stand_ins import upgrade_notice


@contextmanager
def connect(
    location: str, stages: Sequence[str], project: str | None, reporter: Reporter
) -> Iterator[Connection]:
    """Bring `stages` up to date, and yield a connection on which `@cached` queries are cached."""
    checked_stages(list(stages), "connect")
    if stages:
        from sourcette.sync.freshness import refresh

        refresh(location, list(dict.fromkeys(stages)), project, reporter)
    with snapshot(Reading(location), location) as state:
        if project is not None:
            list_projects(state.db, project)  # An unknown name is an error.
        if notice := upgrade_notice(state.db):
            reporter.notice(notice)
        yield state.db
