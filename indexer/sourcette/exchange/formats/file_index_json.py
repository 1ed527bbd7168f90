"""`file-index-json`: graphmemory's tree of files, with a vector for each path.

It is `{"version": 2, "embeddingModel": ..., "graph": G}`. G is a graphology document whose keys are
paths, with `.` for the root and a `contains` edge from each directory to each child. The attributes
are columns of `files`: kind, filePath, fileName, directory, extension, language, mimeType, size,
fileCount and mtime. `embedding` is base64 of little-endian float32, or `[]` for no vector.

`read` also takes G alone, and embeddings as arrays of numbers. Vectors keep their model's name, and
are never compared with another model's.
"""

import base64
import math
import sqlite3
import struct
from collections.abc import Iterator
from typing import Any, TextIO

from sourcette.core.errors import SourcetteError
from sourcette.exchange.document import Document, Entry, Link, Omissions
from sourcette.exchange.formats.graphology import ANY_EDGES, Graph, Node, compact_json, write_graph
from sourcette.exchange.formats.passthrough import Passthrough, passthrough_edge
from sourcette.exchange.parsing.paths import OUTSIDE, Paths
from sourcette.exchange.parsing.values import lower_case, text, whole_number, without
from sourcette.stages.scan.tree import parent_of
from sourcette.store.projects import Project

NAME = "file-index-json"
VERSION = 2
_OPTIONS = {"type": "directed", "multi": False, "allowSelfLoops": False}
_COLUMNS = {
    "kind": "kind",
    "filePath": "path",
    "fileName": "name",
    "directory": "directory",
    "extension": "extension",
    "language": "language",
    "mimeType": "mime_type",
    "size": "size",
    "fileCount": "file_count",
    "mtime": "mtime_ms",
}


def write(db: sqlite3.Connection, project: Project, out: TextIO) -> None:
    passthrough = Passthrough(db, project, NAME)
    # While a change of model is under way there are two; a document has room for one.
    sql = "SELECT model FROM embeddings WHERE project = ? GROUP BY 1 ORDER BY count(*) DESC, 1"
    (model,) = db.execute(sql, (project.name,)).fetchone() or (None,)
    envelope = {
        "version": VERSION,
        "embeddingModel": model,
        **passthrough.document.get("envelope", {}),
    }
    paths: dict[str, None] = {}

    def nodes() -> Iterator[Node]:
        for *values, vector in db.execute(
            f"SELECT {', '.join(_COLUMNS.values())}, (SELECT vector FROM embeddings e"
            " WHERE e.project = f.project AND e.path = f.path AND model = ?)"
            " FROM files f WHERE project = ? ORDER BY path",
            (model, project.name),
        ):
            attributes = dict(zip(_COLUMNS, values, strict=True))
            attributes["embedding"] = base64.b64encode(vector).decode() if vector else []
            path = attributes["filePath"]
            paths[path] = None
            yield path, attributes | passthrough.node(path)

    def tree() -> Iterator[tuple[str, str, str]]:
        yield from ((parent_of(path), path, "contains") for path in paths if path != ".")

    out.write(compact_json(envelope)[:-1] + ',"graph":')
    only_a_tree = all(
        (source, kind) == (parent_of(target), "contains") and '"undirected"' not in stored
        for (source, target, kind), stored in passthrough.stored_edges.items()
    )
    options = _OPTIONS if only_a_tree else ANY_EDGES
    members = {"options": options, "attributes": {}, **passthrough.document.get("graph", {})}
    write_graph(out, members, nodes(), passthrough.edges(tree(), "kind", paths))
    out.write("}\n")


def recognises(graph: Graph) -> bool:
    if "embeddingModel" in (graph.envelope or {}):
        return True
    for _, attributes in graph.nodes or ():
        if attributes.keys() & {"label", "external", "dependencies", "community"}:
            return False
        if "filePath" in attributes or lower_case(attributes.get("kind")) in ("file", "directory"):
            return True
    return graph.envelope is not None


def read(graph: Graph, place: str, source: str | None) -> Document:
    envelope = graph.envelope or {}
    if (whole_number(envelope.get("version")) or 0) > VERSION:
        raise SourcetteError(
            f"{place} is {NAME} version {envelope['version']}, and this sourcette reads up to "
            f"{VERSION}; upgrade sourcette"
        )
    nodes = graph.nodes or ()
    names = {key: text(attributes.get("fileName")) for key, attributes in nodes}
    tops = [key for key, attributes in nodes if lower_case(attributes.get("kind")) == "directory"]
    paths = Paths(names, root=min(tops, key=len, default=None), source=source)
    omissions = Omissions()
    entries = []
    for key, attributes in nodes:
        if (path := paths.relative(key)) is None:
            omissions.add(".", OUTSIDE, key)
        else:
            entries.append(_entry(path, attributes, omissions))
    links = []
    for start, end, attributes, members in graph.edges:
        kind = lower_case(attributes.get("kind")) or "contains"
        ends = paths.relative(start) or start, paths.relative(end) or end
        passthrough = passthrough_edge(without(attributes, ["kind"]), members)
        if kind != "contains":  # It is in no export unless it is passed through.
            passthrough = passthrough or {}
        links.append(Link(*ends, kind, passthrough=passthrough))
    return Document(
        NAME,
        paths.root_name,
        entries,
        omissions,
        links=links,
        embedding_model=text(envelope.get("embeddingModel")),
        passthrough={
            "envelope": without(envelope, ["version"]),
            "graph": without(graph.members, ["options"]),
        },
    )


def _entry(path: str, attributes: dict[str, Any], omissions: Omissions) -> Entry:
    passthrough = without(attributes, [*_COLUMNS, "embedding"])
    if path == "." or lower_case(attributes.get("kind")) == "directory":
        return Entry(path, is_directory=True, passthrough=passthrough)
    vector = None
    if embedding := attributes.get("embedding"):
        vector = _vector(embedding)
        if vector is None:
            omissions.add(path, "embedding is not a vector", ascii(embedding))
    return Entry(
        path,
        size=whole_number(attributes.get("size")) or 0,
        mtime_ms=whole_number(attributes.get("mtime")) or 0,
        language=lower_case(attributes.get("language")),
        mime_type=text(attributes.get("mimeType")),
        vector=vector,
        passthrough=passthrough,
    )


def _vector(embedding: Any) -> bytes | None:
    try:
        if isinstance(embedding, str):
            vector = base64.b64decode(embedding, validate=True)
        else:
            vector = struct.pack(f"<{len(embedding)}f", *embedding)
        numbers = struct.unpack(f"<{len(vector) // 4}f", vector)
    except (ValueError, TypeError, OverflowError, struct.error):
        return None
    return vector if math.isfinite(sum(numbers)) else None
