"""`#if`, as the conditions of `resolving/builds.py`. The ordinary build is for iOS."""

import re

from sourcette.stages.graph.resolving.builds import all_of

_DIRECTIVE = re.compile(r"#(if|elseif|else|endif)\b(.*?)(?://.*)?")
_TEST = re.compile(r"(\w+)\s*\(([^()]*)\)")


class Conditions:
    def __init__(self) -> None:
        self._open: list[list[str]] = []
        """For each `#if` around the present place, the tests of its branches so far."""

    def read(self, directive: str) -> None:
        if not (found := _DIRECTIVE.fullmatch(" ".join(directive.split()))):
            return
        word, test = found[1], _TEST.sub(_tag, found[2]).strip()
        if word == "if":
            self._open.append([test])
        elif self._open and word == "endif":
            self._open.pop()
        elif self._open:
            self._open[-1].append(test)

    def present(self) -> str:
        """Return the condition of the code that comes next.

        >>> conditions = Conditions()
        >>> conditions.read("#if os(macOS)"), conditions.read("#elseif DEBUG")
        (None, None)
        >>> conditions.present()
        '(!(os=macOS)) && (DEBUG)'
        """
        tests = []
        for *earlier, own in self._open:
            tests += [*(f"!({each})" for each in earlier), own]
        return all_of(tests)


def _tag(test: re.Match[str]) -> str:
    """The compiler is taken to be new, and a module to be there."""
    name, argument = test[1], "".join(test[2].split())
    is_usual = argument.startswith(">") or argument == "iOS" or name == "canImport"
    return f"{'+' if is_usual else ''}{name}={argument}"
