"""Edges between projects: one imports a package that another publishes.

A project publishes the names in its manifests, its top-level Python packages, and the namespaces
that its Java, Kotlin, C# and PHP declare.
"""

import re
import sqlite3
from collections import defaultdict

from sourcette.stages.graph.manifests.common.formats import prefixes
from sourcette.stages.graph.table import manifest_module
from sourcette.store.projects import Project

_LOOSELY_SPELLED = ("python", "cargo", "ruby")


def link_projects(db: sqlite3.Connection, changed: Project | None = None) -> None:
    """Set `imports.target_project` everywhere, or only where `changed` can have a part in it.

    Where several projects publish one name, the first by name is taken.
    """
    publishers: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for ecosystem, name, project in db.execute(
        "SELECT ecosystem, name, project FROM packages WHERE status = 'published' ORDER BY 3, 2"
    ):
        publishers[ecosystem][_canonical(ecosystem, name)].append(project)
    sql = "SELECT id, project, ecosystem, name FROM packages WHERE importers > 0"
    if changed is not None and not _publishes_anew(db, changed):
        sql += " AND id BETWEEN {:d} AND {:d}".format(*changed.ids)
    found: dict[tuple[str, str], list[str]] = {}
    rows = []
    for id, project, ecosystem, name in db.execute(sql).fetchall():
        if (ecosystem, name) not in found:
            found[ecosystem, name] = _publishers_of(ecosystem, name, publishers.get(ecosystem, {}))
        rows.append((next((p for p in found[ecosystem, name] if p != project), None), id))
    db.executemany(
        "UPDATE _imports SET target_project = ?1 WHERE target_id = ?2 AND target_project IS NOT ?1",
        rows,
    )


def _canonical(ecosystem: str, name: str) -> str:
    if ecosystem in _LOOSELY_SPELLED:
        return re.sub(r"[-_.]", "_", name).lower()
    return name.replace("\\", ".")


def _publishers_of(ecosystem: str, name: str, published: dict[str, list[str]]) -> list[str]:
    """A Go package is published by the module whose path it starts with."""
    names = prefixes(_canonical(ecosystem, name), "/", published)
    return published[names[0]] if names and not manifest_module(ecosystem).is_standard(name) else []


def _publishes_anew(db: sqlite3.Connection, project: Project) -> bool:
    """Tell whether a project publishes other names than when it was last linked."""
    sql = "SELECT ecosystem, name FROM packages WHERE +status = 'published' AND id BETWEEN ? AND ?"
    names, key = repr(sorted(db.execute(sql, project.ids))), (project.name, "graph.published")
    before = db.execute("SELECT value FROM _state WHERE project = ? AND key = ?", key).fetchone()
    db.execute("REPLACE INTO _state VALUES (?, ?, ?)", (*key, names))
    return not before or names != str(before[0])
