"""Recording commits as git gives them, and forgetting those that HEAD no longer leads to."""

import re
import time
from collections.abc import Collection, Iterable, Iterator, Sequence

from sourcette.core.decoding import path_text
from sourcette.stages.history.identities import (
    Signature,
    signature_of,
    without_addresses,
    without_full_names,
)
from sourcette.stages.history.kinds import is_fix, looks_bulk
from sourcette.stages.history.log import LAST_SECOND, Diff, Header
from sourcette.store.run import Run
from sourcette.store.value_lists import AMONG, listed

_LONGEST_SUBJECT = 500


def iso_time(seconds: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(min(seconds, LAST_SECOND)))


def clocks_of(run: Run, shas: Collection[str]) -> dict[str, int]:
    """Return the place in time of each of these commits that is recorded."""
    sql = f"SELECT sha, clock FROM _revisions WHERE sha {AMONG} AND +id BETWEEN ? AND ?"
    return dict(run.db.execute(sql, (listed(shas), *run.project.ids)))


class Recorder:
    """Writes commits, and notes the paths and signatures whose derived rows are now stale."""

    def __init__(self, run: Run, *, pseudonyms: bool) -> None:
        self.stale_paths: set[int] = set()
        self.stale_signatures: set[int] = set()
        self.spellings: dict[str, str] = {}
        """Under git's spelling of a path, the disk's, where they differ."""
        self._run, self._db, self._pseudonyms = run, run.db, pseudonyms
        self._ids: Iterator[int] = iter(())
        self._clocks: dict[str, int] = {}
        self._paths: dict[bytes, int] = {}
        self._signatures: dict[tuple[str, str], int] = {}

    def add(self, headers: Sequence[Header], diffs: dict[str, Diff], *, keep_empty: bool) -> None:
        """Record commits, each after its parents. Their authors' names are filled in later."""
        revisions: list[tuple[object, ...]] = []
        commits, changes = [], []
        for header in headers:
            id, clock = self._new_id(), self._clock(header)
            diff = diffs.get(header.sha)
            if diff is None or not (diff.changes or keep_empty):
                revisions.append((id, header.sha, clock, None, False, False))
                continue
            is_bulk = looks_bulk(header.subject, diff.changes)
            signature = self._signature(header)
            revisions.append((id, header.sha, clock, signature, is_bulk, diff.incomplete))
            commits.append(self._commit_row(id, header, diff, is_bulk))
            for change in diff.changes:
                path = self._path(change.path)
                renamed_from = change.renamed_from and self._path(change.renamed_from)
                lines = change.added, change.deleted
                changes.append((id, path, renamed_from, path, change.status, *lines))
        self._db.executemany("INSERT INTO _revisions VALUES (?, ?, ?, ?, ?, ?, 0)", revisions)
        if commits:  # In one statement, because each makes the full-text index write itself out.
            rows = ", ".join(["(?, ?, ?, '', ?, ?, ?, ?, ?, ?, ?)"] * len(commits))
            self._db.execute(
                "INSERT INTO commits (id, project, sha, author, time, subject, is_fix, is_bulk,"
                f" files, added, deleted) VALUES {rows}",
                [value for row in commits for value in row],
            )
        # Two names that are not UTF-8 can be spelled alike.
        self._db.executemany("REPLACE INTO _changes VALUES (?, ?, ?, ?, ?, ?, ?)", changes)

    def remove(self, shas: Collection[str]) -> None:
        ids = [listed(self.ids_of(shas).values())]
        self.touch(f"revision {AMONG}", ids)
        sql = f"SELECT signature FROM _revisions WHERE id {AMONG} AND signature IS NOT NULL"
        self.stale_signatures.update(signature for (signature,) in self._db.execute(sql, ids))
        self._db.execute(f"DELETE FROM _changes WHERE revision {AMONG}", ids)
        self._db.execute(f"DELETE FROM commits WHERE id {AMONG}", ids)
        self._db.execute(f"DELETE FROM _revisions WHERE id {AMONG}", ids)

    def sign_again(self, headers: Sequence[Header]) -> None:
        """Give recorded commits the authors that a new mailmap or setting gives them."""
        self._db.execute("DELETE FROM _signatures WHERE id BETWEEN ? AND ?", self._run.project.ids)
        self._signatures.clear()
        sql = "SELECT sha, id FROM commits WHERE project = ?"
        ids = dict(self._db.execute(sql, (self._run.project.name,)))
        recorded = [header for header in headers if header.sha in ids]
        self._db.executemany(
            "UPDATE _revisions SET signature = ? WHERE id = ?",
            [(self._signature(header), ids[header.sha]) for header in recorded],
        )
        self._rewrite_subjects(
            (ids[header.sha], header.subject, header.name) for header in recorded
        )

    def forget_names(self) -> None:
        """Take the names out of what is recorded. This needs no repository."""
        ids = self._run.project.ids
        rows = self._db.execute(
            "SELECT c.id, subject, name FROM commits c JOIN _revisions r USING (id)"
            " JOIN _signatures s ON s.id = r.signature"
            " WHERE c.id BETWEEN ? AND ? AND name IS NOT NULL",
            ids,
        )
        self._rewrite_subjects(rows.fetchall())
        self._db.execute("UPDATE _signatures SET name = NULL WHERE id BETWEEN ? AND ?", ids)
        sql = "SELECT id FROM _signatures WHERE id BETWEEN ? AND ?"
        self.stale_signatures.update(id for (id,) in self._db.execute(sql, ids))

    def hide_mentions(self) -> bool:
        """Take every author's full name out of all subjects, and tell whether any had one."""
        ids = self._run.project.ids
        sql = "SELECT name_key FROM _signatures WHERE id BETWEEN ? AND ? AND NOT is_bot"
        keys = {key for (key,) in self._db.execute(sql, ids)}
        subjects = self._db.execute("SELECT id, subject FROM commits WHERE id BETWEEN ? AND ?", ids)
        changed = [
            (hidden, id)
            for id, subject in subjects
            if (hidden := without_full_names(subject, keys)) != subject
        ]
        self._set_subjects(changed)
        return bool(changed)

    def mark_ignored(self, shas: Collection[str], ignored: Collection[str]) -> None:
        """Record which of these commits are `ignored`, which makes them bulk whatever they look."""
        for sha, id in self.ids_of(shas).items():
            changed = self._db.execute(
                "UPDATE _revisions SET is_ignored = ?2 WHERE id = ?1 AND is_ignored <> ?2",
                (id, sha in ignored),
            )
            if changed.rowcount:
                self._db.execute(
                    "UPDATE commits SET is_bulk = (SELECT looks_bulk OR is_ignored"
                    " FROM _revisions WHERE id = ?1) WHERE id = ?1",
                    (id,),
                )
                self.touch("revision = ?", [id])

    def touch(self, condition: str, values: Sequence[object]) -> None:
        """Count the paths of the recorded changes that meet `condition` as stale."""
        sql = f"SELECT path, renamed_from, today FROM _changes WHERE {condition}"
        self.stale_paths.update(
            path for row in self._db.execute(sql, values) for path in row if path
        )

    def ids_of(self, shas: Collection[str]) -> dict[str, int]:
        sql = f"SELECT sha, id FROM _revisions WHERE sha {AMONG} AND +id BETWEEN ? AND ?"
        return dict(self._db.execute(sql, (listed(shas), *self._run.project.ids)))

    def _commit_row(self, id: int, header: Header, diff: Diff, is_bulk: bool) -> tuple[object, ...]:
        return (
            *(id, self._run.project.name, header.sha, iso_time(header.authored)),
            *(self._subject(header.subject, header.name), is_fix(header.subject), is_bulk),
            len(diff.changes),
            sum(change.added or 0 for change in diff.changes),
            sum(change.deleted or 0 for change in diff.changes),
        )

    def _subject(self, subject: str, author: str) -> str:
        subject = without_addresses(subject[: 2 * _LONGEST_SUBJECT])[:_LONGEST_SUBJECT]
        if self._pseudonyms and author and author in subject:
            return re.sub(rf"(?<!\w){re.escape(author)}(?!\w)", "[author]", subject)
        return subject

    def _rewrite_subjects(self, commits: Iterable[tuple[int, str, str]]) -> None:
        rows = [(self._subject(subject, author), id) for id, subject, author in commits]
        self._set_subjects(rows)

    def _set_subjects(self, rows: list[tuple[str, int]]) -> None:
        self._db.executemany(
            "UPDATE commits SET subject = ?1 WHERE id = ?2 AND subject <> ?1", rows
        )

    def _new_id(self) -> int:
        while (id := next(self._ids, None)) is None:
            self._ids = iter(self._run.new_ids(100))
        return id

    def _clock(self, header: Header) -> int:
        """Return a time that orders commits, parents first, whatever their dates claim."""
        after = [self.clock_of(parent) + 1 for parent in header.parents]
        self._clocks[header.sha] = max([header.committed, *after])
        return self._clocks[header.sha]

    def clock_of(self, sha: str) -> int:
        return self._clocks.get(sha) or clocks_of(self._run, [sha]).get(sha, 0)

    def _path(self, raw: bytes) -> int:
        if raw not in self._paths:
            path = path_text(raw)
            key = self._run.project.name, self.spellings.get(path, path)
            sql = "SELECT id FROM _paths WHERE project = ? AND path = ?"
            if (row := self._db.execute(sql, key).fetchone()) is None:
                row = (self._new_id(),)
                self._db.execute("INSERT INTO _paths VALUES (?, ?, ?, 0)", (*row, *key))
            self._paths[raw] = row[0]
            self.stale_paths.add(row[0])
        return self._paths[raw]

    def _signature(self, header: Header) -> int:
        written = header.name, header.address
        if written not in self._signatures:
            signature = signature_of(*written, pseudonyms=self._pseudonyms)
            self._signatures[written] = self._signature_id(signature)
            self.stale_signatures.add(self._signatures[written])
        return self._signatures[written]

    def _signature_id(self, signature: Signature) -> int:
        sql = "SELECT id FROM _signatures WHERE key = ? AND +id BETWEEN ? AND ?"
        if row := self._db.execute(sql, (signature.key, *self._run.project.ids)).fetchone():
            return int(row[0])
        id = self._new_id()
        self._db.execute(
            f"INSERT INTO _signatures (id, {', '.join(Signature._fields)})"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (id, *signature),
        )
        return id
