"""The overview report on Linux against indexing its text, and every report on Django.

Usage: bench_report.py [LARGE_CORPUS [SMALL_CORPUS]]. About two minutes, and on the first run
as long again as indexing both takes.
"""

import sys
import tempfile
from pathlib import Path

from harness import SOURCETTE, corpus, corpus_index, measure, print_table, scan_seconds

from sourcette.report.running.catalog import shipped


def report(name, index, folder):
    output = folder / f"{name}.html"
    cost, _ = measure([SOURCETTE, "report", name, "--db", index, "--against", index, "-o", output])
    return cost.seconds, output.stat().st_size


def main(large="linux", small="django"):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        index, scan = corpus_index(small), scan_seconds(corpus(small))
        report("overview", index, folder)  # Lets matplotlib build its font cache.
        rows = []
        for name in shipped():
            seconds, size = report(name, index, folder)
            rows.append([name, f"{seconds:.1f}", f"{seconds / scan:.0f}", f"{size / 1000:.0f}"])
        print_table(f"Reports on {small}", ["Report", "Seconds", "rg scans", "kB"], rows)

        index = corpus_index(large, "--only", "files", "--only", "graph", "--only", "analysis")
        scan = scan_seconds(corpus(large))
        stages = ["--only", "files", "--only", "text"]
        text, _ = measure([SOURCETTE, "index", corpus(large), "--db", folder / "text.db", *stages])
        overview = sorted(report("overview", index, folder)[0] for _ in range(3))[1]
        print_table(
            f"Overview on {large}",
            ["Command", "Seconds", "Of indexing the text", "rg scans"],
            [
                [name, f"{seconds:.1f}", f"{seconds / text.seconds:.2f}", f"{seconds / scan:.1f}"]
                for name, seconds in (
                    ("`index --only files --only text`", text.seconds),
                    ("`report overview`", overview),
                )
            ],
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
