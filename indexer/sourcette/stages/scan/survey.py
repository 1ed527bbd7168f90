"""Comparing a project's folder with what the index has stored, without writing.

A folder's times change when a name in it comes or goes, so only such folders are listed
again, and only changed ignore rules make a whole subtree suspect. The first walk is the case
where the root's rules are new. Folders are listed level by level in order of name, so a cap
always cuts the same tree at the same place, and keeps what is nearest the root.
"""

from __future__ import annotations

import os
import stat

from sourcette.core.decoding import path_text
from sourcette.core.errors import SourcetteError
from sourcette.stages.scan.listing import UNREADABLE, Listing, list_folders
from sourcette.stages.scan.stamps import RULE_NAMES, inherited_rules_stamp, rules_stamp, stamp
from sourcette.stages.scan.sweep import moved

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable
    from sqlite3 import Connection

    from sourcette.stages.scan.bounds import Bounds
    from sourcette.store.projects import Project

    Stored = tuple[int, bytes, str, int, int, int, int, bytes | None]
    """The `_COLUMNS` of a row of `_entries`."""
    Seen = tuple[int | None, bytes, tuple[int, int, int], int]
    """An entry's id if it has one, its path, its stamp and its hidden depth."""

ENTRY_CAP = "max_entries cap"
_COLUMNS = "e.id, e.path, e.state, e.size, e.mtime_ns, e.ctime_ns, e.hidden_depth, e.digest"


class Changes:
    """How the disk differs from the index."""

    def __init__(self) -> None:
        self.files: dict[bytes, Seen] = {}
        """New files, and stored ones that may have other content."""
        self.folders: dict[bytes, tuple[Seen, Listing]] = {}
        """New folders, and stored ones that were listed again."""
        self.removed: set[int] = set()
        self.significant = False
        """More has changed than the times of folders, which the index's own files move."""


def survey(
    db: Connection,
    project: Project,
    bounds: Bounds,
    hints: Collection[bytes] | None = None,
    on_progress: Callable[[int], None] | None = None,
    known_rules: dict[bytes, bytes] | None = None,
) -> Changes:
    """Return what has changed; given `hints`, look only at those paths."""
    inherited = inherited_rules_stamp(bounds.root, {} if known_rules is None else known_rules)
    walk = _Walk(db, project, bounds, inherited, on_progress)
    if hints is None:
        walk.compare_all()
    else:
        walk.follow(hints)
    changes = walk.finish()
    if not changes.significant or walk.whole:
        return changes
    (count,) = db.execute(
        "SELECT count(*) FROM _entries WHERE id BETWEEN ? AND ?", project.ids
    ).fetchone()
    seen = [*changes.files.values(), *(own for own, _ in changes.folders.values())]
    added = sum(id is None for id, *_ in seen)
    was_capped = count >= bounds.max_entries
    if count + added > bounds.max_entries or (was_capped and changes.removed):
        # Where the cap falls depends on the whole tree.
        walk = _Walk(db, project, bounds, inherited, on_progress)
        walk.whole = True
        return walk.finish()
    return changes


class _Walk:
    def __init__(
        self,
        db: Connection,
        project: Project,
        bounds: Bounds,
        inherited_rules: bytes,
        on_progress: Callable[[int], None] | None,
    ) -> None:
        self._db, self._project, self._bounds = db, project, bounds
        self._on_progress = on_progress
        self._changes = Changes()
        self._suspects: set[bytes] = set()
        self._visited = 1
        self._root_rules = repr(bounds).encode() + inherited_rules
        root = self._lookup(b"")
        self.whole = root is None or root[7] != self._rules(b"", rules_stamp(bounds.root))

    def _rules(self, folder: bytes, own: bytes | None) -> bytes | None:
        return own if folder else self._root_rules + (own or b"")

    def stored(self, condition: str, values: tuple[object, ...]) -> Iterable[Stored]:
        tables = "_entries e" if condition.startswith("e.") else "files JOIN _entries e USING (id)"
        return self._db.execute(f"SELECT {_COLUMNS} FROM {tables} WHERE {condition}", values)

    def _lookup(self, path: bytes) -> Stored | None:
        values = (self._project.name, path_text(path) or ".")
        return next(iter(self.stored("project = ? AND files.path = ?", values)), None)

    def _descendants(self, row: Stored) -> Iterable[Stored]:
        if row[2] != "directory":
            return ()
        text, inside = path_text(row[1]), "project = ? AND files.path > ? AND files.path < ?"
        return self.stored(inside, (self._project.name, text + "/", text + "0"))

    def follow(self, hints: Collection[bytes]) -> None:
        for path in hints:
            folder, _, name = path.rpartition(b"/")
            row = self._lookup(path)
            if row is not None:
                self.compare([row, *self._descendants(row)])
            if row is None or name in RULE_NAMES:
                while folder and self._lookup(folder) is None:
                    folder = folder.rpartition(b"/")[0]
                self._suspects.add(folder)

    def compare_all(self) -> None:
        if self.whole:
            return
        # A folder with ignore rules always gets the closer look.
        rows = self._db.execute(
            "SELECT id, path, iif(state = 'directory' AND digest NOT NULL, 0,"
            " size + mtime_ns + ctime_ns) FROM _entries WHERE id BETWEEN ? AND ?",
            self._project.ids,
        )
        ids = str(moved(self._bounds.root, rows.fetchall()))
        self.compare(self.stored("e.id IN (SELECT value FROM json_each(?))", (ids,)))

    def compare(self, rows: Iterable[Stored]) -> None:
        """Stat each stored entry, noting changed files and the folders to list again."""
        if self.whole:
            return
        prefix, lstat = self._bounds.root + b"/", os.lstat
        for id, path, state, size, mtime, ctime, hidden_depth, digest in rows:
            try:
                now = lstat(prefix + path)
            except (OSError, ValueError):
                self._suspects.add(path.rpartition(b"/")[0])
                continue
            same = now.st_ctime_ns == ctime and now.st_mtime_ns == mtime and now.st_size == size
            if state == "directory":
                if not stat.S_ISDIR(now.st_mode):
                    self._suspects.add(path.rpartition(b"/")[0])
                elif not same or (digest and path and digest != rules_stamp(prefix + path)):
                    self._suspects.add(path)
            elif not same:
                if stat.S_ISREG(now.st_mode):
                    self._changes.files[path] = (id, path, stamp(now), hidden_depth)
                else:
                    self._suspects.add(path.rpartition(b"/")[0])

    def finish(self) -> Changes:
        """List the suspect folders, and what they lead to, from the root down."""
        changes = self._changes
        levels: dict[int, dict[bytes, tuple[Stored | None, int, bool]]] = {}
        for path in [b""] if self.whole else self._suspects:
            row = self._lookup(path)
            depth = path.count(b"/") + 1 if path else 0
            levels.setdefault(depth, {})[path] = (row, row[6] if row else 0, self.whole)
        while levels:
            depth = min(levels)
            level = {
                path: queued
                for path, queued in sorted(levels.pop(depth).items())
                if queued[0] is None or queued[0][0] not in changes.removed
            }
            listings = list_folders(self._bounds, list(level))
            for (path, queued), listing in zip(level.items(), listings, strict=True):
                if below := self._merge(path, depth, listing, *queued):
                    levels.setdefault(depth + 1, {}).update(below)
                if self._on_progress:
                    self._on_progress(self._visited)
        changes.files = {p: s for p, s in changes.files.items() if s[0] not in changes.removed}
        changes.significant |= bool(changes.files or changes.removed)
        return changes

    def _merge(
        self,
        folder: bytes,
        depth: int,
        listing: Listing,
        row: Stored | None,
        hidden_depth: int,
        deep: bool,
    ) -> dict[bytes, tuple[Stored | None, int, bool]]:
        """Compare a listing with the stored children, and return the folders to list next."""
        changes, name = self._changes, self._project.name
        if not folder and listing.skips[:1] and listing.skips[0][:2] == (b"", UNREADABLE):
            raise SourcetteError(
                f"cannot read {os.fsdecode(self._bounds.root)}: {listing.skips[0][2]}; "
                "fix its permissions, or drop the project with `sourcette forget`"
            )
        listing = self._capped(folder, listing.replace(rules=self._rules(folder, listing.rules)))
        changes.folders[folder] = ((row and row[0], folder, listing.stamp, hidden_depth), listing)
        deep = deep or row is None or row[7] != listing.rules
        before = {}
        if row is not None:
            children = self.stored(
                "project = ? AND directory = ?", (name, path_text(folder) or ".")
            )
            before = {child[1]: child for child in children}
            deep = deep or self._skips_differ(row[0], listing)
        changes.significant |= deep

        below: dict[bytes, tuple[Stored | None, int, bool]] = {}
        prefix = folder + b"/" if folder else b""
        for child, is_folder, now, hidden in listing.children:
            path = prefix + child
            own_depth = depth + 1 if hidden else hidden_depth
            old = before.get(path)
            if old is not None and (old[2] == "directory") == is_folder:
                del before[path]
            else:
                old = None
            if is_folder:
                if deep or old is None:
                    below[path] = (old, own_depth, True)
            elif old is None or old[3:7] != (*now, own_depth) or not now[2]:
                changes.files[path] = (old and old[0], path, now, own_depth)
        for old in before.values():
            changes.removed.update(entry[0] for entry in (old, *self._descendants(old)))
        return below

    def _capped(self, folder: bytes, listing: Listing) -> Listing:
        room = self._bounds.max_entries - self._visited
        self._visited += min(room, len(listing.children))
        if len(listing.children) <= room:
            return listing
        left_out = len(listing.children) - room
        skip = (folder, ENTRY_CAP, f"entries of this folder left out: {left_out}")
        return listing.replace(children=listing.children[:room], skips=[*listing.skips, skip])

    def _skips_differ(self, folder: int, listing: Listing) -> bool:
        sql = "SELECT path, reason FROM skipped WHERE node = ? AND stage = 'files' AND reason != ?"
        stored = set(self._db.execute(sql, (folder, ENTRY_CAP)))
        skips = listing.skips
        return stored != {(path_text(p) or ".", why) for p, why, _ in skips if why != ENTRY_CAP}
