"""Splitting a set of files into communities.

Leiden groups the files that have edges, with each folder as one more vertex that draws its
files together. The other files then follow their folders, and groups that are too small or too
many are merged.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from sourcette.stages.analysis.communities.affinity import WeightedEdges
from sourcette.stages.analysis.communities.merging import merge_small
from sourcette.stages.analysis.folders import common_folder, lineage, sum_below, tally_below
from sourcette.stages.analysis.graphs import Ints, build_graph, seeded

_FOLDER_PULL = 1.5
"""On a file. All of a typical file's own edges weigh about 1."""
_CROWDED = 200
"""Files in one folder. A fuller one, such as a folder of all headers, pulls less on each."""
_PARENT_PULL = 1.1
"""On a folder of one file. It grows with the files below, more slowly than they do."""
_PACKAGE_FOLDERS = ("src", "packages", "crates", "apps", "libs")
_EFFORT = 150_000
"""Small graphs get several runs, up to this many edges in all. The best of several is near
the optimum, which a small edit seldom moves."""


@dataclass(frozen=True)
class Granularity:
    """How finely to split."""

    resolution: float
    most: int
    """Groups."""
    smallest: int
    """Files in a group."""
    adopts: bool
    """Whether a folder with no edges, such as an app's templates, joins the code around it."""


def partition(folders: list[str], edges: WeightedEdges, granularity: Granularity) -> list[Ints]:
    """Return groups of places in `folders`, the folder of each file, largest group first."""
    root = common_folder(folders)
    linked = np.unique(np.concatenate([edges.first, edges.second]))
    labels = np.full(len(folders), -1)
    if len(linked):
        labels[linked] = _leiden(folders, root, linked, edges, granularity.resolution)
    _follow_folders(folders, root, labels, granularity)
    labels = merge_small(folders, labels, edges, granularity.most, granularity.smallest)
    groups = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    return sorted(groups, key=lambda members: (-len(members), members[0]))


def _leiden(
    folders: list[str], root: str, linked: Ints, edges: WeightedEdges, resolution: float
) -> Ints:
    own = [folders[file] for file in linked]
    sizes = sum_below((folder, 1) for folder in own)
    vertex = {folder: len(linked) + number for number, folder in enumerate(sizes)}
    pull = {f: _FOLDER_PULL * min(1, _CROWDED / count) for f, count in Counter(own).items()}
    pulls = [(file, vertex[folder], pull[folder]) for file, folder in enumerate(own)]
    # Having only the root in common, or a folder of packages, is no reason to belong together.
    pulls += [
        (vertex[folder], vertex[lineage(folder)[1]], _PARENT_PULL * size**0.6)
        for folder, size in sizes.items()
        if root in lineage(folder)[2:] and lineage(folder)[1] not in _PACKAGE_FOLDERS
    ]
    pulled, pulling, strengths = zip(*pulls, strict=True)
    graph = build_graph(
        len(linked) + len(sizes),
        np.concatenate([np.searchsorted(linked, edges.first), pulled]),
        np.concatenate([np.searchsorted(linked, edges.second), pulling]),
        directed=False,
    )
    weights = [*edges.weights.tolist(), *strengths]
    with seeded():
        runs = [
            graph.community_leiden("modularity", weights, resolution, n_iterations=3)
            for _ in range(min(max(_EFFORT // len(weights), 1), 10))
        ]
    return np.array(max(runs, key=lambda run: run.quality).membership[: len(linked)])


def _follow_folders(folders: list[str], root: str, labels: Ints, granularity: Granularity) -> None:
    """Give a label to each file that has none."""
    known = [entry for entry in zip(folders, labels.tolist(), strict=True) if entry[1] >= 0]
    below = tally_below(known)
    direct: dict[str, int] = {}
    for (folder, label), _ in Counter(known).most_common():
        direct.setdefault(folder, label)
    sizes = sum_below((folder, 1) for folder in folders)
    founded: dict[str, int] = {}
    first_new = int(labels.max()) + 1

    def label_for(folder: str) -> int:
        # The host is the nearest folder, from here upwards, with labelled files below it.
        chain = lineage(folder)[: lineage(folder).index(root) + 1]
        host = next((above for above in chain if above in below), root)
        if host == folder and folder in direct:
            return direct[folder]
        if host != root and (granularity.adopts or host == folder):
            [(label, count)] = below[host].most_common(1)
            if 2 * count >= below[host].total():
                return label
            if host in direct:
                return direct[host]
        # It founds a group: with its siblings if it is small, in parts if it is most of all.
        for inner in reversed(chain[: chain.index(host)]):
            if sizes[inner] < max(granularity.smallest, 0 if host == root else sizes[host] / 40):
                break
            host = inner
            if 2 * sizes[inner] <= len(folders):
                break
        return founded.setdefault(host, first_new + len(founded))

    loose = np.flatnonzero(labels < 0)
    chosen = {folder: label_for(folder) for folder in dict.fromkeys(folders[f] for f in loose)}
    labels[loose] = [chosen[folders[file]] for file in loose]
