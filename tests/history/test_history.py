"""Dates, counts and co-change of files, however the history moves."""

import random
import shutil

import pytest

from repositories import BODY, Repository, assert_equals_fresh, commits, synced
from sourcette import Index
from sourcette.core.errors import SourcetteError
from sourcette.queries.past.revisions import blame, diff
from trees import write_tree


def test_dates_counts_and_co_changes(repo):
    index = synced(repo.root, only=("history", "analysis"))
    assert index.sql("SELECT * FROM history WHERE path = 'a.py'").rows() == [
        ("project", "a.py", "2020-01-01T12:00:00Z", "2020-01-02T12:00:00Z", 2, 2)
    ]
    assert index.co_changes().rows() == [("project", "a.py", "b.py", 2, 1.0, True)]
    assert index.co_changes("./b.py")["other"].to_list() == ["a.py"]
    assert index.hotspots().select("path", "score").row(0) == ("a.py", 1.0)
    assert index.hotspots(limit=2).equals(index.hotspots().head(2))


def test_renames_are_followed_and_a_reused_name_starts_afresh(repo):
    synced(repo.root)
    (repo.root / "a.py").unlink()
    repo.commit({"lib/@new name\n.py": BODY + "x = 2\n"})
    assert commits(assert_equals_fresh(repo.root))["lib/@new name\n.py"] == 3
    repo.commit({"a.py": "other = 1\n"})
    index = assert_equals_fresh(repo.root)
    assert commits(index)["a.py"] == 1
    assert index.co_changes("b.py")["other"].to_list() == ["lib/@new name\n.py"]


def test_a_branch_that_edits_the_old_name_counts_for_the_new(repo):
    repo.git("checkout", "-q", "-b", "side")
    repo.commit({"a.py": BODY + "x = 3\n"})
    repo.git("checkout", "-q", "main")
    repo.git("mv", "a.py", "z.py")
    repo.commit()
    synced(repo.root)
    repo.git("merge", "-q", "--no-edit", "side")
    assert commits(assert_equals_fresh(repo.root))["z.py"] == 4


def test_only_new_commits_are_read_and_a_query_notices_them(repo):
    index = synced(repo.root)
    before = index.sql("SELECT id FROM commits ORDER BY time")["id"].to_list()
    write_tree(repo.root, {"a.py": "1\n", "b.py": "2\n"})
    synced(repo.root)
    repo.commit()
    assert index.co_changes()["commits"].to_list() == [3]
    assert index.sql("SELECT id FROM commits ORDER BY time")["id"].to_list()[:-1] == before


def test_rewritten_history_and_files_that_come_and_go(repo):
    synced(repo.root)
    repo.git("reset", "-q", "--hard", "HEAD~1")
    repo.commit({"b.py": "z = 1\n"})
    assert commits(assert_equals_fresh(repo.root)) == {"a.py": 1, "b.py": 2, "lib/c.py": 1}
    (repo.root / "b.py").unlink()
    assert "b.py" not in commits(assert_equals_fresh(repo.root))
    repo.git("checkout", "-q", "b.py")
    assert commits(assert_equals_fresh(repo.root))["b.py"] == 2
    shutil.rmtree(repo.root / ".git")
    (repo.root / ".git").mkdir()
    assert commits(assert_equals_fresh(repo.root)) == {}


def test_subfolder_and_worktree(repo, tmp_path):
    assert commits(synced(repo.root / "lib")) == {"c.py": 1}
    repo.git("worktree", "add", "-q", tmp_path / "tree")
    assert commits(synced(tmp_path / "tree"))["a.py"] == 2


def test_shallow_clone_that_is_deepened(repo, tmp_path, cli):
    repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), tmp_path / "clone")
    assert "shallow clone" in cli("index", "clone", "--only", "history").stderr
    assert commits(Index(tmp_path / "index.db"))["a.py"] == 1
    repo.git("-C", tmp_path / "clone", "fetch", "-q", "--unshallow")
    assert commits(synced(tmp_path / "clone"))["a.py"] == 2


def test_partial_clone_fetches_nothing(repo, tmp_path):
    (repo.root / "a.py").unlink()
    repo.commit({"z.py": BODY})
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", "--filter=blob:none", repo.root.as_uri(), tmp_path / "clone")
    packs = sorted((tmp_path / "clone/.git/objects/pack").iterdir())
    assert commits(synced(tmp_path / "clone"))["b.py"] == 2
    assert sorted((tmp_path / "clone/.git/objects/pack").iterdir()) == packs


def test_no_commits_and_no_git(repo, tmp_path, monkeypatch):
    assert commits(synced(Repository(tmp_path / "unborn").root, "unborn.db")) == {}
    before = commits(synced(repo.root))
    monkeypatch.setenv("PATH", str(tmp_path / "nowhere"))
    assert commits(synced(repo.root)) == before


def test_programs_in_the_config_are_not_run(repo, tmp_path):
    program = tmp_path / "program"
    program.write_text(f"#!/bin/sh\ntouch '{tmp_path}/ran'\n")
    program.chmod(0o755)
    repo.commit({".gitattributes": "* diff=own filter=own\n"})
    signed = repo.git("cat-file", "commit", "HEAD").replace(
        b"\n\n", b"\ngpgsig -----BEGIN PGP SIGNATURE-----\n x\n -----END PGP SIGNATURE-----\n\n", 1
    )
    head = repo.git("hash-object", "-t", "commit", "-w", "--stdin", input=signed)
    repo.git("update-ref", "HEAD", head.decode().strip())
    repo.git("config", "log.showSignature", "true")
    for key in (
        *("core.fsmonitor", "core.pager", "pager.log", "diff.external", "diff.own.textconv"),
        *("filter.own.clean", "gpg.program"),
    ):
        repo.git("config", key, program)
    write_tree(repo.root, {"lib/c.py": "c = 2\n"})
    index = synced(repo.root, only=("history", "graph"))
    assert commits(index)["a.py"] == 2
    assert index.impact(since="HEAD")["path"].to_list() == ["lib/c.py"]
    assert index.ask(blame, "lib/c.py").column("sha") == [None]
    assert (
        "+x = 1"
        in index.ask(diff, index.sql("SELECT sha FROM commits WHERE author = 'bob'").item()).column(
            "patch"
        )[0]
    )
    assert not (tmp_path / "ran").exists()


def test_impact_since_sees_commits_edits_new_and_deleted_files(repo):
    repo.commit({"test_b.py": "import b\n", "gone.py": "", "user.py": "import gone\n"})
    repo.commit({"a.py": "changed = 1\n"})
    write_tree(repo.root, {"new.py": "", "lib/c.py": b"c = 1\r\n"})
    (repo.root / "gone.py").unlink()
    reached = synced(repo.root, only=("graph",)).impact(since="HEAD~1")
    assert reached.select("path", "distance", "is_test").rows() == [
        *(("a.py", 0, False), ("gone.py", 0, False), ("new.py", 0, False)),
        *(("user.py", 1, False), ("b.py", 1, False), ("test_b.py", 2, True)),
    ]


@pytest.mark.parametrize("revision", ["--all", "--output=x", "nope", "", "^HEAD", "a\0b", "HEAD.."])
def test_a_bad_revision_is_refused(repo, revision):
    with pytest.raises(SourcetteError, match="has no revision"):
        synced(repo.root, only=("graph",)).impact(since=revision)


def test_since_needs_an_attached_project(repo, tmp_path):
    shutil.copy(synced(repo.root, only=("graph",)).location, tmp_path / "copy.db")
    with pytest.raises(SourcetteError, match="not attached"):
        Index(tmp_path / "copy.db").impact(since="HEAD")


def test_a_clean_sparse_checkout_has_no_changes(repo):
    repo.commit({"lib/c.py": "c = 2\n"})
    repo.git("sparse-checkout", "set", "elsewhere")
    assert not (repo.root / "lib").exists()
    index = synced(repo.root, only=("graph",))
    assert index.impact(since="HEAD").is_empty()
    assert index.impact(since="HEAD~1")["path"].to_list() == ["lib/c.py"]


def test_a_rename_that_a_merge_drops_leaves_the_history_with_the_file(repo):
    repo.git("checkout", "-q", "-b", "side")
    repo.git("mv", "a.py", "z.py")
    repo.commit()
    synced(repo.root)
    repo.git("checkout", "-q", "main")
    repo.git("merge", "-q", "--no-edit", "-s", "ours", "--no-ff", "side")
    assert commits(assert_equals_fresh(repo.root))["a.py"] == 3


@pytest.mark.parametrize("seed", range(2))
def test_any_walk_over_branches_gives_what_a_rebuild_gives(repo, seed):
    chance = random.Random(seed)
    names = [f"{letter}.py" for letter in "abcde"]
    heads = [repo.resolve()]
    for step in range(20):
        repo.git("checkout", "-q", "--detach", chance.choice(heads[-4:]))
        present = [name for name in names if (repo.root / name).exists()]
        if chance.random() < 0.3:
            repo.git("merge", "-q", "--no-edit", "-s", "ours", chance.choice(heads))
        elif present and chance.random() < 0.5:
            (repo.root / chance.choice(present)).replace(repo.root / chance.choice(names))
        else:
            write_tree(repo.root, {n: f"{n} {step}\n" * 9 for n in chance.sample(names, 2)})
        author, address = chance.choice(["Ann Lee", "alee", "bob"]), chance.choice("xyz") + "@a.org"
        repo.commit(author=author, address=address, days=chance.choice([-1, 0, 2]))
        heads.append(repo.resolve())
        assert_equals_fresh(repo.root)


def test_a_head_that_was_rewritten_and_pruned(repo):
    synced(repo.root)
    repo.git("commit", "-q", "--amend", "-m", "reworded", "--reset-author", author="cy")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")
    index = assert_equals_fresh(repo.root)
    assert index.sql("SELECT name FROM authors ORDER BY 1")["name"].to_list() == ["ann", "cy"]
