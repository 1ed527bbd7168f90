"""Reading an indexed file's text, from its folder or from the index, and nothing else."""

import os
import sqlite3
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from io import BytesIO
from typing import Any, BinaryIO

from xxhash import xxh3_128_digest

from sourcette.core.decoding import without_bom
from sourcette.core.errors import SourcetteError
from sourcette.core.kinds.secrets import secret_test
from sourcette.core.settings import load_settings
from sourcette.store.attachments import Attachments
from sourcette.store.projects import Project, project_secrets
from sourcette.store.stamps import Stamp, has_changed, open_regular

_SECRET = "files with this name usually hold secrets, so it is not shown"
_OUTSIDE = "this path leads through a link or out of the project"


def read_text(location: bytes | str, limit: int) -> bytes:
    """Return a file's content as ripgrep reads it. One over `limit` bytes is an `OSError`."""
    return without_bom(_read_bytes(location, limit))


def read_source(location: bytes | str, limit: int) -> tuple[bytes, bytes]:
    """Return what `read_text` does, and the digest by which the index knows that content."""
    data = _read_bytes(location, limit)
    return without_bom(data), xxh3_128_digest(data)


def _read_bytes(location: bytes | str, limit: int) -> bytes:
    descriptor, status = open_regular(location)
    with open(descriptor, "rb", buffering=0) as file:
        if status.st_size > limit:
            raise OSError(0, f"larger than {limit:,} bytes")
        return file.readall()


def stored_text(db: sqlite3.Connection, file: int, limit: int) -> bytes | None:
    row = db.execute("SELECT content FROM _sources WHERE file = ?", (file,)).fetchone()
    try:
        return None if row is None else zlib.decompressobj().decompress(row[0], limit)
    except zlib.error:
        return None


@dataclass(frozen=True)
class Source:
    content: bytes | None
    missing: str | None = None
    """Why there is no content, and the remedy if there is one."""
    changed: bool = False
    """The file on disk has other content than the one that was indexed."""


class Sources:
    """Source for front ends: never a secret, a link, or anything outside an attached root."""

    def __init__(self, db: sqlite3.Connection, index: str) -> None:
        self._db = db
        self._attachments = Attachments(index)
        self._settings = load_settings()
        self._secret_tests: dict[int, Callable[[str], bool]] = {}

    def read(self, project: Project, path: str, limit: int | None = None) -> Source:
        """Return a text file's content as ripgrep reads it, or why there is none."""
        limit = limit or self._settings.max_text_bytes
        obstacle = self._attachments.obstacle(project)
        row = self._entry(project, path)
        if row is None:
            return Source(None, obstacle or f"{path} is not an indexed file of {project.name}")
        id, raw, state, size, *_ = row
        if state == "secret" or self._is_secret(project, os.path.basename(os.fsdecode(raw))):
            return Source(None, _SECRET)
        if state == "binary":
            return Source(None, "this is a binary file")
        if size > limit:
            return Source(None, f"this file is larger than {limit:,} bytes")
        if obstacle or project.root is None:
            content = stored_text(self._db, id, 2 * limit)
            return Source(content, obstacle if content is None else None)
        location = _location(project.root, raw)
        if location is None:
            return Source(None, _OUTSIDE, True)
        try:
            return Source(read_text(location, limit), None, self.has_changed(project, path))
        except OSError as error:
            return Source(None, f"cannot read it: {error.strerror}; run `sourcette index`", True)

    def open(self, project: Project, path: str) -> BinaryIO:
        """Open a file of any kind and size for its exact bytes, or else the text that is stored."""
        row = self._entry(project, path)
        if row is None or project.root is None or self._attachments.obstacle(project):
            stored = self.read(project, path)
            if stored.content is None:
                raise SourcetteError(self._attachments.obstacle(project) or stored.missing)
            return BytesIO(stored.content)
        _, raw, state, *_ = row
        if state == "secret" or self._is_secret(project, os.path.basename(os.fsdecode(raw))):
            raise SourcetteError(_SECRET)
        location = _location(project.root, raw)
        if location is None:
            raise SourcetteError(_OUTSIDE)
        try:
            return os.fdopen(open_regular(location)[0], "rb")
        except OSError as error:
            raise SourcetteError(f"cannot read it: {error.strerror}") from None

    def has_changed(self, project: Project, path: str) -> bool:
        """Tell whether an indexed file has other content on disk, or is gone.

        It is false for a project that is not attached, whose folder is never looked at.
        """
        row = self._entry(project, path)
        if row is None or project.root is None or self._attachments.obstacle(project):
            return False
        _, raw, _, size, mtime_ns, ctime_ns, digest = row
        location = _location(project.root, raw)
        return location is None or has_changed(location, Stamp(size, mtime_ns, ctime_ns), digest)

    def _is_secret(self, project: Project, name: str) -> bool:
        if project.id not in self._secret_tests:
            attached = self._attachments.obstacle(project) is None
            globs = project_secrets(self._db, project, attached=attached)
            self._secret_tests[project.id] = secret_test(globs)
        return self._secret_tests[project.id](name)

    def _entry(self, project: Project, path: str) -> tuple[Any, ...] | None:
        row: tuple[Any, ...] | None = self._db.execute(
            "SELECT id, e.path, state, e.size, mtime_ns, ctime_ns, digest"
            " FROM files f JOIN _entries e USING (id)"
            " WHERE project = ? AND f.path = ? AND kind = 'file'",
            (project.name, path),
        ).fetchone()
        return row


def _location(root: str, path: bytes) -> str | None:
    """Return where a stored path is, or None if that leads through a link or out of `root`."""
    location = os.path.join(os.path.realpath(root), *os.fsdecode(path).split("/"))
    return None if b"\0" in path or os.path.realpath(location) != location else location
