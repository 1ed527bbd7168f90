"""Rules on what is inside a file: `max_complexity` and `pattern`."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from sourcette.core.errors import PatternError
from sourcette.core.settings import FILE_NAME
from sourcette.rules.baseline import BASELINE_FILE
from sourcette.rules.kinds.base import Rule, Violation
from sourcette.rules.version import Earlier, Version

_LONGEST_QUOTE = 120
_NOT_SHOWN = "(a line of a secret file)"
"""In place of a quote, since messages end up in logs and the baseline is committed."""


class MaxComplexity(Rule):
    OPTIONS = ("files",)

    def _read(self, value: Any) -> None:
        if isinstance(value, bool) or not isinstance(value, int) or value < 1:
            raise self.error("max_complexity must be a whole number from 1 up, such as 25")
        self._limit = value

    def validate(self, version: Version) -> list[str]:
        scope = self.scope(version)
        unmeasured = {f.path for f in version.functions if f.complexity is None and f.path in scope}
        if unmeasured:
            raise self.error(
                f"the functions of {min(unmeasured)} have no complexity in this index; "
                "run `sourcette index`, or leave the file out with `except`"
            )
        return super().validate(version)

    def violations(self, version: Version) -> Iterator[Violation]:
        scope, project = self.scope(version), version.project.name
        for path, name, line, _, complexity in version.functions:
            if complexity and complexity > self._limit and path in scope:
                message = f"{name} has a complexity of {complexity}, above {self._limit}"
                yield Violation(self.name, project, path, line, message, name, complexity)


class Pattern(Rule):
    STAGES = ("files",)
    OPTIONS = ("files",)

    def _read(self, value: Any) -> None:
        if not isinstance(value, str) or not value:
            raise self.error(r"pattern must be a regular expression in quotes, such as 'old_api\('")
        self._pattern = value

    def scope(self, version: Version) -> set[str]:
        # These two hold the pattern itself, and the lines that matched it.
        return super().scope(version) - {FILE_NAME, BASELINE_FILE}

    def violations(self, version: Version) -> Iterator[Violation]:
        from sourcette.queries.searches.grep import each_match, starting_cursor

        scope, project = self.scope(version), version.project.name
        try:
            options = {"project": project, "hidden": True}
            cursor = starting_cursor(self._pattern, options, None, 10_000, 0)
            matches = [match for match in each_match(version.index, cursor) if match.path in scope]
        except PatternError as error:
            raise self.error(str(error)) from None
        for match in matches:
            quote = _quote(match.text, match.spans[0][0] if match.spans else 0)
            shown = _NOT_SHOWN if match.path in version.secrets else quote
            message = f"has: {shown}"
            yield Violation(self.name, project, match.path, match.line, message, shown, quote=quote)

    def earlier_violations(self, earlier: Earlier, today: list[Violation]) -> Iterator[Violation]:
        # A line that matches today matched then too, so it only has to be looked for.
        distinct = {(each.path, each.quote): each for each in today}
        scope_then = self.scope(earlier.version)
        moved_in = {new for old, new in earlier.renames.items() if old not in scope_then}
        for path, same_file in groupby(sorted(distinct), key=lambda key: key[0]):
            if path in moved_in:
                continue
            lines = [" ".join(line.split()) for line in earlier.text_of(path).split("\n")]
            for _, quote in same_file:
                for line in lines:
                    if quote == line or (len(line) > _LONGEST_QUOTE and quote in line):
                        yield distinct[path, quote]


def _quote(line: str, start: int) -> str:
    """Return a line without its indentation, or of a long one the part from the match on."""
    words = " ".join(line.split())
    return (
        words if len(words) <= _LONGEST_QUOTE else " ".join(line[start:].split())[:_LONGEST_QUOTE]
    )
