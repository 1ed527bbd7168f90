"""How other processes find the watcher and catch up with it.

They meet in a folder of the user's state that the watcher also watches. A reader makes a file
there; the system reports it after every earlier write to the tree, so when the watcher answers
it has heard of all those writes.
"""

from __future__ import annotations

import os
import time

from sourcette.store.attachments import index_state_folder
from sourcette.store.lock import Lock

PENDING, FLUSH, STOP, ANSWER = "pending", "flush", "stop", "answer"
"""Questions: which paths are not stored yet; store them first (`.STAGE` may follow); exit."""


def watcher_lock(index: str) -> Lock:
    return Lock(os.path.join(index_state_folder(index), "watcher"))


def mailbox(index: str) -> str:
    return os.path.join(index_state_folder(index), "mailbox")


def ask_watcher(index: str, question: str, seconds: float) -> dict[str, set[bytes]] | None:
    """Return the watched projects, each with its changed paths that are not stored yet.

    A project that the watcher cannot vouch for is left out. None: no watcher answered in time.
    """
    if watcher_lock(index).holder() is None:
        return None
    stem = os.path.join(mailbox(index), f"{os.getpid()}-{time.monotonic_ns()}.")
    deadline, pause = time.monotonic() + seconds, 0.0005
    try:
        open(stem + question, "wb").close()
        while not os.path.exists(stem + ANSWER):
            if time.monotonic() > deadline or (pause > 0.01 and not watcher_lock(index).holder()):
                return None
            time.sleep(pause)
            pause = min(pause * 1.1, 0.02)
        with open(stem + ANSWER, "rb") as file:
            records = [record.split(b"\0") for record in file.read().split(b"\0\0") if record]
        return {name.decode(): set(paths) for name, *paths in records}
    except OSError:
        return None
    finally:
        for suffix in (question, ANSWER):
            try:
                os.unlink(stem + suffix)
            except OSError:
                pass


def encode_answer(pending: dict[str, set[bytes]]) -> bytes:
    return b"\0\0".join(b"\0".join([name.encode(), *paths]) for name, paths in pending.items())
