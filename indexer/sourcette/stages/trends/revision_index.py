"""An index of a project as it was at any revision, made from git's objects.

    with RevisionIndex(db, project, settings, repository) as past:
        past.move_to(commit)   # `files`, with roles and lines
        past.build_graph()     # `nodes`, `refs`, `uses`, `imports`, `packages`, `coverage`
        cycles_then = some_query(past.db, [past.project])

It is a scratch file with the usual schema, on which the usual graph stage runs. It starts as a
copy of the project's present files and graph, and each move changes only the files that differ,
so no content is parsed twice in a row. Nothing is checked out, and the project's folder is not
written to. The parsers get their input through a private temporary folder, under its hashes.

Only code and manifests are read. Other files are in `files` under their names, without current
sizes or lines. Secrets are never read, and what today's index leaves out is left out here too.
"""

import os
import posixpath
import re
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from threading import Event
from typing import Self

from xxhash import xxh3_128_digest

from sourcette.core.batches import batches
from sourcette.core.decoding import path_text, without_bom
from sourcette.core.kinds.languages import CODE, extension_of, language_of
from sourcette.core.kinds.secrets import secret_test
from sourcette.core.settings import Settings
from sourcette.stages.graph import stage as graph
from sourcette.stages.graph.table import LANGUAGES, manifest_ecosystem
from sourcette.stages.history.changes import left_out_of_checkout
from sourcette.stages.history.git import Repository
from sourcette.stages.history.log import missing_objects
from sourcette.stages.history.objects import blob_sizes, read_blobs, read_tree
from sourcette.stages.scan.classifying import classify_binary, classify_text
from sourcette.stages.scan.contents import Facts, Unread, record_facts
from sourcette.stages.scan.declarations import read_declarations
from sourcette.stages.scan.line_counts import LineCounter, line_counter
from sourcette.stages.scan.tree import add_entries, parent_of, remove_entries, update_totals
from sourcette.store.connection import connect
from sourcette.store.membership import add_project, project_rows
from sourcette.store.projects import Project
from sourcette.store.run import Run
from sourcette.store.schema.catalog import SCHEMA_FOLDER, own_tables
from sourcette.store.schema.migrations import migrate

_BYTES_AT_ONCE = 32_000_000
_SCAN_TABLES = ("files", "skipped", "_entries", "_seen", "_stages", "_state")


class RevisionIndex:
    def __init__(
        self,
        db: sqlite3.Connection,
        project: Project,
        settings: Settings,
        repository: Repository,
        *,
        from_present: bool = True,
        stop: Event | None = None,
    ) -> None:
        """`db` is only read. Unless its graph is this release's, give `from_present=False`."""
        self.missing: list[str] = []
        """The code and manifests of the present revision whose content git lacks."""
        self.read_count = 0
        """How many files of code and manifests it has, those that are missing too."""
        self.blobs: dict[str, str] = {}
        """The blob of each of its files, by path."""
        self._repository, self._settings = repository, settings
        self._is_secret = secret_test(settings.secrets)
        self._left_out = _left_out_today(db, project, repository)
        self._declarations = read_declarations(Run(db, project, settings))
        self._bytes_read = 0
        self._sizes: dict[str, int | None] = {}
        self._folder = tempfile.TemporaryDirectory(prefix="sourcette-")
        # The graph takes a Python package that starts at the root to have the root's name.
        self._spool = os.path.join(self._folder.name, "blobs", os.path.basename(repository.root))
        self.location = os.path.join(self._folder.name, "revision.db")
        self.db = connect(self.location, "mode=rwc")
        self.db.executescript(
            "PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF; PRAGMA cache_size = -64000"
        )
        migrate(self.db, 0)
        self.project = add_project(self.db, project.name, None, id=project.id)
        spooled = self.project.replace(root=self._spool)
        self._run = Run(self.db, spooled, settings, stop=stop or Event())
        if from_present:
            self._copy_present(db)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.db.close()
        self._folder.cleanup()

    def _copy_present(self, db: sqlite3.Connection) -> None:
        with open(os.path.join(SCHEMA_FOLDER, "graph.sql"), encoding="utf-8") as schema:
            graph_tables = re.findall(r"^CREATE TABLE (\w+)", schema.read(), re.MULTILINE)
        with self._run.transaction():
            for table in (*_SCAN_TABLES, *graph_tables):
                condition, values = project_rows(self.project)[table]
                columns = [f'"{column}"' for column in own_tables()[table]]
                rows = db.execute(
                    f"SELECT {', '.join(columns)} FROM {table} WHERE {condition}", values
                )
                marks = ", ".join("?" * len(columns))
                self.db.executemany(f"INSERT INTO {table} VALUES ({marks})", rows)

    def _tree(self, commit: str) -> dict[str, str]:
        """Return the blob of each file that an index of `commit` has, by path."""
        blobs = read_tree(self._repository, commit).blobs
        named = {path_text(path): blob for path, blob in blobs.items()}
        left_out = {".": False}

        def is_left_out(folder: str) -> bool:
            if folder not in left_out:
                left_out[folder] = (
                    folder.count("/") >= self._settings.max_depth
                    or folder in self._left_out
                    or any(_is_ignored(folder, rule, named) for rule in self._settings.ignore)
                    or is_left_out(parent_of(folder))
                )
            return left_out[folder]

        return {
            path: blob
            for path, blob in named.items()
            if path not in self._left_out and not is_left_out(parent_of(path))
        }

    def _readable(self, commit: str, tree: dict[str, str]) -> dict[str, int | None]:
        """Return the size of each file of a tree that is worth reading; None if git lacks it."""
        wanted = {path: blob for path, blob in tree.items() if self._is_worth_reading(path)}
        if unknown := set(wanted.values()) - self._sizes.keys():
            missing = {blob.decode() for blob in missing_objects(self._repository, [commit])}
            self._sizes |= dict.fromkeys(unknown)
            self._sizes |= blob_sizes(self._repository, sorted(unknown - missing))
        return {path: self._sizes[blob] for path, blob in wanted.items()}

    def parsed_sizes(self, commit: str) -> dict[int, int]:
        """Return the size of each file of `commit` that the graph parses, by a hash of its path
        and content. From these one can tell what a move would cost."""
        tree, sizes = self._tree(commit), {}
        for path, size in self._readable(commit, tree).items():
            language = language_of(path.rpartition("/")[2])
            is_small = size is not None and size <= self._settings.max_parse_bytes
            if language and language.name in LANGUAGES and is_small:
                sizes[hash((path, tree[path]))] = size or 0
        return sizes

    def _is_worth_reading(self, path: str) -> bool:
        name = path.rpartition("/")[2]
        if (language := language_of(name)) is None:
            may_be_code = not extension_of(name)
        else:
            may_be_code = language.name in CODE or language.name in LANGUAGES
        return bool(may_be_code or manifest_ecosystem(path)) and not self._is_secret(name)

    def move_to(self, commit: str) -> None:
        """Make `files` that of `commit`. The graph lags behind until `build_graph` is called."""
        tree = self._tree(commit)
        sizes = self._readable(commit, tree)
        self.missing = sorted(path for path, size in sizes.items() if size is None)
        self.read_count = len(sizes)
        limit = self._settings.max_text_bytes
        unreadable = {path for path, size in sizes.items() if size is None or size > limit}
        changed = sorted(path for path in sizes if self.blobs.get(path) != tree[path])
        with self._run.transaction():
            files = self._match_paths(tree, sizes)
            skip = "files", "unreadable", "git lacks its content, or it is too large"
            lacking = [
                Facts(files[path], "error", classify_binary(path, self._declarations), skip=skip)
                for path in unreadable
            ]
            record_facts(self._run, lacking)
            self.blobs = tree
            self._read([path for path in changed if path not in unreadable], files)
            update_totals(self._run, {parent_of(path) for path in tree})

    def _match_paths(self, tree: dict[str, str], sizes: dict[str, int | None]) -> dict[str, Unread]:
        """Add and remove rows until they are the tree's, and return those of its files."""
        wanted = {(path, False) for path in tree} | {(".", True)}
        for folder in {parent_of(path) for path in tree}:
            while (folder, True) not in wanted:
                wanted.add((folder, True))
                folder = parent_of(folder)
        rows = self.db.execute("SELECT path, kind = 'directory', id FROM files")
        stored = {(path, bool(is_folder)): id for path, is_folder, id in rows}
        remove_entries(self._run, [stored[entry] for entry in stored.keys() - wanted])
        new = sorted(wanted - stored.keys())
        ids = add_entries(self._run, [(path, is_folder, 0, 0) for path, is_folder in new])
        self.db.executemany(
            "INSERT INTO _entries VALUES (?, x'', ?, 0, 0, 0, 0, NULL, NULL)",
            [
                (id, "directory" if entry[1] else "unread")
                for id, entry in zip(ids, new, strict=True)
            ],
        )
        rows = self.db.execute("SELECT f.path, id, digest FROM files f JOIN _entries USING (id)")
        return {
            path: Unread(id, path.encode(), sizes[path] or 0, digest)
            for path, id, digest in rows
            if path in sizes
        }

    def _read(self, paths: Sequence[str], files: dict[str, Unread]) -> None:
        self._bytes_read += sum(files[path].size for path in paths)
        count_lines = line_counter(self._bytes_read)
        for batch in self._contents(paths):
            found = [self._facts(path, files[path], data, count_lines) for path, data in batch]
            record_facts(self._run, [facts for facts in found if facts])
            rows = [(len(data), self.blobs[path].encode(), files[path].id) for path, data in batch]
            self.db.executemany("UPDATE _entries SET size = ?, path = ? WHERE id = ?", rows)
            self.db.executemany("UPDATE files SET size = ?1 WHERE id = ?3", rows)

    def _facts(self, path: str, file: Unread, data: bytes, count: LineCounter) -> Facts | None:
        """Return what is to be stored of a content, unless it is the one stored already."""
        text, digest = without_bom(data), xxh3_128_digest(data)
        if digest == file.digest:
            return None
        if b"\0" in text:
            return Facts(file, "binary", classify_binary(path, self._declarations), digest)
        found = classify_text(path, text, self._declarations)
        lines = text.count(b"\n") + (text[-1:] not in b"\n")
        counts = count(text, found.language) if found.language else (None, None)
        return Facts(file, "text", found, digest, lines, counts)

    def _contents(self, paths: Sequence[str]) -> Iterator[list[tuple[str, bytes]]]:
        """Yield files with their contents, as many at a time as are light on memory."""

        def size_of(path: str) -> int:
            return self._sizes[self.blobs[path]] or 0

        for batch in batches(paths, max_size=_BYTES_AT_ONCE, size_of=size_of):
            self._run.progress("reading", 0, None)
            found = dict(read_blobs(self._repository, [self.blobs[path] for path in batch]))
            yield [(path, found[self.blobs[path]]) for path in batch]

    def build_graph(self) -> None:
        """Parse the files that differ from those last parsed, and resolve what they affect."""
        pending = [file.path for file in self._run.pending("graph")]
        os.makedirs(self._spool, exist_ok=True)
        for batch in self._contents([path for path in pending if self._is_worth_reading(path)]):
            for path, data in batch:
                with open(os.path.join(self._spool, self.blobs[path]), "wb") as file:
                    file.write(data)
        graph.update_code(self._run)
        shutil.rmtree(self._spool)


def _left_out_today(db: sqlite3.Connection, project: Project, repository: Repository) -> set[str]:
    """Return the files and folders that git tracks and the index omits, though they are there."""
    sql = "SELECT path FROM files WHERE project = ?"
    indexed = {path for (path,) in db.execute(sql, (project.name,))}
    tracked = read_tree(repository, repository.head).blobs if repository.head else {}
    omitted = [path for path in tracked if path_text(path) not in indexed]
    sparse = left_out_of_checkout(repository) if omitted else {}
    left_out = set()
    for raw in omitted:
        if raw in sparse or os.path.lexists(os.path.join(os.fsencode(repository.root), raw)):
            path = path_text(raw)
            while path and path not in indexed:
                left_out.add(path)
                path = parent_of(path)
    return left_out


def _is_ignored(folder: str, rule: str, tree: dict[str, str]) -> bool:
    """Apply one entry of the `ignore` setting to a folder of a tree."""
    parent, name = posixpath.split(folder)
    glob, _, beside = rule.partition(":")
    is_beside = not beside or posixpath.join(parent, beside) in tree
    return is_beside and fnmatchcase(name, glob.rstrip("/"))
