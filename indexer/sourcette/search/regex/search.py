"""Preparing a search: from a request to the names to hand to ripgrep."""

from __future__ import annotations

import os
import time

from sourcette.core.errors import SourcetteError
from sourcette.core.programs import find_program
from sourcette.core.record import Record
from sourcette.search.regex.candidates import HIDDEN_DEPTH, PATH, SIZE, find_candidates
from sourcette.search.regex.confirm import NO_RIPGREP, Ripgrep, confirm
from sourcette.store.projects import partial_notice, project_secrets

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator, Sequence
    from sqlite3 import Connection
    from tempfile import TemporaryDirectory

    from sourcette.core.settings import Settings
    from sourcette.search.regex.cancel import Cancel
    from sourcette.search.regex.candidates import Drift, Entry
    from sourcette.search.regex.confirm import Batch
    from sourcette.search.regex.request import Request
    from sourcette.store.attachments import Attachments
    from sourcette.store.projects import Project


class Scope(Record):
    """A folder of a project to search, and what its files are called."""

    project: Project
    folder: bytes
    """Relative to the root; empty for all of it."""
    prefix: bytes
    """Stands for that folder, with its final slash, in the names that ripgrep is given."""


class Search:
    """A context in which the candidates of one request can be confirmed."""

    def __init__(self, request: Request, settings: Settings, *, secrets: bool) -> None:
        self.request, self.query = request, request.query()
        self.ripgrep = Ripgrep(find_program(settings.ripgrep), settings.workers)
        self.notices = [] if self.ripgrep.program else [NO_RIPGREP]
        self.names: list[bytes] = []
        self.sizes: list[int] = []
        self.scopes: list[tuple[int, Scope]] = []
        """Each scope that has candidates, after the position of its first in `names`."""
        self.aliases: dict[bytes, bytes] = {}
        """For each prefix that leads to unpacked stored source, the one that was asked for."""
        self.cwd: str | None = None
        self.plan_ms = 0.0
        self._settings, self._secrets = settings, secrets
        self._secret_globs: set[tuple[str, ...]] = set()
        self._unpacked: TemporaryDirectory[str] | None = None

    def __enter__(self) -> Search:
        return self

    def __exit__(self, *_: object) -> None:
        if self._unpacked:
            self._unpacked.cleanup()

    def prepare(
        self,
        db: Connection,
        attachments: Attachments,
        scopes: list[Scope],
        cwd: str | None,
        drift: Callable[[Project], Drift] | None,
    ) -> None:
        """List the candidates. Prefixes are relative to `cwd`; None is the working directory."""
        started, self.cwd = time.perf_counter(), cwd
        projects = list({scope.project.id: scope.project for scope in scopes}.values())
        on_disk = {p.id for p in projects if self._is_on_disk(db, attachments, p)}
        projects = [p for p in projects if p.id in on_disk or _has_source(db, p)]
        if not self._secrets:
            self._secret_globs = {
                project_secrets(db, p, attached=p.id in on_disk) for p in projects
            }
        self._check_filter(db)
        drifts = {p.id: drift(p) for p in projects if p.id in on_disk} if drift else {}
        chosen = self.request.files
        found = find_candidates(
            db, projects, self.query, chosen, drifts, on_disk=on_disk, secrets=self._secrets
        )
        for scope in scopes:
            entries = found.get(scope.project.id)
            if entries and scope.project.id in on_disk:
                self._add(scope, entries)
            elif entries:
                self._add_stored(db, scope, entries)
        self.plan_ms = (time.perf_counter() - started) * 1000

    def _is_on_disk(self, db: Connection, attachments: Attachments, project: Project) -> bool:
        if project.partial:
            self.notices.append(partial_notice(db, project))
        obstacle = attachments.obstacle(project)
        if obstacle and _has_source(db, project):
            self.notices.append(f"searching the stored source: {obstacle}")
        elif obstacle:
            self.notices.append(f"not searched: {obstacle}")
        return obstacle is None

    def _check_filter(self, db: Connection) -> None:
        chosen = self.request.files
        if chosen.language:
            from sourcette.core.kinds.languages import language_notice

            self.notices += filter(None, [language_notice(chosen.language)])
        name, target = chosen.community, chosen.dependents_of
        if name and not db.execute("SELECT 1 FROM communities WHERE name = ?", (name,)).fetchone():
            raise SourcetteError(f"no community {name!r}; the `communities` table lists them")
        if target:
            from sourcette.store.selection import clean_path

            sql = (
                "SELECT 1 FROM files WHERE project IN (SELECT name FROM projects) AND path = ?"
                " UNION ALL SELECT 1 FROM packages WHERE name = ?"
            )
            if not db.execute(sql, (clean_path(target), target)).fetchone():
                raise SourcetteError(f"{target} is neither an indexed file nor a package")

    def _add(self, scope: Scope, entries: list[Entry], cwd: str | None = None) -> None:
        """Add those of a project's candidates that lie in the scope and pass ripgrep's filters."""
        inside = _with_slash(scope.folder)
        if inside and (the_file := [entry for entry in entries if entry[PATH] == scope.folder]):
            # The scope is this one file, which is searched even if it is hidden.
            folder, _, name = scope.folder.rpartition(b"/")
            self._add_names(Scope(scope.project, folder, scope.prefix[: -len(name) - 1]), the_file)
            return
        if inside:
            entries = [entry for entry in entries if entry[PATH].startswith(inside)]
        if self.request.selecting:
            from sourcette.search.regex.selecting import selected_names

            # The command's globs are relative to where it runs, the library's to each root.
            start = cwd or (self.cwd and scope.project.root)
            below = os.fsdecode(scope.folder if start else scope.prefix)
            listed = selected_names(self.ripgrep.program, self.request, start or ".", below)
            entries = [entry for entry in entries if entry[PATH][len(inside) :] in listed]
        elif not self.request.hidden:
            depth = inside.count(b"/")
            entries = [entry for entry in entries if entry[HIDDEN_DEPTH] <= depth]
        if entries:
            self._add_names(scope, entries)

    def _add_names(self, scope: Scope, entries: list[Entry]) -> None:
        names = [entry[PATH] for entry in entries]
        if scope.prefix or scope.folder:
            skip = len(_with_slash(scope.folder))
            names = [scope.prefix + name[skip:] for name in names]
        if b"-" in names:  # To ripgrep, that is its standard input.
            names[names.index(b"-")] = b"./-"
        self.scopes.append((len(self.names), scope))
        self.names += names
        self.sizes += [entry[SIZE] for entry in entries]

    def _add_stored(self, db: Connection, scope: Scope, entries: list[Entry]) -> None:
        from tempfile import TemporaryDirectory

        from sourcette.search.regex.stored import runs_without_clashes, unpack

        self._unpacked = self._unpacked or TemporaryDirectory(prefix="sourcette-")
        for number, files in enumerate(runs_without_clashes(entries)):
            root = os.path.join(self._unpacked.name, f"{scope.project.id}.{number}")
            written = unpack(db, files, root, 2 * self._settings.max_text_bytes)
            prefix = os.fsencode(root) + b"/" + _with_slash(scope.folder)
            self.aliases[prefix] = scope.prefix
            self._add(scope.replace(prefix=prefix), written, root)

    def add_file(self, name: bytes, size: int) -> None:
        """Add a file that the user has named, which ripgrep searches whatever it is."""
        self.names.append(name)
        self.sizes.append(size)

    def written_at(self, name: bytes) -> int:
        """Return when a candidate was last written; 0 if it is gone, or is stored source."""
        if self._unpacked and name.startswith(os.fsencode(self._unpacked.name)):
            return 0
        try:
            return os.stat(os.path.join(os.fsencode(self.cwd or ""), name)).st_mtime_ns
        except OSError:
            return 0

    def owners(self) -> list[tuple[str, bytes]]:
        """Return each candidate's project, and its path there."""
        owners: list[tuple[str, bytes]] = []
        ends = [first for first, _ in self.scopes[1:]] + [len(self.names)]
        for (first, scope), end in zip(self.scopes, ends, strict=False):
            project, skip = scope.project.name, len(scope.prefix)
            inside = _with_slash(scope.folder)
            owners += [
                (project, inside + (b"-" if name == b"./-" else name[skip:]))
                for name in self.names[first:end]
            ]
        return owners

    def batches(
        self, request: Request, *, first: int = 0, hurry: bool = False, cancel: Cancel | None = None
    ) -> Generator[Batch]:
        """Confirm the candidates from position `first` on, with the flags of `request`."""
        admit = None
        if not self._secrets:
            from sourcette.search.regex.stored import shareable_test

            roots = [
                scope.prefix[: -len(scope.folder) - 1] if scope.folder else scope.prefix
                for _, scope in self.scopes
            ]
            admit = shareable_test(self.cwd, roots, self._secret_globs)
        names, sizes = self.names[first:], self.sizes[first:]
        return confirm(
            self.ripgrep, request, names, sizes, self.cwd, hurry=hurry, admit=admit, cancel=cancel
        )


def _with_slash(folder: bytes) -> bytes:
    """Return what the paths in a folder start with: nothing, for the root."""
    return folder + b"/" if folder else b""


def _has_source(db: Connection, project: Project) -> bool:
    sql = "SELECT 1 FROM _sources WHERE file BETWEEN ? AND ?"
    return bool(db.execute(sql, project.ids).fetchone())


def library_scopes(
    projects: list[Project], within: Sequence[tuple[str, bytes]], attachments: Attachments
) -> tuple[list[Scope], str]:
    """Return scopes in order of project and path, and the folder that prefixes start from."""
    only = projects[0] if len(projects) == 1 and not attachments.obstacle(projects[0]) else None
    scopes = []
    for project in projects:
        root = b"" if only else os.fsencode(os.path.join(project.root or "", ""))
        folders = {_with_slash(path) for name, path in within if name == project.name}
        for folder in sorted(folders) if within else [b""]:
            if not any(folder.startswith(outer) for outer in folders - {folder}):
                scopes.append(Scope(project, folder[:-1], root + folder))
    return scopes, only.root if only and only.root else os.path.abspath(os.sep)
