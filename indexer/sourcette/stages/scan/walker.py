"""Asking ripgrep's own walker which names in a folder its ignore rules let pass."""

from __future__ import annotations

import os

from sourcette.core.decoding import path_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    import ignore

    Names = dict[bytes, set[bytes]]
    """For each folder, names in it."""


def names_not_ignored(folders: Names, *, hide: bool) -> Names:
    """Return those of each folder's names that pass. With `hide`, hidden ones do not."""
    in_utf8 = {
        place: names for place, names in folders.items() if path_text(place).encode() == place
    }
    passed = _walk(in_utf8, hide)
    for place in folders.keys() - in_utf8.keys():
        passed[place] = _walk_through_link(place, folders[place], hide)
    return passed


def _walk_through_link(place: bytes, names: set[bytes], hide: bool) -> set[bytes]:
    """The walker cannot be given a path that is not UTF-8, but it follows a link to one."""
    from tempfile import TemporaryDirectory

    with TemporaryDirectory() as scratch:
        link = os.path.join(os.fsencode(scratch), b"folder")
        os.symlink(place, link)
        return _walk({link: names}, hide)[link]


def _walk(folders: Names, hide: bool) -> Names:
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
    if hide:
        without_dot = {name for name in names if not name.startswith(b".")}
        if len(passed) == len(without_dot):
            return without_dot
    return names & {os.fsencode(entry.path().name) for entry in passed}
