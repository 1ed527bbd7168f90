"""Recording what a survey found. New and changed files are left `unread`."""

from collections.abc import Mapping
from operator import itemgetter

from sourcette.core.decoding import path_text
from sourcette.core.kinds.secrets import secret_test
from sourcette.stages.scan.secret_files import (
    apply_secrets,
    mark_as_secrets,
    note_renames_to_secrets,
)
from sourcette.stages.scan.survey import Changes, FoundEntry
from sourcette.stages.scan.tree import (
    NewRow,
    add_rows,
    new_row,
    parent_of,
    reclassify_folders,
    remove_entries,
    update_totals,
)
from sourcette.store.run import Run
from sourcette.store.writer import insert_many


def describe_new(changes: Changes) -> dict[bytes, NewRow]:
    """Return a row for each file and folder that has no id yet, in order of path."""
    return {
        path: new_row(
            path_text(path) or ".", path in changes.folders, found.stamp.size, _mtime_ms(found)
        )
        for path, found in sorted((changes.files | changes.folders).items(), key=itemgetter(0))
        if found.id is None
    }


def record_changes(run: Run, changes: Changes, new: Mapping[bytes, NewRow]) -> None:
    """Store the changes. `new` is what `describe_new` said of them."""
    db = run.db
    with run.transaction():
        is_secret = secret_test(run.settings.secrets)
        secrets = {path for path in changes.files if is_secret(path_text(path).rpartition("/")[2])}
        note_renames_to_secrets(run, changes, secrets)
        remove_entries(run, changes.removed)
        ids = dict(zip(new, add_rows(run, list(new.values())), strict=True))
        files = sorted((found.id or ids[path], found) for path, found in changes.files.items())
        rows = [_row(id, f, "secret" if f.path in secrets else "unread") for id, f in files]
        for path, found in changes.folders.items():
            rows.append(
                _row(found.id or ids[path], found, "directory", changes.listings[path].rules)
            )
        # A changed file keeps its digest and postings until reading shows that they are wrong.
        insert_many(
            db,
            "INSERT INTO _entries (id, path, state, size, mtime_ns, ctime_ns, hidden_depth, digest)"
            " VALUES {} ON CONFLICT (id) DO UPDATE SET"
            " state = excluded.state, size = excluded.size, mtime_ns = excluded.mtime_ns,"
            " ctime_ns = excluded.ctime_ns, hidden_depth = excluded.hidden_depth,"
            " digest = iif(excluded.state = 'directory', excluded.digest, digest)",
            sorted(rows),
        )
        db.executemany(
            "UPDATE files SET size = ?, mtime_ms = ? WHERE id = ?",
            [(found.stamp.size, _mtime_ms(found), id) for id, found in files if found.id],
        )
        _record_skips(run, changes, ids)
        apply_secrets(run, [id for id, found in files if found.path in secrets])
        touched = {parent_of(path_text(path)) for path in changes.files}
        update_totals(run, touched | {path_text(path) or "." for path in changes.folders})


def _row(
    id: int, found: FoundEntry, state: str, digest: bytes | None = None
) -> tuple[int, bytes, str, int, int, int, int, bytes | None]:
    """Return a row of `_entries`, less its segment."""
    size, mtime_ns, ctime_ns = found.stamp.size, found.stamp.mtime_ns, found.stamp.ctime_ns
    return id, found.path, state, size, mtime_ns, ctime_ns, found.hidden_depth, digest


def _mtime_ms(found: FoundEntry) -> int:
    return found.stamp.mtime_ns // 1_000_000


def reset(run: Run) -> None:
    """Have every file classified and read again. The rows stay, as later stages refer to them."""
    reclassify_folders(run)
    sql = "SELECT id FROM _entries WHERE id BETWEEN ? AND ? AND state = 'secret'"
    mark_as_secrets(run, [id for (id,) in run.db.execute(sql, run.project.ids).fetchall()])
    run.db.execute(
        "UPDATE _entries SET state = 'unread', digest = NULL, segment = NULL"
        " WHERE id BETWEEN ? AND ? AND state NOT IN ('directory', 'secret')",
        run.project.ids,
    )


def retry_unreadable(run: Run) -> None:
    """Have the files that could not be read tried again, though they have not changed."""
    run.db.execute(
        "UPDATE _entries SET state = 'unread' WHERE state = 'error' AND id IN"
        " (SELECT node FROM skipped WHERE node BETWEEN ? AND ? AND stage = 'files')",
        run.project.ids,
    )


def _record_skips(run: Run, changes: Changes, ids: dict[bytes, int]) -> None:
    for folder, listing in changes.listings.items():
        id = changes.folders[folder].id
        if id is not None:
            run.db.execute("DELETE FROM skipped WHERE node = ? AND stage = 'files'", (id,))
        for path, reason, detail in listing.skips:
            run.skip("files", id or ids[folder], path_text(path) or ".", reason, detail)
    run.db.execute(
        "UPDATE projects SET partial = EXISTS (SELECT 1 FROM skipped"
        " WHERE node BETWEEN ? AND ? AND reason LIKE 'max_%') WHERE id = ?",
        (*run.project.ids, run.project.id),
    )
