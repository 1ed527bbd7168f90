"""One project as `graph-json` and `graph-html` show it: files, packages and what uses what.

A node's key is a file's path or a package's name. An *entity*, in codebase-vis's word, is a
class, function or method.
"""

import math
import sqlite3
from collections import Counter
from collections.abc import Container, Iterator
from typing import NamedTuple

from sourcette.drawing import palette
from sourcette.drawing.spiral import spiral_point
from sourcette.store.projects import Project

PACKAGE_COMMUNITY = {"community": "dependencies", "color": palette.PACKAGE}
_NO_COMMUNITY = "other"
_TYPES = ("class", "struct", "interface", "enum", "trait", "type")
_ENTITY_KINDS = {**dict.fromkeys(_TYPES, "class"), "function": "function", "method": "method"}


class File(NamedTuple):
    id: int
    path: str
    name: str
    language: str | None
    lines: int | None
    summary: str | None
    summary_model: str | None
    community: str
    color: str
    x: float
    y: float


class PackageNode(NamedTuple):
    key: str
    name: str
    in_package_json: bool


class FileGraph:
    """Files and imports are held in memory; definitions, which are many more, are not."""

    def __init__(self, db: sqlite3.Connection, project: Project) -> None:
        self._db, self._project = db, project
        self.files = self._read_files()
        keys = {file.id: file.path for file in self.files}
        self.packages = self._read_packages(keys)
        pairs = db.execute(
            "SELECT source_id, target_id FROM _uses WHERE source_id BETWEEN ?1 AND ?2 UNION ALL"
            " SELECT source_id, target_id FROM imports"
            " WHERE source_id BETWEEN ?1 AND ?2 AND external",
            project.ids,
        )
        self.dependencies = sorted(
            {(keys[a], keys[b]) for a, b in pairs if a in keys and b in keys}
        )
        """Each file's key with that of each file that it uses and each package that it imports."""
        self.degrees = Counter(key for ends in self.dependencies for key in ends)

    def _read_files(self) -> list[File]:
        rows = self._db.execute(
            "SELECT f.id, f.path, f.name, language, lines, semantic_summary, model,"
            " coalesce(c.name, ?), coalesce(c.color, ?), p.x, p.y FROM files f"
            " LEFT JOIN summaries s ON (s.project, s.kind, s.subject) = (f.project, 'file', f.path)"
            " LEFT JOIN _placements p ON p.file = f.id"
            " LEFT JOIN communities c ON c.id = p.community"
            " WHERE f.project = ? AND +f.kind = 'file' ORDER BY f.path",
            (_NO_COMMUNITY, palette.GREY, self._project.name),
        ).fetchall()
        # What the analysis has not placed goes on a spiral round what it has.
        radius = max((math.hypot(x, y) + 2 for *_, x, y in rows if x is not None), default=0)
        spiral = (spiral_point(turn, radius) for turn in range(len(rows)))
        files = []
        for *columns, x, y in rows:
            if x is None:
                x, y = next(spiral)
            files.append(File._make((*columns, round(x, 3), round(y, 3))))
        return files

    def _read_packages(self, keys: dict[int, str]) -> list[PackageNode]:
        """Return one node for each name, in any ecosystem, and add their ids to `keys`."""
        paths, packages = set(keys.values()), {}
        for id, name, listed in self._db.execute(
            "SELECT id, name, ecosystem = 'npm' AND status = 'declared' AS listed FROM packages"
            " WHERE id BETWEEN ? AND ? AND (status != 'published' OR importers)"
            " ORDER BY name, listed",
            self._project.ids,
        ):
            keys[id] = package_key(name, paths)
            packages[name] = PackageNode(keys[id], name, bool(listed))
        return list(packages.values())

    def specifiers(self, file: File) -> list[str]:
        """Return the file's imports as it writes them."""
        rows = self._db.execute(
            "SELECT coalesce(specifier, target) FROM imports WHERE source_id = ?"
            " ORDER BY line, target",
            (file.id,),
        )
        return list(dict.fromkeys(specifier for (specifier,) in rows))

    def entities(self, file: File) -> Iterator[tuple[str, str, str]]:
        """Yield `Class.method`, `method` and kind for each definition; overloads come once."""
        sql = "SELECT qualified_name, name, kind FROM nodes WHERE file = ? ORDER BY line, id"
        found: dict[str, tuple[str, str]] = {}
        scanned = self._project.origin == "scan"
        for qualified_name, name, kind in self._db.execute(sql, (file.id,)):
            if kind in _ENTITY_KINDS or not scanned:
                found.setdefault(qualified_name, (name, _ENTITY_KINDS.get(kind, kind)))
        if scanned:
            local = {_without_namespace(name, found): entity for name, entity in found.items()}
            # Where two namespaces in a file have one name, only they tell the two apart.
            found = local if len(local) == len(found) else found
        return ((key, *found[key]) for key in sorted(found))


def _without_namespace(qualified_name: str, found: dict[str, tuple[str, str]]) -> str:
    """Return `Tree.add` for `demo.util.Tree.add`, given the file's definitions."""
    parts = qualified_name.split(".")
    outermost = next(n for n in range(1, len(parts) + 1) if ".".join(parts[:n]) in found)
    name, kind = found[".".join(parts[:outermost])]
    # A method outside any class of the file keeps the name of its receiver.
    length = name.count(".") + 1 + (kind == "method")
    return ".".join(parts[max(0, outermost - length) :])


def package_key(name: str, paths: Container[str]) -> str:
    """Return a package's name, marked if a file has that path."""
    while name in paths:
        name += " (package)"
    return name
