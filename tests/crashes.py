"""Killing a sync, and checking what it leaves. Shared by the tests and the benchmark."""

import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

from contents import contents
from sourcette import Index

_SIGNAL_AT_A_TASK = """
import os, sys
from sourcette.cli import main
from sourcette.store.run import Run

wanted, signal = sys.argv.pop(1), int(sys.argv.pop(1))
progress = Run.progress

def signal_once_under_way(run, task, done, total):
    if task == wanted and done:
        os.killpg(0, signal) if signal != 9 else os.kill(os.getpid(), signal)
    progress(run, task, done, total)

Run.progress = signal_once_under_way
main()
"""


def start_sync(location, *options, signal_at=None, **popen):
    """Start `sourcette index`. `signal_at` is a task, and a signal to get in the midst of it."""
    program = ["-c", _SIGNAL_AT_A_TASK, *map(str, signal_at)] if signal_at else ["-m", "sourcette"]
    command = [sys.executable, *program, "index", "--db", location, *options]
    return subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, start_new_session=True, **popen
    )


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)
    return result


def has_processes(group):
    """Tell whether any process of a group that `start_sync` began is still running."""
    listed = subprocess.run(["ps", "-A", "-o", "pgid=,stat="], capture_output=True, text=True)
    states = [line.split() for line in listed.stdout.splitlines()]
    return any(int(pgid) == group and not state.startswith("Z") for pgid, state in states)


def check_recovers(location, expected, patterns):
    """Check that the index is whole, answers, and after one more sync equals `expected`."""
    with closing(sqlite3.connect(location)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    index = Index(location)
    assert [index.grep(pattern).rows() for pattern in patterns] == expected[-len(patterns) :]
    index.sync()
    assert contents(location, patterns) == expected
    folder, name = os.path.split(location)
    assert [other for other in os.listdir(folder) if other.startswith(name)] == [name]
