"""The ranking stage: keeps the BM25 postings, and the copy of definitions' names, up to date.

A file's postings depend on its content, its definitions and its role. `_ranked_files.stamp` records
all three as they were read, and a file is read again when the index says otherwise.
"""

from sourcette.search.symbols.stored_copy import store_names
from sourcette.store.run import Run

# A node never changes its name and ids only rise, so these two numbers tell a file's names apart.
_CONTEXT = (
    "coalesce(e.state, '') || ' ' || coalesce(role, '') || is_test || ' '"
    " || (SELECT count(*) || ' ' || coalesce(max(n.id), 0) FROM nodes n WHERE n.file = f.id) || ' '"
)


def update(run: Run) -> None:
    pending, departed = _pending(run), _departed(run)
    turned_secret = False
    if pending or departed:
        from sourcette.search.ranked.postings.building import Pending, update_postings

        turned_secret = update_postings(run, list(map(Pending._make, pending)), departed)
    with run.transaction():
        if turned_secret:
            run.clear("_symbol_names")
        store_names(run)


def reset(run: Run) -> None:
    run.clear("_ranked_segments", "_ranked_blocks", "_ranked_files", "_symbol_names")


def _pending(run: Run) -> list[tuple[object, ...]]:
    """Return the rows of `building.Pending`. An imported project has no `_entries`."""
    return run.db.execute(
        f"SELECT f.id, {_CONTEXT}, coalesce(e.digest, x''), e.state, e.path, coalesce(e.size, 0)"
        " FROM files f LEFT JOIN _entries e USING (id) LEFT JOIN _ranked_files r ON r.file = f.id"
        " WHERE f.id BETWEEN ? AND ? AND +f.kind = 'file'"
        f" AND r.stamp IS NOT {_CONTEXT} || hex(substr(e.digest, 1, 8)) ORDER BY f.id",
        run.project.ids,
    ).fetchall()


def _departed(run: Run) -> list[int]:
    rows = run.db.execute(
        "SELECT file FROM _ranked_files WHERE file BETWEEN ? AND ?"
        " AND NOT EXISTS (SELECT 1 FROM files WHERE id = file)",
        run.project.ids,
    )
    return [file for (file,) in rows]
