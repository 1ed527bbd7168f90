"""Settings: from flags, then `SOURCETTE_*`, then the project's file, then the user's."""

from __future__ import annotations

import os

from sourcette.core.errors import SourcetteError
from sourcette.core.folders import config_folder
from sourcette.core.kinds.secrets import DEFAULT_SECRETS, secrets_in_force
from sourcette.core.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

FILE_NAME = "sourcette.toml"
STAGES = ("files", "text", "graph", "history", "analysis", "ranking", "embeddings", "trends")
ROLES = ("source", "test", "example", "generated", "vendored", "docs", "config", "data", "asset")

REMEMBERED = ("max_depth", "max_entries", "skip", "store_source")
"""What a project keeps from the flags and environment of its last run."""

PROJECT_MAY_SET = (*REMEMBERED, "ignore", "secrets", "authors", "roles")
"""A project's own file is not trusted to name a program, model, address or folder."""

_RANGES = {
    "max_depth": (1, 100),
    "max_entries": (1, 2_500_000),
    "jobs": (0, 1024),
    "embedding_budget": (0, 10_000_000),
}


class Settings(Record):
    """The docstrings here are also the manual's list of settings."""

    max_depth: int = 40
    """Deeper folders are not entered. From 1 to 100."""
    max_entries: int = 500_000
    """The walk stops after this many files and folders. From 1 to 2,500,000."""
    skip: tuple[str, ...] = ()
    """Stages to leave out, with those that need them. `none` clears the list."""
    store_source: bool = False
    """Keep the compressed text in the index, so that it works with no checkout."""
    ignore: tuple[str, ...] = ("node_modules", ".venv", "__pycache__", "target:Cargo.toml")
    """Folder names to leave out. `NAME:FILE` leaves NAME out only beside FILE."""
    secrets: tuple[str, ...] = DEFAULT_SECRETS
    """Globs for the names of files whose content is never stored. `!` makes an exception. A
    project's list, or one of nothing but exceptions, adds to the default."""
    authors: str = ""
    """`names` or `pseudonyms`. Unset, a project stays as it is, and a new one has names."""
    roles: tuple[str, ...] = ()
    """Corrections to the roles of files, each as `ROLE:GLOB`. The last that matches wins."""
    jobs: int = 0
    """Threads or processes for each stage; 0 is one for each core."""
    max_text_bytes: int = 64_000_000
    """A larger file is not indexed for search, so every search reads it."""
    max_parse_bytes: int = 2_000_000
    """A larger file is not parsed."""
    max_c_bytes: int = 100_000_000
    """A project with more C than this gets an outline of it, without fields and constants."""
    trusted_roots: tuple[str, ...] = ()
    """Folders below which any index may read its projects' source, as on a server."""
    ripgrep: str = "rg"
    """The program that confirms matches."""
    embedding_model: str = "Xenova/all-MiniLM-L6-v2"
    """A model on Hugging Face, a folder, or `char-ngrams` for none."""
    embedding_file: str = ""
    """The model's ONNX file, if it is not found by itself."""
    embedding_revision: str = ""
    """A commit, tag or branch of the model. The default model's is pinned."""
    embedding_budget: int = 10_000
    """How many of a project's definitions get a vector, the most central first."""

    @property
    def workers(self) -> int:
        if self.jobs:
            return self.jobs
        if hasattr(os, "sched_getaffinity"):
            return len(os.sched_getaffinity(0))
        return os.cpu_count() or 1


def load_settings(
    root: str | None = None,
    remembered: Mapping[str, Any] | None = None,
    flags: Mapping[str, Any] | None = None,
) -> Settings:
    """Return the settings for the project at `root`, or the user's own if there is none."""
    users = _from_file(os.path.join(config_folder(), FILE_NAME), Settings._fields)
    own = {} if root is None else _from_file(os.path.join(root, FILE_NAME), PROJECT_MAY_SET)
    if users.get("authors") == "pseudonyms":  # A project cannot undo its user's choice.
        own.pop("authors", None)
    remembered, explicit = remembered or {}, explicit_settings(flags or {})
    kept = {name: value for name, value in remembered.items() if name in REMEMBERED}
    secrets = secrets_in_force(
        (users | explicit).get("secrets"), own.get("secrets", ()), remembered.get("secrets")
    )
    values: dict[str, Any] = users | own | kept | explicit | {"secrets": secrets}
    return Settings(**values)


def explicit_settings(flags: Mapping[str, Any]) -> dict[str, Any]:
    """Return what the environment and `flags` set. A flag of None was not given."""
    values = {}
    for name in Settings._fields:
        variable = f"SOURCETTE_{name.upper()}"
        if flags.get(name) is not None:
            values[name] = checked(name, flags[name], name)
        elif os.environ.get(variable):
            values[name] = checked(name, os.environ[variable], variable)
    return values


def _from_file(path: str, allowed: tuple[str, ...]) -> dict[str, Any]:
    if not os.path.isfile(path):
        return {}
    from sourcette.core.settings_file import read_settings_file

    found = read_settings_file(path, Settings._fields, allowed)
    return {name: checked(name, value, place) for name, value, place in found}


def checked(name: str, value: Any, place: str) -> Any:
    """Return `value` as the type of setting `name`, or say what is wrong with it at `place`."""
    default = getattr(Settings, name)
    if isinstance(default, bool):
        word = str(value).strip().lower()
        if word not in ("1", "true", "yes", "on", "0", "false", "no", "off"):
            raise SourcetteError(f"{place}: {value!r} is not true or false")
        return word in ("1", "true", "yes", "on")
    if isinstance(default, int):
        try:
            number = int(str(value))
        except ValueError:
            raise SourcetteError(f"{place}: {value!r} is not a whole number") from None
        low, high = _RANGES.get(name, (1, 2_000_000_000))
        return min(max(number, low), high)
    if isinstance(default, str):
        if not isinstance(value, str):
            raise SourcetteError(f"{place}: {value!r} is not text; put it in quotes")
        if name == "authors" and value not in ("names", "pseudonyms"):
            raise SourcetteError(f'{place}: {value!r} is neither "names" nor "pseudonyms"')
        return value
    if name == "roles":
        return _checked_roles(value, place)
    return _checked_list(name, value, place)


def _checked_list(name: str, value: Any, place: str) -> tuple[str, ...]:
    if isinstance(value, str):
        value = value.split(os.pathsep if name == "trusted_roots" else ",")
    if not isinstance(value, list | tuple) or not all(isinstance(item, str) for item in value):
        raise SourcetteError(f'{place}: {value!r} is not a list of text, such as ["a", "b"]')
    items = tuple(item.strip() for item in value if item.strip())
    if name != "skip":
        return items
    stages = checked_stages([item for item in items if item.lower() != "none"], place)
    if "files" in stages:
        raise SourcetteError(f"{place}: the files stage cannot be skipped; every stage needs it")
    return stages


def _checked_roles(value: Any, place: str) -> tuple[str, ...]:
    """Take a table such as `{generated = ["client/**"]}`, or entries such as `test:qa/**`."""
    if isinstance(value, dict):
        value = [
            f"{role}:{glob}"
            for role, globs in value.items()
            for glob in _checked_list("roles", globs, place)
        ]
    entries = _checked_list("roles", value, place)
    for entry in entries:
        role, _, glob = entry.partition(":")
        if role not in ROLES or not glob:
            raise SourcetteError(
                f"{place}: {entry!r} is not a role and a glob, such as 'generated:client/**'; "
                f"the roles are {', '.join(ROLES)}"
            )
    return entries


def checked_stages(names: list[str], place: str) -> tuple[str, ...]:
    for name in names:
        if name.lower() not in STAGES:
            raise SourcetteError(f"{place}: no stage {name!r}; choose from {', '.join(STAGES)}")
    return tuple(name.lower() for name in names)
