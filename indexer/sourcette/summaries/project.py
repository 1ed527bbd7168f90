"""One project's part in a run of `explain`: its subjects, and the summaries that they have."""

import sqlite3
from collections.abc import Sequence

from sourcette.core.decoding import decode
from sourcette.core.reporter import Reporter
from sourcette.store.connection import Reading
from sourcette.store.projects import Project
from sourcette.store.sources import Source, Sources
from sourcette.store.summaries import EXTRACTED, Summary, save_summaries, stored_summaries
from sourcette.store.writer import transaction, writing
from sourcette.summaries.comments import HEAD
from sourcette.summaries.extraction import extract_community, extract_file
from sourcette.summaries.subjects import Community, File, chosen_communities, chosen_files

_HEAD_BYTES = 4 * HEAD
"""A character of UTF-8 has up to four bytes."""


class ProjectSummaries:
    """The files and communities at or below `paths`. With `rebuild`, none counts as summarised."""

    def __init__(
        self,
        db: sqlite3.Connection,
        index: str,
        project: Project,
        paths: list[str],
        rebuild: bool,
        reporter: Reporter,
    ) -> None:
        self.index, self.project, self.paths = index, project, paths
        self._rebuild, self.reporter = rebuild, reporter
        self._stored = stored_summaries(db, project)
        self.files = chosen_files(db, project, paths)
        if not self.files:
            reporter.notice(f"{project.name}: no text file to summarise; secrets are never read")

    def communities(self) -> list[Community]:
        """Return the communities. They quote their files' summaries, so write those first."""
        with Reading(self.index) as db:
            return chosen_communities(db, self.project, self.paths)

    def source(self, sources: Sources, file: File) -> Source:
        """Return a file's text, unless it is other content than the summary would be kept for."""
        source = sources.read(self.project, file.path)
        if source.changed and source.content is not None:
            return Source(None, "it has changed since it was indexed; run `sourcette index`")
        return source

    def author(self, kind: str, subject: str, digest: bytes | None) -> str | None:
        """Return who wrote the stored summary, if it is of the subject as it is now."""
        stored = self._stored.get((kind, subject))
        if stored is None or self._rebuild:
            return None
        from_document = stored.digest is None and self.project.origin != "scan"
        return stored.model if from_document or stored.digest == digest else None

    def save(self, summaries: Sequence[Summary]) -> None:
        """Store summaries. The write lock is held only here, never while a model works."""
        changed = [new for new in summaries if new != self._stored.get((new.kind, new.subject))]
        if not changed:
            return

        def on_wait(holder: str) -> None:
            self.reporter.notice(f"{holder}; waiting")

        with writing(self.index, "explain", on_wait) as db, transaction(db):
            save_summaries(db, self.project, changed)
        self._stored |= {(summary.kind, summary.subject): summary for summary in changed}

    def extract(self) -> None:
        """Redo all that was extracted, which is quick, but keep what a model wrote if current."""
        summaries = []
        with Reading(self.index) as db:
            sources = Sources(db, self.index)
            for done, file in enumerate(self.files):
                self.reporter.progress("explain", done, len(self.files))
                author = self.author("file", file.path, file.digest)
                if author not in (None, EXTRACTED):
                    continue
                content = self.source(sources, file).content
                if content is None and author == EXTRACTED:
                    continue  # The stored one may have been made with the source.
                text = extract_file(db, file, decode((content or b"")[:_HEAD_BYTES]))
                summaries.append(Summary("file", file.path, text, EXTRACTED, file.digest))
        self.reporter.progress("explain", len(self.files), len(self.files))
        self.save(summaries)
        self.save(
            [
                Summary("community", found.name, extract_community(found), EXTRACTED, found.digest)
                for found in self.communities()
                if self.author("community", found.name, found.digest) in (None, EXTRACTED)
            ]
        )

    def rows(self) -> list[tuple[str, ...]]:
        """Return project, kind, subject, text and model for each summary of present content."""
        subjects: list[tuple[str, str, bytes | None]]
        subjects = [("community", found.name, found.digest) for found in self.communities()]
        subjects += sorted(("file", file.path, file.digest) for file in self.files)
        return [
            (self.project.name, kind, subject, stored.text, stored.model)
            for kind, subject, digest in subjects
            if (stored := self._stored.get((kind, subject))) and stored.digest in (None, digest)
        ]
