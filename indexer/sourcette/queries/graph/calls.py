"""Who calls a definition, and what it calls.

A row stands for all the calls from one definition to another, and has the line of the first.
Certain calls come from `edges`, which a project that was imported has too. Possible ones come
from `refs`. They are listed only when asked for, and otherwise counted in a notice.
"""

import re
from collections.abc import Collection
from sqlite3 import Connection

from sourcette.core.strings.units import counted
from sourcette.core.table import Table
from sourcette.queries.asking import needs
from sourcette.queries.coverage import import_notices, outline_notices, why_unread
from sourcette.queries.graph.definitions import (
    Definition,
    ambiguity_notices,
    find_definitions,
    owners_of,
    with_members,
)
from sourcette.queries.graph.inheritance import overridden, overriding
from sourcette.queries.graph.references import indexed_lines, unseen_uses
from sourcette.store.projects import Project
from sourcette.store.sources import Sources
from sourcette.store.value_lists import AMONG, listed

_COLUMNS = {
    "project": str, "path": str, "line": int, "caller": str, "callee": str, "callee_path": str,
    "callee_line": int, "certain": bool, "indirect": bool,
}  # fmt: skip
_MOST_NAMED = 5
_Call = tuple[int, int, int | None, bool]
"""Caller, callee, line, and whether it is certain."""


@needs("graph")
def callers(db: Connection, projects: list[Project], name: str, possible: bool = False) -> Table:
    definitions = find_definitions(db, projects, name)
    ids = [definition.id for definition in definitions]
    notices = [
        *ambiguity_notices(name, definitions),
        *_uses_as_value(
            db, [each.id for each in definitions if each.kind in ("function", "method")]
        ),
        *unseen_uses(db, projects, definitions),
    ]
    found = callers_of(db, ids).replace(notices=notices)
    return found if possible else _without_possible(found, "caller")


@needs("graph")
def callees(
    db: Connection, projects: list[Project], name: str, possible: bool = False, *, location: str
) -> Table:
    definitions = find_definitions(db, projects, name)
    notices = ambiguity_notices(name, definitions)
    notices += filter(None, (why_unread(db, file) for file in {each.file for each in definitions}))
    owners = owners_of(projects, definitions)
    notices += import_notices(owners)
    notices += outline_notices(db, owners, {each.language for each in definitions})
    notices += _unresolved_inside(db, projects, definitions, location)
    found = callees_of(db, [definition.id for definition in definitions]).replace(notices=notices)
    return found if possible else _without_possible(found, "callee")


def callers_of(db: Connection, ids: list[int]) -> Table:
    """Return the calls that can run these definitions.

    An `indirect` call names a method that one of these overrides. For a method of an interface,
    which runs nothing itself, it names one that implements it.
    """
    sql = (
        "SELECT target FROM _edges CROSS JOIN nodes ON id = source"
        f" WHERE target {AMONG} AND _edges.kind = 'contains'"
        " AND nodes.kind IN ('interface', 'trait')"
    )
    abstract = [id for (id,) in db.execute(sql, (listed(ids),))]
    indirect = {*overridden(db, ids), *overriding(db, abstract)} - set(ids)
    targets = (listed([*ids, *indirect]),)
    calls: list[_Call] = db.execute(
        f"SELECT source, target, line, 1 FROM _edges WHERE target {AMONG} AND kind = 'calls'",
        targets,
    ).fetchall()
    calls += db.execute(
        "SELECT source, target, min(line), 0 FROM refs"
        f" WHERE target {AMONG} AND kind = 'call' AND NOT certain GROUP BY source, target",
        targets,
    )
    # A method that calls the one that it overrides, as with `super`, does not call itself.
    own = set(ids)
    calls = [call for call in calls if not (call[0] in own and call[1] in indirect)]
    table = _described(db, calls, indirect)
    # One call on an unknown receiver may be to several of these, but it is one caller.
    seen: set[tuple[str, ...]] = set()
    rows = []
    for project, path, line, caller, *callee, certain, is_indirect in table.rows:
        if certain or (project, path, caller) not in seen:
            rows.append((project, path, line, caller, *callee, certain, is_indirect))
        seen.add((project, path, caller))
    return table.replace(rows=rows)


def callees_of(db: Connection, ids: list[int]) -> Table:
    """Return the calls that these definitions make, and those inside them, in order of line."""
    sources = listed(with_members(db, ids))
    calls: list[_Call] = db.execute(
        f"SELECT source, target, line, 1 FROM _edges WHERE source {AMONG} AND kind = 'calls'",
        (sources,),
    ).fetchall()
    certain = {call[:2] for call in calls}
    possible = db.execute(
        "SELECT source, target, min(line), 0 FROM refs"
        f" WHERE file IN (SELECT coalesce(file, id) FROM nodes WHERE id {AMONG}) AND source {AMONG}"
        " AND kind = 'call' AND NOT certain GROUP BY source, target",
        (listed(ids), sources),
    )
    return _described(db, [*calls, *(call for call in possible if call[:2] not in certain)], ())


def _described(db: Connection, calls: list[_Call], indirect: Collection[int]) -> Table:
    sql = f"SELECT id, project, path, qualified_name, line FROM nodes WHERE id {AMONG}"
    ends = listed({end for call in calls for end in call[:2]})
    nodes = {id: about for id, *about in db.execute(sql, (ends,))}
    rows = []
    for caller, callee, line, certain in calls:
        project, path, caller_name, _ = nodes[caller]
        _, callee_path, callee_name, callee_line = nodes[callee]
        about_callee = (callee_name, callee_path, callee_line)
        rows.append((project, path, line, caller_name, *about_callee, certain, callee in indirect))
    rows.sort(key=lambda row: (not row[7], row[:2], row[2] or 0, row[8], row[3:6], row[6] or 0))
    return Table(_COLUMNS, rows)


def _without_possible(calls: Table, noun: str) -> Table:
    possible = calls.where(lambda row: not row["certain"])
    if not possible:
        return calls
    files = len(set(possible.column("path" if noun == "caller" else "callee_path")))
    notice = (
        f"{counted(len(possible), f'possible {noun}')} in {counted(files, 'file')} left out,"
        " as the type of the receiver is unknown; --possible lists them"
    )
    return calls.where(lambda row: row["certain"]).replace(notices=[notice, *calls.notices])


def _unresolved_inside(
    db: Connection, projects: list[Project], definitions: list[Definition], location: str
) -> list[str]:
    """Name what these definitions may call, though it got no target, not even a possible one.

    Such names are stored for a whole file, so the source says which stand in a definition.
    """
    sources, by_name = Sources(db, location), {project.name: project for project in projects}
    sql = "SELECT name FROM _unresolved WHERE file = ? AND uses > possible"
    found: set[str] = set()
    for each in definitions:
        project = by_name[each.project]
        names = {name for (name,) in db.execute(sql, (each.file,))}
        lines = indexed_lines(sources, project, each.path) if names else []
        if lines and each.line:
            text = "\n".join(lines[each.line - 1 : each.end_line])
            names = {name for name in names if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text)}
        found |= names
    found = _callable(db, owners_of(projects, definitions), found) if found else found
    if not found:
        return []
    named = ", ".join(sorted(found)[:_MOST_NAMED])
    more = f" and {len(found) - _MOST_NAMED} more" if len(found) > _MOST_NAMED else ""
    return [f"it may also call {named}{more}, of which some uses could not be resolved"]


def _callable(db: Connection, projects: list[Project], names: Collection[str]) -> set[str]:
    """Return those of the names that some function or class has."""
    sql = (
        f"SELECT name FROM nodes WHERE name {AMONG} AND id BETWEEN ? AND ?"
        " AND kind IN ('function', 'method', 'class')"
    )
    wanted = listed(names)
    return {name for project in projects for (name,) in db.execute(sql, (wanted, *project.ids))}


def _uses_as_value(db: Connection, functions: list[int]) -> list[str]:
    sql = f"SELECT count(*) FROM refs WHERE target {AMONG} AND kind = 'value' AND certain"
    (count,) = db.execute(sql, (listed(functions),)).fetchone()
    if not count:
        return []
    return [f"it is also used as a value in {counted(count, 'place')}; see `sourcette refs`"]
