"""Cycles of dependence, and the lines whose removal breaks each.

The analysis stage stores only which files form a cycle. Where best to cut it depends on how
often each file names the others, and on which lines, so that is worked out here.

A use is *type-only* if nothing is loaded for it, and *deferred* if its file is loaded only inside
a function. Both count unless they are left out.
"""

import json
from sqlite3 import Connection

from sourcette.core.record import Record
from sourcette.core.table import Table
from sourcette.queries.asking import needs, per_project, sql_limit
from sourcette.queries.coverage import blind_spots
from sourcette.store.cache import cached
from sourcette.store.projects import Project
from sourcette.store.value_lists import AMONG, listed

_GROUP = {"cycle": int, "size": int, "paths": list[str], "run_time_size": int}
_BREAK = {"source": str, "target": str, "line": int, "type_only": bool, "deferred": bool}


class Cut(Record):
    """A use of one file by another that must go."""

    source: str
    target: str
    lines: list[int | None]
    """All on which `source` names `target` or something in it. None where it is not known."""
    type_only: bool
    deferred: bool


class Remedy(Record):
    example: list[str]
    """One short loop, which ends where it starts."""
    cuts: list[Cut]


@needs("graph", "analysis")
def cycle_groups(
    db: Connection,
    projects: list[Project],
    type_only: bool = True,
    deferred: bool = True,
    limit: int | None = None,
) -> Table:
    """Return the files of each cycle, largest first. It is quick, however large they are.

    `run_time_size` is how many of them are in a cycle without the type-only uses: 0 for a cycle
    that exists only for the type checker.
    """

    def groups(project: Project) -> list[tuple[int, int, list[str], int]]:
        at_run_time = set[str]().union(*_stored(db, project, False, deferred, None))
        return [
            (number, len(paths), paths, len(at_run_time.intersection(paths)))
            for number, paths in enumerate(_stored(db, project, type_only, deferred, limit), 1)
        ]

    return per_project(projects, _GROUP, groups, blind_spots(db, projects))


@needs("graph", "analysis")
def cycles(
    db: Connection,
    projects: list[Project],
    type_only: bool = True,
    deferred: bool = True,
    limit: int | None = None,
) -> Table:
    """Return `cycle_groups`, each with a short loop and with every line that must go."""
    groups = cycle_groups(db, projects, type_only, deferred, limit)
    by_name = {project.name: project for project in projects}
    rows = []
    for project, number, size, paths, run_time_size in groups.rows:
        found = remedy(db, by_name[project], paths, type_only, deferred)
        breaks = [
            {"source": cut.source, "target": cut.target, "line": line}
            | {"type_only": cut.type_only, "deferred": cut.deferred}
            for cut in found.cuts
            for line in cut.lines
        ]
        rows.append((project, number, size, paths, found.example, breaks, run_time_size))
    columns = {
        "project": str, "cycle": int, "size": int, "paths": list[str], "example": list[str],
        "breaks": [_BREAK], "run_time_size": int,
    }  # fmt: skip
    return groups.replace(columns=columns, rows=rows)


@cached
def _stored(
    db: Connection, project: Project, type_only: bool, deferred: bool, limit: int | None
) -> list[list[str]]:
    rows = db.execute(
        "SELECT paths FROM _cycle_groups WHERE project = ? AND type_only = ? AND deferred = ?"
        " ORDER BY cycle LIMIT ?",
        (project.name, bool(type_only), bool(deferred), sql_limit(limit)),
    )
    return [json.loads(paths) for (paths,) in rows]


@cached
def remedy(
    db: Connection,
    project: Project,
    paths: list[str],
    type_only: bool = True,
    deferred: bool = True,
) -> Remedy:
    """Return uses among these files, with few references in all, without which no loop is left."""
    import numpy as np

    from sourcette.stages.analysis.feedback_arcs import feedback_arcs, shortest_loop

    sql = f"SELECT id, path FROM files WHERE project = ? AND path {AMONG} ORDER BY path"
    files = db.execute(sql, (project.name, listed(paths))).fetchall()
    vertex = {id: number for number, (id, _) in enumerate(files)}
    uses = sorted(
        (vertex[source], vertex[target], *about)
        for source, target, *about in db.execute(
            "SELECT source_id, target_id, refs, line, type_only, deferred FROM _uses"
            f" WHERE source_id {AMONG} AND type_only <= ? AND deferred <= ?",
            (listed(vertex), bool(type_only), bool(deferred)),
        )
        if target in vertex and source != target
    )
    sources, targets = (np.array([use[end] for use in uses], dtype=np.int64) for end in (0, 1))
    arcs = feedback_arcs(len(files), sources, targets, [max(use[2], 1) for use in uses])
    if not arcs:  # The files have changed since they were analysed.
        return Remedy([], [])
    cuts = []
    for source, target, _, line, is_type_only, is_deferred in (uses[arc] for arc in arcs):
        lines = _lines(db, files[source][0], files[target][0]) or [line]
        cuts.append(
            Cut(files[source][1], files[target][1], lines, bool(is_type_only), bool(is_deferred))
        )
    loop = shortest_loop(len(files), sources, targets, arcs[0])
    return Remedy([files[number][1] for number in loop], cuts)


def _lines(db: Connection, source: int, target: int) -> list[int | None]:
    rows = db.execute(
        "SELECT DISTINCT line FROM refs WHERE file = ?1 AND certain AND line IS NOT NULL"
        " AND (SELECT coalesce(n.file, n.id) FROM nodes n WHERE n.id = target) = ?2 ORDER BY line",
        (source, target),
    )
    return [line for (line,) in rows]


def describe_cycle(size: int, run_time_size: int) -> str:
    """Return a phrase such as "337 files, 96 of them at run time"."""
    if run_time_size == size:
        return f"{size:,} files"
    if not run_time_size:
        return f"{size:,} files, only through types"
    return f"{size:,} files, {run_time_size:,} of them at run time"
