"""Time everyday commands on excalidraw, beside starting Python. Each checks for changes first.

    python bench_commands.py CHECKOUTS

The commands take turns, so that a slow spell of the machine falls on all alike.
"""

import argparse
import os
import statistics
import subprocess
import sys
from pathlib import Path

from harness import SOURCETTE, corpus_index, measure, print_table

FILE, METHOD = "packages/element/src/Scene.ts", "Scene.getSelectedElements"
COMMANDS = [
    ["--help"],
    ["status"],
    ["grep", "getSelectedElements"],
    ["files"],
    ["symbols", "zoom"],
    ["refs", METHOD],
    ["callers", METHOD],
    ["dependents", FILE],
    ["impact", FILE],
    ["find", "how does zoom work"],
]
ROUNDS = 21


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("checkouts", type=Path, help="the folder that holds the repositories")
    root = (parser.parse_args().checkouts / "excalidraw").resolve()
    environment = os.environ | {"SOURCETTE_DB": str(corpus_index(str(root)))}
    commands = {"python -c pass": [sys.executable, "-c", "pass"]}
    commands |= {" ".join(words): [SOURCETTE, *words] for words in COMMANDS}
    times = {name: [] for name in commands}
    for _ in range(ROUNDS):
        for name, command in commands.items():
            cost, _ = measure(command, cwd=root, env=environment, stderr=subprocess.DEVNULL)
            times[name].append(cost.seconds)
    medians = {name: statistics.median(seconds) for name, seconds in times.items()}
    bare = medians["python -c pass"]
    rows = [[f"`{name}`", f"{s * 1000:.0f} ms", f"{s / bare:.1f}"] for name, s in medians.items()]
    print_table("Commands on excalidraw", ["", "Time", "Beside Python"], rows)


if __name__ == "__main__":
    main()
