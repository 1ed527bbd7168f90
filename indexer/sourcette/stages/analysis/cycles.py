"""Cycles: groups of files that all depend on one another, directly or not.

They are the strongly connected components of the graph of uses. Each is found four times over,
with and without the uses that are only for types and those that happen after loading.
"""

import json
from itertools import product

import numpy as np

from sourcette.stages.analysis.graphs import Ints, strong_components
from sourcette.stages.analysis.network import Network
from sourcette.store.run import Run


def find_cycles(count: int, sources: Ints, targets: Ints) -> list[list[int]]:
    """Return the vertices of each strong component that has more than one, largest first."""
    components = strong_components(count, sources, targets)
    members: dict[int, list[int]] = {}
    for vertex in np.flatnonzero(np.bincount(components)[components] > 1).tolist():
        members.setdefault(components[vertex], []).append(vertex)
    return sorted(members.values(), key=lambda cycle: (-len(cycle), cycle[0]))


def store_cycles(run: Run, network: Network) -> None:
    """Store the cycles, but for those that lie wholly among tests or other people's code."""
    files, uses = network.files, network.uses
    own_code = {file.id for file in network.own_code().files}
    run.clear("_cycle_groups")
    for type_only, deferred in product((False, True), repeat=2):
        counted = (uses.type_only <= type_only) & (uses.deferred <= deferred)
        cycles = [
            [files[vertex].path for vertex in cycle]
            for cycle in find_cycles(len(files), uses.sources[counted], uses.targets[counted])
            if any(files[vertex].id in own_code for vertex in cycle)
        ]
        run.db.executemany(
            "INSERT INTO _cycle_groups VALUES (?, ?, ?, ?, ?)",
            [
                (run.project.name, type_only, deferred, number, json.dumps(paths))
                for number, paths in enumerate(cycles, 1)
            ],
        )
