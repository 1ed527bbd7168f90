"""A damaged index is named as such, and a rebuild mends it, keeping what can be read."""

import gzip
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from answers import all_tables
from sourcette import Index, SourcetteError
from sourcette.core.reporter import Collector
from sourcette.store.writer import writing

PAGE = 8192
NOTES = 2000
USERS_OWN = f"""
INSERT INTO summaries (project, kind, subject, semantic_summary, model)
    VALUES ('project', 'file', 'a.py', 'It adds.', 'mine');
CREATE TABLE notes (id INTEGER PRIMARY KEY, text TEXT);
CREATE TABLE tags (name TEXT PRIMARY KEY, text TEXT) WITHOUT ROWID;
CREATE VIEW noted AS SELECT count(*) FROM notes;
WITH RECURSIVE n(id) AS (VALUES (1) UNION ALL SELECT id + 1 FROM n WHERE id < {NOTES})
    INSERT INTO notes SELECT id, printf('note %040d', id) FROM n;
INSERT INTO tags SELECT printf('tag %04d.', id), 'tagged' || id FROM notes;
"""


@pytest.fixture
def index(indexed):
    files = {"a.py": "def add():\n    pass\n", "b.py": "import a\n"}
    location = indexed(files, only="graph", max_depth=7).location
    with closing(sqlite3.connect(location)) as db:
        db.executescript(USERS_OWN)
    return Index(location, reporter=Collector())


def overwrite_page_with(path, text):
    data = path.read_bytes()
    start = data.rindex(text) // PAGE * PAGE
    path.write_bytes(data[:start] + b"\xff" * PAGE + data[start + PAGE :])


DAMAGE = {
    "cut by a few bytes": lambda path: os.truncate(path, path.stat().st_size - 100),
    "cut by whole pages": lambda path: os.truncate(path, path.stat().st_size - PAGE),
    "a page of a table": lambda path: overwrite_page_with(path, b"note %040d" % 1000),
    "a page without rowids": lambda path: overwrite_page_with(path, b"tagged1000"),
    "a page of ours": lambda path: overwrite_page_with(path, b"def add()"),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_rebuild_mends_what_status_names(index, kind):
    before = all_tables(index)
    DAMAGE[kind](Path(index.location))
    damaged = Path(index.location).read_bytes()
    with pytest.raises(SourcetteError, match=r"is damaged .* --rebuild"):
        index.status()
    index.sync(rebuild=True, only="graph")
    assert "mended" in index.reporter.notices[0]
    assert Path(index.location + "-damaged").read_bytes() == damaged
    assert index.sql("PRAGMA integrity_check").item() == "ok"
    after = all_tables(index)
    for table in ("table notes", "table tags"):
        kept, had = after.pop(table), before.pop(table)
        assert len(kept) > 0.75 * NOTES
        if kind != "cut by a few bytes" and len(kept) < len(had):
            assert f"rows of {table.split()[1]} are lost" in index.reporter.notices[0]
    assert after.pop("table noted") and before.pop("table noted")
    assert after == before
    assert index.sql("SELECT value FROM _state WHERE key = 'setting.max_depth'").item() == 7


def test_a_cut_off_file_is_refused_by_queries_and_by_a_plain_sync(index):
    DAMAGE["cut by a few bytes"](Path(index.location))
    for action in (index.files, index.sync, lambda: index.grep("add")):
        with pytest.raises(SourcetteError, match="its end is cut off"):
            action()


def test_a_project_without_its_folder_keeps_what_can_be_read(index, tmp_path):
    shutil.rmtree(tmp_path / "project")
    DAMAGE["cut by whole pages"](Path(index.location))
    with writing(index.location, "a rebuild", reporter=index.reporter, mend=True):
        assert "may have gaps" in index.reporter.notices[1]
    assert index.sql("SELECT source, target FROM imports").rows() == [("b.py", "a.py")]


@pytest.mark.parametrize("share", [0.02, 0.5, 0.99])
def test_format_1_is_mended_however_little_is_left(tmp_path, share):
    data = gzip.decompress((Path(__file__).parents[1] / "formats/v1.db.gz").read_bytes())
    (tmp_path / "index.db").write_bytes(data[: int(len(data) * share)])
    (tmp_path / "new").mkdir()
    (tmp_path / "new/a.py").touch()
    index = Index(tmp_path / "index.db", reporter=Collector())
    index.sync(tmp_path / "new", rebuild=True, only="files")
    assert index.files(project="new")["path"].to_list() == ["a.py"]
    assert index.sql("PRAGMA integrity_check").item() == "ok"
