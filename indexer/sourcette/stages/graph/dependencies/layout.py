"""The project's files and folders, as far as ecosystems ask about them."""

import json
from collections.abc import Iterable

from sourcette.store.run import Run


class StoredLayout:
    def __init__(self, run: Run) -> None:
        self._db, self._project = run.db, run.project
        self._named: dict[str, list[str]] = {}

    def paths_named(self, names: Iterable[str]) -> list[str]:
        """Return the paths of the files and folders that have one of these names."""
        listed = json.dumps(sorted(names))
        if listed not in self._named:
            rows = self._db.execute(
                "SELECT path FROM files WHERE id BETWEEN ? AND ?"
                " AND name IN (SELECT value FROM json_each(?))",
                (*self._project.ids, listed),
            )
            self._named[listed] = [path for (path,) in rows]
        return self._named[listed]

    def holds(self, folder: str, extension: str) -> bool:
        """Tell whether a file with this extension lies anywhere below a folder."""
        below = (f"{folder}/", f"{folder}0") if folder else ("", "\U0010ffff")
        sql = "SELECT 1 FROM files WHERE project = ? AND path > ? AND path < ? AND path GLOB ?"
        return bool(self._db.execute(sql, (self._project.name, *below, f"*{extension}")).fetchone())
