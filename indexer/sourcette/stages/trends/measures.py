"""What a snapshot measures, of the present index and of an index of the past alike."""

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping

from xxhash import xxh3_128_digest

from sourcette.stages.history.knowledge import key_people
from sourcette.store.projects import Project
from sourcette.store.run import Run
from sourcette.store.source_code import IS_OWN_CODE, IS_SOURCE

COMPLEX_FROM = 16
"""A function with this many paths through it, or more, counts as complex."""

Values = dict[tuple[str, str], float]
"""By scope and measure."""
Scopes = Callable[[str], tuple[str, ...]]
"""From a file's path to the scopes that it counts in: `.`, and its main folder if it has one."""


def source_lines(db: sqlite3.Connection, project: Project) -> dict[str, int]:
    sql = (
        f"SELECT path, coalesce(code_lines, lines, 0) FROM files WHERE project = ? AND {IS_SOURCE}"
    )
    return dict(db.execute(sql, (project.name,)))


def measure_files(
    db: sqlite3.Connection,
    project: Project,
    scopes_of: Scopes,
    knowers: Mapping[str, frozenset[str]],
) -> Values:
    """Return size, tests and, if `knowers` says who knows each file, the truck factor."""
    totals: dict[str, Counter[str]] = defaultdict(Counter, {".": Counter()})
    known = defaultdict(list)
    for path, is_source, lines in db.execute(
        f"SELECT path, {IS_SOURCE}, coalesce(code_lines, lines, 0) FROM files"
        f" WHERE project = ? AND {IS_OWN_CODE}",
        (project.name,),
    ):
        for scope in scopes_of(path):
            totals[scope]["files"] += is_source
            totals[scope]["code_lines" if is_source else "test_lines"] += lines
            if is_source and knowers.get(path):
                known[scope].append(knowers[path])
    values: Values = {}
    for scope, total in totals.items():
        values |= {(scope, name): total[name] for name in ("files", "code_lines", "test_lines")}
        if lines := total["code_lines"] + total["test_lines"]:
            values[scope, "test_share"] = round(total["test_lines"] / lines, 4)
    return values | {(scope, "truck_factor"): len(key_people(known[scope])) for scope in known}


def measure_graph(run: Run, scopes_of: Scopes) -> Values:
    """Return complexity, cycles and dependencies, for each scope that has source that is parsed."""
    db, project = run.db, run.project
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    scopes = {}
    for id, path, complexity, complex_functions in db.execute(
        "SELECT id, path, coalesce(complexity, 0),"
        f" (SELECT count(*) FROM nodes WHERE file = files.id AND complexity >= {COMPLEX_FROM})"
        f" FROM files WHERE project = ?1 AND {IS_SOURCE}"
        " AND language IN (SELECT language FROM coverage WHERE project = ?1 AND parsed)",
        (project.name,),
    ):
        scopes[id] = scopes_of(path)
        for scope in scopes[id]:
            totals[scope].update(complexity=complexity, complex_functions=complex_functions)
    for cycle in _cycles(run):
        members = Counter(scope for file in cycle for scope in scopes.get(file, ()))
        for scope, count in members.items():
            totals[scope].update(cycles=1, files_in_cycles=count)
    imported = db.execute(
        "SELECT source_id, target_id FROM packages p CROSS JOIN _imports ON target_id = p.id"
        " WHERE p.id BETWEEN ? AND ? AND status NOT IN ('stdlib', 'published')",
        project.ids,
    )
    for scope, _ in {
        (each, package) for file, package in imported for each in scopes.get(file, ())
    }:
        totals[scope]["dependencies"] += 1
    names = ("complexity", "complex_functions", "cycles", "files_in_cycles", "dependencies")
    return {(scope, name): total[name] for scope, total in totals.items() for name in names}


def _cycles(run: Run) -> list[list[int]]:
    """Return the files of each cycle, as `sourcette cycles` finds them.

    The last answer is kept, because loading igraph takes longer than the rest of a small sync.
    """
    sql = "SELECT source_id, target_id FROM _uses WHERE source_id BETWEEN ? AND ?"
    uses = run.db.execute(sql, run.project.ids).fetchall()
    if not uses:
        return []
    digest = xxh3_128_digest(repr(uses).encode())
    if run.recall("trends.uses") != digest:
        import numpy as np

        from sourcette.stages.analysis.cycles import find_cycles

        files, ends = np.unique(np.array(uses).ravel(), return_inverse=True)
        found = find_cycles(len(files), ends[::2], ends[1::2])
        with run.transaction():
            run.remember("trends.cycles", json.dumps([files[cycle].tolist() for cycle in found]))
            run.remember("trends.uses", digest)
    cycles: list[list[int]] = json.loads(run.recall("trends.cycles"))
    return cycles
