"""Parsing on all cores.

The workers are fresh interpreters on pipes. Unlike those of `multiprocessing` they never import
the caller's script, inherit no lock, start under a daemon, and end with their parent.
"""

import json
import pickle
import subprocess
import sys
import time
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from threading import Lock

from sourcette.core.batches import batches
from sourcette.core.errors import SourcetteError
from sourcette.stages.graph.facts import Parsed
from sourcette.stages.graph.parsing.files import TOO_SLOW, Task, parse_file
from sourcette.stages.graph.parsing.grammars import PARSE_SECONDS

IN_PROCESS_BYTES = 500_000
"""Less than this is parsed before a worker would have started."""
_BATCH_BYTES = 500_000
_BATCH_FILES = 200
_MAX_WORKERS = 32
# With -P and the caller's path last, no file of the project can stand in for a module.
_PROGRAM = (
    "import json, sys; sys.path += json.loads(sys.argv[1]);"
    "from sourcette.stages.graph.parsing.worker import main; main()"
)


def parse_all(tasks: Sequence[Task], workers: int) -> Generator[Parsed, None, None]:
    """Yield the result of each task, in order. Close it to stop the workers early."""
    size = sum(min(task.size, task.limit) for task in tasks)
    if size < IN_PROCESS_BYTES:
        yield from map(parse_file, tasks)
        return
    crew = [_Worker() for _ in range(min(workers, _MAX_WORKERS, size // _BATCH_BYTES + 1))]
    idle: SimpleQueue[_Worker] = SimpleQueue()
    for worker in crew:
        idle.put(worker)

    def work(batch: Sequence[Task]) -> list[Parsed]:
        worker = idle.get()
        try:
            return worker.parse(batch)
        finally:
            idle.put(worker)

    waiting = deque(
        batches(tasks, max_items=_BATCH_FILES, max_size=_BATCH_BYTES, size_of=lambda t: t.size)
    )
    running: deque[Future[list[Parsed]]] = deque()
    threads = ThreadPoolExecutor(len(crew))
    try:
        while waiting or running:
            while waiting and len(running) < 16 * len(crew):
                running.append(threads.submit(work, waiting.popleft()))
            yield from running.popleft().result()
    finally:
        for worker in crew:
            worker.dismiss()
        threads.shutdown(cancel_futures=True)
        for worker in crew:
            worker.reap()


class _Worker:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._dismissed = False
        self._lock = Lock()

    def parse(self, batch: Sequence[Task]) -> list[Parsed]:
        started = time.monotonic()
        if (results := self._ask(batch)) is not None:
            return results
        if len(batch) > 1:
            return [result for task in batch for result in self.parse([task])]
        if time.monotonic() - started >= PARSE_SECONDS:
            return [TOO_SLOW]
        if self._ask([]) is None:
            raise SourcetteError(f"cannot start {sys.executable} to parse; reinstall sourcette")
        return [Parsed(skip=("parser crashed", None))]

    def _ask(self, batch: Sequence[Task]) -> list[Parsed] | None:
        with self._lock:
            if self._dismissed:
                return []
            process = self._process = self._process or subprocess.Popen(
                [sys.executable, "-P", "-c", _PROGRAM, json.dumps(sys.path, default=str)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,  # Ctrl-C is for the parent alone.
            )
        assert process.stdin and process.stdout
        try:
            pickle.dump(batch, process.stdin)
            process.stdin.flush()
            results: list[Parsed] = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.reap()
            return None
        return results

    def dismiss(self) -> None:
        """End the process, from any thread."""
        with self._lock:
            self._dismissed = True
            if self._process:
                self._process.kill()
                self._process.wait()

    def reap(self) -> None:
        with self._lock:
            process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()
