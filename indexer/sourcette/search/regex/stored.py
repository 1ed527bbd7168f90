"""Searching an index that may come from elsewhere, whose paths cannot be trusted."""

import os
import posixpath
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate
from typing import TYPE_CHECKING

from sourcette.core.decoding import path_text
from sourcette.core.kinds.secrets import secret_test
from sourcette.search.regex.candidates import ID, PATH
from sourcette.search.regex.confirm import regular_file_test
from sourcette.store.locations import folded_name
from sourcette.store.sources import stored_text

if TYPE_CHECKING:
    from sourcette.search.regex.candidates import Entry


def runs_without_clashes(entries: "list[Entry]") -> "Iterator[list[Entry]]":
    """Cut the files, in their order, into runs that can each be unpacked into one folder.

    On macOS and Windows, `xt_MARK.h` and `xt_mark.h` would be one file, and likewise folders.
    """
    files: list[Entry] = []
    spellings: dict[str, str] = {}
    for entry in entries:
        places = accumulate(path_text(entry[PATH]).split("/"), posixpath.join)
        needed = {folded_name(place): place for place in places}
        if any(spellings.get(folded, place) != place for folded, place in needed.items()):
            yield files
            files, spellings = [], {}
        files.append(entry)
        spellings |= needed
    yield files


def unpack(db: sqlite3.Connection, entries: "list[Entry]", root: str, limit: int) -> "list[Entry]":
    """Write the stored text of these files under `root`, and return those that have some."""
    base = os.fsencode(root)
    os.makedirs(base, exist_ok=True)
    written = []
    for entry in entries:
        location = os.path.normpath(os.path.join(base, entry[PATH]))
        inside = location.startswith(os.path.join(base, b"")) and b"\0" not in location
        if inside and (text := stored_text(db, entry[ID], limit)) is not None:
            os.makedirs(os.path.dirname(location), exist_ok=True)
            with open(location, "wb") as file:
                file.write(text)
            written.append(entry)
    return written


def shareable_test(
    cwd: str | None, prefixes: list[bytes], secrets: Iterable[tuple[str, ...]]
) -> Callable[[bytes], bool]:
    """Return a test for a regular file, no secret, reached from its prefix with no link or `..`."""
    secret_tests = [secret_test(globs) for globs in secrets]
    base, is_regular = os.fsencode(cwd or ""), regular_file_test(cwd)
    folders = dict.fromkeys((prefix.rstrip(b"/" + os.sep.encode()) for prefix in prefixes), True)

    def is_plain(folder: bytes) -> bool:
        if folder not in folders:
            parent, name = os.path.split(folder)
            folders[folder] = (
                name not in (b"", b"..")
                and is_plain(parent)
                and not os.path.islink(os.path.join(base, folder))
            )
        return folders[folder]

    def is_shareable(path: bytes) -> bool:
        folder, name = os.path.split(path)
        is_secret = any(test(os.fsdecode(name)) for test in secret_tests)
        return is_plain(folder) and not is_secret and is_regular(path)

    return is_shareable
