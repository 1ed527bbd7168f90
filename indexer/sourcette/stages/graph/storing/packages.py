"""The tables `packages` and `declarations`: what a project imports, declares and publishes."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

from sourcette.stages.graph.dependencies.ecosystems import ecosystem_named
from sourcette.stages.graph.dependencies.governing import Declaration, Governance
from sourcette.stages.graph.dependencies.layout import StoredLayout
from sourcette.stages.graph.dependencies.matching import Matching
from sourcette.stages.graph.dependencies.suspects import Suspect, find_suspects, keep_suspects
from sourcette.stages.graph.links import link_projects
from sourcette.stages.graph.manifests.common.requirements import BUILD, DEVELOPMENT, DIRECT
from sourcette.stages.graph.resolving.resolver import Resolver
from sourcette.stages.graph.resolving.tree import Manifest, Tree
from sourcette.stages.graph.table import LANGUAGES, manifest_ecosystem
from sourcette.store.run import Run

_Key = tuple[str, str, bool]
"""Ecosystem, name, and whether the project publishes it."""


class _Row(NamedTuple):
    status: str
    manifest: str | None = None
    importers: int = 0
    version: str | None = None
    development: bool | None = None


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
                "INSERT INTO packages (id, project, name, ecosystem, status)"
                " VALUES (?, ?, ?, ?, ?)",
                (id, run.project.name, name, ecosystem, "published" if published else "undeclared"),
            )
        return self._ids[ecosystem, name, published]

    def settle(self, tree: Tree, resolver: Callable[[str], Resolver]) -> None:
        """Match imports with manifests anew, and bring the links between projects up to date."""
        run, db = self._run, self._run.db
        run.clear("declarations", "_unsupplied")
        wanted: dict[_Key, _Row] = {}
        suspects: list[Suspect] = []
        layout, with_code = StoredLayout(run), {row[1] for row in LANGUAGES.values()}
        for name, manifests in self._manifests(tree).items():
            if name in with_code:
                published = list(resolver(name).published())
            else:
                published = [(n, p) for p, m in manifests.items() for n in m.get("publishes", ())]
            for own, source in published:
                wanted.setdefault((name, own, True), _Row("published", source))
            governance = Governance(ecosystem_named(name, layout), manifests)
            matching = Matching(governance, [own for own, _ in published])
            wanted |= {(name, package, False): row for package, row in self._match(name, matching)}
            suspects += find_suspects(run, governance, matching)
            self._write_matching(name, matching)
        for key in self._ids.keys() - wanted.keys():
            for table in ("packages", "nodes"):
                db.execute(f"DELETE FROM {table} WHERE id = ?", (self._ids[key],))
            del self._ids[key]
        columns = f"({', '.join(_Row._fields)})"
        db.executemany(
            f"UPDATE packages SET {columns} = (?1, ?2, ?3, ?4, ?5)"
            f" WHERE id = ?6 AND {columns} IS NOT (?1, ?2, ?3, ?4, ?5)",
            [(*row, self.id(*key)) for key, row in wanted.items()],
        )
        keep_suspects(run, suspects)
        link_projects(db, run.project)

    def _manifests(self, tree: Tree) -> dict[str, dict[str, Manifest]]:
        """Return those of each ecosystem in the project. One that is unreadable still governs."""
        db, ids = self._run.db, self._run.project.ids
        sql = "SELECT DISTINCT ecosystem FROM _facts WHERE file BETWEEN ? AND ? AND ecosystem > ''"
        names = {name for (name,) in db.execute(sql, ids)} | tree.manifest_paths.keys()
        names |= {ecosystem for ecosystem, _, _ in self._ids}  # One language may import another's.
        found = {name: tree.manifests(name) for name in sorted(names)}
        sql = "SELECT path, reason FROM skipped WHERE node BETWEEN ? AND ? ORDER BY 1, 2"
        for path, reason in db.execute(sql, ids):
            ecosystem = manifest_ecosystem(path)
            if ecosystem in found and _lists_packages(path) and path not in found[ecosystem]:
                why = f"it was not read ({reason})"
                found[ecosystem][path] = {"publishes": [], "requirements": [], "incomplete": why}
        return found

    def _match(self, ecosystem: str, matching: Matching) -> Iterator[tuple[str, _Row]]:
        db, imports = self._run.db, {}
        for (own_ecosystem, name, _), id in self._ids.items():
            if own_ecosystem != ecosystem:
                continue
            if matching.is_standard(name):
                sql = "SELECT count(*) FROM _imports WHERE target_id = ?"
                if count := db.execute(sql, (id,)).fetchone()[0]:
                    yield name, _Row("stdlib", None, count)
            else:
                sql = "SELECT source_id, source FROM _imports WHERE target_id = ? ORDER BY source"
                if importers := dict(db.execute(sql, (id,))):
                    imports[name] = importers
        matching.match(imports)
        for name, importers in imports.items():
            if suppliers := matching.suppliers.get(name):
                yield name, _declared(suppliers, len(importers))
            else:
                yield name, _Row(matching.status_without_supplier(name), None, len(importers))
        for name, declarations in matching.never_imported().items():
            if name not in imports and not matching.is_standard(name):
                yield name, _declared(declarations, 0)

    def _write_matching(self, ecosystem: str, matching: Matching) -> None:
        run = self._run
        run.db.executemany(
            "INSERT INTO declarations VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [
                (
                    *(run.project.name, each.manifest, each.name, ecosystem, each.requirement.line),
                    *(each.requirement.version or None, each.requirement.scope),
                    *(len(each.importers), each.usage, each.reason),
                )
                for each in matching.declarations
            ],
        )
        run.db.executemany(
            "INSERT INTO _unsupplied (source_id, target_id, manifest, doubt, has_types)"
            " VALUES (?, ?, ?, ?, ?)",
            [
                (file, self.id(ecosystem, package), *rest)
                for file, package, *rest in matching.unsupplied
            ],
        )


def _declared(declarations: list[Declaration], importers: int) -> _Row:
    """Of several manifests the shallowest speaks, unless it only passes the package on."""
    first = min(
        declarations,
        key=lambda each: (each.requirement.scope not in DIRECT, each.manifest.count("/")),
    )
    development = all(each.requirement.scope in (DEVELOPMENT, BUILD) for each in declarations)
    version = first.requirement.version or None
    return _Row("declared", first.manifest, importers, version, development)


def _lists_packages(path: str) -> bool:
    """Any JSON file may be a tsconfig, and a lock file declares nothing."""
    is_json = path.endswith(".json") and not path.endswith(("package.json", "composer.json"))
    return not is_json and "lock" not in path.rpartition("/")[2]
