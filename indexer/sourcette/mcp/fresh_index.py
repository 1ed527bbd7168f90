"""`Index` as the tools use it."""

import os
from contextlib import AbstractContextManager
from functools import cached_property
from sqlite3 import Connection
from typing import Any

from sourcette.core.decoding import printable
from sourcette.core.errors import SourcetteError
from sourcette.core.reporter import Collector
from sourcette.index import Index
from sourcette.mcp.workspace import Workspace
from sourcette.queries.asking import list_projects
from sourcette.queries.graph.definitions import split_path
from sourcette.queries.paths import locate


class FreshIndex(Index):
    """The index for one call of a tool. It waits where `Index` would use what is stored."""

    def __init__(self, workspace: Workspace) -> None:
        collector = Collector()
        super().__init__(workspace.location, search_secrets=False, reporter=collector)
        self.workspace = workspace
        self.notices = collector.notices
        self._awaited: set[str] = set()
        self._fresh: set[tuple[str, str | None]] = set()

    def connect(
        self, *stages: str, project: str | None = None
    ) -> AbstractContextManager[Connection]:
        needed = {"files", *stages}
        if not needed <= self._awaited:
            self.workspace.require(needed)
            self._awaited |= needed
        # One look at the files serves all the queries of this call.
        wanted = {(stage, project) for stage in stages}
        if not wanted <= self._fresh:
            self.workspace.freshen(stages, project, self.reporter)
            self._fresh |= wanted
        return super().connect()

    def locate(self, path: str, project: str | None) -> tuple[str, str | None]:
        """Return a path as the tables spell it, and its project if the path tells which."""
        name, _, rest = path.partition(":")
        if rest and any(known.name == name for known in self.workspace.projects()):
            return rest, name
        if not os.path.isabs(path) or "\0" in path:
            return path, project
        with self.connect() as db:
            found = locate(list_projects(db, project), path)
        if found is None:
            raise SourcetteError(f"{path} is in no indexed project; status lists their folders")
        return found.path, found.project.name

    def locate_definition(self, name: str, project: str | None) -> tuple[str, str | None]:
        """Do as `locate` for the path in `path::name` or `path:line`. Other names stay."""
        path, rest = split_path(name)
        path, project = self.locate(path, project)
        return path + rest, project

    def within(self, directory: str | None, project: str | None) -> dict[str, Any]:
        """Return the `directory` and `project` options of a search."""
        if directory:
            directory, project = self.locate(directory, project)
        return {"directory": directory or None, "project": project}

    def place(self, project: str, path: str, line: int | None = None) -> str:
        """Return `path:line`, after the project's name if the index has several."""
        prefix = f"{project}:" if self._has_several else ""
        suffix = f":{line}" if line else ""
        return printable(prefix + path + suffix)

    @cached_property
    def _has_several(self) -> bool:
        return len(self.workspace.projects()) > 1
