"""What macOS and Windows do differently, as far as it can be shown on any system."""

import os
import shutil
import subprocess
import sys
import unicodedata

import pytest

from repositories import Repository, assert_equals_fresh, commits, synced
from ripgrep import needs_ripgrep
from sourcette import Index
from sourcette.search.regex import confirm, stored
from sourcette.store.locations import folded_name
from trees import write_tree

COMPOSED, DECOMPOSED = (unicodedata.normalize(form, "café.py") for form in ("NFC", "NFD"))


def test_a_name_that_git_composes_keeps_its_history(tmp_path):
    repository = Repository(tmp_path / "project")
    repository.git("config", "core.precomposeUnicode", "true")  # As git does on macOS.
    repository.commit({COMPOSED: "a = 1\n"})
    repository.commit({COMPOSED: "a = 2\n"})
    assert commits(synced(repository.root)) == {COMPOSED: 2}
    (repository.root / COMPOSED).rename(repository.root / DECOMPOSED)
    assert commits(assert_equals_fresh(repository.root)) == {DECOMPOSED: 2}


@needs_ripgrep
def test_stored_names_that_differ_by_case_are_searched_apart(indexed, tmp_path, monkeypatch):
    names = ["Lib/a.h", "MARK.h", "NET", "lib/b.h", "mark.h", "net/c.h"]
    write_tree(tmp_path / "probe", {"a": ""})
    if (tmp_path / "probe/A").exists():
        pytest.skip("this file system cannot hold the project")
    files = {name: f"needle {name}\n" for name in names}
    index = Index(indexed(files, only="text", store_source=True).location, auto_sync=False)
    shutil.rmtree(tmp_path / "project")
    unpack = stored.unpack

    def unpack_and_look(db, entries, root, limit):
        written = unpack(db, entries, root, limit)
        for _, folders, files in os.walk(root):
            assert len(set(map(folded_name, folders + files))) == len(folders + files)
        return written

    monkeypatch.setattr(stored, "unpack", unpack_and_look)
    expected = [(name, f"needle {name}") for name in names]
    assert index.grep("needle").select("path", "text").rows() == expected
    assert [(each.path, each.text) for each in index.grep_page("needle").matches] == expected
    assert index.grep("needle", glob="lib/*")["path"].to_list() == ["lib/b.h"]


@needs_ripgrep
def test_with_no_candidate_ripgrep_is_given_a_regular_file(indexed, monkeypatch):
    index = indexed({"a": "hay\n"}, only="text")
    process, given = confirm.Process, []

    def start(command, *arguments, **options):
        given.append(command[-1])
        return process(command, *arguments, **options)

    monkeypatch.setattr(confirm, "Process", start)
    assert index.grep("needle").is_empty()
    assert [(os.path.isfile(name), os.path.getsize(name)) for name in given] == [(True, 0)]


SERVING_MANY = """
import asyncio, resource, sys
from datasette.app import Datasette
resource.setrlimit(resource.RLIMIT_NOFILE, (32, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
async def main():
    site = Datasette(sys.argv[1:])
    await site.invoke_startup()
    for path in sys.argv[1:]:
        await site.get_database(path.removesuffix(".db")).execute("SELECT * FROM projects")
asyncio.run(main())
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such limit")
def test_more_indexes_are_served_than_files_may_be_open_at_first(indexed, tmp_path):
    location = indexed({"a": ""}, only="files").location
    copies = [shutil.copy(location, tmp_path / f"copy{n}.db").name for n in range(40)]
    command = [sys.executable, "-c", SERVING_MANY, *copies]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
