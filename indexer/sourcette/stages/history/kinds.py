"""Telling fixes and bulk changes from other commits."""

import re
from collections.abc import Sequence

from sourcette.stages.history.log import Change

_CONVENTIONAL_TYPE = re.compile(r"([a-z]+)(?:\([^)]*\))?!?:", re.IGNORECASE)
_TYPES_THAT_MEND_NOTHING = {
    *("build", "chore", "ci", "doc", "docs", "feat", "refactor", "revert", "style", "test"),
    "tests",
}
_GITMOJI_OF_FIXES = ("🐛", "🚑", "🩹")
_GITMOJI_THAT_MEND_NOTHING = ("🎨", "📝", "✅", "👷", "💚", "🚨", "✏", "♻", "⬆", "🔧", "✨")
"""Style, docs, tests, CI, warnings, typos, refactoring, upgrades, configuration and features."""
_MENDS = re.compile(
    r"\b(?:(?:bug|hot)?fix(?:e[sd]|ing)?|bugs?|crash(?:e[sd]|ing)?|regressions?|defects?)\b",
    re.IGNORECASE,
)
_COSMETIC = re.compile(
    r"\b(?:typos?|spelling|grammar|lint\w*|formatting|whitespace|indentation|readme|changelog"
    r"|deps|warnings?|javadoc|comments?\s*$)",
    re.IGNORECASE,
)
_MECHANICAL = re.compile(
    r"\b(?:re-?format\w*|format(?:s|ted|ting|ter)?|prettier|black|gofu?mp?t|rustfmt|fmt|spotless"
    r"|ktlint|rubocop|(?:es)?lint\w*|whitespace|(?:re-?)?indent\w*|line[- ]endings?|code ?style"
    r"|copyright|licen[cs]e headers?)\b",
    re.IGNORECASE,
)

_FEWEST_IN_BULK = 10
_MANY_FILES = 30
_ALWAYS_BULK = 200
_MOST = 0.8


def is_fix(subject: str) -> bool:
    """Tell from its subject whether a commit mends behaviour, and not a typo or a warning."""
    typed = _CONVENTIONAL_TYPE.match(subject)
    if typed and typed[1].lower() in _TYPES_THAT_MEND_NOTHING:
        return False
    if subject.startswith(_GITMOJI_THAT_MEND_NOTHING):
        return False
    says_so = subject.startswith(_GITMOJI_OF_FIXES) or bool(_MENDS.search(subject))
    return says_so and not _COSMETIC.search(subject)


def looks_bulk(subject: str, changes: Sequence[Change]) -> bool:
    """Tell a reformat, a move or a sweep, which touches many files and teaches little of any."""
    count = len(changes)
    if count < _FEWEST_IN_BULK:
        return False
    if count >= _ALWAYS_BULK or _MECHANICAL.search(subject):
        return True
    if sum(change.status == "R" for change in changes) >= _MOST * count:
        return True
    return count > _MANY_FILES and sum(map(_only_replaces_lines, changes)) >= _MOST * count


def _only_replaces_lines(change: Change) -> bool:
    if change.added is None or change.deleted is None or change.status in "AD":
        return False
    return abs(change.added - change.deleted) <= max(1, change.added // 5)
