"""What the methods of `Index` that read the graph and its analysis share."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from sourcette.core.errors import SourcetteError
from sourcette.face.base import Base
from sourcette.store.frames import to_frame
from sourcette.store.projects import Project, built_stages, list_projects

if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from sqlite3 import Connection

    import polars as pl

    from sourcette.queries.analysis import Rows


class Analysed(Base):
    def _projects_with(self, stage: str, db: Connection, name: str | None) -> list[Project]:
        """Return the chosen projects, with a notice for each whose `stage` was never built."""
        projects = list_projects(db, name)
        for project in projects:
            if project.origin == "scan" and stage not in built_stages(db, project):
                self._reporter.notice(
                    f"{project.name} has no {stage} yet; run `sourcette index --only {stage}`"
                )
        return projects

    def _per_project(
        self,
        rows_of: Callable[[Connection, Project], Rows],
        columns: Mapping[str, Any],
        project: str | None,
        limit: int | None = None,
        stages: tuple[str, ...] = ("graph", "analysis"),
    ) -> pl.DataFrame:
        if limit is not None and limit < 0:
            raise SourcetteError(f"limit must be 0 or more, not {limit}")
        with self._reading(*stages, project=project) as db:
            rows = [
                (owner.name, *row)
                for owner in self._projects_with(stages[-1], db, project)
                for row in rows_of(db, owner)[:limit]
            ]
        return to_frame(rows, {"project": str, **columns})
