"""Seeded samples of references, to be judged against the code where no compiler can be asked.

python tests/benchmarks/sample_references.py INDEX.db precision|recall LANGUAGE... [--seed N]

`precision` prints certain references with their targets. `recall` draws from all the words of the
code that spell a name which the project defines, and prints those that have no certain reference.
Each of these is a miss, or else a name from outside. Local variables are left out.
"""

import argparse
import random
import sqlite3
from contextlib import closing
from functools import cache
from pathlib import Path
from unittest.mock import patch

from sourcette.stages.graph.parsing.files import extract
from sourcette.stages.graph.parsing.places import Columns
from sourcette.stages.graph.parsing.walker import Walker

NOT_NAMES = ("comment", "content", "label", "hash_key_symbol", "str_text")
WHOLE_NAMES = ("variable_name", "namespace_name")


def leaves(node):
    if node.type.endswith(NOT_NAMES):
        return
    if node.type in WHOLE_NAMES or not node.named_child_count:
        yield node
    else:
        for each in node.named_children:
            yield from leaves(each)


def words_in(path, language, source):
    """Yield each word of a file's code with its place, but for those of local variables."""
    roots, variables, walk, set_local = [], set(), Walker.walk, Walker.set_local

    def walking(walker, grammar, root):
        roots.append(root)
        walk(walker, grammar, root)

    def declaring(walker, name, *rest, **options):
        variables.add(name)
        set_local(walker, name, *rest, **options)

    with patch.multiple(Walker, walk=walking, set_local=declaring):
        extractor = extract(path, language, source)
    noted, columns = {site[0] for site in extractor.sites}, Columns(extractor.original)
    for leaf in (each for root in roots for each in leaves(root)):
        word, (row, byte) = extractor.text(leaf), leaf.start_point
        if word not in variables or leaf.start_point in noted:
            yield (path, row + 1, columns.column(row, byte)), word


class Sampler:
    def __init__(self, db, languages):
        self.db = db
        self.root = Path(db.execute("SELECT root FROM projects").fetchone()[0])
        files = db.execute("SELECT path, language FROM files WHERE role IN ('source', 'test')")
        self.files = {
            path: language for path, language in sorted(files, key=str) if language in languages
        }
        self.lines = cache(lambda path: (self.root / path).read_text(errors="replace").split("\n"))

    def references(self, certain):
        rows = self.db.execute(
            "SELECT r.path, r.line, col, r.name, t.qualified_name, t.path, t.line, t.signature"
            " FROM refs r JOIN nodes t ON t.id = target WHERE certain = ? AND t.kind <> 'file'",
            (certain,),
        )
        return sorted(row for row in rows if row[0] in self.files)

    def shown(self, path, line, col):
        text = self.lines(path)[line - 1]
        before, after = text[: col - 1].lstrip()[-60:], text[col - 1 :][:50]
        return f"{path.rpartition('/')[2]}:{line} {before}»{after}"

    def words(self):
        """Yield the place of each word that spells a defined name, and defines nothing."""
        nodes = self.db.execute("SELECT path, name_line, name_col, name FROM nodes").fetchall()
        names = {name for path, line, _, name in nodes if path in self.files and line}
        defining = {row[:3] for row in nodes}
        for path, language in self.files.items():
            for place, word in words_in(path, language, (self.root / path).read_bytes()):
                if word in names and place not in defining:
                    yield place

    def precision(self, draw):
        for *place, _, target, path, line, signature in draw(self.references(True)):
            name = path.rpartition("/")[2]
            print(self.shown(*place), "=>", target, f"{name}:{line}", (signature or "")[:70])

    def recall(self, draw):
        certain = {row[:3] for row in self.references(True)}
        possible = {row[:3] for row in self.references(False)}
        sample = draw(list(self.words()))
        others = sorted(place for place in sample if place not in certain)
        for place in others:
            print("possible" if place in possible else "none", self.shown(*place))
        print(f"{len(sample) - len(others)} of {len(sample)} have a certain reference")


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("index", type=Path)
    parser.add_argument("figure", choices=("precision", "recall"))
    parser.add_argument("languages", nargs="+")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--size", type=int, default=200)
    options = parser.parse_args()

    def draw(items):
        return random.Random(options.seed).sample(items, min(options.size, len(items)))

    with closing(sqlite3.connect(options.index)) as db:
        getattr(Sampler(db, options.languages), options.figure)(draw)


if __name__ == "__main__":
    main()
