"""How quickly a bare `datasette serve` answers.

python tests/benchmarks/bench_pages.py [--index INDEX] [--root FOLDER]
python tests/benchmarks/bench_pages.py --checkouts FOLDER --release PROGRAM

The first times every page on Linux beside one ripgrep scan, in about two minutes once the index is
built. The second times a very long file of excalidraw, on the server and in Chromium, beside
release 0.1, whose `sourcette` is PROGRAM. It also times the pages that need history, which the
archive of Linux lacks.
"""

import argparse
import json
import random
import re
import shutil
import sqlite3
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from operator import itemgetter
from pathlib import Path
from urllib.error import URLError
from urllib.parse import urlencode
from urllib.request import urlopen

from harness import SHARED, SOURCETTE, corpus, corpus_index, print_table, scan_seconds

WARM_UP_SECONDS = 25
"""The server prepares its caches in the background; a visitor within this time may wait."""
LONG_FILE = "packages/excalidraw/components/App.tsx"
ROUNDS = 11
UNTIL_PAINTED = """async () => {
    await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
    return performance.now() / 1000;
}"""


@contextmanager
def serving(index, sourcette=SOURCETTE):
    """Run the Datasette that is installed beside the program `sourcette`."""
    with tempfile.NamedTemporaryFile("w+") as log:
        command = [Path(sourcette).with_name("datasette"), "serve", "--port", "0", index]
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
    user, used = db.execute(
        "SELECT a.name, b.name FROM communities a, communities b"
        " WHERE a.parent IS NULL AND b.parent IS NULL AND a.id != b.id"
        " ORDER BY a.size DESC, b.size DESC"
    ).fetchone()
    core, header = "kernel/sched/core.c", "include/linux/module.h"
    for label, page, arguments in [
        ("overview", "-/overview", {}),
        ("overview, by complexity", "-/overview", {"color": "complexity"}),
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
        ("a dependency between communities", "-/community", {"name": user, "uses": used}),
        ("symbol, schedule", "-/symbol", {"path": core, "name": "schedule"}),
        ("symbol, kfree", "-/symbol", {"path": "mm/slab_common.c", "name": "kfree"}),
        ("symbol, its callers", "-/symbol", {"path": core, "name": "schedule", "view": "callers"}),
        ("card", "-/symbol.json", {"path": core, "name": "schedule", "view": "definition"}),
        ("an image", "-/file", {"path": "Documentation/images/logo.svg"}),
        ("download", "-/raw", {"path": core}),
        ("search for a file", "-/search", {"q": "core.c"}),
        ("search with filters", "-/search", {"q": "mutex_lock path:fs/ -path:ext4 lang:c"}),
        ("search for a question", "-/search", {"q": "where are tcp resets sent"}),
        ("a cycle", "-/cycles", {"cycle": 1}),
        ("cycles with types", "-/cycles", {"type_only": 1}),
        ("quick search", "-/search.json", {"q": "mutex_lock", "mode": "names"}),
        *((page, f"-/{page}", {}) for page in ("routes", "cycles", "health", "history", "people")),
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


def on_linux(index, root):
    scan = scan_seconds(root)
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


def load_seconds(browser, address):
    """Return the time from asking for a page until it has loaded and been painted."""
    with browser.new_context(viewport={"width": 1400, "height": 900}) as context:
        page = context.new_page()
        page.goto(address)
        seconds = page.evaluate(UNTIL_PAINTED)
        page.wait_for_load_state("networkidle")  # Or its colours would slow down the next one.
    return seconds


def on_excalidraw(root, release):
    from playwright.sync_api import sync_playwright

    with tempfile.TemporaryDirectory() as work:
        ours, theirs = Path(work, "this.db"), Path(work, "release.db")
        for program, index in (SOURCETTE, ours), (release, theirs):
            command = [program, "index", root, "--db", index, "--wait", "--skip", "embeddings"]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        with serving(ours) as base, serving(theirs, release) as old, sync_playwright() as driver:
            browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
            compare_long_file(browser, base, old)
            time_history(base)


def compare_long_file(browser, *bases):
    addresses = [f"{base}/-/file?path={LONG_FILE}" for base in bases]
    timers = {
        "Server": lambda address: fetch(address)[0],
        "Chromium": lambda address: load_seconds(browser, address),
    }
    rows = []
    for label, timer in timers.items():
        rounds = [[timer(address) for address in addresses] for _ in range(ROUNDS)]
        ours, theirs = map(statistics.median, zip(*rounds, strict=True))
        rows.append([label, f"{ours * 1000:.0f}", f"{theirs * 1000:.0f}", f"{ours / theirs:.2f}"])
    print_table(f"{LONG_FILE}; the target is 1", ["", "This, ms", "0.1, ms", "Ratio"], rows)


def time_history(base):
    log = f"history.json?path={LONG_FILE}"
    sha = json.load(urlopen(f"{base}/-/{log}"))["commits"][0]["sha"]
    places = ["overview", "health", "history", log, f"commit?sha={sha}", "people"]
    rows = []
    for place in [*places, f"file?path={LONG_FILE}&view=blame"]:
        (first, problem), (again, _) = (fetch(f"{base}/-/{place}") for _ in range(2))
        rows.append([place, f"{first * 1000:.0f}", f"{again * 1000:.0f}", problem or ""])
    print_table("Pages with history", ["Page", "First, ms", "Again, ms", "Problem"], rows)


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    for option in "--index", "--root", "--checkouts", "--release":
        parser.add_argument(option, type=Path)
    options = parser.parse_args()
    if bool(options.checkouts) != bool(options.release):
        parser.error("give --checkouts and --release together")
    if options.checkouts:
        on_excalidraw(options.checkouts / "excalidraw", options.release)
    else:
        on_linux(options.index or corpus_index("linux"), options.root or corpus("linux"))


if __name__ == "__main__":
    main()
