"""Paths inside a project. The root is "", and what lies outside it starts with "../"."""

import posixpath
from collections.abc import Iterator
from functools import lru_cache


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


@lru_cache(20_000)  # Files that are near each other try the same paths.
def join(folder: str, *parts: str) -> str:
    path = posixpath.normpath(posixpath.join(folder, *parts))
    return "" if path == "." else path


def upwards(folder: str) -> Iterator[str]:
    """Yield `folder` and each one above it, ending with the root."""
    while folder:
        yield folder
        folder = folder_of(folder)
    yield ""


def shared_depth(one: str, other: str) -> int:
    """Return how many folders below the root hold both files."""
    return len(posixpath.commonprefix([one.split("/")[:-1], other.split("/")[:-1]]))
