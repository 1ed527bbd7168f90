"""Pausing Python's garbage collector during bulk work."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def without_collections() -> Iterator[None]:
    """For work that keeps very many small objects, and no cycle that the collector could free."""
    was_enabled = gc.isenabled()
    if was_enabled:  # Else another thread may enable it at any moment, and it must stay so.
        gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
