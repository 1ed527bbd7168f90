"""Looking in the project's text for what imports and manifests do not show.

A package may be named in a script, a setting, a string or a language that is not parsed. A name
that looks undeclared may be an alias in a bundler's settings. Each such question is a `Search`.
The table `_searched` keeps what every file answered, so a sync reads only the files that changed.
"""

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from sourcette.core.decoding import decode
from sourcette.core.kinds.languages import CODE, PROSE
from sourcette.stages.graph.paths import folder_of, upwards
from sourcette.store.run import Run
from sourcette.store.sources import read_source

_ASKED = "graph.searched_for"
_SCRIPT_FOLDERS = (".circleci", ".github", ".gitlab", "bin", "ci", "deploy", "docker", "scripts")
_SCRIPT_LANGUAGES = ("shell", "batch", "powershell")
_LARGEST_SETTINGS = 100_000
"""Data that is larger is not the settings of a tool."""
_TRANSLATIONS = re.compile(r"(?:^|/)(?:locales?|i18n|l10n|langs?|translations)/")


class Search(NamedTuple):
    """The text is made lower case before it is searched."""

    needles: Sequence[str]
    """A file that has none of these cannot match."""
    in_code: str
    in_settings: str
    """The pattern for configs and scripts, or "" to treat them as code."""
    homes: Sequence[str]
    """The files below these folders are searched, and the scripts of the folders above."""
    other_homes: Sequence[str]
    """Below those, the folders to leave out."""


class Finding(NamedTuple):
    place: str | None = None
    """Such as `vite.config.ts:12`."""
    is_complete: bool = True
    """False if some code could not be read."""


class _File(NamedTuple):
    id: int
    path: str
    language: str | None
    role: str | None
    size: int
    state: str
    raw_path: bytes
    is_current: bool
    lines: str | None

    @property
    def is_settings(self) -> bool:
        is_script = self.language in _SCRIPT_LANGUAGES or self.language not in CODE
        return is_script or self.role == "config"

    @property
    def may_name_packages(self) -> bool:
        if self.language in CODE:
            return self.role != "vendored"
        if self.language in PROSE or self.size > _LARGEST_SETTINGS:
            return False
        is_idle = self.role in ("docs", "asset", "generated", "vendored")
        return not is_idle and self.state == "text" and not _TRANSLATIONS.search(self.path)


def read_file(run: Run, raw_path: bytes) -> tuple[str, bytes] | None:
    """Return a file's text and digest, or None if it cannot be read."""
    location = os.path.join(os.fsencode(run.project.root or ""), raw_path)
    try:
        source, digest = read_source(location, run.settings.max_text_bytes)
    except OSError:
        return None
    return decode(source), digest


def search_all(run: Run, searches: Sequence[Search]) -> list[Finding]:
    """Return the first place that answers each search."""
    patterns = {
        pattern: each.needles
        for each in searches
        for pattern in (each.in_code, each.in_settings)
        if pattern
    }
    if not patterns.keys() <= set(json.loads(run.recall(_ASKED, "[]"))) or not searches:
        run.clear("_searched")
    run.remember(_ASKED, json.dumps(sorted(patterns)))
    files = sorted(set(_candidates(run, searches)), key=lambda file: file.path)
    _forget_others(run, [file.id for file in files])
    answers = {file: _lines(run, file, patterns) for file in files if file.may_name_packages}
    telling = {file: lines for file, lines in answers.items() if lines != {}}
    return [_finding(each, telling) for each in searches]


def _candidates(run: Run, searches: Iterable[Search]) -> Iterator[_File]:
    """Manifests are left out: their readers have told what they name."""
    sql = (
        "SELECT f.id, f.path, language, role, e.size, state, e.path, s.digest = e.digest, s.lines"
        " FROM files f JOIN _entries e USING (id) LEFT JOIN _searched s ON s.file = f.id"
        " WHERE f.project = ? AND {} AND +kind = 'file'"
        " AND NOT EXISTS (SELECT 1 FROM _facts WHERE file = f.id AND manifest IS NOT NULL)"
    )
    homes = {home for each in searches for home in each.homes}
    if "" in homes:
        yield from map(_File._make, run.db.execute(sql.format("1"), (run.project.name,)))
        return
    for folder in {*homes, *_SCRIPT_FOLDERS} if homes else ():
        below = (run.project.name, f"{folder}/", f"{folder}0")
        yield from map(_File._make, run.db.execute(sql.format("f.path > ? AND f.path < ?"), below))
    for folder in {above for home in homes for above in upwards(home)}:
        inside = (run.project.name, folder or ".")
        yield from map(_File._make, run.db.execute(sql.format("directory = ?"), inside))


def _forget_others(run: Run, files: list[int]) -> None:
    run.db.execute(
        "DELETE FROM _searched WHERE file BETWEEN ? AND ?"
        " AND file NOT IN (SELECT value FROM json_each(?))",
        (*run.project.ids, json.dumps(files)),
    )


def _lines(run: Run, file: _File, patterns: dict[str, Sequence[str]]) -> dict[str, int] | None:
    """Return the first line that each pattern matches, or None if the file cannot be read."""
    if file.is_current:
        return json.loads(file.lines) if file.lines else {}
    if file.state in ("binary", "secret"):
        return {}
    if file.state != "text" or not (content := read_file(run, file.raw_path)):
        return None
    text, lines = content[0].lower(), {}
    present = {
        word for word in {word for each in patterns.values() for word in each} if word in text
    }
    for pattern, needles in patterns.items():
        if not present.isdisjoint(needles) and (found := re.search(pattern, text)):
            lines[pattern] = text.count("\n", 0, found.end()) + 1
    row = (file.id, content[1], json.dumps(lines) if lines else None)
    run.db.execute("REPLACE INTO _searched VALUES (?, ?, ?)", row)
    return lines


def _finding(search: Search, answers: dict[_File, dict[str, int] | None]) -> Finding:
    is_complete = True
    for file, lines in answers.items():
        pattern = search.in_settings if file.is_settings and search.in_settings else search.in_code
        if (lines is None or pattern in lines) and _is_in_scope(file, search):
            if lines:
                return Finding(f"{file.path}:{lines[pattern]}")
            is_complete = False
    return Finding(None, is_complete)


def _is_in_scope(file: _File, search: Search) -> bool:
    folder = folder_of(file.path)
    for above in upwards(folder):
        if above in search.homes:
            return True
        if above in search.other_homes:
            return False
    is_above = any(folder in upwards(home) for home in search.homes)
    may_run_it = is_above or file.path.partition("/")[0] in _SCRIPT_FOLDERS
    return may_run_it and file.is_settings and bool(search.in_settings)
