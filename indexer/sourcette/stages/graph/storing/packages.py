"""The `packages` table: what a project imports from outside, declares and publishes."""

from collections.abc import Callable
from functools import cached_property

from sourcette.stages.graph.links import link_projects
from sourcette.stages.graph.resolving.resolver import Resolver
from sourcette.stages.graph.table import manifest_module
from sourcette.store.run import Run

_Key = tuple[str, str, bool]
"""Ecosystem, name, and whether the project publishes it."""


class Packages:
    def __init__(self, run: Run) -> None:
        self._run = run

    @cached_property
    def _ids(self) -> dict[_Key, int]:
        rows = self._run.db.execute(
            "SELECT ecosystem, name, status = 'published', id FROM packages"
            " WHERE id BETWEEN ? AND ?",
            self._run.project.ids,
        )
        return {row[:3]: row[3] for row in rows}

    def id(self, ecosystem: str, name: str, published: bool = False) -> int:
        """Return a package's node, adding it if it is new."""
        if (ecosystem, name, published) not in self._ids:
            run = self._run
            self._ids[ecosystem, name, published] = id = run.new_ids(1)[0]
            run.db.execute(
                "INSERT INTO nodes (id, project, kind, name, qualified_name)"
                " VALUES (?1, ?2, 'package', ?3, ?3)",
                (id, run.project.name, name),
            )
            run.db.execute(
                "INSERT INTO packages VALUES (?, ?, ?, ?, ?, NULL, 0)",
                (id, run.project.name, name, ecosystem, "published" if published else "undeclared"),
            )
        return self._ids[ecosystem, name, published]

    def settle(self, resolver: Callable[[str], Resolver]) -> None:
        """Bring each package's status and count up to date, and the links between projects."""
        db = self._run.db
        wanted: dict[_Key, tuple[str, str | None, int]] = {}
        sql = "SELECT count(*) FROM imports WHERE target_id = ?"
        counts = {key: db.execute(sql, (id,)).fetchone()[0] for key, id in self._ids.items()}
        sql = "SELECT DISTINCT ecosystem FROM _facts WHERE file BETWEEN ? AND ? AND ecosystem > ''"
        for (ecosystem,) in sorted(db.execute(sql, self._run.project.ids)):
            imported = {k[1]: count for k, count in counts.items() if count and k[0] == ecosystem}
            wanted |= _statuses(resolver(ecosystem), imported)
        for key in self._ids.keys() - wanted.keys():
            for table in ("packages", "nodes"):
                db.execute(f"DELETE FROM {table} WHERE id = ?", (self._ids[key],))
            del self._ids[key]
        db.executemany(
            "UPDATE packages SET (status, manifest, importers) = (?1, ?2, ?3)"
            " WHERE id = ?4 AND (status, manifest, importers) IS NOT (?1, ?2, ?3)",
            [(*row, self.id(*key)) for key, row in wanted.items()],
        )
        link_projects(db, self._run.project)


def _statuses(
    resolver: Resolver, imported: dict[str, int]
) -> dict[_Key, tuple[str, str | None, int]]:
    ecosystem = resolver.ecosystem
    rows: dict[_Key, tuple[str, str | None, int]] = {}
    for name, source in resolver.published():
        rows.setdefault((ecosystem, name, True), ("published", source, 0))
    declared: dict[str, str] = {}
    for path, manifest in resolver.tree.manifests(ecosystem).items():
        for name in manifest.get("declares", ()):
            declared.setdefault(name, path)
    unused = {name for name in declared if (ecosystem, name, True) not in rows}
    for name, count in imported.items():
        rules = manifest_module(ecosystem)
        if rules.is_standard(name):
            rows[ecosystem, name, False] = ("stdlib", None, count)
            unused.discard(name)
        elif providers := rules.providers(name, declared):
            rows[ecosystem, name, False] = ("declared", declared[providers[0]], count)
            unused.difference_update(providers)
        else:
            rows[ecosystem, name, False] = ("undeclared", None, count)
    for name in sorted(unused):
        rows.setdefault((ecosystem, name, False), ("declared", declared[name], 0))
    return rows
