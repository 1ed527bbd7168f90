"""What besides HEAD decides how a repository's history reads."""

import os
import re

from xxhash import xxh3_128_hexdigest

from sourcette.core.record import Record
from sourcette.stages.history.git import Repository
from sourcette.store.sources import read_text

_LARGEST_FILE = 10_000_000
_FULL_SHA = re.compile(rb"^[ \t]*([0-9a-fA-F]{64}|[0-9a-fA-F]{40})\b", re.MULTILINE)


class Inputs(Record):
    scope: str
    """A digest of the project's place in the repository and of a shallow clone's edge."""
    is_shallow: bool
    mailmap: bytes
    ignored: frozenset[str]
    """The commits that `.git-blame-ignore-revs` lists."""
    packs: str
    """A digest of the packs' names and sizes. When it changes, missing contents may have come."""
    problems: tuple[str, ...]
    """Files that are there but were passed over, each with the reason."""

    @property
    def digest(self) -> str:
        return digest_of(self.scope, self.mailmap, sorted(self.ignored), self.packs)


def digest_of(*values: object) -> str:
    return xxh3_128_hexdigest(ascii(values).encode())


def read_inputs(repository: Repository) -> Inputs:
    problems = []

    def content(folder: str, name: str) -> bytes:
        try:
            return read_text(os.path.join(folder, name), _LARGEST_FILE)
        except FileNotFoundError:
            return b""
        except OSError as error:
            problems.append(f"{name} ({error.strerror})")
            return b""

    edge = content(repository.common_folder, "shallow")
    listed = _FULL_SHA.findall(content(repository.top, ".git-blame-ignore-revs"))
    return Inputs(
        scope=digest_of(repository.prefix, edge),
        is_shallow=bool(edge),
        mailmap=content(repository.top, ".mailmap"),
        ignored=frozenset(sha.decode().lower() for sha in listed),
        packs=digest_of(_packs(repository)),
        problems=tuple(problems),
    )


def _packs(repository: Repository) -> list[tuple[str, int]]:
    try:
        with os.scandir(os.path.join(repository.common_folder, "objects", "pack")) as entries:
            packs = [entry for entry in entries if entry.name.endswith(".pack")]
        return sorted((pack.name, pack.stat().st_size) for pack in packs)
    except OSError:
        return []
