"""Telling a file's format by its content, and reading all of it before anything is written."""

import io
import os
from dataclasses import dataclass

from sourcette.core.decoding import UTF16_BOMS, decode
from sourcette.core.errors import SourcetteError
from sourcette.core.strings.jsonc import without_comments
from sourcette.core.strings.units import readable_size
from sourcette.exchange.document import Document
from sourcette.exchange.formats import code_review_graph, file_index_json, graph_json
from sourcette.exchange.formats.graphology import read_graph
from sourcette.exchange.parsing import sql_dump
from sourcette.exchange.parsing.json_stream import JsonStream
from sourcette.store.connection import is_index

MAX_IMPORT_BYTES = 2_000_000_000
_HEAD_BYTES = 4096
_KNOWN = "file-index-json, graph-json, or code-review-graph's graph.db or registry.json"


@dataclass(frozen=True)
class Registry:
    databases: list[tuple[str, str | None]]
    """Each one's location, and the name for its project if it has one."""


def read_file(place: str, source: str | None) -> list[Document] | Registry:
    """Read the file at `place`. `source` is the folder that it describes, if that is at hand."""
    if os.path.isfile(inside := os.path.join(place, code_review_graph.DATABASE)):
        place = inside
    if os.path.isdir(place):
        raise SourcetteError(f"{place} is a folder; to index it, run `sourcette index {place}`")
    try:
        status = os.stat(place)
        if not os.path.isfile(place):
            raise SourcetteError(f"{place} is not a regular file; save the document in one")
        if status.st_size > MAX_IMPORT_BYTES:
            raise SourcetteError(
                f"{place} has {readable_size(status.st_size)}, and the limit for an import is "
                f"{readable_size(MAX_IMPORT_BYTES)}; export a part, or index the source"
            )
        if is_index(os.path.realpath(place)):
            raise SourcetteError(f"{place} is a sourcette index already; use it with --db")
        with open(place, "rb") as file:
            return _read(file, place, source)
    except OSError as error:
        raise SourcetteError(f"cannot read {place}: {error.strerror}") from None


def _read(file: io.BufferedReader, place: str, source: str | None) -> list[Document] | Registry:
    head = file.peek(_HEAD_BYTES)[:_HEAD_BYTES]
    if head.startswith(b"SQLite format 3\0"):
        return code_review_graph.read(os.path.realpath(place), source)
    encoding = "utf-16" if head.startswith(UTF16_BOMS) else "utf-8-sig"
    with io.TextIOWrapper(file, encoding, "backslashreplace") as text:
        opening = without_comments(decode(head)).lstrip()
        if opening.startswith(sql_dump.OPENINGS):
            return code_review_graph.read(place, source, text)
        if not opening and len(head) < _HEAD_BYTES:
            raise SourcetteError(f"{place} is empty, so it is not {_KNOWN}")
        if opening and not opening.startswith("{"):
            raise SourcetteError(f"{place} starts with {opening[0]!r}, so it is not {_KNOWN}")
        stream = JsonStream(text, place)
        if not stream.at_object():
            raise stream.error(f"this is no JSON object, so it is not {_KNOWN}")
        graph = read_graph(stream)
        stream.finish()
    if graph.nodes is not None:
        form = file_index_json if file_index_json.recognises(graph) else graph_json
        return [form.read(graph, place, source)]
    if "repos" in graph.members:
        return Registry(code_review_graph.registered(graph.members["repos"], place))
    raise SourcetteError(f"{place} has no 'nodes', 'graph' or 'repos', so it is not {_KNOWN}")
