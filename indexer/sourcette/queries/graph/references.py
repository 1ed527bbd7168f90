"""Uses of names: where a definition is used, and what the names in a file stand for.

`refs` and `definition` take a name or a place as a person writes it. The other functions take
ids, for the pages. A *possible* reference is a member of the right name on a receiver whose type
is unknown. Every list here puts those after the certain ones.
"""

from collections.abc import Iterable
from functools import lru_cache
from sqlite3 import Connection
from typing import NamedTuple

from sourcette.core.decoding import decode
from sourcette.core.record import Record
from sourcette.core.strings.units import counted
from sourcette.core.table import Table
from sourcette.queries.asking import needs
from sourcette.queries.coverage import (
    blind_spots,
    has_all_references,
    outline_notices,
    unresolved_notices,
)
from sourcette.queries.graph.definitions import (
    Definition,
    Meaning,
    ambiguity_notices,
    find_definitions,
    find_meanings,
    load_definitions,
    owners_of,
    parse_place,
)
from sourcette.queries.graph.inheritance import overridden
from sourcette.queries.graph.publishing import Publishing
from sourcette.store.cache import cached
from sourcette.store.projects import Project
from sourcette.store.sources import Sources
from sourcette.store.value_lists import AMONG, listed

_LONGEST_TEXT = 200
_OCCURRENCE = {
    "project": str, "path": str, "line": int, "col": int, "name": str, "kind": str,
    "certain": bool, "source": str, "target": str, "target_path": str, "is_test": bool,
}  # fmt: skip


@needs("graph")
def refs(
    db: Connection, projects: list[Project], name: str, location: str, limit: int | None = None
) -> Table:
    """Return every use of a definition, with the text of its line where the source is at hand."""
    definitions = find_definitions(db, projects, name)
    ids = [definition.id for definition in definitions]
    found = with_text(db, projects, occurrences(db, ids).head(limit), location)
    notices = [
        *ambiguity_notices(name, definitions),
        *_through_supertypes(db, ids),
        *unseen_uses(db, projects, definitions),
    ]
    return found.replace(notices=notices)


@needs("graph")
def definition(db: Connection, projects: list[Project], place: str) -> Table:
    """Return where the names at `path:line[:col]` are defined, or where a name is."""
    if parsed := parse_place(place):
        meanings = find_meanings(db, projects, parsed)
    else:
        meanings = [
            Meaning(each.name, each, True) for each in find_definitions(db, projects, place)
        ]
    rows = []
    for meaning in sorted(meanings, key=lambda meaning: not meaning.certain):
        found = meaning.definition
        rows.append((
            found.project, found.path, found.line, found.end_line, found.kind, meaning.name,
            found.qualified_name, found.signature, meaning.certain,
        ))  # fmt: skip
    columns = {
        "project": str, "path": str, "line": int, "end_line": int, "kind": str, "name": str,
        "qualified_name": str, "signature": str, "certain": bool,
    }  # fmt: skip
    definitions = [meaning.definition for meaning in meanings]
    languages = {each.language for each in definitions}
    notices = outline_notices(db, owners_of(projects, definitions), languages)
    return Table(columns, list(dict.fromkeys(rows)), notices)


def occurrences(
    db: Connection, targets: Iterable[int], files: Iterable[int] | None = None
) -> Table:
    """Return the uses of these nodes, in every file or in some. An occurrence is listed once.

    `source` is the definition that holds the use, or None at the top level of a file.
    """
    in_files = "" if files is None else f"AND r.file {AMONG}"
    rows = db.execute(
        "SELECT r.project, r.path, r.line, r.col, r.name, r.kind, r.certain,"
        " CASE WHEN s.file IS NOT NULL THEN s.qualified_name END, t.qualified_name, t.path, is_test"
        " FROM refs r CROSS JOIN nodes t ON t.id = r.target CROSS JOIN files f ON f.id = r.file"
        f" LEFT JOIN nodes s ON s.id = r.source WHERE r.target {AMONG}"
        f" {in_files} ORDER BY r.certain DESC, 1, 2, 3, 4, 10, 9, 6, 8",
        [listed(ids) for ids in (targets, files) if ids is not None],
    )
    by_place: dict[tuple[object, ...], tuple[object, ...]] = {}
    for row in rows:
        by_place.setdefault(row[:5], row)
    return Table(_OCCURRENCE, list(by_place.values()))


@cached
def uses_by_file(db: Connection, targets: list[int]) -> Table:
    """Return how often each file uses these nodes: certain users first, and tests last."""
    rows = db.execute(
        "SELECT f.project, f.path, is_test, sum(certain), sum(NOT certain), min(line), f.id FROM"
        f" (SELECT file, line, max(certain) AS certain FROM refs WHERE target {AMONG}"
        "  GROUP BY file, line, col) CROSS JOIN files f ON f.id = file"
        " GROUP BY f.id ORDER BY sum(certain) = 0, is_test, f.project, f.path",
        (listed(targets),),
    )
    columns = {"project": str, "path": str, "is_test": bool, "certain": int, "possible": int}
    return Table(columns | {"line": int, "file": int}, rows.fetchall())


def with_text(db: Connection, projects: list[Project], table: Table, location: str) -> Table:
    """Add the column `text` to rows that start with project, path and line.

    It is None where the source cannot be read, or has changed since it was indexed.
    """
    sources, by_name = Sources(db, location), {project.name: project for project in projects}

    @lru_cache(maxsize=4)
    def lines_of(project: str, path: str) -> list[str]:
        return indexed_lines(sources, by_name[project], path)

    def text(project: str, path: str, line: int | None) -> str | None:
        lines = lines_of(project, path)
        return lines[line - 1].strip()[:_LONGEST_TEXT] if line and line <= len(lines) else None

    rows = [(*row, text(*row[:3])) for row in table.rows]
    return table.replace(columns={**table.columns, "text": str}, rows=rows)


def indexed_lines(sources: Sources, project: Project, path: str) -> list[str]:
    """Return a file's lines as the graph counts them, or none if they cannot be had."""
    source = sources.read(project, path)
    if source.content is None or source.changed or path.endswith(".ipynb"):
        return []  # A notebook's lines are those of its cells, not of its JSON.
    return decode(source.content).split("\n")


def unseen_uses(
    db: Connection, projects: list[Project], definitions: list[Definition]
) -> list[str]:
    """Return the notices for any list of the uses of these definitions."""
    owners = owners_of(projects, definitions)
    languages = {definition.language for definition in definitions}
    notices = unresolved_notices(db, owners, (each.name for each in definitions), languages)
    notices += blind_spots(db, owners, languages)
    notices += [
        f"{project.name} was indexed by an older sourcette, which knew only some calls and imports"
        for project in owners
        if project.origin == "scan" and not has_all_references(db, project)
    ]
    packages = Publishing(db).packages_of({definition.file for definition in definitions})
    sql = f"SELECT count(DISTINCT source_id) FROM _imports WHERE target_id {AMONG}"
    if importers := db.execute(sql, (listed(packages),)).fetchone()[0]:
        notices.append(
            f"its package is imported by {counted(importers, 'file')} of other projects, whose"
            " uses are not resolved; `sourcette dependents` lists them"
        )
    return notices


def _through_supertypes(db: Connection, ids: list[int]) -> list[str]:
    inherited = overridden(db, ids)
    sql = f"SELECT DISTINCT target FROM _refs WHERE target {AMONG}"
    used = load_definitions(db, (id for (id,) in db.execute(sql, (listed(inherited),))))
    if not used:
        return []
    first = next(iter(used.values())).qualified_name
    return [f"it is also used as {first}, which it overrides; `sourcette callers` has those calls"]


class Link(NamedTuple):
    """One name in a file, and one thing that it stands for."""

    line: int | None
    col: int | None
    name: str
    kind: str
    certain: bool
    target: int


class FileLinks(Record):
    links: list[Link]
    """In order of line and column. A name with several possible targets has a link for each."""
    targets: dict[int, Definition]


def file_links(db: Connection, file: int) -> FileLinks:
    """Return all the names in a file that stand for something in the project."""
    sql = "SELECT line, col, name, kind, certain, target FROM refs WHERE file = ?"
    links = [
        Link(line, col, name, kind, bool(certain), target)
        for line, col, name, kind, certain, target in db.execute(sql, (file,))
    ]
    targets = load_definitions(db, {link.target for link in links})
    order = {id: position for position, id in enumerate(targets)}
    links.sort(key=lambda link: (link.line or 0, link.col or 0, order[link.target]))
    return FileLinks(links, targets)


def references_between(db: Connection, source: int, target: int) -> Table:
    """Return the certain references that make the file `source` use the file `target`."""
    rows = db.execute(
        "SELECT r.project, r.path, r.line, r.col, r.name, r.kind, t.qualified_name, t.path, t.line"
        " FROM refs r CROSS JOIN nodes t ON t.id = r.target"
        " WHERE r.file = ? AND certain AND coalesce(t.file, t.id) = ? ORDER BY 3, 4, 7, 9",
        (source, target),
    )
    columns = {"project": str, "path": str, "line": int, "col": int, "name": str, "kind": str}
    return Table(columns | {"target": str, "target_path": str, "target_line": int}, rows.fetchall())
