"""The three ways to ask for a definition: like a text, exactly, and by a regular expression.

Each yields *tiers*: the names that match equally well, best tier first. A tier may repeat names of
earlier ones. A caller that has enough stops early, so a broad text is answered by its prefixes.
"""

import json
import re
import sqlite3
from collections.abc import Callable, Iterator
from itertools import count
from typing import NamedTuple

from sourcette.core.errors import PatternError
from sourcette.search.symbols.names import (
    DATA_KINDS,
    Entry,
    NameList,
    Names,
    is_slow_to_scan,
    list_names,
)
from sourcette.store.cache import Snapshot

MAX_PATTERN = 1000


class Tier(NamedTuple):
    match: str
    """One of `merging.MATCHES`."""
    names: Names


def tiers(snapshot: Snapshot, text: str, *, exact: bool, regex: bool) -> Iterator[Tier]:
    """Check the question at once, and return its tiers, which are worked out as they are read."""
    if exact and regex:
        raise PatternError("exact and regex exclude each other; choose one")
    if len(text) > MAX_PATTERN:
        raise PatternError(f"the text is longer than {MAX_PATTERN:,} characters; shorten it")
    text = text.encode("utf-8", "replace").decode()
    if regex:
        from sourcette.search.symbols.name_frame import checked_regex

        return _by_regex(snapshot, checked_regex(text))
    return (_exactly if exact else _like)(snapshot, text.replace("::", "."))


def _names_for(snapshot: Snapshot, text: str) -> Names:
    """Return at least the definitions that may match. What is before a dot may be a package.

    Loading the frame of a large index takes as long as several scans. A command asks only once,
    so it is loaded for a second question.
    """
    if not is_slow_to_scan(snapshot.db) or next(snapshot.once(_questions_asked)) == 0:
        listed = list_names(snapshot.db, text.rpartition(".")[2].lower())
        if listed is not None:
            return listed
    from sourcette.search.symbols.name_frame import load_frame

    return snapshot.once(load_frame)


def _questions_asked(_: sqlite3.Connection) -> Iterator[int]:
    return count()


def _exactly(snapshot: Snapshot, text: str) -> Iterator[Tier]:
    last = text.rpartition(".")[2].lower().replace("%", "_")
    near = _names_for(snapshot, text).ending(last).entries()
    whole = [
        each for each in near if each.name == text or f".{each.qualified}".endswith(f".{text}")
    ]
    whole += _in_packages(snapshot.db, near, text, str)
    yield Tier("exact", NameList(list(dict.fromkeys(whole))))


def _like(snapshot: Snapshot, text: str) -> Iterator[Tier]:
    names, pattern = _names_for(snapshot, text), text.lower().strip("%")
    starting = names.named(f"{pattern}%")
    if "%" in pattern or not pattern:
        exact = []
    elif "." in pattern:  # `Session.get` is exact for `requests.Session.get`.
        near = names.ending(pattern.rpartition(".")[2])
        exact = near.ending(pattern).entries()
        exact = [*exact, *_in_packages(snapshot.db, near.entries(), text, str.lower)]
    else:
        exact = starting.named(pattern).entries()

    def standing(entry: Entry) -> tuple[bool, bool]:
        """The class `Session` comes before a variable `session`, however they are asked for."""
        return entry.kind in DATA_KINDS, entry.name not in (text, text.rpartition(".")[2])

    groups: dict[tuple[bool, bool], list[Entry]] = {}
    for entry in dict.fromkeys(exact):
        groups.setdefault(standing(entry), []).append(entry)
    for _, group in sorted(groups.items()):
        yield Tier("exact", NameList(group))
    yield Tier("prefix", starting)
    holding = names.holding(pattern)
    yield Tier("substring", holding.named(f"%{pattern}%"))
    yield Tier("qualified", holding)


def _in_packages(
    db: sqlite3.Connection, entries: list[Entry], text: str, spelled: Callable[[str], str]
) -> list[Entry]:
    """Return those of `entries` that `text` names as a package, a dot and a qualified name."""
    text = spelled(text)
    ends = [each for each in entries if text.endswith(f".{spelled(each.qualified)}")]
    rows = db.execute(
        "SELECT f.id, f.project || '/' || f.path, n.signature"
        " FROM json_each(?) CROSS JOIN files f ON f.id = value CROSS JOIN nodes n ON n.id = f.id",
        (json.dumps(list({each.file for each in ends})),),
    )
    packages = {file: _packages(path, declared) for file, path, declared in rows}
    found = []
    for each in ends:
        asked = _dotted(text.removesuffix(f".{spelled(each.qualified)}"))
        if any(package.endswith(asked) for package in packages.get(each.file, ())):
            found.append(each)
    return found


def _packages(path: str, declaration: str | None) -> list[str]:
    """Return what a file may be called by: its module, its folder and its declared package.

    For `web/shop/cart.py`, where `web` is the project, those are `.web.shop.cart` and `.web.shop`.
    """
    spellings = [re.sub(r"\.[^./]*$", "", path), path.rpartition("/")[0]]
    if declaration:
        spellings.append(re.sub(r"^\w+ ", "", declaration))
    return list(map(_dotted, spellings))


def _dotted(package: str) -> str:
    return "." + package.lower().replace("/", ".")


def _by_regex(snapshot: Snapshot, pattern: str) -> Iterator[Tier]:
    from sourcette.search.symbols.name_frame import load_frame

    next(snapshot.once(_questions_asked))  # Later questions can use this frame too.
    names = snapshot.once(load_frame)
    named = names.searched("name", pattern)
    yield Tier("exact", named.searched("name", f"^(?:{pattern})$"))
    yield Tier("prefix", named.searched("name", f"^(?:{pattern})"))
    yield Tier("substring", named)
    yield Tier("qualified", names.searched("qualified", pattern))
