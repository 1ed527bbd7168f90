"""The project as a resolver sees it: loaded on demand, with a note of all that was asked."""

import json
import os
import sqlite3
from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from sourcette.stages.graph import keys
from sourcette.stages.graph.facts import FILE, Interface, member_key
from sourcette.stages.graph.paths import folder_of, join, name_of, upwards
from sourcette.store.projects import Project

Manifest = dict[str, Any]
T = TypeVar("T")
_CACHED = 200_000
_CACHED_FILES = 3000


class Value(NamedTuple):
    """What a chain comes to: a definition, a file, a namespace, or `UNKNOWN`."""

    kind: str
    file: int = 0
    position: int = FILE
    node: int = 0
    name: str = ""
    """Of a namespace."""
    role: str = ""
    """`INSTANCE` or `SUPER`, if it is not the type itself."""


UNKNOWN = Value("unknown")
"""A name that is bound, and so hides others, but to nothing known in the project."""


class Unit:
    """A parsed file."""

    def __init__(self, file: int, nodes: list[int], interface: Interface) -> None:
        self.file, self.nodes = file, nodes
        self.definitions, self.imports = interface.definitions, interface.imports
        self.variables, self.notes = interface.variables, interface.notes
        self.members: dict[str, list[int]] = {}
        self.owners: dict[str, dict[str, int]] = {}
        for position, each in enumerate(self.definitions):
            if each.owner:
                self.owners.setdefault(each.owner, {}).setdefault(each.name, position)
            else:
                self.members.setdefault(member_key(each.parent, each.name), []).append(position)

    def value(self, position: int) -> Value:
        if position == FILE:
            return Value("file", self.file)
        return Value(self.definitions[position].kind, self.file, position, self.nodes[position])


class Tree:
    def __init__(self, db: sqlite3.Connection, project: Project) -> None:
        self.db, self.project = db, project
        self.root_name = os.path.basename(project.root or project.name)
        self.reads: set[str] = set()
        self._memo: dict[Hashable, tuple[Any, set[str]]] = {}
        self._active: set[Hashable] = set()
        self._cycles = 0
        self._entry = lru_cache(_CACHED)(self._load_entry)
        self._unit = lru_cache(_CACHED_FILES)(self._load_unit)
        self._exports = lru_cache(_CACHED)(self._load_exports)
        self._manifest = lru_cache(_CACHED)(self._load_manifest)
        self.path = lru_cache(_CACHED)(self._load_path)

    def remembered(self, key: Hashable, compute: Callable[[], T], in_cycle: T) -> T:
        """Return `compute()`, or its earlier result, noting again what that one read."""
        if known := self._memo.get(key):
            self.reads |= known[1]
            return known[0]  # type: ignore[no-any-return]
        if key in self._active:
            self._cycles += 1
            return in_cycle
        outer, cycles = self.reads, self._cycles
        self.reads = inner = set[str]()
        self._active.add(key)
        try:
            result = compute()
        finally:
            self._active.remove(key)
            outer |= inner
            self.reads = outer
        # What a cycle cut short depends on where it was entered, so it is not kept.
        if cycles == self._cycles:
            if len(self._memo) >= _CACHED:
                self._memo.clear()
            self._memo[key] = result, inner
        return result

    def file(self, path: str) -> int | None:
        self.reads.add(keys.path_key(path))
        id, kind = self._entry(path)
        return id if kind == "file" else None

    def first_file(self, *paths: str) -> int | None:
        return next(filter(None, map(self.file, paths)), None)

    def is_folder(self, path: str) -> bool:
        self.reads.add(keys.path_key(path))
        return not path or self._entry(path)[1] == "directory"

    def folder(self, file: int) -> str:
        return folder_of(self.path(file))

    def listing(self, folder: str) -> list[tuple[str, int]]:
        """Return the name and id of what a folder holds."""
        self.reads.add(keys.listing_key(folder))
        sql = "SELECT name, id FROM files WHERE project = ? AND directory = ?"
        return sorted(self.db.execute(sql, (self.project.name, folder or ".")))

    def unit(self, file: int) -> Unit:
        self.reads.add(keys.interface_key(file))
        return self._unit(file)

    def exports(self, ecosystem: str, name: str) -> list[Value]:
        """Return what is exported under `name`, in order of path."""
        key = keys.export_key(ecosystem, name)
        self.reads.add(key)
        return self._exports(key)

    def manifest(self, path: str) -> Manifest | None:
        self.reads.add(keys.manifest_key(path))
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
        self.reads.add(keys.manifests_key(name or ecosystem))
        sql = (
            "SELECT path FROM _facts WHERE manifest IS NOT NULL AND ecosystem = ?"
            " AND file BETWEEN ? AND ?"
        )
        paths = [path for (path,) in self.db.execute(sql, (ecosystem, *self.project.ids))]
        paths.sort(key=lambda path: (path.count("/"), path))
        return {p: self._manifest(p) or {} for p in paths if name in (None, name_of(p))}

    def _load_entry(self, path: str) -> tuple[int, str]:
        sql = "SELECT id, kind FROM files WHERE project = ? AND path = ?"
        # A specifier from a manifest can hold a lone surrogate, which SQLite cannot take.
        path = path if path.isascii() else path.encode("utf-8", "replace").decode()
        return self.db.execute(sql, (self.project.name, path)).fetchone() or (0, "")

    def _load_path(self, file: int) -> str:
        return str(self.db.execute("SELECT path FROM files WHERE id = ?", (file,)).fetchone()[0])

    def _load_unit(self, file: int) -> Unit:
        sql = "SELECT nodes, interface FROM _facts WHERE file = ? AND interface IS NOT NULL"
        if row := self.db.execute(sql, (file,)).fetchone():
            return Unit(file, json.loads(row[0]), Interface.unpack(row[1]))
        return Unit(file, [], Interface())

    def _load_exports(self, key: str) -> list[Value]:
        rows = self.db.execute(
            "SELECT kind, file, position, node FROM _exports"
            " WHERE key = ? AND file BETWEEN ? AND ?",
            (keys.hashed(key), *self.project.ids),
        )
        values = [Value(*row) for row in rows]
        if len(values) > 1:
            values.sort(key=lambda value: self.path(value.file))
        return values

    def _load_manifest(self, path: str) -> Manifest | None:
        sql = "SELECT manifest FROM _facts WHERE file = ? AND manifest IS NOT NULL"
        row = self.db.execute(sql, (self._entry(path)[0],)).fetchone()
        return json.loads(row[0]) if row else None
