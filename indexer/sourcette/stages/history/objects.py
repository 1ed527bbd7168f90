"""Reading the files of any revision from git's objects, with no checkout."""

import os
from collections.abc import Iterator, Sequence
from io import BytesIO
from typing import NamedTuple

from sourcette.stages.history.git import Repository

_REGULAR_FILE = b"100"
_SUBMODULE = b"160000"


class Tree(NamedTuple):
    """What a revision has in the project's folder, by path from that folder. Links are left out."""

    blobs: dict[bytes, str]
    submodules: list[bytes]


def read_tree(repository: Repository, commit: str) -> Tree:
    prefix = os.fsencode(repository.prefix)
    folder = [repository.prefix] if prefix else []
    tree = Tree({}, [])
    command = ("--literal-pathspecs", "ls-tree", "-r", "-z", "--full-tree", commit, "--", *folder)
    for entry in repository.fields(*command):
        about, _, path = entry.partition(b"\t")
        if about.startswith(_SUBMODULE):
            tree.submodules.append(path.removeprefix(prefix))
        elif about.startswith(_REGULAR_FILE):
            tree.blobs[path.removeprefix(prefix)] = about.split()[2].decode()
    return tree


def blob_sizes(repository: Repository, blobs: Sequence[str]) -> dict[str, int]:
    """Return the size of each blob. In a partial clone, ask only for those that git has."""
    lines = repository.ask("cat-file", "--batch-check", "--buffer", given=blobs).splitlines()
    described = [line.split() for line in lines]
    return {words[0]: int(words[2]) for words in described if words[1] == "blob"}


def read_blobs(repository: Repository, blobs: Sequence[str]) -> Iterator[tuple[str, bytes]]:
    """Yield each blob that git has with its content. All are in memory at once."""
    output = BytesIO(b"".join(repository.output("cat-file", "--batch", "--buffer", given=blobs)))
    while header := output.readline().split():
        if len(header) == 3:
            yield header[0].decode(), output.read(int(header[2]))
            output.readline()
