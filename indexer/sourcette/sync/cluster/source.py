"""How a project's source reaches a worker: by its path, by its git URL, or in the job."""

import os
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from sourcette.core.errors import SourcetteError
from sourcette.core.settings import Settings
from sourcette.store.projects import Project
from sourcette.store.stamps import content_digest, open_regular
from sourcette.sync.cluster.job import ShardJob
from sourcette.sync.registry.clones import checkout, head_commit


def text_digests(
    db: sqlite3.Connection, project: Project, settings: Settings
) -> dict[bytes, bytes]:
    """Return the files that later stages may read: no secret, binary or oversize file."""
    rows = db.execute(
        "SELECT path, digest FROM _entries WHERE id BETWEEN ? AND ? AND state = 'text'"
        " AND size <= ?",
        (*project.ids, max(settings.max_text_bytes, settings.max_parse_bytes)),
    )
    return {path: digest for path, digest in rows if {b"", b".."}.isdisjoint(path.split(b"/"))}


def pack_source(root: str, paths: Iterable[bytes]) -> dict[bytes, bytes]:
    """Return the content of each file that can still be read, compressed."""
    contents = ((path, _content(root, path)) for path in paths)
    return {path: zlib.compress(data, 1) for path, data in contents if data is not None}


@contextmanager
def source_root(job: ShardJob, scratch: str) -> Iterator[str | None]:
    """Yield a folder on this machine with the job's files, or None if they must be sent."""
    root = job.project.root
    assert root is not None
    if job.source is not None:
        # Under the same name, which is part of a package's.
        copy = os.path.join(scratch, "source", os.path.basename(root))
        _unpack(job.source, copy)
        yield copy
    elif _is_same_source(root, job):
        yield root
    else:
        with ExitStack() as stack:
            clone = None
            if job.url:
                with suppress(SourcetteError):  # This machine may have no key to the repository.
                    clone = stack.enter_context(checkout(job.url, job.commit))
            yield clone if clone and _is_same_source(clone, job) else None


def _is_same_source(root: str, job: ShardJob) -> bool:
    def agrees(path: bytes, digest: bytes) -> bool:
        try:
            return content_digest(os.path.join(os.fsencode(root), path)) == digest
        except OSError:
            return False

    return (
        os.path.isdir(root)
        and ("history" not in job.stages or head_commit(root) == job.commit)
        and all(agrees(path, digest) for path, digest in job.digests.items())
    )


def _content(root: str, path: bytes) -> bytes | None:
    try:
        descriptor, _ = open_regular(os.path.join(os.fsencode(root), path))
        with open(descriptor, "rb", buffering=0) as file:
            return file.readall()
    except OSError:
        return None


def _unpack(source: dict[bytes, bytes], root: str) -> None:
    os.makedirs(root)
    for path, compressed in source.items():
        location = os.path.join(os.fsencode(root), path)
        os.makedirs(os.path.dirname(location), exist_ok=True)
        # Exclusive, so that names which this disk cannot tell apart are an error.
        with open(location, "xb") as file:
            file.write(zlib.decompress(compressed))
