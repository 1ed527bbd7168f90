"""Bringing the analysis up to date, with work in proportion to what has changed.

Each result is worked out again only when something that it depends on has moved:

| Result | Depends on |
| --- | --- |
| Communities, layout | Which files are grouped, and which of those uses which |
| Scores of files, cycles | Which files there are, and which uses which |
| Scores of definitions, terms | Also the definitions, and which calls which |
| Reading order, sketches | Also routes, manifests and the content of files |

So an edit that changes no dependence between files, as most do not, never runs Leiden. Line
numbers and counts of references are not stored here at all: queries look them up.

The slow libraries are imported where they are needed, as the cheapest path needs none.
"""

from sourcette.stages.analysis.declared_starts import manifests_state, named_by_manifests, with_main
from sourcette.stages.analysis.reading_order import store_reading_order
from sourcette.stages.analysis.sketches import update_sketches
from sourcette.store.run import Run

_TABLES = (
    "communities", "_placements", "_community_edges", "_file_words", "_definition_scores",
    "_reading_candidates", "_reading_order", "_cycle_groups", "_sketches",
)  # fmt: skip
_INPUTS = "analysis.inputs"
_FILE_GRAPH = "analysis.file_graph"
_GROUPED_GRAPH = "analysis.grouped_graph"
"""The keys under which the stage remembers the states that it last analysed."""


def update(run: Run) -> None:
    # The first also rises when a file changes its role.
    file_graph = f"{run.recall('paths_revision', 0)} {run.recall('uses_revision', 0)}"
    with run.transaction():
        if _has_moved(
            run, _INPUTS, f"{file_graph} {run.recall('edges_revision', 0)} {manifests_state(run)}"
        ):
            _analyse_graph(run, file_graph)
        store_reading_order(run)
    update_sketches(run)


def reset(run: Run) -> None:
    run.clear(*_TABLES)
    sql = "UPDATE files SET community = NULL, katz = NULL, pagerank = NULL WHERE id BETWEEN ? AND ?"
    run.db.execute(sql, run.project.ids)


def _has_moved(run: Run, key: str, state: str | bytes) -> bool:
    """Tell whether `state` differs from the one remembered, and remember it."""
    moved = bool(run.recall(key) != state)
    run.remember(key, state)
    return moved


def _analyse_graph(run: Run, file_graph: str) -> None:
    from sourcette.stages.analysis.communities.terms import store_terms, update_file_words
    from sourcette.stages.analysis.scores import store_definition_scores

    run.progress("analysis", 0, None)
    words_changed = update_file_words(run)
    regrouped = False
    starts = with_main(run) | named_by_manifests(run)
    if _has_moved(run, _FILE_GRAPH, f"{file_graph} {sorted(starts.items())}"):
        regrouped = _analyse_files(run, starts)
    if words_changed and not regrouped:
        store_terms(run)
    run.progress("analysis", 0, None)
    store_definition_scores(run)


def _analyse_files(run: Run, starts: dict[int, str]) -> bool:
    """Analyse the uses between files. Return whether the communities were found again."""
    from sourcette.stages.analysis.communities.storing import place_other_files, store_communities
    from sourcette.stages.analysis.cycles import store_cycles
    from sourcette.stages.analysis.network import load_network
    from sourcette.stages.analysis.reading_candidates import store_reading_candidates
    from sourcette.stages.analysis.scores import store_file_scores

    network = load_network(run.db, run.project)
    grouped = network.structural_code()
    regroup = _has_moved(run, _GROUPED_GRAPH, grouped.digest())
    if regroup:
        store_communities(run, grouped)
    place_other_files(run, network, grouped)
    store_reading_candidates(run, network, starts)
    run.progress("analysis", 0, None)
    store_file_scores(run, network)
    store_cycles(run, network)
    return regroup
