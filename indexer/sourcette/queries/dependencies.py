"""What imports what, and what calls what."""

import sqlite3
from collections.abc import Collection

from sourcette.core.errors import SourcetteError
from sourcette.queries.analysis import Rows
from sourcette.queries.lookup import AMONG, files_at, find_files, listed, unknown_path
from sourcette.queries.publishing import Publishing
from sourcette.store.projects import Project
from sourcette.store.selection import clean_path

_IMPORTS = (
    "SELECT project, source, target, external, line, target_project, type_only, deferred"
    " FROM imports"
)


def deps(db: sqlite3.Connection, projects: list[Project], path: str) -> Rows:
    files = listed(find_files(db, projects, path))
    return db.execute(
        f"{_IMPORTS} WHERE source_id {AMONG} AND target_id NOT {AMONG}"
        " ORDER BY project, source, external, target",
        (files, files),
    ).fetchall()


def dependents(db: sqlite3.Connection, projects: list[Project], target: str) -> Rows:
    files = [id for project in projects for id in files_at(db, project, target)]
    named = "SELECT id, status FROM packages WHERE name = ? COLLATE NOCASE AND id BETWEEN ? AND ?"
    packages = dict(row for p in projects for row in db.execute(named, (target, *p.ids)))
    if not files and not packages:
        raise unknown_path(db, projects, target, "file, folder or package")
    publishing = Publishing(db)
    elsewhere = [*publishing.packages_of(files), *publishing.aliases_of(packages)]
    return db.execute(
        f"{_IMPORTS} WHERE target_id {AMONG} AND source_id NOT {AMONG}"
        " ORDER BY external, project, source, target",
        (listed([*files, *packages, *elsewhere]), listed(files)),
    ).fetchall()


def shortest_chain(db: sqlite3.Connection, projects: list[Project], start: str, end: str) -> Rows:
    """Return the imports that lead from `start` to `end`; of equal chains, the first by path."""
    starts, ends = find_files(db, projects, start), find_files(db, projects, end)
    for project in projects:
        goals = {id for id, owner in ends.items() if owner is project}
        origins = [id for id, owner in starts.items() if owner is project]
        if goals and (chain := _search(db, origins, goals)):
            sql = f"{_IMPORTS} WHERE source_id = ? AND target_id = ?"
            return [db.execute(sql, step).fetchone() for step in chain]
    return []


def _search(
    db: sqlite3.Connection, frontier: list[int], goals: Collection[int]
) -> list[tuple[int, int]]:
    origins = set(frontier)
    parents: dict[int, int] = {}
    sql = (
        f"SELECT source_id, target_id FROM imports WHERE source_id {AMONG} ORDER BY source, target"
    )
    while frontier:
        steps, frontier = db.execute(sql, (listed(frontier),)).fetchall(), []
        for source, target in steps:
            if target in goals:
                chain = [(source, target)]
                while source not in origins:
                    chain.append((parents[source], source))
                    source = parents[source]
                return chain[::-1]
            if target not in parents and target not in origins:
                parents[target] = source
                frontier.append(target)
    return []


def callers(db: sqlite3.Connection, projects: list[Project], name: str) -> Rows:
    definitions = listed(_definitions(db, projects, name))
    return db.execute(
        "SELECT a.project, a.path, e.line, a.qualified_name, b.qualified_name, b.path FROM edges e"
        " JOIN nodes a ON a.id = source JOIN nodes b ON b.id = target"
        f" WHERE target {AMONG} AND e.kind = 'calls' ORDER BY 1, 2, 3, 4, 5, 6",
        (definitions,),
    ).fetchall()


def _definitions(db: sqlite3.Connection, projects: list[Project], name: str) -> list[int]:
    """Find `f`, `Class.f`, `Class::f`, `module.f` or `path::f`."""
    place, _, rest = name.partition("::")
    in_file = rest and any(files_at(db, project, place) for project in projects) and "." in place
    wanted = (rest if in_file else name).replace("::", ".").removesuffix("()")
    sql = (
        "SELECT id, path, qualified_name FROM nodes"
        " WHERE name = ? AND id BETWEEN ? AND ? AND +file IS NOT NULL"
    )
    last = wanted.rpartition(".")[2]
    found = [row for project in projects for row in db.execute(sql, (last, *project.ids))]
    chosen = [
        id
        for id, path, qualified in found
        if (not in_file or path == clean_path(place))
        and any(f".{scope}.{qualified}".endswith(f".{wanted}") for scope in _scopes(path))
    ]
    if not chosen:
        close = " or ".join(sorted({f"{path}::{qualified}" for _, path, qualified in found})[:3])
        hint = f"did you mean {close}?" if close else "`sourcette symbols TEXT` finds names"
        raise SourcetteError(f"no definition {name!r} in the index; {hint}")
    return chosen


def _scopes(path: str) -> tuple[str, str]:
    """Return the dotted names of the module at `path` and of its folder."""
    return path.rpartition(".")[0].replace("/", "."), path.rpartition("/")[0].replace("/", ".")
