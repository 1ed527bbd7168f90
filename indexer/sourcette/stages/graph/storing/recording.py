"""Storing what parsing found, and noting what that changes for other files."""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sourcette.stages.graph import keys
from sourcette.stages.graph.facts import NO_GRAMMAR, Parsed
from sourcette.stages.graph.paths import folder_of, name_of
from sourcette.stages.graph.routes.facts import store_route_facts
from sourcette.stages.graph.storing.definitions import Definitions
from sourcette.stages.graph.storing.staleness import IMPORTS, invalidate
from sourcette.stages.graph.storing.visibility import invalidate_includers
from sourcette.stages.graph.table import manifest_ecosystem
from sourcette.store.run import Run

STAGE = "graph"
PACKAGES_STALE = "graph.packages_stale"


class _Facts(NamedTuple):
    """The columns of `_facts` that other files can have read."""

    manifest: str | None
    nodes: str | None
    interface: bytes | None
    body: bytes | None


def track_paths(run: Run) -> None:
    """Catch up with the files and folders that came and went."""
    db, ids = run.db, run.project.ids
    gone = db.execute(
        "SELECT file, path FROM _facts WHERE file BETWEEN ? AND ?"
        " AND NOT EXISTS (SELECT 1 FROM files WHERE id = file)",
        ids,
    ).fetchall()
    record(run, [(file, path, Parsed()) for file, path in gone])
    db.executemany("DELETE FROM _facts WHERE file = ?", [(file,) for file, _ in gone])
    new = db.execute(
        "SELECT id, path FROM files WHERE id BETWEEN ? AND ?"
        " AND NOT EXISTS (SELECT 1 FROM _facts WHERE file = id)",
        ids,
    ).fetchall()
    db.executemany("INSERT INTO _facts (file, path) VALUES (?, ?)", new)
    changed = {keys.path_key(path) for _, path in gone + new}
    changed |= {keys.listing_key(folder_of(path)) for _, path in gone + new}
    invalidate(run, list(map(keys.hashed, changed)))
    run.remember(PACKAGES_STALE, True)


def record(run: Run, results: Sequence[tuple[int, str, Parsed]]) -> None:
    """Replace what is stored about each file, given with its id and path."""
    db, changed, stale_packages = run.db, set[int](), False
    definitions = Definitions(run)
    run.unsee(STAGE, [file for file, _, _ in results])
    for file, path, parsed in results:
        sql = "SELECT manifest, nodes, interface, body FROM _facts WHERE file = ?"
        before = _Facts(*db.execute(sql, (file,)).fetchone())
        store_route_facts(db, file, parsed.routes)
        if parsed.skip:
            reason, detail = parsed.skip
            run.skip(STAGE, file, path, reason, detail)
            if reason == NO_GRAMMAR:
                run.reporter.notice(f"{detail}, so files in its language are not parsed")
        if not any(before) and not parsed.ecosystem:
            continue
        ids = definitions.replace_nodes(file, path, parsed)
        if exports := definitions.replace_exports(file, parsed, ids):
            changed |= exports
            stale_packages = True
        nodes = json.dumps(ids, separators=(",", ":"))
        after = _Facts(parsed.manifest, nodes, parsed.interface, parsed.body)
        stale_packages = stale_packages or before.manifest != after.manifest
        changed.update(map(keys.hashed, _changed_keys(file, path, before, after)))
        db.execute(
            "UPDATE _facts SET (manifest, nodes, interface, body, ecosystem, error_lines)"
            " = (?, ?, ?, ?, ?, ?) WHERE file = ?",
            (*after, parsed.ecosystem, parsed.error_lines, file),
        )
        sql = "UPDATE nodes SET doc = ?, signature = ? WHERE id = ?"
        db.execute(sql, (parsed.doc, parsed.signature, file))
        db.execute("UPDATE files SET complexity = ? WHERE id = ?", (parsed.complexity, file))
        if parsed.interface:
            db.execute(
                "INSERT INTO _reads (file, stale, keys) VALUES (?1, ?2, x'')"
                " ON CONFLICT (file) DO UPDATE SET stale = ?2",
                (file, IMPORTS),
            )
        elif before.interface:
            _forget_links(run, file)
    definitions.write()
    invalidate(run, changed)
    if stale_packages:
        run.remember(PACKAGES_STALE, True)


def _changed_keys(file: int, path: str, before: _Facts, after: _Facts) -> Iterator[str]:
    if _for_resolvers(before.manifest) != _for_resolvers(after.manifest):
        yield keys.manifest_key(path)
        yield keys.manifests_key(name_of(path))
        yield keys.manifests_key(manifest_ecosystem(path) or "")
    if (before.nodes, before.interface) != (after.nodes, after.interface):
        yield keys.interface_key(file)
    if before.body != after.body:
        yield keys.body_key(file)


def _for_resolvers(manifest: str | None) -> dict[str, object] | None:
    """Leave out what only `dependencies` reads, so that a new version resolves nothing again."""
    if manifest is None:
        return None
    unread = ("requirements", "versions", "properties", "named", "commands", "needed")
    return {key: value for key, value in json.loads(manifest).items() if key not in unread}


def _forget_links(run: Run, file: int) -> None:
    invalidate_includers(run, [file])
    for table in ("_reads", "_refs", "_unresolved"):
        run.db.execute(f"DELETE FROM {table} WHERE file = ?", (file,))
    for table in ("_imports", "_uses"):
        run.db.execute(f"DELETE FROM {table} WHERE source_id = ?", (file,))
    run.db.execute("DELETE FROM _edges WHERE source = ?", (file,))
    run.bump("edges_revision")
    run.bump("uses_revision")
    run.remember(PACKAGES_STALE, True)
