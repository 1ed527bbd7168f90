"""Where the walk of one project ends."""

from __future__ import annotations

import os

from sourcette.core.folders import is_within
from sourcette.core.record import Record
from sourcette.store.connection import OWN_SUFFIXES
from sourcette.store.projects import roots_below

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from sqlite3 import Connection

    from sourcette.core.settings import Settings
    from sourcette.store.projects import Project


class Bounds(Record):
    """What a walk of one project leaves out, beyond the ignore files."""

    root: bytes
    max_depth: int
    max_entries: int
    ignore: tuple[str, ...]
    secrets: tuple[str, ...]
    other_roots: tuple[bytes, ...]
    own_files: tuple[bytes, ...]
    """Like `other_roots`, relative to the root."""

    def location(self, path: bytes) -> bytes:
        return os.path.join(self.root, path) if path else self.root


def project_bounds(db: Connection, index: str, project: Project, settings: Settings) -> Bounds:
    root = project.root
    assert root is not None

    def inside(paths: Iterable[str]) -> tuple[bytes, ...]:
        below = (path for path in paths if path != root and is_within(path, root))
        return tuple(os.fsencode(os.path.relpath(p, root).replace(os.sep, "/")) for p in below)

    return Bounds(
        os.fsencode(root),
        settings.max_depth,
        settings.max_entries,
        settings.ignore,
        settings.secrets,
        inside(roots_below(db, root)),
        inside(index + suffix for suffix in OWN_SUFFIXES),
    )
