"""How did this code get here, and which way is it moving?"""

from collections.abc import Iterator, Mapping
from functools import cached_property

import polars as pl
from markupsafe import Markup

from sourcette.queries.past.history import activity
from sourcette.queries.past.trends import MEASURES, movement, readable_value, trends
from sourcette.report.base import Report
from sourcette.report.display.prose import listing, say, strong
from sourcette.report.scope import Row

_MOST_PROJECTS_TOLD = 3
_LEAST_MOVE = 0.05
"""Of the largest change in a folder's size. A folder that changed less is not named."""
_DRAWN = [measure for measure in MEASURES if measure not in ("files", "test_lines")]


class Evolution(Report):
    @cached_property
    def snapshots(self) -> pl.DataFrame:
        """The rows of `Index.trends`, of every scope: project, time, sha, scope, measure, value."""
        return self._ask(trends, None)

    @cached_property
    def overall(self) -> pl.DataFrame:
        """Whole projects, to draw: project, time, measure (as a reader names it), value."""
        is_share = pl.col("measure") == "test_share"
        titles = MEASURES | {"test_share": f"{MEASURES['test_share']}, in %"}
        return (
            self.snapshots.filter(pl.col("measure").is_in(_DRAWN), scope=".")
            .sort(pl.col("measure").cast(pl.Enum(_DRAWN)), maintain_order=True)
            .select(
                "project",
                "time",
                pl.col("measure").replace(titles),
                pl.col("value") * pl.when(is_share).then(100).otherwise(1),
            )
        )

    @cached_property
    def folders(self) -> pl.DataFrame:
        """The size of each main folder through time: project, time, folder, code_lines."""
        sizes = self.snapshots.filter(pl.col("scope") != ".", measure="code_lines")
        latest = pl.col("value").last().over("project", "scope")
        return sizes.sort(-latest, maintain_order=True).select(
            "project", "time", folder="scope", code_lines="value"
        )

    @cached_property
    def last_year(self) -> pl.DataFrame:
        """Each measure, beside its value about a year before.

        project, scope, measure, before_time, before, time, value.
        """
        return self._ask(movement, None).drop_nulls("before")

    @cached_property
    def growth(self) -> pl.DataFrame:
        """Folders over about a year: project, folder, since, code_lines, lines_added."""
        rows = self.last_year.filter(pl.col("scope") != ".", measure="code_lines")
        return rows.select(
            "project",
            folder="scope",
            since=pl.col("before_time").str.head(10),
            code_lines=pl.col("value").cast(int),
            lines_added=(pl.col("value") - pl.col("before")).cast(int),
        ).sort(-pl.col("lines_added").abs(), "project", "folder")

    @cached_property
    def activity(self) -> pl.DataFrame:
        """People's commits in each month: project, time, measure, value."""
        months = self._ask(activity).with_columns(time=pl.col("month").str.to_date("%Y-%m"))
        if months.height:  # A month with no commit has no row.
            months = months.upsample("time", every="1mo", group_by="project", maintain_order=True)
        titles = {"commits": "Commits in a month", "fixes": "Fixes", "people": "People"}
        return (
            months.with_columns(pl.col("time").cast(str), pl.col("project").forward_fill())
            .rename(titles)
            .unpivot(list(titles.values()), index=["project", "time"], variable_name="measure")
            .fill_null(0)
        )

    def _sentences(self) -> Iterator[Markup]:
        sizes = self.last_year.filter(scope=".", measure="code_lines").sort(-pl.col("value"))
        if self.snapshots.is_empty():
            yield say("The index has no snapshots, because its trends stage has not run.")
        elif sizes.is_empty():
            yield say(
                "There is only one snapshot so far, so nothing can be said of trends. A git "
                "history gives earlier ones, and each scheduled run adds one."
            )
        for project in sizes["project"].head(_MOST_PROJECTS_TOLD):
            rows = self.last_year.filter(project=project, scope=".").rows(named=True)
            moved = {row["measure"]: row for row in rows}
            yield self._size(project, moved["code_lines"])
            yield from _health(moved)
            yield from self._where(project)

    def _size(self, project: str, size: Row) -> Markup:
        sizes = self.snapshots.filter(project=project, scope=".", measure="code_lines")
        first = sizes.row(0, named=True)
        change = f" ({size['value'] / size['before'] - 1:+.0%})" if size["before"] else ""
        earliest = f" On {first['time'][:10]} it had {first['value']:,.0f}."
        start, end = size["before_time"][:10], size["time"][:10]
        return say(
            "{}, the source of {} {} lines{}, not counting comments and blanks.{}",
            f"On {end}" if start == end else f"From {start} to {end}",
            strong(project),
            _went(size),
            change,
            earliest if first["time"] != size["before_time"] else "",
        )

    def _where(self, project: str) -> Iterator[Markup]:
        """Name the folders that grew most and those that shrank most, as both make the total."""
        folders, added = self.growth.filter(project=project), pl.col("lines_added")
        notable = folders.filter(added.abs() >= _LEAST_MOVE * added.abs().max())
        clauses = []
        for verb, moved in (("grew", added > 0), ("shrank", added < 0)):
            if rows := notable.filter(moved).head(3).rows(named=True):
                places = (
                    say("{} ({:+,})", self._scope.path(r, "folder"), r["lines_added"]) for r in rows
                )
                clauses.append(say("{} {} most", listing(places), verb))
        if clauses:
            yield say("Of its main folders, {}.", Markup("; ").join(clauses))


def _health(moved: Mapping[str, Row]) -> Iterator[Markup]:
    """Say how tests, the measures of the graph and the truck factor have moved."""
    start = moved["code_lines"]["before_time"]
    nouns = {
        "test_share": "tests' share of the code",
        "truck_factor": "the truck factor",
        "complex_functions": "the number of complex functions",
        "files_in_cycles": "the number of source files in cycles",
        "dependencies": "the number of packages imported",
    }
    by_start: dict[str, list[str]] = {}
    for measure, noun in nouns.items():
        if row := moved.get(measure):
            by_start.setdefault(row["before_time"], []).append(f"{noun} {_went(row)}")
    for time, clauses in by_start.items():
        when = "In that time" if time == start else f"Since {time[:10]}"
        yield say("{}, {}.", when, listing(clauses, len(nouns)))


def _went(row: Row) -> str:
    before, now = (readable_value(row["measure"], row[end]) for end in ("before", "value"))
    if before == now:
        return f"stayed at {now}"
    return f"{'rose' if row['value'] > row['before'] else 'fell'} from {before} to {now}"
