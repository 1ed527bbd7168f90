"""From a pattern to a query that every file with a match satisfies. A pure function.

`syntax` parses the pattern. Each part of its tree is then summed up as a `_Known`: the strings
that a match must start with, end with and contain. Joining two parts joins those strings, which
is how `foo(bar|baz)` becomes "foobar OR foobaz". Sets that grow too large are given up, so the
query can only become weaker, never wrong. The query is a tree of `All`, `Either` and literals.
"""

from __future__ import annotations

from sourcette.core.record import Record
from sourcette.search.regex.planner.syntax import (
    Choice,
    Pattern,
    Repeat,
    Sequence,
    Text,
    Unmodelled,
    parse,
)

MAX_PLANNED_LENGTH = 10_000
"""Characters in all patterns together. Longer ones are scanned for."""

_MAX_STRINGS = 16
_MAX_COPIES = 4
_LONGEST_COPIED = 64
_MAX_LITERALS = 300
Strings = frozenset[bytes]
_NOTHING_KNOWN = frozenset([b""])


class All(Record):
    parts: tuple[Query, ...]


class Either(Record):
    parts: tuple[Query, ...]


Query = bytes | All | Either
"""Bytes stand for a folded literal that the file must contain."""
ANY = All(())


class _Known(Record):
    """Each match starts with one of `starts`, ends with one of `ends` and satisfies `inside`."""

    starts: Strings
    ends: Strings
    exact: bool = False
    """Each match is one of `starts`, and nothing more."""
    inside: Query = ANY

    def query(self) -> Query:
        return _all([_one_of(self.starts), self.inside, _one_of(self.ends)])


_ANYTHING = _Known(_NOTHING_KNOWN, _NOTHING_KNOWN)


def plan(patterns: tuple[str, ...], *, ignore_case: bool = False, fixed: bool = False) -> Query:
    """Return the query for a line that matches any of `patterns`."""
    if not patterns or sum(map(len, patterns)) > MAX_PLANNED_LENGTH:
        return ANY
    try:
        trees = [parse(pattern, ignore_case=ignore_case, fixed=fixed) for pattern in patterns]
        if len(patterns) > 1 and not fixed and any("(?" in pattern for pattern in patterns):
            # ripgrep 13 joins patterns without groups, so that flags carry over.
            trees.append(parse("|".join(patterns), ignore_case=ignore_case))
    except Unmodelled:
        return ANY
    query = _either([_analyse(tree).query() for tree in trees])
    return query if _size(query) <= _MAX_LITERALS else ANY


def describe(query: Query) -> str:
    if isinstance(query, bytes):
        return repr(query.decode("utf-8", "replace"))
    parts = [describe(p) if isinstance(p, bytes) else f"({describe(p)})" for p in query.parts]
    return (" AND " if isinstance(query, All) else " OR ").join(parts) or "every file"


def _analyse(pattern: Pattern) -> _Known:
    match pattern:
        case Text(choices):
            return _exactly(choices)
        case Sequence(parts):
            known, run = _exactly(_NOTHING_KNOWN), b""
            for part in parts:
                if isinstance(part, Text) and len(part.choices) == 1:
                    run += min(part.choices)
                else:
                    known = _followed(_followed(known, _exactly(frozenset([run]))), _analyse(part))
                    run = b""
            return _followed(known, _exactly(frozenset([run])))
        case Choice(branches):
            return _alternatives([_analyse(branch) for branch in branches])
        case Repeat(body, 0, 1):
            return _alternatives([_analyse(body), _exactly(_NOTHING_KNOWN)])
        case Repeat(min=0):
            return _ANYTHING  # It can match nothing, so it requires nothing.
        case Repeat(body, least, most):
            once = _analyse(body)
            if not once.exact or max(map(len, once.starts)) > _LONGEST_COPIED:
                return once.replace(exact=False)
            known = once
            for _ in range(min(least, _MAX_COPIES) - 1):
                known = _followed(known, once)
            return known if most == least <= _MAX_COPIES else known.replace(exact=False)
    return _ANYTHING


def _exactly(strings: Strings) -> _Known:
    return _Known(strings, strings, True, ANY)


def _followed(left: _Known, right: _Known) -> _Known:
    if len(left.ends) * len(right.starts) > _MAX_STRINGS:
        inside = _all([left.inside, _one_of(left.ends), _one_of(right.starts), right.inside])
        return _Known(left.starts, right.ends, False, inside)
    seam = frozenset(end + start for end in left.ends for start in right.starts)
    if left.exact and right.exact:
        return _exactly(seam)
    if left.exact:
        return _Known(seam, right.ends, False, right.inside)
    if right.exact:
        return _Known(left.starts, seam, False, left.inside)
    return _Known(left.starts, right.ends, False, _all([left.inside, _one_of(seam), right.inside]))


def _alternatives(branches: list[_Known]) -> _Known:
    starts = frozenset(string for branch in branches for string in branch.starts)
    ends = frozenset(string for branch in branches for string in branch.ends)
    if len(starts) <= _MAX_STRINGS and all(branch.exact for branch in branches):
        return _exactly(starts)
    return _Known(
        starts if len(starts) <= _MAX_STRINGS else _NOTHING_KNOWN,
        ends if len(ends) <= _MAX_STRINGS else _NOTHING_KNOWN,
        False,
        _either([branch.query() for branch in branches]),
    )


def _one_of(strings: Strings) -> Query:
    if min(map(len, strings)) < 3:
        return ANY
    # A file that has the longer of two strings has the one inside it too.
    return _either([s for s in sorted(strings) if not any(t != s and t in s for t in strings)])


def _all(parts: list[Query]) -> Query:
    flat = [p for part in parts for p in (part.parts if isinstance(part, All) else [part])]
    distinct = tuple(dict.fromkeys(flat))
    return distinct[0] if len(distinct) == 1 else All(distinct)


def _either(parts: list[Query]) -> Query:
    if ANY in parts:
        return ANY
    flat = [p for part in parts for p in (part.parts if isinstance(part, Either) else [part])]
    distinct = tuple(dict.fromkeys(flat))
    return distinct[0] if len(distinct) == 1 else Either(distinct)


def _size(query: Query) -> int:
    return 1 if isinstance(query, bytes) else sum(map(_size, query.parts))
