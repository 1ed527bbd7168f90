"""Passing a list of any length to SQL, as one parameter.

db.execute(f"SELECT path FROM files WHERE id {AMONG}", [listed(ids)])
"""

import json
from collections.abc import Iterable

AMONG = "IN (SELECT value FROM json_each(?))"


def listed(values: Iterable[int | str]) -> str:
    return json.dumps(list(values))
