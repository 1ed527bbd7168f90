"""Finding the programs that sourcette runs, never inside the folder that it works in."""

import os
import sys


def find_program(name: str) -> str | None:
    """Return where a program is: on the PATH, or beside this Python, as `make` installs it.

    Unlike `shutil.which`, this passes over entries of PATH that are empty or relative. They
    mean the current folder, which may be a project whose programs must not be run.
    """
    name = os.path.expanduser(name)
    if os.name == "nt" and "." not in name:
        name += ".exe"
    folders = [""] if os.path.dirname(name) else os.environ.get("PATH", "").split(os.pathsep)
    for folder in [*folders, os.path.dirname(sys.executable)]:
        path = os.path.join(folder, name)
        if os.path.isabs(path) and os.path.isfile(path) and os.access(path, os.X_OK):
            return path
    return None
