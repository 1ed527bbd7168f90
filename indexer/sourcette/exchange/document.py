"""What every import format is read into.

Nodes are named by the keys that `export` writes: a path, `path::Class.method`, or a package's
name. `passthrough` holds what our tables have no column for.
"""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

Attributes = Mapping[str, Any]


class Entry(NamedTuple):
    path: str
    is_directory: bool = False
    size: int = 0
    mtime_ms: int = 0
    lines: int | None = None
    language: str | None = None
    mime_type: str | None = None
    doc: str | None = None
    summary: str | None = None
    vector: bytes | None = None
    passthrough: Attributes | None = None


class Package(NamedTuple):
    key: str
    name: str
    in_package_json: bool = False
    passthrough: Attributes | None = None


class Definition(NamedTuple):
    path: str
    qualified_name: str
    name: str
    kind: str
    line: int | None = None
    end_line: int | None = None
    signature: str | None = None
    doc: str | None = None
    passthrough: Attributes | None = None

    @property
    def key(self) -> str:
        return f"{self.path}::{self.qualified_name}"


def file_of(key: str, files: Container[str]) -> str | None:
    """Return the file that a key is, or lies in. A path and a name may hold `::` themselves."""
    while key not in files and "::" in key:
        key = key.rpartition("::")[0]
    return key if key in files else None


class Link(NamedTuple):
    source: str
    target: str
    kind: str
    line: int | None = None
    passthrough: Attributes | None = None


class Omissions:
    """What an import leaves out: for each path and reason, how many things and the first."""

    def __init__(self) -> None:
        self.found: dict[tuple[str, str], tuple[int, str]] = {}

    def add(self, path: str, reason: str, example: str) -> None:
        count, first = self.found.get((path, reason), (0, example[:200]))
        self.found[path, reason] = count + 1, first


@dataclass(frozen=True)
class Document:
    format: str
    name: str | None
    """For the project, if the document suggests one."""
    entries: Sequence[Entry]
    omissions: Omissions
    packages: Sequence[Package] = ()
    definitions: Iterable[Definition] = ()
    """Can be iterated more than once."""
    links: Iterable[Link] = ()
    embedding_model: str | None = None
    passthrough: Attributes = field(default_factory=dict)
