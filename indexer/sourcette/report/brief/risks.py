"""The risks that the brief looks for in one project, each with its evidence.

Risks of different kinds are compared by their *reach*: the share of the source's lines, or of the
last year's commits to it, that they touch. One of less than a hundredth is not told. Commits are
people's, without bulk changes. Each method that `RiskFinder.risks` calls works out one reach.
"""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

import polars as pl
from markupsafe import Markup

from sourcette.core.strings.units import counted
from sourcette.core.table import Table
from sourcette.queries.findings.complexity import COMPLEX_FROM, functions
from sourcette.queries.findings.untested import tested_files
from sourcette.queries.graph.cycles import cycle_groups
from sourcette.queries.past.hotspots import hotspots
from sourcette.queries.past.people import recent_work
from sourcette.report.base import Report
from sourcette.report.display.prose import agreeing, code, listing, percent, say
from sourcette.report.evolution import Evolution
from sourcette.report.people import People

_LEAST_REACH = 0.01
_HOTTEST = 3
_FEWEST_COMMITS = 10
"""In the last year. Shares of fewer say nothing."""
_FEWEST_FILES = 20
"""Among fewer, a few files always take most of the commits."""


@dataclass(frozen=True)
class Risk:
    project: str
    title: str
    reach: float
    evidence: Markup


class RiskFinder:
    def __init__(self, report: Report, people: People, evolution: Evolution, project: str) -> None:
        self._report, self._people, self._evolution = report, people, evolution
        self._project = project
        self._source = report.files.filter(project=project, role="code")
        self._lines = int(self._source["lines"].sum())

    def risks(self) -> list[Risk]:
        kinds = (
            *(self._hotspots, self._complex_functions, self._cycle, self._untested),
            *(self._one_person, self._orphaned, self._thinning_tests),
        )
        found = [risk for kind in kinds for risk in kind()] if self._lines else []
        return [risk for risk in found if risk.reach >= _LEAST_REACH]

    def _ask(self, query: Callable[..., Table], *arguments: object) -> pl.DataFrame:
        return self._report.index.ask(query, *arguments, project=self._project).frame()

    def _work(self, paths: Collection[str] | None) -> tuple[int, int]:
        """Return the last year's commits and fixes to any of these files, or to any source."""
        _, commits, fixes = self._ask(recent_work, paths).row(0)
        return commits, fixes

    @cached_property
    def _hot(self) -> pl.DataFrame:
        return self._ask(hotspots).filter(pl.col("recent_commits") > 0)

    def _hotspots(self) -> Iterator[Risk]:
        """Its reach is the share of commits that changed one of the hottest files."""
        all_commits, all_fixes = self._work(None)
        if all_commits < _FEWEST_COMMITS or self._source.height < _FEWEST_FILES:
            return
        hottest = self._hot.head(_HOTTEST)
        commits, fixes = self._work(set(hottest["path"]))
        evidence = say(
            "{} {} {} of the source's lines, and {} changed by {:,} of the last year's {:,} "
            "commits to it{}.",
            listing(map(code, hottest["path"])),
            agreeing(hottest.height, "has", "have"),
            percent(sum(hottest["lines"]), self._lines),
            agreeing(hottest.height, "was", "were"),
            commits,
            all_commits,
            f", and by {fixes:,} of its {counted(all_fixes, 'fix', 'fixes')}" if fixes else "",
        )
        yield Risk(self._project, "Change piles up in a few files", commits / all_commits, evidence)

    def _complex_functions(self) -> Iterator[Risk]:
        found = self._ask(functions)
        if found.is_empty():
            return
        # A function inside another must not count twice.
        spans = found.select("path", pl.int_ranges("line", pl.col("line") + pl.col("lines")))
        lines = spans.explode("line").n_unique()
        worst = found.row(0, named=True)
        evidence = say(
            "{} of complexity over {} {} {} of the source's lines. The most complex is {} in {}: "
            "complexity {:,}, in {}.",
            counted(found.height, "function"),
            COMPLEX_FROM - 1,
            agreeing(found.height, "holds", "hold"),
            percent(lines, self._lines),
            code(worst["qualified_name"]),
            code(f"{worst['path']}:{worst['line']}"),
            worst["complexity"],
            counted(worst["lines"], "line"),
        )
        yield Risk(self._project, "Complex functions", lines / self._lines, evidence)

    def _cycle(self) -> Iterator[Risk]:
        # Within one folder, as in a Go or Java package, files are meant to use one another.
        groups = self._ask(cycle_groups, False)["paths"].to_list()
        cycles = [self._source.filter(pl.col("path").is_in(paths)) for paths in groups]
        spread = [cycle for cycle in cycles if cycle["folder"].n_unique() > 1]
        if not spread:
            return
        cycle = max(spread, key=lambda files: int(files["lines"].sum()))
        lines = int(cycle["lines"].sum())
        users = self._report._user_counts.filter(project=self._project)
        central = users.join(cycle, on="path", how="semi", maintain_order="left")["path"].head(2)
        evidence = say(
            "{:,} source files in {:,} folders, with {} of the source's lines, all depend on one "
            "another, directly or not, without counting uses that are only for types. Most used "
            "among them are {}.",
            cycle.height,
            cycle["folder"].n_unique(),
            percent(lines, self._lines),
            listing(map(code, central)),
        )
        yield Risk(self._project, "A dependency cycle", lines / self._lines, evidence)

    def _untested(self) -> Iterator[Risk]:
        if self._report.files.filter(project=self._project, role="test").is_empty():
            if not self._ask(tested_files)["tested"].any():
                yield Risk(self._project, "No tests", 1, say("No indexed file is a test."))
            return
        all_commits, _ = self._work(None)
        untested = self._ask(tested_files).filter(~pl.col("tested"))
        changed = self._hot.join(untested, on="path", how="semi", maintain_order="left")
        if all_commits < _FEWEST_COMMITS or changed.is_empty():
            return
        commits, _ = self._work(set(changed["path"]))
        evidence = say(
            "{:,} of the last year's {:,} commits to the source changed a file that no test uses "
            "directly or is named after, such as {}. Tests may still run it through other files, a "
            "server or a command.",
            commits,
            all_commits,
            listing(map(code, changed["path"].head(2))),
        )
        # Such files are often tested through others, so they count for half.
        reach = commits / all_commits / 2
        yield Risk(self._project, "Changes to code without tests of its own", reach, evidence)

    def _one_person(self) -> Iterator[Risk]:
        sole = self._people.sole.filter(project=self._project)
        by_person = sole.group_by("known_to").agg(pl.col("lines").sum()).sort("lines", "known_to")
        if by_person.is_empty():
            return
        person, lines = by_person.row(-1)
        theirs = sole.filter(known_to=person)
        evidence = say(
            "For {}, with {} of the source's lines, {} is the only active person who wrote a fifth "
            "of the file or changed it in the last year. One such is {}.",
            counted(theirs.height, "file"),
            percent(lines, self._lines),
            person,
            code(theirs["path"][0]),
        )
        yield Risk(self._project, "Code that one person knows", lines / self._lines, evidence)

    def _orphaned(self) -> Iterator[Risk]:
        orphaned = self._people.orphaned.filter(project=self._project)
        if orphaned.is_empty():
            return
        lines, first = sum(orphaned["lines"]), orphaned.row(0, named=True)
        evidence = say(
            "{}, with {} of the source's lines, {} written mostly by people who have not committed "
            "for a year, and nobody has changed {} in that time. One is {}, whose main owner, {}, "
            "last committed on {}.",
            counted(orphaned.height, "file"),
            percent(lines, self._lines),
            agreeing(orphaned.height, "was", "were"),
            agreeing(orphaned.height, "it", "them"),
            code(first["path"]),
            first["main_owner"],
            first["last_commit"],
        )
        yield Risk(self._project, "Code whose owners have left", lines / self._lines, evidence)

    def _thinning_tests(self) -> Iterator[Risk]:
        """Its reach is how much of their share of the code tests have lost in about a year."""
        moved = self._evolution.last_year.filter(project=self._project, scope=".")
        for row in moved.filter(pl.col("before") > 0, measure="test_share").rows(named=True):
            evidence = say(
                "Tests were {:.0%} of the code on {}, and are {:.0%} now.",
                row["before"],
                row["before_time"][:10],
                row["value"],
            )
            reach = 1 - row["value"] / row["before"]
            yield Risk(self._project, "Tests are falling behind", reach, evidence)
