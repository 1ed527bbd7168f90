"""What ranking knows of a file, and turning that into postings."""

import json
import re
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntFlag

import numpy as np
from numpy.typing import NDArray

from sourcette.core.strings.folded_words import count_words, fold, squeeze
from sourcette.search.ranked.postings.segment import DOCUMENT, Postings, pack_postings
from sourcette.search.ranked.postings.terms import Field, stems, term_keys

MAX_BODY_BYTES = 1_000_000
"""How much of a file's text is ranked. Its path and all its definitions always are."""


class Role(IntFlag):
    """Reasons why a file is less likely to be the answer."""

    TEST = 1
    EXAMPLE = 2
    REEXPORT = 4
    GENERATED = 8
    VENDORED = 16
    PROSE = 32
    """Documentation and configuration."""
    DATA = 64
    CHANGELOG = 128
    """It names everything that the project has ever done, and explains none of it."""


_ROLES = {
    "example": Role.EXAMPLE,
    "generated": Role.GENERATED,
    "vendored": Role.VENDORED,
    "docs": Role.PROSE,
    "config": Role.PROSE,
    "data": Role.DATA,
    "asset": Role.DATA,
}
_REEXPORT_NAME = re.compile(r"__init__\.pyi?|index\.[cm]?[jt]s|mod\.rs|.*\.d\.ts")
_CHANGELOG = re.compile(
    r"(?:^|/)(?:change[-_]?logs?|changes|history|news|releases|release[-_ ]?notes)(?![a-z])", re.I
)
_MEMBERS = frozenset(("method", "field", "property"))
_CALLABLES = frozenset(("function", "macro", "variable", "constant"))


@dataclass
class Document:
    id: int
    path: str
    role: int
    definitions: list[tuple[str, str]] = field(default_factory=list)
    """Name and kind."""
    body: bytes = b""


def load_documents(db: sqlite3.Connection, files: Sequence[int], *, body: bool) -> list[Document]:
    """Return `files` as the tables describe them; with `body`, made of signatures and docs."""
    listed = json.dumps(list(files))
    documents: dict[int, Document] = {}
    for id, path, name, role, is_test in db.execute(
        "SELECT f.id, f.path, name, role, is_test"
        " FROM json_each(?) CROSS JOIN files f ON f.id = value",
        (listed,),
    ):
        flags = _ROLES.get(role, 0)
        if is_test:  # Also where it is generated or vendored.
            flags |= Role.TEST
        if _REEXPORT_NAME.fullmatch(name):
            flags |= Role.REEXPORT
        if _CHANGELOG.search(path) and role in ("docs", "data", "config"):
            flags |= Role.CHANGELOG
        documents[id] = Document(id, path, flags)
    chosen = "FROM json_each(?) CROSS JOIN nodes ON file = value"
    for file, name, kind in db.execute(f"SELECT file, name, kind {chosen}", (listed,)):
        documents[file].definitions.append((name, kind))
    if body:
        text = "coalesce(signature, name) || ' ' || coalesce(doc, '')"
        sql = f"SELECT file, CAST(group_concat({text}, ' ') AS BLOB) {chosen} GROUP BY file"
        for file, described in db.execute(sql, (listed,)):
            documents[file].body = described
    for document in documents.values():
        if len(document.definitions) > 2:  # It has code of its own, whatever its name.
            document.role &= ~Role.REEXPORT.value
    return list(documents.values())


def definition_weight(name: str, kind: str) -> int:
    """Return 1 for a member, 2 for a function, 3 for a type; shifted by 2 bits for a capital."""
    weight = 1 if kind in _MEMBERS or name[:1] == "_" else 2 if kind in _CALLABLES else 3
    return weight << 2 if name[:1].isupper() else weight


def file_stem(path: str) -> str:
    """Return what a file is called: its name without extension, or for a package its folder's."""
    *folders, name = path.split("/")
    stem = name.lstrip(".").partition(".")[0]
    return folders[-1] if folders and stem in ("__init__", "index", "mod") else stem


def make_postings(documents: Sequence[Document]) -> Postings:
    table = np.zeros(len(documents), DOCUMENT)
    table["file"] = [document.id for document in documents]
    table["role"] = [document.role for document in documents]
    paths = [document.path for document in documents]
    # Fields are many, and their names say little about what a file is for.
    names = [
        " ".join(name for name, kind in document.definitions if kind != "field").encode()
        for document in documents
    ]
    doubled = [f"{path} {path.rpartition('/')[2].rpartition('.')[0]}".encode() for path in paths]

    in_body, table["body"], _ = _count([d.body for d in documents], Field.BODY)
    in_names, table["names"], name_words = _count(names, Field.NAMES)
    in_path, table["path"], path_words = _count(doubled, Field.PATH)
    called = stems([squeeze(file_stem(path)) for path in paths])
    parts = [
        *(in_body, in_names, in_path),
        _whole([{stem: 1} for stem in called], Field.FILE_STEM),
        _whole([_defined(document) for document in documents], Field.DEFINITION),
        _whole([_endings(path) for path in paths], Field.PATH_END),
    ]
    return Postings(table, np.concatenate(parts), {*path_words}, {*name_words})


def summary_postings(summaries: Sequence[tuple[int, str]]) -> Postings:
    table = np.zeros(len(summaries), DOCUMENT)
    table["file"] = [file for file, _ in summaries]
    packed, table["body"], _ = _count([text.encode() for _, text in summaries], Field.SUMMARY)
    return Postings(table, packed, set(), set())


def _count(
    texts: Sequence[bytes], field: Field
) -> tuple[NDArray[np.uint64], NDArray[np.generic], list[bytes]]:
    """Return the postings of a field, its length in each document, and its stems."""
    found = count_words([fold(text) for text in texts], numbers=field != Field.BODY)
    terms = stems(found.words)
    packed = pack_postings(term_keys(terms, field)[found.word], found.text, found.times)
    return packed, np.bincount(found.text, found.times, len(texts)), terms


def _whole(documents: Sequence[dict[bytes, int]], field: Field) -> NDArray[np.uint64]:
    keys = term_keys([term for terms in documents for term in terms], field)
    numbers = np.repeat(np.arange(len(documents)), [len(terms) for terms in documents])
    counts = np.array([count for terms in documents for count in terms.values()], np.intp)
    return pack_postings(keys, numbers, counts)


def _defined(document: Document) -> dict[bytes, int]:
    weights: dict[bytes, int] = {}
    for name, kind in document.definitions:
        term, weight = squeeze(name), definition_weight(name, kind)
        if before := weights.get(term):
            weight = max(before & 3, weight & 3) | max(before & 12, weight & 12)
        weights[term] = weight
    return weights


def _endings(path: str) -> dict[bytes, int]:
    parts = path.lower().encode().split(b"/")
    return {b"/".join(parts[start:]): 1 if start else 2 for start in range(len(parts))}
