import json
import shutil
import subprocess
from pathlib import Path

import pytest

from sourcette import Index, SourcetteError
from sourcette.core.errors import PatternError
from sourcette.registered import Registered
from sourcette.sync.registry.clones import clone_folder, is_git_url
from sourcette.sync.registry.entries import Entry, read_registry, registry_path, shared_index
from trees import write_tree

FILES = {"only": "files"}


def listed(command):
    rows = map(json.loads, command("repos", "list", "--json").stdout.splitlines())
    return {row["name"]: row for row in rows}


def paths():
    return [row for i in Registered().indexes() for row in i.files()["project", "path"].rows()]


@pytest.fixture
def three(command, tmp_path):
    """Two projects in the shared file and one in its own."""
    for name, function in (("a", "load_all"), ("b", "reload"), ("c", "load")):
        write_tree(tmp_path / name, {f"{name}.py": f"def {function}():\n    'needle {name}'\n"})
    command("repos", "add", "a", "b")
    command("repos", "add", "c", "--own-index")


def test_entries_go_into_the_shared_file_or_their_own(command, three, tmp_path):
    assert {row["state"] for row in listed(command).values()} == {"missing"}
    results = Registered().sync(**FILES)
    assert {path: [s.project for s in done] for path, done in results.items()} == {
        shared_index(): ["a", "b"],
        str(tmp_path / "c/index.db"): ["c"],
    }
    assert {row["state"] for row in listed(command).values()} == {"indexed"}


def test_questions_go_to_every_index_and_name_the_project(three):
    registered = Registered()
    registered.sync(skip=["embeddings", "analysis"])
    assert registered.grep("needle")["project", "line"].rows() == [("a", 2), ("b", 2), ("c", 2)]
    assert registered.grep("needle", limit=2).height == 2
    assert registered.grep("needle", project="c")["path"].to_list() == ["c.py"]
    assert registered.symbols("load")["name"].to_list() == ["load", "load_all", "reload"]
    assert set(registered.find("needle")["project"]) == {"a", "b", "c"}
    assert registered.find("reload")["project"][0] == "b"
    with pytest.raises(PatternError):
        registered.grep("(")
    with pytest.raises(SourcetteError, match="no indexed project 'd'"):
        registered.grep("needle", project="d")


@pytest.mark.parametrize("damage", ["missing", "foreign", "cut off"])
def test_a_missing_or_damaged_index_is_a_warning(three, tmp_path, capsys, damage):
    Registered().sync(**FILES)
    own = tmp_path / "c/index.db"
    own.write_bytes(b"not a database" * 99 if damage == "foreign" else own.read_bytes()[:9000])
    if damage == "missing":
        own.unlink()
    assert paths() == [("a", "a.py"), ("b", "b.py")]
    assert "leaving out c" in capsys.readouterr().err
    done = [s for own in Registered().sync(check=False, **FILES).values() for s in own]
    assert [s.project for s in done if s.error] == ([] if damage == "missing" else ["c"])


def test_a_git_url_is_cloned_and_follows_its_remote(command, commit, tmp_path):
    remote = commit(tmp_path / "tool.git", {"old.txt": "1"})
    command("repos", "add", remote.as_uri())
    Registered().sync(**FILES)
    assert paths() == [("tool", "old.txt")]

    shutil.rmtree(remote)
    with pytest.raises(SourcetteError, match="cannot fetch file:"):
        Registered().sync(**FILES)
    assert paths() == [("tool", "old.txt")]
    assert Index(shared_index()).sql("SELECT count(error) FROM sync_runs").item() == 1

    commit(remote, {"new.txt": "2"})  # History rewritten from its start.
    Registered().sync(**FILES)
    assert paths() == [("tool", "new.txt")]

    clone = Path(clone_folder(remote.as_uri()))
    shutil.rmtree(clone / ".git/objects")
    Registered().sync(**FILES)
    assert paths() == [("tool", "new.txt")]

    command("repos", "remove", "tool")
    assert not clone.exists()
    assert Index(shared_index()).files().is_empty()


def test_fetching_from_inside_a_git_hook_leaves_that_repository_alone(
    command, commit, tmp_path, monkeypatch
):
    mine, remote = commit(tmp_path / "mine", {"a": "1"}), commit(tmp_path / "remote", {"b": "2"})
    subprocess.run(["git", "clone", "-q", "--bare", remote, "bare.git"], check=True)
    command("repos", "add", "bare.git")
    monkeypatch.setenv("GIT_DIR", str(mine / ".git"))
    monkeypatch.setenv("GIT_WORK_TREE", str(mine))
    Registered().sync(**FILES)
    assert paths() == [("bare", "b")]
    assert sorted(path.name for path in mine.iterdir()) == [".git", "a"]


def test_urls_are_told_from_folders():
    assert all(map(is_git_url, ["https://h/a", "git@h.io:a/b.git", "ssh://h/a", "host:a/b"]))
    assert not any(map(is_git_url, ["a/b:c", "C:\\src", "C:/src", "ext::sh", "-oX@h:a", "/a"]))


def test_a_token_in_a_url_is_never_shown(command):
    added = command("repos", "add", "https://me:hush@example.invalid/a.git")
    assert "hush" not in added.stderr + command("repos", "list").stdout
    assert listed(command)["a"]["source"] == "https://example.invalid/a.git"


def test_discovery_finds_each_repository_once_and_tells_namesakes_apart(command, tmp_path):
    marks = ["x/app/.git/HEAD", "y/app/.git", "lib/.hg/x", "lib/sub/.git", "node_modules/m/.git"]
    write_tree(tmp_path / "src", dict.fromkeys([*marks, "plain/a.py"], ""))
    for _ in range(2):
        assert command("repos", "add", "--discover", "src").returncode == 0
        assert list(listed(command)) == ["app", "lib", "y-app"]
    assert "no repository under" in command("repos", "add", "--discover", "src/plain").stderr


def test_a_folder_keeps_the_index_and_the_name_that_it_has(command, tmp_path):
    root = write_tree(tmp_path / "a", {"a.txt": ""})
    Index(root / "index.db").sync(root, name="mine", **FILES)
    command("repos", "add", "a")
    assert paths() == [("mine", "a.txt")]
    command("repos", "remove", "a")
    assert read_registry() == []
    assert Index(root / "index.db").files().height == 1


def test_a_refused_change_changes_nothing(command, three, tmp_path):
    before = read_registry()
    write_tree(tmp_path, {"d/x": "", "other/a/x": ""})
    assert "choose another with --name" in command("repos", "add", "d", "other/a").stderr
    assert "name a folder or a git URL" in command("repos", "add", "d", "nowhere").stderr
    assert "registered as 'a'" in command("repos", "add", "a", "--name", "z").stderr
    assert "'z' is not registered" in command("repos", "remove", "a", "z").stderr
    assert read_registry() == before


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_registry_edited_by_hand_reads_the_same(encoding):
    text = '// Mine\r\n{"Repos": [\r\n{"name": "a", "source": "https://h/a", /* soon */},\r\n],}'
    write_tree(Path(registry_path()).parent, {"registry.json": text.encode(encoding)})
    assert read_registry() == [Entry("a", "https://h/a", None)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"repos": [\n{"name" "a"}]}', "line 2"),
        ('{"repos": [{"name": "a"}]}', 'entry 1: "source" must be text'),
        ('{"repos": [{"name": "a", "url": "b"}]}', "unknown key 'url'"),
        ('{"version": 2}', "upgrade sourcette"),
        ("[" * 100_000, "too deep"),
    ],
    ids=range(5),
)
def test_a_broken_registry_is_explained_and_not_overwritten(command, text, cause):
    write_tree(Path(registry_path()).parent, {"registry.json": text})
    done = command("repos", "add", ".")
    assert done.returncode == 2
    assert "registry.json" in done.stderr and cause in done.stderr
    assert Path(registry_path()).read_text() == text
