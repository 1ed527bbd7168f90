"""`Change`: one line of a digest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sourcette.core.strings.units import counted

WORSE, NEWS, BETTER, REVIEW = "worse", "news", "better", "review"

KINDS = {
    "violation": WORSE,
    "cycle": WORSE,
    "tests removed": WORSE,
    "complexity": WORSE,
    "owner left": WORSE,
    "hotspot": WORSE,
    "dependency added": NEWS,
    "dependency removed": NEWS,
    "violation mended": BETTER,
    "cycle broken": BETTER,
    "simplified": BETTER,
    "tests added": BETTER,
    "test to run": REVIEW,
    "reviewer": REVIEW,
}
"""Each kind of change with its section, those that matter most first."""

_MOST_LISTED = 3


class Name(str):
    """A path or a name from the project, which a message sets as code."""


@dataclass(frozen=True)
class Change:
    kind: str
    words: Sequence[str]
    """The pieces of one sentence."""
    path: str | None = None
    """A file that exists today, to link to."""
    line: int | None = None
    weight: float = 0
    """Orders the changes of one kind, the heaviest first."""

    def sentence(self, name: Callable[[str], str] = str, prose: Callable[[str], str] = str) -> str:
        return "".join(name(each) if isinstance(each, Name) else prose(each) for each in self.words)


def some(names: Sequence[str]) -> list[str]:
    """Return pieces that read "a, b, c and 4 others"."""
    shown: list[str] = [Name(name) for name in names[:_MOST_LISTED]]
    if len(names) > _MOST_LISTED:
        shown.append(counted(len(names) - _MOST_LISTED, "other"))
    words = shown[:1]
    for position, each in enumerate(shown[1:], 2):
        words += [" and " if position == len(shown) else ", ", each]
    return words
