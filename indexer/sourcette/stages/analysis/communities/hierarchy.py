"""Communities in two levels, with their names, terms and colours."""

import math
import sqlite3
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from sourcette.drawing.palette import free_colors, free_shades
from sourcette.stages.analysis.communities.affinity import WeightedEdges
from sourcette.stages.analysis.communities.naming import Namer
from sourcette.stages.analysis.communities.partition import Granularity, partition
from sourcette.stages.analysis.communities.terms import distinctive_terms, load_vocabulary
from sourcette.stages.analysis.graphs import Ints
from sourcette.stages.analysis.network import Network
from sourcette.store.projects import Project

MOST_COMMUNITIES = 40
_SMALLEST_TO_SPLIT = 24
_SAME_COMMUNITY = 2 / 3
"""The Jaccard overlap of members at which a community carries an earlier one's name on."""


@dataclass(eq=False)
class Community:
    members: Ints
    """Vertices of the network, in order."""
    edges: WeightedEdges
    """Among its members, numbered by place in `members`."""
    children: list["Community"] = field(default_factory=list)
    id: int = 0
    name: str = ""
    color: str = ""
    terms: list[str] = field(default_factory=list)
    centre: complex = 0j


def find_communities(
    network: Network, edges: WeightedEdges, resolution: float = 1.0
) -> list[Community]:
    """Return the top level, largest first."""
    count = len(network.files)
    if not count:
        return []
    granularity = Granularity(
        resolution * (1 + min(count, 200) / 300),  # A few files fall apart more readily.
        most=math.ceil(MOST_COMMUNITIES * max(resolution, 1)),
        smallest=max(2 if count < 40 else 3, round(math.sqrt(count) / 5 / max(resolution, 1))),
        adopts=True,
    )
    return _split(network, Community(np.arange(count), edges), granularity)


def subdivide(network: Network, communities: list[Community]) -> None:
    """Give children to the communities that are large enough, and fall into parts."""
    for community in communities:
        if (size := len(community.members)) >= _SMALLEST_TO_SPLIT:
            granularity = Granularity(
                1.0, MOST_COMMUNITIES, smallest=max(4, size // 150), adopts=False
            )
            if len(children := _split(network, community, granularity)) > 1:
                community.children = children


def _split(network: Network, whole: Community, granularity: Granularity) -> list[Community]:
    folders = [network.files[file].directory for file in whole.members]
    groups = partition(folders, whole.edges, granularity)
    inner = whole.edges.within(groups, len(folders))
    return [Community(whole.members[g], edges) for g, edges in zip(groups, inner, strict=True)]


def second_level(communities: list[Community]) -> list[Community]:
    return [child for community in communities for child in community.children]


def labels_of(communities: list[Community], count: int) -> Ints:
    """Return each file's place in `communities`, or -1."""
    labels = np.full(count, -1)
    for label, community in enumerate(communities):
        labels[community.members] = label
    return labels


def inherit(
    db: sqlite3.Connection, project: Project, network: Network, communities: list[Community]
) -> None:
    """Give each community that is much the same as a stored one its id, name and colour."""
    sql = "SELECT id, size, name, color FROM communities WHERE project = ?"
    stored = {id: rest for id, *rest in db.execute(sql, (project.name,))}
    for column, level in (("community", communities), ("subcommunity", second_level(communities))):
        sql = f"SELECT file, {column} FROM _placements WHERE file BETWEEN ? AND ?"
        before = dict(db.execute(sql, project.ids))
        for community in level:
            votes = Counter(before.get(network.files[file].id) for file in community.members)
            [(id, shared)] = votes.most_common(1)
            if id is not None and id in stored:
                size, name, color = stored[id]
                if shared >= _SAME_COMMUNITY * (size + len(community.members) - shared):
                    community.id, community.name, community.color = id, name, color
    for community in communities:
        if not community.color:  # Its children's shades belong to another colour.
            for child in community.children:
                child.color = ""


def describe(
    db: sqlite3.Connection, project: Project, network: Network, communities: list[Community]
) -> None:
    """Find each community's terms, and a name and colour for those that have inherited none."""
    vocabulary, namer = load_vocabulary(db, project), Namer(network)
    levels = (communities, second_level(communities))
    for community in (*levels[0], *levels[1]):
        namer.keep(community.name)
    for level in levels:
        groups = [community.members.tolist() for community in level]
        ids = ([network.files[vertex].id for vertex in group] for group in groups)
        found = distinctive_terms(vocabulary, ids)
        for community, members, terms in zip(level, groups, found, strict=True):
            community.terms = terms
            community.name = community.name or namer.name(members, terms)
    colors = free_colors({community.color for community in communities})
    for community in communities:
        community.color = community.color or next(colors)
        shades = free_shades(community.color, {child.color for child in community.children})
        for child in community.children:
            child.color = child.color or next(shades)
