"""The name at a place: its definition, its uses, what implements it, and its calls.

`view` chooses all of that, or only the `definition` (for the card over a name), the `callers` or
the `callees` (for the lists that unfold).
"""

import re
from sqlite3 import Connection

from datasette_sourcette.page_request import PageError, PageRequest, Paging
from datasette_sourcette.pages.routes import visible_routes
from datasette_sourcette.permissions import SOURCE
from datasette_sourcette.reading.listing import snippet
from sourcette.queries.asking import Project
from sourcette.queries.coverage import why_unread
from sourcette.queries.graph import calls, inheritance, references
from sourcette.queries.graph.definitions import Definition, Meaning, load_definitions, meanings_at
from sourcette.queries.rows import Row
from sourcette.queries.tree import file_details
from sourcette.queries.tree.sources import changed_among

TABLES = (SOURCE, "nodes", "edges", "refs", "routes")
_FILES_PER_PAGE = 100
_USES_PER_PAGE = 1_000
"""A page ends with the file that takes it past this many."""
_CALLS_PER_PAGE = 100
_FIRST_CALLS = Paging(0, _CALLS_PER_PAGE)
_MOST_LISTED = 200
_MOST_USES_FOR_CALLERS = 3_000
"""With more, the callers are too slow to find for every visitor, and are a link away."""
_INHERITS_DOC = re.compile(r"(?i)(<inheritdoc\s*/>|\{@inheritDoc\})?")


def build(request: PageRequest) -> Row:
    request.require("nodes", "edges", "refs")
    view = request.choice("view", "all", "definition", "callers", "callees")
    with request.index.connect() as db:
        project, file = request.file(db)
        meanings = _meanings(request, db, file)
        first = meanings[0]
        page: Row = {
            "project": project.name,
            "name": first.name,
            "certain": first.certain,
            "definition": _described(request, _with_inherited_doc(db, first.definition)),
            "others": [_described(request, each.definition) for each in meanings[1:_MOST_LISTED]],
            "_view": view,
        }
        if view == "all":
            page |= _everything(request, db, project, first.definition)
        elif view != "definition":
            page |= _calls(db, first.definition, view, request.paging(_CALLS_PER_PAGE))
    return page


def _meanings(request: PageRequest, db: Connection, file: Row) -> list[Meaning]:
    """Return what the place can stand for, the surest first."""
    if "line" not in request.arguments and "name" not in request.arguments:
        raise PageError(400, "say where the name is with &line=, or what it is with &name=")
    line, col = request.number("line", 0, 0), request.number("col", 0, 0) or None
    name = request.arguments.get("name")
    meanings = meanings_at(db, file["id"], line, col, name)
    if not meanings and name and not col:
        around = file_details.definitions_named(db, file["id"], name, line or None)
        meanings = [
            Meaning(each.name, each, True, True) for each in load_definitions(db, around).values()
        ]
    if not meanings:
        reason = why_unread(db, file["id"]) or (
            "a local variable, a name from another package and one that could not be resolved"
            " have none"
        )
        raise PageError(404, f"no definition is known for {name or 'that place'}: {reason}")
    meanings.sort(key=lambda each: (not each.is_defined_here, not each.certain))
    distinct: dict[int, Meaning] = {}
    for meaning in meanings:
        if meaning.name == meanings[0].name:
            distinct.setdefault(meaning.definition.id, meaning)
    return list(distinct.values())


def _with_inherited_doc(db: Connection, definition: Definition) -> Definition:
    """A method without a doc comment of its own shows that of the one that it overrides."""
    if not _INHERITS_DOC.fullmatch(definition.doc or ""):
        return definition
    above = load_definitions(db, inheritance.overridden(db, [definition.id])).values()
    docs = (each.doc for each in above if not _INHERITS_DOC.fullmatch(each.doc or ""))
    return definition.replace(doc=next(docs, None))


def _described(request: PageRequest, definition: Definition) -> Row:
    row = {key: value for key, value in definition.as_dict().items() if key not in ("id", "file")}
    if not request.sees(SOURCE):
        row["signature"] = row["doc"] = None
    place = definition.project, definition.path, definition.line
    is_file = definition.id == definition.file
    row["url"] = request.links.file(*place)
    row["symbol_url"] = None if is_file else request.links.symbol(*place, definition.name)
    return row


def _everything(request: PageRequest, db: Connection, project: Project, found: Definition) -> Row:
    page = _uses(request, db, project, found)
    below = inheritance.implementations_of(db, [found.id])
    above = load_definitions(db, inheritance.overridden(db, [found.id]))
    page |= {
        "implementations": list(below.head(_MOST_LISTED)),
        "implementation_count": len(below),
        "overrides": [
            _described(request, each) | {"use_count": _use_count(db, each)}
            for each in above.values()
        ],
        "routes": [
            route for route in visible_routes(request, db, project) if _is_handler(found, route)
        ],
        "callers": None,
        "caller_count": None,
        **_calls(db, found, "callees", _FIRST_CALLS),
        "unseen": references.unseen_uses(db, [project], [found]),
    }
    if page["certain_count"] + page["possible_count"] <= _MOST_USES_FOR_CALLERS:
        page |= _calls(db, found, "callers", _FIRST_CALLS)
    if request.html and request.sees(SOURCE) and found.signature:
        page["_signature"] = snippet(found.signature, found.language)
    return page


def _is_handler(definition: Definition, route: Row) -> bool:
    """Overloads have one name, so the lines tell them apart."""
    name, path = route["handler_name"], route["handler_path"]
    if (name, path) != (definition.qualified_name, definition.path):
        return False
    return bool((definition.line or 0) <= route["handler_line"] <= (definition.end_line or 0))


def _use_count(db: Connection, definition: Definition) -> int:
    return sum(references.uses_by_file(db, [definition.id]).column("certain"))


def _uses(request: PageRequest, db: Connection, project: Project, found: Definition) -> Row:
    by_file = references.uses_by_file(db, [found.id])
    offset = request.number("offset", 0, 0)
    shown: list[Row] = []
    count = 0
    for file in by_file.replace(rows=by_file.rows[offset : offset + _FILES_PER_PAGE]):
        if count < _USES_PER_PAGE:
            shown.append(file)
            count += file["certain"] + file["possible"]
    uses = references.occurrences(db, [found.id], [file["file"] for file in shown])
    if request.sees(SOURCE):
        rows = list(references.with_text(db, [project], uses, request.location))
    else:
        rows = [row | {"text": None} for row in uses]
    paths = [found.path, *(file["path"] for file in shown)]
    changed = changed_among(db, request.location, [(project.name, path) for path in paths])
    end = offset + len(shown)
    return {
        "refs": rows,
        "certain_count": sum(by_file.column("certain")),
        "possible_count": sum(by_file.column("possible")),
        "file_count": len(by_file),
        "offset": offset,
        "next_offset": end if end < len(by_file) else None,
        "changed": sorted(path for _, path in changed),
    }


def _calls(db: Connection, found: Definition, view: str, paging: Paging) -> Row:
    """Return a page of the `callers` or the `callees`, and the number of all. Tests come last."""
    table = (calls.callers_of if view == "callers" else calls.callees_of)(db, [found.id])
    rows = list(table)
    if view == "callers":
        tests = file_details.tests_among(db, found.project, table.column("path"))
        rows.sort(key=lambda row: (not row["certain"], row["path"] in tests))
    return {
        view: paging.of(rows),
        f"{view.removesuffix('s')}_count": len(table),
        f"_next_{view}": paging.neighbours(len(table))["next_offset"],
    }
