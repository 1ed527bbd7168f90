"""What is this code, how big, in what languages, and what do I read first?"""

from collections.abc import Iterator
from functools import cached_property

import polars as pl
from markupsafe import Markup

from sourcette.core.kinds.languages import language_title
from sourcette.core.strings.units import counted, readable_size
from sourcette.drawing import palette
from sourcette.queries.files import languages, totals
from sourcette.queries.graph.cycles import cycle_groups
from sourcette.queries.tree.description import description
from sourcette.report.base import Report
from sourcette.report.display.prose import agreeing, code, listing, percent, say, strong
from sourcette.report.folders import TOP_LEVEL

_ROLE_TITLES = {
    "code": "code",
    "test": "tests",
    "generated": "generated",
    "vendored": "vendored",
    "other": "docs, data and the rest",
}
_ROLE_COLORS = {
    "code": palette.BLUE,
    "test": palette.GREEN,
    "generated": palette.ORANGE,
    "vendored": palette.PURPLE,
    "other": palette.GREY,
}
_FILES_TO_READ = 12


class Overview(Report):
    @property
    def unit(self) -> str:
        """The column to measure by: `lines`, or `files` where there are no lines of code."""
        return "lines" if self.files.filter(pl.col("role") != "other")["lines"].sum() else "files"

    @cached_property
    def inventory(self) -> pl.DataFrame:
        """project, folder, language, role, color, files, lines, bytes; by main folder."""
        return (
            self._by_main_folder(self.files)
            .with_columns(
                pl.col("language").fill_null("Other"),
                role=pl.col("role").replace_strict(_ROLE_TITLES),
                color=pl.col("role").replace_strict(_ROLE_COLORS),
            )
            .group_by("project", "folder", "language", "role", "color", maintain_order=True)
            .agg(pl.len().cast(int).alias("files"), pl.col("lines", "bytes").sum())
        )

    @cached_property
    def projects(self) -> pl.DataFrame:
        """project, language (the main one), files, lines, bytes; largest first."""
        main_languages = (
            self.files.filter(role="code")
            .group_by("project", "language")
            .agg(pl.col("lines").sum(), pl.len())
            .sort("lines", "len", "language")
            .unique("project", keep="last")
            .select("project", "language")
        )
        return (
            self.inventory.group_by("project")
            .agg(pl.col("files", "lines", "bytes").sum())
            .join(main_languages, on="project", how="left")
            .select("project", "language", "files", "lines", "bytes")
            .sort(-pl.col("lines"), "project")
        )

    @cached_property
    def reading_order(self) -> pl.DataFrame:
        """project, path, community, reason, summary; with several projects, each one's first."""
        each = max(2, _FILES_TO_READ // max(1, len(self._scope.names)))
        order = self.index.reading_order(project=self.project, limit=each)
        order = order.sort("position", "project").drop("position")
        return self._with_summaries(order, "file", "path")

    @cached_property
    def central(self) -> pl.DataFrame:
        """The files that the most source files use: project, path, importers, community, color.

        Where the index knows only imports, a Go file is named by its folder, which is what Go
        imports.
        """
        return self._colored(self._most_used.select("project", "path", "importers", "community"))

    @cached_property
    def _most_used(self) -> pl.DataFrame:
        folder = pl.col("path").str.extract(r"(.*/)").fill_null(TOP_LEVEL)
        return (
            self._user_counts.filter(pl.col("users") > 0)
            .with_columns(path=pl.when("in_package").then(folder).otherwise("path"))
            .unique(["project", "path"], keep="first", maintain_order=True)
            .sort("users", descending=True, maintain_order=True)
            .rename({"users": "importers"})
        )

    def _what_it_is(self) -> Iterator[Markup]:
        yield from self._description()
        yield self._size()
        yield from self._languages()

    def _sentences(self) -> Iterator[Markup]:
        yield from self._what_it_is()
        if count := self.subsystems.height:
            largest = listing(map(self._scope.subsystem, self.subsystems.head(3).rows(named=True)))
            joint = "; the largest are" if count > 3 else ":"
            yield say("The code has {}{} {}.", counted(count, "subsystem"), joint, largest)
        if first := self.reading_order.head(3).rows(named=True):
            yield say("Start by reading {}.", listing(map(self._scope.path, first)))
        yield self._centre()
        yield from self._cycles()

    def _description(self) -> Iterator[Markup]:
        if len(self._scope.projects) != 1:
            return
        with self.index.connect() as db:
            found = description(db, self._scope.projects[0], self.index.location)
        if found:
            yield say("In the words of its {}: “{}”", code(found.path), found.text)

    def _size(self) -> Markup:
        with self.index.connect() as db:
            total = totals(db, self._scope.projects)
        names = self._scope.names
        subject = say("{} has", strong(names[0]))
        if len(names) > 1:
            subject = say("The {:,} projects have", len(names))
        amounts = [counted(total.files, "file")]
        if total.lines:
            amounts.append(counted(total.lines, "line"))
        size = f", in {readable_size(total.size)}" if total.size else ""
        return say("{} {}{}.", subject, listing(amounts), size)

    def _languages(self) -> Iterator[Markup]:
        unit, noun = self.unit, self.unit.removesuffix("s")
        source = self.index.ask(languages, "source", project=self.project)
        amounts = [(row["language"], row[unit]) for row in source if row["language"] and row[unit]]
        if total := sum(amount for _, amount in amounts):
            shares = [
                say("{} ({})", language_title(name), percent(amount, total))
                for name, amount in sorted(amounts, key=lambda pair: -pair[1])
            ]
            yield say("The program itself is {} of {}.", counted(total, noun), listing(shares, 4))
        else:
            yield say("sourcette found no source code of the project's own.")
        others = []
        if tests := self.files.filter(role="test")["lines"].to_list():
            others.append(f"{counted(sum(tests) if noun == 'line' else len(tests), noun)} of tests")
        # Lines say little of these, since a minified library has one.
        for role in ("generated", "vendored"):
            if count := self.files.filter(role=role).height:
                others.append(f"{counted(count, 'file')} of {role} code")
        if others:
            yield say("It comes with {}.", listing(others))
        if any(name == "rust" for name, _ in amounts):
            yield say("Tests inside Rust source files count as part of the program, not as tests.")

    def _centre(self) -> Markup:
        if self._most_used.is_empty():
            return say("{}", self.lacks("imports") or "No source file was found to use another.")
        top = self._most_used.row(0, named=True)
        name = self._scope.path(top)
        if top["path"] == TOP_LEVEL:
            name = self._scope.with_project(say("the one in the top folder"), top)
        others = top["all_users"] - top["importers"]
        return say(
            "The most used {} is {}, by {}{}.",
            "package" if top["in_package"] else "file",
            name,
            counted(top["importers"], "source file"),
            f" and {counted(others, 'test or other file', 'tests and other files')}"
            if others
            else "",
        )

    def _cycles(self) -> Iterator[Markup]:
        sizes = self._ask(cycle_groups, False)["size"].to_list()
        if count := len(sizes):
            yield say(
                "There {} {} at run time{} {}. The architecture report shows what breaks {}.",
                agreeing(count, "is", "are"),
                counted(count, "dependency cycle"),
                agreeing(count, ", of", "; the largest has"),
                counted(max(sizes), "file"),
                agreeing(count, "it", "them"),
            )
