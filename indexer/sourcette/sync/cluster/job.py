"""What a cluster's worker is sent, and what it sends back."""

from dataclasses import dataclass, field
from importlib.metadata import version

from sourcette.core.settings import Settings
from sourcette.store.connection import FORMAT_VERSION
from sourcette.store.projects import Project

JOB_FILE, OUTCOME_FILE = "job", "outcome"
"""The files in which a worker and its building process pass them."""


@dataclass(frozen=True)
class ShardJob:
    project: Project
    settings: Settings
    """The caller's: a worker's own play no part."""
    stages: tuple[str, ...]
    shard: tuple[bytes, ...]
    """The project as it was last built, with the files stage brought up to date."""
    digests: dict[bytes, bytes]
    """Of each text file. A folder on the worker serves as the source only if all agree."""
    build: str
    """See `build_signature`."""
    trigger: str = "manual"
    url: str | None = None
    commit: str | None = None
    source: dict[bytes, bytes] | None = None
    """Each text file, compressed, once a worker has said that it cannot get them."""


@dataclass(frozen=True)
class Outcome:
    shard: tuple[bytes, ...] = ()
    stage_ms: dict[str, int] = field(default_factory=dict)
    notices: tuple[str, ...] = ()
    error: str | None = None
    needs_source: bool = False


def build_signature() -> str:
    """Return what a worker and its caller must agree on for a shard to be the same."""
    return f"sourcette {version('sourcette')} (format {FORMAT_VERSION})"
