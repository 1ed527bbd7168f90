import shutil
import sqlite3
from pathlib import Path

import pytest

from sourcette import Index, SourcetteError
from sourcette.store.writer import writing
from trees import write_tree


def test_someone_elses_file_is_refused_untouched(tmp_path, cli):
    with sqlite3.connect(tmp_path / "other.db") as db:
        db.execute("CREATE TABLE theirs (x)")
    (tmp_path / "notes.txt").write_text("not a database at all, only some text\n" * 9)
    for name in ("other.db", "notes.txt"):
        before = (tmp_path / name).read_bytes()
        for command in (["index", "."], ["status"], ["grep", "x"]):
            result = cli(*command, "--db", name)
            assert (result.returncode, "not a sourcette index" in result.stderr) == (2, True)
        assert (tmp_path / name).read_bytes() == before


def test_a_newer_format_is_refused_untouched(indexed):
    index = indexed({"a": ""}, only="files")
    sqlite3.connect(index.location).execute("PRAGMA user_version = 99")
    before = Path(index.location).read_bytes()
    for action in (index.files, index.sync):
        with pytest.raises(SourcetteError, match="upgrade sourcette"):
            action()
    assert Path(index.location).read_bytes() == before


def test_an_sqlite_that_is_too_old_is_named(indexed, monkeypatch):
    index = indexed({"a": ""}, only="files")
    monkeypatch.setattr("_sqlite3.sqlite_version", "3.31.1")
    for action in (index.status, index.sync):
        with pytest.raises(SourcetteError, match=r"has SQLite 3\.31\.1, and sourcette needs"):
            action()


def test_a_finished_sync_leaves_one_plain_file(indexed, tmp_path):
    index = indexed({"a": "text"}, only="text")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["index.db", "project"]
    assert sqlite3.connect(index.location).execute("PRAGMA journal_mode").fetchone() == ("delete",)


def test_a_second_writer_is_told_who_holds_the_lock_while_readers_go_on(indexed, cli):
    index = indexed({"a": "needle"}, only="text")
    with writing(index.location, "a test") as db:
        db.executescript("BEGIN IMMEDIATE; DELETE FROM files")
        result = cli("index")
        assert (result.returncode, "written by a test (process" in result.stderr) == (2, True)
        assert "a test" in cli("status").stdout
        assert cli("grep", "-c", "needle").stdout == "project/a:1\n"


def test_a_copied_index_reads_nothing_until_its_root_is_trusted(
    indexed, tmp_path, monkeypatch, capsys
):
    shutil.copy(indexed({"a": "needle\n"}, only="text").location, tmp_path / "copy.db")
    write_tree(tmp_path / "project", {"new": "needle\n"})
    copy = Index(tmp_path / "copy.db")
    assert copy.grep("needle").is_empty()
    assert copy.files()["path"].to_list() == ["a"]
    assert "not attached" in capsys.readouterr().err
    for action in (lambda: copy.source("a"), copy.sync):
        with pytest.raises(SourcetteError, match="not attached"):
            action()
    monkeypatch.setenv("SOURCETTE_TRUSTED_ROOTS", str(tmp_path))
    assert copy.grep("needle")["path"].to_list() == ["a", "new"]


def test_stored_source_is_searched_with_no_checkout(indexed, tmp_path, cli):
    index = indexed({"d/a.py": "x\nneedle\n", "b.txt": "needle\n".encode("utf-16")}, only="text")
    index.sync(only="text", store_source=True)
    shutil.rmtree(tmp_path / "project")
    assert index.grep("needle").select("path", "line").rows() == [("b.txt", 1), ("d/a.py", 2)]
    assert index.source("d/a.py") == "x\nneedle\n"
    assert cli("grep", "-t", "py", "needle").stdout == "d/a.py:2:needle\n"
    assert cli("grep", "-c", ".").stdout == "b.txt:1\nd/a.py:2\n"
