"""The user's folders for settings, state and caches."""

import os
import sys

VERSION_CONTROL = frozenset((b".git", b".hg", b".svn", b".bzr", b".jj", b"_darcs", b".pijul"))
"""The names of the folders that are never indexed."""


def _folder(variable: str, default: str, kind: str) -> str:
    # platformdirs is slow to import, and on Linux it only reads these variables.
    base = os.environ.get(variable, "").strip()
    if base or sys.platform == "linux":
        return os.path.join(base or os.path.expanduser(default), "sourcette")
    import platformdirs

    return str(getattr(platformdirs, f"user_{kind}_dir")("sourcette", appauthor=False))


def config_folder() -> str:
    return _folder("XDG_CONFIG_HOME", "~/.config", "config")


def state_folder() -> str:
    return _folder("XDG_STATE_HOME", "~/.local/state", "state")


def cache_folder() -> str:
    return _folder("XDG_CACHE_HOME", "~/.cache", "cache")


def is_within(path: str, folder: str) -> bool:
    """Tell whether `path` is `folder` or lies below it. Both are absolute and normalised."""
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def top_of_checkout(folder: str) -> str | None:
    """Return the nearest folder at or above the absolute `folder` that has a `.git`."""
    while not os.path.exists(os.path.join(folder, ".git")):
        folder, name = os.path.split(folder)
        if not name:
            return None
    return folder


def replace_file(path: str, data: bytes) -> None:
    """Write `path` so that a reader, or a crash, sees all of the old or all of the new."""
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    staged = f"{path}.{os.getpid()}.tmp"
    try:
        with open(staged, "wb") as file:
            file.write(data)
        os.replace(staged, path)
    finally:
        if os.path.exists(staged):
            os.unlink(staged)
