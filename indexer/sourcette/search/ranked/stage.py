"""The ranking stage: keeps BM25 postings and the sheets of definitions up to date."""

from sourcette.store.run import Run

_STAMP = (
    "substr(e.state, 1, 1) || hex(substr(e.digest, 1, 8)) || coalesce(g.digest = e.digest, '-')"
)
"""Differs once a file's content changes, and again once the graph stage has caught up."""


def update(run: Run) -> None:
    if run.recall("ranking.inputs") == _inputs(run):
        return
    from sourcette.search.ranked import building
    from sourcette.search.symbols import symbol_table

    with run.transaction():
        # New definitions can arrive without any change to the file, as in an import.
        run.db.execute(
            "UPDATE _ranked_files SET stamp = '?'"
            " WHERE file IN (SELECT +file FROM nodes WHERE id > ? AND id <= ?)",
            (run.recall("ranking.last_node", run.project.ids[0]), run.project.ids[1]),
        )
        run.remember("ranking.last_node", run.recall("next_id", 1) - 1)
    pending = list(map(building.Pending._make, _pending(run)))
    purged = building.update_postings(run, pending, _departed(run))
    with run.transaction():
        symbol_table.update_sheets(run, afresh=purged)
        run.remember("ranking.inputs", _inputs(run))
        run.remember("ranking.paths_revision", run.recall("paths_revision", 0))


def _inputs(run: Run) -> str:
    """Return a text that changes whenever files or definitions may have."""
    graph = run.db.execute(
        "SELECT revision FROM _stages WHERE project = ? AND stage = 'graph'", (run.project.name,)
    ).fetchone()
    return repr([graph, *map(run.recall, ("revision", "edges_revision", "next_id"))])


def _pending(run: Run) -> list[tuple[int, str, str | None, bytes | None, int]]:
    if run.db.execute(
        "SELECT 1 FROM _entries WHERE id BETWEEN ? AND ?", run.project.ids
    ).fetchone():
        sql = (
            f"SELECT id, {_STAMP}, state, path, size FROM _entries e"
            " LEFT JOIN _seen g ON g.stage = 'graph' AND g.file = id"
            " LEFT JOIN _ranked_files r ON r.file = id"
            f" WHERE id BETWEEN ? AND ? AND state != 'directory' AND stamp IS NOT {_STAMP}"
        )
    else:  # An imported project.
        sql = (
            "SELECT id, '', NULL, NULL, 0 FROM files LEFT JOIN _ranked_files ON file = id"
            " WHERE id BETWEEN ? AND ? AND +kind = 'file' AND stamp IS NOT ''"
        )
    return run.db.execute(f"{sql} ORDER BY id", run.project.ids).fetchall()


def _departed(run: Run) -> list[int]:
    if run.recall("ranking.paths_revision") == run.recall("paths_revision", 0):
        return []
    rows = run.db.execute(
        "SELECT file FROM _ranked_files WHERE file BETWEEN ? AND ?"
        " AND NOT EXISTS (SELECT 1 FROM files WHERE id = file)",
        run.project.ids,
    )
    return [file for (file,) in rows]
