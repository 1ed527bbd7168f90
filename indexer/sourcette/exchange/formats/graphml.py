"""`graphml`: every node and edge, and each row of `uses` as an edge, for Gephi and networkx.

Node ids are `nodes.id`. Nodes have label, project, kind, qualified_name, path, line, language,
community and color; files also lines, x, y, katz, pagerank and semantic_summary. Edges have kind
and line. Besides the kinds of `edges` there are `uses`, and `published_by`, from a package to the
root of the project that publishes it. Characters that XML forbids are written as escapes.
"""

import re
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import TextIO
from xml.sax.saxutils import escape

from sourcette.store.projects import Project

_NODE_KEYS = {
    **dict.fromkeys(("label", "project", "kind", "qualified_name", "path"), "string"),
    "line": "int",
    "language": "string",
    "lines": "int",
    "community": "string",
    "color": "string",
    "x": "double",
    "y": "double",
    "katz": "double",
    "pagerank": "double",
    "semantic_summary": "string",
}
_EDGE_KEYS = {"kind": "string", "line": "int"}
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")

_NODES = """
SELECT n.id, n.name, n.project, n.kind, n.qualified_name, n.path, n.line, owner.language, f.lines,
    owner.community, c.color, iif(f.id, p.x, NULL), iif(f.id, p.y, NULL), f.katz, f.pagerank,
    s.semantic_summary
FROM nodes n
LEFT JOIN files f ON f.id = n.id
LEFT JOIN files owner ON owner.id = coalesce(n.file, n.id)
LEFT JOIN _placements p ON p.file = owner.id
LEFT JOIN communities c ON c.id = p.community
LEFT JOIN summaries s ON (s.project, s.kind, s.subject) = (f.project, 'file', f.path)
WHERE n.id BETWEEN ? AND ? ORDER BY n.id
"""
_EDGES = """
SELECT source, target, kind, line FROM edges
WHERE source BETWEEN ?1 AND ?2 AND +target BETWEEN ?1 AND ?2 ORDER BY source, kind, target
"""
_USES = """
SELECT source_id, target_id, 'uses', line FROM _uses
WHERE source_id BETWEEN ? AND ? ORDER BY source_id, target_id
"""
_BETWEEN_PROJECTS = """
SELECT DISTINCT i.target_id, root.id, root.project FROM imports i
JOIN files root ON root.project = i.target_project AND root.path = '.'
WHERE i.source_id BETWEEN ? AND ? ORDER BY 1, 2
"""


def write(db: sqlite3.Connection, projects: Sequence[Project], out: TextIO) -> None:
    out.write('<?xml version="1.0" encoding="UTF-8"?>\n')
    out.write('<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
    node_keys = _declare(out, "node", _NODE_KEYS, "")
    edge_keys = _declare(out, "edge", _EDGE_KEYS, "edge_")
    out.write('<graph edgedefault="directed">\n')
    for project in projects:
        for id, *values in db.execute(_NODES, project.ids):
            out.write(f'<node id="{id}">{_data(node_keys, values)}</node>\n')
    names = {project.name for project in projects}
    for project in projects:
        published = db.execute(_BETWEEN_PROJECTS, project.ids).fetchall()
        links = [(*ends, "published_by", None) for *ends, name in published if name in names]
        edges, uses = db.execute(_EDGES, project.ids), db.execute(_USES, project.ids)
        for source, target, *values in chain(edges, uses, links):
            data = _data(edge_keys, values)
            out.write(f'<edge source="{source}" target="{target}">{data}</edge>\n')
    out.write("</graph>\n</graphml>\n")


def _declare(out: TextIO, owner: str, keys: Mapping[str, str], prefix: str) -> list[str]:
    for name, type in keys.items():
        attributes = f'for="{owner}" attr.name="{name}" attr.type="{type}"'
        out.write(f'<key id="{prefix}{name}" {attributes}/>\n')
    return [prefix + name for name in keys]


def _data(keys: Iterable[str], values: Iterable[object]) -> str:
    return "".join(
        f'<data key="{key}">{_text(value) if isinstance(value, str) else value}</data>'
        for key, value in zip(keys, values, strict=True)
        if value is not None
    )


def _text(value: str) -> str:
    if not value.isprintable():
        value = _NOT_XML.sub(lambda found: ascii(found[0])[1:-1], value)
    return escape(value).replace("\r", "&#13;")
