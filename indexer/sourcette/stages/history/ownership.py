"""Estimating whose lines a file is made of, from the numbers of lines added and deleted.

`git blame` would be exact, but takes far longer than all the rest of indexing. So a file's
changes are replayed instead: added lines go to the commit's author, and deleted lines are taken
from those who hold some, in proportion.
"""

from collections.abc import Iterable

from sourcette.stages.history.lineages import RecordedChange

_COSMETIC_IN_BULK = 0.6
"""The share of the lines that a bulk change replaces that stay their writers'. Over a half, so
that a reformat never takes a file from its only author."""
_FEWEST_LINES = 0.5


class Holdings:
    """The lines that each author has in one file."""

    def __init__(self, changes: Iterable[RecordedChange] = ()) -> None:
        self._lines: dict[str | None, float] = {}
        for change in changes:
            self.apply(change)

    def apply(self, change: RecordedChange) -> None:
        lines = self._lines
        added, deleted = float(change.added or 0), float(change.deleted or 0)
        if change.status in "AD":
            lines.clear()
        elif change.is_bulk:
            cosmetic = min(added, deleted) * (1 if change.is_ignored else _COSMETIC_IN_BULK)
            added, deleted = added - cosmetic, deleted - cosmetic
        if deleted:
            total = sum(lines.values())
            kept = 1 - deleted / total if deleted < total else 0
            for author in lines:
                lines[author] *= kept
        if added:
            lines[change.author] = lines.get(change.author, 0) + added

    def of_people(self) -> dict[str, float]:
        return {name: held for name, held in self._lines.items() if name and held >= _FEWEST_LINES}
