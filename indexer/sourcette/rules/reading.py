"""Reading the `[[rule]]` tables of a project's `sourcette.toml`."""

import os
import re
from difflib import get_close_matches
from typing import Any

from sourcette.core.errors import SourcetteError
from sourcette.core.settings import FILE_NAME, Settings
from sourcette.core.settings_file import RULES_KEY, read_toml
from sourcette.rules.kinds import KINDS
from sourcette.rules.kinds.base import Rule

_HEADING = re.compile(rf"""^[ \t]*\[\[[ \t"']*{RULES_KEY}[ \t"']*\]\]""", re.MULTILINE)


def read_rules(root: str) -> list[Rule]:
    """Return the rules of the project at `root`; none if it has no such file."""
    path = os.path.join(root, FILE_NAME)
    if not os.path.isfile(path):
        return []
    text, document = read_toml(path)
    tables = document.get(RULES_KEY, [])
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise SourcetteError(f"{path}: start each rule with [[rule]], in double brackets")
    lines = [text.count("\n", 0, heading.start()) + 1 for heading in _HEADING.finditer(text)]
    rules: dict[str, Rule] = {}
    for number, table in enumerate(tables):
        place = f"{path}, line {lines[number]}" if len(lines) == len(tables) else path
        rule = make_rule(table, place)
        if rule.name in rules:
            raise rule.error("another rule has this name; give each its own")
        rules[rule.name] = rule
    return list(rules.values())


def make_rule(table: dict[str, Any], place: str) -> Rule:
    options = {key.lower().replace("-", "_"): value for key, value in table.items()}
    kinds = [key for key in options if key in KINDS]
    extra = {option for kind in kinds or KINDS for option in KINDS[kind].OPTIONS}
    known = [*KINDS, *Rule.COMMON_OPTIONS, *sorted(extra)]
    for key in options:
        if key not in known:
            close = get_close_matches(key, known, n=1)
            hint = f"did you mean {close[0]!r}?" if close else f"it takes {', '.join(known)}"
            if key in Settings._fields:
                hint = "it is a setting, so move it above the first [[rule]]"
            raise SourcetteError(f"{place}: unknown key {key!r} in a rule; {hint}")
    if len(kinds) != 1:
        found = f"this one has {' and '.join(kinds)}" if kinds else "this one has none"
        raise SourcetteError(f"{place}: a rule has exactly one of {', '.join(KINDS)}; {found}")
    [kind] = kinds
    name = options.get("name", kind)
    if not isinstance(name, str) or not name.strip():
        raise SourcetteError(f"{place}: a rule's name must be text in quotes")
    return KINDS[kind](name, place, options, options[kind])
