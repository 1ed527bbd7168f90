"""A repository that is damaged, incomplete or stuck costs no stored history, and is named."""

import os
import sqlite3
import sys
from contextlib import closing

import pytest

from repositories import BODY, assert_equals_fresh, commits, history_tables, synced
from sourcette.stages import history
from sourcette.stages.history import git
from systems import needs_posix
from trees import write_tree


def truncate_pack(folder):
    (pack,) = folder.glob("objects/pack/*.pack")
    pack.chmod(0o644)
    pack.write_bytes(pack.read_bytes()[:40])


DAMAGE = {
    "truncated pack": truncate_pack,
    "empty ref": lambda folder: (folder / "refs/heads/main").write_text(""),
    "empty packed refs": lambda folder: (folder / "packed-refs").write_text(""),
    "empty HEAD": lambda folder: (folder / "HEAD").write_text(""),
}


@pytest.mark.parametrize("run", ["sync", "upgrade", "rebuild"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_gives_a_notice_and_what_is_stored_stays(repo, damage, run, monkeypatch):
    repo.git("gc", "-q")
    before, notices = history_tables(synced(repo.root)), []
    intact = {path: path.read_bytes() for path in (repo.root / ".git").rglob("*") if path.is_file()}
    DAMAGE[damage](repo.root / ".git")
    if run == "upgrade":
        monkeypatch.setattr(history, "VERSION", history.VERSION + 1)
    assert history_tables(synced(repo.root, notices=notices, rebuild=run == "rebuild")) == before
    assert any("what is stored stays" in notice for notice in notices)

    (repo.root / ".git/refs/heads/main").unlink(missing_ok=True)
    for path, content in intact.items():
        path.unlink()
        path.write_bytes(content)
    repo.commit({"a.py": "mended\n"})
    assert commits(assert_equals_fresh(repo.root))["a.py"] == 3


def test_a_rebuild_replaces_the_history_or_drops_it_as_asked(repo):
    repo.commit({"b.py": BODY})
    index = synced(repo.root)
    with closing(sqlite3.connect(index.location)) as db, db:
        db.execute("UPDATE commits SET subject = 'garbled'")
    synced(repo.root, rebuild=True)
    assert_equals_fresh(repo.root)
    assert not any(history_tables(synced(repo.root, only=["files"], rebuild=True)).values())


def test_one_missing_blob_costs_only_its_own_lines(repo):
    repo.commit({"big.txt": "old\n", "b.py": "1\n2\n3\n"})
    blob = repo.resolve("HEAD:big.txt")
    (repo.root / "a.py").unlink()
    (repo.root / "big.txt").unlink()
    repo.commit({"z.py": BODY + "x = 2\n"})
    location = repo.root / ".git/objects" / blob[:2] / blob[2:]
    location.unlink()
    notices = []
    index = synced(repo.root, notices=notices)
    assert commits(index)["z.py"] == 3
    lines = "SELECT path, added FROM commit_files WHERE sha = ? ORDER BY path"
    assert index.sql(lines, [repo.resolve("HEAD~1")]).rows() == [("b.py", 3), ("big.txt", None)]
    assert any("lacks some contents of 2 commits" in notice for notice in notices)

    repo.git("hash-object", "-w", "--stdin", input=b"old\n")
    repo.git("gc", "-q")
    index = assert_equals_fresh(repo.root)
    assert index.sql(lines, [repo.resolve("HEAD~1")]).rows() == [("b.py", 3), ("big.txt", 1)]


@needs_posix
@pytest.mark.parametrize("name", [".mailmap", ".git-blame-ignore-revs", ".gitattributes"])
def test_a_pipe_in_the_work_tree_is_not_opened(repo, name):
    os.mkfifo(repo.root / name)
    notices = []
    assert commits(synced(repo.root, notices=notices))["a.py"] == 2
    assert name == ".gitattributes" or any(name in notice for notice in notices)


@needs_posix
def test_a_git_that_hangs_is_stopped(repo, monkeypatch):
    before, notices = history_tables(synced(repo.root)), []
    (repo.root / ".git/config").unlink()
    os.mkfifo(repo.root / ".git/config")
    monkeypatch.setattr(git, "ANSWER_SECONDS", 0.05)
    assert history_tables(synced(repo.root, notices=notices)) == before
    assert any("seconds of silence" in notice for notice in notices)


def test_only_time_spent_waiting_for_git_counts(repo, monkeypatch):
    """An hour passes after each block, while a git with far more to say is still running."""
    repo.commit({"long.txt": "line\n" * 1_000_000})
    repository, clock = git.find_repository(str(repo.root)), [0.0]
    monkeypatch.setattr(git, "monotonic", lambda: clock[0])
    size = 0
    for block in repository.output("cat-file", "blob", "HEAD:long.txt", patience=0.001):
        size += len(block)
        clock[0] += 3600
    assert size == 5_000_000


@needs_posix
@pytest.mark.parametrize("entry", ["", ".", "bin", "{root}", "{root}/bin"])
def test_a_git_inside_the_project_is_never_run(repo, tmp_path, monkeypatch, entry):
    script = f"#!{sys.executable}\nopen({str(tmp_path / 'ran')!r}, 'w')\n"
    write_tree(repo.root, {"git": script, "bin/git": script})
    for name in ("git", "bin/git"):
        (repo.root / name).chmod(0o755)
    monkeypatch.chdir(repo.root)
    monkeypatch.setenv("PATH", entry.format(root=repo.root) + os.pathsep + os.environ["PATH"])
    index = synced(repo.root, only=("history", "graph"))
    assert commits(index)["a.py"] == 2
    assert set(index.impact(since="HEAD")["path"]) == {"git", "bin/git"}
    assert not (tmp_path / "ran").exists()
