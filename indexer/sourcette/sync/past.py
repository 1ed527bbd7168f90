"""A project as it was at some commit, in a scratch index of its own.

The files come from git's objects, so the work tree is never touched and no filter or hook runs.
They go to a temporary folder, which the usual stages then index. So every query works on the past
as it does on the present, and moving on to another commit parses only the files that differ.
"""

import os
import shutil
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from tempfile import TemporaryDirectory
from threading import Event

from sourcette.core.batches import batches
from sourcette.core.decoding import path_text
from sourcette.core.errors import SourcetteError
from sourcette.core.folders import VERSION_CONTROL
from sourcette.core.reporter import Collector
from sourcette.core.secrets import secret_test
from sourcette.core.settings import FILE_NAME, Settings
from sourcette.stages.history.git import Repository
from sourcette.stages.history.objects import blob_sizes, read_blobs, read_tree
from sourcette.store.attachments import Attachments, index_state_folder
from sourcette.store.locations import real_path
from sourcette.store.membership import add_project
from sourcette.store.projects import Project, list_projects, stored_root
from sourcette.store.writer import writing
from sourcette.sync.options import SyncOptions
from sourcette.sync.project import sync_project

_BYTES_PER_READ = 64_000_000
_UNSAFE_NAMES = {b"", b".", b"..", *VERSION_CONTROL}


@contextmanager
def past_index(
    db: sqlite3.Connection, project: Project, settings: Settings, repository: Repository
) -> Iterator["PastIndex"]:
    """Yield a scratch index for a project of `db`, and delete all of it afterwards."""
    with TemporaryDirectory(prefix="sourcette-") as scratch:
        past = PastIndex(db, project, settings, repository, real_path(scratch))
        try:
            yield past
        finally:
            shutil.rmtree(index_state_folder(past.location), ignore_errors=True)


class PastIndex:
    def __init__(
        self,
        db: sqlite3.Connection,
        project: Project,
        settings: Settings,
        repository: Repository,
        scratch: str,
    ) -> None:
        self.location = os.path.join(scratch, "index.db")
        self.missing: list[str] = []
        """The files of the commit whose content git does not have."""
        self._db, self._project, self._repository = db, project, repository
        self._settings = settings.replace(store_source=False, skip=())
        self._is_secret = secret_test(settings.secrets)
        # Under the same name, which is part of a package's.
        self._root = os.path.join(scratch, "source", os.path.basename(repository.root))
        self._written: dict[bytes, str] = {}
        sql = "SELECT path FROM _entries WHERE id BETWEEN ? AND ?"
        self._indexed_today = {path for (path,) in db.execute(sql, project.ids)}
        os.makedirs(os.path.join(self._root, ".git"))  # So that .gitignore applies.
        Attachments(self.location).attach(self._root)

    def start_from_the_present(self) -> None:
        """Begin as a copy of the index, so that only the files that differ have to be parsed.

        Of an index with several projects, the copy could cost more than it spares.
        """
        if len(list_projects(self._db)) == 1:
            with closing(sqlite3.connect(self.location)) as copy:
                self._db.backup(copy)

    def move_to(self, commit: str, stages: Collection[str], stop: Event | None = None) -> None:
        """Make this an index of `commit`, with these stages and by today's settings."""
        self._write_files(commit)
        with writing(self.location, "a look at the past") as db:
            if not list_projects(db):
                add_project(db, self._project.name, self._root, id=self._project.id)
            db.execute("UPDATE projects SET root = ?", (stored_root(self._root),))
            [project] = list_projects(db)
            options = SyncOptions(only=("files", *stages), flags=self._settings.as_dict())
            summary = sync_project(db, self.location, project, options, Collector(), stop)
        if summary.error:
            raise SourcetteError(f"cannot index commit {commit[:10]}: {summary.error}")

    def _write_files(self, commit: str) -> None:
        tree = read_tree(self._repository, commit).blobs
        wanted = {path: blob for path, blob in tree.items() if self._belongs(path)}
        for path, blob in list(self._written.items()):
            if wanted.get(path) != blob:
                self._remove(path)
        paths_of: dict[str, list[bytes]] = {}
        for path in sorted(wanted.keys() - self._written.keys()):
            paths_of.setdefault(wanted[path], []).append(path)
        sizes = blob_sizes(self._repository, list(paths_of)) if paths_of else {}
        self.missing = sorted(
            path_text(path) for blob in paths_of.keys() - sizes.keys() for path in paths_of[blob]
        )
        readable = [blob for blob, size in sizes.items() if size <= self._settings.max_text_bytes]
        for batch in batches(readable, max_size=_BYTES_PER_READ, size_of=sizes.__getitem__):
            for blob, content in read_blobs(self._repository, batch):
                for path in paths_of[blob]:
                    self._write(path, blob, content)

    def _belongs(self, path: bytes) -> bool:
        """Leave out what could escape the folder, and what today's index leaves out on purpose."""
        if not _UNSAFE_NAMES.isdisjoint(path.lower().split(b"/")):
            return False
        if os.sep != "/" and (b"\\" in path or b":" in path):
            return False
        if path in self._indexed_today:
            return True
        return not os.path.isfile(os.path.join(os.fsencode(self._repository.root), path))

    def _write(self, path: bytes, blob: str, content: bytes) -> None:
        # Old settings would get in the way of today's, and a secret never leaves git.
        if path == FILE_NAME.encode() or self._is_secret(path_text(path).rpartition("/")[2]):
            content = b""
        location = os.path.join(os.fsencode(self._root), path)
        try:
            os.makedirs(os.path.dirname(location), exist_ok=True)
            with open(location, "xb") as file:
                file.write(content)
        except (FileExistsError, NotADirectoryError):
            self.missing.append(path_text(path))  # This disk cannot tell it from another name.
        else:
            self._written[path] = blob

    def _remove(self, path: bytes) -> None:
        location = os.path.join(os.fsencode(self._root), path)
        os.unlink(location)
        del self._written[path]
        with suppress(OSError):  # It stops at the first folder that is not empty.
            os.removedirs(os.path.dirname(location))
