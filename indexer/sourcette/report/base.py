"""`Report`: a notebook's parameters, its opening findings and its tables."""

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import polars as pl
from markupsafe import Markup

from sourcette.core.languages import language_title
from sourcette.core.reporter import Collector
from sourcette.index import Index
from sourcette.report.parameters import passed_parameters
from sourcette.report.prose import Shown, code, note, plain, say, strong, with_commands
from sourcette.report.scope import Scope
from sourcette.report.tables import show_table
from sourcette.store.frames import query_frame
from sourcette.store.source_code import CODE


class Report:
    """One index, or one project of it, read without syncing and without secrets.

    What is not given here is taken from `sourcette report`; in Jupyter, the index is then
    `SOURCETTE_DB` or the nearest `index.db`. Displaying a report shows what it covers, how old
    the index is, and its findings.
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
        self.index = Index(path or passed.index, auto_sync=False, search_secrets=False)
        self.project = project or (None if path else passed.project)
        given = [patterns] if isinstance(patterns, str) else patterns
        self.patterns = list(dict.fromkeys(given or passed.patterns))
        self.against = against or passed.against
        self.index._reporter = self._collector = Collector()
        self._scope = Scope(self.index, self.project)
        # Found now, because IPython would show an error during display and then carry on.
        self._findings = self._open()

    @cached_property
    def files(self) -> pl.DataFrame:
        """project, path, folder, language, role, lines, bytes, community, color, pagerank.

        `role` is `code`, `test`, `generated`, `vendored`, or `other` for data and prose.
        """
        files = self._query(
            "SELECT project, path, directory, language, CASE WHEN is_vendored THEN 'vendored'"
            " WHEN is_generated THEN 'generated' WHEN is_test THEN 'test' END,"
            " coalesce(lines, 0), size, community, pagerank"
            " FROM files WHERE id BETWEEN :first AND :last AND +kind = 'file'",
            project=str, path=str, folder=str, language=str, role=str,
            lines=int, bytes=int, community=str, pagerank=float,
        )  # fmt: skip
        language = pl.col("language")
        titles = {name: language_title(name) for name in files["language"].drop_nulls().unique()}
        role = pl.when(language.is_in(sorted(CODE))).then(pl.col("role").fill_null("code"))
        files = files.with_columns(language.replace(titles), role=role.otherwise(pl.lit("other")))
        return self._colored(files).sort("project", "path")

    @cached_property
    def imports(self) -> pl.DataFrame:
        """Imports inside a project: project, source, target, line, and each end's community."""
        imports = self._query(
            "SELECT i.project, source, target, line, s.community, t.community FROM imports i"
            " JOIN files s ON s.id = source_id JOIN files t ON t.id = target_id"
            " WHERE source_id BETWEEN :first AND :last AND NOT external",
            project=str, source=str, target=str, line=int,
            source_community=str, target_community=str,
        )  # fmt: skip
        return imports.sort("project", "source", "target")

    @cached_property
    def subsystems(self) -> pl.DataFrame:
        """Top-level communities: project, community, files, lines, central_file, summary, color.

        `lines` leaves data and prose out.
        """
        is_code = pl.col("role") != "other"
        order = [pl.col("role") != "code", -pl.col("pagerank").fill_null(0), -pl.col("lines")]
        groups = (
            self.files.drop_nulls("community")
            .group_by("project", "community", "color")
            .agg(
                files=pl.len().cast(int),
                lines=pl.col("lines").filter(is_code).sum(),
                central_file=pl.col("path").sort_by(*order, "path").first(),
            )
        )
        summaries = self._summaries("community").rename({"subject": "community"})
        return groups.join(summaries, on=["project", "community"], how="left").sort(
            "lines", "files", "project", "community", descending=[True, True, False, False]
        )

    @property
    def findings(self) -> list[str]:
        """The opening sentences, as plain text."""
        return [plain(sentence) for sentence in self._findings]

    def lacks(self, *needs: str) -> str:
        """Return a line on the first of `needs` that the index has none of, or else "".

        They are `files`, `source`, `imports`, `manifests`, `communities`, `history` and
        `embeddings`.
        """
        return self._scope.lacks(*needs)

    def table(
        self, frame: pl.DataFrame, rows: int = 10, *, by: str | None = None, empty: str = "None."
    ) -> Shown:
        """Show a frame's first `rows` and fold the rest away, or else the line `empty`.

        Communities get their colours, and files that have changed since are marked. With
        `by`, each value of that column gets a table of its own.
        """
        if frame.is_empty():
            return note(empty)
        if by is not None:
            groups = frame.partition_by(by, as_dict=True, include_key=False).items()
            shown = [(code(str(value)), self.table(part, rows).html) for (value,), part in groups]
            html = Markup().join(say("<h3>{}</h3>{}", *each) for each in shown)
            return Shown(html, str(frame))
        colors = {(project, name): color for project, name, color in self._colors.iter_rows()}
        names = self._scope.names

        def owner(row: Mapping[str, Any]) -> str | None:
            return row.get("project") or (names[0] if len(names) == 1 else None)

        return show_table(
            frame,
            rows,
            len(names) != 1 or frame.columns == ["project"],
            lambda row, name: colors.get((owner(row), name)),
            lambda row, path: (owner(row), path) in self._scope.changed,
        )

    def _repr_html_(self) -> str:
        items = Markup().join(say("<li>{}</li>", sentence) for sentence in self._findings)
        notices = dict.fromkeys([*self._scope.notices(), *self._collector.notices])
        parts = [
            say('<p class="scope">{}</p>', self._scope.description()),
            *(say('<p class="notice">{}</p>', with_commands(notice)) for notice in notices),
            say('<ul class="findings">{}</ul>', items) if items else Markup(),
        ]
        return Shown(Markup().join(parts), "")._repr_html_()

    def __repr__(self) -> str:
        return "\n".join([plain(self._scope.description()), *self.findings])

    def _open(self) -> list[Markup]:
        lack = self.lacks("files")
        return [say("{}", lack)] if lack else list(self._find())

    def _find(self) -> Iterator[Markup]:
        """Yield what this report has found in an index that has files."""
        yield from ()

    def _query(self, sql: str, /, **columns: type) -> pl.DataFrame:
        """Run SQL in which `:first` and `:last` bound the ids, and `:project` may be null."""
        first, last = self._scope.ids
        with self.index._reading() as db:
            values = {"first": first, "last": last, "project": self.project}
            return query_frame(db, sql, values, columns)

    @cached_property
    def _colors(self) -> pl.DataFrame:
        sql = "SELECT project, name, color FROM communities WHERE id BETWEEN :first AND :last"
        return self._query(sql, project=str, community=str, color=str).filter(
            pl.col("color").str.contains("^#[0-9a-fA-F]{6}$")
        )

    def _colored(self, frame: pl.DataFrame) -> pl.DataFrame:
        return frame.join(
            self._colors, on=["project", "community"], how="left", maintain_order="left"
        )

    def _summaries(self, kind: str) -> pl.DataFrame:
        summaries = self._query(
            "SELECT project, kind, subject, substr(semantic_summary, 1, 400)"
            " || iif(length(semantic_summary) > 400, '…', '') || ' (' || model || ')'"
            " FROM summaries WHERE project = coalesce(:project, project)",
            project=str, kind=str, subject=str, summary=str,
        )  # fmt: skip
        return summaries.filter(pl.col("kind") == kind).drop("kind")

    def _path(self, row: Mapping[str, Any], column: str = "path") -> Markup:
        """Name a row's file or package in a sentence, with its project if there are several."""
        return self._placed(code(row[column]), row)

    def _group(self, row: Mapping[str, Any], column: str = "community") -> Markup:
        return self._placed(strong(row[column]), row)

    def _placed(self, name: Markup, row: Mapping[str, Any]) -> Markup:
        return name if len(self._scope.names) == 1 else say("{} in {}", name, row["project"])
