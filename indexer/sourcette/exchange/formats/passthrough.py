"""Attributes of an imported document that our tables have no column for.

An import stores them as JSON, in `_kept_nodes` and `_kept_edges`. `Passthrough` reads them back, so
that an export in the same format writes them out again as they came.
"""

import json
import sqlite3
from collections.abc import Container, Iterable, Iterator
from functools import cached_property
from typing import Any

from sourcette.store.projects import Project, recall

DOCUMENT_KEY = "import.document"


class Passthrough:
    """Empty unless the project came from one of `formats`, as names differ between formats."""

    def __init__(self, db: sqlite3.Connection, project: Project, *formats: str) -> None:
        self._db, self._project = db, project
        self._applies = project.origin in formats
        stored = recall(db, project, DOCUMENT_KEY) if self._applies else None
        self.document: dict[str, Any] = json.loads(stored or "{}")

    def node(self, key: str) -> dict[str, Any]:
        if not self._applies:
            return {}
        sql = "SELECT attributes FROM _kept_nodes WHERE project = ? AND key = ?"
        row = self._db.execute(sql, (self._project.name, key)).fetchone()
        return json.loads(row[0]) if row else {}

    @cached_property
    def stored_edges(self) -> dict[tuple[str, str, str], str]:
        """The JSON of each edge that was passed through, by its source, target and kind."""
        sql = "SELECT source, target, kind, members FROM _kept_edges WHERE project = ?"
        rows = self._db.execute(sql, (self._project.name,)) if self._applies else ()
        return {(source, target, kind): members for source, target, kind, members in rows}

    def edges(
        self, own: Iterable[tuple[str, str, str]], kind_name: str, keys: Container[str]
    ) -> Iterator[dict[str, Any]]:
        """Yield our `own` edges (source, target, kind) with their attributes, then the rest."""
        waiting = dict(self.stored_edges)
        used: set[str] = set()

        def edge(source: str, target: str, kind: str, stored: str | None) -> dict[str, Any]:
            members = json.loads(stored) if stored else {}
            if "key" in members:
                # graphology refuses a document in which two edges have one key.
                key = str(members["key"])
                if key in used:
                    del members["key"]
                used.add(key)
            attributes = {kind_name: kind, **members.pop("attributes", {})}
            return {"source": source, "target": target, "attributes": attributes, **members}

        for ends in own:
            yield edge(*ends, waiting.pop(ends, None))
        for ends in sorted(waiting):
            if ends[0] in keys and ends[1] in keys:
                yield edge(*ends, waiting[ends])


def passthrough_edge(attributes: dict[str, Any], members: dict[str, Any]) -> dict[str, Any] | None:
    """Return what `Passthrough.edges` needs to restore an edge, or None if there is nothing."""
    return {"attributes": attributes, **members} if attributes or members else None
