"""The cost of the graph. Django takes about two minutes, Linux about seven.

python tests/benchmarks/bench_graph.py [django] [linux | A/FOLDER]
"""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path

from harness import SOURCETTE, WORK, corpus, measure, peer, print_table

from sourcette.core.settings import Settings
from sourcette.stages.graph import table
from sourcette.stages.graph.parsing.grammars import parser_for


def index(root, db, *options):
    cost, output = measure([SOURCETTE, "index", root, "--db", db, "--json", *options])
    return cost, json.loads(output)["stage_ms"]


def against_code_review_graph(work):
    root = shutil.copytree(corpus("django"), work / "django")
    index(corpus("flask"), work / "warm.db", "--skip", "embeddings")  # Compiles the kernels.
    ours = [index(root, work / f"django{n}.db", "--skip", "embeddings") for n in range(3)]
    cost, stages = sorted(ours, key=lambda pair: pair[0].cpu_seconds)[1]
    program = peer("code-review-graph==2.3.9", "code-review-graph")
    subprocess.run("git init -q . && git add .", shell=True, cwd=root, check=True)
    theirs, _ = measure([program, "build"], cwd=root, env=os.environ | {"HOME": str(work)})
    print_table(
        "Django: all stages but embeddings",
        ["Tool", "Wall s", "CPU s", "Share of the peer's CPU", "Peak MB"],
        [
            (
                name,
                f"{c.seconds:.1f}",
                f"{c.cpu_seconds:.1f}",
                f"{c.cpu_seconds / theirs.cpu_seconds:.3f}",
                round(c.peak_mb),
            )
            for name, c in (("sourcette", cost), ("code-review-graph 2.3.9", theirs))
        ],
    )
    print(f"\nOur stages, in ms: {stages}")


def bare_parse(files):
    """Parse each file with the grammar that the stage uses for it, and return the CPU time."""
    seconds = 0.0
    for location, language in files:
        source = Path(location).read_bytes()
        grammar = table.language_module(language).Extraction(location, source).grammar
        parser = parser_for(grammar)
        started = time.process_time()
        parser.parse(source)
        seconds += time.process_time() - started
    return seconds


def against_bare_parse(name):
    root, db = corpus(name), WORK / f"{Path(name).name}.db"  # Later benchmarks go on from it.
    db.unlink(missing_ok=True)
    index(root, db, "--only", "text")
    cost, stages = index(root, db, "--only", "graph", "--only", "analysis")
    with closing(sqlite3.connect(db)) as connection:
        rows = connection.execute(
            "SELECT files.path, language, size FROM files JOIN _facts ON file = id"
            " WHERE interface IS NOT NULL"
        ).fetchall()
        edges = dict(connection.execute("SELECT kind, count(*) FROM edges GROUP BY kind"))
    files = [(str(root / path), language) for path, language, _ in rows]
    workers = Settings().workers
    with ProcessPoolExecutor(workers) as pool:
        bare = sum(pool.map(bare_parse, [files[n::64] for n in range(64)]))
    print_table(
        f"{root.name}: {len(files):,} files, {sum(row[2] for row in rows) / 1e6:,.0f} MB",
        ["Work", "CPU s", "Times the parse", f"Wall s on {workers} cores", "Largest process MB"],
        [
            (
                "Bare tree-sitter parse",
                f"{bare:.0f}",
                "1",
                f"{bare / workers:.0f} (CPU / cores)",
                "",
            ),
            (
                "Graph and analysis",
                f"{cost.cpu_seconds:.0f}",
                f"{cost.cpu_seconds / bare:.2f}",
                f"{cost.seconds:.0f}",
                round(cost.peak_mb),
            ),
        ],
    )
    print(f"\nStages, in ms: {stages}. Edges: {edges}")


def main():
    WORK.mkdir(parents=True, exist_ok=True)
    for name in sys.argv[1:] or ["django", "linux"]:
        with tempfile.TemporaryDirectory(dir=WORK) as work:
            if name == "django":
                against_code_review_graph(Path(work))
            else:
                against_bare_parse(name)


if __name__ == "__main__":
    main()
