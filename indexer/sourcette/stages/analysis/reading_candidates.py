"""What the graph says about each file's worth to a newcomer. `reading_order` adds the rest."""

import numpy as np

from sourcette.stages.analysis.centrality import pagerank
from sourcette.stages.analysis.folders import lineage
from sourcette.stages.analysis.graphs import build_graph
from sourcette.stages.analysis.network import File, Network
from sourcette.store.run import Run

_MAIN_STEMS = {"__main__", "main", "program"}
_PROGRAM_STEMS = {"app", "application", "cli", "server"}
"""These start a program only if nothing else uses them."""
_PACKAGE_STEMS = {"__init__", "index", "lib"}
_MOST_ENTRY_POINTS = 4
_MOST_TRIED = 40
_LEAST_REACH = 0.05
"""The share of the code that an entry point must lead to, and that no earlier one does."""


def store_reading_candidates(run: Run, code: Network) -> None:
    """A file matters if much leans on it, and more if it also ties other files together."""
    count = len(code.files)
    standing = pagerank(count, code.uses.sources, code.uses.targets) * count
    importance = (0.1 + np.sqrt(code.fan_in)) * (standing * (1 + code.fan_out)) ** 0.25
    entry_ranks = {vertex: rank for rank, vertex in enumerate(_entry_points(code), 1)}
    users = code.fan_in.tolist()
    run.clear("_reading_candidates")
    run.db.executemany(
        "INSERT INTO _reading_candidates VALUES (?, ?, ?, ?)",
        [
            (file.id, round(importance[vertex], 6), users[vertex], entry_ranks.get(vertex))
            for vertex, file in enumerate(code.files)
            if file.is_source
        ],
    )


def _entry_points(code: Network) -> list[int]:
    """Return the files at which programs and libraries start: one for each part of the project.

    They are named as such files are, and each leads to code that the earlier ones do not.
    """
    named = []
    for vertex, file in enumerate(code.files):
        name = file.name.rpartition(".")[0].lower()
        is_program = name in _MAIN_STEMS or (name in _PROGRAM_STEMS and not code.fan_in[vertex])
        if code.fan_out[vertex] and (is_program or name in _PACKAGE_STEMS):
            named.append((file.path.count("/"), not is_program, code.fan_in[vertex], vertex))
    graph = build_graph(len(code.files), code.uses.sources, code.uses.targets, directed=True)
    chosen: list[int] = []
    covered: set[int] = set()
    for _, is_package, _, vertex in sorted(named)[:_MOST_TRIED]:
        if is_package and any(_lies_within(code.files[vertex], code.files[n]) for n in chosen):
            continue
        reached = set(graph.subcomponent(vertex, "out"))
        if len(reached - covered) >= max(_LEAST_REACH * len(code.files), 2):
            chosen.append(vertex)
            covered |= reached
    return chosen[:_MOST_ENTRY_POINTS]


def _lies_within(package: File, entry_point: File) -> bool:
    """Tell whether a package is only a part of what starts at `entry_point`."""
    same_language = package.name.rpartition(".")[2] == entry_point.name.rpartition(".")[2]
    return same_language and entry_point.directory in lineage(package.directory)
