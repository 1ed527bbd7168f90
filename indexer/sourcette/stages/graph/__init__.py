"""The graph stage: definitions, imports, and every reference to a definition.

A file passes through three packages. Take this one:

    from shop import Shop

    def run():
        shop = Shop()
        shop.cart.add()

1. `parsing` reads one file alone, and gives its `facts`: what it defines, what it imports, and
   for each name that it uses a *site*, which is a place and one of `expressions`. Locals are
   replaced already, so the last line gives "member `add` of member `cart` of the result of
   calling the name `Shop`".
2. `resolving` works out what those expressions mean, from the facts of all files: that `Shop` is
   an import and where it leads, that calling a class gives an instance, what `cart` holds.
3. `storing` writes what differs from the index, with a list of all that resolving looked at.

After an edit only changed files are parsed, and only those that looked at a change are resolved
again. Definitions that survive keep their ids. Any change to this package's code or to a
grammar's version makes the next sync parse everything again: see `basis`.

What is particular to a language is in `languages`, and to its package manager in `manifests`.
"""

from __future__ import annotations

import os
import zlib
from functools import cache
from importlib.machinery import PathFinder

from sourcette.stages.graph.table import LANGUAGES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sourcette.core.settings import Settings
    from sourcette.store.projects import Project

VERSION = 3
INPUTS = ("files",)
_READ_BYTES = os.O_RDONLY | getattr(os, "O_BINARY", 0)


def basis(project: Project, settings: Settings) -> str:
    # The root's name is the name of a Python package that starts at the root.
    root = os.path.basename(project.root or "")
    table = zlib.crc32(repr(LANGUAGES).encode())
    limits = f"{settings.max_parse_bytes} {settings.max_c_bytes}"
    return f"{limits} {root!a} {table:x} {_program_checksum():x}"


@cache
def _program_checksum() -> int:
    """Sum up this stage's code and its grammars' versions, so that any mend reaches an index."""
    grammars = zlib.crc32(" ".join(_installed_grammars()).encode())
    return _folder_checksum(os.path.dirname(__file__), grammars)


def _folder_checksum(folder: str, checksum: int) -> int:
    """Every query waits for this, and `os.walk` with `open` takes twice as long."""
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.is_file():
            file = os.open(entry.path, _READ_BYTES)
            checksum = zlib.crc32(os.read(file, os.fstat(file).st_size), checksum)
            os.close(file)
        elif entry.is_dir() and entry.name != "__pycache__":
            checksum = _folder_checksum(entry.path, checksum)
    return checksum


def _installed_grammars() -> list[str]:
    """The folders' names hold the versions, and `importlib.metadata` is slow to import."""
    parser = PathFinder.find_spec("tree_sitter")
    if parser is None or parser.origin is None:
        return []
    names = os.listdir(os.path.dirname(os.path.dirname(parser.origin)))
    return sorted(name for name in names if name.startswith("tree_sitter") and "-" in name)
