"""Reading an indexed file's text, from its folder or from the index, and nothing else."""

import os
import sqlite3
import stat
import zlib
from dataclasses import dataclass

from xxhash import xxh3_128_digest

from sourcette.core.decoding import without_bom
from sourcette.core.secrets import secret_test
from sourcette.core.settings import load_settings
from sourcette.store.attachments import Attachments
from sourcette.store.projects import Project

_OPEN_FLAGS = os.O_RDONLY | sum(
    getattr(os, flag, 0) for flag in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY")
)


def open_regular(location: bytes | str) -> tuple[int, os.stat_result]:
    """Open a regular file. A link or a FIFO that has taken its place is an `OSError`."""
    descriptor = os.open(location, _OPEN_FLAGS)
    status = os.fstat(descriptor)
    if not stat.S_ISREG(status.st_mode):
        os.close(descriptor)
        raise OSError(0, "not a regular file")
    return descriptor, status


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
    """The file on disk differs in size or time from the one that was indexed."""


class Sources:
    """Source for front ends: never a secret, a link, or anything outside an attached root."""

    def __init__(self, db: sqlite3.Connection, index: str) -> None:
        self._db = db
        self._attachments = Attachments(index)
        self._settings = load_settings()
        self._is_secret = secret_test(self._settings.secrets)

    def read(self, project: Project, path: str, limit: int | None = None) -> Source:
        limit = limit or self._settings.max_text_bytes
        obstacle = self._attachments.obstacle(project)
        row = self._db.execute(
            "SELECT id, e.path, state, e.size, mtime_ns FROM files f JOIN _entries e USING (id)"
            " WHERE project = ? AND f.path = ? AND kind = 'file'",
            (project.name, path),
        ).fetchone()
        if row is None:
            return Source(None, obstacle or f"{path} is not an indexed file of {project.name}")
        id, raw, state, size, mtime_ns = row
        if state == "secret" or self._is_secret(os.path.basename(os.fsdecode(raw))):
            return Source(None, "files with this name usually hold secrets, so it is not shown")
        if state == "binary":
            return Source(None, "this is a binary file")
        if size > limit:
            return Source(None, f"this file is larger than {limit:,} bytes")
        if obstacle or project.root is None:
            content = stored_text(self._db, id, 2 * limit)
            return Source(content, obstacle if content is None else None)
        location = os.path.join(os.path.realpath(project.root), *os.fsdecode(raw).split("/"))
        try:
            if b"\0" in raw or os.path.realpath(location) != location:
                return Source(None, "this path leads through a link or out of the project", True)
            status = os.stat(location)
            changed = (status.st_size, status.st_mtime_ns) != (size, mtime_ns)
            return Source(read_text(location, limit), None, changed)
        except OSError as error:
            return Source(None, f"cannot read it: {error.strerror}; run `sourcette index`", True)
