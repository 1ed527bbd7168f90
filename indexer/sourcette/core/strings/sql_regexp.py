"""SQL's `REGEXP`, by RE2: no pattern that a visitor writes can take exponential time."""

from functools import lru_cache
from typing import Any

from sourcette.core.libraries import MissingLibrary, load_library


def load_re2() -> Any:
    """Return the module of pyre2, or raise `MissingLibrary`."""
    re2 = load_library("re2", "pyre2")
    # Without this, pyre2 hands what RE2 refuses to Python's backtracking engine.
    re2.set_fallback_notification(re2.FALLBACK_EXCEPTION)
    return re2


@lru_cache(maxsize=64)
def _compiled(pattern: str) -> Any:
    return load_re2().compile(pattern)


def regexp(pattern: object, value: object) -> bool | None:
    if pattern is None or value is None:
        return None
    text = value.decode("utf-8", "replace") if isinstance(value, bytes) else str(value)
    return _compiled(str(pattern)).search(text) is not None


def pattern_problem(pattern: str) -> str | None:
    """Return why `regexp` refuses this pattern, or None if it takes it."""
    try:
        re2 = load_re2()
    except MissingLibrary as error:
        return f"REGEXP cannot be used, as {error}. GLOB and LIKE need no library."
    try:
        _compiled(pattern)
    except re2.error as error:
        return (
            f"REGEXP cannot use the pattern {pattern!r}: {error}. It takes a regular expression"
            " without backreferences or look-around, such as \\.py$; for *.py, use GLOB."
        )
    return None
