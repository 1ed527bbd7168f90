"""Adding repositories to the registry, finding them under a folder, and removing them."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from sourcette.core.errors import SourcetteError
from sourcette.core.settings import load_settings
from sourcette.store.connection import FILE_NAME, Reading, is_index
from sourcette.store.locations import real_path
from sourcette.store.membership import check_name, name_of_folder
from sourcette.store.projects import list_projects
from sourcette.sync.registry.clones import (
    clone_folder,
    is_git_url,
    repository_name,
    without_credentials,
)
from sourcette.sync.registry.entries import Entry, editing_registry

_REPOSITORY_MARKS = frozenset((".git", ".hg", ".svn", ".jj", ".bzr"))
DISCOVERY_DEPTH = 8


def source_folder(source: str) -> str:
    """Return the folder that an entry's source is read from."""
    if is_git_url(source):
        return clone_folder(source)
    return real_path(os.path.expanduser(source))


def own_index(source: str) -> str:
    """Return the place of an entry's own index: in its folder, or beside its clone."""
    folder = source_folder(source)
    return os.path.join(os.path.dirname(folder) if is_git_url(source) else folder, FILE_NAME)


def discover(folder: str) -> Iterator[str]:
    """Yield the repositories in and under `folder`, but not those inside another."""
    ignored = set(load_settings().ignore)
    top = _checked_source(folder)
    found = False
    for place, folders, files in os.walk(top):
        if not _REPOSITORY_MARKS.isdisjoint(folders + files) and place != top:
            found = True
            yield place
            folders.clear()
        elif place[len(top) :].count(os.sep) >= DISCOVERY_DEPTH:
            folders.clear()
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in ignored)
    # A home folder under version control must not hide the repositories in it.
    if not found and any(os.path.exists(os.path.join(top, mark)) for mark in _REPOSITORY_MARKS):
        yield top


def register(
    sources: Sequence[str], *, name: str | None, db: str | None, own: bool, rename: bool = False
) -> list[tuple[Entry, bool]]:
    """Add all of `sources` or none, and return each one's entry and whether it is news.

    With `rename`, a name that is taken gets those of the folders above it in front.
    """
    if name is not None:
        check_name(name)
    results = []
    with editing_registry() as entries:
        known = {source_folder(entry.source): entry for entry in entries.values()}
        for source in map(_checked_source, sources):
            old = known.get(source_folder(source))
            if old and name not in (None, old.name):
                raise SourcetteError(
                    f"{without_credentials(source)} is registered as {old.name!r}; to rename it, "
                    f"first run `sourcette repos remove {old.name}`"
                )
            index = old.db if old else None
            if db or own or (not old and is_index(own_index(source))):
                index = real_path(os.path.expanduser(db or own_index(source)))
            title = old.name if old else name or _stored_name(source, index) or _name(source)
            if not old and title in entries:
                title = _longer_name(source, title, entries, rename)
            entries[title] = known[source_folder(source)] = Entry(title, source, index)
            results.append((entries[title], entries[title] != old))
    return results


def unregister(names: Sequence[str]) -> list[Entry]:
    """Remove all of the entries with these names, folders or URLs, or none."""
    with editing_registry() as entries:
        places = {source_folder(entry.source): entry for entry in entries.values()}
        chosen = {}
        for name in names:
            if (entry := entries.get(name) or places.get(source_folder(name))) is None:
                raise SourcetteError(f"{name!r} is not registered; see `sourcette repos list`")
            chosen[entry.name] = entry
        return [entries.pop(name) for name in chosen]


def _checked_source(source: str) -> str:
    if is_git_url(source) and not os.path.isdir(source):
        return source
    folder = real_path(os.path.expanduser(source))
    try:
        names = set(os.listdir(folder))
    except OSError as error:
        raise SourcetteError(
            f"cannot register {source}: {error.strerror}; name a folder or a git URL"
        ) from None
    is_bare = {"HEAD", "objects", "refs"} <= names
    return Path(folder).as_uri() if is_bare else folder


def _name(source: str) -> str:
    if is_git_url(source):
        return repository_name(source)
    return name_of_folder(source)


def _stored_name(source: str, index: str | None) -> str | None:
    """Return the name under which `index` holds the source already."""
    if index is None or not os.path.exists(index):
        return None
    with Reading(index) as db:
        return next((p.name for p in list_projects(db) if p.root == source_folder(source)), None)


def _longer_name(source: str, name: str, entries: dict[str, Entry], rename: bool) -> str:
    title = name
    for parent in Path(source).parents if rename else ():
        title = f"{_name(str(parent))}-{title}"
        if title not in entries:
            return title
    holder = without_credentials(entries[name].source)
    raise SourcetteError(f"the name {name!r} is taken by {holder}; choose another with --name")
