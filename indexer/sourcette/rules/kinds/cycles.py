"""The rule `no_cycles`.

Every use that is part of a cycle is a violation, and a baseline records them all. Which of them
would best be cut changes with every edit, so a baseline of those alone would never stay put.
The user is shown only enough of the new ones that, without them, no new loop is left.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from sourcette.rules.kinds.base import Rule, Violation
from sourcette.rules.version import Use, Version

_LONGEST_SHOWN_LOOP = 6


class UseGraph:
    """Files and their uses, as igraph has them."""

    def __init__(self, paths: Sequence[str], uses: Sequence[Use]) -> None:
        from sourcette.stages.analysis.graphs import igraph

        self._paths = paths
        self._vertex = {path: number for number, path in enumerate(paths)}
        edges = [(self._vertex[use.source], self._vertex[use.target]) for use in uses]
        self._graph = igraph.Graph(len(paths), edges, directed=True)

    def cycles(self) -> list[list[str]]:
        """Return the groups of files that all depend on one another."""
        groups = self._graph.connected_components("strong")
        return [[self._paths[vertex] for vertex in group] for group in groups if len(group) > 1]

    def would_close_a_loop(self, use: Use) -> bool:
        [[distance]] = self._graph.distances(self._vertex[use.target], self._vertex[use.source])
        return bool(distance != float("inf"))

    def add(self, use: Use) -> None:
        self._graph.add_edge(self._vertex[use.source], self._vertex[use.target])

    def loop(self, use: Use) -> list[str]:
        """Return a shortest loop that starts with `use`, and ends where it starts."""
        back = self._graph.get_shortest_path(self._vertex[use.target], self._vertex[use.source])
        return [use.source, *(self._paths[vertex] for vertex in back)]


def uses_in_cycles(version: Version, uses: Sequence[Use]) -> list[Use]:
    cycles = UseGraph(list(version.files), uses).cycles()
    cycle_of = {path: number for number, paths in enumerate(cycles) for path in paths}
    return [use for use in uses if cycle_of.get(use.source, -1) == cycle_of.get(use.target, -2)]


def uses_to_cut(in_cycles: Sequence[Use], new: Sequence[Use], before: Version | None) -> list[Use]:
    """Return some of the `new` uses, without which none of the others closes a loop."""
    paths = sorted({use.source for use in in_cycles})
    if before is None and len(new) == len(in_cycles):
        return _lightest_cut(paths, new)
    existed = {(use.source, use.target) for use in before.uses} if before else set()
    accepted = sorted(set(in_cycles) - set(new), key=lambda use: (use.source, use.target))
    graph, cut = UseGraph(paths, accepted), []
    # What comes last takes the blame: a use that was just added, or one with few references.
    for use in sorted(new, key=lambda use: ((use.source, use.target) not in existed, -use.refs)):
        if graph.would_close_a_loop(use):
            cut.append(use)
        else:
            graph.add(use)
    return cut


def _lightest_cut(paths: Sequence[str], uses: Sequence[Use]) -> list[Use]:
    import numpy as np

    from sourcette.stages.analysis.feedback_arcs import feedback_arcs

    vertex = {path: number for number, path in enumerate(paths)}
    sources = np.array([vertex[use.source] for use in uses])
    targets = np.array([vertex[use.target] for use in uses])
    weights = [max(use.refs, 1) for use in uses]
    return [uses[arc] for arc in feedback_arcs(len(paths), sources, targets, weights)]


def describe_loop(loop: Sequence[str]) -> str:
    if len(loop) > _LONGEST_SHOWN_LOOP + 1:
        hidden = len(loop) - _LONGEST_SHOWN_LOOP
        loop = [*loop[: _LONGEST_SHOWN_LOOP - 2], f"({hidden} more)", *loop[-2:]]
    return " -> ".join(loop)


class NoCycles(Rule):
    def _read(self, value: Any) -> None:
        self._files = ("**",) if value is True else self._globs("no_cycles", value)

    def validate(self, version: Version) -> list[str]:
        self._must_match(version, "no_cycles", self._files)
        return super().validate(version)

    def _in_cycles(self, version: Version) -> list[Use]:
        scope = self.scope(version)
        uses = self._uses(version)
        return uses_in_cycles(version, [u for u in uses if u.source in scope and u.target in scope])

    def violations(self, version: Version) -> Iterator[Violation]:
        for use in self._in_cycles(version):
            yield self._violation(version, use, "")

    def explain(
        self, version: Version, new: list[Violation], before: Version | None
    ) -> list[Violation]:
        if not new:
            return []
        in_cycles = self._in_cycles(version)
        violations = {(violation.path, violation.subject): violation for violation in new}
        new_uses = [use for use in in_cycles if (use.source, use.target) in violations]
        graph, explained = UseGraph(list(version.files), in_cycles), []
        for use in uses_to_cut(in_cycles, new_uses, before):
            line, words = self._describe(version, use)
            message = f"{words}, which closes the loop {describe_loop(graph.loop(use))}"
            violation = violations[use.source, use.target]
            explained.append(replace(violation, line=line, message=message))
        return explained
