"""The one way from a path on disk to the project that holds it.

One folder can have many spellings: through a symbolic link, from the working directory, and on
macOS and Windows in any letter case. `real_path` picks one of them, and `locate` compares only
those. Where roots are nested, a path belongs to the innermost.
"""

from __future__ import annotations

import os

from sourcette.core.decoding import path_text
from sourcette.core.folders import is_within
from sourcette.core.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from sourcette.store.projects import Project


class Location(Record):
    """A file or folder within a project. It need not exist, or be indexed."""

    project: Project
    raw: bytes
    """The path from the project's root, with `/`, as the disk spells it; empty for the root."""

    @property
    def path(self) -> str:
        """The path as the tables spell it."""
        return path_text(self.raw) or "."


def locate(projects: Iterable[Project], path: str) -> Location | None:
    """Return where `path` lies among `projects`, or None if it is outside all of them."""
    location = real_path(path)
    holders = [(root, project) for project in projects if (root := _root_above(project, location))]
    if not holders:
        return None
    root, project = max(holders, key=lambda holder: len(holder[0]))
    return Location(project, relative_path(location, root))


def projects_below(projects: Iterable[Project], path: str) -> list[Location]:
    """Return the projects whose roots are inside the folder `path`, each with the way there."""
    folder = real_path(path)
    below = []
    for project in projects:
        if project.root and is_within(folded_name(project.root), folded_name(folder)):
            root = _respelt(project.root)
            if root != folder and is_within(root, folder):
                below.append(Location(project, relative_path(root, folder)))
    return below


def relative_path(path: str, start: str) -> bytes:
    """Return the way from the folder `start` to `path`, with `/`; empty if they are the same."""
    if path == start:
        return b""
    return os.fsencode(os.path.relpath(path, start).replace(os.sep, "/"))


def real_path(path: str | os.PathLike[str]) -> str:
    """Return `path` absolute and without symbolic links, each name spelt as its folder lists it."""
    return _respelt(os.path.realpath(path))


def _root_above(project: Project, location: str) -> str | None:
    """Return the project's root as it is spelt in `location`, if that lies in or below it."""
    if project.root is None:
        return None
    if is_within(location, project.root):
        return project.root
    # The root may have been recorded as it was typed, or have been renamed only in letter case.
    if is_within(folded_name(location), folded_name(project.root)):
        root = _respelt(project.root)
        if is_within(location, root):
            return root
    return None


def _respelt(path: str) -> str:
    folder, name = os.path.split(path)
    if not name:
        return path
    folder = _respelt(folder)
    return os.path.join(folder, _listed_name(folder, name))


def _listed_name(folder: str, name: str) -> str:
    """Return the entry of `folder` that the file system takes `name` to mean."""
    # Listing a folder is slow, and needless where the other letter case means nothing.
    if name.isascii() and not os.path.lexists(os.path.join(folder, name.swapcase())):
        return name
    try:
        os.lstat(os.path.join(folder, name))
        entries = os.listdir(folder)
    except OSError:
        return name
    if name in entries:
        return name
    return next((entry for entry in entries if folded_name(entry) == folded_name(name)), name)


def folded_name(name: str) -> str:
    """Return what is left of a name if neither letter case nor the form of accents matters."""
    if name.isascii():
        return name.lower()
    import unicodedata

    return unicodedata.normalize("NFD", name.casefold())
