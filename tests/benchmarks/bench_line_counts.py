"""Lines of code beside scc's, for the main language of each checkout.

Usage: python bench_line_counts.py CHECKOUTS [SCC]
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from sourcette import Index

TOLERANCE = 0.02


def compare(checkout: Path, scc: str) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        index = Index(Path(folder, "index.db"))
        index.sync(checkout, only="files")
        ours = index.sql("SELECT path, language, code_lines FROM files WHERE role = 'source'")
    output = subprocess.check_output([scc, "--by-file", "--format", "json"], cwd=checkout)
    theirs = {
        file["Location"]: file["Code"] for each in json.loads(output) for file in each["Files"]
    }
    our_totals, their_totals = Counter(), Counter()
    for path, language, lines in ours.rows():
        if path in theirs:
            our_totals[language] += lines or 0
            their_totals[language] += theirs[path]
    ratios = {
        name: our_totals[name] / lines for name, lines in their_totals.most_common(4) if lines
    }
    print(f"{checkout.name:28}", "  ".join(f"{name} {ratio:.3f}" for name, ratio in ratios.items()))
    return abs(next(iter(ratios.values())) - 1) <= TOLERANCE


if __name__ == "__main__":
    program = sys.argv[2] if len(sys.argv) > 2 else "scc"
    results = [compare(each, program) for each in sorted(Path(sys.argv[1]).iterdir())]
    sys.exit(not all(results))
