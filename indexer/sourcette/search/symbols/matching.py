"""The three ways to ask for a definition: like a text, exactly, and by a regular expression.

Each yields *tiers*: the rows of `names.load_names` that match equally well, best tier first. A
caller that has enough stops early, so a broad text is answered by its prefixes without a scan.
"""

import re
import sqlite3
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import polars as pl

from sourcette.core.errors import PatternError
from sourcette.store.cache import cached

MAX_PATTERN = 1000

_NAME, _QUALIFIED = pl.col("name"), pl.col("qualified")
_LOWER_NAME, _LOWER_TEXT = pl.col("lower_name"), pl.col("lower_text")


class Tier(NamedTuple):
    match: str
    """One of `merging.MATCHES`."""
    rows: pl.DataFrame


def tiers(
    db: sqlite3.Connection, names: pl.DataFrame, text: str, *, exact: bool, regex: bool
) -> Iterator[Tier]:
    """Check the question at once, and return its tiers, which are worked out as they are read."""
    if exact and regex:
        raise PatternError("exact and regex exclude each other; choose one")
    if len(text) > MAX_PATTERN:
        raise PatternError(f"the text is longer than {MAX_PATTERN:,} characters; shorten it")
    text = text.encode("utf-8", "replace").decode()
    if regex:
        return _by_regex(names, _checked(text))
    return (_exactly if exact else _like)(db, names, text.replace("::", "."))


def _exactly(db: sqlite3.Connection, names: pl.DataFrame, text: str) -> Iterator[Tier]:
    is_whole = _NAME.eq(text) | _QUALIFIED.str.ends_with(f".{text}") | _QUALIFIED.eq(text)
    for files, rest in _package_splits(db, text):
        is_whole |= _QUALIFIED.eq(rest) & pl.col("file").is_in(files)
    yield Tier("exact", names.filter(is_whole))


def _like(db: sqlite3.Connection, names: pl.DataFrame, text: str) -> Iterator[Tier]:
    pattern = _like_pattern(text)
    literal_start = re.split("[%_]", text.lower().lstrip("%"))[0]
    starting = names.filter(_LOWER_NAME.str.starts_with(literal_start))
    if pattern != literal_start:
        starting = starting.filter(_LOWER_NAME.str.contains(f"^{pattern}"))
    holding = cache(lambda: names.filter(_LOWER_TEXT.str.contains(pattern)))

    if "%" in text.strip("%") or not pattern:
        exact = names.clear()
    elif "." in text:  # `Session.get` is exact for `requests.Session.get`.
        exact = holding().filter(_LOWER_TEXT.str.contains(rf"(?m)(?:^|\.){pattern}$"))
        for files, rest in _package_splits(db, text):
            inside = names.filter(_LOWER_TEXT.eq(rest.lower())).filter(pl.col("file").is_in(files))
            exact = pl.concat([exact, _without(inside, exact)])
    else:
        exact = starting.filter(_LOWER_NAME.str.contains(f"^{pattern}$"))
    same_case = _NAME.eq(text) | _NAME.eq(text.rpartition(".")[2])
    for is_data in (False, True):  # The class `Session` comes before a variable `session`.
        of_kind = exact.filter(is_data=is_data)
        yield Tier("exact", of_kind.filter(same_case))
        yield Tier("exact", of_kind.filter(~same_case))
    yield Tier("prefix", _without(starting, exact))

    others = _without(_without(holding(), starting), exact)
    in_name = _LOWER_NAME.str.contains(pattern)
    yield Tier("substring", others.filter(in_name))
    yield Tier("qualified", others.filter(~in_name))


def _like_pattern(text: str) -> str:
    """Return the regular expression for the wildcards of SQL's `LIKE`, in lower case."""
    return pl.escape_regex(text.lower().strip("%")).replace("_", ".").replace("%", ".*")


def _without(rows: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    if others.is_empty():
        return rows
    return rows.filter(~pl.col("node").is_in(others["node"].implode()))


def _package_splits(db: sqlite3.Connection, text: str) -> Iterator[tuple[list[int], str]]:
    """Read `text` as a package and a name in it. Yield the package's files, and the name."""
    parts = text.split(".")
    for cut in range(1, len(parts)):
        package = ".".join(parts[:cut]).lower().replace("/", ".")
        inside = _packages(db).filter(pl.col("package").str.ends_with(f".{package}"))
        if not inside.is_empty():
            yield inside["file"].to_list(), ".".join(parts[cut:])


@cached
def _packages(db: sqlite3.Connection) -> pl.DataFrame:
    """Return what each file may be called by: its module, its folder and its declared package.

    For `shop/cart.py` in the project `web`, those are `.web.shop.cart` and `.web.shop`.
    """
    rows = db.execute(
        "SELECT f.id, '/' || f.project || '/' || f.path, n.signature"
        " FROM files f CROSS JOIN nodes n USING (id) WHERE f.kind = 'file'"
    ).fetchall()
    files = pl.DataFrame(rows, {"file": int, "path": str, "declared": str}, orient="row")
    spellings = (
        pl.col("path").str.replace(r"\.[^./]*$", ""),
        pl.col("path").str.replace(r"/[^/]*$", ""),
        pl.col("declared").str.replace(r"^\w+ ", "."),
    )
    return pl.concat(
        files.select("file", package=spelling.str.to_lowercase().str.replace_all("/", "."))
        for spelling in spellings
    )


def _checked(text: str) -> str:
    """Return a pattern as polars takes it. Its engine is ripgrep's, which lacks RE2's `\\Q`."""
    pattern = re.sub(
        r"\\Q(.*?)(?:\\E|$)|\\.",
        lambda found: found[0] if found[1] is None else pl.escape_regex(found[1]),
        text,
    )
    try:
        for whole in (pattern, f"^(?:{pattern})$"):
            pl.Series([""]).str.contains(whole)
    except pl.exceptions.ComputeError as error:
        cause = re.search(r"(?m)^error: (.*)", str(error))
        reason = cause[1] if cause else "it is too large"
        raise PatternError(f"{text!r} is not a regular expression: {reason}") from None
    return pattern


def _by_regex(names: pl.DataFrame, pattern: str) -> Iterator[Tier]:
    match = (
        pl.when(_NAME.str.contains(f"^(?:{pattern})$"))
        .then(pl.lit("exact"))
        .when(_NAME.str.contains(f"^(?:{pattern})"))
        .then(pl.lit("prefix"))
        .otherwise(pl.lit("substring"))
    )
    in_name = names["name"].str.contains(pattern)
    named = names.filter(in_name).with_columns(match=match)
    for tier in ("exact", "prefix", "substring"):
        yield Tier(tier, named.filter(pl.col("match") == tier))
    yield Tier("qualified", names.filter(~in_name & _QUALIFIED.str.contains(pattern)))
