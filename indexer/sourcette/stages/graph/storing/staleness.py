"""Which files must be resolved again.

Resolving a file notes the key (see keys.py) of everything that it looked at, found or not. A key
may stand for a whole group of others, which `_read_groups` lists.
"""

import json
import sqlite3
import struct
from collections.abc import Collection, Iterable

from sourcette.stages.graph.keys import MASK, group_key, short_hash, unpacked
from sourcette.store.run import Run

REFERENCES, IMPORTS = 1, 2
"""What of a file is stale. Its references are whenever its imports are."""
_FEW = 8


def has_read(db: sqlite3.Connection, file: int, key: str) -> bool:
    (keys,) = db.execute("SELECT keys FROM _reads WHERE file = ?", (file,)).fetchone()
    return short_hash(key) in unpacked(keys)


def store_groups(run: Run, groups: dict[int, bytes]) -> None:
    rows = [(run.project.name, digest, keys) for digest, keys in groups.items()]
    run.db.executemany("INSERT OR IGNORE INTO _read_groups VALUES (?, ?, ?)", rows)
    groups.clear()


def _with_groups(run: Run, changed: Collection[int]) -> tuple[set[int], list[int]]:
    """Return the changed keys with those of the groups that hold any, and those groups."""
    hashes = {key & MASK for key in changed}
    sql = "SELECT digest, keys FROM _read_groups WHERE project = ?"
    groups = dict(run.db.execute(sql, (run.project.name,))) if hashes else {}
    touched: list[int] = []
    new = hashes
    while new:
        found = [digest for digest, keys in groups.items() if _holds_any(keys, new)]
        for digest in found:
            del groups[digest]
        new = {short_hash(group_key(digest)) for digest in found}
        hashes, touched = hashes | new, touched + found
    return hashes, touched


def _holds_any(keys: bytes, hashes: set[int]) -> bool:
    if len(hashes) > _FEW:
        return not hashes.isdisjoint(unpacked(keys))
    return any(struct.pack("<I", each) in keys for each in hashes)


def invalidate(run: Run, changed: Collection[int]) -> None:
    """Mark the files whose resolution looked at any of these hashed keys."""
    hashes, groups = _with_groups(run, changed)
    if not hashes:
        return
    sql = f"SELECT file, keys FROM _reads WHERE file BETWEEN ? AND ? AND stale < {IMPORTS}"
    rows = run.db.execute(sql, run.project.ids)
    stale = [(file,) for file, keys in rows if _holds_any(keys, hashes)]
    run.db.executemany(f"UPDATE _reads SET stale = {IMPORTS} WHERE file = ?", stale)
    sql = "DELETE FROM _read_groups WHERE project = ? AND digest = ?"
    run.db.executemany(sql, [(run.project.name, digest) for digest in groups])


def invalidate_references(run: Run, files: Iterable[int], changed: Collection[int] = ()) -> None:
    """Mark the references of these files; given hashed keys, only of those that looked at any."""
    hashes, _ = _with_groups(run, changed)
    rows = run.db.execute(
        "SELECT file, keys FROM json_each(?) CROSS JOIN _reads ON file = value WHERE +stale = 0",
        (json.dumps(list(files)),),
    )
    stale = [(file,) for file, keys in rows if not hashes or _holds_any(keys, hashes)]
    run.db.executemany(f"UPDATE _reads SET stale = {REFERENCES} WHERE file = ?", stale)


def stale_files(run: Run, level: int) -> list[int]:
    sql = "SELECT file FROM _reads WHERE stale > 0 AND stale = ? AND file BETWEEN ? AND ?"
    return sorted(file for (file,) in run.db.execute(sql, (level, *run.project.ids)))
