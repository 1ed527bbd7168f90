"""What a sync is asked to do, and what it reports."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class SyncOptions:
    rebuild: bool = False
    only: tuple[str, ...] = ()
    trigger: str = "manual"
    flags: dict[str, Any] = field(default_factory=dict)
    """Settings given for this run."""
    to_follow: tuple[str, ...] = ()
    """Stages that belong to the same rebuild, but are run afterwards, as on a cluster."""


@dataclass(frozen=True)
class SyncSummary:
    """One project's run, as in `sync_runs`."""

    project: str
    trigger: str
    started_at: str
    duration_ms: int = 0
    total_files: int = 0
    skipped_mtime: int = 0
    indexed_files: int = 0
    removed_files: int = 0
    error_files: int = 0
    cancelled: bool = False
    stage_ms: dict[str, int] = field(default_factory=dict)
    error: str | None = None
    partial: bool = False
