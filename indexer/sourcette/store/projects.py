"""The projects in an index, and what each remembers.

A project is one source tree, or one imported graph, under a name. Besides its rows in the other
tables it keeps small values in `_state`: counters, what each stage last saw, and settings.
"""

from __future__ import annotations

import os

from sourcette.core.errors import SourcetteError
from sourcette.core.kinds.secrets import DEFAULT_SECRETS
from sourcette.core.record import Record
from sourcette.core.settings import REMEMBERED, Settings, checked, load_settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from sqlite3 import Connection
    from typing import Any

IDS_PER_PROJECT = 1_000_000_000
"""Each project numbers its rows in a range of its own, so that a shard merges unchanged."""
SECRETS_KEY = "secrets"
"""In `_state`: the `repr` of the globs with which the files were last scanned."""


class Project(Record):
    id: int
    name: str
    root: str | None
    partial: bool = False
    origin: str = "scan"
    has_files: bool = False

    @property
    def ids(self) -> tuple[int, int]:
        """The first and last id of this project's rows, for `BETWEEN ? AND ?`."""
        return (self.id - 1) * IDS_PER_PROJECT, self.id * IDS_PER_PROJECT - 1


def select_projects(db: Connection, condition: str, *values: object) -> list[Project]:
    rows = db.execute(
        "SELECT id, name, root, partial, origin,"
        " (SELECT total_files FROM files WHERE project = projects.name AND path = '.')"
        f" FROM projects WHERE {condition} ORDER BY name",
        values,
    )
    return [
        Project(id, name, root and os.fsdecode(root), bool(partial), origin, bool(files))
        for id, name, root, partial, origin, files in rows
    ]


def list_projects(db: Connection, name: str | None = None) -> list[Project]:
    """Return all projects in order of name, or the one called `name`."""
    if name is None:
        return select_projects(db, "1")
    if named := select_projects(db, "name = ?", name):
        return named
    known = ", ".join(project.name for project in list_projects(db)[:20]) or "none"
    raise SourcetteError(f"no project {name!r} in this index; it has: {known}")


def stored_root(root: str | None) -> str | bytes | None:
    """Return `root` as `projects.root` holds it: text, or bytes if it is not UTF-8."""
    try:
        return root and root.encode().decode()
    except UnicodeEncodeError:
        return os.fsencode(root or "")


def roots_below(db: Connection, root: str) -> list[str]:
    """Return the roots of the projects that are nested in `root`."""
    prefix = os.path.join(root, "")
    bounds = stored_root(prefix), stored_root(prefix[:-1] + chr(ord(os.sep) + 1))
    sql = "SELECT root FROM projects WHERE root > ? AND root < ? OR root >= x''"
    roots = (os.fsdecode(found) for (found,) in db.execute(sql, bounds))
    return sorted(found for found in roots if found.startswith(prefix))


def recall(db: Connection, project: Project, key: str, default: Any = None) -> Any:
    """Return the small value that a stage has kept under `key`."""
    sql = "SELECT value FROM _state WHERE project = ? AND key = ?"
    row = db.execute(sql, (project.name, key)).fetchone()
    return default if row is None else row[0]


def project_settings(
    db: Connection, project: Project, flags: Mapping[str, Any] | None = None
) -> Settings:
    """Return the settings of an attached project, with those that it remembers."""
    sql = "SELECT substr(key, 9), value FROM _state WHERE project = ? AND key GLOB 'setting.*'"
    remembered = {
        name: checked(name, value, f"remembered setting {name}")
        for name, value in db.execute(sql, (project.name,))
        if name in REMEMBERED and value is not None
    }
    remembered["secrets"] = _remembered_secrets(db, project)
    return load_settings(project.root, remembered, flags)


def project_secrets(db: Connection, project: Project, *, attached: bool) -> tuple[str, ...]:
    """Return the globs of the project's secrets. Only an attached one's own settings are read."""
    remembered = {"secrets": _remembered_secrets(db, project)}
    return load_settings(project.root if attached else None, remembered).secrets


def _remembered_secrets(db: Connection, project: Project) -> tuple[str, ...] | None:
    stored = recall(db, project, SECRETS_KEY)
    if stored is None:
        return None
    if stored == repr(DEFAULT_SECRETS):  # The usual case, which spares `grep` an import.
        return DEFAULT_SECRETS
    from ast import literal_eval

    try:
        return tuple(map(str, literal_eval(stored)))
    except (ValueError, SyntaxError, TypeError):
        return None  # Garbled in a damaged file. The defaults are the safe guess.


def built_stages(db: Connection, project: Project) -> set[str]:
    """Return the stages that have run. `sync.stages.stage_states` tells which are current."""
    rows = db.execute("SELECT stage FROM _stages WHERE project = ?", (project.name,))
    return {stage for (stage,) in rows}


def outline_notice(db: Connection, project: Project) -> str | None:
    """Say so if the graph has only an outline of a project's C, and how to have all of it."""
    if not (enough := recall(db, project, "graph.outlined")):
        return None
    return (
        f"{project.name} has so much C that its fields, enum members and #define constants are not"
        " read, nor some uses of its types and variables; `sourcette grep -w` finds every mention,"
        f" and max_c_bytes = {enough} in your own settings reads it all"
    )


def partial_notice(db: Connection, project: Project) -> str:
    """Say which cap stopped the walk of a partial project, and how to raise it."""
    sql = "SELECT DISTINCT reason FROM skipped WHERE node BETWEEN ? AND ? AND reason LIKE 'max_%'"
    caps = sorted(reason.split()[0] for (reason,) in db.execute(sql, project.ids))
    flags = " and ".join("--" + cap.replace("_", "-") for cap in caps)
    return (
        f"{project.name} is only partly indexed, because a cap was hit; "
        f"raise {flags or 'it'} with `sourcette index`"
    )
