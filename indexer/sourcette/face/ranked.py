"""`Index`: ranked search and symbols."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sourcette.core.errors import SourcetteError
from sourcette.face.base import Base
from sourcette.store.frames import to_frame
from sourcette.store.projects import list_projects
from sourcette.store.selection import FileFilter, clean_path

if TYPE_CHECKING:
    import polars as pl

_HITS: dict[str, type] = {
    "project": str,
    "path": str,
    "score": float,
    "line": int,
    "text": str,
    "summary": str,
}


def _count(name: str, value: int | None) -> int:
    if value is not None and value < 0:
        raise SourcetteError(f"{name} is {value}; give 0 or more, or None for all")
    return 2**31 if value is None else value


class Ranked(Base):
    def find(
        self,
        query: str,
        *,
        limit: int | None = 10,
        project: str | None = None,
        directory: str | None = None,
        extension: str | None = None,
        language: str | None = None,
        contains: str | None = None,
        community: str | None = None,
    ) -> pl.DataFrame:
        """Return the files that best answer a question, a name or a path. Any text will do.

        Columns: project, path, score (at most 1), then the line and text that best explain the
        hit (null if only its path does), and the file's summary. Filters are those of `files`.
        """
        from sourcette.search.ranked.fusion import find
        from sourcette.store.cache import snapshot

        chosen = FileFilter(project, directory, extension, language, contains, community)
        stages = ("graph", *(["analysis"] if community else []), "ranking", "embeddings")
        with snapshot(self._reading(*stages, project=project), self.location) as state:
            hits = find(state, query, chosen, _count("limit", limit), self._reporter)
        return to_frame([tuple(vars(hit).values()) for hit in hits], _HITS)

    def symbols(
        self,
        text: str,
        *,
        exact: bool = False,
        regex: bool = False,
        kind: str | None = None,
        project: str | None = None,
        limit: int | None = 30,
        per_project: int | None = 20,
    ) -> pl.DataFrame:
        """Return the definitions whose name or qualified name holds `text`, best first.

        Letter case is ignored, `%` stands for any run of characters and `_` for any one. With
        `exact`, it is the whole name as written; with `regex`, an RE2 pattern.

        Columns: project, name, qualified_name, kind, path, line, signature, match (exact,
        prefix, substring or qualified), katz, digest (the same for copies), places (project,
        path and line of this definition and its copies), and more (results were cut).
        """
        from sourcette.search.symbols.lookup import SymbolQuery, look_up
        from sourcette.store.cache import snapshot

        limits = _count("limit", limit), _count("per_project", per_project)
        reading = self._reading("graph", "analysis", "ranking", project=project)
        with snapshot(reading, self.location) as state:
            query = SymbolQuery(text, exact, regex, kind, project, *limits)
            return look_up(state, query, self._reporter)

    def embeddings(self, *, project: str | None = None) -> pl.DataFrame:
        """Return the vector of each file's path, in order of project and path.

        Columns: project, path, model, vector. `frame["vector"].to_numpy()` is the matrix.
        """
        from sourcette.search.embeddings.vectors import vector_frame
        from sourcette.store.cache import snapshot

        with snapshot(self._reading("embeddings", project=project), self.location) as state:
            return vector_frame(state, [owner.name for owner in list_projects(state.db, project)])

    def similar(
        self, path: str, *, project: str | None = None, limit: int | None = 10
    ) -> pl.DataFrame:
        """Return the files of the same project whose paths are nearest in meaning to `path`.

        Columns: project, path, score (the cosine). It is empty if the file has no vector.
        """
        from sourcette.search.embeddings.vectors import nearest
        from sourcette.store.cache import snapshot

        with snapshot(self._reading("embeddings", project=project), self.location) as state:
            rows = nearest(state, project, clean_path(path), _count("limit", limit))
        return to_frame(rows, {"project": str, "path": str, "score": float})
