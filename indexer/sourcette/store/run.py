"""What a stage is, and what it works with while one project is being synced.

A stage is a package. Its `__init__.py` declares, without importing anything slow:

- `VERSION`: raised whenever the same input would now give another result.
- `INPUTS`: the earlier stages whose results it reads.
- `REQUIRES`, if there are any among those without which it cannot run at all.
- `RESUMABLE = True`, if starting again takes so long that each step of it should be committed.
- `TRIGGERS`, if runs of some kinds, such as `schedule`, call it even when nothing has changed.
- `IRREPLACEABLE`, the tables that it may be unable to fill again. A rebuild that includes the
  stage leaves their rows for `update` to replace, once it has the new ones.
- `basis(project, settings) -> str`, if the whole result depends on anything else, such as a
  setting or the table of languages. It reads neither the project's folder nor the index.
- `position(project, settings) -> str`, if it follows something outside the index that moves
  on, such as git's HEAD.

Its `stage.py` does the work:

- `update(run)` brings the stored result up to date, with the least work that it can. It writes
  inside `run.transaction()`, leaving the index usable at each commit. If it cannot finish, it
  calls `run.leave_unfinished()`.
- `reset(run)` deletes all that the stage has stored for the project.

Only the runner, `sync/stages.py`, decides when these are called. It calls `update` if an input
has run since, the position has moved or the last update did not finish. It first calls `reset`
if the version or the basis differs, and then also forgets the stage's seen files, its rows in
`skipped`, and all that it has remembered under a key that starts with its name and a dot.
"""

import os
import sqlite3
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from threading import Event
from typing import Any, NamedTuple

from sourcette.core.errors import Cancelled, SourcetteError
from sourcette.core.reporter import Reporter
from sourcette.core.settings import STAGES, Settings
from sourcette.store.membership import project_rows
from sourcette.store.projects import Project, recall
from sourcette.store.writer import transaction


class SourceFile(NamedTuple):
    """A text file whose content a stage may read and store."""

    id: int
    path: str
    language: str | None
    size: int
    digest: bytes
    location: bytes
    """Where `store.sources.read_source` finds it."""


@dataclass(frozen=True)
class Run:
    db: sqlite3.Connection
    project: Project
    settings: Settings
    reporter: Reporter = field(default_factory=Reporter)
    stop: Event = field(default_factory=Event)
    trigger: str = "manual"
    unfinished: Event = field(default_factory=Event)
    postponed: Event = field(default_factory=Event)

    def leave_unfinished(self) -> None:
        """Have the running stage count as behind, so that the next sync calls it again."""
        self.unfinished.set()

    def postpone(self) -> None:
        """Have the next sync that is not a query's call the running stage again.

        This is for work that no query should wait for, such as another try at a download.
        """
        self.postponed.set()

    def clear(self, *tables: str) -> None:
        """Delete the project's rows from these tables."""
        conditions = project_rows(self.project)
        for table in tables:
            condition, values = conditions[table]
            self.db.execute(f'DELETE FROM "{table}" WHERE {condition}', values)

    def transaction(self) -> AbstractContextManager[None]:
        return transaction(self.db)

    def progress(self, task: str, done: int, total: int | None) -> None:
        """Report progress, and stop here if the run has been cancelled."""
        if self.stop.is_set():
            raise Cancelled
        self.reporter.progress(task, done, total)

    def recall(self, key: str, default: Any = None) -> Any:
        """Return a number, text or bytes kept by `remember`. Counters that stages share:

        `revision` rises when any file comes, goes or changes; `paths_revision` when one comes
        or goes; `edges_revision` when the code graph's edges change.
        """
        return recall(self.db, self.project, key, default)

    def remember(self, key: str, value: int | float | str | bytes | None) -> None:
        self.db.execute("REPLACE INTO _state VALUES (?, ?, ?)", (self.project.name, key, value))

    def bump(self, counter: str) -> None:
        self.remember(counter, self.recall(counter, 0) + 1)

    def new_ids(self, count: int) -> range:
        """Reserve ids for nodes or any other rows. None is used twice before a rebuild."""
        first, last = self.project.ids
        start = self.recall("next_id", first + 1)
        if start + count > last:
            raise SourcetteError(f"{self.project.name} is out of ids; run with --rebuild")
        self.remember("next_id", start + count)
        return range(start, start + count)

    def pending(self, stage: str) -> list[SourceFile]:
        """Return the text files whose present content `stage` has not marked as seen."""
        root = os.fsencode(self.project.root or "") + b"/"
        rows = self.db.execute(
            "SELECT id, f.path, language, e.size, e.digest, e.path"
            " FROM _entries e CROSS JOIN files f USING (id)"
            " WHERE id BETWEEN ? AND ? AND state = 'text'"
            " AND e.digest IS NOT (SELECT digest FROM _seen WHERE stage = ? AND file = e.id)"
            " ORDER BY f.path",
            (*self.project.ids, stage),
        )
        return [SourceFile._make((*row[:5], root + row[5])) for row in rows]

    def departed(self, stage: str) -> list[int]:
        """Return the files that `stage` has seen and that are gone, or no longer text."""
        rows = self.db.execute(
            "SELECT file FROM _seen WHERE stage = ? AND file BETWEEN ? AND ? AND NOT EXISTS"
            " (SELECT 1 FROM _entries WHERE id = file AND state IN ('text', 'unread'))",
            (stage, *self.project.ids),
        )
        return [file for (file,) in rows]

    def mark_seen(self, stage: str, files: Iterable[SourceFile]) -> None:
        """Record the content that `stage` has read.

        Give each file with the digest that `read_source` returned for it, or `b""` if it could
        not be read. If that is not the content that the files stage saw, it stays pending.
        """
        rows = [(file.id, stage, file.digest) for file in files]
        self.db.executemany("REPLACE INTO _seen VALUES (?, ?, ?)", rows)
        sql = "SELECT 1 FROM _entries WHERE id = ? AND digest IS NOT ?"
        if any(self.db.execute(sql, (id, digest)).fetchone() for id, _, digest in rows):
            self.leave_unfinished()

    def unsee(self, stage: str, files: Iterable[int]) -> None:
        """Forget that `stage` has seen or skipped these files."""
        rows = [(stage, file) for file in files]
        self.db.executemany("DELETE FROM _seen WHERE stage = ? AND file = ?", rows)
        self.db.executemany("DELETE FROM skipped WHERE stage = ? AND node = ?", rows)

    def show_again(self, file: int) -> None:
        """Make a file pending for every stage, as when it turns out to be in another language."""
        sql = f"UPDATE _seen SET digest = NULL WHERE stage IN {STAGES} AND file = ?"
        self.db.execute(sql, (file,))

    def unsee_all(self, stage: str) -> None:
        values = (stage, *self.project.ids)
        self.db.execute("DELETE FROM _seen WHERE stage = ? AND file BETWEEN ? AND ?", values)
        self.db.execute("DELETE FROM skipped WHERE stage = ? AND node BETWEEN ? AND ?", values)

    def skip(
        self, stage: str, node: int, path: str, reason: str, detail: str | None = None
    ) -> None:
        """Record that `stage` left a file out. The row goes when the file changes or goes."""
        row = (self.project.name, path, stage, reason, detail, node)
        self.db.execute("INSERT INTO skipped VALUES (?, ?, ?, ?, ?, ?)", row)
