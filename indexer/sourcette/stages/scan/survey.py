"""Comparing a project's folder with what the index has stored, without writing.

`survey` returns `Changes`. A `StoredEntry` is a file or folder as the index has it, and a
`FoundEntry` is one as it is on disk now.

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
from sourcette.core.record import Record
from sourcette.stages.scan.entries import StoredEntries, StoredEntry
from sourcette.stages.scan.ignore_files import RULE_NAMES, inherited_rules_stamp, rules_stamp
from sourcette.stages.scan.listing import Listing, list_folders
from sourcette.stages.scan.sweep import moved
from sourcette.store.stamps import Stamp, may_have_changed, stamp_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable
    from sqlite3 import Connection

    from sourcette.stages.scan.bounds import Bounds
    from sourcette.store.projects import Project

ENTRY_CAP = "max_entries cap"
_ROOT = b""


class FoundEntry(Record):
    id: int | None
    """None if it is new."""
    path: bytes
    stamp: Stamp
    hidden_depth: int


class Changes:
    """How the disk differs from the index."""

    def __init__(self) -> None:
        self.files: dict[bytes, FoundEntry] = {}
        """New files, and stored ones that may have other content."""
        self.folders: dict[bytes, FoundEntry] = {}
        """New folders, and stored ones that were listed again."""
        self.listings: dict[bytes, Listing] = {}
        """The listing of each of `folders`."""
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
    stored = StoredEntries(db, project)
    inherited = inherited_rules_stamp(bounds.root, {} if known_rules is None else known_rules)
    walk = _Walk(stored, bounds, inherited, on_progress)
    if walk.root_rules_differ():
        return walk.list_everything()
    if hints is None:
        walk.compare(stored.with_ids(moved(bounds.root, stored.stamp_sums())))
    else:
        walk.follow(hints)
    changes = walk.list_suspects()
    if changes.significant and _cap_may_move(stored.count(), changes, bounds):
        return _Walk(stored, bounds, inherited, on_progress).list_everything()
    return changes


def _cap_may_move(count: int, changes: Changes, bounds: Bounds) -> bool:
    """Where the cap on entries falls depends on the whole tree."""
    added = sum(entry.id is None for entry in (*changes.files.values(), *changes.folders.values()))
    was_capped = count >= bounds.max_entries
    return count + added > bounds.max_entries or (was_capped and bool(changes.removed))


class _Folder(Record):
    """A folder that is waiting to be listed."""

    path: bytes
    stored: StoredEntry | None
    hidden_depth: int
    with_subfolders: bool

    @property
    def depth(self) -> int:
        return self.path.count(b"/") + 1 if self.path else 0


def _parent(path: bytes) -> bytes:
    return path.rpartition(b"/")[0]


class _Walk:
    def __init__(
        self,
        stored: StoredEntries,
        bounds: Bounds,
        inherited_rules: bytes,
        on_progress: Callable[[int], None] | None,
    ) -> None:
        self._stored, self._bounds = stored, bounds
        self._on_progress = on_progress
        self._changes = Changes()
        self._suspects: set[bytes] = set()
        self._visited = 1
        # The root's rules take in all else that decides which files are indexed.
        self._outer_rules = repr(bounds).encode() + inherited_rules

    def root_rules_differ(self) -> bool:
        root = self._stored.at(_ROOT)
        rules = self._outer_rules + (rules_stamp(self._bounds.root) or b"")
        return root is None or root.digest != rules

    def follow(self, hints: Collection[bytes]) -> None:
        """Compare the hinted paths, and suspect the folders of new names and of ignore files."""
        for path in hints:
            folder, _, name = path.rpartition(b"/")
            entry = self._stored.at(path)
            if entry is not None:
                self.compare([entry, *self._stored.below(entry)])
            if entry is None or name in RULE_NAMES:
                while folder and self._stored.at(folder) is None:
                    folder = _parent(folder)
                self._suspects.add(folder)

    def compare(self, entries: Iterable[StoredEntry]) -> None:
        """Stat each stored entry, noting changed files and the folders to list again."""
        for entry in entries:
            location = self._bounds.location(entry.path)
            try:
                status = os.lstat(location)
            except (OSError, ValueError):
                self._suspects.add(_parent(entry.path))
                continue
            is_same_kind = stat.S_ISDIR if entry.is_folder else stat.S_ISREG
            stamp = stamp_of(status)
            differs = may_have_changed(entry.stamp, stamp)
            if not is_same_kind(status.st_mode):
                self._suspects.add(_parent(entry.path))
            elif entry.is_folder:
                has_rules = entry.digest and entry.path != _ROOT
                if differs or (has_rules and entry.digest != rules_stamp(location)):
                    self._suspects.add(entry.path)
            elif differs:
                found = FoundEntry(entry.id, entry.path, stamp, entry.hidden_depth)
                self._changes.files[entry.path] = found

    def list_everything(self) -> Changes:
        return self._list([_Folder(_ROOT, self._stored.at(_ROOT), 0, True)])

    def list_suspects(self) -> Changes:
        entries = {path: self._stored.at(path) for path in self._suspects}
        return self._list(
            _Folder(path, entry, entry.hidden_depth if entry else 0, False)
            for path, entry in entries.items()
        )

    def _list(self, folders: Iterable[_Folder]) -> Changes:
        """List these folders, and what they lead to, from the root down."""
        changes = self._changes
        levels: dict[int, dict[bytes, _Folder]] = {}
        for folder in folders:
            levels.setdefault(folder.depth, {})[folder.path] = folder
        while levels:
            level = [
                folder
                for _, folder in sorted(levels.pop(min(levels)).items())
                if folder.stored is None or folder.stored.id not in changes.removed
            ]
            listings = list_folders(self._bounds, [folder.path for folder in level])
            for folder, listing in zip(level, listings, strict=True):
                for subfolder in self._merge(folder, listing):
                    levels.setdefault(subfolder.depth, {})[subfolder.path] = subfolder
                if self._on_progress:
                    self._on_progress(self._visited)
        changes.files = {
            path: found for path, found in changes.files.items() if found.id not in changes.removed
        }
        changes.significant |= bool(changes.files or changes.removed)
        return changes

    def _merge(self, folder: _Folder, listing: Listing) -> list[_Folder]:
        """Compare a listing with the stored children, and return the folders to list next."""
        changes, stored = self._changes, folder.stored
        if folder.path == _ROOT:
            self._check_root(listing)
            listing = listing.replace(rules=self._outer_rules + (listing.rules or b""))
        listing = self._capped(folder.path, listing)
        id = stored.id if stored else None
        changes.folders[folder.path] = FoundEntry(
            id, folder.path, listing.stamp, folder.hidden_depth
        )
        changes.listings[folder.path] = listing
        with_subfolders = (
            folder.with_subfolders
            or stored is None
            or stored.digest != listing.rules
            or self._skips_differ(stored, listing)
        )
        changes.significant |= with_subfolders

        unmatched = {child.path: child for child in self._stored.inside(stored)} if stored else {}
        prefix = folder.path + b"/" if folder.path else b""
        subfolders = []
        for child in listing.children:
            path = prefix + child.name
            hidden_depth = folder.depth + 1 if child.is_hidden else folder.hidden_depth
            before = None
            if path in unmatched and unmatched[path].is_folder == child.is_folder:
                before = unmatched.pop(path)
            if child.is_folder:
                if with_subfolders or before is None:
                    subfolders.append(_Folder(path, before, hidden_depth, True))
            elif before is None:
                changes.files[path] = FoundEntry(None, path, child.stamp, hidden_depth)
            elif may_have_changed(before.stamp, child.stamp) or before.hidden_depth != hidden_depth:
                changes.files[path] = FoundEntry(before.id, path, child.stamp, hidden_depth)
        for gone in unmatched.values():
            changes.removed.update(entry.id for entry in (gone, *self._stored.below(gone)))
        return subfolders

    def _check_root(self, listing: Listing) -> None:
        if listing.problem:
            raise SourcetteError(
                f"cannot read {os.fsdecode(self._bounds.root)}: {listing.problem}; "
                "fix its permissions, or drop the project with `sourcette forget`"
            )

    def _capped(self, folder: bytes, listing: Listing) -> Listing:
        room = self._bounds.max_entries - self._visited
        self._visited += min(room, len(listing.children))
        if len(listing.children) <= room:
            return listing
        left_out = len(listing.children) - room
        skip = (folder, ENTRY_CAP, f"entries of this folder left out: {left_out}")
        return listing.replace(children=listing.children[:room], skips=[*listing.skips, skip])

    def _skips_differ(self, folder: StoredEntry, listing: Listing) -> bool:
        now = {(path_text(path) or ".", reason) for path, reason, _ in listing.skips}
        differences = now ^ self._stored.skips(folder)
        return any(reason != ENTRY_CAP for _, reason in differences)
