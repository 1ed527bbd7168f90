"""How many lines of each checkout's own code are parsed.

python tests/benchmarks/bench_parsed.py CHECKOUTS [NAME ...] [--losses]

Own code is the source and the tests. A line counts as not parsed if its language is not read, if
its file was skipped, or if any part of it lies in a syntax error. That is strict, as most names
inside a syntax error are still found. `--losses` lists the files with most such lines.
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

from harness import print_table

from sourcette import Index
from sourcette.core.settings import Settings
from sourcette.stages.graph.parsing.files import Task, parse_file
from sourcette.stages.graph.table import LANGUAGES
from sourcette.store.source_code import IS_OWN_CODE

TARGET = 0.98
CAUSES = UNREAD, SKIPPED, IN_ERRORS = "Language not read", "File skipped", "In syntax errors"


def loss(root, path, language, size, lines):
    """Return why some of a file's lines are not parsed, and how many."""
    if language not in LANGUAGES:
        return UNREAD, lines
    parsed = parse_file(Task(path, language, size, bytes(root / path), Settings().max_parse_bytes))
    return (IN_ERRORS, min(parsed.error_lines, lines)) if parsed.body else (SKIPPED, lines)


def own_files(root):
    with tempfile.TemporaryDirectory() as folder:
        index = Index(Path(folder, "index.db"))
        index.sync(root, only="files")
        columns = "path, language, size, coalesce(lines, 0)"
        return index.sql(f"SELECT {columns} FROM files WHERE {IS_OWN_CODE}").rows()


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--losses", action="store_true")
    options = parser.parse_args()
    table, shares = [], []
    for name in options.names or sorted(each.name for each in options.checkouts.iterdir()):
        root = (options.checkouts / name).resolve()
        files, by_cause, by_file = own_files(root), Counter(), Counter()
        for file in files:
            cause, count = loss(root, *file)
            by_cause[cause] += count
            by_file[file[0], cause] = count
        lines = sum(file[-1] for file in files)
        shares.append(1 - by_cause.total() / lines)
        table.append([name, lines, *(by_cause[each] for each in CAUSES), f"{shares[-1]:.2%}"])
        for (path, cause), count in (+by_file).most_common(8) if options.losses else ():
            print(f"{count:7,} {name}/{path}: {cause.lower()}")
    print_table("Lines of own code", ["Repository", "Lines", *CAUSES, "Parsed"], table)
    sys.exit(min(shares) < TARGET)


if __name__ == "__main__":
    main()
