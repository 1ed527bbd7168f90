"""Resolving the stale files, and writing only the edges that differ."""

import sqlite3
from collections.abc import Callable, Sequence
from functools import cache

from sourcette.stages.graph.facts import DEFERRED, TYPE_ONLY, TYPES, unpack
from sourcette.stages.graph.keys import targets_key
from sourcette.stages.graph.packages import Packages
from sourcette.stages.graph.recording import PACKAGES_STALE
from sourcette.stages.graph.resolution import Resolver
from sourcette.stages.graph.staleness import (
    CALLS,
    IMPORTS,
    packed,
    stale_files,
)
from sourcette.stages.graph.table import resolution_module
from sourcette.stages.graph.tree import Tree
from sourcette.stages.graph.visibility import IncludeChanges
from sourcette.store.run import Run

_FILES_PER_COMMIT = 2000
_Edges = dict[tuple[int, str, int], int | None]
_REFERENCES = (
    "DELETE FROM _refs WHERE file = ?",
    "INSERT OR IGNORE INTO _refs SELECT ?1, target, '', source, 1, json_array("
    " coalesce(e.line, s.line) * 4096 + CASE e.kind WHEN 'calls' THEN 3"
    " WHEN 'inherits' THEN 7 ELSE 9 END) FROM nodes s JOIN edges e ON e.source = s.id"
    " JOIN nodes t ON t.id = target"
    " WHERE (s.file = ?1 OR s.id = ?1) AND e.kind != 'contains' AND t.kind != 'package'",
    "DELETE FROM _uses WHERE source_id = ?",
    "INSERT INTO _uses SELECT ?1, coalesce(t.file, t.id) AS used, count(*),"
    " coalesce(i.line, min(r.line)), coalesce(type_only, 0), coalesce(deferred, 0)"
    " FROM refs r JOIN nodes t ON t.id = r.target"
    " LEFT JOIN imports i ON source_id = ?1 AND target_id = coalesce(t.file, t.id)"
    " WHERE r.file = ?1 AND used != ?1 GROUP BY used",
    "UPDATE _reads SET refs = (SELECT count(*) FROM refs WHERE file = ?1) WHERE file = ?1",
)


def resolve(run: Run) -> None:
    """Resolve imports first: calls in C go by what the `imports` table then says."""
    tree, packages = Tree(run.db, run.project), Packages(run)

    @cache
    def resolver(ecosystem: str) -> Resolver:
        found: Resolver = resolution_module(ecosystem).Resolution(tree)
        return found

    _link_imports(run, tree, resolver, packages)
    files = stale_files(run, CALLS)
    for start in range(0, len(files), _FILES_PER_COMMIT):
        with run.transaction():
            changed = False
            for done, file in enumerate(files[start : start + _FILES_PER_COMMIT], start):
                if done % 100 == 0:
                    run.progress("calls", done, len(files))
                changed |= _link_calls(run.db, tree, resolver, file)
            if changed:
                run.bump("edges_revision")
    if files:
        run.progress("calls", len(files), len(files))
    with run.transaction():
        run.clear("coverage")
        run.db.execute(
            "INSERT INTO coverage SELECT project, language, count(*), count(file),"
            " coalesce(sum(refs), 0), coalesce(sum(unresolved), 0)"
            " FROM files LEFT JOIN _reads ON file = id"
            " WHERE id BETWEEN ? AND ? AND +language IS NOT NULL GROUP BY +language",
            run.project.ids,
        )
    if run.recall(PACKAGES_STALE):
        with run.transaction():
            packages.settle(resolver)
            run.remember(PACKAGES_STALE, False)


def _link_imports(
    run: Run, tree: Tree, resolver: Callable[[str], Resolver], packages: Packages
) -> None:
    files = stale_files(run, IMPORTS)
    sql = "SELECT 1 FROM _reads WHERE file BETWEEN ? AND ? AND stale = 0"
    any_settled = files and run.db.execute(sql, run.project.ids).fetchone()
    for start in range(0, len(files), _FILES_PER_COMMIT):
        run.progress("imports", start, len(files))
        with run.transaction():
            changes = IncludeChanges(run)
            for file in files[start : start + _FILES_PER_COMMIT]:
                tree.reads = set()
                sql = "SELECT ecosystem, body FROM _facts WHERE file = ?"
                ecosystem, body = run.db.execute(sql, (file,)).fetchone()
                rows = _import_rows(resolver(ecosystem), packages, file, unpack(body)[0])
                before = _replace_imports(run, file, tree.path(file), rows)
                if resolver(ecosystem).textual:
                    tree.reads.add(targets_key(rows))
                    if any_settled:
                        changes.note(file, before, rows)
                sql = f"UPDATE _reads SET stale = {CALLS}, keys = ? WHERE file = ?"
                run.db.execute(sql, (packed(tree.reads), file))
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
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET line = excluded.line,"
        " specifier = excluded.specifier, type_only = excluded.type_only,"
        " deferred = excluded.deferred",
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


def _link_calls(
    db: sqlite3.Connection, tree: Tree, resolver: Callable[[str], Resolver], file: int
) -> bool:
    """Return whether any of the file's calls or supertypes now leads somewhere else."""
    sql = "SELECT ecosystem, body, keys FROM _facts JOIN _reads USING (file) WHERE file = ?"
    ecosystem, body, keys = db.execute(sql, (file,)).fetchone()
    tree.reads = set()
    wanted = _call_edges(resolver(ecosystem), file, unpack(body)[1])
    sql = "UPDATE _reads SET stale = 0, keys = ? WHERE file = ?"
    db.execute(sql, (packed(tree.reads, keys), file))
    rows = db.execute(
        "SELECT source, kind, target, line FROM edges WHERE kind IN ('calls', 'inherits')"
        " AND source IN (SELECT id FROM nodes WHERE file = ?1 UNION ALL SELECT ?1)",
        (file,),
    )
    stored = {row[:3]: row[3] for row in rows}
    sql = "DELETE FROM edges WHERE source = ? AND kind = ? AND target = ?"
    db.executemany(sql, stored.keys() - wanted.keys())
    db.executemany(
        "REPLACE INTO edges (source, kind, target, line) VALUES (?, ?, ?, ?)",
        [(*edge, line) for edge, line in wanted.items() if stored.get(edge, 0) != line],
    )
    uses = "SELECT target_id, refs, type_only, deferred FROM _uses WHERE source_id = ?"
    before = db.execute(uses, (file,)).fetchall()
    for sql in _REFERENCES:
        db.execute(sql, (file,))
    return stored.keys() != wanted.keys() or before != db.execute(uses, (file,)).fetchall()


def _call_edges(resolver: Resolver, file: int, calls: list[tuple[int, str, int, int]]) -> _Edges:
    unit = resolver.tree.unit(file)
    edges: _Edges = {}
    callees = resolver.callees(file, (call[:3] for call in calls))
    for (scope, _, _, line), callee in zip(calls, callees, strict=True):
        if callee:
            source = unit.nodes[scope] if scope >= 0 else file
            edges.setdefault((source, "calls", callee.node), line)
    for position, each in enumerate(unit.definitions):
        if each.bases and each.kind in TYPES:
            try:
                bases = resolver.bases(unit.value(position))
            except RecursionError:
                continue
            edges.update({(unit.nodes[position], "inherits", base.node): None for base in bases})
    return edges
