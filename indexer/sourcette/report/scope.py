"""What a report covers: its projects, when they were indexed, and what was not read."""

from collections.abc import Mapping
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, NamedTuple

from markupsafe import Markup

from sourcette.core.errors import SourcetteError
from sourcette.core.strings.units import counted
from sourcette.index import Index
from sourcette.queries.asking import list_projects
from sourcette.queries.coverage import blind_spots, coverage_summary, has_all_references
from sourcette.queries.tree.contents import changed_files, holds
from sourcette.report.display.prose import agreeing, code, listing, say, strong

Row = Mapping[str, Any]

_MOST_NOTICES = 5
_MOST_PROJECTS_NAMED = 5


class _Need(NamedTuple):
    stage: str
    """That writes it."""
    noun: str


_NEEDS = {
    "files": _Need("files", "files"),
    "imports": _Need("graph", "imports"),
    "complexity": _Need("graph", "measures of complexity"),
    "communities": _Need("analysis", "subsystems"),
    "manifests": _Need("graph", "manifest"),
    "history": _Need("history", "git history"),
    "embeddings": _Need("embeddings", "embeddings"),
    "source": _Need("files", "source"),
}


class Scope:
    """The project called `project`, or all of an index's."""

    def __init__(self, index: Index, project: str | None) -> None:
        self._index, self._project = index, project
        with index.connect() as db:
            self.projects = list_projects(db, project)
            self.with_references = [p.name for p in self.projects if has_all_references(db, p)]
            """The others know only imports and calls: they are of format 1, or were imported."""
        self.names = [each.name for each in self.projects]
        self._statuses = [each for each in index.status().projects if each.name in self.names]

    def description(self) -> Markup:
        """Name the projects and when they were indexed. An age would not stay true in a file."""
        names = listing(map(strong, self.names), _MOST_PROJECTS_NAMED) or "No projects"
        times = [datetime.fromisoformat(s.indexed_at) for s in self._statuses if s.indexed_at]
        if not times:
            return say("{}.", names)
        indexed = "indexed" if len(times) == 1 else "the oldest indexed"
        return say("{}, {} {} UTC.", names, indexed, f"{min(times).astimezone(UTC):%Y-%m-%d %H:%M}")

    def coverage(self) -> list[Markup]:
        """Say how much of each project's code was read."""
        sentences = []
        with self._index.connect() as db:
            for project in self.projects[:_MOST_PROJECTS_NAMED]:
                if summary := coverage_summary(db, project):
                    place = "" if len(self.names) == 1 else say("In {}, ", project.name)
                    sentences.append(say("{}sourcette {}.", place, summary))
        if len(self.projects) > _MOST_PROJECTS_NAMED:
            sentences.append(say("{} says what was read of the others.", code("sourcette status")))
        return sentences

    def having(self, stage: str) -> list[str]:
        """Return the projects for which `stage` has run, or whose data was imported."""
        imported = {project.name for project in self.projects if project.origin != "scan"}
        return [
            s.name for s in self._statuses if s.stages[stage] != "not built" or s.name in imported
        ]

    def partial_notices(self) -> list[str]:
        return [status.notices[0] for status in self._statuses if status.partial]

    def notices(self) -> list[str]:
        """Return what a reader must know before trusting a figure."""
        # A cap changes every figure, so that notice is never among those left out.
        notices = self.partial_notices()
        if count := len(self.changed):
            notices.append(
                f"{counted(count, 'file')} had changed on disk when this report was made, and "
                f"tables mark {agreeing(count, 'it', 'them')}; "
                "`sourcette index` brings the index up to date."
            )
        with self._index.connect() as db:
            notices += blind_spots(db, self.projects)
        for status in self._statuses:
            notices += status.notices
            if behind := [stage for stage, state in status.stages.items() if state == "behind"]:
                notices.append(
                    f"in {status.name}, these stages are behind: {', '.join(behind)}; "
                    "`sourcette index` runs them"
                )
        notices = list(dict.fromkeys(notices))
        if len(notices) > _MOST_NOTICES + 1:
            rest = len(notices) - _MOST_NOTICES
            notices[_MOST_NOTICES:] = [f"`sourcette status` has {rest:,} more such notices."]
        return notices

    @cached_property
    def changed(self) -> set[tuple[str | None, str]]:
        """The project and path of each file that is new, gone or has other content."""
        changed = self._index.ask(changed_files, project=self._project)
        return {(project, path) for project, path in changed.rows}

    def lacks(self, *needs: str) -> str:
        """Return a sentence on the first of `needs` that the projects have none of, or else ""."""
        for need in dict.fromkeys(("files", *needs)):
            if need not in _NEEDS:
                raise SourcetteError(f"a report cannot lack {need!r}; choose from {list(_NEEDS)}")
            if lack := self._lack_of(need):
                return lack
        return ""

    def _lack_of(self, need: str) -> str:
        stage, noun = _NEEDS[need]
        with self._index.connect() as db:
            is_held = holds(db, self.projects, need, self._index.location)
        if need == "source" and not is_held:
            return "There is no source to read: attach it, or index with --store-source."
        if need == "embeddings" and is_held:
            return ""  # Each is of use alone.
        # Any other stage that was stopped leaves rows that are no basis for a finding.
        if self._statuses and not self.having(stage):
            return f"The index has no {noun}, because its {stage} stage has not run."
        return "" if is_held else f"The index has no {noun}."

    def path(self, row: Row, column: str = "path") -> Markup:
        """Name a row's file, folder or package in a sentence."""
        return self.with_project(code(row[column]), row)

    def subsystem(self, row: Row, column: str = "community") -> Markup:
        """Name a row's subsystem in a sentence."""
        return self.with_project(strong(row[column]), row)

    def with_project(self, words: Markup, row: Row) -> Markup:
        """Add the row's project to `words`, if the report covers several."""
        return words if len(self.names) == 1 else say("{} (project {})", words, row["project"])
