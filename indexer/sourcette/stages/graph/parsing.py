"""Reading one file: its manifest, its code, or the reason why not."""

import importlib
import json
import time
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from tree_sitter import Language, Node, Parser, Query, QueryCursor, Tree

from sourcette.core.decoding import decode
from sourcette.stages.graph.extraction import Extractor, Parts
from sourcette.stages.graph.facts import TYPES, Parsed, pack
from sourcette.stages.graph.keys import export_key, hashed
from sourcette.stages.graph.manifests.formats import Unreadable
from sourcette.stages.graph.table import (
    LANGUAGES,
    language_module,
    manifest_ecosystem,
    manifest_module,
)
from sourcette.store.sources import read_text

PARSE_SECONDS = 30
TOO_SLOW = Parsed(skip=("too slow", f"not parsed within {PARSE_SECONDS} seconds"))
_LARGER_LIMITS = {"ipynb": 25, "compile_commands.json": 100}
"""Multiples of the size limit, for formats that are mostly not code."""


class Task(NamedTuple):
    path: str
    language: str | None
    size: int
    location: bytes
    limit: int


class TooSlow(Exception):
    pass


def parse_file(task: Task, watched: bool = False) -> Parsed:
    """`watched` says that something else ends this process if the file takes too long."""
    name = task.path.rpartition("/")[2]
    limit = task.limit * _LARGER_LIMITS.get(name, _LARGER_LIMITS.get(name.rpartition(".")[2], 1))
    if task.size > limit:
        if task.language == "json" and name not in ("package.json", *_LARGER_LIMITS):
            return Parsed()  # Data, and not a manifest.
        return Parsed(skip=("too large", f"over {limit:,} bytes; raise max_parse_bytes"))
    if name.endswith(".min.js"):
        return Parsed(skip=("minified", "its names mean nothing"))
    try:
        source = read_text(task.location, 2 * limit).replace(b"\r\n", b"\n")
    except OSError as error:
        return Parsed(skip=("unreadable", error.strerror))
    parsed = Parsed()
    try:
        if task.language in LANGUAGES:
            parsed = _parse_code(task.path, task.language, source, watched)
    except TooSlow:
        return TOO_SLOW
    except RecursionError:
        return Parsed(skip=("nested too deeply", None))
    except Unreadable as error:
        return Parsed(skip=("malformed", str(error)))
    if ecosystem := manifest_ecosystem(task.path):
        try:
            manifest = manifest_module(ecosystem).read(task.path, decode(source))
        except Unreadable as error:
            return parsed._replace(skip=("malformed manifest", str(error)))
        if manifest is not None:
            return parsed._replace(ecosystem=ecosystem, manifest=json.dumps(manifest, default=str))
    return parsed


def extract(
    path: str, language: str, source: bytes, watched: bool = False
) -> tuple[Extractor, Node]:
    """Parse a file, and return its extractor, which has taken in the tree, and the root."""
    extractor: Extractor = language_module(language).Extraction(path, source)
    parser, query = compiled(*extractor.grammar())
    tree = parser.parse(extractor.code()) if watched else _parse_in_time(parser, extractor.code())
    extractor.take(tree.root_node, _matches(query, tree.root_node))
    return extractor, tree.root_node


def _parse_in_time(parser: Parser, source: bytes) -> Tree:
    deadline, finished = time.thread_time() + PARSE_SECONDS, False

    def read(offset: int, _: object) -> bytes:
        if finished:  # Nodes read their text through this too.
            return source[offset : offset + 64]
        # Pretending that the file ends here is what stops a slow parse.
        return source[offset : offset + 1024] if time.thread_time() < deadline else b""

    tree, finished = parser.parse(read), True
    if time.thread_time() >= deadline:
        raise TooSlow
    return tree


def _parse_code(path: str, language: str, source: bytes, watched: bool) -> Parsed:
    extractor, root = extract(path, language, source, watched)
    ecosystem, definitions = LANGUAGES[language][1], extractor.definitions
    types = {(d.parent, d.name): at for at, d in enumerate(definitions) if d.kind in TYPES}
    return Parsed(
        ecosystem,
        None,
        extractor.interface.pack(),
        pack([extractor.import_lines, extractor.calls()]),
        extractor.rows,
        [types.get((each.parent, each.owner), each.parent) for each in definitions],
        [(hashed(export_key(ecosystem, name)), at, kind) for name, at, kind in extractor.exports()],
        extractor.file_doc(root),
    )


@cache
def compiled(grammar: str, queries: tuple[str, ...]) -> tuple[Parser, Query]:
    module, _, function = grammar.partition(".")
    language = Language(getattr(importlib.import_module(module), function)())
    folder = files("sourcette.stages.graph") / "queries"
    source = "\n".join((folder / f"{name}.scm").read_text("utf-8") for name in queries)
    return Parser(language), Query(language, source)


def _matches(query: Query, root: Node) -> Iterator[tuple[str, Node, Parts]]:
    """Yield each match's main capture, outer nodes first, then in the query's order."""
    found: list[tuple[int, int, int, int, str, Parts]] = []
    for pattern, parts in QueryCursor(query).matches(root):
        for capture, nodes in parts.items():
            if capture[0] != "_":
                node = nodes[0]
                found.append((node.start_byte, -node.end_byte, pattern, len(found), capture, parts))
    found.sort()
    previous = None
    for start, end, _, _, capture, parts in found:
        # Where several patterns capture one node in the same way, the first one counts.
        if previous != (previous := (start, end, capture.partition(".")[0])):
            yield capture, parts[capture][0], parts
