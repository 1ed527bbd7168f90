"""The index may only add candidates: it never drops a file that ripgrep matches."""

import os
import random
import sqlite3

import pytest

from ripgrep import needs_ripgrep, rg
from sourcette import Index
from sourcette.search.regex.planner import ANY, plan
from sourcette.search.regex.trigrams.postings import matching_files
from trees import write_tree

pytestmark = needs_ripgrep

WORDS = ["ab", "abc", "Bca", "kss", "\u212a", "\u017f", "\u03c3\u03c2", "\u03a3", "é", "É", "ß"]
WORDS += [" ", "-", "]", "1", "#", "\t", "検"]
ATOMS = [".", r"\w", r"\s", r"\d", r"\b", r"\B", "^", "$", "[abc]", "[^a]", "[a-c]", "[]a]", r"\n"]
ATOMS += ["[a-c&&b]", "[[:alpha:]]", "[-a]", r"[\]k-]", r"\x61", r"\x{3c3}", r"\pL", r"(?-u:\xC3)"]
ATOMS += ["(?i)", "(?x)", "(?-i)", "(?s)", r"\ ", "[a[bc]]", "[éS]"]
REPEATS = ["*", "+", "?", "{2}", "{0,2}", "{1,}", "{2,3}", "+?", "{5}", " ?"]
FLAGS = [[], [], ["-i"], ["-S"], ["-w"], ["-x"], ["-U"], ["-U", "-i"], ["-F"], ["-F", "-i"]]
ROUNDS = int(os.environ.get("SOUNDNESS_ROUNDS", "600"))


def draw_pattern(draw, depth=0):
    parts = []
    for _ in range(draw.randint(1, 4)):
        roll = draw.random()
        if roll < 0.65:
            part = draw.choice(WORDS)
        elif roll < 0.85 or depth > 1:
            part = draw.choice(ATOMS)
        else:
            branches = [draw_pattern(draw, depth + 1) for _ in range(draw.randint(1, 3))]
            part = draw.choice(["(", "(?:", "(?i:", "(?x:"]) + "|".join(branches) + ")"
        parts.append(part + (draw.choice(REPEATS) if draw.random() < 0.2 else ""))
    return "".join(parts)


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    draw = random.Random(1)
    files = {}
    for number in range(900):
        text = "".join(draw.choices([*WORDS, *WORDS[:4] * 3, "\n"], k=draw.randint(1, 9)))
        files[f"{number}.txt"] = text.encode(draw.choice(["utf-8"] * 8 + ["utf-8-sig", "utf-16"]))
    root = write_tree(tmp_path_factory.mktemp("words") / "tree", files)
    Index(root.parent / "index.db").sync(root, only="text")
    return root


def test_no_file_that_ripgrep_matches_is_dropped(tree):
    draw = random.Random(2)
    db = sqlite3.connect(tree.parent / "index.db")
    paths = dict(db.execute("SELECT id, path FROM files"))
    narrowed = 0
    for _ in range(ROUNDS):
        patterns = tuple(draw_pattern(draw) for _ in range(draw.choice([1, 1, 1, 2])))
        flags = draw.choice(FLAGS)
        query = plan(patterns, ignore_case="-i" in flags or "-S" in flags, fixed="-F" in flags)
        if query == ANY:
            continue
        given = [part for pattern in patterns for part in ("-e", pattern)]
        matched = set(rg("-l", "-j1", *flags, *given, cwd=tree).stdout.decode().split())
        kept = {paths[id] for id in matching_files(db, query, (0, 10**9))}
        assert matched <= kept, (patterns, flags)
        narrowed += bool(matched) and len(kept) < 450
    assert narrowed > ROUNDS / 10
