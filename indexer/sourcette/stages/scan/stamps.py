"""Telling from `stat` alone that a file, or a folder's ignore rules, have not changed."""

from __future__ import annotations

import os
import sys
import time

RULE_FILES = (b".gitignore", b".ignore", b".rgignore", b".git/info/exclude")
RULE_NAMES = frozenset(name.split(b"/")[0] for name in RULE_FILES)

_FINE_CLOCK_NS = 30_000_000
_COARSE_CLOCK_NS = 2_100_000_000


def stamp(status: os.stat_result) -> tuple[int, int, int]:
    """Return size, mtime and ctime to store. The ctime is 0 if they cannot be trusted yet.

    File times advance in ticks, so a second write within the same tick would leave them as
    they are. A time in whole seconds marks a file system whose tick is up to two seconds.
    """
    ctime = status.st_ctime_ns
    written = status.st_mtime_ns if sys.platform == "win32" else ctime
    tick = _FINE_CLOCK_NS if written % 1_000_000_000 else _COARSE_CLOCK_NS
    recent = abs(time.time_ns() - written) < tick
    return status.st_size, min(status.st_mtime_ns, (1 << 63) - 1), 0 if recent else ctime


def let_clock_tick() -> None:
    """Wait until the stamps of all that has been written so far can be trusted."""
    time.sleep(_FINE_CLOCK_NS / 1e9)


def rules_stamp(folder: bytes) -> bytes | None:
    """Return a value that changes whenever the ignore rules that start in `folder` do."""
    marks = [_mark(os.path.join(folder, name)) for name in RULE_FILES]
    is_repository = os.path.exists(os.path.join(folder, b".git"))
    return repr((is_repository, marks)).encode() if is_repository or any(marks) else None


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
        size, mtime, ctime = stamp(os.stat(path))
    except OSError:
        return None
    return size, mtime, ctime or time.time_ns()
