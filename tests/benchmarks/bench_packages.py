"""Do `undeclared` and `unimported` find faults that are planted, and what else do they list?

    python tests/benchmarks/bench_packages.py CHECKOUTS [NAME...]

Each checkout is copied. In each of its ecosystems, up to three imported packages are chosen at
random, and their entries in the manifests are changed to name libraries that the project does not
use. That plants two faults each: the old package is undeclared, and the new one is unimported.

Before that, it prints a seeded sample of each list, to be checked against the code.
"""

import random
import re
import shutil
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from harness import print_table

from sourcette import Index
from sourcette.core.reporter import Collector

SEED, SAMPLE = 1, 60
STRANGERS = {
    "npm": ["left-pad", "moment", "debug"],
    "python": ["arrow", "tabulate", "humanize"],
    "go": ["github.com/pkg/browser", "github.com/gorilla/csrf", "gopkg.in/tomb.v2"],
    "cargo": ["itertools", "chrono", "rand"],
    "jvm": ["com.opencsv:opencsv", "joda-time:joda-time", "commons-cli:commons-cli"],
    "dotnet": ["CsvHelper", "Dapper", "Markdig"],
    "ruby": ["httparty", "kaminari", "chronic"],
}


def plant(index: Index, root: Path) -> list[tuple[str, str, str]]:
    """Return the ecosystem, the old package and the new one of each entry that was changed."""
    entries = defaultdict(list)
    for row in index.packages().iter_rows(named=True):
        entries[row["ecosystem"], row["package"]].append(row)
    planted = []
    for ecosystem, strangers in STRANGERS.items():
        in_use = [
            package
            for (own, package), rows in sorted(entries.items())
            if own == ecosystem and any(r["importers"] and r["scope"] == "runtime" for r in rows)
        ]
        chosen = random.Random(SEED).sample(in_use, min(len(in_use), len(strangers)))
        for old, new in zip(chosen, strangers, strict=False):
            for row in entries[ecosystem, old]:
                rename(root / row["manifest"], row["line"], old, new)
            planted.append((ecosystem, old, new))
    return planted


def rename(manifest: Path, number: int, old: str, new: str) -> None:
    lines = manifest.read_text("utf-8").split("\n")
    if manifest.name == "pom.xml":
        pairs = zip(old.split(":"), new.split(":"), strict=True)
        for tag, (before, after) in zip(("groupId", "artifactId"), pairs, strict=True):
            for near in range(number - 2, number + 1):
                lines[near] = lines[near].replace(f"<{tag}>{before}<", f"<{tag}>{after}<")
    elif old in lines[number - 1]:
        lines[number - 1] = lines[number - 1].replace(old, new, 1)
    else:  # A catalog's accessor.
        lines[number - 1] = re.sub(r"[\w.]*libs\.[\w.]+", f'"{new}:1.0"', lines[number - 1])
    manifest.write_text("\n".join(lines), "utf-8")


def findings(index: Index) -> tuple[list[str], list[str]]:
    rows = index.undeclared().iter_rows(named=True), index.unimported().iter_rows(named=True)
    return (
        ["{project} {package} {manifest} {path}:{line}".format(**row) for row in rows[0]],
        ["{project} {package} {manifest}".format(**row) for row in rows[1]],
    )


def main(checkouts: Path, names: list[str]) -> None:
    listed: dict[str, list[str]] = {"undeclared": [], "unimported": []}
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for name in names or sorted(each.name for each in checkouts.iterdir()):
        with tempfile.TemporaryDirectory() as scratch:
            root = Path(scratch, name)
            shutil.copytree(checkouts / name, root, True, shutil.ignore_patterns(".git"))
            index = Index(Path(scratch, "index.db"), reporter=Collector())
            index.sync(root, only=["graph"])
            before = findings(index)
            listed["undeclared"] += before[0]
            listed["unimported"] += before[1]
            planted = plant(index, root)
            after = findings(index)
            unused = {line.split()[1] for line in after[1]}
            fresh = {line.split()[1] for line in set(after[0]) - set(before[0])}
            for ecosystem, old, new in planted:
                found = {"undeclared": is_among(old, fresh), "unimported": new in unused}
                counts[ecosystem].update(planted=1, **found)
                missed = [kind for kind, is_found in found.items() if not is_found]
                print(f"{name}: {old} -> {new}", *(f"MISSED {kind}" for kind in missed), flush=True)
    for kind, lines in listed.items():
        print(f"\n{kind}: {len(lines)} in all")
        print(*sorted(random.Random(SEED).sample(lines, min(SAMPLE, len(lines)))), sep="\n")
    kinds = ("planted", "undeclared", "unimported")
    rows = [(name, *(count[kind] for kind in kinds)) for name, count in counts.items()]
    print_table("Planted faults that were found", ("ecosystem", *kinds), rows)


def is_among(package: str, import_names: set[str]) -> bool:
    """A finding has the import's name, which shares a word with its package's or is inside it."""
    plain = re.sub(r"[^a-z0-9]", "", package.lower())
    return any(
        name.startswith(package)
        or re.sub(r"[^a-z0-9]", "", name.lower()) in plain
        or re.split(r"[:.-]", package.lower())[-1] in name.lower().split(".")
        for name in import_names
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
