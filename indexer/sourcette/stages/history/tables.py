"""Bringing `history` and `co_changes` in line with the recorded commits and the indexed files."""

import json

from sourcette.store.run import Run

LARGEST_COMMIT = 30
"""Files. A larger commit is a sweep, and says nothing of what belongs together."""
FEWEST_SHARED = 2

_STALE = "(SELECT value FROM json_each(:paths))"
_DATE = "strftime('%Y-%m-%dT%H:%M:%SZ', {}(time), 'unixepoch')"


def come_or_gone(run: Run) -> set[str]:
    """Return the paths that have entered or left the index since their history was written."""
    rows = run.db.execute(
        "SELECT path FROM history h WHERE project = ?1 AND NOT EXISTS"
        " (SELECT 1 FROM files WHERE project = ?1 AND path = h.path AND +kind = 'file')"
        " UNION ALL SELECT path FROM _lineages l CROSS JOIN files USING (project, path)"
        " WHERE project = ?1 AND current AND NOT EXISTS"
        " (SELECT 1 FROM history WHERE project = ?1 AND path = l.path)",
        (run.project.name,),
    )
    return {path for (path,) in rows}


def rewrite_rows(run: Run, paths: set[str]) -> None:
    values = {"project": run.project.name, "paths": json.dumps(sorted(paths))}
    for sql in (
        f"DELETE FROM history WHERE project = :project AND path IN {_STALE}",
        "DELETE FROM co_changes WHERE project = :project AND (path, other) IN"
        f" (SELECT other, path FROM co_changes WHERE project = :project AND path IN {_STALE})",
        f"DELETE FROM co_changes WHERE project = :project AND path IN {_STALE}",
        f"INSERT INTO history SELECT :project, l.path, {_DATE.format('min')},"
        f" {_DATE.format('max')}, count(*), count(DISTINCT author)"
        " FROM _lineages l CROSS JOIN files USING (project, path) CROSS JOIN _touches"
        " USING (lineage) CROSS JOIN _commits c ON c.id = commit_id WHERE project = :project"
        f" AND l.path IN {_STALE} AND current AND +kind = 'file' GROUP BY l.path",
        "INSERT INTO co_changes SELECT :project, a.path, b.path, count(*)"
        " FROM history CROSS JOIN _lineages a USING (project, path)"
        " CROSS JOIN _touches mine ON mine.lineage = a.lineage"
        f" CROSS JOIN _commits c ON c.id = mine.commit_id AND c.files <= {LARGEST_COMMIT}"
        " CROSS JOIN _touches theirs ON theirs.commit_id = c.id AND theirs.lineage <> a.lineage"
        " CROSS JOIN _lineages b ON b.lineage = theirs.lineage AND b.current"
        f" WHERE history.project = :project AND history.path IN {_STALE}"
        f" GROUP BY a.path, b.path HAVING count(*) >= {FEWEST_SHARED}"
        " AND EXISTS (SELECT 1 FROM history h WHERE h.project = :project AND h.path = b.path)",
        "INSERT OR IGNORE INTO co_changes SELECT project, other, path, commits FROM co_changes"
        f" WHERE project = :project AND path IN {_STALE}",
    ):
        run.db.execute(sql, values)
