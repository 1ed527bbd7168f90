"""One package that a manifest asks for, in the same terms for every ecosystem."""

import re
from collections.abc import Iterable
from typing import Any, Final, NamedTuple

RUNTIME: Final = "runtime"
DEVELOPMENT: Final = "development"
"""For tests, documents or tools: those who use the project do not install it."""
OPTIONAL: Final = "optional"
PEER: Final = "peer"
"""Whoever uses the project provides it: npm's peers, Maven's `provided`, Gradle's `compileOnly`."""
BUILD: Final = "build"
"""The build system fetches it for itself, as with Python's `build-system.requires`."""
INDIRECT: Final = "indirect"
"""Listed only because another package needs it."""
CATALOG: Final = "catalog"
"""In a list that the project's manifests choose from."""
DIRECT: Final = (RUNTIME, PEER, OPTIONAL, DEVELOPMENT)
"""The scopes in which the project asks for a package for its own use, the widest first."""

_FOR_DEVELOPMENT = re.compile(
    r"(?:^|[^a-z])(?:dev|devel|develop|development|tests?|testing|docs?|documentation|lint"
    r"|linting|linters?|typing|types|mypy|style|format|qa|ci|build|release|cov|coverage|bench"
    r"|benchmarks?|local|mkdocs|sphinx|rtd|tools?)(?:$|[^a-z])"
)
_NAME_CHARACTER = r"[\w@/-]"
_LONGEST_NAME = 300


class Requirement(NamedTuple):
    name: str
    version: str = ""
    """As written, such as `^1.2` or `>=2,<3`. Empty if any will do, or another file sets it."""
    scope: str = RUNTIME
    line: int | None = None
    loaded: str = ""
    """How it is put to use without an import, if the manifest says."""


def declaring(publishes: Iterable[str], requirements: Iterable[Requirement]) -> dict[str, Any]:
    """Return the common keys of a manifest. Of two mentions of a name, the wider scope counts."""
    order = (*DIRECT, BUILD, INDIRECT, CATALOG)
    chosen: dict[str, Requirement] = {}
    for each in requirements:
        if not (0 < len(each.name) <= _LONGEST_NAME and each.name.isprintable()):
            continue
        earlier = chosen.get(each.name)
        if earlier is None or order.index(each.scope) < order.index(earlier.scope):
            version = " ".join(each.version.split())
            chosen[each.name] = each._replace(version=version if version.isprintable() else "")
    return {
        "publishes": [name for name in publishes if name],
        "declares": [name for name, each in chosen.items() if each.scope in DIRECT],
        "requirements": list(chosen.values()),
    }


def is_for_development(group: str) -> bool:
    """Tell by its name whether a group of packages, or a file of them, is for development."""
    return bool(_FOR_DEVELOPMENT.search(group.lower()))


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def line_of(text: str, name: str, *headings: str) -> int | None:
    """Return the line where `name` first stands as a whole word, after each of `headings`.

    The parsers of JSON, TOML, YAML and XML do not tell where they found a value.
    """
    start = 0
    for heading in headings:
        start = max(start, _find_word(text, heading, start))
    found = _find_word(text, name, start)
    found = found if found >= 0 else _find_word(text, name, 0)
    return line_at(text, found) if found >= 0 else None


def _find_word(text: str, word: str, start: int) -> int:
    while word and (found := text.find(word, start)) >= 0:
        start = found + len(word)
        around = text[max(found - 1, 0) : found] + text[start : start + 1]
        before = text[max(text.rfind("\n", 0, found) + 1, found - 200) : found]
        if not re.search(_NAME_CHARACTER, around) and not before.lstrip().startswith(("#", "//")):
            return found
    return -1


def words_in(value: Any) -> list[str]:
    """Return what could be the name of a package or a program, in the keys and texts of `value`."""
    words, waiting = set[str](), [value]
    while waiting:
        each = waiting.pop()
        if isinstance(each, str):
            words.update(re.findall(r"[@\w][\w./@-]*", each, re.ASCII))
        elif isinstance(each, dict):
            waiting += [*each, *each.values()]
        elif isinstance(each, list):
            waiting += each
    return sorted(words)
