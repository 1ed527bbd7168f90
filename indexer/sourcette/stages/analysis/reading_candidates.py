"""What the graph says about each file's worth to a newcomer. `reading_order` adds the rest."""

import numpy as np

from sourcette.stages.analysis.centrality import pagerank
from sourcette.stages.analysis.folders import stem
from sourcette.stages.analysis.graphs import build_graph
from sourcette.stages.analysis.network import Network
from sourcette.store.run import Run

_PROGRAM_STEMS = {"__main__", "main", "program", "app", "application", "cli", "server"}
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
    named = sorted(
        (
            file.path.count("/"),
            stem(file.name).lower() in _PACKAGE_STEMS,
            code.fan_in[vertex],
            vertex,
        )
        for vertex, file in enumerate(code.files)
        if code.fan_out[vertex] and stem(file.name).lower() in _PROGRAM_STEMS | _PACKAGE_STEMS
    )
    graph = build_graph(len(code.files), code.uses.sources, code.uses.targets, directed=True)
    chosen: list[int] = []
    covered: set[int] = set()
    for *_, vertex in named[:_MOST_TRIED]:
        reached = set(graph.subcomponent(vertex, "out"))
        if len(reached - covered) >= max(_LEAST_REACH * len(code.files), 2):
            chosen.append(vertex)
            covered |= reached
    return chosen[:_MOST_ENTRY_POINTS]
