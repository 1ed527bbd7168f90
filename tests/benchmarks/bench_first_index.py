"""A first index of a large project: its CPU, the graph stage's memory, and the size of references.

python tests/benchmarks/bench_first_index.py [linux | A/FOLDER] [--release PROGRAM] [--outline]

PROGRAM is the `sourcette` of release 0.1, which is then measured too. `--outline` reads C as in a
project of Linux's size, so that a few of its folders can stand in for it. Embeddings and past
trends are left out. All of Linux takes about a quarter of an hour with the release.
"""

import argparse
import os
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

import psutil
from harness import SOURCETTE, WORK, corpus, print_table

SAMPLE_SECONDS = 0.25
REFERENCE_TABLES = ("_refs", "_uses", "_unresolved")
STEPS = {
    "Files and text": ["--only", "text"],
    "Graph": ["--only", "graph"],
    "Later stages": ["--skip", "embeddings"],
}


class Step(NamedTuple):
    cpu_seconds: float
    seconds: float
    peak_mb: float
    """The most that all its processes held at one time. Shared pages count once for each."""
    added_mb: float


def resident_bytes(process):
    total = 0
    with suppress(psutil.NoSuchProcess):
        for each in (process, *process.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                total += each.memory_info().rss
    return total


def size_of(db):
    return db.stat().st_size if db.exists() else 0


def run_step(command, db, env):
    size, before, started, peak = size_of(db), os.times(), time.perf_counter(), 0
    process = psutil.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, env=env)
    while process.poll() is None:
        peak = max(peak, resident_bytes(process))
        time.sleep(SAMPLE_SECONDS)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    after = os.times()
    cpu = after.children_user + after.children_system
    cpu -= before.children_user + before.children_system
    return Step(cpu, time.perf_counter() - started, peak / 1e6, (size_of(db) - size) / 1e6)


def first_index(program, root, db, env, last_options=()):
    """Run the steps as separate commands, so that the memory of each is its own."""
    steps = {}
    for name, options in STEPS.items():
        more = last_options if "--skip" in options else ()
        steps[name] = run_step([program, "index", root, "--db", db, *options, *more], db, env)
    return steps


def sizes(db):
    """Return the megabytes of the source, and of the references' tables with their indexes."""
    with closing(sqlite3.connect(db)) as connection:
        (source,) = connection.execute(
            "SELECT sum(size) FROM files WHERE kind = 'file' AND language IS NOT NULL"
        ).fetchone()
        (references,) = connection.execute(
            "SELECT sum(pgsize) FROM sqlite_master JOIN dbstat USING (name)"
            f" WHERE tbl_name IN {REFERENCE_TABLES}"
        ).fetchone()
        (count,) = connection.execute("SELECT sum(refs) FROM coverage").fetchone()
    return source / 1e6, references / 1e6, count


def total_cpu(steps):
    return sum(step.cpu_seconds for step in steps.values())


def report(name, results, db):
    print_table(
        f"A first index of {name}",
        ["Version", "Step", "CPU s", "Wall s", "Peak MB, all processes", "MB added"],
        [
            (version, title, *(f"{figure:,.0f}" for figure in step))
            for version, steps in results.items()
            for title, step in steps.items()
        ],
    )
    source, references, count = sizes(db)
    ours, release = results["This"], results.get("0.1")
    rows = [
        ("The graph stage's memory, MB", f"{ours['Graph'].peak_mb:,.0f}", "2,000"),
        (f"Tables of {count:,} references, over the source's size", references / source, 0.5),
    ]
    if release:
        growth = ours["Graph"].added_mb - release["Graph"].added_mb
        rows.append(("All that the graph adds beyond 0.1's, likewise", growth / source, 0.5))
        rows.append(("CPU, over 0.1's", total_cpu(ours) / total_cpu(release), 1.25))
    shown = [(what, f"{x:.2f}" if isinstance(x, float) else x, most) for what, x, most in rows]
    print_table(f"Limits, with {source:,.0f} MB of source", ["Measure", "Found", "Limit"], shown)


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("corpus", nargs="?", default="linux")
    parser.add_argument("--release")
    parser.add_argument("--outline", action="store_true")
    options = parser.parse_args()
    root = corpus(options.corpus)
    env = os.environ | ({"SOURCETTE_MAX_C_BYTES": "1"} if options.outline else {})
    WORK.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=WORK) as work:
        db = Path(work, "this.db")
        results = {"This": first_index(SOURCETTE, root, db, env, ["--skip", "trends"])}
        if options.release:
            results["0.1"] = first_index(options.release, root, Path(work, "release.db"), env)
        report(root.name, results, db)


if __name__ == "__main__":
    main()
