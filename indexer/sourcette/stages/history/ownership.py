"""Estimating whose lines a file is made of, from the numbers of lines added and deleted.

`git blame` would be exact, but takes far longer than all the rest of indexing. So a file's
changes are replayed instead: added lines go to the commit's author, and deleted lines are taken
from those who hold some, in proportion.
"""

from collections.abc import Iterable

from sourcette.stages.history.lineages import RecordedChange

_OWN_LINES_WEIGHT = 3.0
"""People delete lines of their own this much more readily than others'."""
_FEWEST_LINES = 0.5


def held_lines(changes: Iterable[RecordedChange]) -> dict[str, float]:
    """Return the lines that each person holds after these changes, given oldest first."""
    held: dict[str | None, float] = {}
    for change in changes:
        added, deleted = change.added or 0, change.deleted or 0
        if change.status in "AD":
            held.clear()
        elif change.is_bulk:  # A line that was only reformatted stays its writer's.
            replaced = min(added, deleted)
            added, deleted = added - replaced, deleted - replaced
        if deleted:
            _take(held, deleted, change.author)
        if added:
            held[change.author] = held.get(change.author, 0) + added
    return {author: lines for author, lines in held.items() if author and lines >= _FEWEST_LINES}


def _take(held: dict[str | None, float], deleted: int, deleter: str | None) -> None:
    total = sum(held.values())
    if deleted >= total:
        held.clear()
        return
    own = held.get(deleter, 0)
    others = total - own
    weighted = own * _OWN_LINES_WEIGHT
    from_own = min(own, deleted * weighted / (weighted + others))
    kept = max(0.0, 1 - (deleted - from_own) / others) if others > 0 else 0.0
    for author in held:
        held[author] *= kept
    if own:
        held[deleter] = own - from_own
