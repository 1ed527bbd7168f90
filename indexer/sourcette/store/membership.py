"""Adding, emptying and dropping whole projects.

None of this has code for a particular table. Every table of ours either names each row's project
or starts with an id from the project's own range, and `project_rows` works out which.
"""

import os
import sqlite3
from collections.abc import Collection

from sourcette.core.decoding import path_text, printable
from sourcette.core.errors import SourcetteError
from sourcette.core.settings import STAGES
from sourcette.store.projects import SECRETS_KEY, Project, stored_root
from sourcette.store.schema.catalog import own_tables

KEPT_BY_REBUILD = ("sync_runs", "summaries", "_shelved_summaries", "snapshots", "_pseudonymous")
_INDEXED_IDS = {"_imports": "source_id", "skipped": "node", "_seen": f"stage IN {STAGES} AND file"}
"""Where another column than the first finds a project's rows without a scan of the table."""


def name_of_folder(folder: str) -> str:
    """Return what a project is called if its user does not say."""
    return printable(path_text(os.fsencode(os.path.basename(folder)))) or "root"


def check_name(name: str) -> None:
    if not name.strip() or not name.isprintable():
        raise SourcetteError(f"{name!r} cannot name a project; choose printable text with --name")


def add_project(
    db: sqlite3.Connection, name: str, root: str | None, origin: str = "scan", id: int | None = None
) -> Project:
    check_name(name)
    cursor = db.execute(
        "INSERT INTO projects (id, name, root, origin) VALUES (?, ?, ?, ?)",
        (id, name, stored_root(root), origin),
    )
    assert cursor.lastrowid is not None
    return Project(cursor.lastrowid, name, root, False, origin)


def project_rows(project: Project) -> dict[str, tuple[str, tuple[object, ...]]]:
    """Return, for each table but `projects`, the condition that selects the project's rows."""
    conditions: dict[str, tuple[str, tuple[object, ...]]] = {}
    for table, columns in own_tables().items():
        if id_column := _id_column(table, columns):
            conditions[table] = (f"{id_column} BETWEEN ? AND ?", project.ids)
        else:
            conditions[table] = ("project = ?", (project.name,))
    del conditions["projects"]
    return conditions


def _id_column(table: str, columns: tuple[str, ...]) -> str | None:
    """Return the column with ids from the project's range, if that is the way to its rows."""
    if table in _INDEXED_IDS:
        return _INDEXED_IDS[table]
    if table == "sync_runs":  # Runs are numbered across projects.
        return None
    if "project" not in columns or columns[0] == "id":
        return f'"{columns[0]}"'
    return None


def empty_project(db: sqlite3.Connection, project: Project, keep: Collection[str] = ()) -> None:
    """Delete the project's rows from every table of ours but those in `keep`."""
    for table, (condition, values) in project_rows(project).items():
        if table not in keep:
            db.execute(f'DELETE FROM "{table}" WHERE {condition}', values)


def reset_project(db: sqlite3.Connection, project: Project, keep: Collection[str] = ()) -> None:
    """Delete all that the stages have built, as a rebuild does. The project keeps its settings."""
    empty_project(db, project, keep=(*KEPT_BY_REBUILD, "_state", *keep))
    db.execute(
        "DELETE FROM _state WHERE project = ? AND key NOT GLOB 'setting.*' AND key != ?",
        (project.name, SECRETS_KEY),
    )


def drop_project(db: sqlite3.Connection, project: Project) -> None:
    empty_project(db, project)
    db.execute("DELETE FROM projects WHERE id = ?", (project.id,))
