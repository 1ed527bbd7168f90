"""The graph stage: parse what has changed, then resolve what that affects."""

from contextlib import closing

from sourcette.core.batches import batches
from sourcette.core.garbage import without_collections
from sourcette.stages.graph.facts import Parsed
from sourcette.stages.graph.parsing.files import Task, allow_deep_recursion
from sourcette.stages.graph.parsing.pool import parse_all
from sourcette.stages.graph.routes.linking.table import store_routes
from sourcette.stages.graph.routes.reading.files import is_route_table
from sourcette.stages.graph.storing.linking import resolve
from sourcette.stages.graph.storing.recording import STAGE, record, track_paths
from sourcette.stages.graph.table import LANGUAGES, OUTLINED, manifest_ecosystem
from sourcette.store.run import Run, SourceFile

_FILES_PER_COMMIT = 500
_TABLES = (
    "packages", "declarations", "coverage", "_imports", "_import_groups", "_refs", "_uses",
    "_unresolved", "_facts", "_exports", "_reads", "_read_groups", "_unsupplied", "_searched",
)  # fmt: skip


def update(run: Run) -> None:
    update_code(run)
    with run.transaction():
        store_routes(run)


def update_code(run: Run) -> None:
    """Bring all but the routes up to date."""
    with run.transaction():
        if run.recall("graph.paths_revision") != (paths := run.recall("paths_revision", 0)):
            track_paths(run)
            run.remember("graph.paths_revision", paths)
        sql = "SELECT file, path FROM _facts WHERE file = ?"
        no_longer_text = [run.db.execute(sql, (file,)).fetchone() for file in run.departed(STAGE)]
        record(run, [(row[0], row[1], Parsed()) for row in no_longer_text if row])
    allow_deep_recursion()
    with without_collections():
        _parse_pending(run)
        resolve(run)
    with run.transaction():
        _count_coverage(run)


def reset(run: Run) -> None:
    db, ids = run.db, run.project.ids
    run.clear("routes", "_route_facts")
    run.clear(*_TABLES)
    db.execute(
        "DELETE FROM _edges WHERE source BETWEEN ? AND ? AND (kind != 'contains'"
        " OR NOT EXISTS (SELECT 1 FROM files WHERE id = target))",
        ids,
    )
    is_file = "EXISTS (SELECT 1 FROM files WHERE files.id = nodes.id)"
    db.execute(f"DELETE FROM nodes WHERE id BETWEEN ? AND ? AND NOT {is_file}", ids)
    db.execute(
        "UPDATE nodes SET doc = NULL, signature = NULL"
        " WHERE id BETWEEN ? AND ? AND coalesce(doc, signature) IS NOT NULL",
        ids,
    )
    sql = "UPDATE files SET complexity = NULL WHERE id BETWEEN ? AND ? AND complexity IS NOT NULL"
    db.execute(sql, ids)
    run.bump("edges_revision")
    run.bump("uses_revision")


def _choose_outlined(run: Run) -> bool:
    """Tell whether the project is too large for all of `OUTLINED` to be read in full.

    When the answer changes, those files are read again.
    """
    sql = "SELECT id, size FROM files WHERE language = ? AND id BETWEEN ? AND ?"
    sizes = dict(run.db.execute(sql, (OUTLINED, *run.project.ids)))
    total = sum(size or 0 for size in sizes.values())
    is_outlined, before = total > run.settings.max_c_bytes, run.recall("graph.outlined", 0)
    # The notice names a limit that would do, with room to grow.
    enough = 2 * total if is_outlined else 0
    if enough != before:
        with run.transaction():
            if is_outlined != bool(before):
                run.unsee(STAGE, sizes)
            run.remember("graph.outlined", enough)
    return is_outlined


def _parse_pending(run: Run) -> None:
    outline = _choose_outlined(run)
    files: list[SourceFile] = []
    others: list[SourceFile] = []
    for file in run.pending(STAGE):
        if file.language in LANGUAGES or manifest_ecosystem(file.path) or is_route_table(file.path):
            files.append(file)
        else:
            others.append(file)
    with run.transaction():
        # A file may have been in a language that is parsed, and have turned out not to be.
        record(run, [(file.id, file.path, Parsed()) for file in others])
        run.mark_seen(STAGE, others)
    limit = run.settings.max_parse_bytes
    tasks = [Task(f.path, f.language, f.size, f.location, limit, outline) for f in files]
    done = 0
    with closing(parse_all(tasks, run.settings.workers)) as results:
        for batch in batches(files, max_items=_FILES_PER_COMMIT):
            found, seen = [], []
            for file, parsed in zip(batch, results, strict=False):
                found.append((file.id, file.path, parsed))
                seen.append(file if parsed.digest is None else file._replace(digest=parsed.digest))
                done += 1
                run.progress("graph", done, len(files))
            with run.transaction():
                record(run, found)
                run.mark_seen(STAGE, seen)


def _count_coverage(run: Run) -> None:
    run.clear("coverage")
    run.db.execute(
        "INSERT INTO coverage SELECT project, language, count(*), count(file),"
        " coalesce(sum(refs), 0), coalesce(sum(unresolved), 0)"
        " FROM files LEFT JOIN _reads ON file = id"
        " WHERE id BETWEEN ? AND ? AND +language IS NOT NULL GROUP BY +language",
        run.project.ids,
    )
