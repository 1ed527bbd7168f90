"""Edges between projects. An import of a published package depends on all of its code.

That is the files under its manifest's folder, but for tests.
"""

import re
import sqlite3
from collections.abc import Iterable
from functools import cached_property

from sourcette.stages.analysis.folders import ROOT, lineage
from sourcette.store.projects import list_projects
from sourcette.store.source_code import IS_CODE
from sourcette.store.value_lists import AMONG, listed


class Publishing:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._importers: dict[int, list[tuple[int, str]]] = {}

    @cached_property
    def _links(self) -> list[tuple[int, str, list[tuple[int, str]]]]:
        """Each imported package's node and publisher, with the ids and folders published."""
        db, links = self._db, []
        if len(list_projects(db)) < 2:
            return []
        published: dict[tuple[str, str], list[tuple[int, str, str]]] = {}
        for id, project, ecosystem, name, manifest in db.execute(
            "SELECT id, project, ecosystem, name, manifest FROM packages WHERE status = 'published'"
        ):
            folder = (manifest or "").rpartition("/")[0] or ROOT
            published.setdefault((project, ecosystem), []).append((id, _plain(name), folder))
        for node, ecosystem, name, publisher in db.execute(
            "SELECT id, ecosystem, name,"
            " (SELECT target_project FROM _imports WHERE target_id = id) AS publisher"
            " FROM packages WHERE publisher IS NOT NULL"
        ):
            offered = published.get((publisher, ecosystem), [])
            # The name that is imported need not be the one that is published.
            named = [each for each in offered if _plain(name).startswith(each[1])]
            links.append((node, publisher, [(id, folder) for id, _, folder in named or offered]))
        return links

    def packages_of(self, files: Iterable[int]) -> dict[int, str]:
        """Return the nodes by which other projects import these files, each with one's path."""
        if not self._links:
            return {}
        holders: dict[tuple[str, str], str] = {}
        for project, directory, path in self._db.execute(
            f"SELECT project, directory, min(path) FROM files WHERE id {AMONG} AND +{IS_CODE}"
            " AND NOT is_test GROUP BY 1, 2 ORDER BY 3",
            (listed(files),),
        ):
            for folder in lineage(directory):
                holders.setdefault((project, folder), f"{project}:{path}")
        return {
            node: holders[publisher, folder]
            for node, publisher, packages in self._links
            for _, folder in packages
            if (publisher, folder) in holders
        }

    def importers_of(self, file: int) -> list[tuple[int, str]]:
        """Return the files of other projects that import this one, each with the package's name."""
        if self._links and file not in self._importers:
            sql = f"SELECT source_id, target FROM _imports WHERE target_id {AMONG}"
            packages = listed(self.packages_of([file]))
            self._importers[file] = self._db.execute(sql, (packages,)).fetchall()
        return self._importers.get(file, [])

    def aliases_of(self, packages: Iterable[int]) -> list[int]:
        """Return the nodes by which other projects import these published packages."""
        wanted = set(packages)
        return [node for node, _, offered in self._links if wanted & {id for id, _ in offered}]


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "/", name.lower()) + "/"
