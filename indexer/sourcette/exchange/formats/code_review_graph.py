"""code-review-graph's `graph.db`, and its `registry.json`, which lists several of them.

These are only imported. In place of the database, its repository's folder will do, or a `.dump` of
it. Each `repo_id` in it becomes a project. In the registry, `alias` names a project and `data_dir`
holds its database. Kinds of edge that have no match here, such as REFERENCES, go into `skipped`.
"""

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from typing import Any, TextIO

from sourcette.core.errors import SourcetteError
from sourcette.core.kinds.languages import language_of
from sourcette.exchange.document import Definition, Document, Entry, Link, Omissions, Package
from sourcette.exchange.formats.file_graph import package_key
from sourcette.exchange.parsing.paths import OUTSIDE, Paths
from sourcette.exchange.parsing.spool import Spool
from sourcette.exchange.parsing.sql_dump import restore_tables
from sourcette.exchange.parsing.values import text, whole_number, without
from sourcette.store.connection import connect

NAME = "code-review-graph"
DATABASE = os.path.join(".code-review-graph", "graph.db")

_REQUIRED = {
    "nodes": {"kind", "name", "qualified_name", "file_path"},
    "edges": {"kind", "source_qualified", "target_qualified"},
}
_NOT_PASSED_THROUGH = {
    *_REQUIRED["nodes"],
    *("line_start", "line_end", "language", "parent_name", "signature", "docstring"),
    # Its own bookkeeping.
    *("id", "repo_id", "file_hash", "symbol", "name_tokens", "updated_at", "community_id"),
}
_EDGE_KINDS = {
    "IMPORTS_FROM": "imports",
    "CALLS": "calls",
    "CONTAINS": "contains",
    "OVERRIDES": "overrides",
    **dict.fromkeys(("INHERITS", "IMPLEMENTS"), "inherits"),
}
_LOOKS_LIKE_A_FILE = re.compile(r"\.{0,2}[/\\]|[A-Za-z]:[/\\]")
_BLANK = (None, "{}")
Row = dict[str, Any]


def registered(repos: object, place: str) -> list[tuple[str, str | None]]:
    """Return the database of each repository in a registry, and its alias."""
    if not isinstance(repos, list) or not repos:
        raise SourcetteError(f"{place} lists no repositories under 'repos'")
    found = []
    for number, repo in enumerate(repos, 1):
        if not isinstance(repo, dict) or not (path := text(repo.get("path"))):
            raise SourcetteError(f"{place}: repository {number} has no 'path'")
        folder = text(repo.get("data_dir"))
        named = os.path.join(folder, "graph.db") if folder else os.path.join(path, DATABASE)
        location = os.path.join(os.path.dirname(place), os.path.expanduser(named))
        found.append((location, text(repo.get("alias"))))
    return found


def read(place: str, source: str | None, dump: TextIO | None = None) -> list[Document]:
    """Return a document for each repository in the database at `place`, or in its SQL `dump`."""
    # With no log beside it the file is whole, and can be read without writing next to it.
    options = "mode=ro" if os.path.exists(place + "-wal") else "immutable=1"
    try:
        with closing(sqlite3.connect("") if dump else connect(place, options)) as db:
            db.execute("PRAGMA trusted_schema = OFF")
            if dump:
                restore_tables(db, dump, (*_REQUIRED, "metadata"), place)
            db.text_factory = lambda raw: raw.decode("utf-8", "backslashreplace")
            return _documents(db, place, source)
    except sqlite3.Error as error:
        raise SourcetteError(
            f"{place} is truncated or damaged ({error}); copy or build it again"
        ) from None


def _rows(db: sqlite3.Connection, table: str) -> Iterator[Row]:
    cursor = db.execute(f"SELECT * FROM {table}")
    names = [column[0] for column in cursor.description]
    return (dict(zip(names, row, strict=True)) for row in cursor)


def _documents(db: sqlite3.Connection, place: str, source: str | None) -> list[Document]:
    tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
    for table, columns in _REQUIRED.items():
        present = {row[1] for row in db.execute(f"PRAGMA table_info({table})") if table in tables}
        if missing := sorted(columns - present):
            raise SourcetteError(
                f"{place} is not a {NAME} database: it has no column {table}.{missing[0]}"
            )
    metadata = _rows(db, "metadata") if "metadata" in tables else ()
    root = {row.get("key"): text(row.get("value")) for row in metadata}.get("repo_root")
    repos: dict[object, dict[str, None]] = {}
    for row in _rows(db, "nodes"):
        if file := text(row["file_path"]):
            repos.setdefault(row.get("repo_id"), {})[file] = None
    if len(repos) > 1:
        root = None  # It can be true of one at most.
    return [_Reader(db, files, root, source).document() for files in repos.values()]


class _Reader:
    def __init__(
        self, db: sqlite3.Connection, files: dict[str, None], root: str | None, source: str | None
    ) -> None:
        self._db, self._files = db, files
        self._paths = Paths(files, root=root, source=source)
        self._omissions = Omissions()
        self._entries: dict[str, Entry] = {}
        self._packages: dict[str, Package] = {}
        self._nodes: dict[str, tuple[str, str]] = {}
        """For each qualified name in the database, its path and its key in the document."""
        self._classes: dict[str, dict[str, str]] = {}
        """For each class's name, the key of the class of that name in each file."""

    def document(self) -> Document:
        definitions = Spool(self._definitions())
        links = Spool(self._links())
        entries, packages = list(self._entries.values()), list(self._packages.values())
        name = self._paths.root_name
        return Document(NAME, name, entries, self._omissions, packages, definitions, links)

    def _definitions(self) -> Iterator[Definition]:
        paths = {file: self._paths.relative(file) for file in self._files}
        for file, path in paths.items():
            if path is None or path == ".":
                self._omissions.add(".", OUTSIDE, file)
            else:
                self._entries[path], self._nodes[file] = Entry(path), (path, path)
        for row in _rows(self._db, "nodes"):
            path = paths.get(row["file_path"])
            if path is None or path not in self._entries:
                continue
            if str(row["kind"]).lower() == "file":
                doc, language = text(row.get("docstring")), text(row.get("language"))
                # It calls the dialects of a language by other names, so ours come first.
                known = language_of(path.rpartition("/")[2])
                self._entries[path] = Entry(
                    path,
                    language=None if known else language,
                    doc=doc,
                    passthrough=_passthrough(row),
                )
                self._nodes[str(row["qualified_name"])] = path, path
                continue
            definition = _definition(path, row)
            self._nodes[str(row["qualified_name"])] = path, definition.key
            if definition.kind in ("class", "type"):
                self._classes.setdefault(definition.name, {})[path] = definition.key
            yield definition

    def _links(self) -> Iterator[Link]:
        for row in _rows(self._db, "edges"):
            start, end = str(row["source_qualified"]), str(row["target_qualified"])
            kind = _EDGE_KINDS.get(str(row["kind"]).upper())
            if start not in self._nodes:
                if start.partition("::")[0] in self._files:
                    self._omissions.add(".", "edge to an unknown node", f"{start} {kind} {end}")
                continue
            path, source = self._nodes[start]
            if kind is None:
                self._omissions.add(path, "edge of another kind", f"{source} {row['kind']}")
                continue
            target = (
                self._nodes[end][1] if end in self._nodes else self._key_for_name(kind, end, path)
            )
            yield Link(source, target, kind, whole_number(row.get("line")) or None)

    def _key_for_name(self, kind: str, name: str, path: str) -> str:
        """Return the key for a target that is no node; an unknown key if there is none."""
        if kind == "imports" and name and not _LOOKS_LIKE_A_FILE.match(name):
            key = package_key(name, self._entries)
            return self._packages.setdefault(key, Package(key, name)).key
        classes = self._classes.get(name, {}) if kind == "inherits" else {}
        if path in classes:
            return classes[path]
        if len(classes) == 1:
            return next(iter(classes.values()))
        return f"'{name}'"


def _definition(path: str, row: Row) -> Definition:
    name, kind = str(row["name"]), str(row["kind"]).lower()
    qualified_name = str(row["qualified_name"]).removeprefix(row["file_path"] + "::") or name
    if kind in ("function", "test"):
        is_member = row.get("parent_name") or qualified_name.endswith("." + name)
        kind = "method" if is_member else "function"
    lines = whole_number(row.get("line_start")), whole_number(row.get("line_end"))
    described = text(row.get("signature")), text(row.get("docstring"))
    return Definition(path, qualified_name, name, kind, *lines, *described, _passthrough(row))


def _passthrough(row: Row) -> Row:
    """Return the columns that we have no place for, less those that are zero or empty."""
    columns = without(row, _NOT_PASSED_THROUGH).items()
    return {
        name: value for name, value in columns if whole_number(value) or text(value) not in _BLANK
    }
