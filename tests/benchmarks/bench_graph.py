"""The cost of the graph on Django, beside codegraph and code-review-graph.

python tests/benchmarks/bench_graph.py [codegraph] [code-review-graph]

codegraph needs npm. Each comparison takes about two minutes.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import SOURCETTE, WORK, corpus, measure, peer, print_table

CODEGRAPH = "@colbymchenry/codegraph@1.6.1"
REPEATS = 3


def index(root, db, *options):
    cost, output = measure([SOURCETTE, "index", root, "--db", db, "--json", *options])
    return cost, json.loads(output)["stage_ms"]


def median(costs):
    return sorted(costs, key=lambda cost: cost.cpu_seconds)[len(costs) // 2]


def print_costs(title, ours, peer_name, theirs):
    print_table(
        title,
        ["Tool", "Wall s", "CPU s", "Share of the peer's CPU", "Peak MB"],
        [
            (
                name,
                f"{cost.seconds:.1f}",
                f"{cost.cpu_seconds:.1f}",
                f"{cost.cpu_seconds / theirs.cpu_seconds:.3f}",
                round(cost.peak_mb),
            )
            for name, cost in (("sourcette", ours), (peer_name, theirs))
        ],
    )


def against_codegraph(root, work):
    """Our files are listed beforehand, so that the graph stage is measured alone."""
    home = WORK / "peers" / "codegraph"
    if not (program := home / "node_modules/.bin/codegraph").exists():
        home.mkdir(parents=True, exist_ok=True)
        install = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", home, CODEGRAPH]
        subprocess.run(install, check=True)
    private = {"HOME": str(work), "CODEGRAPH_TELEMETRY": "0", "CODEGRAPH_NO_DOWNLOAD": "1"}
    ours, theirs = [], []
    for n in range(REPEATS):
        index(root, work / f"graph{n}.db", "--only", "files")
        ours.append(index(root, work / f"graph{n}.db", "--only", "graph")[0])
        theirs.append(measure([program, "init"], cwd=root, env=os.environ | private)[0])
        shutil.rmtree(root / ".codegraph")
    title = "Django: the graph stage, references included"
    print_costs(title, median(ours), "codegraph 1.6.1", median(theirs))


def against_code_review_graph(root, work):
    index(corpus("flask"), work / "warm.db", "--skip", "embeddings")  # Compiles the kernels.
    runs = dict(index(root, work / f"all{n}.db", "--skip", "embeddings") for n in range(REPEATS))
    program = peer("code-review-graph==2.3.9", "code-review-graph")
    subprocess.run("git init -q . && git add .", shell=True, cwd=root, check=True)
    theirs, _ = measure([program, "build"], cwd=root, env=os.environ | {"HOME": str(work)})
    ours = median(runs)
    print_costs("Django: all stages but embeddings", ours, "code-review-graph 2.3.9", theirs)
    print(f"\nOur stages, in ms: {runs[ours]}")


PEERS = {"codegraph": against_codegraph, "code-review-graph": against_code_review_graph}


def main():
    WORK.mkdir(parents=True, exist_ok=True)
    for name in sys.argv[1:] or PEERS:
        with tempfile.TemporaryDirectory(dir=WORK) as work:
            PEERS[name](shutil.copytree(corpus("django"), Path(work, "django")), Path(work))


if __name__ == "__main__":
    main()
