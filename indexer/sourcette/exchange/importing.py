"""Making projects from other tools' files, each in one transaction.

A project's name is the one given, else the registry's alias, else that of the root that the
document's paths share, else that of the file or its folder. With a root to attach, files that the
document names and the folder lacks are skipped, and later syncs refresh only files and text.
"""

import os
import sqlite3
import time
from dataclasses import dataclass
from hashlib import sha256

from sourcette.core.decoding import printable
from sourcette.core.errors import SourcetteError
from sourcette.core.reporter import Reporter
from sourcette.core.settings import load_settings
from sourcette.exchange.detection import Registry, read_file
from sourcette.exchange.document import Document
from sourcette.exchange.loading import load
from sourcette.stages.graph.links import link_projects
from sourcette.store.attachments import Attachments
from sourcette.store.membership import KEPT_BY_REBUILD, add_project, empty_project
from sourcette.store.projects import Project, list_projects, recall
from sourcette.store.run import Run
from sourcette.store.summaries import reconcile
from sourcette.store.writer import now, transaction, writing
from sourcette.sync.options import SyncOptions, SyncSummary
from sourcette.sync.project import record_run, sync_project
from sourcette.sync.stages import record_stage, update_stage

TRIGGER = "import"
_GENERIC_STEMS = ("graph", "file-index", "index", "export")
_ORIGIN_KEY = "import.origin"


@dataclass(frozen=True)
class _Importer:
    index: str
    root: str | None
    reporter: Reporter

    def add_documents(
        self, documents: list[Document], place: str, name: str | None, replaces: bool
    ) -> list[SyncSummary]:
        if not any(document.entries for document in documents):
            raise SourcetteError(f"{place} holds no files, so there is nothing to import")
        if len(documents) > 1 and (replaces or self.root):
            raise SourcetteError(f"{place} holds several repositories; leave out --name and --root")
        names: list[str] = []
        for document in documents:
            title = printable(document.name or _name_from_path(place))
            if name and len(documents) == 1:
                title = name
            names.append(f"{title}-{len(names) + 1}" if title in names else title)
        with writing(self.index, "an import") as db:
            with transaction(db):
                summaries = [
                    self._add(db, document, title, place, replaces)
                    for document, title in zip(documents, names, strict=True)
                ]
                if self.root:
                    Attachments(self.index).attach(self.root)
            return summaries

    def _add(
        self, db: sqlite3.Connection, document: Document, name: str, place: str, replaces: bool
    ) -> SyncSummary:
        started, started_at = time.monotonic(), now()
        # A digest, because an index may travel and need not say where things lay here.
        origin = sha256(os.fsencode(os.path.realpath(place))).digest()
        project = self._add_project(db, name, document.format, origin, replaces)
        run = Run(db, project, load_settings(self.root), self.reporter)
        run.remember(_ORIGIN_KEY, origin)
        if self.root:
            # Remembered, so that a refresh keeps the document's graph and vectors.
            options = SyncOptions(False, ("text",), TRIGGER, {"skip": ("graph", "embeddings")})
            if error := sync_project(db, self.index, project, options, self.reporter).error:
                raise SourcetteError(error)
            db.execute("DELETE FROM sync_runs WHERE id = (SELECT max(id) FROM sync_runs)")
        load(run, document)
        link_projects(db)
        stage_ms = {TRIGGER: _milliseconds_since(started)}
        for stage in ("files", "text", "graph") if self.root else ("files", "graph"):
            record_stage(run, stage)
        for stage in ("analysis", "ranking"):
            begun = time.monotonic()
            update_stage(run, stage)
            stage_ms[stage] = _milliseconds_since(begun)
        reconcile(run)
        sql = "SELECT total_files FROM files WHERE project = ? AND path = '.'"
        (files,) = db.execute(sql, (name,)).fetchone()
        summary = SyncSummary(
            name,
            TRIGGER,
            started_at,
            duration_ms=_milliseconds_since(started),
            total_files=files,
            indexed_files=files,
            stage_ms=stage_ms,
        )
        record_run(db, summary)
        return summary

    def _add_project(
        self, db: sqlite3.Connection, name: str, format: str, origin: bytes, replaces: bool
    ) -> Project:
        """Add the project. It replaces an import of the same file, or one that the user names."""
        id = None
        for project in list_projects(db):
            if project.name == name:
                same = replaces or recall(db, project, _ORIGIN_KEY) == origin
                if project.origin == "scan" or not same:
                    raise SourcetteError(
                        f"this index has a project called {name!r}; choose another name with "
                        f"--name, or first run `sourcette forget {name}`"
                    )
                self.reporter.notice(f"replacing the earlier import of {name}")
                empty_project(db, project, keep=KEPT_BY_REBUILD)
                db.execute("DELETE FROM projects WHERE id = ?", (project.id,))
                id = project.id
            elif self.root and project.root == self.root:
                raise SourcetteError(
                    f"{self.root} is the folder of {project.name!r} in this index; "
                    "leave out --root, or import into another file with --db"
                )
        return add_project(db, name, self.root, format, id)


def import_file(
    index: str, place: str, name: str | None, root: str | None, reporter: Reporter
) -> list[SyncSummary]:
    """Import the file at `place`. Of a registry's repositories, one that fails has an `error`."""
    if root is not None and not os.path.isdir(root):
        raise SourcetteError(f"{root} is not a folder; give --root the project's source")
    importer = _Importer(index, root and os.path.realpath(root), reporter)
    found = read_file(place, importer.root)
    if not isinstance(found, Registry):
        return importer.add_documents(found, place, name, replaces=name is not None)
    if len(found.databases) > 1 and (name or root):
        raise SourcetteError(f"{place} lists several repositories; leave out --name and --root")
    summaries = []
    for database, alias in found.databases:
        try:
            documents = read_file(database, importer.root)
            if isinstance(documents, Registry):
                raise SourcetteError(f"{database} is a registry, not a database")
            summaries += importer.add_documents(
                documents, database, name or alias, name is not None
            )
        except SourcetteError as error:
            title = printable(alias or _name_from_path(database))
            summaries.append(SyncSummary(title, TRIGGER, now(), error=str(error)))
    return summaries


def _name_from_path(place: str) -> str:
    """Return a name from a file's own, or if that says nothing from the folder that it is in."""
    folder, name = os.path.split(os.path.abspath(place))
    if (stem := name.partition(".")[0]) and stem.lower() not in _GENERIC_STEMS:
        return stem
    visible = [part for part in folder.split(os.sep) if part and not part.startswith(".")]
    return visible[-1] if visible else "imported"


def _milliseconds_since(started: float) -> int:
    return round((time.monotonic() - started) * 1000)
