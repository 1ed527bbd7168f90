"""What the symbols in a file's facts stand for, going by the code graph."""

import json
import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from sourcette.stages.graph.facts import FUNCTIONS, TYPES, VARIABLES
from sourcette.stages.graph.parsing.files import RULE_FAULTS
from sourcette.stages.graph.parsing.grammars import TooSlow
from sourcette.stages.graph.routes.facts import (
    FILE,
    IMPORTED,
    PLACE,
    TYPE,
    UNSETTLED,
    Symbol,
    Text,
)
from sourcette.stages.graph.routes.reading.files import read_constants
from sourcette.store.run import Run
from sourcette.store.sources import read_source

_DEEPEST_CONSTANT = 8
_LONGEST_CONSTANT = 500
_ANNOTATION = re.compile(r"^\W*(?:\w+\.)*(\w+)")


class Node(NamedTuple):
    id: int
    kind: str
    name: str
    qualified_name: str
    path: str
    file: int | None
    line: int | None
    col: int | None
    modifiers: str | None
    bases: str | None


_NODE = (
    "SELECT id, kind, name, qualified_name, path, file, name_line, name_col, modifiers, bases"
    " FROM nodes"
)


def shared_depth(path: str, other: str) -> int:
    """Return how many folders two paths have in common."""
    return posixpath.commonpath([f"top/{path}", f"top/{other}"]).count("/")


class Symbols:
    def __init__(self, run: Run) -> None:
        self._run, self._db = run, run.db
        self.node = cache(self._node)
        self.find = cache(self._find)
        self.members = cache(self._members)
        self.supertypes = cache(self._supertypes)
        self.annotation_types = cache(self._annotation_types)
        self._defined_in = cache(self._read_definitions)
        self._references_in = cache(self._read_references)
        self._constants_in = cache(self._read_constants)
        self._constant = cache(self._read_constant)
        self._types: dict[str, list[Node]] | None = None

    def _node(self, id: int) -> Node:
        return Node._make(self._db.execute(f"{_NODE} WHERE id = ?", (id,)).fetchone())

    def _find(self, file: int, symbol: Symbol) -> int | None:
        """Return the node that a symbol in this file stands for."""
        found = self._owner(file, symbol)
        return self.member(found, symbol.member) if found and symbol.member else found

    def _owner(self, file: int, symbol: Symbol) -> int | None:
        if symbol.kind == PLACE:
            at = symbol.line, symbol.col
            if defined := self._defined_in(file).get(at):
                return defined
            targets = self._references_in(file)[at]
            return targets[0] if len(targets) == 1 else None
        if symbol.kind == IMPORTED:
            return self._imported(file, symbol.name.lstrip("/")) if symbol.name else None
        if symbol.kind == FILE:
            return self._nearest(file, self._files_ending(symbol.name)) if symbol.name else file
        if symbol.kind == TYPE:
            return self._nearest(file, self._types_ending(symbol.name))
        return None

    def _imported(self, file: int, specifier: str) -> int | None:
        row = self._db.execute(
            "SELECT target_id FROM imports WHERE source_id = ? AND NOT external"
            " AND substr(specifier, -length(?2)) = ?2 ORDER BY length(specifier), target",
            (file, specifier),
        ).fetchone()
        return row[0] if row else None

    def _read_definitions(self, file: int) -> dict[tuple[int, int], int]:
        sql = (
            "SELECT name_line, name_col, id FROM nodes WHERE file = ? ORDER BY qualified_name DESC"
        )
        return {(line, col): id for line, col, id in self._db.execute(sql, (file,))}

    def _read_references(self, file: int) -> dict[tuple[int, int], list[int]]:
        """Return the certain target of each place, or else the possible ones."""
        rows = self._db.execute(
            "SELECT r.line, col, certain, target FROM refs r CROSS JOIN nodes n ON n.id = target"
            " WHERE r.file = ? ORDER BY certain DESC, n.path, name_line",
            (file,),
        )
        targets = defaultdict(list)
        settled = set()
        for line, col, is_certain, target in rows:
            if (line, col) not in settled:
                targets[line, col].append(target)
            if is_certain:
                settled.add((line, col))
        return targets

    def possible(self, file: int, symbol: Symbol) -> list[int]:
        """Return the functions or variables of which a name means one, if it is not known which."""
        if found := self.find(file, symbol):
            return self.overriders(found)
        if symbol.kind != PLACE or symbol.member:
            return []
        return self._references_in(file)[symbol.line, symbol.col]

    def _files_ending(self, end: str) -> list[Node]:
        end = "/" + "/".join(part for part in end.split("/") if part.strip("."))
        package = f"{end[:-3]}/__init__.py" if end.endswith(".py") else end
        rows = self._db.execute(
            f"{_NODE} WHERE id IN (SELECT id FROM files WHERE project = ? AND name IN (?, ?))",
            (self._run.project.name, os.path.basename(end), os.path.basename(package)),
        )
        return [each for each in map(Node._make, rows) if f"/{each.path}".endswith((end, package))]

    def _types_ending(self, name: str) -> list[Node]:
        """Case is ignored, as Rails spells `api` either `Api` or `API`."""
        if self._types is None:
            self._types = defaultdict(list)
            sql = f"{_NODE} WHERE id BETWEEN ? AND ? AND kind IN ('class', 'module')"
            for each in map(Node._make, self._db.execute(sql, self._run.project.ids)):
                self._types[each.qualified_name.rpartition(".")[2].lower()].append(each)
        name = name.lower()
        namesakes = self._types.get(name.rpartition(".")[2], [])
        exact = [each for each in namesakes if each.qualified_name.lower() == name]
        ending = [each for each in namesakes if each.qualified_name.lower().endswith(f".{name}")]
        # Of those that only end so, the least nested is meant: `UserController`, not `Admin.`'s.
        return exact or [
            each
            for each in ending
            if len(each.qualified_name) == min(len(other.qualified_name) for other in ending)
        ]

    def _nearest(self, file: int, found: list[Node]) -> int | None:
        """Several applications in one project may each have a file or a class of one name."""
        here = self.node(file).path

        def distance(each: Node) -> tuple[int, int, str, int]:
            return -shared_depth(here, each.path), len(each.path), each.path, each.line or 0

        return min(found, key=distance).id if found else None

    # Members

    def _members(self, owner: int) -> dict[str, int]:
        rows = self._db.execute(
            "SELECT name, id FROM _edges CROSS JOIN nodes ON id = target"
            " WHERE source = ? AND _edges.kind = 'contains' ORDER BY path DESC, name_line DESC",
            (owner,),
        )
        return dict(rows)

    def _supertypes(self, type: int) -> list[int]:
        return self._linked("target FROM _edges WHERE source = ? AND kind = 'inherits'", type)

    def subtypes(self, type: int) -> list[int]:
        return self._linked("source FROM _edges WHERE target = ? AND kind = 'inherits'", type)

    def overriders(self, method: int) -> list[int]:
        return self._linked("source FROM _edges WHERE target = ? AND kind = 'overrides'", method)

    def _linked(self, query: str, node: int) -> list[int]:
        sql = f"SELECT id FROM nodes WHERE id IN (SELECT {query}) ORDER BY kind, path, name_line"
        return [id for (id,) in self._db.execute(sql, (node,))]

    def lineage(self, type: int) -> Iterator[int]:
        """Yield a type and those above it, the nearest first."""
        found = [type]
        for each in found:
            yield each
            found += [above for above in self.supertypes(each) if above not in found]

    def written_bases(self, type: int) -> str:
        """Return the supertypes as written, of a type and of those above it."""
        return " ".join(self.node(each).bases or "" for each in self.lineage(type))

    def _annotation_types(self, node: int) -> list[int]:
        """Return the project's own types among a definition's annotations or attributes."""
        sql = "SELECT file, coalesce(decorators, '[]') FROM nodes WHERE id = ?"
        file, written = self._db.execute(sql, (node,)).fetchone()
        names = [name for each in json.loads(written) for name in _ANNOTATION.findall(each)]
        found = [self._types_ending(f"{n}Attribute") or self._types_ending(n) for n in names]
        return list(filter(None, (self._nearest(file, each) for each in found)))

    def implementations(self, type: int) -> list[int]:
        """Return the classes that can be made of a type: itself, or else those below it."""
        found = [type]
        for each in found:
            if self._is_abstract(each):
                found += [below for below in self.subtypes(each) if below not in found]
        return [each for each in found if not self._is_abstract(each)]

    def _is_abstract(self, type: int) -> bool:
        node = self.node(type)
        return node.kind == "interface" or "abstract" in (node.modifiers or "").split()

    def member(self, owner: int, name: str) -> int | None:
        return next(
            filter(None, (self.members(each).get(name) for each in self.lineage(owner))), None
        )

    def is_callable(self, node: int) -> bool:
        return self.node(node).kind in FUNCTIONS | TYPES

    # Constants

    def text(self, file: int, text: Text, depth: int = 0) -> str:
        """Return a string with its constants filled in."""
        return "".join(
            part if isinstance(part, str) else self._constant(file, part, depth) for part in text
        )

    def _read_constant(self, file: int, symbol: Symbol, depth: int) -> str:
        found = self.find(file, symbol)
        node = self.node(found) if found else None
        if node and node.kind in FUNCTIONS:
            return ""  # It is middleware, which stood where a prefix could.
        if not (
            node and node.file and node.kind in VARIABLES | TYPES and depth < _DEEPEST_CONSTANT
        ):
            return UNSETTLED
        value = self._constants_in(node.file).get(Symbol(PLACE, node.line or 0, node.col or 0))
        text = UNSETTLED if value is None else self.text(node.file, value, depth + 1)
        return text if len(text) <= _LONGEST_CONSTANT else UNSETTLED

    def _read_constants(self, file: int) -> dict[Symbol, Text]:
        """They are read when needed and never stored, since a string may be a secret."""
        path, language, location, expected = self._db.execute(
            "SELECT f.path, language, e.path, digest FROM files f JOIN _entries e USING (id)"
            " WHERE id = ?",
            (file,),
        ).fetchone()
        root = os.fsencode(self._run.project.root or "")
        try:
            source, digest = read_source(root + b"/" + location, self._run.settings.max_parse_bytes)
        except OSError:
            source, digest = b"", b""
        if digest != expected:
            self._run.leave_unfinished()
        try:
            return read_constants(path, language, source)
        except (TooSlow, RecursionError, *RULE_FAULTS):
            return {}
