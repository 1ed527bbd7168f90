"""Places in the plane for communities and files, as complex numbers.

A community is a disc that holds its children's discs or its files. Discs do not overlap and
files are at least 1 apart, so any one level can be drawn as it is stored.
"""

import numpy as np
from numpy.typing import NDArray

from sourcette.stages.analysis.communities.affinity import WeightedEdges
from sourcette.stages.analysis.communities.hierarchy import Community, labels_of
from sourcette.stages.analysis.graphs import Floats, build_graph, seeded, totals

Points = NDArray[np.complex128]

_DIRECTIONS = np.exp(2j * np.pi * np.arange(16) / 16)
_FORCE_BUDGET = 1_000_000
"""Pairs of files times steps, for one community. Larger ones put their hubs in the middle."""


def lay_out(communities: list[Community], edges: WeightedEdges, count: int) -> Points:
    """Return the place of each of `count` files, and set each community's centre."""
    whole = Community(np.arange(count), edges, communities)
    places = _arrange(whole) if count else np.zeros(0, dtype=complex)
    for community in communities:
        for disc in (community, *community.children):
            disc.centre = _middle(places[disc.members])
    return places


def disc_beside(right_edge: float, count: int) -> Points:
    """Return the places of `count` more files, on a disc to the right of all others."""
    if not count:
        return np.zeros(0, dtype=complex)
    none = np.zeros(0, dtype=np.int64)
    places = _on_rings(count, WeightedEdges(none, none, np.zeros(0)))
    return places + (right_edge + 4 - float(places.real.min()))


def _middle(points: Points) -> complex:
    return complex(points.real.min() + points.real.max(), points.imag.min() + points.imag.max()) / 2


def _arrange(community: Community) -> Points:
    """Return the places of a community's members, around 0."""
    size, edges = len(community.members), community.edges
    if not community.children:
        return _on_rings(size, edges)
    inner = [_arrange(child) for child in community.children]
    spots = [np.searchsorted(community.members, child.members) for child in community.children]
    labels = labels_of([Community(members, edges) for members in spots], size)
    count = len(inner)
    links = totals(labels[edges.first] * count + labels[edges.second], edges.weights, count * count)
    links = links.reshape(count, count)
    radii = np.array([np.abs(points).max() for points in inner])
    centres = _pack(radii * 1.05 + 1 + radii.mean() / 8, links + links.T)
    places = np.zeros(size, dtype=complex)
    for members, points, centre in zip(spots, inner, centres, strict=True):
        places[members] = points + centre
    return places - _middle(places)


def _pack(radii: Floats, links: Floats) -> Points:
    """Set each disc against an earlier one, as near as it can be to those it has edges with."""
    centres = np.zeros(len(radii), dtype=complex)
    for disc in range(1, len(radii)):
        placed, gaps = centres[:disc], radii[:disc] + radii[disc]
        spots = (placed[:, None] + gaps[:, None] * _DIRECTIONS).ravel()
        distances = np.abs(spots[:, None] - placed)
        pull = links[disc, :disc] / (links[disc, :disc].sum() or 1)
        cost = distances @ pull + 1.5 * np.abs(spots - np.average(placed, weights=radii[:disc]))
        cost[(distances < gaps - 1e-6).any(axis=1)] = np.inf
        centres[disc] = spots[cost.round(6).argmin()]
    return centres


def _on_rings(size: int, edges: WeightedEdges) -> Points:
    """Snap a force-directed layout to concentric rings, with the files that have no edges last."""
    ends = np.concatenate([edges.first, edges.second])
    linked = np.unique(ends)
    depth, angle = np.full(size, np.inf), np.arange(size, dtype=np.float64)
    steps = min(_FORCE_BUDGET // max(len(linked), 1) ** 2, 100)
    if len(linked) > 3 and steps >= 10:
        first, second = np.searchsorted(linked, edges.first), np.searchsorted(linked, edges.second)
        with seeded():
            layout = build_graph(len(linked), first, second, directed=False).layout(
                "fr", weights=(edges.weights / edges.weights.mean()).tolist(), niter=steps
            )
        points = np.array(layout.coords) @ np.array([1, 1j])
        points -= points.mean()
        depth[linked], angle[linked] = np.abs(points), np.angle(points)
    else:
        depth[linked] = -np.bincount(ends, minlength=size)[linked]
    order = np.argsort(depth, kind="stable")
    places = np.zeros(size, dtype=complex)
    ring, start = 1, 1
    while len(members := order[start : start + 6 * ring]):
        members = members[np.argsort(angle[members], kind="stable")]
        places[members] = -ring * np.exp(2j * np.pi * np.arange(len(members)) / len(members))
        ring, start = ring + 1, start + len(members)
    return places - _middle(places)
