"""An answer is fresh or says that it is not, and a folder that vanishes empties nothing."""

import os
import shutil
import subprocess

import pytest

from sourcette import Index, SourcetteError
from sourcette.core.reporter import Collector
from sourcette.store.connection import Reading
from sourcette.store.projects import list_projects
from sourcette.store.sources import Sources
from sourcette.sync.drift import changed_paths
from systems import needs_linux_names
from trees import write_tree

FILES = {"a.py": "import b\n", "b.py": "needle = 1\n", "mount/c.py": "import a\n"}


def heard(location, question):
    """Return the answer to `question(index)`, and its notices as one text."""
    notices = Collector()
    return question(Index(location, reporter=notices)), "\n".join(notices.notices)


def unmount(root, *left):
    shutil.rmtree(root)
    for folder in (".", *left):
        (root / folder).mkdir()


@pytest.mark.parametrize("left", [(), ("mount", "lost+found"), (".git",)])
def test_a_root_that_is_suddenly_empty_is_an_error_and_changes_nothing(indexed, tmp_path, left):
    index, root = indexed(FILES, only=["text", "graph"], store_source=True), tmp_path / "project"
    unmount(root, *left)
    for folders, rebuild in [((), False), ((root,), False), ((root,), True)]:
        with pytest.raises(SourcetteError, match=r"no files any more.*sourcette forget project"):
            index.sync(*folders, rebuild=rebuild)
    files, said = heard(index.location, Index.files)
    assert (len(files), "has no files any more" in said) == (3, True)
    assert index.grep("needle")["path"].to_list() == ["b.py"]

    write_tree(root, {"a.py": ""})
    assert index.files()["path"].to_list() == ["a.py"]


def test_a_project_that_never_had_files_may_be_empty(indexed):
    assert indexed({}, only="files").sync(only="files")[0].total_files == 0


def test_a_read_only_index_says_when_it_is_behind(indexed, tmp_path):
    location = indexed(FILES, only="graph").location
    os.chmod(location, 0o444)
    write_tree(tmp_path / "project", FILES)
    assert heard(location, lambda index: index.dependents("b.py"))[1] == ""
    write_tree(tmp_path / "project", {"d.py": "import b\n"})
    answer, said = heard(location, lambda index: index.dependents("b.py"))
    assert answer["source"].to_list() == ["a.py"]
    assert "is behind project (d.py has changed) and is read-only" in said


def test_content_decides_whether_a_file_has_changed(indexed, tmp_path):
    location, root = indexed(FILES, only="files").location, tmp_path / "project"
    before = (root / "b.py").stat()
    write_tree(root, {"b.py": "needle = 2\n", "a.py": FILES["a.py"], "new.py": ""})
    os.utime(root / "b.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    shutil.rmtree(root / "mount")
    with Reading(location) as db:
        [project], sources = list_projects(db), Sources(db, location)
        assert sorted(changed_paths(db, location, project)) == ["b.py", "mount/c.py", "new.py"]
        assert [sources.read(project, path).changed for path in FILES] == [False, True, True]
        assert [sources.has_changed(project, path) for path in FILES] == [False, True, True]


def test_a_worktree_follows_the_exclude_file_that_it_shares(tmp_path):
    main, tree = write_tree(tmp_path / "main", {"a": ""}), tmp_path / "tree"
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in (["init"], ["add", "a"], ["commit", "-m", "a"], ["worktree", "add", tree]):
        subprocess.run(["git", "-C", main, *author, *words], check=True, capture_output=True)
    write_tree(main, {".git/info/exclude": "local.txt\n"})
    index = Index(tmp_path / "index.db")
    index.sync(write_tree(tree, {"local.txt": "needle\n"}), only="text")
    assert index.grep("needle").is_empty()
    write_tree(main, {".git/info/exclude": ""})
    assert index.grep("needle")["path"].to_list() == ["local.txt"]
    assert "local.txt" in index.files()["path"]


@needs_linux_names
@pytest.mark.parametrize("top", ["project", "r\udce9sum\udce9"])
def test_a_folder_whose_name_is_not_utf8_is_indexed_like_any_other(tmp_path, top):
    folder = "caf\udce9"
    rules = "*.log\n/caf*/anchored.py\n/caf*/deep/lower.py\n/menu.py\n"
    names = ["menu.py", "x.log", "anchored.py", "deep/lower.py", "deep/anchored.py", "own.py"]
    files = {f"{folder}/{name}": "def brew(): pass\n" for name in names}
    root = write_tree(tmp_path / top, {".ignore": rules, f"{folder}/.ignore": "/own.py\n", **files})
    index = Index(tmp_path / "index.db")
    index.sync(root, skip="embeddings")
    expected = ["caf\\xe9/deep/anchored.py", "caf\\xe9/menu.py"]
    assert index.grep("brew")["path"].to_list() == expected
    write_tree(root, {f"{folder}/new.py": "def fresh(): pass\n"})
    assert index.symbols("fresh")["path"].to_list() == ["caf\\xe9/new.py"]
