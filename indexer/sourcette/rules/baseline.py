"""The baseline: the violations that a project has accepted, in a file beside its rules.

It has no line numbers, so it stays the same when code moves. Under each rule and file stands
what is wrong there, with an amount for each time that it is:

    ["no long functions"."shop/cart.py"]
    "Cart.total" = 31
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from sourcette.core.errors import SourcetteError
from sourcette.core.folders import replace_file
from sourcette.core.settings_file import read_toml

if TYPE_CHECKING:
    from sourcette.rules.kinds.base import Violation

BASELINE_FILE = "sourcette-baseline.toml"
_MAX_BYTES = 100_000_000
_HEADING = """\
# Violations that `sourcette check` lets pass. `sourcette check --accept` writes this file.
# Under each rule and file: what is wrong, and its complexity or 1, for each time that it is.
"""

Key = tuple[str, str, str]
"""A rule, a path and a subject."""
Baseline = dict[Key, list[int]]


def baseline_of(violations: Iterable[Violation], renames: Mapping[str, str] = {}) -> Baseline:
    """Return the baseline that accepts these. `renames` gives the files their names of today."""
    baseline: Baseline = {}
    for each in violations:
        path, subject = renames.get(each.path, each.path), renames.get(each.subject, each.subject)
        baseline.setdefault((each.rule, path, subject), []).append(each.amount)
    return baseline


def not_accepted(violations: Iterable[Violation], baseline: Baseline) -> list[Violation]:
    """Return the violations for which the baseline has no entry left that is large enough."""
    unused = {key: sorted(amounts) for key, amounts in baseline.items()}
    new = []
    for violation in sorted(violations, key=lambda violation: violation.amount):
        amounts = unused.get((violation.rule, violation.path, violation.subject), [])
        enough = next((amount for amount in amounts if amount >= violation.amount), None)
        if enough is None:
            new.append(violation)
        else:
            amounts.remove(enough)
    return new


def read_baseline(root: str) -> Baseline:
    path = os.path.join(root, BASELINE_FILE)
    if not os.path.lexists(path):
        return {}
    remedy = "`sourcette check --accept` writes it anew"
    try:
        _, rules = read_toml(path, _MAX_BYTES)
    except SourcetteError as error:
        raise SourcetteError(f"{error}; {remedy}") from None
    try:
        return {
            (rule, file, subject): list(map(int, amount if isinstance(amount, list) else [amount]))
            for rule, files in rules.items()
            for file, subjects in files.items()
            for subject, amount in subjects.items()
        }
    except (AttributeError, TypeError, ValueError, OverflowError):
        raise SourcetteError(f"{path} is not laid out as a baseline; {remedy}") from None


def write_baseline(root: str, baseline: Baseline) -> str:
    """Write the baseline, and return its path."""
    from tomlkit import string

    lines, heading = [_HEADING], None
    for (rule, file, subject), amounts in sorted(baseline.items()):
        if heading != (rule, file):
            heading = rule, file
            lines.append(f"\n[{string(rule).as_string()}.{string(file).as_string()}]\n")
        amount = amounts[0] if len(amounts) == 1 else sorted(amounts)
        lines.append(f"{string(subject).as_string()} = {amount}\n")
    path = os.path.join(root, BASELINE_FILE)
    try:
        replace_file(path, "".join(lines).encode())
    except OSError as error:
        raise SourcetteError(f"cannot write {path}: {error.strerror}") from None
    return path
