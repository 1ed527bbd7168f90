"""Jobs under way on a Dask cluster."""

import logging
import queue
import time
import uuid
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from distributed import CancelledError, Client, KilledWorker

from sourcette.core.errors import SourcetteError
from sourcette.core.reporter import Reporter
from sourcette.sync.cluster.job import Outcome, ShardJob
from sourcette.sync.cluster.task import run_job

CONNECT_SECONDS = 10
NO_WORKER_SECONDS = 600
"""Long enough for a cluster that starts its workers when it sees tasks."""


@contextmanager
def connect(address: str, reporter: Reporter) -> Iterator["JobQueue"]:
    # Its log repeats, with tracebacks, what we report for each project.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise SourcetteError(
            f"cannot reach a Dask scheduler at {address}: {error}; start one with "
            "`dask scheduler` and give the address that it prints"
        ) from None
    try:
        yield JobQueue(client, address, reporter)
    finally:
        client.close()


class JobQueue:
    def __init__(self, client: Any, address: str, reporter: Reporter) -> None:
        self._client, self._address, self._reporter = client, address, reporter
        self._running: dict[Any, int] = {}
        self._finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._failure: str | None = None
        self._threads = 0
        self._counted_at = float("-inf")
        self._manned_at = time.monotonic()

    def has_room(self) -> bool:
        """Two jobs a thread keep the workers busy, and bound what the scheduler must hold."""
        return len(self._running) < 2 * max(1, self._thread_count())

    def _thread_count(self) -> int:
        if time.monotonic() - self._counted_at > 1:
            self._counted_at = time.monotonic()
            self._threads = 0
            if self._is_connected():
                with suppress(OSError):  # The scheduler's loss shows in the jobs.
                    self._threads = sum(self._client.nthreads().values())
            if self._threads or not self._running:
                self._manned_at = self._counted_at
        return self._threads

    def _is_connected(self) -> bool:
        return bool(self._client.status == "running")

    def submit(self, job: ShardJob) -> None:
        if not self._is_connected():
            self._failure = f"the scheduler at {self._address} is gone; start it and run again"
        if self._failure:
            raise SourcetteError(self._failure)
        with warnings.catch_warnings():
            # In the task itself, so that the scheduler can run it again: scattered data is
            # lost with the worker that holds it.
            warnings.filterwarnings("ignore", "Sending large graph")
            future = self._client.submit(run_job, job, key=f"sourcette-{uuid.uuid4().hex}")
        self._running[future] = job.project.id
        future.add_done_callback(self._finished.put)

    def collect(self, seconds: float) -> list[tuple[int, Outcome]]:
        """Wait up to `seconds` for a job to end, and return its project's id and its outcome."""
        try:
            future = self._finished.get(timeout=seconds)
        except queue.Empty:
            return self._check_workers()
        if future not in self._running:
            return []
        if future.status in ("pending", "lost"):  # Its worker died before we fetched the shard.
            future.add_done_callback(self._finished.put)
            return []
        return [(self._running.pop(future), _outcome(future))]

    def _check_workers(self) -> list[tuple[int, Outcome]]:
        if self._thread_count() or not self._is_connected():
            return []
        remedy = f"start one with `dask worker {self._address}`"
        if time.monotonic() - self._manned_at < NO_WORKER_SECONDS:
            self._reporter.notice(f"waiting for a worker; {remedy}")
            return []
        self._failure = f"the cluster has no worker; {remedy}"
        given_up, self._running = self._running, {}
        return [(project, Outcome(error=self._failure)) for project in given_up.values()]


def _outcome(future: Any) -> Outcome:
    try:
        outcome: Outcome = future.result(timeout=NO_WORKER_SECONDS)
    except CancelledError:
        return Outcome(error="the scheduler is gone or dropped the task; check it and run again")
    except KilledWorker:
        return Outcome(error="its workers kept dying; give them more memory")
    except Exception as error:  # noqa: BLE001 - Whatever a remote machine raised.
        return Outcome(error=f"the cluster failed: {type(error).__name__}: {error}")
    return outcome
