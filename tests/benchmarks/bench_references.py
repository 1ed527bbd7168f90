"""References against compilers. oracles/README.md says how to make the truth files.

python tests/benchmarks/bench_references.py CHECKOUTS TRUTH [NAME ...] [--misses]

Scores each checkout CHECKOUTS/NAME that has a file TRUTH/NAME.jsonl. `--misses` also lists the
references that the compiler contradicts, and the uses that have no certain reference.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

from harness import SOURCETTE, print_table
from oracles.score import disagreements, score


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("truth", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--misses", action="store_true")
    options = parser.parse_args()
    scores = {}
    for name in options.names or sorted(path.stem for path in options.truth.glob("*.jsonl")):
        root, truth = options.checkouts / name, options.truth / f"{name}.jsonl"
        if not root.is_dir():
            continue
        with tempfile.TemporaryDirectory() as work:
            db = Path(work, "index.db")
            command = [SOURCETTE, "index", root, "--db", db, "--only", "graph"]
            subprocess.run(command, check=True, capture_output=True)
            scores[name] = score(db, truth)
            if options.misses:
                print(*disagreements(db, truth), sep="\n")
    if not scores:
        parser.error(f"no checkout in {options.checkouts} has a truth file in {options.truth}")
    figures = list(next(iter(scores.values())))
    rows = [[name, *each.values()] for name, each in scores.items()]
    print_table("References against compilers", ["Repository", *figures], rows)


if __name__ == "__main__":
    main()
