"""The project as a resolver sees it: loaded on demand, with a note of all that was asked."""

import json
import os
import sqlite3
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from typing import Any

from sourcette.stages.graph import keys
from sourcette.stages.graph.expressions import Expr, called_name
from sourcette.stages.graph.facts import EVERYTHING, FILE, Body, Interface
from sourcette.stages.graph.paths import folder_of, join, name_of, upwards
from sourcette.stages.graph.resolving.memo import Memo
from sourcette.stages.graph.resolving.values import Value
from sourcette.stages.graph.table import ECOSYSTEMS, manifest_ecosystem
from sourcette.store.projects import Project

Manifest = dict[str, Any]
_CACHED = 200_000
_CACHED_FILES = 3000
_CACHED_BODIES = 600


class Unit:
    """The interface of a parsed file."""

    def __init__(self, file: int, nodes: Sequence[int], interface: Interface) -> None:
        self.file, self.nodes, self.key = file, nodes, keys.interface_key(file)
        self.definitions, self.imports = interface.definitions, interface.imports
        self.aliases, self.notes = interface.aliases, interface.notes
        self.expressions = interface.expressions
        self._values = {FILE: Value("file", file)}
        self.members: dict[tuple[int, str], list[int]] = {}
        """By scope and name, the positions of the definitions."""
        self.owners: dict[str, dict[str, int]] = {}
        """By owner and name, the first of the methods that are written outside their type."""
        for position, each in enumerate(self.definitions):
            if each.owner:
                self.owners.setdefault(each.owner, {}).setdefault(each.name, position)
            else:
                self.members.setdefault((each.parent, each.name), []).append(position)

    def value(self, position: int) -> Value:
        value = self._values.get(position)
        if value is None:
            kind, node = self.definitions[position].kind, self.nodes[position]
            value = self._values[position] = Value(kind, self.file, position, node)
        return value

    @cached_property
    def children(self) -> dict[int, list[int]]:
        """By scope, the positions of its members."""
        children: dict[int, list[int]] = {}
        for (scope, _), positions in self.members.items():
            children.setdefault(scope, []).extend(positions)
        return children

    @cached_property
    def wildcards(self) -> dict[int, list[int]]:
        """By scope, the positions of its imports of everything."""
        found: dict[int, list[int]] = {}
        for position, entry in enumerate(self.imports):
            if entry.name == EVERYTHING:
                found.setdefault(entry.scope, []).append(position)
        return found


@cache
def _library_interface(name: str) -> Interface:
    from sourcette.stages.graph.parsing.files import extract
    from sourcette.stages.graph.parsing.packing import take_interface

    source = (files("sourcette.stages.graph") / "libraries" / f"{name}.txt").read_bytes()
    return take_interface(extract(name, name.partition(".")[0], source, watched=True))


class Tree:
    def __init__(self, db: sqlite3.Connection, project: Project) -> None:
        self.db, self.project = db, project
        self.root_name = os.path.basename(project.root or project.name)
        self.memo, self._ids = Memo(), project.ids
        self._libraries: dict[int, Unit] = {}
        self._entry = lru_cache(_CACHED)(self._load_entry)
        self._unit = lru_cache(_CACHED_FILES)(self._load_unit)
        self._body = lru_cache(_CACHED_BODIES)(self._load_body)
        self._calls = lru_cache(_CACHED_BODIES)(self._load_calls)
        self._exports = lru_cache(_CACHED)(self._load_exports)
        self._manifest = lru_cache(_CACHED)(self._load_manifest)
        self.path = lru_cache(_CACHED)(self._load_path)
        self.node_name = lru_cache(_CACHED)(self._load_node_name)
        """Neither this nor `path` needs a note: an id keeps its name for life."""

    def close(self) -> None:
        """Free the caches now. They refer back to the tree, so else the collector would have to."""
        self.memo.done.clear()
        for cached in (self._unit, self._body, self._calls, self._exports):
            cached.cache_clear()

    def add_library(self, name: str) -> Unit:
        """Load a file of `libraries`. Its id is negative, and its definitions have no nodes."""
        interface, file = _library_interface(name), -1 - len(self._libraries)
        unit = self._libraries[file] = Unit(file, [0] * len(interface.definitions), interface)
        return unit

    def file(self, path: str) -> int | None:
        self.memo.reads.add(keys.path_key(path))
        id, kind = self._entry(path)
        return id if kind == "file" else None

    def first_file(self, *paths: str) -> int | None:
        return next(filter(None, map(self.file, paths)), None)

    def files_named(self, name: str) -> Sequence[int]:
        """Return the files with this name, in whichever folder, in order of path."""
        self.memo.reads.add(keys.path_key(name))
        return self._files_by_name.get(name, ())

    @cached_property
    def _files_by_name(self) -> dict[str, list[int]]:
        sql = "SELECT name, id FROM files WHERE project = ? AND +kind = 'file' ORDER BY path"
        found: dict[str, list[int]] = {}
        for name, id in self.db.execute(sql, (self.project.name,)):
            found.setdefault(name, []).append(id)
        return found

    def is_folder(self, path: str) -> bool:
        self.memo.reads.add(keys.path_key(path))
        return not path or self._entry(path)[1] == "directory"

    def folder(self, file: int) -> str:
        return folder_of(self.path(file))

    def listing(self, folder: str) -> list[tuple[str, int]]:
        """Return the name and id of what a folder holds."""
        self.memo.reads.add(keys.listing_key(folder))
        sql = "SELECT name, id FROM files WHERE project = ? AND directory = ?"
        return sorted(self.db.execute(sql, (self.project.name, folder or ".")))

    def unit(self, file: int) -> Unit:
        unit = self._unit(file)
        self.memo.reads.add(unit.key)
        return unit

    def body(self, file: int) -> Body:
        self.memo.reads.add(keys.body_key(file))
        return self._body(file)

    def calls_by_name(self, file: int) -> dict[str, list[Expr]]:
        """Return the rows of a file's body that call something with arguments, by its name."""
        self.memo.reads.add(keys.body_key(file))
        return self._calls(file)

    def exports(self, ecosystem: str, name: str) -> list[Value]:
        """Return what is exported under `name`, in order of path."""
        key, values = self._exports(ecosystem, name)
        self.memo.reads.add(key)
        return values

    def manifest(self, path: str) -> Manifest | None:
        self.memo.reads.add(keys.manifest_key(path))
        return self._manifest(path)

    def nearest(self, folder: str, *names: str) -> tuple[str, Manifest] | None:
        """Return the path and content of the closest such manifest at or above `folder`."""
        for above in upwards(folder):
            for name in names:
                if (found := self.manifest(path := join(above, name))) is not None:
                    return path, found
        return None

    def manifests(self, ecosystem: str, name: str | None = None) -> dict[str, Manifest]:
        """Return the manifests called `name`, or all, by path: the shallowest first."""
        self.memo.reads.add(keys.manifests_key(name or ecosystem))
        paths = self.manifest_paths.get(ecosystem, ())
        return {p: self._manifest(p) or {} for p in paths if name in (None, name_of(p))}

    @cached_property
    def manifest_paths(self) -> dict[str, list[str]]:
        """By ecosystem, the shallowest first. Reading this leaves no note: see `manifests`."""
        rows = self.db.execute(
            "SELECT path FROM _facts WHERE manifest IS NOT NULL"
            " AND ecosystem IN (SELECT value FROM json_each(?)) AND file BETWEEN ? AND ?",
            (json.dumps(ECOSYSTEMS), *self._ids),
        )
        found: dict[str, list[str]] = {}
        for path in sorted((path for (path,) in rows), key=lambda path: (path.count("/"), path)):
            found.setdefault(manifest_ecosystem(path) or "", []).append(path)
        return found

    def _load_entry(self, path: str) -> tuple[int, str]:
        sql = "SELECT id, kind FROM files WHERE project = ? AND path = ?"
        # A specifier from a manifest can hold a lone surrogate, which SQLite cannot take.
        path = path if path.isascii() else path.encode("utf-8", "replace").decode()
        return self.db.execute(sql, (self.project.name, path)).fetchone() or (0, "")

    def _load_path(self, file: int) -> str:
        row = self.db.execute("SELECT path FROM files WHERE id = ?", (file,)).fetchone()
        return str(row[0]) if row else ""

    def _load_node_name(self, node: int) -> str:
        return str(self.db.execute("SELECT name FROM nodes WHERE id = ?", (node,)).fetchone()[0])

    def _load_unit(self, file: int) -> Unit:
        sql = "SELECT nodes, interface FROM _facts WHERE file = ? AND interface IS NOT NULL"
        if row := self.db.execute(sql, (file,)).fetchone():
            return Unit(file, json.loads(row[0]), Interface.unpack(row[1]))
        return self._libraries.get(file) or Unit(file, [], Interface())

    def _load_body(self, file: int) -> Body:
        (blob,) = self.db.execute("SELECT body FROM _facts WHERE file = ?", (file,)).fetchone()
        return Body.unpack(blob)

    def _load_calls(self, file: int) -> dict[str, list[Expr]]:
        table, definitions = self._body(file).expressions, self._unit(file).definitions
        found: dict[str, list[Expr]] = {}
        for expr, row in enumerate(table):
            if len(row) > 3 and (name := called_name(table, row, definitions)):
                found.setdefault(name, []).append(expr)
        return found

    def _load_exports(self, ecosystem: str, name: str) -> tuple[str, list[Value]]:
        key = keys.export_key(ecosystem, name)
        rows = self.db.execute(
            "SELECT kind, file, position, node FROM _exports"
            " WHERE key = ? AND file BETWEEN ? AND ?",
            (keys.hashed(key), *self._ids),
        )
        values = [Value(*row) for row in rows]
        if len(values) > 1:
            values.sort(key=lambda value: self.path(value.file))
        return key, values

    def _load_manifest(self, path: str) -> Manifest | None:
        sql = "SELECT manifest FROM _facts WHERE file = ? AND manifest IS NOT NULL"
        row = self.db.execute(sql, (self._entry(path)[0],)).fetchone()
        return json.loads(row[0]) if row else None
