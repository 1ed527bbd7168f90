"""`Index`: what the analysis found."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from sourcette.face.analysed import Analysed

if TYPE_CHECKING:
    from sqlite3 import Connection

    import polars as pl

    from sourcette.queries.analysis import Rows
    from sourcette.store.projects import Project

_PLACE: dict[str, type] = {"x": float, "y": float}


class Insights(Analysed):
    def graph(self, project: str | None = None, *, external: bool = False) -> Any:
        """Return a directed `igraph.Graph` of files and their imports; `external` adds packages.

        Vertices have name (the path, or `project:path` if there are several projects), project,
        path, kind, language, lines, community, color, katz, pagerank, x and y. Edges have line,
        type_only and deferred.
        """
        from sourcette.queries.communities import import_graph

        with self._reading("graph", "analysis", project=project) as db:
            return import_graph(db, self._projects_with("graph", db, project), external)

    def communities(
        self, resolution: float | None = None, *, project: str | None = None
    ) -> pl.DataFrame:
        """Return the communities of both levels, the top level and the largest first.

        Columns: project, id, name, parent, size, color, terms, x, y. With a `resolution`, Leiden
        is run again for the top level only: 1.0 gives the stored split, and more a finer one.
        """
        from sourcette.queries.analysis import stored_communities

        columns = {"id": int, "name": str, "parent": int, "size": int, "color": str, "terms": str}
        columns |= _PLACE
        if resolution is None:
            return self._per_project(stored_communities, columns, project)
        from sourcette.queries.communities import communities_at

        return self._per_project(lambda db, p: communities_at(db, p, resolution), columns, project)

    def memberships(
        self, resolution: float | None = None, *, project: str | None = None
    ) -> pl.DataFrame:
        """Return each file's communities, as stored or at another `resolution`, and its place.

        Columns: project, path, community, subcommunity, color, x, y.
        """
        from sourcette.queries.analysis import stored_memberships

        columns = {"path": str, "community": str, "subcommunity": str, "color": str, **_PLACE}
        if resolution is None:
            return self._per_project(stored_memberships, columns, project)
        from sourcette.queries.communities import memberships_at

        return self._per_project(lambda db, p: memberships_at(db, p, resolution), columns, project)

    def community_edges(self, *, project: str | None = None) -> pl.DataFrame:
        """Return how many imports lead from one community to another of the same level.

        Columns: project, source, target, imports, top (whether that is the top level).
        """
        from sourcette.queries.analysis import community_edges

        columns = {"source": str, "target": str, "imports": int, "top": bool}
        return self._per_project(community_edges, columns, project)

    def reading_order(
        self, *, project: str | None = None, limit: int | None = None
    ) -> pl.DataFrame:
        """Return the files that a newcomer should read first, at most 50 for each project.

        Columns: project, position, path, community, reason.
        """
        from sourcette.queries.analysis import reading_order

        columns = {"position": int, "path": str, "community": str, "reason": str}
        return self._per_project(reading_order, columns, project, limit)

    def hotspots(self, *, project: str | None = None, limit: int | None = None) -> pl.DataFrame:
        """Return the code files where change, size and centrality meet; none without git history.

        Columns: project, path, score (1 at the top), commits, authors, lines, pagerank,
        last_change, community. `limit` holds for each project.
        """
        from sourcette.queries.hotspots import hotspots

        columns = {"path": str, "score": float, "commits": int, "authors": int, "lines": int}
        columns |= {"pagerank": float, "last_change": str, "community": str}
        stages = ("graph", "analysis", "history")
        return self._per_project(
            lambda db, owner: hotspots(db, owner, limit), columns, project, limit, stages
        )

    def co_changes(
        self, path: str | None = None, *, project: str | None = None, limit: int | None = None
    ) -> pl.DataFrame:
        """Return the files that change together with `path`, or each such pair once.

        Columns: project, path, other, commits, share (of the commits of `path`), linked (whether
        one imports the other). `limit` holds for each project.
        """
        from sourcette.queries.hotspots import co_changes
        from sourcette.store.selection import clean_path

        chosen = path and clean_path(path)
        columns = {"path": str, "other": str, "commits": int, "share": float, "linked": bool}
        stages = ("graph", "history")
        return self._per_project(
            lambda db, owner: co_changes(db, owner, chosen, limit), columns, project, limit, stages
        )

    def duplicates(
        self, similarity: float = 0.8, *, project: str | None = None, limit: int | None = None
    ) -> pl.DataFrame:
        """Return pairs of code files that have at least this share of their lines in common.

        Columns: project, path, other, similarity (an estimate), lines (of the shorter). `limit`
        holds for each project.
        """
        from sourcette.queries.duplicates import near_duplicates

        columns = {"path": str, "other": str, "similarity": float, "lines": int}
        return self._per_project(
            lambda db, owner: near_duplicates(db, owner, similarity), columns, project, limit
        )

    def unreferenced(self, *, project: str | None = None, limit: int | None = None) -> pl.DataFrame:
        """Return definitions that nothing in their project refers to, in order of path and line.

        Columns: project, path, line, kind, name, qualified_name, lines, confirmed (the name occurs
        nowhere else in the source; false where there is no source to read). `limit` holds for
        each project.
        """
        from sourcette.queries.unreferenced import unreferenced
        from sourcette.store.sources import Sources

        def rows_of(db: Connection, owner: Project) -> Rows:
            return unreferenced(db, owner, Sources(db, self.location))

        columns = {"path": str, "line": int, "kind": str, "name": str, "qualified_name": str}
        columns |= {"lines": int, "confirmed": bool}
        return self._per_project(rows_of, columns, project, limit, ("graph",))
