"""Turning the paths of another machine into paths inside a project. Nothing here can leave it.

They may be from Windows. The root of absolute paths is the one that the document states. Otherwise
it is the deepest folder that holds them all, or a higher one if that better fits `--root` or
codebase-vis's names of communities.
"""

import os
import posixpath
import re
from collections.abc import Collection, Iterable, Mapping

MAX_DEPTH = 101
"""Parts of a path: a file in the deepest folder that a walk can enter."""
OUTSIDE = "path is not inside the project"

_WINDOWS_ROOT = re.compile(r"[A-Za-z]:[\\/]|\\\\")
_DRIVE = re.compile(r"^(?://\?/)?([A-Za-z]):/")


class Paths:
    """The paths of one document, which tell between them where its root was."""

    def __init__(
        self,
        names: Mapping[str, str | None],
        *,
        root: str | None = None,
        folders: Collection[str] = (),
        source: str | None = None,
    ) -> None:
        """`names` maps each path to its base name, if the document gives one.

        Absolute paths are taken as relative to `root`. Without it they are relative to the
        deepest folder that holds them all, or one above it if that fits the files in the local
        folder `source` better, or the relative `folders` that the document mentions.
        """
        # Elsewhere than on Windows a backslash can be part of a name, and the name then shows it.
        self._windows = any(
            _WINDOWS_ROOT.match(path)
            or ("\\" in path.rpartition("/")[2] and "\\" not in (name or ""))
            for path, name in names.items()
        )
        absolute = [path for path in map(self._normalised, names) if path.startswith("/")]
        stated = self._normalised(root).rstrip("/") + "/" if root else None
        if stated and any(path.startswith(stated) for path in absolute):
            self._prefix = stated
        else:
            self._prefix = _infer_root(absolute, folders, source)

    @property
    def root_name(self) -> str | None:
        return self._prefix.rstrip("/").rpartition("/")[2].rstrip(":") or None

    def _normalised(self, path: str) -> str:
        if self._windows:
            path = _DRIVE.sub(lambda drive: f"/{drive[1].upper()}:/", path.replace("\\", "/"))
        return posixpath.normpath(re.sub("^/+", "/", path))

    def relative(self, path: str) -> str | None:
        """Return `path` as the tables spell it, or None if the project cannot hold it."""
        path = self._normalised(path)
        if path + "/" == self._prefix:
            return "."
        path = path.removeprefix(self._prefix)
        if path.startswith(("/", "../")) or path in ("", "..") or _DRIVE.match(path):
            return None
        return None if "\0" in path or path.count("/") >= MAX_DEPTH else path


def _infer_root(paths: list[str], folders: Collection[str], source: str | None) -> str:
    """Return the folder above all `paths` that best fits `source` and `folders`, or the deepest."""
    if not paths:
        return "/"
    parents = {posixpath.dirname(path) for path in paths}
    parts = posixpath.commonpath(sorted(parents)).rstrip("/").split("/")[:MAX_DEPTH]
    prefixes = ["/".join(parts[:depth]) + "/" for depth in range(len(parts), 0, -1)]
    sample = paths[:: len(paths) // 100 + 1]

    def fit(prefix: str) -> tuple[int, int]:
        present = _count_files(source, (path.removeprefix(prefix) for path in sample))
        return present, sum(prefix + folder in parents for folder in folders)

    return max(prefixes, key=fit)


def _count_files(source: str | None, paths: Iterable[str]) -> int:
    return sum(os.path.isfile(os.path.join(source, path)) for path in paths) if source else 0
