"""Adding, listing and removing registered repositories, with an account of what was done."""

import os
from collections.abc import Sequence

from sourcette.core.errors import SourcetteError
from sourcette.core.record import Record
from sourcette.core.reporter import Reporter
from sourcette.sync.registry.clones import is_git_url, remove_clone, without_credentials
from sourcette.sync.registry.edits import discover, own_index, register, unregister
from sourcette.sync.registry.entries import Entry, indexed_names, read_registry, registry_path


class Repository(Record):
    """An entry of the registry, and how it stands."""

    name: str
    state: str
    """`indexed`; `missing` from its index; or `damaged`, if that index cannot be read."""
    source: str
    """A folder, or a git URL without any password or token."""
    db: str


def list_repositories(shared: str) -> list[Repository]:
    entries = read_registry()
    held = {index: _names_in(index) for index in {entry.index(shared) for entry in entries}}
    repositories = []
    for entry in entries:
        index = entry.index(shared)
        state = _state(entry, held[index])
        repositories.append(Repository(entry.name, state, without_credentials(entry.source), index))
    return repositories


def _state(entry: Entry, names_in_index: set[str] | None) -> str:
    if names_in_index is None:
        return "damaged"
    return "indexed" if entry.name in names_in_index else "missing"


def add_repositories(
    sources: Sequence[str],
    shared: str,
    reporter: Reporter,
    *,
    name: str | None,
    search: bool,
    db: str | None,
    own: bool,
) -> list[str]:
    """Register `sources`, or with `search` the repositories under them. Return their names."""
    if name is not None and (search or len(sources) > 1):
        raise SourcetteError("a name is for one repository; give one PATH or GIT-URL with it")
    if db and own:
        raise SourcetteError("--db and --own-index each say where the index goes; give one")
    found = [place for folder in sources for place in discover(folder)] if search else sources
    if sources and not found:
        raise SourcetteError(
            f"no repository under {', '.join(sources)}; add a plain folder without --discover"
        )
    results = register(found, name=name, db=db, own=own, rename=search)
    for entry, is_new in results:
        verb = "registered" if is_new else "already registered"
        source = without_credentials(entry.source)
        reporter.notice(f"{entry.name}: {verb}, {source} -> {entry.index(shared)}")
    if any(is_new for _, is_new in results):
        reporter.notice(f"saved {registry_path()}; next, run `sourcette index --registered`")
    return [entry.name for entry, _ in results]


def remove_repositories(names: Sequence[str], shared: str, reporter: Reporter, keep: bool) -> None:
    """Unregister them all. Failures to drop their projects are raised together at the end."""
    failures = []
    for entry in unregister(names):
        reporter.notice(f"{entry.name} removed from {registry_path()}")
        try:
            if not keep:
                _discard(entry, entry.index(shared), reporter)
        except SourcetteError as error:
            failures.append(f"{error}; then run `sourcette forget {entry.name}` on that file")
    if failures:
        raise SourcetteError("\n".join(failures))


def _discard(entry: Entry, index: str, reporter: Reporter) -> None:
    """Drop the entry's project, unless the index is the folder's own, and delete its clone."""
    from sourcette.sync.requests import forget_project

    is_own = index == os.path.realpath(own_index(entry.source))
    if not is_own and entry.name in (_names_in(index) or ()):
        forget_project(index, entry.name)
        reporter.notice(f"{entry.name} dropped from {index}")
    if is_git_url(entry.source):
        remove_clone(entry.source)


def _names_in(index: str) -> set[str] | None:
    try:
        return indexed_names(index)
    except SourcetteError:
        return None
