"""The cost of the graph on Django, beside code-review-graph. It takes about two minutes.

python tests/benchmarks/bench_graph.py
"""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from harness import SOURCETTE, WORK, corpus, measure, peer, print_table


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


def main():
    WORK.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=WORK) as work:
        against_code_review_graph(Path(work))


if __name__ == "__main__":
    main()
