"""Helpers of the queries that do not yet return a `Table`."""

from typing import Any

Rows = list[tuple[Any, ...]]


def sql_limit(limit: int | None) -> int:
    return -1 if limit is None or limit >= 1 << 63 else limit
