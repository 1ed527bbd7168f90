"""A seeded sample of 60 files to read first and of 60 subsystems, to be checked against the code.

    python tests/benchmarks/bench_structure.py CHECKOUTS [--seed N] [--indexes FOLDER]

The files are drawn from each checkout's first ten, which is what the overview shows. The
subsystems are drawn from the top level of all checkouts, and shown with their fullest folders.
A file counts if its reason is true and it teaches what the project does, which helpers and side
tools do not. A subsystem counts if its name fits its files and it is a part of the program, which
style sheets and mixed bags are not.
"""

import argparse
import posixpath
import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from bench_findings import SAMPLE, open_index

from sourcette import Index


def first_files(index: Index) -> Iterator[str]:
    for row in index.reading_order(limit=10).rows(named=True):
        yield "{project} {path}: {reason}".format(**row)


def subsystems(index: Index) -> Iterator[str]:
    members = index.memberships().drop_nulls("community").sort("community")
    for (project, name), group in members.group_by("project", "community", maintain_order=True):
        folders = Counter(map(posixpath.dirname, sorted(group["path"]))).most_common(5)
        listed = ", ".join(f"{folder or '.'} {count}" for folder, count in folders)
        yield f"{project} {name!r} ({group.height} files): {listed}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--indexes", type=Path, help="a folder with NAME.db for each checkout")
    options = parser.parse_args()
    checkouts = sorted(options.checkouts.resolve().iterdir())
    indexes = [open_index(checkout, options.indexes) for checkout in checkouts]
    for listing in (first_files, subsystems):
        rows = [row for index in indexes for row in listing(index)]
        print(f"\n### {listing.__name__}: {len(rows)} rows\n")
        sample = random.Random(options.seed).sample(rows, min(SAMPLE, len(rows)))
        print(*sorted(sample), sep="\n")


if __name__ == "__main__":
    main()
