"""Resolving the stale files: first all their imports, then their references."""

from collections.abc import Callable
from functools import cache

from sourcette.core.batches import batches
from sourcette.stages.graph.dependencies.suspects import try_suspects
from sourcette.stages.graph.facts import Body, Interface
from sourcette.stages.graph.keys import packed, targets_key
from sourcette.stages.graph.parsing.files import RULE_FAULTS
from sourcette.stages.graph.resolving.references import Links, link
from sourcette.stages.graph.resolving.resolver import Resolver
from sourcette.stages.graph.resolving.tree import Tree
from sourcette.stages.graph.storing.imports import Imports, drop_unused_groups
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
_FILES_PER_WRITE = 50
_NOT_RESOLVED = "names not resolved"


def resolve(run: Run) -> None:
    """Imports come first, as references in C go by what the `imports` table then says."""
    tree, packages = Tree(run.db, run.project), Packages(run)

    def has_language(language: str) -> bool:
        sql = "SELECT 1 FROM files WHERE language = ? AND id BETWEEN ? AND ?"
        return bool(run.db.execute(sql, (language, *run.project.ids)).fetchone())

    @cache
    def resolver(ecosystem: str) -> Resolver:
        return resolver_class(ecosystem, has_language)(tree)

    _link_imports(run, tree, resolver, packages)
    _link_references(run, tree, resolver)
    with run.transaction():
        if run.recall(PACKAGES_STALE):
            packages.settle(tree, resolver)
            drop_unused_groups(run)
            run.remember(PACKAGES_STALE, False)
        try_suspects(run)
    tree.close()


def _link_imports(
    run: Run, tree: Tree, resolver: Callable[[str], Resolver], packages: Packages
) -> None:
    files = stale_files(run, IMPORTS)
    sql = "SELECT 1 FROM _reads WHERE file BETWEEN ? AND ? AND stale = 0"
    any_settled = files and run.db.execute(sql, run.project.ids).fetchone()
    imports, done = Imports(run, tree, packages), 0
    for batch in batches(files, max_items=_FILES_PER_COMMIT):
        run.progress("imports", done, len(files))
        done += len(batch)
        with run.transaction():
            changes = IncludeChanges(run)
            for file in batch:
                tree.memo.trim()
                tree.memo.reads = set()
                sql = "SELECT ecosystem, interface, body FROM _facts WHERE file = ?"
                ecosystem, interface, body = run.db.execute(sql, (file,)).fetchone()
                entries, lines = Interface.imports_in(interface), Body.import_lines(body)
                rows = imports.rows(resolver(ecosystem), file, entries, lines)
                before = imports.replace(file, rows)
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


def _link_references(run: Run, tree: Tree, resolver: Callable[[str], Resolver]) -> None:
    files, done = stale_files(run, REFERENCES), 0
    for batch in batches(files, max_items=_FILES_PER_COMMIT):
        with run.transaction():
            for group in batches(batch, max_items=_FILES_PER_WRITE):
                run.progress("references", done, len(files))
                _write(run, {file: _link_file(run, tree, resolver, file) for file in group})
                done += len(group)
            store_groups(run, tree.memo.new_groups)
    if files:
        run.progress("references", len(files), len(files))


def _link_file(run: Run, tree: Tree, resolver: Callable[[str], Resolver], file: int) -> Links:
    db = run.db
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
    return links


def _write(run: Run, linked: dict[int, Links]) -> None:
    write_references(run.db, linked)
    edges_changed, uses_changed = write_edges(run.db, linked), write_uses(run.db, linked)
    if edges_changed or uses_changed:
        run.bump("edges_revision")
    if uses_changed:
        run.bump("uses_revision")
