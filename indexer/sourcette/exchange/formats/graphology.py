"""graphology's serialisation, which both JSON formats use."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, TextIO

from sourcette.exchange.document import Attributes
from sourcette.exchange.parsing.json_stream import JsonStream
from sourcette.exchange.parsing.spool import Spool
from sourcette.exchange.parsing.values import text, without

Node = tuple[str, dict[str, Any]]
"""A key and its attributes."""
Edge = tuple[str, str, dict[str, Any], dict[str, Any]]
"""Source, target, attributes and any other members."""

ANY_EDGES = {"type": "mixed", "multi": True, "allowSelfLoops": True}
"""The options under which graphology takes every edge."""

_GENERATED_KEY = "geid_"
compact_json = json.JSONEncoder(separators=(",", ":")).encode


@dataclass
class Graph:
    nodes: Spool[Node] | None = None
    edges: Spool[Edge] = field(default_factory=Spool)
    members: dict[str, Any] = field(default_factory=dict)
    """All but `nodes` and `edges`."""
    envelope: dict[str, Any] | None = None
    """The members beside `graph`, if the graph does not stand alone."""


def read_graph(stream: JsonStream, *, nested: bool = False) -> Graph:
    """Read an object that is a graph, or has one as its `graph`. If neither, it has no nodes."""
    graph, inner = Graph(), Graph()
    for name in stream.members():
        if name == "nodes" and stream.at_array():
            graph.nodes = Spool(_nodes(stream))
        elif name == "edges" and stream.at_array():
            graph.edges = Spool(_edges(stream))
        elif name in ("nodes", "edges"):
            if stream.value() is not None:
                raise stream.error(f"{name!r} is not a list, so this is no graphology document")
        elif name == "graph" and stream.at_object() and not nested:
            inner = read_graph(stream, nested=True)
            graph.members[name] = inner.members
        else:
            graph.members[name] = stream.value()
    if graph.nodes is None and inner.nodes is not None:
        inner.envelope = without(graph.members, ["graph"])
        return inner
    return graph


def _nodes(stream: JsonStream) -> Iterator[Node]:
    for node in stream.items():
        yield _key(stream, node, "key", "a node"), _attributes(stream, node)


def _edges(stream: JsonStream) -> Iterator[Edge]:
    for edge in stream.items():
        ends = _key(stream, edge, "source", "an edge"), _key(stream, edge, "target", "an edge")
        members = without(edge, ("source", "target", "attributes"))
        if str(members.get("key")).startswith(_GENERATED_KEY):
            del members["key"]
        yield *ends, _attributes(stream, edge), members


def _key(stream: JsonStream, item: object, name: str, what: str) -> str:
    value = item.get(name) if isinstance(item, dict) else None
    if not isinstance(value, str | int):
        raise stream.error(f"{what} has no {name!r}, so this is no graphology document")
    return text(str(value)) or ""


def _attributes(stream: JsonStream, item: dict[str, Any]) -> dict[str, Any]:
    attributes = item.get("attributes") or {}
    if not isinstance(attributes, dict):
        raise stream.error("'attributes' is not an object, so this is no graphology document")
    return attributes


def write_graph(
    out: TextIO, members: Attributes, nodes: Iterable[Node], edges: Iterable[Attributes]
) -> None:
    """Write a graph with one node or edge to a line. `edges` is started after `nodes` ends."""
    out.write(compact_json(members)[:-1] + ',"nodes":[')
    _write_items(out, ({"key": key, "attributes": attributes} for key, attributes in nodes))
    out.write(',"edges":[')
    _write_items(out, edges)
    out.write("}")


def _write_items(out: TextIO, items: Iterable[Attributes]) -> None:
    separator = "\n"
    for item in items:
        out.write(separator + compact_json(item))
        separator = ",\n"
    out.write("\n]")
