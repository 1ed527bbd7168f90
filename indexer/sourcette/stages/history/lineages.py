"""Following files through their renames.

A lineage is one file under all the names that it has had. A name keeps leading to its lineage
after a rename, because a branch that started earlier may still edit the file under it. That
ends when a new file takes the name.
"""

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple


class RecordedChange(NamedTuple):
    """A row of `_changes`, with what is needed of its commit. Paths are ids."""

    revision: int
    path: int
    renamed_from: int | None
    today: int
    status: str
    added: int | None
    deleted: int | None
    author: str | None
    """None for a bot."""
    time: str
    clock: int
    is_bulk: bool
    is_ignored: bool
    """`.git-blame-ignore-revs` lists the commit."""


@dataclass(eq=False)
class _Lineage:
    names: list[int]
    """The latest is last."""
    changes: list[RecordedChange] = field(default_factory=list)


class Trail(NamedTuple):
    """The changes of one lineage, oldest first, and the name that it has today."""

    today: int
    changes: list[RecordedChange]
    is_displaced: bool
    """Another file has since been moved to this name."""


def follow_renames(changes: Iterable[RecordedChange], indexed: Container[int]) -> Iterator[Trail]:
    """Sort changes, given oldest first, by the file that they were made to."""
    lineages: list[_Lineage] = []
    holder: dict[int, _Lineage] = {}

    def begin(name: int) -> _Lineage:
        lineages.append(_Lineage([name]))
        return lineages[-1]

    for _, commit in groupby(changes, key=lambda change: change.revision):
        taken = {}  # A commit's renames happen all at once.
        for change in commit:
            name = change.renamed_from or change.path
            lineage = holder.get(name)
            if lineage is None or (change.status == "A" and lineage.names[-1] != name):
                lineage = holder[name] = begin(name)
            if change.renamed_from:
                lineage.names.append(change.path)
                taken[change.path] = lineage
            lineage.changes.append(change)
        holder |= taken

    for lineage in lineages:
        # A merge may have dropped a rename, or kept the file under both names.
        alive = [name for name in lineage.names if name in indexed and holder[name] is lineage]
        latest = (alive or lineage.names)[-1]
        by_name: dict[int, list[RecordedChange]] = {}
        for change in lineage.changes:
            by_name.setdefault(change.path if change.path in alive else latest, []).append(change)
        for name, made in by_name.items():
            yield Trail(name, made, is_displaced=holder[name] is not lineage)
