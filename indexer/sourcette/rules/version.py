"""`Version`: one state of one project, with the few facts that rules and digests ask about."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from sqlite3 import Connection
from typing import TYPE_CHECKING, NamedTuple

from sourcette.core.strings.globs import covers_path
from sourcette.queries.asking import Project

if TYPE_CHECKING:
    from sourcette.queries.asking import Readable


class File(NamedTuple):
    id: int
    role: str | None
    language: str | None
    lines: int


class Use(NamedTuple):
    source: str
    target: str
    """A file's path, or a package's name."""
    refs: int
    line: int | None
    type_only: bool
    deferred: bool


class Function(NamedTuple):
    path: str
    name: str
    line: int
    lines: int
    complexity: int | None


@dataclass(frozen=True)
class Version:
    index: Readable
    db: Connection
    project: Project

    @cached_property
    def files(self) -> dict[str, File]:
        rows = self.db.execute(
            "SELECT path, id, role, language, coalesce(code_lines, lines, 0) FROM files"
            " WHERE id BETWEEN ? AND ? AND +kind = 'file'",
            self.project.ids,
        )
        return {path: File(*about) for path, *about in sorted(rows)}

    @cached_property
    def secrets(self) -> set[str]:
        """The files whose content must not be shown."""
        rows = self.db.execute(
            "SELECT files.path FROM _entries JOIN files USING (id)"
            " WHERE id BETWEEN ? AND ? AND state = 'secret'",
            self.project.ids,
        )
        return {path for (path,) in rows}

    @cached_property
    def partly_parsed(self) -> set[str]:
        """The files with syntax errors, whose other lines were read."""
        sql = "SELECT path FROM _facts WHERE file BETWEEN ? AND ? AND error_lines"
        return {path for (path,) in self.db.execute(sql, self.project.ids)}

    def matching(self, globs: Sequence[str]) -> set[str]:
        """Return the files that these globs name, read in order as a `.gitignore` is."""
        chosen: set[str] = set()
        for glob in globs:
            named = self.named_by(glob.removeprefix("!"))
            chosen = chosen - named if glob.startswith("!") else chosen | named
        return chosen

    def named_by(self, glob: str) -> set[str]:
        if glob not in self._named:
            self._named[glob] = {path for path in self.files if covers_path(glob, path)}
        return self._named[glob]

    @cached_property
    def _named(self) -> dict[str, set[str]]:
        return {}

    @cached_property
    def uses(self) -> list[Use]:
        """What each file uses of other files."""
        rows = self.db.execute(
            "SELECT source, target, refs, line, type_only, deferred FROM uses"
            " WHERE source_id BETWEEN ? AND ? AND source_id != target_id",
            self.project.ids,
        )
        return sorted(map(Use._make, rows), key=_ends)

    @cached_property
    def imports(self) -> list[Use]:
        """The files that each file's import statements name."""
        return self._imports(external=False)

    @cached_property
    def package_uses(self) -> list[Use]:
        """What each file imports from outside the project."""
        return self._imports(external=True)

    def _imports(self, *, external: bool) -> list[Use]:
        rows = self.db.execute(
            "SELECT source, target, 1, line, type_only, deferred FROM imports"
            " WHERE source_id BETWEEN ? AND ? AND external = ? AND source_id != target_id",
            (*self.project.ids, external),
        )
        return sorted(map(Use._make, rows), key=_ends)

    def packages(self, *statuses: str) -> set[str]:
        """Return the names of the packages with one of these statuses, or of all."""
        sql = "SELECT name, status FROM packages WHERE id BETWEEN ? AND ?"
        rows = self.db.execute(sql, self.project.ids)
        return {name for name, status in rows if not statuses or status in statuses}

    @cached_property
    def functions(self) -> list[Function]:
        rows = self.db.execute(
            "SELECT path, qualified_name, line, coalesce(end_line - line, 0) + 1, complexity"
            " FROM nodes WHERE id BETWEEN ? AND ? AND kind IN ('function', 'method')"
            " AND line IS NOT NULL ORDER BY path, line, qualified_name",
            self.project.ids,
        )
        return list(map(Function._make, rows))

    def reference(self, use: Use) -> tuple[int | None, str | None]:
        """Return the line and the name that best show why one file uses another."""
        row = self.db.execute(
            "SELECT refs.line, refs.name, nodes.file IS NULL AS is_whole_file"
            " FROM refs JOIN nodes ON nodes.id = refs.target"
            " WHERE refs.file = ? AND certain AND coalesce(nodes.file, nodes.id) = ?"
            " ORDER BY refs.line IS NOT ?, is_whole_file, refs.line, col LIMIT 1",
            (self.files[use.source].id, self.files[use.target].id, use.line),
        ).fetchone()
        if row is None:
            return use.line, None
        line, name, is_whole_file = row
        return line, None if is_whole_file else name


@dataclass(frozen=True)
class Earlier:
    """The version of an earlier commit, as seen from today."""

    version: Version
    renames: dict[str, str]
    """Today's path of each file that has moved since."""
    text_of: Callable[[str], str]
    """From today's path of a file to its text then; empty if it is new."""

    def path_today(self, path: str) -> str:
        return self.renames.get(path, path)


def _ends(use: Use) -> tuple[str, str]:
    return use.source, use.target
