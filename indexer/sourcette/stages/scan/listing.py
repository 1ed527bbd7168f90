"""Listing folders under ripgrep's ignore rules and our own."""

from __future__ import annotations

import os
import stat

from sourcette.core.batches import batches
from sourcette.core.decoding import path_text
from sourcette.core.folders import VERSION_CONTROL
from sourcette.core.record import Record
from sourcette.stages.scan.ignore_files import RULE_NAMES, rules_stamp
from sourcette.stages.scan.walker import names_not_ignored
from sourcette.store.stamps import NO_STAMP, Stamp, stamp_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from sourcette.stages.scan.bounds import Bounds

    Entries = dict[bytes, os.DirEntry[bytes]]

BUILT_IN_IGNORE = "built-in ignore"
OTHER_PROJECT = "another project"
UNREADABLE = "unreadable"
_FOLDERS_PER_WALKER = 256
"""One walker for many folders compiles the rules of their common parents once."""


class Child(Record):
    name: bytes
    is_folder: bool
    stamp: Stamp
    is_hidden: bool


class Listing(Record):
    children: list[Child]
    skips: list[tuple[bytes, str, str | None]]
    """The path, reason and detail of each thing left out."""
    stamp: Stamp
    rules: bytes | None
    problem: str | None
    """Why the folder cannot be read."""


def list_folders(bounds: Bounds, folders: list[bytes]) -> Iterator[Listing]:
    """List each folder, with its children in order of name."""
    for batch in batches(folders, max_items=_FOLDERS_PER_WALKER):
        scans = {bounds.location(path): _scan(bounds.location(path)) for path in batch}
        names = {place: set(entries) for place, (_, entries, _) in scans.items() if entries}
        kept = names_not_ignored(names, hide=False)
        with_dot_files = {
            place: own for place, own in kept.items() if any(name[:1] == b"." for name in own)
        }
        shown = names_not_ignored(with_dot_files, hide=True)
        for path, (place, (stamp, entries, problem)) in zip(batch, scans.items(), strict=True):
            rules = None if RULE_NAMES.isdisjoint(entries) else rules_stamp(place)
            listing = Listing([], [], stamp, rules, problem)
            if problem:
                listing.skips.append((path, UNREADABLE, problem))
            for name in sorted(kept.get(place, ())):
                hidden = place in shown and name not in shown[place]
                _classify(bounds, path, entries, name, hidden, listing)
            yield listing


def _scan(place: bytes) -> tuple[Stamp, Entries, str | None]:
    """Return a folder's stamp from before the listing, its entries, and any problem."""
    try:
        stamp = stamp_of(os.stat(place))
        with os.scandir(place) as entries:
            return stamp, {entry.name: entry for entry in entries}, None
    except OSError as error:
        return NO_STAMP, {}, error.strerror


def _classify(
    bounds: Bounds,
    folder: bytes,
    entries: Entries,
    name: bytes,
    hidden: bool,
    listing: Listing,
) -> None:
    path = folder + b"/" + name if folder else name
    if path in bounds.own_files:
        return
    if not name.isascii() and _clashes(name, entries):
        listing.skips.append((path, "name clash", "not UTF-8, and spelt like another name here"))
        return
    try:
        status = entries[name].stat(follow_symlinks=False)
    except FileNotFoundError:
        return
    except OSError as error:
        listing.skips.append((path, UNREADABLE, error.strerror))
        return
    if stat.S_ISREG(status.st_mode):
        listing.children.append(Child(name, False, stamp_of(status), hidden))
    elif not stat.S_ISDIR(status.st_mode):
        kind = "symbolic link" if stat.S_ISLNK(status.st_mode) else "not a regular file"
        listing.skips.append((path, kind, None))
    elif name in VERSION_CONTROL:
        return
    elif path in bounds.other_roots:
        listing.skips.append((path, OTHER_PROJECT, None))
    elif rule := _built_in_rule(bounds, name, entries):
        listing.skips.append((path, BUILT_IN_IGNORE, rule))
    elif path.count(b"/") >= bounds.max_depth:
        listing.skips.append((path, "max_depth cap", f"deeper than {bounds.max_depth}"))
    else:
        listing.children.append(Child(name, True, NO_STAMP, hidden))


def _clashes(name: bytes, siblings: Entries) -> bool:
    """Tell whether `name` is not UTF-8, and the tables would spell it like a sibling."""
    spelt = path_text(name).encode()
    return spelt != name and spelt in siblings


def _built_in_rule(bounds: Bounds, name: bytes, siblings: Entries) -> str | None:
    from fnmatch import fnmatchcase

    text = os.fsdecode(name)
    for rule in bounds.ignore:
        glob, _, beside = rule.partition(":")
        if fnmatchcase(text, glob.rstrip("/")) and (not beside or os.fsencode(beside) in siblings):
            return rule
    return None
