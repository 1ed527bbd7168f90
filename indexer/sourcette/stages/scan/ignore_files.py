"""Telling from `stat` alone whether the ignore rules that reach a folder have changed.

The walker reads the rules itself. This module knows only which files they come from.
"""

from __future__ import annotations

import os
import time

from sourcette.store.stamps import open_regular, stamp_of

_RULE_FILES = (b".gitignore", b".ignore", b".rgignore")
RULE_NAMES = frozenset((*_RULE_FILES, b".git"))
"""The names in a folder that bring rules with them."""

_LONGEST_PATH = 4096


def rules_stamp(folder: bytes) -> bytes | None:
    """Return a value that changes whenever the ignore rules that start in `folder` do."""
    marks = [_mark(os.path.join(folder, name)) for name in _RULE_FILES]
    is_repository = os.path.exists(os.path.join(folder, b".git"))
    marks.append(_mark(_exclude_file(folder)) if is_repository else None)
    return repr((is_repository, marks)).encode() if is_repository or any(marks) else None


def _exclude_file(repository: bytes) -> bytes:
    """Return where `info/exclude` is.

    In a worktree or a submodule, `.git` is a file that names git's real folder. A worktree's
    folder in turn names the one that all worktrees share.
    """
    git = os.path.join(repository, b".git")
    if named := _first_line(git).removeprefix(b"gitdir: "):
        git = os.path.join(repository, named)
        git = os.path.join(git, _first_line(os.path.join(git, b"commondir")))
    return os.path.join(git, b"info", b"exclude")


def _first_line(path: bytes) -> bytes:
    try:
        with open(open_regular(path)[0], "rb") as file:
            return file.readline(_LONGEST_PATH).rstrip(b"\r\n")
    except (OSError, ValueError):
        return b""


def inherited_rules_stamp(folder: bytes, known: dict[bytes, bytes]) -> bytes:
    """The same for the rules that reach `folder` from those above it and from git.

    `known` keeps answers, for the neighbouring projects of one search.
    """
    parent, name = os.path.split(folder)
    if not name:
        return repr([_mark(path) for path in _global_rule_files()]).encode()
    if parent not in known:
        known[parent] = inherited_rules_stamp(parent, known) + (rules_stamp(parent) or b"-")
    return known[parent]


def _global_rule_files() -> list[bytes]:
    home = os.path.expanduser(b"~")
    config = os.fsencode(os.environ.get("XDG_CONFIG_HOME", "")) or home + b"/.config"
    paths = [config + b"/git/ignore"]
    for settings in (home + b"/.gitconfig", config + b"/git/config"):
        try:
            with open(settings, "rb") as file:
                lines = [line.partition(b"=") for line in file]
        except OSError:
            continue
        paths += [
            os.path.expanduser(value.strip().strip(b'"'))
            for key, _, value in lines
            if key.strip().lower() == b"excludesfile"
        ]
    return paths


def _mark(path: bytes) -> tuple[int, ...] | None:
    try:
        stamp = stamp_of(os.stat(path))
    except (OSError, ValueError):
        return None
    # A stamp that is too recent must match no later one.
    return stamp.size, stamp.mtime_ns, time.time_ns() if stamp.too_recent else stamp.ctime_ns
