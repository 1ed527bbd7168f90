"""`#[cfg(...)]` attributes, as the conditions of `resolving/builds.py`."""

import re
from collections.abc import Iterator

_CFG = re.compile(r"#\[\s*cfg\s*\((.*)\)\s*\]", re.S)
_TOKEN = re.compile(r'(\w+)(?:\s*=\s*"([^"]*)")?\s*(\()?|(\))')
_OPERATORS = {"all": " && ", "any": " || "}
_GO_NAMES = {"macos": "darwin", "x86_64": "amd64", "aarch64": "arm64", "wasm32": "wasm"}
_PLATFORM_KEYS = ("target_os", "target_arch", "target_family")
_USUAL = ("feature", "test", "debug_assertions", "target_has_atomic")
_USUAL_VALUES = ("64", "little", "gnu")


def condition_of(attribute: str) -> str:
    """Return "" for any other attribute. Features count as switched on.

    >>> condition_of('#[cfg(all(unix, not(feature = "a"), target_os = "macos"))]')
    '(unix && !(+feature=a) && darwin)'
    """
    found = _CFG.fullmatch(attribute)
    return "".join(_operands(_TOKEN.finditer(found[1]))[:1]) if found else ""


def _operands(tokens: Iterator[re.Match[str]]) -> list[str]:
    operands = []
    for token in tokens:
        key, value, opens, closes = token.groups()
        if closes:
            break
        if opens:
            inner = _OPERATORS.get(key, " || ").join(_operands(tokens))
            operands.append(f"!({inner})" if key == "not" else f"({inner or 'never'})")
        elif value and key in _PLATFORM_KEYS:
            operands.append(_GO_NAMES.get(value, value))
        else:
            is_usual = key in _USUAL or value in _USUAL_VALUES
            operands.append("+" * is_usual + key + (f"={value}" if value else ""))
    return operands
