"""Matching a project-relative path against one of git's globs."""

from collections.abc import Sequence
from fnmatch import fnmatchcase


def matches_path(glob: str, path: str) -> bool:
    """Tell whether a glob names this very path, as in `.gitattributes`.

    A glob with no slash matches a name at any depth. `*` stays within a name, and `**` stands
    for any folders.
    """
    if "/" not in glob:
        return fnmatchcase(path.rpartition("/")[2], glob)
    return _matches(glob.removeprefix("/").split("/"), path.split("/"))


def covers_path(glob: str, path: str) -> bool:
    """Tell whether a glob names this path or a folder above it, as in `.gitignore`."""
    folder = glob.rstrip("/")
    below_folder = f"{folder}/**" if "/" in folder else f"**/{folder}/**"
    return matches_path(glob, path) or matches_path(below_folder, path)


def _matches(globs: Sequence[str], names: Sequence[str]) -> bool:
    reached = {0}  # How many of the names the globs so far can have used up.
    for position, glob in enumerate(globs, 1):
        if glob == "**":
            least = min(reached) + (position == len(globs))  # At the end it is at least one name.
            reached = set(range(least, len(names) + 1))
        else:
            reached = {n + 1 for n in reached if n < len(names) and fnmatchcase(names[n], glob)}
        if not reached:
            return False
    return len(names) in reached
