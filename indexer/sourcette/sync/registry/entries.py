"""The registry: the repositories that `--registered` covers, in `registry.json`.

    {"version": 1, "repos": [{"name": "flask", "source": "/src/flask", "db": null}]}

`source` is a folder or a git URL. `db` is the entry's index, or null for the shared file.
"""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

from sourcette.core.decoding import decode
from sourcette.core.errors import SourcetteError
from sourcette.core.folders import config_folder, replace_file, state_folder
from sourcette.core.record import Record
from sourcette.core.reporter import Reporter
from sourcette.core.strings.jsonc import parse_jsonc
from sourcette.store.connection import FILE_NAME, Reading
from sourcette.store.locations import real_path
from sourcette.store.lock import Lock
from sourcette.store.projects import list_projects

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

VERSION = 1
MAX_BYTES = 50_000_000


class Entry(Record):
    name: str
    source: str
    db: str | None = None

    def index(self, shared: str) -> str:
        return real_path(os.path.expanduser(self.db)) if self.db else shared


def registry_path() -> str:
    return os.path.join(config_folder(), "registry.json")


def shared_index(given: str | os.PathLike[str] | None = None) -> str:
    """Return the index of the entries that name none."""
    named = given or os.environ.get("SOURCETTE_DB") or os.path.join(state_folder(), FILE_NAME)
    return real_path(os.path.expanduser(named))


def read_registry() -> list[Entry]:
    """Return the entries in order of name."""
    path = registry_path()
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        return []
    except OSError as error:
        raise SourcetteError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise SourcetteError(f"{path} is over 50 MB, too large for a registry; shorten it")
    document = parse_jsonc(decode(data), path)
    fields = _fields({} if document is None else document, ("version", "repos"), path)
    version, listed = fields.get("version", VERSION), fields.get("repos", [])
    if version not in (VERSION, str(VERSION)):
        raise SourcetteError(f"{path} has version {version}, not {VERSION}; upgrade sourcette")
    if not isinstance(listed, list):
        raise SourcetteError(f'{path}: "repos" must be a list, in square brackets')
    entries: dict[str, Entry] = {}
    for number, item in enumerate(listed, 1):
        entry = _entry(item, f"{path}, entry {number}")
        if entries.setdefault(entry.name, entry) != entry:
            raise SourcetteError(f"{path}, entry {number}: {entry.name!r} is taken; rename one")
    return sorted(entries.values(), key=lambda entry: entry.name)


def _fields(item: object, known: tuple[str, ...], place: str) -> dict[str, Any]:
    if not isinstance(item, dict):
        raise SourcetteError(f"{place}: expected an object with {', '.join(known)}")
    fields = {key.strip().lower(): value for key, value in item.items()}
    if unknown := [key for key in fields if key not in known]:
        raise SourcetteError(f"{place}: unknown key {unknown[0]!r}; known: {', '.join(known)}")
    return fields


def _entry(item: object, place: str) -> Entry:
    fields = _fields(item, Entry._fields, place)
    for key in Entry._fields:
        value = fields.get(key)
        usable = isinstance(value, str) and value.strip() and "\0" not in value
        if not usable and (key != "db" or value):
            raise SourcetteError(f'{place}: "{key}" must be text, in quotes')
    return Entry(**{key: value.strip() for key, value in fields.items() if value})


@contextmanager
def editing_registry() -> Iterator[dict[str, Entry]]:
    """Yield the entries by name, and save them afterwards. One process edits at a time."""
    path = os.path.realpath(registry_path())
    os.makedirs(os.path.dirname(path), exist_ok=True)
    lock = Lock(path + "-lock")
    while not lock.acquire("editing"):
        time.sleep(0.02)
    try:
        before = {entry.name: entry for entry in read_registry()}
        entries = dict(before)
        yield entries
        if entries != before:
            repos = [entries[name].as_dict() for name in sorted(entries)]
            text = json.dumps({"version": VERSION, "repos": repos}, indent=2)
            replace_file(path, f"{text}\n".encode())
            os.chmod(path, 0o600)  # A URL can hold a token.
    finally:
        lock.release()


def entries_by_index(shared: str | os.PathLike[str] | None = None) -> dict[str, list[Entry]]:
    """Return each index of the registry with its entries. An empty registry is an error."""
    default = shared_index(shared)
    groups: dict[str, list[Entry]] = {}
    for entry in read_registry():
        groups.setdefault(entry.index(default), []).append(entry)
    if not groups:
        raise SourcetteError("no repository is registered; add one with `sourcette repos add PATH`")
    return groups


def usable_indexes(shared: str | os.PathLike[str] | None, reporter: Reporter) -> list[str]:
    """Return the registry's indexes that can be read, with a notice for each of the others."""
    usable = []
    for path, entries in entries_by_index(shared).items():
        try:
            held = indexed_names(path)
        except SourcetteError as error:
            reporter.notice(f"leaving out {_listed(entries)}: {error}")
            continue
        if held:
            usable.append(path)
        if absent := [entry for entry in entries if entry.name not in held]:
            reporter.notice(
                f"leaving out {_listed(absent)}: missing from {path}; "
                "run `sourcette index --registered`"
            )
    if not usable:
        raise SourcetteError("no registered index can be read; run `sourcette index --registered`")
    return usable


def indexed_names(index: str) -> set[str]:
    """Return the names of the projects in an index; none if there is no such file yet."""
    if not os.path.exists(index):
        return set()
    with Reading(index) as db:
        return {project.name for project in list_projects(db)}


def _listed(entries: list[Entry]) -> str:
    more = f" and {len(entries) - 5:,} more" if len(entries) > 5 else ""
    return ", ".join(entry.name for entry in entries[:5]) + more
