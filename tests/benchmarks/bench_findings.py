"""A seeded sample of 60 rows from each list of findings, to be checked against the code.

    python tests/benchmarks/bench_findings.py CHECKOUTS [--seed N] [--indexes FOLDER]

The rows of all checkouts are pooled, and a list of 60 or fewer is printed whole. A list that was
mended by looking at one sample must be scored on a sample with another seed. A row is checked by
searching its repository, and is false if it is copied or generated code.
`bench_planted_faults.py` measures what the lists miss.
"""

import argparse
import random
from collections import Counter
from pathlib import Path

from harness import corpus_index

from sourcette import Index
from sourcette.core.reporter import Collector

SAMPLE = 60
LISTS = {
    "unreferenced": "{path}:{line} {kind} {qualified_name}",
    "untested": "{path} ({lines} lines)",
    "duplicates": "{path} {other} ({similarity:.0%} of {lines} lines)",
    "undeclared": "{package} {manifest} {path}:{line}",
    "unimported": "{package} {manifest}:{line}",
}


def open_index(checkout: Path, indexes: Path | None) -> Index:
    if indexes:
        path = indexes / f"{checkout.name}.db"
    else:
        path = corpus_index(str(checkout), "--only", "analysis")
    return Index(path, auto_sync=False, reporter=Collector())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--indexes", type=Path, help="a folder with NAME.db for each checkout")
    parser.add_argument("--list", choices=LISTS, action="append", dest="lists")
    options = parser.parse_args()
    checkouts = sorted(options.checkouts.resolve().iterdir())
    indexes = [open_index(checkout, options.indexes) for checkout in checkouts]
    for name in options.lists or LISTS:
        rows = [row for index in indexes for row in getattr(index, name)().rows(named=True)]
        sizes = Counter(row["project"] for row in rows).most_common()
        print(f"\n### {name}: {len(rows)} rows ({', '.join(f'{p} {n}' for p, n in sizes)})\n")
        sample = random.Random(options.seed).sample(rows, min(SAMPLE, len(rows)))
        print(*sorted(f"{row['project']} {LISTS[name].format(**row)}" for row in sample), sep="\n")


if __name__ == "__main__":
    main()
