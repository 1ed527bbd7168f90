"""`graph-json`: codebase-vis's graph of files, packages and entities.

The format has one relationship for dependence, `imports`, so that is what each row of `uses`
is written as. A file's import statements are in its attribute `dependencies`.

It is a graphology document with `{"type": "mixed", "multi": true, "allowSelfLoops": true}`.

    Node     Key                  Attributes
    file     its path             label, dependencies, community, color, language, x, y, size,
                                  and semantic_summary after `explain`
    package  its name             label, external (true), npm (a package.json lists it),
                                  community ("dependencies"), color
    entity   path::Class.method   label, kind, its file's community and color, size (3)

An edge's `relationship` is `imports`, to a file or package, or `contains`, to an entity. An
entity's kind is `class` (any type), `function` or `method`. Other definitions are left out, and
overloads come once. A file in no community has the community `other`, and a package with the name
of a file has the key `NAME (package)`.

`read` also takes codebase-vis 1.6.0's absolute keys, bare method names, and `relation` for
`relationship`. Every attribute is optional.
"""

import math
import re
import sqlite3
from collections.abc import Iterator
from typing import Any, TextIO

from sourcette.core.kinds.languages import LANGUAGES, language_title
from sourcette.exchange.document import (
    Definition,
    Document,
    Entry,
    Link,
    Omissions,
    Package,
    file_of,
)
from sourcette.exchange.formats.file_graph import PACKAGE_COMMUNITY, File, FileGraph, package_key
from sourcette.exchange.formats.graphology import ANY_EDGES, Graph, Node, write_graph
from sourcette.exchange.formats.passthrough import Passthrough, passthrough_edge
from sourcette.exchange.parsing.paths import OUTSIDE, Paths
from sourcette.exchange.parsing.spool import Spool
from sourcette.exchange.parsing.values import lower_case, text, whole_number, without
from sourcette.store.projects import Project

NAME = "graph-json"
_LANGUAGE_NAMES = {language.title.lower(): name for name, language in LANGUAGES.items()}
_ENTITY_KINDS = ("class", "function", "method")


def write(db: sqlite3.Connection, project: Project, out: TextIO) -> None:
    graph, passthrough = FileGraph(db, project), Passthrough(db, project, NAME, "code-review-graph")
    keys = {file.path for file in graph.files} | {package.key for package in graph.packages}
    # Entities are too many to remember, so `keys` gains only the ends of stored edges.
    awaited = {key for source, target, _ in passthrough.stored_edges for key in (source, target)}

    def entities(file: File) -> Iterator[tuple[str, str, str]]:
        for qualified_name, name, kind in graph.entities(file):
            if (key := f"{file.path}::{qualified_name}") not in keys:
                yield key, name, kind

    def nodes() -> Iterator[Node]:
        for file in graph.files:
            attributes = _file_attributes(graph, file) | passthrough.node(file.path)
            yield file.path, attributes
            shared = {"community": attributes["community"], "color": attributes["color"]}
            for key, name, kind in entities(file):
                yield (
                    key,
                    {"label": name, "kind": kind, **shared, "size": 3, **passthrough.node(key)},
                )
        for key, name, listed in graph.packages:
            attributes = {"label": name, "external": True, "npm": listed, **PACKAGE_COMMUNITY}
            yield key, attributes | passthrough.node(key)

    def edges() -> Iterator[tuple[str, str, str]]:
        yield from ((source, target, "imports") for source, target in graph.dependencies)
        for file in graph.files:
            for key, _, _ in entities(file):
                if key in awaited:
                    keys.add(key)
                yield file.path, key, "contains"

    members = {"options": ANY_EDGES, "attributes": {}, **passthrough.document}
    write_graph(out, members, nodes(), passthrough.edges(edges(), "relationship", keys))
    out.write("\n")


def _file_attributes(graph: FileGraph, file: File) -> dict[str, Any]:
    attributes = {
        "label": file.name,
        "dependencies": graph.specifiers(file),
        "community": file.community,
        "color": file.color,
        "language": file.language and language_title(file.language),
        "x": file.x,
        "y": file.y,
        "size": round(4 + math.sqrt(graph.degrees[file.path]), 2),
    }
    return attributes | ({"semantic_summary": file.summary} if file.summary else {})


def read(graph: Graph, place: str, source: str | None) -> Document:
    files: dict[str, dict[str, Any]] = {}
    externals: dict[str, dict[str, Any]] = {}
    nodes = graph.nodes or ()
    for key, attributes in nodes:
        if attributes.get("external"):
            externals[key] = attributes
        elif not _is_entity(key, attributes):
            files[key] = attributes
        elif "::" in key and _owner(key, files) is None:
            files[key.partition("::")[0]] = {}  # Its own node may come later, or never.
    reader = _Reader(files, externals, source)
    return Document(
        NAME,
        reader.root_name,
        reader.entries,
        reader.omissions,
        reader.packages,
        Spool(reader.definitions(graph)),
        Spool(reader.links(graph)),
        passthrough=without(graph.members, ["options"]),
    )


def _is_entity(key: str, attributes: dict[str, Any]) -> bool:
    if "dependencies" in attributes or lower_case(attributes.get("kind")) in ("file", "directory"):
        return False
    return "::" in key or lower_case(attributes.get("kind")) in _ENTITY_KINDS


def _owner(key: str, files: dict[str, Any]) -> str | None:
    """Return the file in an entity's key, `path::name`."""
    return file_of(key.rpartition("::")[0], files) if "::" in key else None


class _Reader:
    def __init__(
        self,
        files: dict[str, dict[str, Any]],
        externals: dict[str, dict[str, Any]],
        source: str | None,
    ) -> None:
        # codebase-vis names a community after a folder, which shows where its root was.
        folders = {re.sub(r" #\d+$", "", str(file.get("community"))) for file in files.values()}
        labels = {key: text(file.get("label")) for key, file in files.items()}
        paths = Paths(labels, folders=folders, source=source)
        self.root_name, self.omissions = paths.root_name, Omissions()
        self.entries: list[Entry] = []
        self._paths: dict[str, str] = {}
        for key, attributes in files.items():
            if (path := paths.relative(key)) is None:
                self.omissions.add(".", OUTSIDE, key)
            else:
                self._paths[key] = path
                self.entries.append(_entry(path, attributes))
        taken = set(self._paths.values())
        self._packages = {key: _package(key, found, taken) for key, found in externals.items()}
        self.packages = list(self._packages.values())

    def _key(self, key: str) -> str:
        if key in self._packages:
            return self._packages[key].key
        owner = file_of(key, self._paths)
        return key if owner is None else self._paths[owner] + key[len(owner) :]

    def definitions(self, graph: Graph) -> Iterator[Definition]:
        for key, attributes in graph.nodes or ():
            if key in self._packages or not _is_entity(key, attributes):
                continue
            owner = _owner(key, self._paths)
            if owner is None or not (qualified_name := key[len(owner) + 2 :]):
                self.omissions.add(".", "entity without a file or a name", key)
                continue
            passthrough = without(attributes, ("label", "kind", "community", "color"))
            if passthrough.get("size") == 3:
                del passthrough["size"]
            name = text(attributes.get("label")) or qualified_name.rpartition(".")[2]
            kind = lower_case(attributes.get("kind")) or "function"
            line = whole_number(attributes.get("line"))
            yield Definition(
                self._paths[owner], qualified_name, name, kind, line, passthrough=passthrough
            )

    def links(self, graph: Graph) -> Iterator[Link]:
        for start, end, attributes, members in graph.edges:
            to_entity = end not in self._paths and end not in self._packages
            stated = lower_case(attributes.get("relationship") or attributes.get("relation"))
            kind = stated or ("contains" if to_entity else "imports")
            passthrough = passthrough_edge(
                without(attributes, ("relationship", "relation")), members
            )
            # Any other edge is in no export unless it is passed through.
            is_derived = kind == "imports" or (
                kind == "contains" and _owner(end, self._paths) == start
            )
            if not is_derived:
                passthrough = passthrough or {}
            line = whole_number(attributes.get("line"))
            yield Link(self._key(start), self._key(end), kind, line, passthrough)


def _entry(path: str, attributes: dict[str, Any]) -> Entry:
    if path == "." or lower_case(attributes.get("kind")) == "directory":
        return Entry(path, is_directory=True)
    known = ["label", "language", "semantic_summary"]
    known += [name for name in ("x", "y", "size") if type(attributes.get(name)) not in (int, float)]
    if not (attributes.get("community") and attributes.get("color")):
        known += ["community", "color"]  # One without the other would give it two colours.
    language = lower_case(attributes.get("language")) or ""
    docs = attributes.get("docstrings")
    doc = text(docs[0]) if isinstance(docs, list) and docs else None
    return Entry(
        path,
        language=_LANGUAGE_NAMES.get(language, language) or None,
        doc=doc and doc.strip("\"'/* \t\r\n"),
        summary=text(attributes.get("semantic_summary")),
        passthrough=without(attributes, known),
    )


def _package(key: str, attributes: dict[str, Any], paths: set[str]) -> Package:
    name = key.removesuffix(" (package)")
    passthrough = without(attributes, ("external", "npm", *PACKAGE_COMMUNITY))
    if passthrough.get("label") == name:
        del passthrough["label"]
    return Package(package_key(name, paths), name, bool(attributes.get("npm")), passthrough)
