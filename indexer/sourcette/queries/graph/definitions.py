"""Finding the definitions that a question names, by name or by a place in a file.

A question can write `total`, `Cart.total`, `Cart::total`, `shop.cart.total`,
`shop/cart.py::total`, `shop/cart.py:12` or `shop/cart.py:12:5`. A member may be inherited, and a
module may only pass a name on: see `indirect_names`.
"""

import re
from collections.abc import Iterable
from sqlite3 import Connection

from sourcette.core.errors import SourcetteError
from sourcette.core.record import Record
from sourcette.queries.graph.indirect_names import importers, members_of
from sourcette.queries.lookup import file_id, unknown_path
from sourcette.store.projects import Project
from sourcette.store.selection import clean_path
from sourcette.store.value_lists import AMONG, listed

_PLACE = re.compile(r"(?P<path>.*?[^:]):(?P<line>[0-9]{1,9})(?::(?P<col>[0-9]{1,9}))?", re.DOTALL)


class Definition(Record):
    """A row of `nodes`. What an import statement names can also be a whole file."""

    id: int
    project: str
    path: str
    line: int | None
    end_line: int | None
    kind: str
    name: str
    qualified_name: str
    signature: str | None
    doc: str | None
    file: int
    language: str | None


class Place(Record):
    path: str
    line: int
    col: int | None = None

    def __str__(self) -> str:
        return f"{self.path}:{self.line}" + ("" if self.col is None else f":{self.col}")


class Meaning(Record):
    """What a name at some place stands for."""

    name: str
    """As it is written there."""
    definition: Definition
    certain: bool
    is_defined_here: bool = False


def parse_place(text: str) -> Place | None:
    """Return the place in `path:line` or `path:line:col`, or None for anything else."""
    if found := _PLACE.fullmatch(text):
        col = int(found["col"]) if found["col"] else None
        return Place(found["path"], int(found["line"]), col)
    return None


def split_path(text: str) -> tuple[str, str]:
    """Split off what may be a path: `a.py::f` gives `a.py` and `::f`; `a.py:3`, `a.py` and `:3`."""
    place = parse_place(text)
    path = place.path if place else text.partition("::")[0]
    return path, text[len(path) :]


def load_definitions(db: Connection, ids: Iterable[int]) -> dict[int, Definition]:
    """Return these nodes by id, in order of project, path and line."""
    rows = db.execute(
        "SELECT n.id, n.project, f.path, line, end_line, n.kind, n.name, qualified_name, signature,"
        " doc, f.id, language FROM nodes n CROSS JOIN files f ON f.id = coalesce(file, n.id)"
        f" WHERE n.id {AMONG} ORDER BY n.project, f.path, line, qualified_name, name_col",
        (listed(ids),),
    )
    return {row[0]: Definition(*row) for row in rows}


def find_definitions(db: Connection, projects: list[Project], text: str) -> list[Definition]:
    """Return what `text` names, or raise an error that suggests what it might have meant.

    A line on which something is defined stands for that, rather than for the names that it uses.
    """
    place = parse_place(text)
    if place is None:
        return _named(db, projects, text)
    meanings = find_meanings(db, projects, place)
    best = max((meaning.is_defined_here, meaning.certain) for meaning in meanings)
    chosen = [each for each in meanings if (each.is_defined_here, each.certain) == best]
    return list(dict.fromkeys(meaning.definition for meaning in chosen))


def find_meanings(db: Connection, projects: list[Project], place: Place) -> list[Meaning]:
    """Return the meanings of the names at `place`, or raise an error if there are none."""
    files = [file for project in projects if (file := file_id(db, project, place.path))]
    if not files:
        raise unknown_path(db, projects, place.path, "file")
    meanings = [each for file in files for each in meanings_at(db, file, place.line, place.col)]
    if not meanings:
        from sourcette.queries.coverage import blind_spots_near, why_unread

        usual = (
            "a local variable, a name from another package and one that could not be resolved"
            " have none; `sourcette symbols NAME` looks by name"
        )
        unseen = blind_spots_near(db, projects, files)
        reason = why_unread(db, files[0]) or "; ".join([usual, *unseen])
        raise SourcetteError(f"no known definition for {place}: {reason}")
    return meanings


def meanings_at(
    db: Connection, file: int, line: int, col: int | None = None, name: str | None = None
) -> list[Meaning]:
    """Return what is defined and what is named on a line, from left to right.

    `col` chooses the name that covers that column, and `name` the one that is written so.
    """
    rows = db.execute(
        "SELECT name_col AS col, name, id, 1, 1 FROM nodes"
        " WHERE file = ?1 AND coalesce(name_line, line) = ?2"
        " UNION ALL SELECT col, name, target, certain, 0 FROM refs WHERE file = ?1 AND line = ?2",
        (file, line),
    ).fetchall()
    definitions = load_definitions(db, (row[2] for row in rows))
    order = {id: position for position, id in enumerate(definitions)}
    meanings = []
    for start, written, id, certain, is_defined in sorted(
        rows, key=lambda row: (row[0] or 0, order[row[2]])
    ):
        # Format 1 has no columns.
        covers = col is None or start is None or start <= col < start + len(written)
        if covers and name in (None, written):
            meanings.append(Meaning(written, definitions[id], bool(certain), bool(is_defined)))
    return list(dict.fromkeys(meanings))


def _named(db: Connection, projects: list[Project], text: str) -> list[Definition]:
    path, _, rest = text.partition("::")
    files = [file for project in projects if rest and (file := file_id(db, project, path))]
    if rest and not files and "/" in path:
        raise unknown_path(db, projects, path, "file")
    wanted = _dotted(rest if files else text)
    qualifier, _, name = wanted.rpartition(".")
    qualifier_name = qualifier.rpartition(".")[2]
    sql = "SELECT id FROM nodes WHERE name IN (?, ?) AND id BETWEEN ? AND ? AND +file IS NOT NULL"
    rows = [db.execute(sql, (name, qualifier_name or name, *each.ids)) for each in projects]
    loaded = load_definitions(db, (id for found in rows for (id,) in found))
    namesakes = {id: each for id, each in loaded.items() if each.name == name}

    def is_meant(file: int, path: str, qualified_name: str, dotted: str) -> bool:
        return (not files or file in files) and _is_written_so(path, qualified_name, dotted)

    chosen = set()
    for id, each in loaded.items():
        if id in namesakes and is_meant(each.file, each.path, each.qualified_name, wanted):
            chosen.add(id)
        elif qualifier and is_meant(each.file, each.path, each.qualified_name, qualifier):
            chosen.update(members_of(db, id, namesakes))
    if not chosen:
        found = importers(db, namesakes)
        chosen = {id for file, path, id in found if is_meant(file, path, name, wanted)}
    if not chosen:
        raise _unknown_name(db, projects, text, namesakes.values())
    return [each for id, each in namesakes.items() if id in chosen]


def _dotted(name: str) -> str:
    """Ruby and Javadoc write `Class#method`, while JavaScript's private names start with `#`."""
    return re.sub(r"(?<=\w)#", ".", name.replace("::", ".").removesuffix("()"))


def _is_written_so(path: str, qualified_name: str, dotted: str) -> bool:
    """Tell whether `dotted` ends a name as a member of its module, or as one of its folder."""
    module, folder = path.rpartition(".")[0], path.rpartition("/")[0]
    full_names = (f".{scope.replace('/', '.')}.{qualified_name}" for scope in (module, folder))
    return any(full.endswith(f".{dotted}") for full in full_names)


def _unknown_name(
    db: Connection, projects: list[Project], text: str, namesakes: Iterable[Definition]
) -> SourcetteError:
    from sourcette.queries.coverage import blind_spots, outline_notices

    close = sorted({f"{each.path}::{each.qualified_name}" for each in namesakes})[:3]
    if close:
        hint = " ".join([f"did you mean {' or '.join(close)}?", *outline_notices(db, projects)])
    elif any(file_id(db, project, text) for project in projects):
        hint = f"that is a file: see `sourcette dependents {clean_path(text)}`"
    else:
        hint = "; ".join(["`sourcette symbols TEXT` finds names", *blind_spots(db, projects)])
    return SourcetteError(f"no definition {text!r} in the index; {hint}")


def owners_of(projects: list[Project], definitions: Iterable[Definition]) -> list[Project]:
    """Return those of the projects that hold any of these definitions."""
    names = {definition.project for definition in definitions}
    return [project for project in projects if project.name in names]


def with_members(db: Connection, ids: Iterable[int]) -> list[int]:
    """Return these definitions and all that is defined inside them."""
    rows = db.execute(
        "WITH RECURSIVE inside (id) AS (SELECT value FROM json_each(?) UNION"
        " SELECT target FROM inside CROSS JOIN _edges ON source = id AND kind = 'contains')"
        " SELECT id FROM inside",
        (listed(ids),),
    )
    return [id for (id,) in rows]


def ambiguity_notices(text: str, definitions: list[Definition]) -> list[str]:
    """Say so if a name stands for several things, or for another. Overloads count as one."""
    distinct = list(dict.fromkeys(f"{each.path}::{each.qualified_name}" for each in definitions))
    if len(distinct) > 1:
        return [f"{text} stands for {len(distinct):,} definitions; choose one, as in {distinct[0]}"]
    if distinct and not parse_place(text) and _is_inherited(text, definitions[0]):
        return [f"{text} is inherited, so this is about all of {distinct[0]}"]
    return []


def _is_inherited(text: str, found: Definition) -> bool:
    """Tell whether a member was asked for under the name of another type than its own."""
    written = _dotted(text).split(".")[-2:]
    own = found.qualified_name.split(".")[-2:]
    is_bare = len(written) == 1 or text.endswith(f"{found.path}::{found.name}")
    return found.kind in ("method", "field") and not is_bare and written != own
