"""Finding the programs that sourcette runs, never inside the folder that it works in."""

import os
import sys


def program_folders(outside: str | None = None) -> list[str]:
    """Return the entries of PATH that are absolute, and do not lie in the folder `outside`."""
    folders = os.environ.get("PATH", "").split(os.pathsep)
    return [each for each in folders if os.path.isabs(each) and not _lies_in(each, outside)]


def find_program(name: str, outside: str | None = None) -> str | None:
    """Return where a program is: on the PATH, or beside this Python, as `make` installs it.

    Unlike `shutil.which`, this passes over entries of PATH that are empty or relative. They
    mean the current folder, which may be a project whose programs must not be run. It
    also passes over any program in the folder `outside`.
    """
    name = os.path.expanduser(name)
    if os.name == "nt" and "." not in name:
        name += ".exe"
    folders = [""] if os.path.dirname(name) else os.environ.get("PATH", "").split(os.pathsep)
    for folder in [*folders, os.path.dirname(sys.executable)]:
        path = os.path.join(folder, name)
        if os.path.isabs(path) and os.path.isfile(path) and os.access(path, os.X_OK):
            if _lies_in(path, outside):
                continue
            return path
    return None


def _lies_in(path: str, folder: str | None) -> bool:
    if folder is None:
        return False
    inside = os.path.join(os.path.normcase(os.path.realpath(folder)), "")
    # A link counts both where it lies and where it leads.
    parent, name = os.path.split(path)
    places = os.path.realpath(path), os.path.join(os.path.realpath(parent), name)
    return any(os.path.join(os.path.normcase(each), "").startswith(inside) for each in places)
