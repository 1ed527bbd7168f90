"""Taking the values of a foreign document, any of which may be absent or of another type."""

from collections.abc import Collection, Mapping
from typing import Any

_LARGEST = 2**50
"""Far above any size, line or time in milliseconds, and far below what SQLite can hold."""


def text(value: object) -> str | None:
    """Return text that SQLite can store, or None if `value` is empty or not text."""
    if not isinstance(value, str) or not value:
        return None
    return value if value.isascii() else value.encode("utf-8", "backslashreplace").decode()


def lower_case(value: object) -> str | None:
    """Return a kind or a language as the tables spell it."""
    return (text(value) or "").strip().lower() or None


def whole_number(value: object) -> int | None:
    """Return a size, line or time as a whole number, or None if `value` cannot be one."""
    try:
        number = float(value) if isinstance(value, int | float | str) else -1
    except (ValueError, OverflowError):
        return None
    return int(number) if 0 <= number < _LARGEST else None


def without(attributes: Mapping[str, Any], known: Collection[str]) -> dict[str, Any]:
    """Return the attributes whose names are not among the `known`."""
    return {name: value for name, value in attributes.items() if name not in known}
