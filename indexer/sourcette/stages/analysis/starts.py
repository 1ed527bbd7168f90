"""The files at which a project's programs and libraries start. They lead the reading order.

A manifest or a definition may declare one, or a file may only be named as such files are: see
`core/kinds/entry_points.py`. Of all these a few are chosen, each of which leads to a part of the
code that the earlier ones do not.
"""

from collections.abc import Mapping

import numpy as np

from sourcette.core.kinds.entry_points import APPLICATION, LIBRARY, PROGRAM, start_kind
from sourcette.stages.analysis.folders import ROOT, lineage
from sourcette.stages.analysis.graphs import build_graph
from sourcette.stages.analysis.network import File, Network

_MOST_CHOSEN = 4
_MOST_TRIED = 60
_USERS_PER_USE = 0.25
"""A program's file uses far more files than use it. An `app.py` that many use is no start."""
_LEAST_REACH = 0.1
"""The share of the code that a start must lead to, and that no earlier one does."""


def choose_starts(whole: Network, code: Network, declared: Mapping[int, str]) -> dict[int, str]:
    """Return the kind of each chosen file of `code` by its id, in order.

    Uses are followed through the `whole` network, as they may pass through generated files.
    """
    graph = build_graph(len(whole.files), whole.uses.sources, whole.uses.targets, directed=True)
    vertices = {file.id: vertex for vertex, file in enumerate(whole.files)}
    uncovered = {vertices[file.id] for file in code.files}
    least = max(_LEAST_REACH * len(code.files), 2)
    chosen: dict[File, str] = {}
    declared = {**_loaded_by_pages(whole), **declared}
    for file, kind in _candidates(code, declared)[:_MOST_TRIED]:
        if kind == LIBRARY and any(_lies_within(file, earlier) for earlier in chosen):
            continue
        reached = uncovered.intersection(graph.subcomponent(vertices[file.id], "out"))
        if kind == APPLICATION or len(reached) >= least:
            chosen[file] = kind
            uncovered -= reached
    return {file.id: kind for file, kind in list(chosen.items())[:_MOST_CHOSEN]}


def _loaded_by_pages(whole: Network) -> dict[int, str]:
    """In a browser, a program starts at the `main` or the `index` that a page loads."""
    is_page = np.array([file.is_source and file.is_markup for file in whole.files], dtype=bool)
    loaded = (whole.files[vertex] for vertex in whole.uses.targets[is_page[whole.uses.sources]])
    return {file.id: PROGRAM for file in loaded if file.name.startswith(("main.", "index."))}


def _candidates(code: Network, declared: Mapping[int, str]) -> list[tuple[File, str]]:
    """Those that are declared come first, and among equals the least deep.

    An index below a folder that has code itself is only a part of that.
    """
    found = []
    inhabited = {file.directory for file in code.files} - {ROOT}
    for file, users, used in zip(code.files, code.fan_in, code.fan_out, strict=True):
        kind = declared.get(file.id) or start_kind(file.path)
        is_inner = kind == LIBRARY and not inhabited.isdisjoint(lineage(file.directory)[1:])
        is_shared = kind == PROGRAM and users > _USERS_PER_USE * used
        if kind and (file.id in declared or not (is_inner or is_shared)):
            order = (file.id not in declared, kind == LIBRARY, file.path.count("/"), -users)
            found.append((order, file.path, file, kind))
    return [(file, kind) for _, _, file, kind in sorted(found)]


def _lies_within(library: File, start: File) -> bool:
    """Tell whether a package is only a part of what begins at `start`."""
    same_language = library.name.rpartition(".")[2] == start.name.rpartition(".")[2]
    return same_language and start.directory in lineage(library.directory)
