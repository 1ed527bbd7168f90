"""After any change to files, folders and ignore rules, the walk finds what a first one would."""

import os
import random
import shutil

import pytest

from contents import contents
from sourcette import Index
from trees import write_tree

STAGES = ["text", "graph"]
PATTERNS = ["word1", "word2", r"import \w+"]
NAMES = [
    "a.py",
    "b.py",
    "c",
    "c/d.py",
    "c/__init__.py",
    "c/e/f.py",
    ".h/g.py",
    "x.log",
    "target/t.py",
]
RULES = ["", "*.log\n", "c/\n", "*\n!*.py\n!*/\n", "!.h\n", "e\n"]


def place(root, name):
    """Make room for a file, whatever is in its way."""
    path = root / name
    for parent in reversed(path.parents):
        if parent.is_file():
            parent.unlink()
    if path.is_dir():
        shutil.rmtree(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def change(root, draw):
    present = sorted(path for path in root.rglob("*") if path.name != "stays")
    victim = draw.choice(present) if present else None
    match draw.choice(
        ["write"] * 3 + ["same size", "rename", "delete", "rules", "binary", "cargo"]
    ):
        case "same size" if victim and victim.is_file():
            before = victim.stat()
            victim.write_bytes(victim.read_bytes().translate(bytes.maketrans(b"12", b"21")))
            os.utime(victim, ns=(before.st_atime_ns, before.st_mtime_ns))
        case "rename" if victim:
            aside = victim.rename(root.parent / "aside")
            target = place(root, draw.choice(NAMES))
            target.unlink(missing_ok=True)
            aside.rename(target)
        case "delete" if victim:
            shutil.rmtree(victim) if victim.is_dir() else victim.unlink()
        case "rules":
            place(root, draw.choice([".ignore", "c/.ignore"])).write_text(draw.choice(RULES))
        case "binary":
            place(root, draw.choice(NAMES)).write_bytes(b"word1\0")
        case "cargo":
            place(root, "Cargo.toml").write_text("")
        case _:
            module, word = draw.choice(["a", "b", "c", "c.d", "os"]), draw.choice("12")
            place(root, draw.choice(NAMES)).write_text(f"import {module}\ndef word{word}(): pass\n")


@pytest.mark.parametrize("seed", range(6))
def test_a_soft_sync_equals_a_rebuild(tmp_path, seed):
    draw, root = random.Random(seed), write_tree(tmp_path / "tree", {"a.py": "word1", "stays": ""})
    soft, fresh = Index(tmp_path / "soft.db"), Index(tmp_path / "fresh.db")
    soft.sync(root, only=STAGES)
    for _ in range(20):
        for _ in range(draw.randint(1, 4)):
            change(root, draw)
        unsynced = [soft.grep(pattern).rows() for pattern in PATTERNS]
        soft.sync(only=STAGES)
        fresh.sync(root, only=STAGES, rebuild=True)
        expected = contents(fresh.location, PATTERNS)
        assert contents(soft.location, PATTERNS) == expected
        assert unsynced == expected[-len(PATTERNS) :]


def test_only_changed_files_are_indexed_and_a_new_checkout_spares_the_rest(indexed, tmp_path):
    files = {"a": "one", "b": "two", "c": "three"}
    index = indexed(files, only="text")
    shutil.rmtree(tmp_path / "project")
    write_tree(tmp_path / "project", {"a": "one", "b": "other"})
    [summary] = index.sync(only="text")
    assert (summary.indexed_files, summary.skipped_mtime, summary.removed_files) == (1, 1, 1)


def test_a_read_syncs_first_and_only_when_there_is_news(indexed, tmp_path):
    index = indexed({"a": ""}, only="text")
    write_tree(tmp_path / "project", {"b": ""})
    assert len(Index(index.location, auto_sync=False).files()) == 1
    assert len(index.files()) == 2
    assert index.sql("SELECT trigger FROM sync_runs")["trigger"].to_list() == ["manual", "query"]
    os.chmod(index.location, 0o444)
    write_tree(tmp_path / "project", {"c": ""})
    assert len(index.files()) == 2
