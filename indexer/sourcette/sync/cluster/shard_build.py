"""Building a shard on a worker, and the process that does so: `python -m` this module.

The process reads the name of a folder from each line of its input, builds the job that it
finds there, leaves the outcome beside it and answers with an empty line.
"""

import os
import pickle
import queue
import shutil
import sqlite3
import sys
import time
from functools import partial
from threading import Event, Thread

from sourcette.core.errors import Cancelled, SourcetteError
from sourcette.core.reporter import Collector
from sourcette.store.projects import stored_root
from sourcette.store.run import Run
from sourcette.store.writer import writing
from sourcette.sync.cluster.job import JOB_FILE, OUTCOME_FILE, Outcome, ShardJob, build_signature
from sourcette.sync.cluster.shards import pack_shard, unpack_shard
from sourcette.sync.cluster.source import source_root
from sourcette.sync.contents import read_contents
from sourcette.sync.stages import run_stage, update_stage


def build_shard(job: ShardJob, scratch: str, stop: Event) -> Outcome:
    """Run the job's stages in the empty folder `scratch`."""
    if job.build != build_signature():
        return Outcome(error=f"a worker has {build_signature()}; install {job.build} on it")
    path, reporter = os.path.join(scratch, "shard.db"), Collector()
    settings = job.settings.replace(jobs=job.settings.jobs or 1)  # Dask counts one core a task.
    try:
        with source_root(job, scratch) as root:
            if root is None:
                return Outcome(needs_source=True)
            unpack_shard(job.shard, path)
            with writing(path, "a shard") as db:
                db.execute("DELETE FROM projects WHERE id != ?", (job.project.id,))
                db.execute("UPDATE projects SET root = ?", (stored_root(root),))
                run = Run(db, job.project.replace(root=root), settings, reporter, stop, job.trigger)
                stage_ms = {stage: _run_stage(run, stage) for stage in job.stages}
        return Outcome(pack_shard(path), stage_ms, tuple(reporter.notices))
    except (SourcetteError, OSError, sqlite3.Error) as error:
        return Outcome(error=f"on a worker: {error}")


def _run_stage(run: Run, stage: str) -> int:
    started = time.monotonic()
    if stage == "text":
        run_stage(run, stage, partial(read_contents, run, with_text=True))
    else:
        update_stage(run, stage)
    return round((time.monotonic() - started) * 1000)


def _serve() -> None:
    # On descriptors of our own, out of reach of libraries and of the processes that they start.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    folders: queue.SimpleQueue[str | None] = queue.SimpleQueue()
    stop = Event()

    def listen() -> None:
        for line in requests:
            folders.put(os.fsdecode(line.rstrip(b"\n")))
        stop.set()  # The worker is gone, or has given the job up.
        folders.put(None)

    Thread(target=listen, daemon=True).start()
    while scratch := folders.get():
        try:
            with open(os.path.join(scratch, JOB_FILE), "rb") as file:
                outcome = build_shard(pickle.load(file), scratch, stop)
            with open(os.path.join(scratch, OUTCOME_FILE), "wb") as answer:
                pickle.dump(outcome, answer)
            os.write(replies, b"\n")
        except (Cancelled, BrokenPipeError):
            shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    try:
        _serve()
    except KeyboardInterrupt:
        sys.exit(130)
