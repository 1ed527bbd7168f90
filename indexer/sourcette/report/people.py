"""Who knows this code, whom do I ask, and what rests on one person or on those who left?"""

from collections.abc import Iterator
from functools import cached_property

import polars as pl
from markupsafe import Markup

from sourcette.core.strings.units import counted
from sourcette.drawing import palette
from sourcette.queries.past.people import authors, knowledge, source_knowledge
from sourcette.report.base import Report
from sourcette.report.display.prose import agreeing, listing, percent, say, strong
from sourcette.report.scope import Row

_MOST_PROJECTS_TOLD = 3
_COVER = {
    "nobody active": palette.RED,
    "one active person": palette.ORANGE,
    "several active people": palette.BLUE,
}
_SPREAD = ("lines", "main_owner", "share", "truck_factor", "orphaned", "ask")


class People(Report):
    """Every frame is about source files, and leaves bots out. None ranks people."""

    @cached_property
    def folders(self) -> pl.DataFrame:
        """Main folders: project, folder, lines, main_owner, share, truck_factor, orphaned, ask."""
        return self._spread("folder")

    @cached_property
    def communities(self) -> pl.DataFrame:
        """The subsystems, with `community` in place of `folder` in the columns of `folders`."""
        return self._spread("community")

    @cached_property
    def cover(self) -> pl.DataFrame:
        """How many active people know each file: project, path, community, lines, known_to."""
        count = pl.col("known_to").list.len().clip(0, len(_COVER) - 1)
        return self._known.select(
            *("project", "path", "community", "lines"),
            known_to=count.replace_strict(dict(enumerate(_COVER))),
            color=count.replace_strict(dict(enumerate(_COVER.values()))),
        )

    @cached_property
    def sole(self) -> pl.DataFrame:
        """What one active person knows: project, path, known_to, lines, recent_commits, community.

        The files that changed most in the last year come first.
        """
        sole = self._known.filter(pl.col("known_to").list.len() == 1)
        return (
            sole.with_columns(pl.col("known_to").list.first())
            .select("project", "path", "known_to", "lines", "recent_commits", "community")
            .sort(-pl.col("recent_commits"), -pl.col("lines"), "project", "path")
        )

    @cached_property
    def orphaned(self) -> pl.DataFrame:
        """Code whose owners have left: project, path, lines, used_by, main_owner, last_commit."""
        last = self._people.select("project", main_owner="name", last_commit="last_commit")
        users = self._user_counts.select("project", "path", used_by="users")
        return (
            self._known.filter("is_orphaned")
            .join(last, on=["project", "main_owner"])
            .join(users, on=["project", "path"], how="left")
            .with_columns(pl.col("used_by").fill_null(0), pl.col("last_commit").str.head(10))
            .select("project", "path", "lines", "used_by", "main_owner", "last_commit")
            .sort(-pl.col("lines") * (pl.col("used_by") + 1).sqrt(), "project", "path")
        )

    @cached_property
    def _known(self) -> pl.DataFrame:
        return self._ask(source_knowledge)

    @cached_property
    def _people(self) -> pl.DataFrame:
        return self._ask(authors).filter(~pl.col("is_bot"))

    @cached_property
    def _projects(self) -> pl.DataFrame:
        return self._ask(knowledge).sort(-pl.col("lines"), "project")

    def _spread(self, by: str) -> pl.DataFrame:
        owner = pl.col("main_owner")
        return (
            self._ask(knowledge, by)
            .with_columns(pl.when("is_active").then(owner).otherwise(owner + " (inactive)"))
            .select("project", pl.col("scope").alias(by), *_SPREAD)
        )

    def _sentences(self) -> Iterator[Markup]:
        if self._projects.is_empty():
            lack = self.lacks("history") or "No commit by a person is on record."
            yield say("{} So who knows the code is unknown.", lack)
        for row in self._projects.head(_MOST_PROJECTS_TOLD).rows(named=True):
            yield from self._about(row)
        if (rest := self._projects.height - _MOST_PROJECTS_TOLD) > 0:
            yield say("The tables have the {}.", counted(rest, "smaller project"))

    def _about(self, row: Row) -> Iterator[Markup]:
        people = self._people.filter(project=row["project"])
        active = set(people.filter("is_active")["name"])
        recent = f", {people['is_active'].sum():,} of them in the year before its newest commit"
        yield say(
            "{} {} committed to {} since {}{}.",
            counted(people.height, "person", "people"),
            agreeing(people.height, "has", "have"),
            strong(row["project"]),
            min(people["first_commit"])[:4],
            recent if people.height > 1 else "",
        )
        key = [name if name in active else f"{name} (inactive)" for name in row["key_people"]]
        yield say(
            "The truck factor is {}: without {}, most source files would have nobody who wrote a "
            "fifth of them.",
            row["truck_factor"],
            listing(key, 5),
        )
        if row["ask"]:
            yield say("For the code as a whole, ask {}.", listing(row["ask"]))
        sole, orphaned = (
            frame.filter(project=row["project"]) for frame in (self.sole, self.orphaned)
        )
        if sole.height:
            yield say(
                "{} of the source is in {} that only one active person knows{}.{}",
                percent(sum(sole["lines"]), row["lines"]).capitalize(),
                counted(sole.height, "file"),
                say(", such as {}", self._scope.path(sole.row(0, named=True))),
                " It is not always the same person." if sole["known_to"].n_unique() > 1 else "",
            )
        if orphaned.is_empty():
            yield say("No source file is orphaned: each has an owner or an editor who is active.")
        else:
            yield say(
                "{} ({}) is orphaned: those who wrote most of it have been inactive for a year, "
                "and nobody has changed it in that time, bots and bulk changes aside. First among "
                "these is {}.",
                percent(sum(orphaned["lines"]), row["lines"]).capitalize(),
                counted(orphaned.height, "file"),
                self._scope.path(orphaned.row(0, named=True)),
            )
