"""Which indexed files differ from a git revision.

`git diff` would pass the work tree through the filters that the repository's config names, so
the files are hashed here and compared with the revision's tree.
"""

import hashlib
import os
import sqlite3
from dataclasses import dataclass, field

from sourcette.core.decoding import path_text, without_bom
from sourcette.core.errors import SourcetteError
from sourcette.stages.history.git import GitError, Repository, find_repository
from sourcette.stages.history.objects import read_blobs, read_tree
from sourcette.store.attachments import Attachments
from sourcette.store.projects import Project
from sourcette.store.stamps import open_regular

_LARGEST_WITH_CRLF = 64_000_000


@dataclass(frozen=True)
class Changes:
    edited: list[int]
    """Files that are new or different, whether committed or not."""
    deleted: list[str]
    """Files of the revision that are gone, or that differ and lie outside a sparse checkout."""
    repository: Repository
    old_blobs: dict[str, str] = field(repr=False)
    """By path, for the edited and deleted files that the revision has."""

    def old_content(self, path: str) -> bytes | None:
        """Return what a changed file held in the revision; None if it is new, or git lacks it."""
        if path not in self.old_blobs:
            return None
        try:
            found = dict(read_blobs(self.repository, [self.old_blobs[path]]))
        except GitError:
            return None
        return without_bom(found[self.old_blobs[path]]) if found else None


def attached_repository(project: Project, attachments: Attachments, need: str) -> Repository:
    """Return a project's repository, or say why there is none for `need`, such as "--since"."""
    if obstacle := attachments.obstacle(project):
        raise SourcetteError(f"{need} needs the source: {obstacle}")
    try:
        repository = find_repository(os.path.realpath(project.root or ""))
    except GitError as error:
        raise GitError(f"{need} needs a git repository for {project.name}, but {error}") from None
    if repository is None:
        raise GitError(f"{need} needs a git repository, and {project.name} is not in one")
    return repository


def changes_since(
    db: sqlite3.Connection, project: Project, revision: str, attachments: Attachments
) -> Changes:
    """Compare with `revision`, or with where this branch left it."""
    repository = attached_repository(project, attachments, "--since")
    if (commit := repository.resolve(revision)) is None:
        raise GitError(f"{project.name} has no revision {revision!r}; `git log` lists them")
    blobs, submodules = read_tree(repository, repository.merge_base(commit, "HEAD") or commit)
    in_submodule = tuple(path + b"/" for path in submodules)
    base, edited, old_blobs = os.fsencode(repository.root + os.sep), [], {}
    sql = "SELECT id, path FROM _entries WHERE id BETWEEN ? AND ? AND state <> 'directory'"
    for id, path in db.execute(sql, project.ids):
        blob = blobs.pop(path, None)
        if not path.startswith(in_submodule) and not (blob and _is_blob(base + path, blob)):
            edited.append(id)
            if blob:
                old_blobs[path_text(path)] = blob
    absent = {path: blob for path, blob in blobs.items() if not os.path.lexists(base + path)}
    left_out = left_out_of_checkout(repository) if absent else {}
    deleted = {path_text(path): blob for path, blob in absent.items() if left_out.get(path) != blob}
    return Changes(edited, list(deleted), repository, old_blobs | deleted)


def left_out_of_checkout(repository: Repository) -> dict[bytes, str]:
    """Return the blob of each file that a sparse checkout does not put on the disk."""
    blobs = {}
    for entry in repository.staged_entries():
        about, _, path = entry.partition(b"\t")
        tag, _, blob, _ = about.split()
        if tag == b"S":
            blobs[path] = blob.decode()
    return blobs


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
