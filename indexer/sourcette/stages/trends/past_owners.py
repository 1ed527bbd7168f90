"""Who knew each file, now and at earlier points, by the rule that makes `owners`."""

from collections import defaultdict
from collections.abc import Iterable

from sourcette.stages.history.knowledge import who_knows
from sourcette.stages.history.ownership import Holdings
from sourcette.stages.history.tables import recorded_changes
from sourcette.store.run import Run

Knowers = dict[str, frozenset[str]]
"""By a file's path at the time."""


def present_knowers(run: Run) -> Knowers:
    lines: dict[str, dict[str, float]] = defaultdict(dict)
    sql = "SELECT path, author, lines FROM owners WHERE project = ?"
    for path, author, held in run.db.execute(sql, (run.project.name,)):
        lines[path][author] = held
    return {path: who_knows(held) for path, held in lines.items()}


def past_knowers(run: Run, clocks: Iterable[int]) -> dict[int, Knowers]:
    """Replay all changes once, and note who knew what as each of these times passes."""
    paths = dict(
        run.db.execute("SELECT id, path FROM _paths WHERE project = ?", [run.project.name])
    )
    holdings: dict[int, Holdings] = defaultdict(Holdings)
    changes = recorded_changes(run, "revision BETWEEN ? AND ?", run.project.ids)
    change, knowers, found = next(changes, None), Knowers(), {}
    for clock in sorted(clocks):
        touched = {}
        while change and change.clock <= clock:
            holdings[change.today].apply(change)
            touched[change.path] = holdings[change.today]
            change = next(changes, None)
        knowers = knowers | {paths[id]: who_knows(held.of_people()) for id, held in touched.items()}
        found[clock] = knowers
    return found
