"""`Index`: questions about the graph."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sourcette.core.errors import SourcetteError
from sourcette.face.analysed import Analysed
from sourcette.store.frames import to_frame

if TYPE_CHECKING:
    from sqlite3 import Connection

    import polars as pl

    from sourcette.store.projects import Project

_IMPORTS: dict[str, type] = {
    "project": str,
    "source": str,
    "target": str,
    "external": bool,
    "line": int,
    "target_project": str,
    "type_only": bool,
    "deferred": bool,
}


class Questions(Analysed):
    def deps(self, path: str, *, project: str | None = None) -> pl.DataFrame:
        """Return what a file imports, or what a folder imports from outside itself.

        Columns: project, source, target, external, line, target_project, type_only, deferred.
        """
        from sourcette.queries.dependencies import deps

        with self._reading("graph", project=project) as db:
            return to_frame(deps(db, self._projects_with("graph", db, project), path), _IMPORTS)

    def dependents(self, target: str, *, project: str | None = None) -> pl.DataFrame:
        """Return the imports of a file, folder or package, with the columns of `deps`.

        `project` says where `target` is. Other projects' imports of a package that holds it
        are included.
        """
        from sourcette.queries.dependencies import dependents

        with self._reading("graph") as db:
            projects = self._projects_with("graph", db, project)
            return to_frame(dependents(db, projects, target), _IMPORTS)

    def callers(
        self, name: str, *, project: str | None = None, limit: int | None = None
    ) -> pl.DataFrame:
        """Return the resolved calls of `function`, `Class.method` or `path::name`.

        Columns: project, path, line (of each caller's first call), caller, callee, callee_path.
        """
        from sourcette.queries.dependencies import callers

        columns = {"project": str, "path": str, "line": int, "caller": str, "callee": str}
        with self._reading("graph", project=project) as db:
            rows = callers(db, self._projects_with("graph", db, project), name)
        return to_frame(rows[:limit], columns | {"callee_path": str})

    def path(self, source: str, target: str, *, project: str | None = None) -> pl.DataFrame:
        """Return a shortest chain of imports from one file or folder to another, if there is one.

        Each row is a step, with the columns of `deps`.
        """
        from sourcette.queries.dependencies import shortest_chain

        with self._reading("graph", project=project) as db:
            projects = self._projects_with("graph", db, project)
            return to_frame(shortest_chain(db, projects, source, target), _IMPORTS)

    def cycles(
        self,
        *,
        type_only: bool = True,
        deferred: bool = True,
        project: str | None = None,
        limit: int | None = None,
    ) -> pl.DataFrame:
        """Return the groups of files that all import one another, largest first.

        Columns: project, cycle, size, paths, example (one short loop), breaks (few imports whose
        removal leaves no loop, each with source, target and line). `type_only=False` and
        `deferred=False` leave such imports out. `limit` holds for each project.
        """
        import polars as pl

        from sourcette.queries.analysis import cycles

        edge = pl.Struct({"source": pl.String, "target": pl.String, "line": pl.Int64})
        columns = {"cycle": int, "size": int, "paths": list[str], "example": list[str]}
        return self._per_project(
            lambda db, owner: cycles(db, owner, type_only, deferred, limit),
            {**columns, "breaks": pl.List(edge)},
            project,
            limit,
        )

    def impact(
        self, *paths: str, since: str | None = None, project: str | None = None
    ) -> pl.DataFrame:
        """Return what a change to these files or folders can reach, in any project, nearest first.

        `since` adds the files that differ from that git revision. `project` says where the
        change is. Columns: project, path, distance (0 for a changed file), via (what it
        depends on), is_test (a test to run).
        """
        from sourcette.queries.impact import impact
        from sourcette.queries.lookup import find_files

        if not paths and since is None:
            raise SourcetteError("name the files that change, or a git revision with --since")
        with self._reading("graph") as db:
            projects = self._projects_with("graph", db, project)
            changed = [id for path in paths for id in find_files(db, projects, path)]
            deleted: list[tuple[Project, str]] = []
            if since is not None:
                edited, deleted = self._changes_since(db, projects, since)
                changed += edited
            rows = impact(db, changed, deleted)
        columns = {"project": str, "path": str, "distance": int, "via": str, "is_test": bool}
        return to_frame(rows, columns)

    def _changes_since(
        self, db: Connection, projects: list[Project], revision: str
    ) -> tuple[list[int], list[tuple[Project, str]]]:
        """Gather the changes of each project that knows `revision`; it is an error if none does."""
        from sourcette.stages.history.changes import changes_since
        from sourcette.store.attachments import Attachments

        attachments = Attachments(self.location)
        edited, deleted, failures = [], [], []
        for project in projects:
            try:
                changes = changes_since(db, project, revision, attachments)
            except SourcetteError as error:
                failures.append(str(error))
            else:
                edited += changes.edited
                deleted += [(project, path) for path in changes.deleted]
        if failures and len(failures) == len(projects):
            raise SourcetteError(failures[0])
        for failure in failures:
            self._reporter.notice(failure)
        return edited, deleted
