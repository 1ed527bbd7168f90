"""How quickly a bare `datasette serve` answers on Linux, beside one ripgrep scan.

Takes about two minutes, once the index is built. Usage: bench_pages.py [INDEX]
"""

import json
import random
import re
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from operator import itemgetter
from pathlib import Path
from urllib.error import URLError
from urllib.parse import urlencode
from urllib.request import urlopen

from harness import SHARED, corpus, corpus_index, print_table, scan_seconds

WARM_UP_SECONDS = 15
"""The server prepares its caches in the background; a visitor within this time may wait."""


@contextmanager
def serving(index):
    with tempfile.NamedTemporaryFile("w+") as log:
        command = [sys.executable, "-m", "datasette", "serve", "--port", "0", index]
        process = subprocess.Popen(command, stdout=log, stderr=log)
        try:
            while not (found := re.search(r"running on (\S+)", Path(log.name).read_text())):
                assert process.poll() is None, Path(log.name).read_text()
                time.sleep(0.1)
            time.sleep(WARM_UP_SECONDS)
            yield f"{found[1]}/{Path(index).stem}"
        finally:
            process.terminate()
            process.wait()


def fetch(address):
    """Return the seconds that a page took, and what was wrong with it, if anything."""
    started = time.perf_counter()
    try:
        text = urlopen(address, timeout=120).read().decode()
        problem = re.search(r"facets timed out|ran out of time before", text)
    except (URLError, OSError) as error:
        problem = [str(error)]
    return time.perf_counter() - started, problem and problem[0]


def pages(index):
    db = sqlite3.connect(f"file:{index}?mode=ro", uri=True)
    largest = "SELECT name FROM communities WHERE parent IS {} NULL ORDER BY size DESC"
    top, part = (db.execute(largest.format(word)).fetchone()[0] for word in ("", "NOT"))
    core, header = "kernel/sched/core.c", "include/linux/module.h"
    for label, page, arguments in [
        ("overview", "-/overview", {}),
        ("overview, by churn", "-/overview", {"by": "churn"}),
        (
            "overview, drivers by community",
            "-/overview",
            {"by": "community", "directory": "drivers"},
        ),
        ("tree", "-/tree", {}),
        ("tree, include/linux", "-/tree", {"path": "include/linux"}),
        (f"file, {core}", "-/file", {"path": core}),
        (f"file, {header}", "-/file", {"path": header}),
        ("file, fs/ext4/acl.c", "-/file", {"path": "fs/ext4/acl.c"}),
        ("find", "-/find", {"q": "where are tcp resets sent"}),
        ("symbols", "-/search", {"q": "mutex_lock", "mode": "symbols"}),
        ("graph", "-/graph", {}),
        ("graph, with packages", "-/graph", {"external": 1}),
        ("graph, largest community", "-/graph", {"community": top}),
        ("graph, its files", "-/graph", {"community": part}),
        ("graph, a file", "-/graph", {"path": header}),
        ("graph, a path", "-/graph", {"path": core, "to": "include/linux/stringify.h"}),
        ("communities", "-/community", {}),
        ("community, the largest", "-/community", {"name": top}),
        ("symbol, schedule", "-/symbol", {"path": core, "name": "schedule"}),
        ("quick search", "-/search.json", {"q": "mutex_lock", "mode": "names"}),
        *((page, f"-/{page}", {}) for page in ("cycles", "health", "history", "people")),
        ("status", "-/status", {}),
        ("database", "", {}),
        ("table files", "files", {}),
        ("table files, C", "files", {"language": "c"}),
        ("table files, C in drivers", "files", {"language": "c", "top_directory": "drivers"}),
        ("table nodes", "nodes", {}),
        ("table nodes, functions", "nodes", {"kind": "function"}),
        ("table edges", "edges", {}),
        ("table imports", "imports", {}),
    ]:
        yield label, f"/{page}?{urlencode(arguments)}".removesuffix("?").removesuffix("/")


def main():
    index = sys.argv[1] if sys.argv[1:] else corpus_index("linux")
    scan = scan_seconds(corpus("linux"))
    print(f"One rg scan: {scan * 1000:.0f} ms. The target is 0.33 of it.")
    listed = json.loads((SHARED / "cases" / "linux_queries.json").read_text())
    searches = {
        q: f"/-/search?{urlencode({'q': q})}" for q in listed["queries"] + listed["selective"]
    }

    def cells(seconds):
        return [f"{seconds * 1000:.0f}", f"{seconds / scan:.2f}"]

    with serving(index) as base:
        rows, places = [], dict(pages(index))
        for label, place in places.items():
            first, *again = (fetch(base + place) for _ in range(4))
            repeated = statistics.median(seconds for seconds, _ in again)
            rows.append([label, *cells(first[0]), *cells(repeated), first[1] or ""])
        print_table(
            "Pages", ["Page", "First, ms", "÷ scan", "Again, ms", "÷ scan", "Problem"], rows
        )

        answers = {
            q: sorted((fetch(base + at) for _ in range(3)), key=itemgetter(0))[1]
            for q, at in searches.items()
        }
        times = {query: seconds for query, (seconds, _) in answers.items()}
        slowest = sorted(times, key=times.get, reverse=True)[:3]
        rows = [["median", *cells(statistics.median(times.values()))]]
        rows += [["`" + query.replace("|", "\\|") + "`", *cells(times[query])] for query in slowest]
        over = sum(seconds > scan / 3 for seconds in times.values())
        failed = sum(bool(problem) for _, problem in answers.values())
        title = f"First page of {len(times)} searches: {over} over the target, {failed} failed"
        print_table(title, ["Query", "ms", "÷ scan"], rows)

        load = [base + place for place in [*places.values()] * 3 + [*searches.values()]]
        started = time.perf_counter()
        with ThreadPoolExecutor(20) as clients:
            results = list(clients.map(fetch, random.Random(0).sample(load, len(load))))
        rate = len(load) / (time.perf_counter() - started)
        waits = sorted(seconds * 1000 for seconds, _ in results)
        problems = [problem for _, problem in results if problem]
        print_table(
            "20 clients at once",
            ["Requests", "Errors or time-outs", "Per second", "Median, ms", "Slowest, ms"],
            [
                [
                    len(load),
                    len(problems),
                    f"{rate:.0f}",
                    f"{waits[len(waits) // 2]:.0f}",
                    f"{waits[-1]:.0f}",
                ]
            ],
        )
        print(*set(problems), sep="\n")


if __name__ == "__main__":
    main()
