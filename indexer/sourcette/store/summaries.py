"""Keeping summaries by content.

A summary may have cost money, and is true only of the content that it was made from. So the
table `summaries` holds those of what is in the project now, and the others wait in
`_shelved_summaries` under the digest of their content. `reconcile`, which every sync calls,
moves summaries between the two. That is how they outlive a switch of branch or a rename.

A community's content is that of its most central files.
"""

import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import NamedTuple

from sourcette.core.kinds.secrets import secret_test
from sourcette.store.projects import Project
from sourcette.store.run import Run
from sourcette.store.writer import PURGE_KEY

EXTRACTED = "extracted"
"""The `model` of a summary that was made of its subject's own words."""
MAX_SHELVED = 100_000
"""For each project. It is enough for a branch that lacks all the files of a very large one."""
MAX_SHELVED_PER_SUBJECT = 8
_CENTRAL_FILES = 12
_RECONCILED = "summaries.reconciled"

_CURRENT_FILES = """
SELECT f.path, e.digest FROM files f LEFT JOIN _entries e USING (id)
WHERE id BETWEEN ? AND ? AND +f.kind = 'file' AND e.state IS NOT 'secret'
"""


@dataclass(frozen=True, slots=True)
class Summary:
    kind: str
    subject: str
    text: str
    model: str
    digest: bytes | None
    """Of what was summarised. An import without its source has none."""


class CommunityFiles(NamedTuple):
    id: int
    name: str
    paths: list[str]
    """The most central first."""
    digest: bytes

    @property
    def central(self) -> list[str]:
        return self.paths[:_CENTRAL_FILES]


def stored_summaries(db: sqlite3.Connection, project: Project) -> dict[tuple[str, str], Summary]:
    """Return the current summaries, by kind and subject."""
    sql = "SELECT kind, subject, semantic_summary, model, digest FROM summaries WHERE project = ?"
    return {row[:2]: Summary(*row) for row in db.execute(sql, (project.name,))}


def community_files(db: sqlite3.Connection, project: Project) -> Iterator[CommunityFiles]:
    """Yield the communities that have files: those of the top level first, and the largest."""
    for id, parent, name in db.execute(
        "SELECT id, parent, name FROM communities WHERE id BETWEEN ? AND ?"
        " ORDER BY parent IS NOT NULL, size DESC, name",
        project.ids,
    ).fetchall():
        members = db.execute(
            "SELECT f.path, e.digest FROM _placements p"
            " JOIN files f ON f.id = p.file LEFT JOIN _entries e ON e.id = f.id"
            " WHERE p.community = coalesce(:parent, :id)"
            " AND (:parent IS NULL OR subcommunity = :id)"
            " ORDER BY is_test, NOT EXISTS (SELECT 1 FROM nodes WHERE nodes.file = f.id),"
            " pagerank DESC, f.path",
            {"parent": parent, "id": id},
        ).fetchall()
        if members:
            digest = sha256(repr(sorted(members[:_CENTRAL_FILES])).encode()).digest()[:16]
            yield CommunityFiles(id, name, [path for path, _ in members], digest)


def save_summaries(db: sqlite3.Connection, project: Project, summaries: Sequence[Summary]) -> None:
    """Store new summaries. One whose file has changed while it was being written is shelved."""
    for summary in summaries:
        found = db.execute(
            "SELECT e.state, e.digest FROM files f LEFT JOIN _entries e USING (id)"
            " WHERE project = ? AND f.path = ?",
            (project.name, summary.subject),
        ).fetchone()
        if summary.kind == "file" and found and found[0] == "secret":
            continue
        if summary.kind == "community" or (found and found[1] == summary.digest):
            _make_current(db, project, summary)
        else:
            _shelve(db, project, summary)
    db.execute("DELETE FROM _state WHERE project = ? AND key = ?", (project.name, _RECONCILED))


def reconcile(run: Run) -> None:
    """Shelve the summaries of content that has gone, and restore those of what is back."""
    db, project = run.db, run.project
    state = repr((run.recall("revision"), run.recall("stage.analysis.runs"), run.settings.secrets))
    if run.recall(_RECONCILED) == state or not _has_summaries(db, project):
        return
    present = {("file", path): digest for path, digest in db.execute(_CURRENT_FILES, project.ids)}
    present |= {("community", found.name): found.digest for found in community_files(db, project)}
    with run.transaction():
        for key, summary in stored_summaries(db, project).items():
            if key in present and summary.digest in (None, present[key]):
                del present[key]
            else:
                sql = "DELETE FROM summaries WHERE project = ? AND kind = ? AND subject = ?"
                db.execute(sql, (project.name, *key))
                _shelve(db, project, summary)
        _drop_secrets(run)
        _restore(db, project, present)
        _trim_shelf(db, project)
        run.remember(_RECONCILED, state)


def _has_summaries(db: sqlite3.Connection, project: Project) -> bool:
    return any(
        db.execute(f"SELECT 1 FROM {table} WHERE project = ?", (project.name,)).fetchone()
        for table in ("summaries", "_shelved_summaries")
    )


def _make_current(db: sqlite3.Connection, project: Project, summary: Summary) -> None:
    db.execute(
        "REPLACE INTO summaries (project, kind, subject, semantic_summary, model, digest)"
        " VALUES (?, ?, ?, ?, ?, ?)",
        (project.name, summary.kind, summary.subject, summary.text, summary.model, summary.digest),
    )


def _shelve(db: sqlite3.Connection, project: Project, summary: Summary) -> None:
    if summary.digest is None:
        return  # There would be no telling that its content is back.
    db.execute(
        "REPLACE INTO _shelved_summaries (project, kind, subject, semantic_summary, model, digest)"
        " VALUES (?, ?, ?, ?, ?, ?)",
        (project.name, summary.kind, summary.subject, summary.text, summary.model, summary.digest),
    )


def _drop_secrets(run: Run) -> None:
    """Delete every shelved summary of a file whose name is a secret's, and all that may quote it.

    A secret has no digest, so its summary is on the shelf by now, as are those of the communities
    in which it was central.
    """
    db, name = run.db, run.project.name
    is_secret = secret_test(run.settings.secrets)
    sql = "SELECT DISTINCT subject FROM _shelved_summaries WHERE project = ? AND kind = 'file'"
    secrets = [path for (path,) in db.execute(sql, (name,)) if is_secret(path.rpartition("/")[2])]
    db.executemany(
        "DELETE FROM _shelved_summaries WHERE project = ? AND (subject = ? OR kind = 'community')",
        [(name, path) for path in secrets],
    )
    if secrets:
        run.remember(PURGE_KEY, True)


def _restore(
    db: sqlite3.Connection, project: Project, wanting: dict[tuple[str, str], bytes | None]
) -> None:
    """Give each subject in `wanting` the shelved summary of its content, if there is one."""
    restored = []
    for (kind, subject), digest in wanting.items():
        # A community can have the central files of its parent, so its name must match too.
        found = db.execute(
            "SELECT rowid, subject, semantic_summary, model FROM _shelved_summaries"
            " WHERE project = :project AND digest = :digest AND kind = :kind"
            " AND (kind = 'file' OR subject = :subject) ORDER BY subject != :subject, rowid DESC",
            {"project": project.name, "digest": digest, "kind": kind, "subject": subject},
        ).fetchone()
        if found:
            row, former_subject, text, model = found
            _make_current(db, project, Summary(kind, subject, text, model, digest))
            restored.append((row, former_subject, subject))
    for row, former_subject, subject in restored:
        db.execute("DELETE FROM _shelved_summaries WHERE rowid = ?", (row,))
        if subject != former_subject:
            # Its earlier versions follow a renamed file, and so go if it becomes a secret.
            db.execute(
                "UPDATE OR REPLACE _shelved_summaries SET subject = ?"
                " WHERE project = ? AND kind = 'file' AND subject = ?",
                (subject, project.name, former_subject),
            )


def _trim_shelf(db: sqlite3.Connection, project: Project) -> None:
    """Keep the newest, but let extracted summaries go first: they cost nothing to make again."""
    best_first = f"ORDER BY model = '{EXTRACTED}', rowid DESC"
    for group, most in (("kind, subject", MAX_SHELVED_PER_SUBJECT), ("project", MAX_SHELVED)):
        db.execute(
            "DELETE FROM _shelved_summaries WHERE rowid IN (SELECT row FROM"
            f" (SELECT rowid AS row, row_number() OVER (PARTITION BY {group} {best_first}) AS place"
            " FROM _shelved_summaries WHERE project = ?) WHERE place > ?)",
            (project.name, most),
        )
