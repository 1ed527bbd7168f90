"""What every page says of the index: its age, a running sync, caps and an old format."""

from dataclasses import dataclass, field

from sourcette import Index, Progress, SourcetteError
from sourcette.core.reporter import Collector
from sourcette.queries.status import index_status

_MOST_NOTICES = 3


@dataclass(frozen=True)
class IndexState:
    projects: list[str] = field(default_factory=list)
    chosen: str | None = None
    """The page's project, where links need to name it because there are several."""
    indexed_at: str | None = None
    syncing: bool = False
    progress: Progress | None = None
    notices: list[str] = field(default_factory=list)
    unbuilt: frozenset[str] = frozenset()
    """The stages that one of the page's projects lacks."""

    @property
    def empty(self) -> bool:
        return not self.projects

    @property
    def several(self) -> bool:
        return len(self.projects) > 1


def index_state(location: str, project: str | None) -> IndexState:
    """Return the state of one project, or with None of them all."""
    reporter = Collector()
    try:
        with Index(location, auto_sync=False, reporter=reporter).connect() as db:
            status = index_status(db, location)
    except SourcetteError as error:
        return IndexState(notices=[str(error)])
    own = [each for each in status.projects if each.name == project]
    shown = own or status.projects
    caps = [each.notices[0] for each in shown if each.partial]
    if len(caps) > _MOST_NOTICES:
        caps = [f"{len(caps)} projects are only partly indexed; the status page says why"]
    return IndexState(
        projects=[each.name for each in status.projects],
        chosen=project if own and len(status.projects) > 1 else None,
        indexed_at=min((each.indexed_at for each in shown if each.indexed_at), default=None),
        syncing=status.writer is not None,
        progress=status.progress,
        notices=[*reporter.notices, *caps],
        unbuilt=frozenset(
            stage for each in shown for stage, state in each.stages.items() if state == "not built"
        ),
    )
