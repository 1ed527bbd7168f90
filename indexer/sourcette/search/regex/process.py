"""Running ripgrep with its output going to a scratch file.

A file, unlike a pipe, never makes ripgrep wait for its reader, so several can run at once
while their results are taken in order by one thread.
"""

from __future__ import annotations

import os

from sourcette.core.errors import PatternError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import IO

_SIGKILL = 9


def scratch_file(*, large: bool = False) -> IO[bytes]:
    if hasattr(os, "memfd_create") and not large:
        return open(os.memfd_create("sourcette"), "w+b", buffering=0)
    import tempfile

    return tempfile.TemporaryFile(buffering=0)


def input_file(feed: bytes) -> IO[bytes]:
    """Return a standard input for ripgrep that holds `feed`, or nothing."""
    if not feed:
        return open(os.devnull, "rb")
    file = scratch_file()
    file.write(feed)
    file.seek(0)
    return file


def refusal(errors: bytes) -> PatternError:
    """Return ripgrep's own message for a search that it would not start."""
    return PatternError(errors.decode("utf-8", "replace").strip().removeprefix("rg: "))


class Job:
    """Finished work: a status as ripgrep's, and what was written."""

    def __init__(self, *, large: bool = False) -> None:
        self.output, self.errors = scratch_file(large=large), scratch_file()
        self.status: int | None = None

    def wait(self) -> int:
        assert self.status is not None
        self.output.seek(0)
        self.errors.seek(0)
        return self.status

    def kill(self) -> None:
        pass

    def close(self) -> None:
        self.kill()
        self.wait()
        self.output.close()
        self.errors.close()


class Process(Job):
    def __init__(
        self, command: list[bytes], cwd: str | None, *, large: bool = False, feed: bytes = b""
    ) -> None:
        super().__init__(large=large)
        self._process = None
        with input_file(feed) as stdin:
            if cwd is None and hasattr(os, "posix_spawn"):
                # Spares the command line the import of subprocess.
                streams = enumerate((stdin, self.output, self.errors))
                actions = [(os.POSIX_SPAWN_DUP2, file.fileno(), to) for to, file in streams]
                self._pid = os.posix_spawn(command[0], command, os.environb, file_actions=actions)
            else:
                from subprocess import Popen

                self._process = Popen(
                    command, cwd=cwd, stdin=stdin, stdout=self.output, stderr=self.errors
                )

    def wait(self) -> int:
        if self._process is not None:
            self.status = self._process.wait()
        elif self.status is None:
            self.status = os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])
        return super().wait()

    def kill(self) -> None:
        if self._process is not None:
            self._process.kill()
        elif self.status is None:
            try:
                os.kill(self._pid, _SIGKILL)
            except ProcessLookupError:
                pass
