"""Choosing the commits at which the past is measured, and those worth the cost of a graph."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sourcette.stages.history.git import Repository
from sourcette.stages.history.log import pathspec
from sourcette.stages.history.recording import clocks_of
from sourcette.store.run import Run

MOST_POINTS = 24
"""The present is one of them."""

# The work of a graph is counted in bytes parsed. It may be this many times the present tree's,
# with more for each commit that history had to read, and never less than takes a few seconds.
_PRESENT_TREES = 1.2
_BYTES_PER_COMMIT = 1000
_LEAST_BYTES = 1_000_000
_RESOLVING = 0.3
"""What a file costs that stays the same, as a share of one that is parsed."""


_YEAR = 365 * 86_400


class Point(NamedTuple):
    sha: str
    clock: int


def choose_points(run: Run, repository: Repository, head: str) -> list[Point]:
    """Return commits of the main line before `head`, evenly spread in time, the newest first."""
    within = [pathspec(repository)] if repository.prefix else []
    shas = repository.ask("rev-list", "--first-parent", "--reverse", head, "--", *within).split()
    clocks = clocks_of(run, shas)
    line = [Point(sha, clocks[sha]) for sha in shas if sha in clocks]
    if len(line) <= MOST_POINTS:
        return line[:-1][::-1]
    # A few commits with dates from long before the rest must not stretch the whole.
    start, end = line[len(line) // 500].clock, line[-1].clock
    times = [start + (end - start) * step // (MOST_POINTS - 1) for step in range(MOST_POINTS - 1)]
    if start < (year_ago := end - _YEAR):  # Reports compare the present with that.
        times[min(range(1, len(times)), key=lambda step: abs(times[step] - year_ago))] = year_ago
    places = {bisect_right(line, time, key=lambda point: point.clock) - 1 for time in times}
    return [line[place] for place in sorted(places, reverse=True)]


def nearest_to_a_year_ago(points: Sequence[Point], present: int) -> int:
    return min(range(len(points)), key=lambda place: abs(present - _YEAR - points[place].clock))


def affordable(
    present: Mapping[int, int], past: Sequence[Mapping[int, int]], commits: int, anchor: int
) -> range:
    """Return which of the past trees, given newest first, get a graph: all, or every so many.

    Each tree maps a key, for a path and its content, to the size of each file that is parsed.
    The one at `anchor` is among the chosen, unless not even that alone can be afforded.
    """
    allowed = _PRESENT_TREES * sum(present.values()) + _BYTES_PER_COMMIT * commits
    for stride in range(1, len(past) + 1):
        chosen = range(anchor % stride, len(past), stride)
        trees = [present, *(past[place] for place in chosen)]
        if sum(map(_work, trees, trees[1:])) <= max(allowed, _LEAST_BYTES):
            return chosen
    return range(0)


def _work(before: Mapping[int, int], after: Mapping[int, int]) -> float:
    return sum(size * (_RESOLVING if key in before else 1) for key, size in after.items())
