"""What a newcomer should read first."""

import math
import re
from collections import Counter

import numpy as np
from numpy.typing import NDArray

from sourcette.core.units import counted
from sourcette.stages.analysis.communities import Community
from sourcette.stages.analysis.graphs import Floats, Ints, totals
from sourcette.stages.analysis.network import Network
from sourcette.stages.analysis.terms import stem

LENGTH = 50
_INTRODUCTION = re.compile(r"(?:readme|architecture)(?:\.(?:md|rst|txt|adoc))?", re.IGNORECASE)
_ENTRY_STEMS = {"__init__", "__main__", "main", "index", "lib", "program", "app", "cli"}
_REPEAT = 0.6
"""What a file is worth for each one of its community that comes before it."""


def reading_order(
    network: Network, communities: list[Community], pagerank: Floats
) -> list[tuple[int, str]]:
    """Return files with a reason each: the introduction, the way in, then each community's core."""
    files = network.files
    order = {
        number: "introduces the project"
        for number, file in reversed(list(enumerate(files)))
        if file.directory == "." and _INTRODUCTION.fullmatch(file.name)
    }
    product = np.array([file.is_product for file in files], dtype=bool)
    users, weight = _use_by_product(network, product)
    for number in _entry_points(network, users):
        order[number] = "a way in"
    substance = np.array([file.lines / (file.lines + 300) or 0.01 for file in files])
    worth = product * substance * (0.1 + np.sqrt(weight)) * (pagerank * len(files)) ** 0.25
    candidates = []
    for community in communities:
        ranked = community.members[np.argsort(-worth[community.members], kind="stable")][:LENGTH]
        fresh = [number for number in ranked.tolist() if worth[number] and number not in order]
        for place, number in enumerate(fresh):
            role = f"{'the core' if place == 0 else 'part'} of {community.name}"
            used = f"; used by {counted(int(users[number]), 'file')}" if users[number] else ""
            candidates.append((-worth[number] * math.pow(_REPEAT, place), number, role + used))
    order.update((number, reason) for _, number, reason in sorted(candidates))
    return list(order.items())[:LENGTH]


def _use_by_product(network: Network, product: NDArray[np.bool_]) -> tuple[Ints, Floats]:
    """Return how many files use each, and how much, leaving tests and foreign code aside.

    Calls tell which files of an imported package, or behind a facade, do the work.
    """
    imports, (callers, called, _) = network.imports, network.uses
    sources = np.concatenate([imports.sources, callers])
    targets = np.concatenate([imports.targets, called])
    pairs = np.unique((sources << 32 | targets)[product[sources]])
    weights = np.concatenate([network.import_shares, np.ones(len(callers))]) * product[sources]
    count = len(product)
    return np.bincount(pairs & 0xFFFFFFFF, minlength=count), totals(targets, weights, count)


def _entry_points(network: Network, users: Ints) -> list[int]:
    """Return the shallowest files that are named as programs or packages start, at most two."""
    imported = Counter(network.imports.sources.tolist())
    found = sorted(
        (file.path.count("/"), bool(users[number]), -imported[number], number)
        for number, file in enumerate(network.files)
        if file.is_product and imported[number] and stem(file.name).lower() in _ENTRY_STEMS
    )
    return [number for depth, *_, number in found[:2] if depth == found[0][0] and depth <= 2]
