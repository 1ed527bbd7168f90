"""Usage: python bench_incremental.py [FOLDER_OF_CHECKOUTS [NAME [COMMITS [EVERY]]]]

Replays a repository's last COMMITS commits (300) with a soft sync after each, and now and then a
switch to a distant commit and back. After EVERY commits (1), every public table and every answer
of `Index` is compared with those of a fresh index. Exits 1 if any differs.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import print_table

sys.path.insert(0, str(Path(__file__).parents[1]))
from answers import differences
from sourcette import Index
from sourcette.core.reporter import Collector
from sourcette.search.embeddings.models import FALLBACK

SWITCH_EVERY = 25


def git(folder, *words):
    command = ["git", "-C", folder, *words]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def timed_sync(index, tree):
    started = time.perf_counter()
    index.sync(tree)
    return time.perf_counter() - started


def replay(repository, count, every, scratch):
    tree = scratch / repository.name
    git(scratch, "clone", "--shared", "--no-checkout", repository, tree)
    head = git(repository, "rev-parse", "HEAD").strip()
    commits = git(tree, "rev-list", "--first-parent", "--reverse", f"-{count}", head).split()
    soft, draw = Index(scratch / "soft.db", reporter=Collector()), random.Random(0)
    soft_times, fresh_times, switches, differing = [], [], 0, 0
    for number, commit in enumerate(commits, 1):
        if number % SWITCH_EVERY == 0:
            git(tree, "checkout", "--force", "-B", "side", draw.choice(commits))
            soft.sync(tree)
            switches += 1
        git(tree, "checkout", "--force", "-B", "replay", commit)
        soft_times.append(timed_sync(soft, tree))
        if number % every == 0 or number == len(commits):
            fresh = Index(scratch / f"fresh{number}.db", reporter=Collector())
            fresh_times.append(timed_sync(fresh, tree))
            found = differences(soft.location, fresh.location)
            differing += bool(found)
            for line in found:
                print(f"{commit[:10]} {line:.600}", flush=True)
            os.unlink(fresh.location)
    share = sum(soft_times) / len(soft_times) / (sum(fresh_times) / len(fresh_times))
    print_table(
        "Soft syncs beside fresh indexes",
        ["Repository", "Commits", "Switches", "Comparisons", "With a difference", "Soft / fresh"],
        [[repository.name, len(commits), switches, len(fresh_times), differing, f"{share:.2f}"]],
    )
    return differing


def main(folder=None, name="caddy", count="300", every="1"):
    folder = folder or os.environ.get("BENCH_REPOSITORIES")
    if folder is None:
        print("skipped: give a folder of checkouts, or set BENCH_REPOSITORIES")
        return 0
    os.environ.setdefault("SOURCETTE_EMBEDDING_MODEL", FALLBACK)
    with tempfile.TemporaryDirectory() as scratch:
        return replay(Path(folder, name).resolve(), int(count), int(every), Path(scratch)) > 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
