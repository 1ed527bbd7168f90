"""Which indexed files differ from a git revision.

`git diff` would pass the work tree through the filters that the repository's config names, so
the files are hashed here and compared with the revision's tree.
"""

import hashlib
import os
import sqlite3
from dataclasses import dataclass

from sourcette.core.decoding import path_text
from sourcette.core.errors import SourcetteError
from sourcette.stages.history.git import GitError, ask, merge_base, resolve, stream
from sourcette.store.attachments import Attachments
from sourcette.store.projects import Project
from sourcette.store.sources import open_regular

_LARGEST_WITH_CRLF = 64_000_000


@dataclass(frozen=True)
class Changes:
    edited: list[int]
    """Files that are new or different, whether committed or not."""
    deleted: list[str]


def changes_since(
    db: sqlite3.Connection, project: Project, revision: str, attachments: Attachments
) -> Changes:
    """Compare with `revision`, or with where this branch left it."""
    if obstacle := attachments.obstacle(project):
        raise SourcetteError(f"--since needs the source: {obstacle}")
    root = os.path.realpath(project.root or "")
    try:
        ask(root, "rev-parse", "--git-dir")
    except GitError as error:
        raise GitError(f"--since needs a git repository for {project.name}, but {error}") from None
    if (commit := resolve(root, revision)) is None:
        raise GitError(f"{project.name} has no revision {revision!r}; `git log` lists them")
    blobs, submodules = {}, []
    for entry in stream(root, "ls-tree", "-r", "-z", merge_base(root, commit, "HEAD") or commit):
        about, _, path = entry.partition(b"\t")
        if about.startswith(b"160000"):
            submodules.append(path + b"/")
        elif about.startswith(b"100"):
            blobs[path] = about.split()[2].decode()
    base, edited = os.fsencode(root + os.sep), []
    sql = "SELECT id, path FROM _entries WHERE id BETWEEN ? AND ? AND state <> 'directory'"
    for id, path in db.execute(sql, project.ids):
        blob = blobs.pop(path, None)
        if not path.startswith(tuple(submodules)) and not (blob and _is_blob(base + path, blob)):
            edited.append(id)
    return Changes(edited, [path_text(p) for p in blobs if not os.path.lexists(base + p)])


def _is_blob(location: bytes, blob: str) -> bool:
    """Tell whether a file has this git hash, as it is or with LF for CRLF."""
    algorithm = "sha1" if len(blob) == 40 else "sha256"
    try:
        descriptor, status = open_regular(location)
        with open(descriptor, "rb") as file:
            header = b"blob %d\0" % status.st_size
            if (
                hashlib.file_digest(file, lambda: hashlib.new(algorithm, header)).hexdigest()
                == blob
            ):
                return True
            file.seek(0)
            content = file.read(_LARGEST_WITH_CRLF).replace(b"\r\n", b"\n")
    except OSError:
        return False
    return hashlib.new(algorithm, b"blob %d\0" % len(content) + content).hexdigest() == blob
