"""Finding a project's communities, and writing them with each file's place."""

import numpy as np

from sourcette.stages.analysis.communities.affinity import affinities
from sourcette.stages.analysis.communities.hierarchy import (
    Community,
    describe,
    find_communities,
    inherit,
    labels_of,
    second_level,
    subdivide,
)
from sourcette.stages.analysis.communities.layout import Points, disc_beside, lay_out
from sourcette.stages.analysis.graphs import sum_parallel
from sourcette.stages.analysis.network import Network
from sourcette.store.run import Run

NO_COMMUNITY = 0
"""What `_placements.community` holds for a file that is in none."""


def store_communities(run: Run, code: Network) -> None:
    edges = affinities(code)
    communities = find_communities(code, edges)
    run.progress("analysis", 0, None)
    subdivide(code, communities)
    inherit(run.db, run.project, code, communities)
    describe(run.db, run.project, code, communities)
    run.progress("analysis", 0, None)
    places = lay_out(communities, edges, len(code.files))

    new = [each for each in (*communities, *second_level(communities)) if not each.id]
    for community, id in zip(new, run.new_ids(len(new)), strict=True):
        community.id = id
    run.clear("communities", "_placements", "_community_edges")
    _store_rows(run, communities, parent=None)
    for community in communities:
        _store_rows(run, community.children, parent=community.id)
    _store_edges(run, code, communities)
    _store_edges(run, code, second_level(communities))
    _store_members(run, code, communities, places)


def _store_rows(run: Run, communities: list[Community], parent: int | None) -> None:
    for each in communities:
        identity = (each.id, run.project.name, each.name, parent)
        looks = (len(each.members), each.color, " ".join(each.terms))
        centre = (round(each.centre.real, 2), round(each.centre.imag, 2))
        sql = "INSERT INTO communities VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
        run.db.execute(sql, (*identity, *looks, *centre))


def _store_edges(run: Run, code: Network, level: list[Community]) -> None:
    labels = labels_of(level, len(code.files))
    sources, targets = labels[code.uses.sources], labels[code.uses.targets]
    crossing = (sources != targets) & (sources >= 0) & (targets >= 0)
    edges = sum_parallel(sources[crossing], targets[crossing], np.ones(int(crossing.sum())))
    run.db.executemany(
        "INSERT INTO _community_edges VALUES (?, ?, ?)",
        [(level[a].id, level[b].id, int(count)) for a, b, count in zip(*edges, strict=True)],
    )


def _store_members(run: Run, code: Network, communities: list[Community], places: Points) -> None:
    count, children = len(code.files), second_level(communities)
    ids = [file.id for file in code.files]
    tops = [communities[label] for label in labels_of(communities, count).tolist()]
    parts = [children[n].id if n >= 0 else None for n in labels_of(children, count).tolist()]
    xs, ys = places.real.round(2).tolist(), places.imag.round(2).tolist()
    run.db.executemany(
        "INSERT INTO _placements VALUES (?, ?, ?, ?, ?, ?)",
        zip(ids, [top.id for top in tops], parts, xs, ys, code.degrees.tolist(), strict=True),
    )
    run.db.executemany(
        "UPDATE files SET community = ?1 WHERE id = ?2 AND community IS NOT ?1",
        zip([top.name for top in tops], ids, strict=True),
    )


def place_other_files(run: Run, network: Network, code: Network) -> None:
    """Give the files that are in no community a place too, so that a whole graph can be drawn."""
    db, ids = run.db, run.project.ids
    members = {file.id for file in code.files}
    degrees = zip(network.files, network.degrees.tolist(), strict=True)
    others = {file.id: degree for file, degree in degrees if file.id not in members}
    sql = f"DELETE FROM _placements WHERE file BETWEEN ? AND ? AND +community = {NO_COMMUNITY}"
    db.execute(sql, ids)
    sql = "SELECT coalesce(max(x), 0) FROM _placements WHERE file BETWEEN ? AND ?"
    (right_edge,) = db.execute(sql, ids).fetchone()
    places = disc_beside(right_edge, len(others))
    xs, ys = places.real.round(2).tolist(), places.imag.round(2).tolist()
    db.executemany(
        f"INSERT INTO _placements VALUES (?, {NO_COMMUNITY}, NULL, ?, ?, ?)",
        zip(others, xs, ys, others.values(), strict=True),
    )
    sql = "UPDATE files SET community = NULL WHERE id = ? AND community IS NOT NULL"
    db.executemany(sql, zip(others))
