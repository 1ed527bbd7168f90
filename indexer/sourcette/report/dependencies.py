"""Which packages are used and where, and do the manifests agree?"""

from collections.abc import Iterator
from functools import cached_property
from typing import Literal

import igraph
import polars as pl
from markupsafe import Markup

from sourcette.core.strings.units import counted
from sourcette.core.table import Table
from sourcette.drawing import palette
from sourcette.queries.findings.packages import (
    NO_MANIFEST,
    NOT_CHECKED,
    PARTLY_DECLARED,
    declared_packages,
    imported_packages,
    package_imports,
    project_links,
    undeclared_packages,
    unimported_packages,
)
from sourcette.report.base import Report
from sourcette.report.display.prose import Shown, agreeing, code, listing, say, strong

_STATUS_COLORS = {
    "declared": palette.BLUE,
    "undeclared": palette.RED,
    PARTLY_DECLARED: palette.ORANGE,
    **dict.fromkeys(("optional", NO_MANIFEST, NOT_CHECKED), palette.GREY),
}
_MOST_NAMED = 5


class Dependencies(Report):
    @cached_property
    def packages(self) -> pl.DataFrame:
        """Imported packages, less the standard library; most used first.

        project, package, ecosystem, status, importers, manifest, version, development, color.
        `status` is `declared`, `undeclared`, `partly declared` if only some manifests lack it,
        `optional` if its imports are guarded, `no manifest`, or `not checked`.
        """
        color = pl.col("status").replace_strict(_STATUS_COLORS, return_dtype=pl.String)
        packages = self._ask(imported_packages).with_columns(color=color)
        return packages.sort("importers", descending=True, maintain_order=True)

    @cached_property
    def uses(self) -> pl.DataFrame:
        """Each import of those: project, package, ecosystem, path, line, community, files (1)."""
        return self._ask(package_imports).with_columns(files=pl.lit(1, pl.Int64))

    @cached_property
    def undeclared(self) -> pl.DataFrame:
        """Imported, and missing from the manifest that governs the code.

        project, package, ecosystem, importers, only_in_tests, one use's path and line, manifest.
        """
        packages = self._undeclared.frame()
        return packages.sort("only_in_tests", -pl.col("importers"), maintain_order=True)

    @cached_property
    def unused(self) -> pl.DataFrame:
        """Declared, and neither imported nor named anywhere.

        project, package, ecosystem, manifest, line, version, development.
        """
        return self._unused.frame()

    @cached_property
    def declared(self) -> pl.DataFrame:
        """What each manifest asks for: the rows of `Index.packages`."""
        return self._ask(declared_packages)

    def left_out(self, finding: Literal["undeclared", "unused"]) -> Shown:
        """Show what one of the two lists could not judge, and why."""
        notices = (self._undeclared if finding == "undeclared" else self._unused).notices
        lines = [say('<p class="note">{}.</p>', notice) for notice in notices]
        return Shown(Markup().join(lines), "\n".join(notices))

    @cached_property
    def _undeclared(self) -> Table:
        return self._ask_quietly(undeclared_packages)

    @cached_property
    def _unused(self) -> Table:
        return self._ask_quietly(unimported_packages)

    @cached_property
    def links(self) -> pl.DataFrame:
        """Which projects use one another: user, used, package, importers; most first.

        A report of one project names no other, so there it is empty.
        """
        return self._ask(project_links)

    @cached_property
    def graph(self) -> igraph.Graph:
        """The projects in `links` (`name`), joined by their imports (`weight`)."""
        edges = self.links.select("user", "used", "importers").iter_rows()
        return igraph.Graph.TupleList(edges, directed=True, weights=True)

    def _sentences(self) -> Iterator[Markup]:
        if not self._scope.having("graph"):
            yield say("{}", self.lacks("imports"))
            return
        yield self._usage()
        yield from self._manifests()
        if self.links.height:
            pairs = self.links.group_by("user", "used", maintain_order=True).len()
            uses = [say("{} uses {}", strong(a), strong(b)) for a, b, _ in pairs.iter_rows()]
            yield say("Between projects: {}.", listing(uses, 4))
        elif len(self._scope.names) > 1:
            yield say("No project imports a package that another one publishes.")

    def _usage(self) -> Markup:
        totals = self.packages.group_by("package", "ecosystem").agg(pl.col("importers").sum())
        totals = totals.sort(-pl.col("importers"), "package")
        if totals.is_empty():
            return say("No import of a package from outside the standard library was found.")
        most = [
            say("{} ({})", code(name), counted(n, "file")) for name, _, n in totals.head(3).rows()
        ]
        return say(
            "Besides the standard library, the code imports {}{} {}.",
            counted(totals.height, "package"),
            "; the most used are" if totals.height > 3 else ":",
            listing(most),
        )

    def _manifests(self) -> Iterator[Markup]:
        unchecked = self.packages.filter(status=NO_MANIFEST)
        if self.undeclared.height:
            claim = self._claim(self.undeclared, "imported but not declared")
            yield claim + _only_in_tests(self.undeclared) + self._declared_elsewhere()
        elif self.declared.height:
            yield say("No manifest was found to lack a package that is imported.")
        if self.unused.height:
            them = agreeing(self.unused["package"].n_unique(), "it", "them")
            claim = self._claim(self.unused, "declared, with no import found")
            yield claim + say(" No script or setting names {} either.", them)
        elif self.declared.height:
            yield say("No declared package was found to be unused.")
        if count := self.declared.filter(usage="unchecked")["package"].n_unique():
            total = counted(self.declared["package"].n_unique(), "declared package")
            yield say("Of {}, {} could not be checked for use.", total, f"{count:,}")
        if count := unchecked.height:
            yield say(
                "{} ({}) cannot be checked, for want of a manifest that could declare {}.",
                counted(count, "package"),
                listing(sorted(set(unchecked["ecosystem"]))),
                agreeing(count, "it", "them"),
            )

    def _declared_elsewhere(self) -> Markup:
        count = self.packages.filter(status=PARTLY_DECLARED).height
        if not count:
            return Markup()
        return say(" Another part of the project declares {} of them.", f"{count:,}")

    def _claim(self, packages: pl.DataFrame, predicate: str) -> Markup:
        packages = packages.unique(["project", "package"], keep="first", maintain_order=True)
        count, first = packages.height, packages.head(_MOST_NAMED).rows(named=True)
        names = listing((self._scope.path(row, "package") for row in first), _MOST_NAMED, count)
        verb = agreeing(count, "is", "are")
        return say("{} {} {}: {}.", counted(count, "package"), verb, predicate, names)


def _only_in_tests(packages: pl.DataFrame) -> str:
    packages = packages.group_by("project", "package").agg(pl.col("only_in_tests").all())
    count = packages["only_in_tests"].sum()
    if count == packages.height:
        return f" Only tests import {agreeing(packages.height, 'it', 'them')}."
    return f" Only tests import {count:,} of them." if count else ""
