"""Storing how central each file and each definition is."""

import numpy as np

from sourcette.stages.analysis.centrality import katz, pagerank
from sourcette.stages.analysis.graphs import Floats
from sourcette.stages.analysis.network import Network, integer_columns, places_in
from sourcette.store.run import Run

_SIGNIFICANT_BITS = 12


def store_file_scores(run: Run, network: Network) -> None:
    """Fill `files.katz` and `files.pagerank`, from which file uses which."""
    graph = len(network.files), network.uses.sources, network.uses.targets
    ids = [file.id for file in network.files]
    run.db.executemany(
        "UPDATE files SET katz = ?, pagerank = ? WHERE id = ?",
        zip(katz(*graph).tolist(), pagerank(*graph).tolist(), ids, strict=True),
    )


def store_definition_scores(run: Run) -> None:
    """Score definitions by calls and inheritance, and write the scores that have changed."""
    callers, callees = integer_columns(
        run.db,
        ["source", "target"],
        "_edges WHERE source BETWEEN ? AND ? AND source <> target"
        " AND +kind IN ('calls', 'inherits')",
        run.project,
    )
    nodes, ends = np.unique(np.concatenate([callers, callees]), return_inverse=True)
    sources, targets = ends.reshape(2, -1)
    scores = _rounded(katz(len(nodes), sources, targets, own_score=False))
    called = np.bincount(targets, minlength=len(nodes)) > 0
    nodes, scores = nodes[called], scores[called]

    sql = "SELECT node, katz FROM _definition_scores WHERE node BETWEEN ? AND ?"
    stored = np.fromiter(run.db.execute(sql, run.project.ids), [("node", "i8"), ("katz", "f8")])
    places = places_in(nodes, stored["node"])
    gone = places < 0
    stored_scores = np.full(len(nodes), np.nan)
    stored_scores[places[~gone]] = stored["katz"][~gone]
    changed = scores != stored_scores
    run.db.executemany(
        "DELETE FROM _definition_scores WHERE node = ?", zip(stored["node"][gone].tolist())
    )
    run.db.executemany(
        "REPLACE INTO _definition_scores VALUES (?, ?)",
        zip(nodes[changed].tolist(), scores[changed].tolist(), strict=True),
    )


def _rounded(scores: Floats) -> Floats:
    """Keep three or four digits of each score.

    One new call then changes few rows. It also hides the last digits, which depend on the order
    of the sums, and so on ids.
    """
    fractions, exponents = np.frexp(scores.astype(np.float32))
    scale = 2**_SIGNIFICANT_BITS
    rounded: Floats = np.round(fractions * scale).astype(np.float64) / scale
    return np.ldexp(rounded, exponents)
