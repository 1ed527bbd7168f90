"""Another program's open cursor or transaction never makes anyone hang."""

import os
import sqlite3
import sys
from contextlib import closing

import pytest

from sourcette import BusyError, Index
from sourcette.core.reporter import Collector
from sourcette.store import writer
from trees import write_tree


@pytest.fixture
def edited(indexed, tmp_path, monkeypatch):
    """An index that is one file behind its folder."""
    monkeypatch.setattr(writer, "READER_PATIENCE_SECONDS", 0.01)
    location = indexed({"a.py": "", "b.py": ""}, only="files").location
    write_tree(tmp_path / "project", {"c.py": ""})
    return Index(location, reporter=Collector())


def half_read(db):
    cursor = db.execute("SELECT * FROM files")
    cursor.fetchone()
    return cursor


def uncommitted(db):
    db.execute("PRAGMA journal_mode = WAL")
    return db.execute("UPDATE projects SET partial = 0")


@pytest.mark.parametrize("hold", [half_read, uncommitted])
def test_a_query_uses_what_is_stored_and_a_sync_says_who_blocks(edited, hold):
    with closing(sqlite3.connect(edited.location)) as db, closing(hold(db)):
        assert edited.files()["path"].to_list() == ["a.py", "b.py"]
        assert "is held by" in edited.reporter.notices[0]
        with pytest.raises(BusyError, match="open transaction or a cursor") as refusal:
            edited.sync()
    if sys.platform == "linux" and os.path.exists("/proc/locks"):
        assert f"this very process ({os.getpid()})" in str(refusal.value)
    assert edited.files()["path"].to_list() == ["a.py", "b.py", "c.py"]


def test_readers_go_on_while_a_sync_waits_for_a_cursor(edited):
    seen = []
    with closing(sqlite3.connect(edited.location)) as db:
        cursor = half_read(db)

        def on_wait(holder):
            seen.append(edited.status().writer)
            cursor.close()

        with writer.writing(edited.location, "a patient sync", on_wait):
            assert "a patient sync" in seen[0]


def test_a_cursor_opened_during_a_sync_blocks_no_later_one(edited):
    with closing(sqlite3.connect(edited.location)) as db:
        with writer.writing(edited.location, "a sync"):
            cursor = half_read(db)
        assert edited.files()["path"].to_list() == ["a.py", "b.py", "c.py"]
        assert len(cursor.fetchall()) == 2
