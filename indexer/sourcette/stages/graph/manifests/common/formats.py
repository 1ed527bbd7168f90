"""JSON, TOML, YAML and XML as people save them, and picking values out of them without trust."""

import json
import re
import tomllib
from collections.abc import Collection
from contextlib import suppress
from typing import Any
from xml.etree import ElementTree

from sourcette.core.errors import SourcetteError
from sourcette.core.strings.jsonc import parse_jsonc


class Unreadable(Exception):
    """A file is not in its format. The message gives the line and the cause."""


def read_json(text: str) -> Any:
    """Read JSON, which may have comments and trailing commas, or be empty."""
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    try:
        return parse_jsonc(text, "") or {}
    except SourcetteError as error:
        raise Unreadable(str(error).lstrip(",: ")) from None


def read_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise Unreadable(str(error)) from None


def read_yaml(text: str) -> Any:
    """Read YAML with every value as text, so that version 1.10 is not the number 1.1."""
    import yaml

    try:
        return yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or str(error).partition("\n")[0]
        raise Unreadable(f"line {mark.line + 1}: {cause}" if mark else cause) from None


def read_xml(text: str) -> ElementTree.Element:
    """Read XML, with the namespaces taken off its tags."""
    try:
        root = ElementTree.fromstring(re.sub(r"\A\s*<\?xml[^>]*>", "", text).strip(" ") or "<a/>")
    except ElementTree.ParseError as error:
        raise Unreadable(str(error)) from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def table(value: Any, *keys: str) -> dict[str, Any]:
    found = at(value, *keys)
    return found if isinstance(found, dict) else {}


def items(value: Any, *keys: str) -> list[Any]:
    found = at(value, *keys)
    return found if isinstance(found, list) else []


def string(value: Any, *keys: str) -> str:
    """Return the one piece of text at `keys`, or ""."""
    found = at(value, *keys)
    return found if isinstance(found, str) and found.isprintable() else ""


def strings(value: Any, *keys: str) -> list[str]:
    """Return the text at `keys`, whether there is one piece or a list."""
    found = at(value, *keys)
    listed = found if isinstance(found, list) else [found]
    return [item for item in listed if isinstance(item, str) and item.isprintable()]


def names(value: Any, *keys: str) -> list[str]:
    """Return the keys of the table at `keys`."""
    return strings(list(table(value, *keys)))


def prefixes(name: str, separator: str, known: Collection[str]) -> list[str]:
    """Return those of `known` that are `name` or a leading part of it, the longest first."""
    parts = name.split(separator)
    leading = [separator.join(parts[:count]) for count in range(len(parts), 0, -1)]
    return [each for each in leading if each in known]
