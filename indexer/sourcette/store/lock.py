"""A lock that the system releases when its holder dies, and that says who holds it.

The filelock package does not do this job. Every `grep` asks whether a watcher holds its lock, and
importing filelock takes longer than a whole search. It also has no place for the holder's note.
"""

from __future__ import annotations

import os
import sys

if sys.platform == "win32":
    import msvcrt

    def _try_lock(descriptor: int) -> bool:
        # Far past the text, because Windows lets nobody read a locked byte.
        os.lseek(descriptor, 1 << 20, os.SEEK_SET)
        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except OSError:
            return False
        finally:
            os.lseek(descriptor, 0, os.SEEK_SET)
        return True
else:
    import fcntl

    def _try_lock(descriptor: int) -> bool:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True


class Lock:
    def __init__(self, path: str) -> None:
        self.path = path
        self._descriptor = -1

    def acquire(self, holder: str) -> bool:
        """Take the lock if it is free, leaving `holder` for others to read."""
        while True:
            flags = os.O_RDWR | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0)
            descriptor = os.open(self.path, flags, 0o666)
            if not _try_lock(descriptor):
                os.close(descriptor)
                return False
            try:
                # The last holder may have removed the file between our open and our lock.
                current = os.path.samestat(os.fstat(descriptor), os.stat(self.path))
            except FileNotFoundError:
                current = False
            if current:
                break
            os.close(descriptor)
        self._descriptor = descriptor
        try:
            os.ftruncate(descriptor, 0)
            os.write(descriptor, os.fsencode(holder))
        except OSError:
            pass  # A full disk: the lock holds without the note.
        return True

    def release(self) -> None:
        if sys.platform == "win32":
            os.close(self._descriptor)
        try:
            os.unlink(self.path)
        except OSError:
            pass  # Gone already, or on Windows open in the next holder.
        if sys.platform != "win32":
            os.close(self._descriptor)

    def holder(self) -> str | None:
        """Return what the live holder wrote, or None if the lock is free."""
        try:
            with open(self.path, "rb") as file:
                return None if _try_lock(file.fileno()) else os.fsdecode(file.read(1000))
        except OSError:
            return None
