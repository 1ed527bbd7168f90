"""Where do some patterns still occur?"""

from collections.abc import Iterator
from functools import cached_property

import polars as pl
from markupsafe import Markup

from sourcette.core.strings.units import counted
from sourcette.report.base import Report
from sourcette.report.display.prose import code, percent, say
from sourcette.report.display.tables import MOST_ROWS

_MARKERS = [rf"\b{word}\b" for word in ("TODO", "FIXME", "XXX", "HACK")]


class Audit(Report):
    """Counts the lines that match `patterns`; by default, TODO, FIXME, XXX and HACK."""

    @cached_property
    def counts(self) -> pl.DataFrame:
        """project, pattern, path, folder (a main one), community, matches (lines); most first."""
        found = [
            self.index.grep_counts(pattern, project=self.project, hidden=True).select(
                "project", pattern=pl.lit(pattern), path="path", matches="count"
            )
            for pattern in self._patterns
        ]
        places = self.files.select("project", "path", "folder", "community")
        counts = pl.concat(found).join(places, on=["project", "path"])
        return (
            self._by_main_folder(counts)
            .select("project", "pattern", "path", "folder", "community", "matches")
            .sort(-pl.col("matches"), "project", "path", "pattern")
        )

    @cached_property
    def lines(self) -> pl.DataFrame:
        """project, pattern, path, line, text. With many, the first of each pattern."""
        found = [
            self.index.grep(
                pattern, project=self.project, hidden=True, limit=self._lines_listed
            ).select("project", pl.lit(pattern).alias("pattern"), "path", "line", "text")
            for pattern in self._patterns
        ]
        return pl.concat(found)

    @property
    def _patterns(self) -> list[str]:
        return self.patterns or _MARKERS

    @property
    def _lines_listed(self) -> int:
        """How many lines of each pattern."""
        return max(1, MOST_ROWS // len(self._patterns))

    def _sentences(self) -> Iterator[Markup]:
        by_pattern = self.counts.partition_by("pattern", as_dict=True)
        if lack := self.lacks("source"):
            yield say("{}", lack)
            return
        for pattern in self._patterns:
            if (counts := by_pattern.get((pattern,))) is None:
                yield say("{} matches no line.", code(pattern))
                continue
            total = int(counts["matches"].sum())
            yield say(
                "{} matches {} in {}{}.{}",
                code(pattern),
                counted(total, "line"),
                counted(counts.height, "file"),
                self._concentration(counts, total),
                f" The first {self._lines_listed:,} are listed."
                if total > self._lines_listed
                else "",
            )
        if not self.patterns:
            yield say(
                "No pattern was given, so these are the usual markers; --pattern sets others."
            )

    def _concentration(self, counts: pl.DataFrame, total: int) -> Markup:
        worst = counts.row(0, named=True)
        if counts.height == 1:
            return say(", {}", self._scope.path(worst))
        words = Markup()
        groups = counts.drop_nulls("community").group_by("project", "community")
        sums = groups.agg(pl.col("matches").sum()).sort(-pl.col("matches"), "project", "community")
        for group in sums.head(1).filter(pl.col("matches") > 1).iter_rows(named=True):
            words += say(
                "; {} of them are in {}",
                percent(group["matches"], total),
                self._scope.subsystem(group),
            )
        if worst["matches"] > 1:
            words += say(
                ". The most in one file are {:,}, in {}", worst["matches"], self._scope.path(worst)
            )
        return words
