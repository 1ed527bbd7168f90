"""Following a change backwards through the code, along the `steps` from definition to definition.

A node is *affected* if it changes, or a step leads to it from one that is affected. A use as a type
passes on a change of shape, but not one of behaviour. Each step weakens the score by its weight,
and a node keeps the best score that reaches it.

The first pass finds what is affected, the second its scores, and the third sums those up by file.
None depends on the order of the nodes, whose ids differ from one index to another.
"""

import heapq
import math
from collections import defaultdict
from sqlite3 import Connection
from typing import NamedTuple

from sourcette.queries.impact.change import Change
from sourcette.queries.impact.steps import Step, Steps

_PASS_ON_SHAPE = ("type", "inherit", "field")


class Reached(NamedTuple):
    """A file that the change can reach."""

    project: str
    path: str
    score: float
    distance: int
    """The fewest steps from one file to another."""
    via: str | None
    """The affected file on which it depends most."""
    reason: str
    is_direct: bool = False
    """It certainly uses something that changes."""


class Spread:
    def __init__(self, db: Connection, change: Change, depth: int | None) -> None:
        self._change, self._steps = change, Steps(db, change)
        self._depth = math.inf if depth is None else depth
        self._origins = [*change.nodes, *self._steps.add_deleted()]
        self._distances = dict.fromkeys(self._origins, 0)
        self._reshaped = set(self._origins)
        """The nodes whose shape may change, and not only their behaviour."""
        self._running = set(self._origins)
        """All that are affected, but for files of which only the loading is."""
        self._taken: dict[int, list[Step]] = {}
        """Those of each affected node's steps that pass its effect on."""
        self.notices: list[str] = []

    def run(self) -> dict[int, Reached]:
        """Return the files that are reached, by id, the changed ones included."""
        news = set(self._origins)
        while news:
            self._steps.load(news)
            news = self._advance(news)
        if self._steps.is_exhausted:
            self.notices.append("the change reaches so far that the rest was followed file by file")
        reached = self._by_file(self._scores())
        for id, what in self._change.files.items():
            project, path, _ = self._steps.file(id)
            reached[id] = Reached(project, path, 1.0, 0, None, what)
        return reached

    def _advance(self, nodes: set[int]) -> set[int]:
        """Take the steps from `nodes` all at once. Return the nodes of which there is news."""
        nearer: dict[int, int] = {}
        reshaped, running = set(), set()
        for node in nodes:
            own_file, distance = self._steps.file_of[node], self._distances[node]
            self._taken[node] = self._open_steps(node)
            for step in self._taken[node]:
                if step.kind == "import":  # The file is reached, but none of its code is yet.
                    continue
                further = distance + (step.file != own_file)
                if further < self._distances.get(step.node, math.inf):
                    nearer[step.node] = min(further, nearer.get(step.node, further))
                if step.kind != "load":
                    running.add(step.node)
                if step.kind in _PASS_ON_SHAPE and node in self._reshaped:
                    reshaped.add(step.node)
        news = {*nearer, *(reshaped - self._reshaped), *(running - self._running)}
        self._distances |= nearer
        self._reshaped |= reshaped
        self._running |= running
        return news

    def _open_steps(self, node: int) -> list[Step]:
        steps, file = self._steps.leaving[node], self._steps.file
        if node not in self._reshaped:
            steps = [step for step in steps if step.kind != "type" or file(step.file).is_test]
        if node not in self._running:
            steps = [step for step in steps if step.kind != "member"]
        if self._distances[node] >= self._depth:
            steps = [step for step in steps if step.file == self._steps.file_of[node]]
        return steps

    def _scores(self) -> dict[int, float]:
        """Return each affected node's best product of weights, by Dijkstra's algorithm."""
        scores = dict.fromkeys(self._origins, 1.0)
        queue = sorted((-1.0, node) for node in self._origins)
        while queue:
            negated, node = heapq.heappop(queue)
            if -negated < scores[node]:
                continue
            own_file = self._steps.file_of[node]
            for step in self._taken[node]:
                # A step within a file weakens less.
                score = -negated * (step.weight if step.file != own_file else step.weight**0.5)
                if score > scores.get(step.node, -1) and step.kind != "import":
                    scores[step.node] = score
                    heapq.heappush(queue, (-score, step.node))
        return scores

    def _by_file(self, scores: dict[int, float]) -> dict[int, Reached]:
        """Give each file that a step leads into its shortest distance and its strongest reason."""
        arrivals: dict[int, list[tuple[float, int, Step]]] = defaultdict(list)
        for node, steps in self._taken.items():
            own_file, score = self._steps.file_of[node], scores[node]
            for step in steps:
                if step.file != own_file:
                    arrivals[step.file].append((score * step.weight, node, step))
        reached = {}
        for id, found in arrivals.items():
            project, path, _ = self._steps.file(id)
            best = max(score for score, _, _ in found)
            via, reason = min(
                (self._via(node, project), self._steps.reason(node, step))
                for score, node, step in found
                if score == best
            )
            distance = 1 + min(self._distances[node] for _, node, _ in found)
            is_direct = any(scores[node] == 1 and step.is_sure for _, node, step in found)
            reached[id] = Reached(project, path, best, distance, via, reason, is_direct)
        return reached

    def _via(self, node: int, seen_from: str) -> str:
        project, path, _ = self._steps.file(self._steps.file_of[node])
        return path if project == seen_from else f"{project}:{path}"
