"""Which subsystems are there, how do they depend on one another, and what is tangled?

`Architecture` has the frames, and `findings.py` puts them into sentences. A *dependency* is one
row of `uses`: one file that uses another, however often.
"""

from collections.abc import Iterator
from functools import cached_property

import igraph
import polars as pl
from markupsafe import Markup

from sourcette.queries.graph.cycles import cycle_groups, cycles
from sourcette.queries.graph.routes import routes
from sourcette.report.architecture import findings
from sourcette.report.architecture.layering import layered
from sourcette.report.architecture.strays import find_strays
from sourcette.report.base import Report
from sourcette.report.display.prose import say

_RESOLUTIONS = (0.25, 0.5, 1.0, 2.0, 4.0)


class Architecture(Report):
    @cached_property
    def links(self) -> pl.DataFrame:
        """Dependencies between subsystems: project, source, target, imports (how many)."""
        return self._subsystem_links

    @cached_property
    def graph(self) -> igraph.Graph:
        """The subsystems (`name`, `size`, `color`) and their links (`weight`)."""
        subsystems = self.subsystems
        several_projects = self.links["project"].n_unique() > 1
        keys = subsystems.select("project", "community").rows()
        vertices = {key: position for position, key in enumerate(keys)}
        edges = [
            (vertices[project, source], vertices[project, target])
            for project, source, target, _ in self.links.rows()
        ]
        names = [f"{project}: {name}" if several_projects else name for project, name in keys]
        sizes = subsystems["lines" if subsystems["lines"].sum() else "files"]
        return igraph.Graph(
            len(keys),
            edges,
            directed=True,
            vertex_attrs={"name": names, "size": list(sizes), "color": list(subsystems["color"])},
            edge_attrs={"weight": self.links["imports"].to_list()},
        )

    @cached_property
    def layers(self) -> list[str]:
        """The names in `graph`, in an order in which few dependencies lead to an earlier one."""
        return [self.graph.vs[vertex]["name"] for vertex in layered(self.graph)]

    @cached_property
    def folders(self) -> pl.DataFrame:
        """How code in the main folders divides: project, folder, community, color, files."""
        return (
            self._by_main_folder(self._linked_files)
            .group_by("project", "folder", "community", "color", maintain_order=True)
            .agg(files=pl.len().cast(int))
        )

    @cached_property
    def strays(self) -> pl.DataFrame:
        """Files that are tied to another subsystem more than to that of most of their folder.

        project, path, community, links, folder_community, folder_links. Most are where they are
        for a reason, so the report does not show them.
        """
        return find_strays(self._linked_files, self._file_uses)

    @cached_property
    def resolutions(self) -> pl.DataFrame:
        """Leiden, run now on the largest project at several resolutions.

        project, resolution, path, group, community, color.
        `group` is the file's community at that resolution, and `community` the stored one.
        """
        sizes = self._linked_files.group_by("project").agg(files=pl.len().cast(int))
        largest = sizes.sort(-pl.col("files"), "project")["project"].head(1)
        runs = [
            self.index.memberships(resolution=resolution, project=project).select(
                "project", resolution=pl.lit(resolution), path="path", group="community"
            )
            for project in largest
            for resolution in _RESOLUTIONS
        ]
        empty = pl.DataFrame(
            schema={"project": str, "resolution": float, "path": str, "group": str}
        )
        stored = self._linked_files.select("project", "path", "community", "color")
        grouped = pl.concat([empty, *runs]).drop_nulls("group")
        return grouped.join(stored, on=["project", "path"], maintain_order="left")

    @cached_property
    def cycles(self) -> pl.DataFrame:
        """project, cycle, files, files_at_load, cuts, example; largest first.

        Uses that are only for types do not count. `files_at_load` are still in a cycle without
        the deferred uses too. `cuts` is how many dependencies must go.
        """
        with_loading = self.index.ask(
            cycle_groups, project=self.project, type_only=False, deferred=False
        )
        at_load = {(row["project"], path) for row in with_loading for path in row["paths"]}
        rows = self._cycles.rows(named=True)
        files_at_load = [sum((r["project"], path) in at_load for path in r["paths"]) for r in rows]
        cuts = [len({(cut["source"], cut["target"]) for cut in row["breaks"]}) for row in rows]
        return self._cycles.select(
            "project",
            "cycle",
            files="size",
            files_at_load=pl.Series(files_at_load, dtype=pl.Int64),
            cuts=pl.Series(cuts, dtype=pl.Int64),
            example="example",
        )

    @cached_property
    def cuts(self) -> pl.DataFrame:
        """Every line that must go to break the cycles: project, cycle, source, line, target.

        The cycles that take the fewest come first.
        """
        rows = [
            (project, cycle, cut["source"], cut["line"], cut["target"])
            for project, cycle, cuts in self._cycles.select("project", "cycle", "breaks").rows()
            for cut in cuts
        ]
        schema = {"project": str, "cycle": int, "source": str, "line": int, "target": str}
        cuts = pl.DataFrame(rows, schema, orient="row")
        return cuts.sort(pl.len().over("project", "cycle"), maintain_order=True)

    @cached_property
    def routes(self) -> pl.DataFrame:
        """HTTP routes: project, method, route, handler, path, line (of the handler, if known)."""
        return self._routes.select(
            *("project", "method", "route"),
            handler="handler_name",
            path=pl.coalesce("handler_path", "path"),
            line=pl.coalesce("handler_line", "line"),
        )

    @cached_property
    def _routes(self) -> pl.DataFrame:
        return self._ask_quietly(routes).frame()

    @cached_property
    def _cycles(self) -> pl.DataFrame:
        return self._ask(cycles, False).sort(-pl.col("size"), "project", "cycle")

    @cached_property
    def _linked_files(self) -> pl.DataFrame:
        """The files that use or are used. The others merely take their folder's subsystem."""
        ends = pl.concat(
            self._file_uses.select("project", path=end) for end in ("source", "target")
        )
        files = self.files.drop_nulls("community")
        return files.join(ends, on=["project", "path"], how="semi", maintain_order="left")

    def _sentences(self) -> Iterator[Markup]:
        if lack := self.lacks("imports", "communities"):
            yield say("{}", lack)
            return
        yield findings.cohesion(self.subsystems, self._file_uses)
        yield from findings.dependencies(self._scope, self.links)
        yield from findings.folders(self._scope, self._linked_files, self.folders)
        yield from findings.cycles(self._scope, self._cycles, self.cuts)
        yield from findings.type_cycles(self._cycles, self._ask(cycle_groups))
        yield from findings.routes(self._scope, self._routes)
