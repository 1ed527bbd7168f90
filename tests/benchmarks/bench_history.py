"""Time the history stage beside git, and the filling in of the past beside the rest.

    python bench_history.py CHECKOUTS [NAME ...] [--skip embeddings]

Each repository is cloned, sharing its objects, and indexed from nothing. Then one commit is added.
"""

import argparse
import shutil
import subprocess
import time
from pathlib import Path

from harness import WORK, print_table

from sourcette import Index


def git(folder, *arguments):
    identity = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.org")
    command = ["git", "-C", folder, *identity, *arguments]
    return subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def clone(repository, folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    tree = folder / repository.name
    git(folder, "clone", "--shared", "--no-checkout", repository.resolve(), tree).check_returncode()
    git(tree, "read-tree", "HEAD").check_returncode()
    git(tree, "checkout-index", "--all")  # A copy may lack its largest files.
    return tree


def git_log_seconds(tree):
    """Return None if git stops early, as at a content that it lacks."""
    started = time.perf_counter()
    failed = git(tree, "log", "--numstat", "-M").returncode
    return None if failed else time.perf_counter() - started


def measure(repository, skip):
    folder = WORK / "history-speed"
    tree = clone(repository, folder)
    log_seconds = git_log_seconds(tree)
    index = Index(folder / "index.db", auto_sync=False)
    [first] = index.sync(tree, skip=skip)
    history, trends = (first.stage_ms[stage] / 1000 for stage in ("history", "trends"))
    rest = first.duration_ms / 1000 - trends
    points = index.sql(
        "SELECT sum(measure = 'files') AS points, sum(measure = 'cycles') AS parsed FROM snapshots"
        " WHERE scope = '.'"
    ).row(0)

    busiest = index.sql("SELECT path FROM history ORDER BY commits DESC, path LIMIT 1").item()
    with open(tree / busiest, "a") as file:
        file.write("\n")
    git(tree, "commit", "-m", "Add a line", "--", busiest).check_returncode()
    [second] = index.sync()
    return [
        repository.name,
        f"{log_seconds:.1f} s" if log_seconds else "stops",
        f"{history:.1f} s" + (f" ({history / log_seconds:.2f}×)" if log_seconds else ""),
        f"{second.stage_ms['history']} ms",
        f"{rest:.1f} s",
        f"{trends:.1f} s ({trends / rest:.2f}×)",
        f"{points[0]} ({points[1]} parsed)",
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("checkouts", type=Path, help="the folder that holds the repositories")
    parser.add_argument("names", nargs="*", default=["jellyfin", "excalidraw", "caddy", "redmine"])
    parser.add_argument("--skip", action="append", default=[], help="a stage to leave out")
    given = parser.parse_args()
    rows = [measure(given.checkouts / name, given.skip) for name in given.names]
    header = ["Repository", "git log --numstat -M", "History", "After one commit"]
    print_table("History and trends", [*header, "All but trends", "Trends", "Points"], rows)


if __name__ == "__main__":
    main()
