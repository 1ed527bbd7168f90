"""Compare each function's complexity and parameters with lizard's.

    python bench_complexity.py CHECKOUTS [NAME ...]

Functions of the repository's main language are paired by file and last line. The figure is
Spearman's rank correlation over the pairs.
"""

import argparse
import csv
import os
import subprocess
import tempfile
from pathlib import Path

import polars as pl
from harness import WORK, peer, print_table

from sourcette import Index

LANGUAGES = {
    "datasette": ["python"],
    "caddy": ["go"],
    "gson": ["java"],
    "excalidraw": ["typescript", "tsx"],
    "jellyfin": ["csharp"],
    "redmine": ["ruby"],
    "okhttp": ["kotlin"],
    "ripgrep": ["rust"],
    "libuv": ["c"],
    "leveldb": ["cpp"],
    "scalacheck": ["scala"],
    "Sparkle": ["objective-c"],
}


def by_lizard(folder, paths):
    with tempfile.NamedTemporaryFile("w", suffix=".txt") as listing:
        listing.write("\n".join(str(folder.resolve() / path) for path in paths))
        listing.flush()
        command = [peer("lizard", "lizard"), "--csv", "--input_file", listing.name]
        output = subprocess.run(command, capture_output=True, text=True, errors="replace").stdout
    rows = [
        (os.path.relpath(path, folder.resolve()), name, int(start), int(end), int(ccn), int(count))
        for _, ccn, _, count, _, _, path, name, _, start, end in csv.reader(output.splitlines())
    ]
    columns = ["path", "their_name", "start", "end_line", "ccn", "their_parameters"]
    return pl.DataFrame(rows, columns, orient="row")


def paired(index, folder, languages):
    """Return our functions, and those of them that lizard has at the same lines."""
    ours = index.sql(
        "SELECT f.path, language, n.name, line, name_line, end_line, n.complexity, parameters"
        " FROM nodes n JOIN files f ON f.id = n.file WHERE role = 'source' AND n.complexity > 0"
    ).filter(pl.col("language").is_in(languages))
    theirs = by_lizard(folder, ours["path"].unique().sort())
    pairs = ours.join(theirs, on=["path", "end_line"])
    pairs = pairs.filter(pl.col("start").is_between("line", "name_line"))
    return ours, pairs.unique(["path", "line"], keep="first", maintain_order=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("checkouts", type=Path, help="the folder that holds the repositories")
    parser.add_argument("names", nargs="*", default=LANGUAGES)
    parser.add_argument("--indexes", type=Path, default=WORK / "complexity")
    given = parser.parse_args()
    rows = []
    for name in given.names:
        folder, index = given.checkouts / name, Index(given.indexes / f"{name}.db", auto_sync=False)
        index.sync(folder, only="graph")
        ours, pairs = paired(index, folder, LANGUAGES[name])
        figures = pairs.select(
            correlation=pl.corr("complexity", "ccn", method="spearman"),
            equal=(pl.col("complexity") == pl.col("ccn")).mean(),
            parameters=(pl.col("parameters") == pl.col("their_parameters")).mean(),
        ).row(0)
        counts = f"{pairs.height:,} of {ours.height:,}"
        rows.append([name, LANGUAGES[name][0], counts, *(f"{each:.3f}" for each in figures)])
    header = ["Repository", "Language", "Functions paired", "Rank correlation", "Same complexity"]
    print_table("Complexity against lizard", [*header, "Same parameters"], rows)


if __name__ == "__main__":
    main()
