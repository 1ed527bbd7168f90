"""Reading an indexed file's text, from its folder or from the index, and nothing else."""

import os
import sqlite3
import zlib
from collections.abc import Callable
from io import BytesIO
from typing import BinaryIO

from xxhash import xxh3_128_digest

from sourcette.core.decoding import without_bom
from sourcette.core.errors import SourcetteError
from sourcette.core.kinds.secrets import secret_test
from sourcette.core.record import Record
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


class Source(Record):
    content: bytes | None
    missing: str | None = None
    """Why there is no content, and the remedy if there is one."""
    changed: bool = False
    """The file on disk has other content than the one that was indexed."""


class _Entry(Record):
    """What the files stage stored of one file."""

    id: int
    raw_path: bytes
    state: str
    stamp: Stamp
    digest: bytes | None


class _Access(Record):
    """What may be read of one project."""

    root: str | None
    """Its folder without links, or None if there is an obstacle."""
    obstacle: str | None
    is_secret: Callable[[str], bool]

    def withholds(self, entry: _Entry) -> bool:
        name = os.path.basename(os.fsdecode(entry.raw_path))
        return entry.state == "secret" or self.is_secret(name)


class Sources:
    """Source for front ends: never a secret, a link, or anything outside an attached root.

    It looks at each project's folder and settings once, so make one for each question.
    """

    def __init__(self, db: sqlite3.Connection, index: str) -> None:
        self._db = db
        self._attachments = Attachments(index)
        self._settings = load_settings()
        self._accesses: dict[int, _Access] = {}

    def read(self, project: Project, path: str, limit: int | None = None) -> Source:
        """Return a text file's content as ripgrep reads it, or why there is none."""
        limit = limit or self._settings.max_text_bytes
        access, entry = self._access(project), self._entry(project, path)
        if entry is None:
            unknown = f"{path} is not an indexed file of {project.name}"
            return Source(None, access.obstacle or unknown)
        if access.withholds(entry):
            return Source(None, _SECRET)
        if entry.state == "binary":
            return Source(None, "this is a binary file")
        if entry.stamp.size > limit:
            return Source(None, f"this file is larger than {limit:,} bytes")
        if access.root is None:
            content = stored_text(self._db, entry.id, 2 * limit)
            return Source(content, access.obstacle if content is None else None)
        location = _location(access.root, entry.raw_path)
        if location is None:
            return Source(None, _OUTSIDE, True)
        try:
            content = read_text(location, limit)
        except OSError as error:
            return Source(None, f"cannot read it: {error.strerror}; run `sourcette index`", True)
        return Source(content, None, has_changed(location, entry.stamp, entry.digest))

    def open(self, project: Project, path: str) -> BinaryIO:
        """Open a file of any kind and size for its exact bytes, or else the text that is stored."""
        access, entry = self._access(project), self._entry(project, path)
        if entry is None or access.root is None:
            stored = self.read(project, path)
            if stored.content is None:
                raise SourcetteError(access.obstacle or stored.missing)
            return BytesIO(stored.content)
        if access.withholds(entry):
            raise SourcetteError(_SECRET)
        location = _location(access.root, entry.raw_path)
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
        root, entry = self._access(project).root, self._entry(project, path)
        if entry is None or root is None:
            return False
        location = _location(root, entry.raw_path)
        return location is None or has_changed(location, entry.stamp, entry.digest)

    def _access(self, project: Project) -> _Access:
        if project.id not in self._accesses:
            obstacle = self._attachments.obstacle(project)
            root = os.path.realpath(project.root) if project.root and not obstacle else None
            secrets = project_secrets(self._db, project, attached=obstacle is None)
            self._accesses[project.id] = _Access(root, obstacle, secret_test(secrets))
        return self._accesses[project.id]

    def _entry(self, project: Project, path: str) -> _Entry | None:
        row = self._db.execute(
            "SELECT id, e.path, state, digest, e.size, mtime_ns, ctime_ns"
            " FROM files f JOIN _entries e USING (id)"
            " WHERE project = ? AND f.path = ? AND kind = 'file'",
            (project.name, path),
        ).fetchone()
        if row is None:
            return None
        id, raw_path, state, digest, *stamp = row
        return _Entry(id, raw_path, state, Stamp(*stamp), digest)


def _location(root: str, path: bytes) -> str | None:
    """Return where a stored path is, or None if that leads through a link or out of `root`."""
    location = os.path.join(root, *os.fsdecode(path).split("/"))
    return None if b"\0" in path or os.path.realpath(location) != location else location
