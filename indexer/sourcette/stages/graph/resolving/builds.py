"""Choosing among definitions of one name of which each build compiles only one.

A *condition* says which builds have a piece of code, in Go's notation: `linux && !(arm || cgo)`.
A *build* is the set of tags that are true in it. Code is read as part of the most ordinary build
that has it: Linux on amd64, with as few tags changed as can be. A tag that starts with `+` is
true in that build, and any other is false.
"""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations, product

from sourcette.stages.graph.resolving.values import Value

_UNIX_LIST = """linux darwin freebsd netbsd openbsd dragonfly solaris illumos aix android ios
hurd"""
_PROCESSOR_LIST = """amd64 arm64 386 arm loong64 mips mipsle mips64 mips64le ppc64 ppc64le riscv64
s390x wasm"""
_UNIXES = _UNIX_LIST.split()
SYSTEMS = [_UNIXES[0], "windows", *_UNIXES[1:], "plan9", "js", "wasip1", "zos"]
PROCESSORS = _PROCESSOR_LIST.split()

_PLATFORM_TAGS = frozenset(("unix", *SYSTEMS, *PROCESSORS))
_TAG = re.compile(r"[^\s()!&|]+")
_MAX_CHANGES = 3
_MAX_OPTIONS = 8

Build = frozenset[str]


def all_of(conditions: Iterable[str]) -> str:
    """Join conditions. The empty one always holds."""
    return " && ".join(f"({each})" for each in conditions if each)


def ranked(condition: str, variants: Sequence[tuple[Value, str]]) -> list[Value]:
    """Return the variants that code under a condition may be built with, the likeliest first."""
    choices = []
    for value, own in variants:
        if (found := _likeliest_build(all_of((condition, own)))) is not None:
            choices.append((found, value))
    choices.sort(key=lambda choice: choice[0])
    return [value for _, value in choices]


def rank(condition: str) -> tuple[int, ...]:
    """Return a key that sorts conditions from the ordinary to the impossible."""
    return _likeliest_build(condition) or (len(SYSTEMS),)


def is_ordinary(condition: str) -> bool:
    return not any(rank(condition))


@lru_cache(5000)
def _likeliest_build(condition: str) -> tuple[int, ...] | None:
    """Return how unusual the first build that meets a condition is, if any meets it."""
    tags = list(dict.fromkeys(_TAG.findall(condition)))
    quoted = _TAG.sub(lambda tag: repr(tag[0]), condition)
    python = quoted.replace("&&", " and ").replace("||", " or ").replace("!", " not ")
    try:
        tree = ast.parse(python.strip() or "True", mode="eval").body
    except (SyntaxError, ValueError, MemoryError):
        return (0, 0, 0)
    return next((rank for rank, build in _builds(tags) if _holds(tree, build)), None)


def _builds(tags: Sequence[str]) -> Iterator[tuple[tuple[int, ...], Build]]:
    """Yield the builds that these tags can tell apart, each after a rank that rises."""
    options = [tag for tag in tags if tag not in _PLATFORM_TAGS][:_MAX_OPTIONS]
    usual = {tag for tag in tags if tag.startswith("+")}
    systems = [pair for pair in enumerate(SYSTEMS) if pair[0] < 3 or pair[1] in tags]
    processors = [pair for pair in enumerate(PROCESSORS) if pair[0] < 3 or pair[1] in tags]
    for (first, system), (second, processor) in product(systems, processors):
        platform = {system, processor, "unix"} if system in _UNIXES else {system, processor}
        for count in range(_MAX_CHANGES + 1):
            for changed in combinations(options, count):
                yield (
                    (first, second, count),
                    frozenset(platform | usual.symmetric_difference(changed)),
                )


def _holds(node: ast.expr, build: Build) -> bool:
    if isinstance(node, ast.BoolOp):
        test = all if isinstance(node.op, ast.And) else any
        return test(_holds(each, build) for each in node.values)
    if isinstance(node, ast.UnaryOp):
        return not _holds(node.operand, build)
    return not isinstance(node, ast.Constant) or node.value is True or node.value in build
