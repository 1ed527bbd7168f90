"""Our entry among the MCP servers in an agent's settings, which are JSON or TOML.

These files are the user's, and hold other servers' keys. So an edit changes as few characters as
it can, and is read back before it is accepted: all but our entry must mean what it did before.
"""

import re
import tomllib
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from sourcette.agents.catalog import SERVER_NAME, Agent
from sourcette.agents.json_settings import remove_member, set_member
from sourcette.core.errors import SourcetteError
from sourcette.core.strings.jsonc import parse_jsonc

Changes = dict[tuple[str, ...], object]
"""Values to set, each under its keys within our entry."""


def current_entry(agent: Agent, text: str) -> dict[str, Any] | None:
    entry: dict[str, Any] | None = _entry_and_rest(agent, text)[0]
    return entry


def with_entry(agent: Agent, text: str, wanted: dict[str, Any]) -> str:
    """Return the settings with our entry in them. Keys and variables that the user added stay."""
    entry = current_entry(agent, text)
    if entry is None:
        return _verified(agent, text, _with_new_entry(agent, text, wanted), wanted)
    changes = _differences(entry, wanted)
    edited = text
    for keys, value in changes.items():
        edited = _with_value(agent, edited, [agent.servers_key, SERVER_NAME, *keys], value)
        _set_nested(entry, keys, value)
    return _verified(agent, text, edited, entry)


def _differences(entry: dict[str, Any], wanted: dict[str, Any]) -> Changes:
    changes: Changes = {}
    for key, value in wanted.items():
        present = entry.get(key)
        if isinstance(value, dict) and isinstance(present, dict):
            inner = _differences(present, value)
            changes |= {(key, *keys): each for keys, each in inner.items()}
        elif present != value:
            changes[(key,)] = value
    return changes


def _set_nested(table: Any, keys: Sequence[str], value: object) -> None:
    for key in keys[:-1]:
        table = table[key]
    table[keys[-1]] = value


def without_entry(agent: Agent, text: str) -> str:
    if current_entry(agent, text) is None:
        return text
    if _is_toml(agent):
        document = _toml(agent, text)
        del document[agent.servers_key][SERVER_NAME]
        edited = _with_comments(text, tomlkit.dumps(document))
    else:
        edited = remove_member(text, [agent.servers_key, SERVER_NAME])
    return _verified(agent, text, edited, None)


def _is_toml(agent: Agent) -> bool:
    return agent.settings.suffix == ".toml"


def _entry_and_rest(agent: Agent, text: str) -> tuple[Any, str]:
    """Return our entry or None, and a text that stands for all the other settings."""
    place = str(agent.settings)
    try:
        document = tomllib.loads(text) if _is_toml(agent) else parse_jsonc(text, place)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise SourcetteError(f"{place} is not valid TOML: {error}") from None
    document = _table(document, place, "the whole file")
    servers = _table(document.pop(agent.servers_key, None), place, agent.servers_key)
    entry = servers.pop(SERVER_NAME, None)
    _table(entry, place, f"{agent.servers_key}.{SERVER_NAME}")
    return entry, repr((document, servers))


def _table(value: object, place: str, what: str) -> dict[str, Any]:
    if value is not None and not isinstance(value, dict):
        raise SourcetteError(f"{place}: {what} should hold names and values; correct or remove it")
    return value or {}


def _verified(agent: Agent, before: str, after: str, entry: dict[str, Any] | None) -> str:
    """Return `after` if it reads back as `before` but for our entry."""
    try:
        if _entry_and_rest(agent, after) == (entry, _entry_and_rest(agent, before)[1]):
            return after
    except SourcetteError:
        pass
    raise SourcetteError(
        f"cannot change {agent.settings} safely as it is laid out; "
        f"edit {agent.servers_key}.{SERVER_NAME} in it by hand"
    )


def _with_new_entry(agent: Agent, text: str, entry: dict[str, Any]) -> str:
    key = agent.servers_key
    if not _is_toml(agent) or isinstance(_toml(agent, text).get(key), InlineTable):
        return _with_value(agent, text, [key, SERVER_NAME], entry)
    # At the very end, where it comes between no comment and the table that this is about.
    newline = "\r\n" if "\r\n" in text else "\n"
    values = {name: _on_one_line(value) for name, value in entry.items()}
    table = tomlkit.dumps({key: {SERVER_NAME: values}}).replace("\n", newline)
    return f"{text}{newline}{table}" if text else table


def _with_value(agent: Agent, text: str, keys: Sequence[str], value: object) -> str:
    if not _is_toml(agent):
        return set_member(text, keys, value)
    document = _toml(agent, text)
    _set_nested(document, keys, _on_one_line(value))
    return tomlkit.dumps(document)


def _on_one_line(value: object) -> object:
    """Make a dict an inline table, which TOML allows wherever a value may stand."""
    if not isinstance(value, dict):
        return value
    table = tomlkit.inline_table()
    table.update({key: _on_one_line(inner) for key, inner in value.items()})
    return table


def _toml(agent: Agent, text: str) -> Any:
    try:
        return tomlkit.parse(text)
    except TOMLKitError as error:
        raise SourcetteError(f"{agent.settings} is not valid TOML: {error}") from None


def _with_comments(before: str, after: str) -> str:
    """Put back the comments that tomlkit removed with a table: they may be about the next."""
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    lines: list[str] = []
    for kind, start, end, first, last in SequenceMatcher(None, old, new, False).get_opcodes():
        if kind == "delete":
            lines += [line for line in old[start:end] if line.lstrip().startswith("#")]
        lines += new[first:last]
    # Without the empty line that set our table apart.
    return re.sub(r"(\r?\n)\r?\n\Z", r"\1", "".join(lines))
