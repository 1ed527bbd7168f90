"""Resolving the stale files: first all their imports, then their references."""

from collections.abc import Callable, Sequence
from functools import cache

from sourcette.core.batches import batches
from sourcette.stages.graph.dependencies.suspects import try_suspects
from sourcette.stages.graph.facts import DEFERRED, TYPE_ONLY, Body
from sourcette.stages.graph.keys import packed, targets_key
from sourcette.stages.graph.parsing.files import RULE_FAULTS
from sourcette.stages.graph.resolving.references import Links, link
from sourcette.stages.graph.resolving.resolver import Resolver
from sourcette.stages.graph.resolving.tree import Tree
from sourcette.stages.graph.storing.packages import Packages
from sourcette.stages.graph.storing.recording import PACKAGES_STALE, STAGE
from sourcette.stages.graph.storing.rows import write_edges, write_references, write_uses
from sourcette.stages.graph.storing.staleness import (
    IMPORTS,
    REFERENCES,
    stale_files,
    store_groups,
)
from sourcette.stages.graph.storing.visibility import IncludeChanges
from sourcette.stages.graph.table import resolver_class
from sourcette.store.run import Run

_FILES_PER_COMMIT = 2000
_NOT_RESOLVED = "names not resolved"


def resolve(run: Run) -> None:
    """Imports come first, as references in C go by what the `imports` table then says."""
    tree, packages = Tree(run.db, run.project), Packages(run)

    @cache
    def resolver(ecosystem: str) -> Resolver:
        return resolver_class(ecosystem)(tree)

    _link_imports(run, tree, resolver, packages)
    _link_references(run, tree, resolver)
    with run.transaction():
        if run.recall(PACKAGES_STALE):
            packages.settle(tree, resolver)
            run.remember(PACKAGES_STALE, False)
        try_suspects(run)


def _link_imports(
    run: Run, tree: Tree, resolver: Callable[[str], Resolver], packages: Packages
) -> None:
    files = stale_files(run, IMPORTS)
    sql = "SELECT 1 FROM _reads WHERE file BETWEEN ? AND ? AND stale = 0"
    any_settled = files and run.db.execute(sql, run.project.ids).fetchone()
    done = 0
    for batch in batches(files, max_items=_FILES_PER_COMMIT):
        run.progress("imports", done, len(files))
        done += len(batch)
        with run.transaction():
            changes = IncludeChanges(run)
            for file in batch:
                tree.memo.trim()
                tree.memo.reads = set()
                sql = "SELECT ecosystem, body FROM _facts WHERE file = ?"
                ecosystem, body = run.db.execute(sql, (file,)).fetchone()
                rows = _import_rows(resolver(ecosystem), packages, file, Body.import_lines(body))
                before = _replace_imports(run, file, tree.path(file), rows)
                if resolver(ecosystem).textual:
                    tree.memo.reads.add(targets_key(rows))
                    if any_settled:
                        changes.note(file, before, rows)
                sql = f"UPDATE _reads SET stale = {REFERENCES}, keys = ? WHERE file = ?"
                run.db.execute(sql, (packed(tree.memo.reads), file))
            store_groups(run, tree.memo.new_groups)
            changes.invalidate()
    if files:
        run.progress("imports", len(files), len(files))


_Row = tuple[str, bool, int, str, bool, bool]
"""Target, external, line, specifier, type-only and deferred."""


def _import_rows(
    resolver: Resolver, packages: Packages, file: int, lines: Sequence[int]
) -> dict[int, _Row]:
    tree = resolver.tree
    rows: dict[int, _Row] = {}
    imports = zip(tree.unit(file).imports, lines, strict=True)
    for entry, line in sorted(imports, key=lambda pair: pair[1]):
        target = resolver.target(file, entry)
        if isinstance(target, str):
            found = [(packages.id(resolver.ecosystem, target), target)] if target else []
        else:
            found = [(id, tree.path(id)) for id in target if id != file]
        type_only, deferred = bool(entry.flags & TYPE_ONLY), bool(entry.flags & DEFERRED)
        for id, name in found:
            row = (name, isinstance(target, str), line, entry.specifier, type_only, deferred)
            # Of several imports of one target, the one that binds hardest is the one to show.
            if id not in rows or row[4:] < rows[id][4:]:
                rows[id] = row
    return rows


def _replace_imports(run: Run, file: int, path: str, rows: dict[int, _Row]) -> list[int]:
    """Return the targets that were stored before."""
    db, columns = run.db, "target, external, line, specifier, type_only, deferred"
    sql = f"SELECT target_id, {columns} FROM imports WHERE source_id = ?"
    stored = {row[0]: row[1:] for row in db.execute(sql, (file,))}
    if stored == rows:
        return list(stored)
    gone = [(file, id) for id in stored.keys() - rows.keys()]
    db.executemany("DELETE FROM imports WHERE source_id = ? AND target_id = ?", gone)
    db.executemany("DELETE FROM edges WHERE source = ? AND kind = 'imports' AND target = ?", gone)
    db.executemany(
        f"INSERT INTO imports (project, source, source_id, target_id, {columns})"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (source_id, target_id)"
        " DO UPDATE SET line = excluded.line, specifier = excluded.specifier,"
        " type_only = excluded.type_only, deferred = excluded.deferred",
        [(run.project.name, path, file, id, *row) for id, row in rows.items()],
    )
    db.executemany(
        "REPLACE INTO edges VALUES (?, ?, 'imports', ?)",
        [(file, id, row[2]) for id, row in rows.items()],
    )
    if gone or any(id not in stored or stored[id][4:] != row[4:] for id, row in rows.items()):
        run.bump("edges_revision")
        run.remember(PACKAGES_STALE, True)
    return list(stored)


def _link_references(run: Run, tree: Tree, resolver: Callable[[str], Resolver]) -> None:
    files, done = stale_files(run, REFERENCES), 0
    for batch in batches(files, max_items=_FILES_PER_COMMIT):
        with run.transaction():
            counters = set[str]()
            for file in batch:
                if done % 100 == 0:
                    run.progress("references", done, len(files))
                counters.update(_link_file(run, tree, resolver, file))
                done += 1
            store_groups(run, tree.memo.new_groups)
            for counter in counters:
                run.bump(counter)
    if files:
        run.progress("references", len(files), len(files))


def _link_file(run: Run, tree: Tree, resolver: Callable[[str], Resolver], file: int) -> list[str]:
    """Return the counters that must rise."""
    db, counters = run.db, []
    sql = "SELECT ecosystem, keys FROM _facts JOIN _reads USING (file) WHERE file = ?"
    ecosystem, keys = db.execute(sql, (file,)).fetchone()
    tree.memo.trim()
    tree.memo.reads = set()
    db.execute("DELETE FROM skipped WHERE node = ? AND reason = ?", (file, _NOT_RESOLVED))
    try:
        links = link(resolver(ecosystem), file)
    except RULE_FAULTS as error:
        links = Links(1, [file])
        run.skip(STAGE, file, tree.path(file), _NOT_RESOLVED, repr(error))
    unresolved = sum(uses for uses, _ in links.unresolved.values())
    db.execute(
        "UPDATE _reads SET stale = 0, keys = ?, refs = ?, unresolved = ? WHERE file = ?",
        (packed(tree.memo.reads, keys), links.certain, unresolved, file),
    )
    write_references(db, file, links)
    if write_edges(db, file, links):
        counters.append("edges_revision")
    if write_uses(db, file, links):
        counters += ["edges_revision", "uses_revision"]
    return counters
