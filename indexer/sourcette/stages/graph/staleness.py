"""Which files must be resolved again.

Resolving a file notes the key of everything that it looked at, found or not. The keys are kept
as 32-bit hashes; a collision only costs a needless resolution.
"""

import json
import sqlite3
import struct
from collections.abc import Collection, Iterable

from sourcette.stages.graph.keys import hashed
from sourcette.store.run import Run

CALLS, IMPORTS = 1, 2
_FEW = 8
_MASK = 0xFFFF_FFFF


def packed(keys: Iterable[str], earlier: bytes = b"") -> bytes:
    hashes = {hashed(key) & _MASK for key in keys}.union(_unpacked(earlier))
    return struct.pack(f"<{len(hashes)}I", *sorted(hashes))


def _unpacked(blob: bytes) -> tuple[int, ...]:
    return struct.unpack(f"<{len(blob) // 4}I", blob)


def has_read(db: sqlite3.Connection, file: int, key: str) -> bool:
    (keys,) = db.execute("SELECT keys FROM _reads WHERE file = ?", (file,)).fetchone()
    return hashed(key) & _MASK in _unpacked(keys)


def invalidate(run: Run, changed: Collection[int]) -> None:
    """Mark the files whose resolution looked at any of these hashed keys."""
    hashes = {key & _MASK for key in changed}
    settled = f"file BETWEEN ? AND ? AND stale < {IMPORTS}"
    if len(hashes) > _FEW:
        rows = run.db.execute(f"SELECT file, keys FROM _reads WHERE {settled}", run.project.ids)
        stale = [(file,) for file, keys in rows if not hashes.isdisjoint(_unpacked(keys))]
        run.db.executemany(f"UPDATE _reads SET stale = {IMPORTS} WHERE file = ?", stale)
    elif hashes:
        any_of = " OR ".join(["instr(keys, ?)"] * len(hashes))
        run.db.execute(
            f"UPDATE _reads SET stale = {IMPORTS} WHERE {settled} AND ({any_of})",
            (*run.project.ids, *(struct.pack("<I", key) for key in hashes)),
        )


def invalidate_calls(run: Run, files: Iterable[int], changed: Collection[int] = ()) -> None:
    """Mark the calls of these files; given hashed keys, only of those that looked at any."""
    hashes = {key & _MASK for key in changed}
    rows = run.db.execute(
        "SELECT file, keys FROM json_each(?) CROSS JOIN _reads ON file = value WHERE +stale = 0",
        (json.dumps(list(files)),),
    )
    stale = [(file,) for file, keys in rows if not hashes or not hashes.isdisjoint(_unpacked(keys))]
    run.db.executemany(f"UPDATE _reads SET stale = {CALLS} WHERE file = ?", stale)


def stale_files(run: Run, level: int) -> list[int]:
    sql = "SELECT file FROM _reads WHERE stale > 0 AND stale = ? AND file BETWEEN ? AND ?"
    return sorted(file for (file,) in run.db.execute(sql, (level, *run.project.ids)))
