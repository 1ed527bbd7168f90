"""Reading one file: its manifest, its code, or the reason why not."""

import json
import sys
from typing import NamedTuple

from sourcette.core.decoding import decode
from sourcette.core.libraries import MissingLibrary
from sourcette.stages.graph.facts import NAMESPACE, NO_GRAMMAR, NodeRow, Parsed
from sourcette.stages.graph.manifests.common.formats import Unreadable
from sourcette.stages.graph.parsing.extractor import Extractor
from sourcette.stages.graph.parsing.grammars import PARSE_SECONDS, TooSlow
from sourcette.stages.graph.parsing.packing import node_rows, packed
from sourcette.stages.graph.parsing.places import Columns
from sourcette.stages.graph.routes.reading.files import is_route_table, read_code, read_route_table
from sourcette.stages.graph.table import (
    LANGUAGES,
    language_module,
    manifest_ecosystem,
    manifest_module,
)
from sourcette.store.sources import read_source

TOO_SLOW = Parsed(skip=("too slow", f"not parsed within {PARSE_SECONDS} seconds"))
_LARGER_LIMITS = {"ipynb": 25, "compile_commands.json": 100}
"""Multiples of the size limit, for formats that are mostly not code."""
RULE_FAULTS = (LookupError, ValueError, TypeError, AttributeError)
"""What a language's rules raise on code of a shape that they did not foresee. It costs one file."""
_RECURSION_LIMIT = 3000
"""A chain of `else if` or of `+` takes about four calls for each link."""


class Task(NamedTuple):
    path: str
    language: str | None
    size: int
    location: bytes
    limit: int
    outline: bool = False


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
        source, digest = read_source(task.location, 2 * limit)
    except OSError as error:
        return Parsed(skip=("unreadable", error.strerror), digest=b"")
    return _parse_source(task, source, watched)._replace(digest=digest)


def _parse_source(task: Task, source: bytes, watched: bool) -> Parsed:
    parsed = Parsed()
    try:
        if task.language in LANGUAGES:
            extractor = extract(task.path, task.language, source, watched, task.outline)
            parsed = packed(extractor, LANGUAGES[task.language][1])
            parsed = _with_routes(parsed, task.path, task.language, source, watched)
        elif is_route_table(task.path):
            parsed = Parsed(routes=read_route_table(task.path, source))
    except TooSlow:
        return TOO_SLOW
    except MissingLibrary as error:
        return Parsed(skip=(NO_GRAMMAR, str(error)))
    except RecursionError:
        return Parsed(skip=("nested too deeply", None))
    except Unreadable as error:
        return Parsed(skip=("malformed", str(error)))
    except RULE_FAULTS as error:
        return Parsed(skip=("parser crashed", repr(error)))
    if ecosystem := manifest_ecosystem(task.path):
        try:
            text = decode(source).replace("\r\n", "\n").replace("\r", "\n")
            manifest = manifest_module(ecosystem).read(task.path, text)
        except Unreadable as error:
            return parsed._replace(skip=("malformed manifest", str(error)))
        if manifest is not None:
            # A Podfile is code in one ecosystem, and a manifest of another.
            packed_manifest = json.dumps(manifest, default=str)
            return parsed._replace(
                ecosystem=parsed.ecosystem or ecosystem, manifest=packed_manifest
            )
    return parsed


def _with_routes(parsed: Parsed, path: str, language: str, source: bytes, watched: bool) -> Parsed:
    try:
        return parsed._replace(routes=read_code(path, language, source, watched))
    except (RecursionError, *RULE_FAULTS) as error:
        return parsed._replace(skip=("routes not read", repr(error)))


def extract(
    path: str, language: str, source: bytes, watched: bool = False, outline: bool = False
) -> Extractor:
    """Return the extractor of a file, which has read it."""
    allow_deep_recursion()
    extractor = language_module(language).Extraction(path, source.replace(b"\r\n", b"\n"))
    extractor.outline = outline
    extractor.read(watched)
    return extractor


def definitions_in(path: str, language: str, source: bytes) -> list[NodeRow] | None:
    """Return the definitions in some text, with their measures. This needs no index.

    Returns None if the language is not parsed, or the text cannot be.
    """
    if language not in LANGUAGES:
        return None
    try:
        extractor = extract(path, language, source)
    except (TooSlow, MissingLibrary, RecursionError, Unreadable, *RULE_FAULTS):
        return None
    rows = node_rows(extractor, Columns(extractor.original))
    return [row for row in rows if row.kind != NAMESPACE]


def allow_deep_recursion() -> None:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))
