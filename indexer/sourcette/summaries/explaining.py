"""One run of `explain`."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass

from sourcette.core.errors import SourcetteError
from sourcette.core.reporter import Reporter
from sourcette.core.strings.units import counted
from sourcette.store.connection import Reading
from sourcette.store.projects import Project, list_projects
from sourcette.store.selection import clean_path
from sourcette.summaries.asking import ask_model
from sourcette.summaries.model import Model
from sourcette.summaries.project import ProjectSummaries

COLUMNS = ("project", "kind", "subject", "semantic_summary", "model")


@dataclass(frozen=True)
class Request:
    paths: Sequence[str]
    project: str | None
    model: str | None
    rebuild: bool
    dry_run: bool


def explain(index: str, request: Request, reporter: Reporter) -> list[tuple[str, ...]]:
    """Bring the summaries that were asked for up to date, and return them as `COLUMNS`."""
    model = None if request.model is None else Model(request.model, reporter)
    with Reading(index) as db:
        parts = [
            ProjectSummaries(db, index, project, paths, request.rebuild, reporter)
            for project, paths in _paths_by_project(db, request).items()
        ]
    if model:
        ask_model(model, parts, request.dry_run, reporter)
    elif request.dry_run:
        files = counted(sum(len(part.files) for part in parts), "file")
        reporter.notice(f"would extract summaries of {files}; nothing leaves this machine")
    else:
        for part in parts:
            part.extract()
    return [row for part in parts for row in part.rows()]


def _paths_by_project(db: sqlite3.Connection, request: Request) -> dict[Project, list[str]]:
    projects = list_projects(db, request.project)
    paths: dict[Project, list[str]] = {}
    sql = "SELECT 1 FROM files WHERE project = ? AND path = ?"
    for path in map(clean_path, request.paths or ["."]):
        holders = [p for p in projects if db.execute(sql, (p.name, path)).fetchone()]
        if not holders:
            raise SourcetteError(f"{path} is not in the index; `sourcette files` lists what is")
        if len(holders) > 1 and request.paths:
            owners = ", ".join(project.name for project in holders[:20])
            raise SourcetteError(f"{path} is in several projects ({owners}); choose with --project")
        for project in holders:
            paths.setdefault(project, []).append(path)
    return paths
