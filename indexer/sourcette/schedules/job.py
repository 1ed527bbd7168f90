"""A refresh of an index, as a scheduler on this machine has to run it."""

import os
from dataclasses import dataclass

from sourcette.core.environment import inherited_variables
from sourcette.core.errors import SourcetteError
from sourcette.core.programs import find_program

_DEFAULT_PATH = ("/usr/bin", "/bin")


@dataclass(frozen=True)
class LocalJob:
    name: str
    """Tells this job's files from another's."""
    minutes: int
    command: tuple[str, ...]
    environment: dict[str, str]
    follow_ups: tuple[tuple[str, ...], ...] = ()
    """The commands that come after `command`, the refresh."""


def job_environment() -> dict[str, str]:
    """Return what a job needs of this shell's environment, to see what `index` sees here."""
    variables = inherited_variables(with_index=False)
    git = find_program("git")
    if git and os.path.dirname(git) not in _DEFAULT_PATH:
        variables["PATH"] = ":".join([os.path.dirname(git), *_DEFAULT_PATH])
    return variables


def single_line(word: str) -> str:
    if not word.isprintable():
        raise SourcetteError(
            f"{word!r} has a character that a job's file cannot hold; rename it, or link to it"
        )
    return word
