"""Helper processes that end when their parent does, however it ends.

The parent keeps the child's standard input open and writes nothing more to it. When the parent
closes that pipe, or dies, the child's read returns.
"""

import os
from threading import Event, Thread


def parent_ended() -> Event:
    """Return an event that is set once this process's standard input has been closed."""
    # On Windows, loading a library such as numpy looks at standard input, and waits for ever
    # if a thread is reading it. So the thread reads a copy, and standard input becomes empty.
    pipe = os.dup(0)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    ended = Event()

    def wait() -> None:
        while os.read(pipe, 1024):
            pass
        ended.set()

    Thread(target=wait, daemon=True).start()
    return ended
