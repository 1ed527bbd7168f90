"""Listing folders under ripgrep's ignore rules and our own."""

from __future__ import annotations

import os
import stat

from sourcette.core.decoding import path_text
from sourcette.core.record import Record
from sourcette.stages.scan.stamps import RULE_NAMES, rules_stamp, stamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    import ignore

    from sourcette.stages.scan.bounds import Bounds

    Child = tuple[bytes, bool, tuple[int, int, int], bool]
    """Its name, whether it is a directory, its stamp, and whether ripgrep hides it."""

VERSION_CONTROL = frozenset((b".git", b".hg", b".svn", b".bzr", b".jj", b"_darcs", b".pijul"))
BUILT_IN_IGNORE = "built-in ignore"
OTHER_PROJECT = "another project"
UNREADABLE = "unreadable"


class Listing(Record):
    children: list[Child]
    skips: list[tuple[bytes, str, str | None]]
    """The path, reason and detail of each thing left out."""
    stamp: tuple[int, int, int]
    rules: bytes | None


def list_folders(bounds: Bounds, folders: list[bytes]) -> Iterator[Listing]:
    """List each folder, with its children in order of name."""
    # One walker for many folders compiles the rules of their common parents once.
    for start in range(0, len(folders), 256):
        paths = folders[start : start + 256]
        found = {bounds.location(path): _scan(bounds.location(path)) for path in paths}
        names = {place: set(entries) for place, (_, entries, _) in found.items() if entries}
        kept = _not_ignored(names, hide=False)
        dotted = {place: own for place, own in kept.items() if any(n[0] == 46 for n in own)}
        shown = _not_ignored(dotted, hide=True)
        for path, (place, (own_stamp, entries, problem)) in zip(paths, found.items(), strict=True):
            rules = None if RULE_NAMES.isdisjoint(entries) else rules_stamp(place)
            listing = Listing(
                [], [(path, UNREADABLE, problem)] if problem else [], own_stamp, rules
            )
            for name in sorted(kept.get(place, ())):
                hidden = place in shown and name not in shown[place]
                _classify(bounds, path, entries, name, hidden, listing)
            yield listing


def _scan(place: bytes) -> tuple[tuple[int, int, int], dict[bytes, os.DirEntry[bytes]], str | None]:
    try:
        before = stamp(os.stat(place))
        with os.scandir(place) as entries:
            return before, {entry.name: entry for entry in entries}, None
    except OSError as error:
        return (0, 0, 0), {}, error.strerror


def _not_ignored(folders: dict[bytes, set[bytes]], *, hide: bool) -> dict[bytes, set[bytes]]:
    """Return the names in each folder that ripgrep's walker passes."""
    if not folders:
        return {}
    from pathlib import Path

    import ignore

    places = {Path(os.fsdecode(place)): place for place in folders}
    first, *others = places
    builder = ignore.WalkBuilder(first).hidden(hide).max_depth(1)
    for other in others:
        builder.add(other)
    walk = builder.add_custom_ignore_filename(".rgignore").build()
    passed: dict[bytes, list[ignore.DirEntry]] = {place: [] for place in folders}
    children: list[ignore.DirEntry] = []
    while True:
        try:
            for entry in walk:
                if entry.depth():
                    children.append(entry)
                else:
                    children = passed[places[entry.path()]]
            break
        except (ignore.Error, ignore.IOError):
            continue  # A bad rule or a vanished folder: ripgrep goes on too.
    return {place: _names_of(passed[place], names, hide) for place, names in folders.items()}


def _names_of(passed: list[ignore.DirEntry], names: set[bytes], hide: bool) -> set[bytes]:
    # Asking an entry for its path is the slow part, and most often their number tells all.
    if len(passed) == len(names):
        return names
    if hide and len(passed) == len(plain := {name for name in names if name[0] != 46}):
        return plain
    return names & {os.fsencode(entry.path().name) for entry in passed}


def _classify(
    bounds: Bounds,
    folder: bytes,
    entries: dict[bytes, os.DirEntry[bytes]],
    name: bytes,
    hidden: bool,
    listing: Listing,
) -> None:
    path = folder + b"/" + name if folder else name
    if path in bounds.own_files:
        return
    if not name.isascii() and (spelt := path_text(name).encode()) != name and spelt in entries:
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
        listing.children.append((name, False, stamp(status), hidden))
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
        listing.children.append((name, True, (0, 0, 0), hidden))


def _built_in_rule(
    bounds: Bounds, name: bytes, siblings: dict[bytes, os.DirEntry[bytes]]
) -> str | None:
    from fnmatch import fnmatchcase

    text = os.fsdecode(name)
    for rule in bounds.ignore:
        glob, _, beside = rule.partition(":")
        if fnmatchcase(text, glob.rstrip("/")) and (not beside or os.fsencode(beside) in siblings):
            return rule
    return None
