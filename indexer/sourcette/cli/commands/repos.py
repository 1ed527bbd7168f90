"""`sourcette repos`."""

import os
import sys

import click

from sourcette.cli.options import lists_rows
from sourcette.cli.output import print_rows
from sourcette.core.decoding import printable
from sourcette.core.errors import SourcetteError
from sourcette.index import Index
from sourcette.sync.registry.clones import is_git_url, remove_clone, without_credentials
from sourcette.sync.registry.edits import discover, own_index, register, unregister
from sourcette.sync.registry.entries import (
    Entry,
    indexed_names,
    read_registry,
    registry_path,
    shared_index,
)

_shared_option = click.option(
    "--db", metavar="FILE", help="The shared index, if it is not the usual one."
)


@click.group()
def repos_command() -> None:
    """Keep the registry of repositories that --registered covers."""


@repos_command.command("add")
@click.argument("sources", metavar="PATH|GIT-URL...", nargs=-1, required=True)
@click.option("--name", help="The project's name. Default: its folder's or repository's.")
@click.option("--discover", "search", is_flag=True, help="Add the repositories under each PATH.")
@click.option("--db", metavar="FILE", help="Index it into this file. Default: the shared index.")
@click.option("--own-index", "own", is_flag=True, help="Give it an index.db of its own.")
def add(
    sources: tuple[str, ...], name: str | None, search: bool, db: str | None, own: bool
) -> None:
    """Register folders or git URLs. A folder that has an index.db already keeps it."""
    if name is not None and (search or len(sources) > 1):
        raise SourcetteError("a name is for one repository; give one PATH or GIT-URL with it")
    if db and own:
        raise SourcetteError("--db and --own-index each say where the index goes; give one")
    found = [place for folder in sources for place in discover(folder)] if search else sources
    if not found:
        raise SourcetteError(
            f"no repository under {', '.join(sources)}; add a plain folder without --discover"
        )
    results = register(found, name=name, db=db, own=own, rename=search)
    for entry, is_news in results:
        verb = "registered" if is_news else "already registered"
        source = without_credentials(entry.source)
        _say(f"{entry.name}: {verb}, {source} -> {entry.index(shared_index())}")
    if any(is_news for _, is_news in results):
        _say(f"saved {registry_path()}; next, run `sourcette index --registered`")


@repos_command.command("list")
@_shared_option
@lists_rows
def list_entries(db: str | None, style: str | None) -> None:
    """List the registered repositories, and whether each is indexed, missing or damaged."""
    entries, shared = read_registry(), shared_index(db)
    held = {path: _names_in(path) for path in {entry.index(shared) for entry in entries}}
    rows = []
    for entry in entries:
        path = entry.index(shared)
        names = held[path]
        state = "damaged" if names is None else "indexed" if entry.name in names else "missing"
        source = without_credentials(entry.source)
        rows.append({"name": entry.name, "state": state, "source": source, "db": path})
    print_rows(rows, ["name", "state", "source", "db"], style)
    if not rows and not style:
        _say("no repository is registered; add one with `sourcette repos add PATH`")


@repos_command.command("remove")
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@_shared_option
@click.option("--keep", is_flag=True, help="Leave its project in the index, and its clone.")
def remove(names: tuple[str, ...], db: str | None, keep: bool) -> int:
    """Unregister repositories, drop them from a shared index and delete their clones.

    A folder of yours is not touched, nor the index.db in it.
    """
    status = 0
    for entry in unregister(names):
        _say(f"{entry.name} removed from {registry_path()}")
        try:
            if not keep:
                _discard(entry, entry.index(shared_index(db)))
        except SourcetteError as error:
            _say(f"sourcette: {error}; then run `sourcette forget {entry.name}` on that file")
            status = 2
    return status


def _discard(entry: Entry, path: str) -> None:
    if path != os.path.realpath(own_index(entry.source)) and entry.name in (_names_in(path) or ()):
        Index(path).forget(entry.name)
        _say(f"{entry.name} dropped from {path}")
    if is_git_url(entry.source):
        remove_clone(entry.source)


def _names_in(index: str) -> set[str] | None:
    try:
        return indexed_names(index)
    except SourcetteError:
        return None


def _say(message: str) -> None:
    print(printable(message), file=sys.stderr)
