"""What a file depends on, and what depends on it.

Between the files of a project, dependence is use: the table `uses`. A package, whether from
outside or published by another project in the index, is depended on by importing it.
"""

from collections.abc import Collection
from sqlite3 import Connection

from sourcette.core.strings.units import counted
from sourcette.core.table import Table
from sourcette.queries.asking import needs
from sourcette.queries.coverage import (
    akin,
    blind_spots,
    blind_spots_near,
    import_notices,
    outline_notices,
    why_unread,
)
from sourcette.queries.graph.publishing import Publishing
from sourcette.queries.lookup import files_at, find_files, unknown_path
from sourcette.store.projects import Project
from sourcette.store.value_lists import AMONG, listed

_COLUMNS = {
    "project": str, "source": str, "target": str, "external": bool, "line": int,
    "target_project": str, "type_only": bool, "deferred": bool, "refs": int,
}  # fmt: skip
_USES = (
    "SELECT project, source, target, 0 AS external, line, NULL, type_only, deferred, refs FROM uses"
)
_PACKAGE_IMPORTS = (
    "SELECT project, source, target, external, line, target_project, type_only, deferred, NULL"
    " FROM _imports WHERE external"
)


@needs("graph")
def deps(db: Connection, projects: list[Project], path: str) -> Table:
    """Return what a file uses and imports, or what a folder does outside itself."""
    files = find_files(db, projects, path)
    ids = listed(files)
    rows = db.execute(
        f"{_USES} WHERE source_id {AMONG} AND +target_id NOT {AMONG}"
        f" UNION ALL {_PACKAGE_IMPORTS} AND source_id {AMONG}"
        " ORDER BY project, source, external, target",
        (ids, ids, ids),
    )
    return Table(_COLUMNS, rows.fetchall(), _unread(db, projects, files))


def _unread(db: Connection, projects: list[Project], files: dict[int, Project]) -> list[str]:
    """Return the notices for a list of what these files use. Other files do not bear on it."""
    if len(files) > 1:
        return blind_spots_near(db, projects, files)
    [(file, project)] = files.items()
    reason = why_unread(db, file)
    if reason:
        return [f"{reason}, so what it uses is not known"]
    language = db.execute("SELECT language FROM files WHERE id = ?", (file,)).fetchone()
    return [*import_notices([project]), *outline_notices(db, [project], akin(language))]


@needs("graph", across_projects=True)
def dependents(db: Connection, projects: list[Project], target: str) -> Table:
    """Return the uses of a file or folder from outside it, or the imports of a package."""
    files = [id for project in projects for id in files_at(db, project, target)]
    named = "SELECT id FROM packages WHERE name = ? COLLATE NOCASE AND id BETWEEN ? AND ?"
    packages = [id for project in projects for (id,) in db.execute(named, (target, *project.ids))]
    if not files and not packages:
        raise unknown_path(db, projects, target, "file, folder or package")
    publishing = Publishing(db)
    elsewhere = [*publishing.packages_of(files), *publishing.aliases_of(packages)]
    ids = listed(files)
    rows = db.execute(
        f"{_USES} WHERE target_id {AMONG} AND +source_id NOT {AMONG}"
        f" UNION ALL {_PACKAGE_IMPORTS} AND target_id {AMONG} AND +source_id NOT {AMONG}"
        " ORDER BY external, project, source, target",
        (ids, ids, listed([*packages, *elsewhere]), ids),
    ).fetchall()
    if files:
        notices = [*_possible_users(db, files), *blind_spots_near(db, projects, files)]
    else:
        importers = db.execute(
            f"SELECT source_id FROM _imports WHERE target_id {AMONG}", (listed(packages),)
        ).fetchall()
        near = blind_spots_near(db, projects, (id for (id,) in importers))
        notices = near if importers else blind_spots(db, projects)
    return Table(_COLUMNS, rows, notices)


def _possible_users(db: Connection, files: list[int]) -> list[str]:
    (count,) = db.execute(
        "SELECT count(*) FROM (SELECT r.file FROM nodes n CROSS JOIN _refs r ON r.target = n.id"
        " WHERE n.file IN (SELECT value FROM json_each(?1))"
        " EXCEPT SELECT source_id FROM _uses WHERE target_id IN (SELECT value FROM json_each(?1))"
        " EXCEPT SELECT value FROM json_each(?1))",
        (listed(files),),
    ).fetchone()
    if not count:
        return []
    return [
        f"{counted(count, 'other file')} may use it, through a receiver of unknown type;"
        " `sourcette impact` includes them"
    ]


@needs("graph")
def shortest_chain(db: Connection, projects: list[Project], start: str, end: str) -> Table:
    """Return the uses that lead from `start` to `end`; of equal chains, the first by path."""
    starts, ends = find_files(db, projects, start), find_files(db, projects, end)
    for project in projects:
        goals = {id for id, owner in ends.items() if owner is project}
        origins = [id for id, owner in starts.items() if owner is project]
        if goals and (chain := _search(db, origins, goals)):
            sql = f"{_USES} WHERE source_id = ? AND target_id = ?"
            steps = [db.execute(sql, step).fetchone() for step in chain]
            return Table(_COLUMNS, steps)
    return Table(_COLUMNS, [], blind_spots_near(db, projects, [*starts, *ends]))


def _search(db: Connection, frontier: list[int], goals: Collection[int]) -> list[tuple[int, int]]:
    """Search breadth first, and return the steps of the first chain that reaches a goal."""
    origins = set(frontier)
    parents: dict[int, int] = {}
    sql = f"SELECT source_id, target_id FROM uses WHERE source_id {AMONG} ORDER BY source, target"
    while frontier:
        steps = db.execute(sql, (listed(frontier),)).fetchall()
        frontier = []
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
