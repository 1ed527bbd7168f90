"""Where does recent change meet complexity, and what else makes a change risky?"""

from collections.abc import Iterator
from functools import cached_property

import polars as pl
from markupsafe import Markup

from sourcette.core.errors import SourcetteError
from sourcette.core.kinds.languages import language_title
from sourcette.core.strings.units import counted
from sourcette.queries.coverage import coverage
from sourcette.queries.findings.complexity import COMPLEX_FROM, functions
from sourcette.queries.findings.untested import tested_files
from sourcette.queries.past.hotspots import hot_functions
from sourcette.queries.tree.inventory import commit_counts
from sourcette.report.base import Report
from sourcette.report.display.prose import agreeing, code, listing, percent, say

_WEIGHT = (pl.col("importers") + 1) * pl.col("lines")
"""How much a file matters: more if it is long, and more if many use it."""
_FEWEST_SHARED_COMMITS = 3
_SMALLEST_SHARE = 0.5
_FILES_LOOKED_INTO = 5
_FUNCTIONS_IN_EACH = 3


class Hotspots(Report):
    """In these frames, `importers` is how many source files use a file."""

    @cached_property
    def hotspots(self) -> pl.DataFrame:
        """The source files that change most and are hardest to change, the hottest first.

        project, path, score, commits, recent_commits and fixes (of the last year), authors, lines,
        complexity, importers, community, color.
        """
        measures = ["score", "commits", "recent_commits", "fixes", "authors", "lines", "complexity"]
        scored = self.index.hotspots(project=self.project)
        return (
            self._with_users(scored)
            .select("project", "path", *measures, "importers")
            .join(
                self.files.select("project", "path", "community", "color"), on=["project", "path"]
            )
            .sort(-pl.col("score"), -pl.col("commits"), "project", "path")
        )

    @property
    def axes(self) -> tuple[str, str]:
        """The columns of `hotspots` to draw, across and up: the score's, if they are known."""
        first = self.hotspots.head(_FILES_LOOKED_INTO)
        if not first["complexity"].has_nulls() and first["recent_commits"].sum():
            return "complexity", "recent_commits"
        return "lines", "commits"

    @cached_property
    def functions(self) -> pl.DataFrame:
        """What makes the first files hot: project, path, line, name, commits, complexity, lines.

        `commits` are the last year's that `git blame` finds in the function. Without the repository
        they are null, and the functions are the most complex.
        """
        columns = {"project": str, "path": str, "line": int, "name": str}
        columns |= dict.fromkeys(("commits", "complexity", "lines"), int)
        parts = [pl.DataFrame(schema=columns)]
        for project, path in self.hotspots.head(_FILES_LOOKED_INTO)["project", "path"].rows():
            try:
                found = self.index.ask(hot_functions, path, project=project).frame()
            except SourcetteError:
                found = self._ask(functions, 2).filter(project=project, path=path)
                found = found.with_columns(name="qualified_name", commits=pl.lit(None, pl.Int64))
            parts.append(found.head(_FUNCTIONS_IN_EACH).select(*columns))
        return pl.concat(parts)

    @cached_property
    def complex_functions(self) -> pl.DataFrame:
        """Those of complexity over 15, the most complex first.

        project, path, line, qualified_name, complexity, nesting, lines, parameters.
        """
        return self._ask(functions).sort("complexity", descending=True, maintain_order=True)

    @cached_property
    def coupled(self) -> pl.DataFrame:
        """Code that changes together without a use: project, path, other, commits, share.

        `share` is of the commits of the file that has fewer. A test and its code are left out.
        """
        pairs = self.index.co_changes(project=self.project).filter(~pl.col("linked"))
        for near, far in (("source", "target"), ("target", "source")):
            uses = self._file_uses.select("project", path=near, other=far)
            pairs = pairs.join(uses, on=["project", "path", "other"], how="anti")
        # Of a file that was not parsed, there is no telling what it uses.
        parsed = self._ask(coverage).filter(pl.col("parsed") > 0)["language"]
        readable = self._code.filter(pl.col("language").is_in([*map(language_title, parsed)]))
        own = readable.join(self._history, on=["project", "path"])
        counts = own.select("project", "path", total="commits")
        return (
            pairs.join(counts, on=["project", "path"])
            .join(counts.rename({"path": "other"}), on=["project", "other"])
            .with_columns(share=pl.col("commits") / pl.min_horizontal("total", "total_right"))
            .filter(pl.col("share") >= _SMALLEST_SHARE, pl.col("commits") >= _FEWEST_SHARED_COMMITS)
            .select("project", "path", "other", "commits", "share")
            .sort(-pl.col("commits"), -pl.col("share"), "project", "path", "other")
        )

    @cached_property
    def one_author(self) -> pl.DataFrame:
        """Code that one person has written: project, path, commits, lines, importers, community."""
        alone = self._code.join(self._history.filter(authors=1), on=["project", "path"])
        return alone.select("project", "path", "commits", "lines", "importers", "community").sort(
            -_WEIGHT, "project", "path"
        )

    @cached_property
    def untested(self) -> pl.DataFrame:
        """Code that no test uses or is named after.

        project, path, lines, importers, reached_indirectly (tests may run it unnamed), community,
        color. What no test reaches comes first, and then the largest and most used.
        """
        untested = self._colored(self._with_users(self._tested.filter(~pl.col("tested"))))
        return untested.select(
            "project",
            "path",
            "lines",
            "importers",
            reached_indirectly="reached",
            community="community",
            color="color",
        ).sort("reached_indirectly", -_WEIGHT, "project", "path")

    @cached_property
    def duplicates(self) -> pl.DataFrame:
        """Nearly equal files: project, path, other, similarity, lines, group, size.

        A group of `size` files has the pairs that join it. Those that repeat most come first.
        """
        pairs = self.index.duplicates(project=self.project)
        repeated_lines = (pl.col("similarity") * pl.col("lines")).sum().over("project", "group")
        return pairs.sort(-repeated_lines, "project", "group", maintain_order=True)

    @cached_property
    def _history(self) -> pl.DataFrame:
        return self._ask(commit_counts)

    @cached_property
    def _tested(self) -> pl.DataFrame:
        return self._ask(tested_files)

    @cached_property
    def _code(self) -> pl.DataFrame:
        return self._with_users(self.files.filter(role="code"))

    def _with_users(self, frame: pl.DataFrame) -> pl.DataFrame:
        """Add `importers`: how many source files use each file."""
        counts = self._user_counts.select("project", "path", importers="users")
        joined = frame.join(counts, on=["project", "path"], how="left")
        return joined.with_columns(pl.col("importers").fill_null(0))

    def _sentences(self) -> Iterator[Markup]:
        if lack := self.lacks("history"):
            yield say("{} So hotspots, coupling and authorship are unknown.", lack)
        else:
            yield from self._from_history()
        yield from self._complexity()
        yield from self._testing()
        yield from self._duplication()

    def _complexity(self) -> Iterator[Markup]:
        if count := self.complex_functions.height:
            first = self.complex_functions.row(0, named=True)
            yield say(
                "{} complexity over {}{} {} in {}, with {:,}.",
                counted(count, "function has", "functions have"),
                COMPLEX_FROM - 1,
                agreeing(count, ":", ", most of all"),
                code(first["qualified_name"]),
                self._scope.path(first),
                first["complexity"],
            )

    def _duplication(self) -> Iterator[Markup]:
        if self.duplicates.is_empty():
            if not self.lacks("communities") and any(p.root for p in self._scope.projects):
                yield say("No near-duplicate files were found.")
            return
        count = self.duplicates.n_unique(["project", "group"])
        first = self.duplicates.row(0, named=True)
        yield say(
            "There {} {} of near-duplicate files. {} has {}{} {} and {} (about {} alike, {}).",
            agreeing(count, "is", "are"),
            counted(count, "group"),
            agreeing(count, "It", "The one that repeats most"),
            counted(first["size"], "file"),
            ":" if first["size"] == 2 else ", such as",
            code(first["path"]),
            self._scope.path(first, "other"),
            percent(first["similarity"], 1),
            counted(first["lines"], "line"),
        )

    def _from_history(self) -> Iterator[Markup]:
        if max(self._history["commits"]) == 1:
            yield say(
                "No file is in more than one commit, as in a shallow clone, so history says little."
            )
        elif self.hotspots.height:
            first, *rest = self.hotspots.head(3).rows(named=True)
            recent = first["recent_commits"]
            names = listing(map(self._scope.path, rest))
            runners_up = say(" Next {} {}.", agreeing(len(rest), "is", "are"), names)
            yield say(
                "The hottest file is {}: {}{} by {}, {}, used by {}.{}",
                self._scope.path(first),
                counted(first["commits"], "commit"),
                f" ({recent:,} in the latest year)" if recent else "",
                counted(first["authors"], "author"),
                counted(first["lines"] or 0, "line"),
                counted(first["importers"], "source file"),
                runners_up if rest else "",
            )
            inside = self.functions.filter(project=first["project"], path=first["path"])
            if names := listing(map(code, inside.drop_nulls("commits")["name"])):
                yield say("What makes it hot is {}.", names)
        if self.coupled.height:
            count, first = self.coupled.height, self.coupled.row(0, named=True)
            yield say(
                "{} of files usually {} together though neither uses the other{} {} and {}, in {}.",
                counted(count, "pair"),
                agreeing(count, "changes", "change"),
                agreeing(count, ":", "; most often"),
                code(first["path"]),
                self._scope.path(first, "other"),
                counted(first["commits"], "commit"),
            )
        else:
            yield say("No two source files usually change together unless one uses the other.")
        known = self._code.join(self._history, on=["project", "path"]).height
        if known and self.one_author.height == known:
            yield say("Every source file has had only one author.")
        elif self.one_author.height:
            yield say(
                "{:,} of {} {} had only one author, first among them {}.",
                self.one_author.height,
                counted(known, "source file"),
                agreeing(self.one_author.height, "has", "have"),
                self._scope.path(self.one_author.row(0, named=True)),
            )

    def _testing(self) -> Iterator[Markup]:
        total, count = self._tested.height, self.untested.height
        if not total:
            yield say(
                "{}", self.lacks("imports") or "No source file was found to define a function."
            )
        elif count == total and self.files.filter(role="test").is_empty():
            yield say("There are no tests among the indexed files.")
        elif not count:
            yield say("Every source file that defines a function has a test.")
        else:
            unreached = count - int(self.untested["reached_indirectly"].sum())
            yield say(
                "Of the {:,} source files with functions, no test names {:,}, such as {}. {}",
                total,
                count,
                self._scope.path(self.untested.row(0, named=True)),
                f"For {unreached:,} of them, no indirect way from a test was found either."
                if unreached
                else "Tests may run them indirectly.",
            )
