"""Sheets: the names of definitions, packed so that millions load and scan in milliseconds.

A sheet covers the nodes that follow the previous sheet's, up to its `last_node`. `names` has a
line for each definition: its qualified name, then a tab and its name unless the one ends with
the other. `definitions` is an array of `DEFINITION`. Both are deflated.

Nodes never change and ids are never used twice. So sheets only grow: a reader packs the nodes
after the last sheet for itself, and finds out that one has gone when it asks for its row.
"""

import sqlite3
import zlib
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from sourcette.search.ranked.segment import inflate
from sourcette.store.projects import Project
from sourcette.store.run import Run

DEFINITION = np.dtype(
    [("node", "<u4"), ("digest", "<u4"), ("kind", "<u2"), ("name_bytes", "<u2"), ("flags", "u1")]
)
"""`node` counts from the project's first id."""

MINOR = 1
"""Flag: in a test or a vendored file."""
IRREGULAR = 2
"""Flag: its line is not plain ASCII, or has a tab."""

IDENTITY = (
    "n.kind || ' ' || n.qualified_name || ' ' || f.name || ' '"
    " || coalesce(n.digest, n.project || '/' || f.path || ':' || coalesce(n.line, ''))"
)
"""SQL for a text that copies of a definition share. Imported ones have no digest, so no copies."""

_SHEET_ROWS = 100_000
_MAX_NAME = 2000
_MAX_SMALL_SHEETS = 16
_MAX_DEAD_SHARE = 0.2
_BLANKS = str.maketrans("\n\t", "  ")


class Sheet(NamedTuple):
    definitions: NDArray[np.void]
    names: bytes


def kind_code(kind: str) -> int:
    return zlib.crc32(kind.lower().encode("utf-8", "replace")) & 0xFFFF


def identity_digest(identity: bytes) -> int:
    return xxh3_64_intdigest(identity) >> 11  # Exact in JavaScript too.


def dotted(name: str) -> str:
    """Return `name` as its line spells it: C++'s and Ruby's `::` is a dot."""
    if not name.isprintable():
        name = name.translate(_BLANKS)
    return name.replace("::", ".")[-_MAX_NAME:]


def update_sheets(run: Run, *, afresh: bool) -> None:
    """Pack the new definitions, once there are enough of them to slow a reader down."""
    db, (first, last) = run.db, run.project.ids
    mine = "_symbol_sheets WHERE last_node BETWEEN ? AND ?"
    sheets, covered = db.execute(
        f"SELECT count(*), max(last_node) FROM {mine}", (first, last)
    ).fetchone()
    packed = run.recall("ranking.packed", 0)
    count = "SELECT count(*) FROM nodes WHERE id > ? AND id <= ? AND +file IS NOT NULL"
    (waiting,) = db.execute(count, (covered or first, last)).fetchone()
    if not afresh and waiting < min(packed // 20, 5000):
        return
    (live,) = db.execute(
        "SELECT count(*) FROM nodes WHERE file BETWEEN ? AND ?", (first, last)
    ).fetchone()
    crowded = sheets > packed // _SHEET_ROWS + _MAX_SMALL_SHEETS + packed // 25_000
    if afresh or crowded or packed + waiting > live * (1 + _MAX_DEAD_SHARE):
        db.execute(f"DELETE FROM {mine}", (first, last))
        covered, packed = None, 0
    for definitions, names in _pack(db, run.project, covered or first):
        blobs = zlib.compress(definitions.tobytes(), 1), zlib.compress(names, 1)
        row = (first + int(definitions["node"][-1]), *blobs)
        db.execute("INSERT INTO _symbol_sheets VALUES (?, ?, ?)", row)
        packed += len(definitions)
    run.remember("ranking.packed", packed)


def read_sheets(db: sqlite3.Connection, project: Project) -> Iterator[Sheet]:
    """Yield sheets that hold every definition of `project`, and some that have gone."""
    covered = project.ids[0]
    for last_node, definitions, names in db.execute(
        "SELECT * FROM _symbol_sheets WHERE last_node BETWEEN ? AND ? ORDER BY last_node",
        project.ids,
    ):
        covered = last_node
        yield Sheet(np.frombuffer(inflate(definitions), DEFINITION), inflate(names))
    yield from _pack(db, project, covered)


def _pack(db: sqlite3.Connection, project: Project, after: int) -> Iterator[Sheet]:
    first, last = project.ids
    cursor = db.execute(
        f"SELECT n.id - ?, n.kind, n.name, n.qualified_name, CAST({IDENTITY} AS BLOB),"
        " is_test OR is_vendored FROM nodes n CROSS JOIN files f ON f.id = n.file"
        " WHERE n.id > ? AND n.id <= ? ORDER BY n.id",
        (first, after, last),
    )
    codes: dict[str, int] = {}
    while rows := cursor.fetchmany(_SHEET_ROWS):
        definitions, lines = [], []
        for node, kind, name, qualified, identity, flags in rows:
            tail = line = dotted(name).encode()
            if qualified != name and not (line := dotted(qualified).encode()).endswith(tail):
                line += b"\t" + tail
                flags |= IRREGULAR
            if not line.isascii():
                flags |= IRREGULAR
            code = codes.get(kind) or codes.setdefault(kind, kind_code(kind))
            digest = identity_digest(identity) & 0xFFFFFFFF
            definitions.append((node, digest, code, len(tail), flags))
            lines.append(line)
        yield Sheet(np.array(definitions, DEFINITION), b"\n".join([*lines, b""]))
