"""`Report`: a notebook's parameters, its opening findings and its tables."""

import os
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from functools import cached_property

import polars as pl
from markupsafe import Markup

from sourcette.core.kinds.languages import language_title
from sourcette.core.reporter import Collector
from sourcette.core.table import Table
from sourcette.drawing.palette import safe_color
from sourcette.index import Index
from sourcette.queries.graph.communities import communities
from sourcette.queries.graph.usage import file_imports, file_uses, user_counts
from sourcette.queries.tree.inventory import central_files, inventory, main_folders, summaries
from sourcette.report.display.prose import Shown, code, note, plain, say, with_commands
from sourcette.report.display.tables import show_table
from sourcette.report.folders import by_main_folder
from sourcette.report.running.parameters import passed_parameters
from sourcette.report.scope import Row, Scope

_LONGEST_SUMMARY = 400


class Report:
    """One index, or one project of it, read without syncing and without secrets.

    What is not given here is taken from `sourcette report`; in Jupyter, the index is then
    `SOURCETTE_DB` or the nearest `index.db`. Displaying a report shows what it covers, what was
    not read, and its findings.
    """

    def __init__(
        self,
        index: Index | str | os.PathLike[str] | None = None,
        *,
        project: str | None = None,
        patterns: str | Sequence[str] = (),
        against: str | os.PathLike[str] | None = None,
    ) -> None:
        passed = passed_parameters()
        path = index.location if isinstance(index, Index) else index
        self._collector = Collector()
        self.index = Index(
            path or passed.index, auto_sync=False, search_secrets=False, reporter=self._collector
        )
        self.project = project or (None if path else passed.project)
        given = [patterns] if isinstance(patterns, str) else patterns
        self.patterns = list(dict.fromkeys(given or passed.patterns))
        self.against = against or passed.against
        self._scope = Scope(self.index, self.project)
        # Found now, because IPython would show an error during display and then carry on.
        self._findings = self._opening()

    @cached_property
    def files(self) -> pl.DataFrame:
        """project, path, folder, language, role, lines, bytes, community, color, pagerank.

        `role` is `code` for the program itself; `test`, `generated` or `vendored` for other code;
        and `other` for documents, data, assets, examples and configuration.
        """
        files = self._ask(inventory)
        titles = {name: language_title(name) for name in files["language"].drop_nulls().unique()}
        return self._colored(files.with_columns(pl.col("language").replace(titles)))

    @cached_property
    def imports(self) -> pl.DataFrame:
        """Imports inside a project: project, source, target, line, and each end's community."""
        return self._ask(file_imports)

    @cached_property
    def subsystems(self) -> pl.DataFrame:
        """Top-level communities: project, community, files, lines, central_file, summary, color.

        `lines` counts only code.
        """
        is_code = pl.col("role") != "other"
        subsystems = (
            self.files.drop_nulls("community")
            .group_by("project", "community", "color")
            .agg(files=pl.len().cast(int), lines=pl.col("lines").filter(is_code).sum())
            .join(self._ask(central_files), on=["project", "community"], how="left")
            .sort(-pl.col("lines"), -pl.col("files"), "project", "community")
        )
        return self._with_summaries(subsystems, "community", "community")

    @property
    def findings(self) -> list[str]:
        """The opening sentences, as plain text."""
        return [plain(sentence) for sentence in self._findings]

    def lacks(self, *needs: str) -> str:
        """Return a line on the first of `needs` that the index has none of, or else "".

        They are `files`, `source`, `imports`, `complexity`, `manifests`, `communities`, `history`
        and `embeddings`.
        """
        return self._scope.lacks(*needs)

    def table(
        self, frame: pl.DataFrame, rows: int = 10, *, by: str | None = None, empty: str = "None."
    ) -> Shown:
        """Show a frame's first `rows` and fold the rest away, or else the line `empty`.

        Subsystems get their colours, and files that have changed since are marked. With
        `by`, each value of that column gets a table of its own.
        """
        if frame.is_empty():
            return note(empty)
        if by is not None:
            groups = frame.partition_by(by, as_dict=True, include_key=False)
            tables = (
                say("<h3>{}</h3>{}", code(str(value)), self.table(part, rows).html)
                for (value,), part in groups.items()
            )
            return Shown(Markup().join(tables), str(frame))
        names = self._scope.names

        def project_of(row: Row) -> str | None:
            return row.get("project") or (names[0] if len(names) == 1 else None)

        return show_table(
            frame,
            rows,
            with_project=len(names) != 1 or frame.columns == ["project"],
            color_of=lambda row, name: self._colors.get((project_of(row), name)),
            has_changed=lambda row, path: (project_of(row), path) in self._scope.changed,
        )

    def _repr_html_(self) -> str:
        items = Markup().join(say("<li>{}</li>", sentence) for sentence in self._findings)
        parts = [
            say('<p class="scope">{}</p>', self._scope_line()),
            *(say('<p class="notice">{}</p>', with_commands(notice)) for notice in self._notices()),
            say('<ul class="findings">{}</ul>', items) if items else Markup(),
        ]
        return Shown(Markup().join(parts), "")._repr_html_()

    def __repr__(self) -> str:
        notices = (plain(say("{}", notice)) for notice in self._notices())
        return "\n".join([plain(self._scope_line()), *notices, *self.findings])

    def _scope_line(self) -> Markup:
        made = say("This report was made on {}.", f"{datetime.now(UTC):%Y-%m-%d}")
        return Markup(" ").join([self._scope.description(), made, *self._scope.coverage()])

    def _notices(self) -> list[str]:
        return list(dict.fromkeys([*self._scope.notices(), *self._collector.notices]))

    def _opening(self) -> list[Markup]:
        lack = self.lacks("files")
        return [say("{}", lack)] if lack else list(self._sentences())

    def _sentences(self) -> Iterator[Markup]:
        """Yield what this report has found in an index that has files."""
        yield from ()

    def _ask(self, query: Callable[..., Table], *arguments: object) -> pl.DataFrame:
        """Return what a function of `sourcette.queries` says of this report's projects."""
        return self.index.ask(query, *arguments, project=self.project).frame()

    def _ask_quietly(self, query: Callable[..., Table]) -> Table:
        """Ask for an answer whose notices belong beside it, and not atop the report."""
        with self.index.connect() as db:
            return query(db, self._scope.projects)

    def _by_main_folder(self, files: pl.DataFrame) -> pl.DataFrame:
        return by_main_folder(files, self._ask(main_folders))

    @cached_property
    def _file_uses(self) -> pl.DataFrame:
        """The rows of `uses`, with the columns of `imports`."""
        return self._ask(file_uses)

    @cached_property
    def _subsystem_links(self) -> pl.DataFrame:
        names = self.subsystems.select("project", "community")
        links = self.index.community_edges(project=self.project).filter("top")
        # A subsystem has no files left if they went and the analysis has not run since.
        for end in ("source", "target"):
            links = links.join(names.rename({"community": end}), on=["project", end], how="semi")
        return (
            links.filter(pl.col("source") != pl.col("target"))
            .select("project", "source", "target", "imports")
            .sort(-pl.col("imports"), "project", "source", "target")
        )

    @cached_property
    def _user_counts(self) -> pl.DataFrame:
        return self._ask(user_counts)

    @cached_property
    def _colors(self) -> dict[tuple[str | None, str], str]:
        """The colour of each community, by its project and name."""
        rows = self._ask(communities).select("project", "name", "color").iter_rows()
        return {(project, name): safe_color(color) for project, name, color in rows}

    def _colored(self, frame: pl.DataFrame) -> pl.DataFrame:
        colors = [self._colors.get(key) for key in frame.select("project", "community").iter_rows()]
        return frame.with_columns(color=pl.Series(colors, dtype=pl.String))

    def _with_summaries(self, frame: pl.DataFrame, kind: str, column: str) -> pl.DataFrame:
        """Add `summary`: that of the file or community in `column`, and who wrote it."""
        text = pl.col("summary")
        is_long = text.str.len_chars() > _LONGEST_SUMMARY
        shortened = pl.when(is_long).then(text.str.head(_LONGEST_SUMMARY) + "…").otherwise(text)
        found = self._ask(summaries, kind).select(
            "project",
            pl.col("subject").alias(column),
            summary=pl.format("{} ({})", shortened, "model"),
        )
        return frame.join(found, on=["project", column], how="left", maintain_order="left")
