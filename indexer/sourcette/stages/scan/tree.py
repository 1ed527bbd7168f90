"""Writing a project's tree into `files`, `nodes` and `edges`."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from sourcette.core.kinds.languages import extension_of
from sourcette.core.kinds.roles import folder_flags
from sourcette.stages.scan.classifying import Classification, classify_path
from sourcette.store.run import Run
from sourcette.store.value_lists import AMONG, listed
from sourcette.store.writer import insert_many

_CLASSIFIED = ", ".join(Classification._fields)


def parent_of(path: str) -> str:
    """Return the folder that holds `path`: "." at the top, and "" for the root itself."""
    return "" if path == "." else path.rpartition("/")[0] or "."


class NewRow(NamedTuple):
    """A row of `files` that has yet to be stored. A directory has no language, type or role."""

    own: tuple[str, str, str, str, str, str, int, float]
    """Its path, kind, name, directory, top directory, extension, size and mtime."""
    classified: Classification | tuple[None, None, None, bool, bool, bool]


def new_row(path: str, is_folder: bool, size: int, mtime_ms: float) -> NewRow:
    """Describe a file or directory, as far as its path tells."""
    folder, _, name = path.rpartition("/")
    top = path.partition("/")[0] if folder or is_folder else "."
    if is_folder:
        is_test, is_vendored = folder_flags(path)
        own = path, "directory", name, parent_of(path), top, "", 0, 0
        return NewRow(own, (None, None, None, is_test, False, is_vendored))
    extension = extension_of(name)
    return NewRow(
        (path, "file", name, folder or ".", top, extension, size, mtime_ms), classify_path(path)
    )


def add_entries(run: Run, entries: Sequence[tuple[str, bool, int, float]]) -> range:
    """Add files and directories, each given as path, is-directory, size and mtime in ms.

    A parent is stored already or among them; the root is ".". Returns their ids, in order.
    """
    return add_rows(run, [new_row(*entry) for entry in entries])


def add_rows(run: Run, rows: Sequence[NewRow]) -> range:
    """Add what `new_row` has described, and return the ids in order."""
    db, project = run.db, run.project.name
    ids = run.new_ids(len(rows))
    if not rows:
        return ids
    insert_many(
        db,
        "INSERT INTO files (id, project, path, kind, name, directory, top_directory, extension,"
        f" size, mtime_ms, {_CLASSIFIED}) VALUES {{}}",
        ((id, project, *row.own, *row.classified) for id, row in zip(ids, rows, strict=True)),
    )
    added = (ids[0], ids[-1])
    db.execute(
        "INSERT INTO nodes (id, project, kind, name, qualified_name, path)"
        " SELECT id, project, kind, name, path, path FROM files WHERE id BETWEEN ? AND ?",
        added,
    )
    db.execute(
        "INSERT INTO _edges (source, target, kind) SELECT parent.id, child.id, 'contains'"
        " FROM files child CROSS JOIN files parent"
        " ON parent.project = child.project AND parent.path = child.directory"
        " WHERE child.id BETWEEN ? AND ?",
        added,
    )
    run.bump("paths_revision")
    run.bump("revision")
    return ids


def reclassify_folders(run: Run) -> None:
    """Tell each directory's flags from its path again, by today's rules."""
    sql = "SELECT id, path FROM files WHERE id BETWEEN ? AND ? AND +kind = 'directory'"
    rows = [(*folder_flags(path), id) for id, path in run.db.execute(sql, run.project.ids)]
    run.db.executemany("UPDATE files SET is_test = ?, is_vendored = ? WHERE id = ?", rows)


def record_classifications(run: Run, files: Mapping[int, Classification]) -> None:
    """Store what these files are. One that turns out otherwise is news to every stage."""
    # As one value: each row of a result would wait for the reading threads to yield.
    sql = f"SELECT json_group_array(json_array(id, {_CLASSIFIED})) FROM files WHERE id {AMONG}"
    (stored,) = run.db.execute(sql, (listed(files),)).fetchone()
    changed = [id for id, *before in json.loads(stored) if tuple(before) != files[id]]
    run.db.executemany(
        f"UPDATE files SET ({_CLASSIFIED}) = (?, ?, ?, ?, ?, ?) WHERE id = ?",
        [(*files[id], id) for id in changed],
    )
    for id in changed:
        run.show_again(id)
    if changed:
        run.bump("paths_revision")
        run.bump("revision")


def remove_entries(run: Run, ids: Collection[int]) -> None:
    """Remove files and directories, with all that the public tables hold about them."""
    if not ids:
        return
    db, gone, project = run.db, listed(ids), run.project.name
    paths = f"SELECT path FROM files WHERE id {AMONG}"
    db.execute(f"DELETE FROM embeddings WHERE project = ? AND path IN ({paths})", (project, gone))
    definitions = [id for (id,) in db.execute(f"SELECT id FROM nodes WHERE file {AMONG}", (gone,))]
    nodes = listed([*ids, *definitions])
    for table, column, values in (
        ("_edges", "source", nodes),
        ("_edges", "target", nodes),
        ("nodes", "id", nodes),
        ("_imports", "source_id", gone),
        ("_imports", "target_id", gone),
        ("_import_groups", "file", gone),
        ("skipped", "node", gone),
        ("_placements", "file", gone),
        ("_sources", "file", gone),
        ("_entries", "id", gone),
        ("files", "id", gone),
    ):
        db.execute(f"DELETE FROM {table} WHERE {column} {AMONG}", (values,))
    for counter in ("revision", "paths_revision", "edges_revision"):
        run.bump(counter)


def update_totals(run: Run, folders: Iterable[str]) -> None:
    """Recount these folders and all above them."""
    stale: set[str] = set()
    for folder in folders:
        while folder and folder not in stale:
            stale.add(folder)
            folder = parent_of(folder)
    deepest_first = sorted(stale, key=lambda path: (path == ".", -path.count("/")))
    run.db.executemany(
        "UPDATE files SET (size, file_count, total_size, total_files) = ("
        " SELECT coalesce(sum(size * (kind = 'file')), 0), coalesce(sum(kind = 'file'), 0),"
        "  coalesce(sum(coalesce(total_size, size)), 0), coalesce(sum(coalesce(total_files, 1)), 0)"
        " FROM files WHERE project = :project AND directory = :path"
        ") WHERE project = :project AND path = :path AND kind = 'directory'",
        [{"project": run.project.name, "path": path} for path in deepest_first],
    )
