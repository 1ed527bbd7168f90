"""The environment variables that change what sourcette does.

A scheduled job or an agent's server starts without the user's shell. It must be given these, or
it would read other settings, and find other folders attached, than the user's own commands do.
"""

import os

from sourcette.core.settings import Settings

_FOLDERS = ("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME")
_EMBEDDING_MODEL = ("HF_HOME", "HF_HUB_CACHE", "HF_HUB_OFFLINE")
INDEX_VARIABLE = "SOURCETTE_DB"


def inherited_variables(*, with_index: bool) -> dict[str, str]:
    """Return those that are set here. Leave the index's out for a command that names its own."""
    settings = [f"SOURCETTE_{name.upper()}" for name in Settings._fields]
    names = [*_FOLDERS, *_EMBEDDING_MODEL, *settings]
    if with_index:
        names.append(INDEX_VARIABLE)
    return {name: os.environ[name] for name in sorted(names) if os.environ.get(name)}
