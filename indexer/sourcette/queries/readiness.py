"""Whether an index exists yet and what it still lacks, for servers that start before it is built.

Unlike other queries these take the index's path, since there may be nothing to connect to.
"""

from sourcette.store.attachments import Attachments
from sourcette.store.connection import FILE_NAME, Reading, is_index, is_writable
from sourcette.store.projects import Project, built_stages, list_projects, project_settings
from sourcette.sync.freshness import refresh
from sourcette.sync.stages import chosen_stages

__all__ = ["FILE_NAME", "is_writable", "refresh", "stored_projects", "unbuilt_stages"]


def stored_projects(location: str) -> list[Project]:
    """Return the projects of the index at `location`; none if there is no index."""
    if not is_index(location):
        return []
    with Reading(location) as db:
        return list_projects(db)


def unbuilt_stages(location: str) -> dict[Project, set[str]]:
    """Return the stages that a sync would run for the first time, for each project with any."""
    attachments = Attachments(location)
    unbuilt = {}
    with Reading(location) as db:
        for project in list_projects(db):
            if project.origin == "scan" and not attachments.obstacle(project):
                wanted = chosen_stages((), project_settings(db, project).skip)
                unbuilt[project] = set(wanted) - built_stages(db, project)
    return {project: stages for project, stages in unbuilt.items() if stages}
