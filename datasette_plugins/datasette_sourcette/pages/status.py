"""Stages, sizes, runs and skipped files."""

import os

from datasette_sourcette.page_request import PageRequest
from sourcette.queries.rows import Row
from sourcette.queries.runs import latest_runs, skipped_by_reason
from sourcette.queries.tree.sources import is_attached

TABLES = ("sync_runs", "skipped")
_RUNS = 100


def build(request: PageRequest) -> Row:
    status = request.index.status()
    name = request.arguments.get("project")
    with request.index.connect() as db:
        projects = request.projects(db)
        names = {project.name for project in projects}
        # A watcher can run for an index that gives it no folder to watch, such as a copied one.
        has_folder = any(is_attached(request.location, project) for project in projects)
        return {
            "project": name,
            "file": os.path.basename(status.location),
            "size": status.size,
            "format_version": status.format_version,
            "syncing": status.writer is not None,
            "watching": status.watcher is not None and has_folder,
            "progress": status.progress and status.progress.as_dict(),
            "projects": [each.as_dict() for each in status.projects if each.name in names],
            "runs": latest_runs(db, name, _RUNS) if request.sees("sync_runs") else None,
            "skipped": skipped_by_reason(db, name) if request.sees("skipped") else None,
        }
