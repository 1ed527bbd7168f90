"""Letting this process hold many files open."""

import sys
from functools import cache

_WANTED = 10_240
"""The most that macOS grants, whatever hard limit it reports."""


@cache
def raise_open_file_limit() -> None:
    """Raise the soft limit, which is 256 on macOS: a server needs several files for each index."""
    if sys.platform == "win32":
        return
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed = _WANTED if hard == resource.RLIM_INFINITY else min(_WANTED, hard)
    if soft != resource.RLIM_INFINITY and soft < allowed:
        try:
            resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
        except (ValueError, OSError):
            pass  # A sandbox may forbid it, and a few indexes fit anyway.
