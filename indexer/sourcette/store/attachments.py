"""Which folders an index may read on this machine.

An index can come from anywhere and name any root, so the permission is kept outside it: in
the user's state folder, under a name made from the index's own path.
"""

from __future__ import annotations

import os
import zlib

from sourcette.core.errors import SourcetteError
from sourcette.core.folders import VERSION_CONTROL, is_within, replace_file, state_folder
from sourcette.core.settings import load_settings
from sourcette.store.connection import OWN_SUFFIXES
from sourcette.store.locations import real_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sourcette.store.projects import Project


def index_state_folder(index: str) -> str:
    """Return the folder for what this machine knows about the index at path `index`."""
    raw = os.fsencode(index)
    return os.path.join(state_folder(), f"{zlib.crc32(raw):08x}{zlib.adler32(raw):08x}")


class Attachments:
    def __init__(self, index: str) -> None:
        self._index = index
        self._record = os.path.join(index_state_folder(index), "attached")
        self._trusted = [
            real_path(os.path.expanduser(root)) for root in load_settings().trusted_roots
        ]
        try:
            with open(self._record, "rb") as file:
                owner, *roots = os.fsdecode(file.read()).split("\0")
        except OSError:
            owner, roots = "", []
        self._roots = set(roots) if owner == index else set()

    def attach(self, root: str) -> None:
        if root not in self._roots:
            self._save(self._roots | {root})

    def detach(self, root: str) -> None:
        if root in self._roots:
            self._save(self._roots - {root})

    def _save(self, roots: set[str]) -> None:
        try:
            replace_file(self._record, os.fsencode("\0".join([self._index, *sorted(roots)])))
        except OSError as error:
            raise SourcetteError(
                f"cannot write {self._record}: {error.strerror}; "
                "set XDG_STATE_HOME to a folder that you can write to"
            ) from None
        self._roots = roots

    def allows(self, root: str) -> bool:
        return root in self._roots or any(
            is_within(real_path(root), trusted) for trusted in self._trusted
        )

    def obstacle(self, project: Project) -> str | None:
        """Return why the project's folder cannot be read and what to do, or None if it can."""
        name, root = project.name, project.root
        remedy = f"to attach its source, run `sourcette index DIR --name {name}`"
        if root is None:
            return f"{name} has no source folder; {remedy}"
        if not self.allows(root):
            return f"{name} is not attached to a folder on this machine; {remedy}"
        if not os.path.isdir(root):
            return f"the folder of {name}, {root}, is gone; {remedy}"
        return self.emptied(project, root)

    def emptied(self, project: Project, root: str) -> str | None:
        """Return what is wrong if the project had files and `root` now shows none.

        That is how a disk that is not mounted looks, so it must not empty the project.
        """
        if not project.has_files:
            return None
        remedy = f"drop the project with `sourcette forget {project.name}`"
        try:
            if _holds_a_file(root, {self._index + suffix for suffix in OWN_SUFFIXES}):
                return None
        except OSError as error:
            return f"cannot read {root}: {error.strerror}; fix its permissions, or {remedy}"
        return (
            f"the folder of {project.name}, {root}, has no files any more; "
            f"mount or restore it, or {remedy}"
        )


def _holds_a_file(root: str, own_files: set[str]) -> bool:
    """Tell whether any file is under `root`, other than version control's and the index's own."""
    folders = [root]
    while folders:
        folder = folders.pop()
        try:
            with os.scandir(folder) as entries:
                for entry in entries:
                    if os.fsencode(entry.name) in VERSION_CONTROL or entry.path in own_files:
                        continue
                    if not entry.is_dir(follow_symlinks=False):
                        return True
                    folders.append(entry.path)
        except OSError:
            if folder == root:
                raise
    return False
