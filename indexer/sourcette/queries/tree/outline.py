"""What a file or folder holds, in brief. An `entry` is what `files.entry` returns."""

from collections.abc import Mapping
from sqlite3 import Connection
from typing import Any

from sourcette.core.record import Record
from sourcette.core.table import Table
from sourcette.store.projects import Project


class FileFacts(Record):
    description: str | None
    """A model's summary if there is one, or else the file's own opening comment."""
    uses: int
    """How many of the project's files it uses."""
    used_by: int


def file_facts(db: Connection, entry: Mapping[str, Any]) -> FileFacts:
    return FileFacts(
        *db.execute(
            "SELECT coalesce((SELECT semantic_summary FROM summaries WHERE project = :project"
            " AND kind = 'file' AND subject = :path AND model != 'extracted'), doc),"
            " (SELECT count(*) FROM uses WHERE source_id = :id),"
            " (SELECT count(*) FROM uses WHERE target_id = :id) FROM nodes WHERE id = :id",
            entry,
        ).fetchone()
    )


def definitions_in(db: Connection, entry: Mapping[str, Any]) -> Table:
    """Return a file's definitions from top to bottom, less the fields of its classes."""
    columns = {"line": int, "end_line": int, "kind": str, "qualified_name": str, "signature": str}
    rows = db.execute(
        f"SELECT {', '.join(columns)} FROM nodes WHERE file = :id AND kind != 'field'"
        " ORDER BY line, id",
        entry,
    )
    return Table(columns, rows.fetchall())


def folder_contents(db: Connection, entry: Mapping[str, Any]) -> Table:
    """Return a folder's files and folders by name. `files` counts all below a folder."""
    rows = db.execute(
        "SELECT name, kind, total_files FROM files"
        " WHERE project = :project AND directory = :path ORDER BY name",
        entry,
    )
    return Table({"name": str, "kind": str, "files": int}, rows.fetchall())


def top_folders(db: Connection, project: Project) -> Table:
    """Return the folders at a project's root, those with the most files first."""
    rows = db.execute(
        "SELECT name, total_files FROM files WHERE project = ? AND directory = '.'"
        " AND +kind = 'directory' AND total_files > 0 ORDER BY total_files DESC, name",
        (project.name,),
    )
    return Table({"name": str, "files": int}, rows.fetchall())
