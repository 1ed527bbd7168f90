"""Analysing a project's graph, and storing the results in one transaction."""

import json
from itertools import product

import numpy as np

from sourcette.stages.analysis.centrality import katz, pagerank
from sourcette.stages.analysis.communities import (
    Community,
    describe,
    find_communities,
    inherit,
    labels_of,
    second_level,
    subdivide,
)
from sourcette.stages.analysis.cycles import find_cycles
from sourcette.stages.analysis.graphs import Floats, sum_parallel
from sourcette.stages.analysis.layout import Points, lay_out
from sourcette.stages.analysis.network import Network, load_network
from sourcette.stages.analysis.reading import reading_order
from sourcette.stages.analysis.ties import file_ties
from sourcette.store.membership import project_rows
from sourcette.store.run import Run

_TABLES = (
    *("communities", "_placements", "_community_edges"),
    *("_definition_scores", "_reading_order", "_cycles"),
)
_STEPS = 8


def analyse(run: Run) -> None:
    steps = iter(range(_STEPS + 1))

    def advance() -> None:
        run.progress("analysis", next(steps), _STEPS)

    advance()
    network = load_network(run.db, run.project)
    count, ties = len(network.files), file_ties(network)
    advance()
    communities = find_communities(network, ties)
    advance()
    subdivide(network, communities)
    advance()
    inherit(run.db, run.project, network, communities)
    describe(run.db, network, communities)
    advance()
    places = lay_out(communities, ties, count)
    advance()
    ranks = pagerank(count, *network.imports[:2])
    with run.transaction():
        conditions = project_rows(run.project)
        for table in _TABLES:
            condition, values = conditions[table]
            run.db.execute(f"DELETE FROM {table} WHERE {condition}", values)
        _store_communities(run, network, communities)
        _store_files(run, network, communities, places, ranks)
        advance()
        _store_definition_scores(run, network)
        advance()
        _store_cycles(run, network)
        run.db.executemany(
            "INSERT INTO _reading_order VALUES (?, ?, ?, ?)",
            [
                (run.project.name, position, network.files[file].id, reason)
                for position, (file, reason) in enumerate(
                    reading_order(network, communities, ranks), 1
                )
            ],
        )
    advance()


def _store_communities(run: Run, network: Network, communities: list[Community]) -> None:
    levels = (communities, second_level(communities))
    new = [community for level in levels for community in level if not community.id]
    for community, id in zip(new, run.new_ids(len(new)), strict=True):
        community.id = id
    parents = {child: parent.id for parent in communities for child in parent.children}
    for level in levels:
        run.db.executemany(
            "INSERT INTO communities VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [
                (
                    *(c.id, run.project.name, c.name, parents.get(c), len(c.members), c.color),
                    *(" ".join(c.terms), round(c.centre.real, 2), round(c.centre.imag, 2)),
                )
                for c in level
            ],
        )
        labels = labels_of(level, len(network.files))
        sources, targets = labels[network.imports.sources], labels[network.imports.targets]
        apart = (sources != targets) & (sources >= 0) & (targets >= 0)
        links = sum_parallel(sources[apart], targets[apart], np.ones(int(apart.sum())))
        run.db.executemany(
            "INSERT INTO _community_edges VALUES (?, ?, ?)",
            [(level[a].id, level[b].id, int(count)) for a, b, count in zip(*links, strict=True)],
        )


def _store_files(
    run: Run, network: Network, communities: list[Community], places: Points, ranks: Floats
) -> None:
    count, children = len(network.files), second_level(communities)
    ids = [file.id for file in network.files]
    tops = [communities[label] for label in labels_of(communities, count).tolist()]
    run.db.executemany(
        "INSERT INTO _placements VALUES (?, ?, ?, ?, ?, ?)",
        zip(
            ids,
            (community.id for community in tops),
            (children[n].id if n >= 0 else None for n in labels_of(children, count).tolist()),
            places.real.round(2).tolist(),
            places.imag.round(2).tolist(),
            network.degrees.tolist(),
            strict=True,
        ),
    )
    run.db.executemany(
        "UPDATE files SET community = ?, katz = ?, pagerank = ? WHERE id = ?",
        zip(
            (community.name for community in tops),
            katz(count, *network.imports[:2]).tolist(),
            ranks.tolist(),
            ids,
            strict=True,
        ),
    )


def _store_definition_scores(run: Run, network: Network) -> None:
    nodes, _, sources, targets = network.references
    scores = katz(len(nodes), sources, targets, own_score=False)
    referred = np.unique(targets)
    run.db.executemany(
        "INSERT INTO _definition_scores VALUES (?, ?)",
        zip(nodes[referred].tolist(), scores[referred].tolist(), strict=True),
    )


def _store_cycles(run: Run, network: Network) -> None:
    imports, paths = network.imports, [file.path for file in network.files]
    found: dict[bytes, list[list[str]]] = {}
    for type_only, deferred in product((0, 1), repeat=2):
        counted = (imports.type_only <= type_only) & (imports.deferred <= deferred)
        if (key := counted.tobytes()) not in found:
            sources, targets, lines = (column[counted] for column in imports[:3])
            found[key] = [
                [
                    json.dumps([paths[file] for file in cycle.members]),
                    json.dumps([paths[file] for file in cycle.example]),
                    json.dumps(
                        [
                            [paths[sources[edge]], paths[targets[edge]], int(lines[edge]) or None]
                            for edge in cycle.breaks
                        ]
                    ),
                ]
                for cycle in find_cycles(len(paths), sources, targets)
            ]
        run.db.executemany(
            "INSERT INTO _cycles VALUES (?, ?, ?, ?, ?, ?, ?)",
            [
                (run.project.name, type_only, deferred, number, *columns)
                for number, columns in enumerate(found[key], 1)
            ],
        )
