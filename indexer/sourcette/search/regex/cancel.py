"""Ending a search from another thread."""

from __future__ import annotations

from _thread import allocate_lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


class Cancel:
    """Pass one to a search; `cancel()` then ends its ripgreps, and it raises `TimeoutError`."""

    def __init__(self) -> None:
        self.cancelled = False
        self._lock = allocate_lock()
        self._actions: list[Callable[[], None]] = []

    def cancel(self) -> None:
        with self._lock:
            self.cancelled = True
            actions, self._actions = self._actions, []
        for action in actions:
            action()

    def on_cancel(self, action: Callable[[], None]) -> None:
        with self._lock:
            if not self.cancelled:
                self._actions.append(action)
                return
        action()
