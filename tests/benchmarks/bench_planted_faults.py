"""Does each list of findings have the faults that are planted in a copy of each checkout?

    python tests/benchmarks/bench_planted_faults.py CHECKOUTS [NAME...]

In each ecosystem, up to three imported packages are chosen at random, and their entries in the
manifests are changed to name libraries that the project does not use. That plants two faults each:
the old package is undeclared, and the new one is unimported.

In each main language, three source files are chosen at random. Each gets a private function that
nothing calls, a neighbour that no test reaches, and a copy with every twentieth line changed.
"""

import random
import re
import shutil
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from harness import print_table

from sourcette import Index
from sourcette.core.reporter import Collector

SEED, EACH = 1, 3
LISTS = ("unreferenced", "untested", "duplicates", "undeclared", "unimported")
FUNCTIONS = {
    "python": "def _NAME():\n    return 1",
    "ruby": "def NAME\n  1\nend",
    "typescript": "function NAME() {\n  return 1;\n}",
    "javascript": "function NAME() {\n  return 1;\n}",
    "go": "func NAME() int {\n\treturn 1\n}",
    "rust": "fn NAME() -> u8 {\n    1\n}",
    "java": "class NAMEHolder {\n  private int NAME() { return 1; }\n}",
    "csharp": "internal class NAMEHolder {\n  private int NAME() { return 1; }\n}",
    "kotlin": "private fun NAME(): Int = 1",
    "swift": "private func NAME() -> Int { 1 }",
}
FEWEST_FILES, FEWEST_LINES = 15, 60
STRANGERS = {
    "npm": ["left-pad", "moment", "debug"],
    "python": ["arrow", "tabulate", "humanize"],
    "go": ["github.com/pkg/browser", "github.com/gorilla/csrf", "gopkg.in/tomb.v2"],
    "cargo": ["itertools", "chrono", "rand"],
    "jvm": ["com.opencsv:opencsv", "joda-time:joda-time", "commons-cli:commons-cli"],
    "dotnet": ["CsvHelper", "Dapper", "Markdig"],
    "ruby": ["httparty", "kaminari", "chronic"],
}


class Fault(NamedTuple):
    finding: str
    kind: str
    """A language or an ecosystem."""
    name: str


def plant_in_code(index: Index, root: Path) -> Iterator[Fault]:
    sql = "SELECT path, language FROM files WHERE role = 'source' AND code_lines >= ? ORDER BY 1"
    files = index.sql(sql, [FEWEST_LINES])
    for language, function in FUNCTIONS.items():
        paths = files.filter(language=language)["path"].to_list()
        if len(paths) < FEWEST_FILES:
            continue
        for number, path in enumerate(random.Random(SEED).sample(paths, EACH)):
            file, name = root / path, f"planted{language.title()}{number}"
            text = file.read_text("utf-8")
            file.write_text(f"{text}\n{function.replace('NAME', f'{name}Idle')}\n", "utf-8")
            yield Fault("unreferenced", language, f"{name}Idle")
            package = re.search(r"(?m)^package .*", text)
            alone = f"{package[0] if package else ''}\n{function.replace('NAME', f'{name}Alone')}\n"
            export = f"export {{ {name}Alone }};\n" if language.endswith("script") else ""
            file.with_stem(f"{name}Alone").write_text(alone + export, "utf-8")
            yield Fault("untested", language, f"{name}Alone")
            lines = text.split("\n")
            lines[19::20] = [re.sub(r"\w\w\w+(?=\W*$)", r"\g<0>2", line) for line in lines[19::20]]
            file.with_stem(f"{name}Copy").write_text("\n".join(lines), "utf-8")
            yield Fault("duplicates", language, f"{name}Copy")


def plant_in_manifests(index: Index, root: Path) -> Iterator[Fault]:
    entries = defaultdict(list)
    for row in index.packages().iter_rows(named=True):
        entries[row["ecosystem"], row["package"]].append(row)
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
            yield Fault("undeclared", ecosystem, old)
            yield Fault("unimported", ecosystem, new)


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


def rows_of(index: Index, finding: str) -> set[str]:
    """Return what each row of a list is about, with the manifest for one about a package."""
    columns = {
        "unreferenced": ("name",),
        "untested": ("path",),
        "duplicates": ("path", "other"),
    }.get(finding, ("package", "manifest"))
    return {" ".join(row) for row in getattr(index, finding)().select(columns).rows()}


def is_found(fault: Fault, new_rows: set[str]) -> bool:
    if fault.finding == "undeclared":
        return is_among(fault.name, {row.split()[0] for row in new_rows})
    return any(fault.name in row for row in new_rows)


def main(checkouts: Path, names: list[str]) -> None:
    planted, found = Counter(), Counter()
    for name in names or sorted(each.name for each in checkouts.iterdir()):
        with tempfile.TemporaryDirectory() as scratch:
            root = Path(scratch, name)
            shutil.copytree(checkouts / name, root, True, shutil.ignore_patterns(".git"))
            index = Index(Path(scratch, "index.db"), reporter=Collector())
            index.sync(root, only=["graph", "analysis"])
            before = {finding: rows_of(index, finding) for finding in LISTS}
            faults = [*plant_in_manifests(index, root), *plant_in_code(index, root)]
            new_rows = {finding: rows_of(index, finding) - before[finding] for finding in LISTS}
            for fault in faults:
                planted[fault.finding] += 1
                if is_found(fault, new_rows[fault.finding]):
                    found[fault.finding] += 1
                else:
                    print(f"{name}: missed", *fault, flush=True)
    rows = [(finding, planted[finding], found[finding]) for finding in LISTS]
    print_table("Planted faults", ("list", "planted", "found"), rows)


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
