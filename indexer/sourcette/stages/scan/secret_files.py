"""Marking the files whose names are those of secrets, and noticing one that was stored before.

Such a file is *exposed*: other stages hold parts of it. This module drops its stored source and
its postings, and leaves the note `EXPOSED` for the sync, which sees to the rest.
"""

import json
from collections.abc import Collection

from sourcette.core.kinds.secrets import secret_test
from sourcette.stages.scan.classifying import classify_path
from sourcette.stages.scan.survey import Changes
from sourcette.stages.scan.tree import record_classifications
from sourcette.store.projects import SECRETS_KEY
from sourcette.store.run import Run

EXPOSED = "secrets.exposed"


def note_renames_to_secrets(run: Run, changes: Changes, secrets: Collection[bytes]) -> None:
    """Notice a stored file that is now at one of these paths. Renaming keeps size and time."""
    if not secrets or not changes.removed:
        return
    removed = run.db.execute(
        "SELECT size, mtime_ns FROM _entries"
        " WHERE id IN (SELECT value FROM json_each(?)) AND state IN ('text', 'unread')",
        (json.dumps(list(changes.removed)),),
    )
    stamps = [changes.files[path].stamp for path in secrets]
    if not {(stamp.size, stamp.mtime_ns) for stamp in stamps}.isdisjoint(removed):
        _note_exposure(run)


def apply_secrets(run: Run, changed_secrets: Collection[int]) -> None:
    """Mark the secrets among the changed files; after a change of the setting, among all."""
    secrets, setting = set(changed_secrets), repr(run.settings.secrets)
    if run.recall(SECRETS_KEY, setting) != setting:
        secrets |= _apply_new_setting(run)
    run.remember(SECRETS_KEY, setting)
    mark_as_secrets(run, secrets)


def mark_as_secrets(run: Run, files: Collection[int]) -> None:
    db = run.db
    for id in files:
        sql = "SELECT f.path, digest FROM files f JOIN _entries USING (id) WHERE id = ?"
        path, digest = db.execute(sql, (id,)).fetchone()
        if digest is not None:
            _note_exposure(run)
        db.execute("UPDATE _entries SET state = 'secret', digest = NULL WHERE id = ?", (id,))
        db.execute("DELETE FROM _sources WHERE file = ?", (id,))
        db.execute("DELETE FROM skipped WHERE node = ?", (id,))
        sql = "UPDATE files SET lines = NULL, code_lines = NULL, comment_lines = NULL WHERE id = ?"
        db.execute(sql, (id,))
        record_classifications(run, {id: classify_path(path)})
        run.skip("text", id, path, "secret", "its content is never stored")


def _apply_new_setting(run: Run) -> set[int]:
    """Have the files that are secrets no more read, and return those that have become one."""
    is_secret = secret_test(run.settings.secrets)
    files = run.db.execute(
        "SELECT id, name, state = 'secret' FROM files JOIN _entries USING (id)"
        " WHERE id BETWEEN ? AND ? AND +kind = 'file'",
        run.project.ids,
    ).fetchall()
    released = [(id,) for id, name, was_secret in files if was_secret and not is_secret(name)]
    run.db.executemany("UPDATE _entries SET state = 'unread' WHERE id = ?", released)
    return {id for id, name, was_secret in files if is_secret(name) and not was_secret}


def _note_exposure(run: Run) -> None:
    if not run.recall(EXPOSED):
        run.remember(EXPOSED, True)
        # A segment cannot forget one file, and older ones may hold its earlier versions.
        run.clear("_segments", "_pages")
        sql = "UPDATE _entries SET segment = NULL WHERE id BETWEEN ? AND ?"
        run.db.execute(sql, run.project.ids)
    run.bump("revision")
