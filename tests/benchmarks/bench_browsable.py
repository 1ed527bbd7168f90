"""How soon a first index can be browsed, while its later stages go on.

python tests/benchmarks/bench_browsable.py [linux | A/FOLDER]

Starts `sourcette serve` with no index, and asks for each page until it shows the project. It then
asks again during the later stages, and stops without waiting for them. This takes under a minute.
"""

import re
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import urlopen

from harness import SOURCETTE, WORK, corpus, print_table, scan_seconds

from sourcette import Index

TARGET_SECONDS = 30
PATIENCE_SECONDS = 120
POLL_SECONDS = 0.5
LATER_VISITS = 5


def pages_for(root):
    """Return each page's address, and a text that it shows once it has the project."""
    listed = subprocess.check_output(["rg", "--no-config", "--files"], cwd=root, text=True)
    paths = [path for path in listed.splitlines() if "test" not in path]
    code = [path for path in paths if path.endswith((".c", ".go", ".py"))]
    last = Path(max(code))  # Among the last to be read.
    word = max(re.findall(r"\w+", (root / last).read_text(errors="replace")), key=len)
    [(main_folder, _)] = Counter(path.split("/")[0] for path in code).most_common(1)
    return {
        "Tree": ("tree?" + urlencode({"path": last.parent}), last.name),
        "Overview": ("overview", main_folder),
        "File": ("file?" + urlencode({"path": last}), last.name),
        "Search": ("search?" + urlencode({"q": word, "mode": "regex"}), last.name),
    }


def shows(address, text):
    try:
        with urlopen(address, timeout=PATIENCE_SECONDS) as response:
            return text in response.read().decode()
    except OSError:
        return False


def has_search_index(index):
    projects = index.status().projects
    return bool(projects) and projects[0].stages["text"] == "current"


def seconds_until(started, is_ready):
    while not is_ready():
        if time.perf_counter() - started > PATIENCE_SECONDS:
            sys.exit(f"not browsable after {PATIENCE_SECONDS} seconds")
        time.sleep(POLL_SECONDS)
    return time.perf_counter() - started


def visit_seconds(address, text):
    started = time.perf_counter()
    assert shows(address, text), address
    return time.perf_counter() - started


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def watch_first_index(root, pages, db):
    port = free_port()
    site, index = f"http://127.0.0.1:{port}/index/-/", Index(db, auto_sync=False)
    started = time.perf_counter()
    server = subprocess.Popen([SOURCETTE, "serve", root, "--db", db, "--port", str(port)])
    try:
        ready = {}
        for name, (page, text) in pages.items():
            if name == "Search":  # Until then it would scan every file, and hold the index up.
                seconds_until(started, lambda: has_search_index(index))
            ready[name] = seconds_until(started, lambda p=page, t=text: shows(site + p, t))
        slowest = {
            name: max(visit_seconds(site + page, text) for _ in range(LATER_VISITS))
            for name, (page, text) in pages.items()
        }
        return ready, slowest, index.status().progress
    finally:
        server.terminate()
        server.wait()


def main(name):
    root = corpus(name)
    scan_seconds(root)  # Warms the file cache.
    WORK.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=WORK, ignore_cleanup_errors=True) as work:
        ready, slowest, progress = watch_first_index(root, pages_for(root), Path(work, "index.db"))
    print_table(
        f"Browsing {root.name} during its first index (target: {TARGET_SECONDS} s)",
        ["Page", "Shows the project after", f"Slowest of {LATER_VISITS} later visits"],
        [[page, f"{ready[page]:.1f} s", f"{slowest[page] * 1000:,.0f} ms"] for page in ready],
    )
    print(f"\nStill at work: {progress.task}." if progress else "\nThe index was whole by then.")


if __name__ == "__main__":
    main(sys.argv[1] if sys.argv[1:] else "linux")
