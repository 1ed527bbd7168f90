"""The files that manifests and definitions declare to be where a program or a library starts."""

import json
import posixpath
import re
import zlib

from sourcette.core.kinds.entry_points import APPLICATION, LIBRARY, PROGRAM, entry_kind
from sourcette.store.run import Run
from sourcette.store.source_code import IS_SOURCE

_NAMED_AS_THEIR_PACKAGE = ("jvm", "swift", "ruby")
"""In these ecosystems a library starts at `Shop.java`, `Shop.swift` or `shop.rb`."""
_BUILT_FOLDER = re.compile(r"^(\./)?((dist|build|lib|out)/)?")


def manifests_state(run: Run) -> int:
    """Return a number that changes with what `named_by_manifests` reads of the manifests."""
    return zlib.crc32(repr(_named(run)).encode())


def _named(run: Run) -> list[tuple[str, str, str]]:
    """Return the kind, the manifest and the name of each published package and each program."""
    return run.db.execute(
        "SELECT ?3, manifest, name FROM packages WHERE id BETWEEN ?1 AND ?2"
        " AND status = 'published' AND manifest IS NOT NULL"
        f" AND ecosystem IN {_NAMED_AS_THEIR_PACKAGE}"
        " UNION SELECT ?4, _facts.path, value FROM _facts, json_each(manifest, '$.programs')"
        " WHERE manifest IS NOT NULL AND +file BETWEEN ?1 AND ?2 ORDER BY 1, 2, 3",
        (*run.project.ids, LIBRARY, PROGRAM),
    ).fetchall()


def named_by_manifests(run: Run) -> dict[int, str]:
    """Return the kind of each such file by its id: a program or a library."""
    found = {}
    for kind, manifest, name in _named(run):
        if kind == PROGRAM:
            ending = posixpath.splitext(_BUILT_FOLDER.sub("", name))[0]
        else:
            ending = name.rpartition(":")[2].capitalize() if ":" in name else name
        if file := _file_below(run, manifest, ending):
            found[file] = kind
    return found


def _file_below(run: Run, manifest: str, ending: str) -> int | None:
    """Return the least deep source file of a manifest whose path ends so, but for its extension."""
    folder, stem = manifest.removesuffix(posixpath.basename(manifest)), posixpath.basename(ending)
    rows = run.db.execute(
        f"SELECT path, id FROM files WHERE project = ? AND path > ? AND path < ? AND {IS_SOURCE}"
        " AND (name = ?4 OR substr(name, 1, length(?4) + 1) = ?4 || '.')",
        (run.project.name, folder, folder + "\U0010ffff", stem),
    )
    fitting = [row for row in rows if f"/{posixpath.splitext(row[0])[0]}".endswith(f"/{ending}")]
    return min(fitting, key=lambda row: (row[0].count("/"), row[0]))[1] if fitting else None


def with_main(run: Run) -> dict[int, str]:
    """Return the kind of each file, by its id, that defines a `main` or a marked application."""
    rows = run.db.execute(
        "SELECT file, path, name, coalesce(decorators, '[]') FROM nodes"
        " WHERE id BETWEEN ? AND ? AND file IS NOT NULL"
        " AND (name = 'main' AND kind = 'function' OR name IN ('main', 'Main') AND kind = 'method'"
        "  OR kind = 'class' AND decorators IS NOT NULL)",
        run.project.ids,
    )
    kinds = [(file, entry_kind(path, name, json.loads(marks))) for file, path, name, marks in rows]
    return {file: kind for kind in (PROGRAM, APPLICATION) for file, each in kinds if each == kind}
