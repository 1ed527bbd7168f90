"""What an index holds at all, and which files have changed on disk since it was made.

A report asks these before it says "none": there may be no cycle, or no graph to find one in.
"""

from sqlite3 import Connection

from sourcette.core.errors import SourcetteError
from sourcette.core.table import Table
from sourcette.queries.asking import needs
from sourcette.store.attachments import Attachments
from sourcette.store.projects import Project

_IDS = "BETWEEN :first AND :last"
_EVIDENCE = {
    "files": [f"files WHERE id {_IDS} AND +kind = 'file'"],
    "imports": [f"imports WHERE source_id {_IDS}", f"_uses WHERE source_id {_IDS}"],
    "complexity": [f"files WHERE id {_IDS} AND complexity IS NOT NULL"],
    "communities": [f"communities WHERE id {_IDS}"],
    "manifests": [f"packages WHERE id {_IDS} AND manifest IS NOT NULL"],
    "history": ["history WHERE project = :name"],
    "embeddings": ["embeddings WHERE project = :name"],
    "source": [f"_sources WHERE file {_IDS}"],
}
"""For each kind of content, the rows of which one is enough."""


def holds(db: Connection, projects: list[Project], content: str, location: str) -> bool:
    """Tell whether any of the projects has some `content`. Source may be attached or stored."""
    if content == "source" and _attached(projects, location):
        return True
    for project in projects:
        first, last = project.ids
        values = {"first": first, "last": last, "name": project.name}
        for rows in _EVIDENCE[content]:
            if db.execute(f"SELECT 1 FROM {rows} LIMIT 1", values).fetchone():
                return True
    return False


@needs()
def changed_files(db: Connection, projects: list[Project], location: str) -> Table:
    """Return the files that are new, gone or have other content. It writes nothing."""
    from sourcette.sync.drift import changed_paths

    rows, notices = [], []
    for project in _attached(projects, location):
        try:
            rows += [(project.name, path) for path in changed_paths(db, location, project)]
        except (SourcetteError, OSError) as error:
            notices.append(f"cannot tell what changed in {project.name}: {error}")
    return Table({"project": str, "path": str}, rows, notices)


def _attached(projects: list[Project], location: str) -> list[Project]:
    attachments = Attachments(location)
    return [project for project in projects if project.root and not attachments.obstacle(project)]
