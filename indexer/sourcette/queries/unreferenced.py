"""Definitions that nothing refers to.

The graph has only resolved calls and inheritance, so it misses a function that is passed as a
value, or a class that a setting names. Where there is source, a definition is therefore listed
only if its name occurs nowhere else.
"""

import sqlite3
from collections import Counter

from sourcette.queries.analysis import Rows
from sourcette.store.projects import Project
from sourcette.store.source_code import IS_OWN_CODE
from sourcette.store.sources import Sources

_WORDS_ONLY = bytes(b if b >= 0x80 or b == 0x5F or chr(b).isalnum() else 0x20 for b in range(256))
_PROSE = ("markdown", "restructuredtext", "asciidoc", "gettext", "text")
_CALLED_BY_THE_LANGUAGE = ("main", "Main", "init", "constructor", "initialize")


def unreferenced(db: sqlite3.Connection, project: Project, sources: Sources) -> Rows:
    candidates = db.execute(
        "SELECT f.path, line, n.kind, n.name, qualified_name, end_line - line + 1"
        " FROM files f CROSS JOIN nodes n ON n.file = f.id"
        f" WHERE f.project = ? AND {IS_OWN_CODE} AND NOT is_test"
        " AND n.kind NOT IN ('macro', 'module') AND n.name NOT GLOB '__*__'"
        f" AND n.name NOT IN {_CALLED_BY_THE_LANGUAGE} AND NOT EXISTS"
        " (SELECT 1 FROM edges WHERE target = n.id AND kind <> 'contains' AND source <> n.id)"
        " ORDER BY f.path, line, qualified_name",
        (project.name,),
    ).fetchall()
    defined = Counter(_word(row[3]) for row in candidates)
    mentions = _count_mentions(db, project, sources, defined)
    if mentions is None:
        # Most method calls cannot be resolved, so the graph alone says nothing about methods.
        return [(*row, False) for row in candidates if row[2] != "method"]
    return [(*row, True) for row in candidates if 0 < mentions[w := _word(row[3])] <= defined[w]]


def _word(name: str) -> bytes:
    return b" ".join(name.encode().translate(_WORDS_ONLY).split())


def _count_mentions(
    db: sqlite3.Connection, project: Project, sources: Sources, names: Counter[bytes]
) -> Counter[bytes] | None:
    """Return how often each name occurs outside prose, or None if there is no source."""
    mentions: Counter[bytes] = Counter()
    paths = db.execute(
        "SELECT path FROM files WHERE project = ? AND +kind = 'file' AND lines > 0"
        f" AND coalesce(language, '') NOT IN {_PROSE}",
        (project.name,),
    )
    for (path,) in paths if names else ():
        if content := sources.read(project, path).content:
            mentions.update(filter(names.__contains__, content.translate(_WORDS_ONLY).split()))
    return mentions or None
