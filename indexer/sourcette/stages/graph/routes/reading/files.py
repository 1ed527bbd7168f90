"""Which files are read for routes, and by what."""

import re
from collections.abc import Sequence
from functools import cache

from sourcette.core.decoding import decode
from sourcette.stages.graph.routes.facts import (
    FILE,
    UNSETTLED,
    Alias,
    Argument,
    Export,
    Fact,
    Mount,
    Parameter,
    Result,
    Route,
    Router,
    Symbol,
    Text,
    pack,
)
from sourcette.stages.graph.routes.file_conventions import (
    FileRouting,
    is_route_module,
    routing_set_by,
)
from sourcette.stages.graph.routes.frameworks import LANGUAGES
from sourcette.stages.graph.routes.reading.annotations import AnnotationReader
from sourcette.stages.graph.routes.reading.dialects import phoenix, rails
from sourcette.stages.graph.routes.reading.lowering import lower
from sourcette.stages.graph.routes.reading.reader import Reader
from sourcette.stages.graph.routes.reading.syntax import Expr

_RAILS = re.compile(r"(^|/)config/routes(/.+)?\.rb$")
_PLAY = re.compile(r"(^|/)conf/([\w.]+\.)?routes$")
_SYMFONY = re.compile(r"(^|/)config/routes(/[^/]+)?\.ya?ml$")
_PHOENIX = re.compile(rb"use\s+((Phoenix|Plug)\.Router|[\w.]+,\s*:router)\b")


def is_route_table(path: str) -> bool:
    """Tell whether a file that is in no language may list routes."""
    return "routes" in path and bool(_PLAY.search(path) or _SYMFONY.search(path))


def read_route_table(path: str, source: bytes) -> str | None:
    from sourcette.stages.graph.routes.reading.dialects import play, symfony

    dialect = play if _PLAY.search(path) else symfony
    return _packed(list(dialect.read(path, decode(source))))


def read_code(path: str, language: str, source: bytes, watched: bool) -> str | None:
    """Return the packed facts of a parsed file, if it has any."""
    if language == "ruby" and _RAILS.search(path):
        return _packed(rails.read(lower(path, language, source, watched)))
    if language == "elixir" and _PHOENIX.search(source):
        return _packed(phoenix.read(lower(path, language, source, watched)))
    if language not in LANGUAGES:
        return None
    if routing := routing_set_by(path):
        return _packed(_base_path(routing, decode(source)))
    mentioned = [each for each in LANGUAGES[language].frameworks if _has(each.mentions, source)]
    is_module = is_route_module(path)
    if not (mentioned or is_module or _has(LANGUAGES[language].shapes, source)):
        return None
    facts = _follow(
        AnnotationReader(language, mentioned), lower(path, language, source, watched)
    ).facts
    return _packed([each for each in facts if is_module or not isinstance(each, Export)])


def _base_path(routing: FileRouting, settings: str) -> list[Fact]:
    """Settings are a program, so only a plain string settles the prefix."""
    value = r""":\s*(?:["']([^"']*)["']\s*[,}\n])?"""
    found = re.search(rf"(?m)^(?!\s*//).*?\b{routing.base}\s*(?:[,}}]|{value})", settings)
    if found is None:
        return []
    prefix = UNSETTLED if found[1] is None else found[1]
    return [] if "://" in prefix else [Router(Symbol(FILE), routing.framework, prefix=[prefix])]


def read_constants(path: str, language: str, source: bytes) -> dict[Symbol, Text]:
    """Return the strings that a file defines, by the places of their names."""
    return _follow(Reader(language, ()), lower(path, language, source)).constants


def _follow(reader: Reader, body: Sequence[Expr]) -> Reader:
    for statement in body:
        reader.value(statement)
    return reader


def _has(patterns: Sequence[str], source: bytes) -> bool:
    return any(_compiled(each).search(source) for each in patterns)


@cache
def _compiled(pattern: str) -> re.Pattern[bytes]:
    return re.compile(pattern.encode())


def _packed(facts: Sequence[Fact]) -> str | None:
    needed = _needed(facts)
    return pack(needed) if needed else None


def _needed(facts: Sequence[Fact]) -> list[Fact]:
    """Leave out the parameters and variables that have nothing to do with any router."""
    touched: set[Symbol] = set()
    for fact in facts:
        match fact:
            case Route(router=symbol) | Router(symbol=symbol) | Argument(symbol=symbol):
                touched.add(symbol)
            case Mount():
                touched |= {fact.child, fact.parent}
    before = None
    while before != len(touched):
        before = len(touched)
        for fact in facts:
            match fact:
                case Alias() if fact.first in touched or fact.second in touched:
                    touched |= {fact.first, fact.second}
                case Result() if fact.symbol in touched or fact.otherwise in touched:
                    touched |= {fact.symbol, fact.otherwise}
                case Parameter() if fact.symbol in touched:
                    touched |= {fact.function, Symbol(FILE)}  # The file may export the function.
    return [
        fact
        for fact in facts
        if not isinstance(fact, Alias | Result | Parameter)
        or (fact.first if isinstance(fact, Alias) else fact.symbol) in touched
    ]
