"""What has changed since an earlier index?"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import polars as pl
from markupsafe import Markup

from sourcette.core.errors import SourcetteError
from sourcette.core.strings.units import counted
from sourcette.index import Index
from sourcette.queries.findings.complexity import COMPLEX_FROM, functions
from sourcette.queries.findings.packages import imported_packages, package_imports
from sourcette.queries.graph.cycles import cycles
from sourcette.queries.tree.inventory import digests
from sourcette.report.base import Report
from sourcette.report.display.prose import agreeing, chain, code, listing, say, strong

_KEY = ["project", "path"]


class _Cycle(NamedTuple):
    project: str
    paths: list[str]
    example: list[str]


class Changes(Report):
    """Compares with the index `against`. Projects pair up by name, or if each has only one."""

    @cached_property
    def growth(self) -> pl.DataFrame:
        """Files that differ: project, path, change, lines, lines_added, folder, language.

        `change` is `added`, `removed` or `edited`; `lines_added` is net, and may be negative.
        """
        both = _contents(self).join(
            self._renamed(_contents(self._earlier)),
            on=_KEY, how="full", coalesce=True, suffix="_before",
        )  # fmt: skip
        now, before = pl.col("lines"), pl.col("lines_before")
        # Imported projects have no digests.
        edited = pl.any_horizontal(
            pl.col(column) != pl.col(f"{column}_before") for column in ("digest", "bytes", "lines")
        )
        change = (
            pl.when(before.is_null()).then(pl.lit("added"))
            .when(now.is_null()).then(pl.lit("removed"))
            .when(edited).then(pl.lit("edited"))
        )  # fmt: skip
        changed = both.select(
            *_KEY,
            change=change,
            lines=now.fill_null(0),
            lines_added=now.fill_null(0) - before.fill_null(0),
            folder=pl.coalesce("folder", "folder_before"),
            language=pl.coalesce("language", "language_before", pl.lit("Other")),
        ).drop_nulls("change")
        return self._by_main_folder(changed).sort(-pl.col("lines_added").abs(), *_KEY)

    @cached_property
    def packages(self) -> pl.DataFrame:
        """Packages that came or went: project, package, change, importers, path, manifest."""
        now = _only(_packages(self), self._having("graph"))
        before = _only(self._renamed(_packages(self._earlier)), self._having("graph"))
        key = ["project", "package", "ecosystem"]
        return pl.concat(
            one.join(other, on=key, how="anti", maintain_order="left").select(
                "project",
                "package",
                pl.lit(change).alias("change"),
                "importers",
                "path",
                "manifest",
            )
            for one, other, change in ((now, before, "added"), (before, now, "removed"))
        )

    @cached_property
    def links(self) -> pl.DataFrame:
        """Subsystems that newly use another: project, source, target, importers, path, line.

        Earlier uses are grouped by today's subsystems, so that a renamed one is not new.
        """
        before = self._renamed(self._earlier._file_uses).select("project", "source", "target")
        # A file that is gone, perhaps renamed, counts for the subsystem of its folder.
        usual = self.files.group_by("project", "folder").agg(pl.col("community").mode().min())
        gone = self._renamed(self._earlier.files).join(self.files, on=_KEY, how="anti")
        gone = gone.drop("community").join(usual, on=["project", "folder"])
        known = pl.concat(files.select(*_KEY, "community") for files in (self.files, gone))
        for end in ("source", "target"):
            homes = known.rename({"path": end})
            before = before.join(
                homes.rename({"community": f"{end}_community"}), on=["project", end]
            )
        ends = ["project", "source_community", "target_community"]
        return (
            _only(self._file_uses, self._with_like_graphs("graph"))
            .filter(pl.col("source_community") != pl.col("target_community"))
            .join(before, on=ends, how="anti", maintain_order="left")
            .group_by(ends)
            .agg(
                importers=pl.col("source").n_unique().cast(int),
                path=pl.first("source"),
                line=pl.first("line"),
            )
            .rename({"source_community": "source", "target_community": "target"})
            .sort(-pl.col("importers"), "project", "source", "target")
        )

    @cached_property
    def cycles(self) -> pl.DataFrame:
        """project, change (new, grown, changed, shrunk or gone), files, files_before, example.

        Uses that are only for types do not count.
        """
        now = self._comparable_cycles(self._ask(cycles, False))
        before = self._earlier._ask(cycles, False)
        before_cycles = self._comparable_cycles(self._renamed(before))
        schema = {"project": str, "change": str, "files": int, "files_before": int}
        rows = list(_cycle_changes(now, before_cycles))
        frame = pl.DataFrame(rows, {**schema, "example": pl.List(pl.String)}, orient="row")
        return frame.sort(pl.col("files_before") - pl.col("files"), "project", maintain_order=True)

    @cached_property
    def functions(self) -> pl.DataFrame:
        """Functions that are or were complex, and have changed in complexity; most grown first.

        project, path, line, qualified_name, complexity, complexity_before, lines. One that is new
        or gone has 0 on that side. One that only moved to another file is left out.
        """
        now, before = _functions(self), self._renamed(_functions(self._earlier))
        measured = [name for name in now["project"].unique() if name in before["project"]]
        place = [*_KEY, "qualified_name"]
        both = now.join(before, on=place, how="full", coalesce=True, suffix="_before")
        both = _only(both, measured).with_columns(
            pl.col("complexity", "complexity_before").fill_null(0)
        )
        is_new, is_gone = pl.col("complexity_before") == 0, pl.col("complexity") == 0
        highest = pl.max_horizontal("complexity", "complexity_before")
        alike = ["project", "qualified_name", highest]
        has_moved = (is_new | is_gone) & (is_new.any() & is_gone.any()).over(alike)
        has_changed = pl.col("complexity") != pl.col("complexity_before")
        return (
            both.filter(has_changed, ~has_moved, highest >= COMPLEX_FROM)
            .select(*_KEY, "line", "qualified_name", "complexity", "complexity_before", "lines")
            .sort(pl.col("complexity_before") - pl.col("complexity"), *_KEY, "qualified_name")
        )

    @cached_property
    def _earlier(self) -> Report:
        if not self.against:
            raise SourcetteError(
                "the changes report needs an earlier index: give --against OLD.db "
                '(in Jupyter, Changes(against="OLD.db"))'
            )
        names = [project.name for project in Index(self.against, auto_sync=False).status().projects]
        if self.project is not None and len(names) != 1 and self.project not in names:
            raise SourcetteError(
                f"no project {self.project!r} in {self.against}; it has: {', '.join(names[:20])}"
            )
        return Report(self.against, project=self.project if self.project in names else None)

    @cached_property
    def _pairs(self) -> dict[str, str]:
        """Each earlier project's name today."""
        before, now = self._earlier._scope.names, self._scope.names
        return {before[0]: now[0]} if len(before) == len(now) == 1 else {n: n for n in before}

    def _renamed(self, earlier: pl.DataFrame) -> pl.DataFrame:
        return earlier.with_columns(pl.col("project").replace(self._pairs))

    def _having(self, stage: str) -> list[str]:
        """Return the projects of which both indexes know what `stage` finds."""
        before = {self._pairs[name] for name in self._earlier._scope.having(stage)}
        return [name for name in self._scope.having(stage) if name in before]

    def _with_like_graphs(self, stage: str) -> list[str]:
        """Return those of `_having` of which both indexes know every use, or both only imports."""
        before = {self._pairs[name] for name in self._earlier._scope.with_references}
        now = self._scope.with_references
        return [name for name in self._having(stage) if (name in before) == (name in now)]

    def _comparable_cycles(self, found: pl.DataFrame) -> list[_Cycle]:
        comparable = _only(found, self._with_like_graphs("analysis"))
        return [_Cycle(*row) for row in comparable.select(_Cycle._fields).iter_rows()]

    def _opening(self) -> list[Markup]:
        # Even with no files now, there may have been some before.
        return list(self._sentences())

    def _sentences(self) -> Iterator[Markup]:
        earlier = self._earlier._scope
        yield say("The comparison is with {}", earlier.description())
        for notice in earlier.partial_notices():
            yield say("In the earlier index, {}.", notice)
        before, now = set(self._pairs.values()), set(self._scope.names)
        for names, words in (
            (now - before, "New projects"),
            (before - now, "Projects that are gone"),
        ):
            if names:
                yield say("{}: {}.", words, listing(map(strong, sorted(names)), 5))
        if self.growth.is_empty():
            yield say("{}", self.lacks("files") or "No file has changed.")
            return
        yield from self._growth()
        yield from self._complexity()
        if self._having("graph"):
            yield from self._dependencies()
        if self._with_like_graphs("analysis"):
            yield from self._cycle_sentences()
        yield from self._not_compared(now & before)

    def _not_compared(self, projects: set[str]) -> Iterator[Markup]:
        for stage, subject in (("graph", "dependencies"), ("analysis", "cycles")):
            if lacking := sorted(projects - set(self._having(stage))):
                template = "The {} of {} cannot be compared: an index lacks the {} stage."
                yield say(template, subject, listing(lacking), stage)
        if unlike := sorted(set(self._having("graph")) - set(self._with_like_graphs("graph"))):
            yield say(
                "The cycles and the dependencies between subsystems of {} cannot be compared: one"
                " index knows only imports. Index the earlier checkout again to compare them.",
                listing(unlike),
            )

    def _growth(self) -> Iterator[Markup]:
        counts = dict(self.growth["change"].value_counts().iter_rows())
        yield say(
            "{} added, {:,} removed and {:,} edited. Lines went {}.",
            counted(counts.get("added", 0), "file was", "files were"),
            counts.get("removed", 0),
            counts.get("edited", 0),
            _lines_went(self._earlier.files, self.files),
        )
        # Lock files and data can outweigh the program, and move the other way.
        before, now = (report.files.filter(role="code") for report in (self._earlier, self))
        if (before["lines"].sum(), now["lines"].sum()) != (0, 0):
            yield say("Those of the program itself went {}.", _lines_went(before, now))
        sums = self.growth.group_by("project", "folder").agg(pl.col("lines_added").sum())
        grown = sums.filter(pl.col("lines_added") > 0).sort(-pl.col("lines_added"), "folder")
        if rows := grown.head(3).rows(named=True):
            places = (
                say("{} ({:+,})", self._scope.path(r, "folder"), r["lines_added"]) for r in rows
            )
            yield say("Most growth is in {}.", listing(places))

    def _complexity(self) -> Iterator[Markup]:
        grown = self.functions.filter(pl.col("complexity") > pl.col("complexity_before"))
        if grown.height:
            first = grown.row(0, named=True)
            before = first["complexity_before"]
            yield say(
                "{} new or {} grown{} {} in {}, {}.",
                counted(grown.height, "complex function is", "complex functions are"),
                agreeing(grown.height, "has", "have"),
                agreeing(grown.height, ":", ", most of all"),
                code(first["qualified_name"]),
                self._scope.path(first),
                f"{f'from {before} to' if before else 'new with'} {first['complexity']} paths",
            )
        if simpler := self.functions.height - grown.height:
            subject = counted(simpler, "complex function is", "complex functions are")
            yield say("{} simpler or gone.", subject)
        if self._earlier.lacks("complexity") and not self.lacks("complexity"):
            yield say("Complexity cannot be compared: the earlier index has no measures of it.")

    def _dependencies(self) -> Iterator[Markup]:
        for change, words in (("added", "Newly imported"), ("removed", "No longer imported")):
            if rows := self.packages.filter(change=change).rows(named=True):
                yield say(
                    "{}: {}.", words, listing((self._scope.path(r, "package") for r in rows), 5)
                )
            elif change == "added":
                yield say("No new package is imported.")
        if rows := self.links.rows(named=True):
            links = (
                say("{} → {}", strong(r["source"]), self._scope.subsystem(r, "target"))
                for r in rows
            )
            yield say("New dependencies between subsystems: {}.", listing(links))

    def _cycle_sentences(self) -> Iterator[Markup]:
        new = self.cycles.filter(change="new")
        if new.is_empty():
            yield say("No new dependency cycle was found.")
        else:
            first = new.row(0, named=True)
            yield say(
                "There {} {}{} {}.",
                agreeing(new.height, "is", "are"),
                counted(new.height, "new dependency cycle"),
                agreeing(new.height, ":", ", such as"),
                self._scope.with_project(chain(first["example"]), first),
            )
        for row in self.cycles.filter(change="grown").head(3).iter_rows(named=True):
            yield say(
                "The cycle through {} grew from {:,} to {:,} files.",
                self._scope.with_project(code(row["example"][0]), row),
                row["files_before"],
                row["files"],
            )
        if gone := self.cycles.filter(change="gone").height:
            yield say("{} gone.", counted(gone, "cycle is", "cycles are"))


def _only(frame: pl.DataFrame, projects: list[str]) -> pl.DataFrame:
    return frame.filter(pl.col("project").is_in(projects))


def _lines_went(earlier_files: pl.DataFrame, files: pl.DataFrame) -> str:
    before, now = int(earlier_files["lines"].sum()), int(files["lines"].sum())
    share = f", or {(now - before) / before:+.1%}" if before else ""
    return f"from {before:,} to {now:,} ({now - before:+,}{share})"


def _contents(report: Report) -> pl.DataFrame:
    return report.files.join(report._ask(digests), on=_KEY, how="left")


def _functions(report: Report) -> pl.DataFrame:
    """Return the source's functions; of overloads, the most complex."""
    found = report._ask(functions, 1)
    return found.unique([*_KEY, "qualified_name"], keep="first", maintain_order=True)


def _packages(report: Report) -> pl.DataFrame:
    """Return the imported packages, each with the first file that imports it."""
    key = ["project", "package", "ecosystem"]
    first_importers = report._ask(package_imports).group_by(key).agg(pl.col("path").min())
    return report._ask(imported_packages).join(first_importers, on=key, maintain_order="left")


def _cycle_changes(now: list[_Cycle], before: list[_Cycle]) -> Iterator[tuple[object, ...]]:
    """Yield the rows of `Changes.cycles`. A cycle continues those with which it shares a file."""
    earlier_cycle_of = {
        (cycle.project, path): number for number, cycle in enumerate(before) for path in cycle.paths
    }
    continued: set[int] = set()
    for project, paths, example in now:
        files = [(project, path) for path in paths]
        earlier = sorted({earlier_cycle_of[file] for file in files if file in earlier_cycle_of})
        continued.update(earlier)
        largest = max((before[number].paths for number in earlier), key=len, default=[])
        if set(largest) != set(paths):
            yield (
                project,
                _kind_of_change(len(largest), len(paths)),
                len(paths),
                len(largest),
                example,
            )
    for number, (project, paths, example) in enumerate(before):
        if number not in continued:
            yield project, "gone", 0, len(paths), example


def _kind_of_change(files_before: int, files_now: int) -> str:
    if not files_before:
        return "new"
    if files_now == files_before:
        return "changed"
    return "grown" if files_now > files_before else "shrunk"
