"""The task that a Dask worker runs for one project.

Each of the worker's threads hands its jobs to a process of its own, which it keeps. So builds
use separate cores, cannot disturb one another's seeded random numbers, may start processes
(a worker is a daemon and may not), and fail only their project if they crash.
"""

import os
import pickle
import queue
import subprocess
import sys
import tempfile

from distributed import get_worker

from sourcette.sync.cluster.job import JOB_FILE, OUTCOME_FILE, Outcome, ShardJob

_idle: "queue.LifoQueue[subprocess.Popen[bytes]]" = queue.LifoQueue()


def run_job(job: ShardJob) -> Outcome:
    # Dask empties this folder after a worker that was killed.
    with tempfile.TemporaryDirectory(dir=get_worker().local_directory) as scratch:
        with open(os.path.join(scratch, JOB_FILE), "wb") as file:
            pickle.dump(job, file)
        builder = _builder()
        assert builder.stdin and builder.stdout
        builder.stdin.write(os.fsencode(scratch) + b"\n")
        if not builder.stdout.readline():
            builder.communicate()
            return Outcome(
                error=f"its build on {get_worker().address} ended with status "
                f"{builder.returncode}; see that worker's log and its free memory"
            )
        _idle.put(builder)
        with open(os.path.join(scratch, OUTCOME_FILE), "rb") as file:
            outcome: Outcome = pickle.load(file)
        return outcome


def _builder() -> "subprocess.Popen[bytes]":
    try:
        while (builder := _idle.get_nowait()).poll() is not None:
            builder.communicate()
    except queue.Empty:
        command = [sys.executable, "-P", "-m", "sourcette.sync.cluster.shard_build"]
        return subprocess.Popen(command, 0, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    return builder
