"""Building the index while the server answers: `python -m` this module.

In a process of its own, so that tools do not queue behind it and its memory is given back. It
reads the index and the folders from one line of input, stops when that input is closed, which
also happens if the server dies, and prints its error if it has one.
"""

import json
import subprocess
import sys
from contextlib import suppress
from threading import Thread

from sourcette.core.children import parent_ended
from sourcette.core.errors import SourcetteError
from sourcette.index import Index

_MAX_ERROR_CHARACTERS = 2000


class BackgroundSync:
    def __init__(self, index: str, folders: list[str]) -> None:
        self._request = json.dumps([index, folders]).encode() + b"\n"
        self._process: subprocess.Popen[bytes] | None = None
        self._reader: Thread | None = None
        self.error: str | None = None

    @property
    def is_running(self) -> bool:
        return self._reader is not None and self._reader.is_alive()

    def start(self) -> None:
        """Start, or go on from where `stop` left off."""
        command = [sys.executable, "-P", "-m", __name__]
        self._process = subprocess.Popen(
            command, bufsize=0, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        assert self._process.stdin
        self._process.stdin.write(self._request)
        self._reader = Thread(target=self._await_end, args=[self._process], daemon=True)
        self._reader.start()

    def _await_end(self, process: "subprocess.Popen[bytes]") -> None:
        assert process.stdout
        with process.stdout:
            said = process.stdout.read().decode(errors="replace").strip()
        failed = process.wait() > 0
        if failed and not said:
            said = "indexing failed; run `sourcette index` to see why"
        self.error = said or None

    def stop(self, seconds: float) -> None:
        """Cancel, and after `seconds` kill. Either way finished work is kept."""
        if self._process and self._process.stdin and self._reader:
            self._process.stdin.close()
            self._reader.join(seconds)
            self._process.kill()
            self._reader.join(seconds)


def _main() -> None:
    location, folders = json.loads(sys.stdin.buffer.readline())
    try:
        Index(location).sync(*folders, trigger="open", wait=True, stop=parent_ended())
    except SourcetteError as error:
        sys.stdout.buffer.write(str(error)[:_MAX_ERROR_CHARACTERS].encode(errors="replace"))


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        _main()
