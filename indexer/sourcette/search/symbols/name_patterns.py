"""The three ways to ask for a definition, each yielding the rows it matches, best tier first."""

import re
from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum

import numpy as np

from sourcette.core.errors import PatternError
from sourcette.search.symbols.catalogue import Catalogue, Rows
from sourcette.search.symbols.symbol_table import dotted

MAX_PATTERN = 1000


class Tier(IntEnum):
    VERBATIM = 0
    """Exact, and in the same letter case."""
    EXACT = 1
    PREFIX = 2
    SUBSTRING = 3
    QUALIFIED = 4
    """Only the part before the name matches."""

    @property
    def label(self) -> str:
        return max(self, Tier.EXACT).name.lower()


Tiers = Iterator[tuple[Tier, Rows]]
_Judge = Callable[[str, str], Tier | None]


def matching(catalogue: Catalogue, text: str, *, exact: bool, regex: bool) -> Tiers:
    if exact and regex:
        raise PatternError("exact and regex exclude each other; choose one")
    if len(text) > MAX_PATTERN:
        raise PatternError(f"the text is longer than {MAX_PATTERN:,} characters; shorten it")
    text = text.encode("utf-8", "replace").decode()
    if regex:
        return _regex(catalogue, text)
    return _exact(catalogue, dotted(text)) if exact else _like(catalogue, dotted(text))


def _judged(catalogue: Catalogue, rows: Iterable[int], judge: _Judge) -> dict[Tier, Rows]:
    found: dict[Tier, list[int]] = {tier: [] for tier in Tier}
    for row in rows:
        if (tier := judge(*catalogue.names(row))) is not None:
            found[tier].append(row)
    return {tier: np.array(members, np.intp) for tier, members in found.items()}


def _exact(catalogue: Catalogue, text: str) -> Tiers:
    def judge(name: str, qualified: str) -> Tier | None:
        return Tier.VERBATIM if name == text or f".{qualified}".endswith(f".{text}") else None

    candidates = catalogue.irregular
    if text.isascii() and text:
        for name in {text, text.rpartition(".")[2]}:
            rows = catalogue.starting_with(name.lower().encode())
            whole = catalogue.end[rows] - catalogue.name_start[rows] == len(name)
            candidates = np.union1d(candidates, rows[whole])
    yield Tier.VERBATIM, _judged(catalogue, candidates.tolist(), judge)[Tier.VERBATIM]


def _like(catalogue: Catalogue, text: str) -> Tiers:
    """Plain ASCII lines are matched with array operations, the others one by one."""
    slow = _judged(catalogue, catalogue.irregular.tolist(), _like_judge(text))
    fast = _like_tiers(catalogue, text.encode()) if text.isascii() else iter(slow.items())
    for tier, rows in fast:
        yield tier, np.concatenate([rows[catalogue.regular[rows]], slow[tier]])


def _like_judge(text: str) -> _Judge:
    pieces = [".".join(map(re.escape, p.split("_"))) for p in text.lower().split("%") if p] or [""]
    # Taking the first place that fits each piece never loses a match, and cannot backtrack.
    pattern = re.compile(pieces[0] + "".join(f"(?>.*?{piece})" for piece in pieces[1:]))
    single = len(pieces) == 1

    def judge(name: str, qualified: str) -> Tier | None:
        lower, whole = name.lower(), qualified.lower()
        if single and pattern.fullmatch(lower):
            return Tier.VERBATIM if name == text else Tier.EXACT
        if pattern.search(lower):
            return Tier.PREFIX if pattern.match(lower) else Tier.SUBSTRING
        before, end = whole[: -len(text)], whole[-len(text) :]
        if single and "." in text and pattern.fullmatch(end) and before[-1:] in ".":
            return Tier.VERBATIM if qualified.endswith(text) else Tier.EXACT
        return Tier.QUALIFIED if pattern.search(whole) else None

    return judge


def _like_tiers(catalogue: Catalogue, text: bytes) -> Tiers:
    """Yield every tier. A broad pattern is satisfied by its prefixes, before any scan."""
    head, *rest = [piece for piece in text.lower().split(b"%") if piece] or [b""]
    rows = catalogue.starting_with(head)
    ends = catalogue.name_start[rows] + len(head)
    if rest:
        rows = rows[_followed(catalogue, rows, ends, rest)]
    whole = np.zeros(len(rows), bool) if rest else ends == catalogue.end[rows]
    exact, prefixed = rows[whole], rows[~whole]
    inside = None
    if b"." in head and not rest:  # `Session.get` is exact for `requests.Session.get`.
        inside = holders, starts = _occurrences(catalogue, head, rest)
        bounded = np.isin(catalogue.lower[starts - 1], (ord("."), ord("\n")))
        exact = np.union1d(exact, holders[bounded & (starts + len(head) == catalogue.end[holders])])
    verbatim = exact if len(text) == len(head) else exact[:0]
    original = np.frombuffer(catalogue.text, np.uint8)
    for offset, byte in enumerate(text, -len(text)):
        verbatim = verbatim[original[catalogue.end[verbatim] + offset] == byte]
    yield Tier.VERBATIM, verbatim
    yield Tier.EXACT, np.setdiff1d(exact, verbatim, assume_unique=True)
    yield Tier.PREFIX, prefixed

    holders, starts = inside or _occurrences(catalogue, head, rest)
    taken = np.zeros(len(catalogue.end), bool)
    taken[exact] = taken[prefixed] = True
    in_name = holders[starts >= catalogue.name_start[holders]]
    for tier, found in ((Tier.SUBSTRING, in_name), (Tier.QUALIFIED, holders)):
        found = found[~taken[found]]
        taken[found] = True
        yield tier, found[np.diff(found, prepend=-1) > 0]


def _occurrences(catalogue: Catalogue, head: bytes, rest: list[bytes]) -> tuple[Rows, Rows]:
    """Return the row and start of each match, in order."""
    if head.strip(b"_"):
        starts = catalogue.positions(head)
        rows = catalogue.row_at(starts).clip(max=len(catalogue.end) - 1)
    else:  # No letter to look for. A match in a name is a prefix, so only lines are left.
        starts, rows = catalogue.start, np.arange(len(catalogue.end))
    fits = _followed(catalogue, rows, starts + len(head), rest)
    return rows[fits], starts[fits]


def _followed(catalogue: Catalogue, rows: Rows, ends: Rows, pieces: list[bytes]) -> Rows:
    """Return which of `ends` are followed, within their row's line, by `pieces` in order."""
    limits = catalogue.end[rows]
    kept = np.flatnonzero(ends <= limits)
    ends = ends[kept]
    for piece in pieces:
        if piece.strip(b"_") and len(kept):
            starts = np.append(catalogue.positions(piece), len(catalogue.text))
            ends = starts[np.searchsorted(starts, ends)]
        ends = ends + len(piece)
        fits = ends <= limits[kept]
        kept, ends = kept[fits], ends[fits]
    return kept


def _regex(catalogue: Catalogue, text: str) -> Tiers:
    import re2

    re2.set_fallback_notification(re2.FALLBACK_EXCEPTION)
    try:
        pattern = re2.compile(text)
    except (re2.error, re2.BackreferencesException, re2.CharClassProblemException) as error:
        raise PatternError(f"{text!r} is not an RE2 regular expression: {error}") from None

    def judge(name: str, qualified: str) -> Tier | None:
        if found := pattern.search(name):
            if found.start():
                return Tier.SUBSTRING
            return Tier.EXACT if pattern.fullmatch(name) else Tier.PREFIX
        return Tier.QUALIFIED if qualified != name and pattern.search(qualified) else None

    return iter(_judged(catalogue, _regex_candidates(catalogue, text), judge).items())


def _regex_candidates(catalogue: Catalogue, text: str) -> Iterable[int]:
    """Return rows among which are all that match, from one pass over all lines."""
    import re2

    # These could see the ends of a name, or mean something else for bytes.
    if not text.isascii() or re.search(r"\\[AzZQpPx]|\(\?[a-zA-Z]*-", text):
        return range(len(catalogue.end))
    # With each name on a line below its qualified name, `^` and `\b` see both as they would alone.
    qualified = catalogue.name_start > catalogue.start
    original = np.frombuffer(catalogue.text, np.uint8)
    names = original.copy()
    names[catalogue.name_start[qualified] - 1] = ord("\n")
    try:
        # A match that runs on over several lines makes candidates of them all.
        whole_lines = re2.compile(f"(?m)(?:{text})[^\\n]*".encode())
    except re2.error:
        return range(len(catalogue.end))
    spans = [
        match.span()
        for lines in (catalogue.text, names.tobytes())
        for match in whole_lines.finditer(lines)
    ]
    first, last = catalogue.row_at(np.array(spans, np.intp).reshape(-1, 2).T)
    size = len(catalogue.end) + 2
    open_spans = np.cumsum(
        np.bincount(first, minlength=size) - np.bincount(last + 1, minlength=size)
    )
    unsplit = qualified & (original[catalogue.name_start - 1] != ord("."))
    chosen = (open_spans[:-2] > 0) | ~catalogue.regular | unsplit
    rows: list[int] = np.flatnonzero(chosen).tolist()
    return rows
