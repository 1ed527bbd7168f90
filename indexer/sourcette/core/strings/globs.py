"""Matching a project-relative path against one of git's globs."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cache

_ESCAPE_OR_CLASS = re.compile(r"\\(.)|\[[!^]?\]?[^]]*\]")


def folder_glob(folder: str) -> str:
    """Return the glob for all below a folder, whatever its name, such as `app/[id]`."""
    return re.sub(r"^!|[*?[\\]", r"\\\g<0>", folder) + "/**"


def matches_path(glob: str, path: str) -> bool:
    """Tell whether a glob names this very path, as in `.gitattributes`.

    A glob with no slash matches a name at any depth. `*` stays within a name, and `**` stands
    for any folders.
    """
    if "/" not in glob:
        return _matches_name(glob, path.rpartition("/")[2])
    return _matches(glob.removeprefix("/").split("/"), path.split("/"))


def covers_path(glob: str, path: str) -> bool:
    """Tell whether a glob names this path or a folder above it, as in `.gitignore`."""
    if _longest_literal(glob) not in path:
        return False
    folder = glob.rstrip("/")
    below_folder = f"{folder}/**" if "/" in folder else f"**/{folder}/**"
    return matches_path(glob, path) or matches_path(below_folder, path)


@cache
def _longest_literal(glob: str) -> str:
    """Return text that every matching path holds, which rules most paths out at once."""
    return max(re.split(r"[*?/[\\]", _ESCAPE_OR_CLASS.sub("*", glob)), key=len)


def _matches(globs: Sequence[str], names: Sequence[str]) -> bool:
    reached = {0}  # How many of the names the globs so far can have used up.
    for position, glob in enumerate(globs, 1):
        if glob == "**":
            least = min(reached) + (position == len(globs))  # At the end it is at least one name.
            reached = set(range(least, len(names) + 1))
        else:
            reached = {n + 1 for n in reached if n < len(names) and _matches_name(glob, names[n])}
        if not reached:
            return False
    return len(names) in reached


def _matches_name(glob: str, name: str) -> bool:
    return fnmatchcase(name, _for_fnmatch(glob))


@cache
def _for_fnmatch(glob: str) -> str:
    """Respell what git has and fnmatch lacks: a backslash as an escape, and `[^a]` for `[!a]`."""

    def respelled(found: re.Match[str]) -> str:
        if escaped := found[1]:
            return f"[{escaped}]" if escaped in "*?[" else escaped
        return re.sub(r"^\[\^", "[!", found[0])

    return _ESCAPE_OR_CLASS.sub(respelled, glob)
