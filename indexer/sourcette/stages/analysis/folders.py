"""Counting files through the folder tree, and taking paths apart."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

ROOT = "."


@lru_cache(maxsize=65536)
def lineage(folder: str) -> tuple[str, ...]:
    """Return `folder` and all above it, ending with the root."""
    chain = [folder]
    while chain[-1] != ROOT:
        chain.append(chain[-1].rpartition("/")[0] or ROOT)
    return tuple(chain)


def sum_below(amounts: Iterable[tuple[str, float]]) -> dict[str, float]:
    """Return, for each folder, the sum of the amounts in and below it."""
    direct: dict[str, float] = {}
    for folder, amount in amounts:
        direct[folder] = direct.get(folder, 0) + amount
    below: dict[str, float] = {}
    for folder, amount in direct.items():
        for above in lineage(folder):
            below[above] = below.get(above, 0) + amount
    return below


def tally_below(entries: Iterable[tuple[str, int]]) -> dict[str, Counter[int]]:
    """Return, for each folder, how often each label occurs in and below it."""
    below: dict[str, Counter[int]] = {}
    for (folder, label), count in Counter(entries).items():
        for above in lineage(folder):
            below.setdefault(above, Counter())[label] += count
    return below


def common_folder(folders: Iterable[str]) -> str:
    """Return the deepest folder that holds all of `folders`."""
    first, *others = set(folders)
    return next(above for above in lineage(first) if all(above in lineage(f) for f in others))


def stem(name: str) -> str:
    """Return a file's name without its extensions."""
    return name[:1] + name[1:].partition(".")[0]
