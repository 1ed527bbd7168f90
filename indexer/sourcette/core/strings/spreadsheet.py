"""Keeping CSV cells from running as formulas."""

import json


def inert_cell(value: object) -> object:
    """Return `value` for a CSV cell, behind an apostrophe if a spreadsheet would run it."""
    if isinstance(value, list | dict):
        return json.dumps(value)
    if isinstance(value, str) and (
        value.startswith(("\t", "\r", "\n")) or value.lstrip().startswith(("=", "+", "-", "@"))
    ):
        return "'" + value
    return value
