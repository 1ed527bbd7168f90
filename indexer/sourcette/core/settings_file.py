"""Reading `sourcette.toml`."""

import difflib
import os
import re
import tomllib
from typing import Any

from sourcette.core.decoding import decode
from sourcette.core.errors import SourcetteError
from sourcette.core.strings.units import readable_size

MAX_BYTES = 1_000_000
RULES_KEY = "rule"
"""The tables of this name are not settings; `sourcette check` reads them."""


def read_toml(path: str, max_bytes: int = MAX_BYTES) -> tuple[str, dict[str, Any]]:
    """Return a TOML file's text, and what it says."""
    try:
        if not os.path.isfile(path):
            raise SourcetteError(f"{path} is not a regular file")
        with open(path, "rb") as file:
            data = file.read(max_bytes + 1)
        if len(data) > max_bytes:
            raise SourcetteError(f"{path} is over {readable_size(max_bytes)}; shorten it")
        text = decode(data)
        return text, tomllib.loads(text)
    except OSError as error:
        raise SourcetteError(f"cannot read {path}: {error.strerror}") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise SourcetteError(f"{path} is not valid TOML: {error}") from None


def read_settings_file(
    path: str, known: tuple[str, ...], allowed: tuple[str, ...]
) -> list[tuple[str, Any, str]]:
    """Return the name, value and place (file and line) of each setting in the file."""
    text, table = read_toml(path)
    table.pop(RULES_KEY, None)
    found = []
    for key, value in table.items():
        name = key.lower().replace("-", "_")
        place = f"{path}, line {_line_of(key, text)}"
        if name not in known:
            close = difflib.get_close_matches(name, [*known, RULES_KEY], n=1)
            hint = f"did you mean {close[0]!r}?" if close else f"known: {', '.join(allowed)}"
            raise SourcetteError(f"{place}: unknown setting {key!r}; {hint}")
        if name not in allowed:
            raise SourcetteError(
                f"{place}: a project cannot set {key!r}; move it to your own settings file"
            )
        found.append((name, value, place))
    return found


def _line_of(key: str, text: str) -> int:
    found = re.search(rf"""^[ \t\["']*{re.escape(key)}\b""", text, re.MULTILINE)
    return text.count("\n", 0, found.start()) + 1 if found else 1
