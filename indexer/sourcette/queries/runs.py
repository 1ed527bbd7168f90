"""What syncs did, and what they left out. `project` is a name, or None for all."""

import json
from sqlite3 import Connection

from sourcette.queries.rows import Row, select

_CHOSEN = "WHERE project = coalesce(?, project)"


def latest_runs(db: Connection, project: str | None, limit: int) -> list[Row]:
    runs = select(
        db, f"SELECT * FROM sync_runs {_CHOSEN} ORDER BY id DESC LIMIT ?", (project, limit)
    )
    return [run | {"stage_ms": json.loads(run["stage_ms"])} for run in runs]


def skipped_by_reason(db: Connection, project: str | None) -> list[Row]:
    return select(
        db,
        "SELECT stage, reason, count(*) AS count, min(path) AS example FROM skipped"
        f" {_CHOSEN} GROUP BY stage, reason ORDER BY count DESC, stage, reason",
        (project,),
    )
