"""An index of every released format still opens, whole.

`vN.db.gz` is `data/` with a short history, indexed with `--store-source` and summarised by the
release that introduced format N. `vN.json` has the number of rows in each of its tables.
`make_index.py` writes both.
"""

import gzip
import json
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from answers import all_answers
from sourcette import Index
from sourcette.core.reporter import Collector
from sourcette.store.connection import FORMAT_VERSION, Reading
from sourcette.store.membership import drop_project
from sourcette.store.projects import list_projects
from sourcette.store.schema import catalog, stand_ins
from sourcette.store.writer import transaction, writing
from systems import needs_posix

HERE = Path(__file__).parent


def released(version, folder):
    """Return the path of a copy of the index of this format."""
    path = folder / "index.db"
    path.write_bytes(gzip.decompress((HERE / f"v{version}.db.gz").read_bytes()))
    return str(path)


@pytest.fixture
def old(tmp_path):
    return released(1, tmp_path)


def upgrade(path):
    collector = Collector()
    with writing(path, "an upgrade", reporter=collector):
        return collector.notices


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


def query(path, sql):
    with Reading(path) as db:
        return db.execute(sql).fetchall()


def all_rows(path):
    """Return the column names and the rows of each table and view of ours."""
    found = {}
    with Reading(path) as db:
        for table in catalog.own_tables() | catalog.own_views():
            cursor = db.execute(f"SELECT * FROM {table}")
            found[table] = [column[0] for column in cursor.description], sorted(cursor, key=repr)
    return found


def shape(path):
    with closing(sqlite3.connect(path)) as db:
        return {
            name: (each.columns, db.execute(f"PRAGMA foreign_key_list({name})").fetchall())
            if each.kind == "table"
            else each.sql
            for name, each in catalog.stored_definitions(db).items()
        }


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_each_format_keeps_its_rows_and_answers_through_a_write(version, tmp_path):
    path = released(version, tmp_path)
    assert Index(path).status().format_version == version
    rows, answers = all_rows(path), all_answers(Index(path, reporter=Collector()))
    assert bool(upgrade(path)) == (version < FORMAT_VERSION)
    assert Index(path).status().format_version == FORMAT_VERSION
    assert all_rows(path) == rows
    assert all_answers(Index(path, reporter=Collector())) == answers
    for table, count in json.loads((HERE / f"v{version}.json").read_text()).items():
        if table in rows or not table.startswith("_"):
            assert len(rows[table][1]) == count, table
    upgrade(str(tmp_path / "new.db"))
    assert shape(path) == shape(tmp_path / "new.db")


def test_format_2_answers_from_all_that_it_stored(tmp_path):
    index = Index(released(2, tmp_path), reporter=Collector())
    assert index.grep("class Money")["path"].to_list() == ["shop/money.py"]
    assert "shop/money.py" in index.find("money")["path"].head(3)
    assert "shop/orders/cart.py" in index.refs("Money")["path"]
    assert "shop/orders/cart.py" in index.impact("shop/money.py")["path"]
    assert index.log("shop/money.py")["subject"][-2] == "Fix the rounding of money"
    assert set(index.owners("shop/money.py")["author"]) == {"first-author", "second-author"}
    assert index.trends()["time"].n_unique() > 1


def test_format_1_is_read_as_it_is(old):
    before = Path(old).read_bytes()
    index = Index(old)
    assert index.grep("class Money")["path"].to_list() == ["shop/money.py"]
    assert "class Money" in index.source("shop/money.py")
    assert index.symbols("Money", exact=True)["path"].to_list() == ["shop/money.py"]
    assert "shop/money.py" in index.find("money")["path"].head(3)
    for answer in (index.cycles(), index.hotspots(), index.duplicates(), index.reading_order()):
        assert not answer.is_empty()
    assert Path(old).read_bytes() == before


def test_an_upgrade_is_told_once(old):
    assert upgrade(old) == [f"upgraded the index from format 1 to format {FORMAT_VERSION}"]
    assert upgrade(old) == []


def test_answers_from_format_1_say_what_it_lacks(old):
    collector = Collector()
    all_answers(Index(old, reporter=collector), samples=1)
    assert any("format 1" in notice and "refs" in notice for notice in collector.notices)


@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
def test_format_1_is_read_in_a_read_only_folder(old, journal):
    run_sql(old, f"PRAGMA journal_mode = {journal}")
    path = Path(old)
    path.chmod(0o444)
    path.parent.chmod(0o555)
    try:
        assert Index(old).grep("class Money")["path"].to_list() == ["shop/money.py"]
        assert query(old, "SELECT role FROM files WHERE path = 'shop/money.py'") == [("source",)]
    finally:
        path.parent.chmod(0o755)


KILL_AT_EACH_STEP = """
import os, shutil, signal, sys
import sqlite_utils
from sourcette.store import writer

def upgrade(path, kill_at):
    statements, migrate = [], writer.migrate

    def count(statement):
        statements.append(statement)
        if len(statements) == kill_at:
            os.kill(os.getpid(), signal.SIGKILL)

    def migrate_counting(db, version):
        db.execute("PRAGMA cache_size = 1")  # Pages reach the disk before the commit.
        db.set_trace_callback(count)
        return migrate(db, version)

    writer.migrate = migrate_counting
    with writer.writing(shutil.copy(sys.argv[1], path), "an upgrade"):
        pass
    writer.migrate = migrate
    return statements

statements = upgrade(sys.argv[1] + ".whole", None)
commit = statements.index("COMMIT") + 1
for step in sorted({*range(1, commit, commit // 8), commit, commit + 1}):
    if not os.fork():
        upgrade(f"{sys.argv[1]}.{step}.killed", step)
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.wait()[1]))
"""


@needs_posix
def test_an_upgrade_that_is_killed_loses_nothing(old):
    before = all_rows(old)
    statuses = subprocess.check_output([sys.executable, "-u", "-c", KILL_AT_EACH_STEP, old])
    assert set(map(int, statuses.split())) == {-signal.SIGKILL}
    versions = set()
    for path in map(str, Path(old).parent.glob("*.killed")):
        versions.update(*query(path, "PRAGMA user_version"))
        assert query(path, "PRAGMA integrity_check") == [("ok",)]
        assert all_rows(path) == before
        upgrade(path)
        assert all_rows(path) == before
    assert versions == {1, FORMAT_VERSION}


def test_each_view_of_format_1_derives_a_table(old):
    with closing(sqlite3.connect(old)) as db:
        derived = stand_ins.add_stand_ins(db, catalog.compare(db, 1))
    assert sorted(derived) == sorted(stand_ins.format_1_queries())


LATER_SCHEMA = """
CREATE TABLE notes (id INTEGER PRIMARY KEY, project TEXT NOT NULL, text TEXT, stars DEFAULT 3);
CREATE INDEX notes_text ON notes (text);
CREATE TABLE blank (project TEXT NOT NULL);
CREATE VIEW starred AS SELECT project, json_extract('[7]', '$[0]') + stars AS stars FROM notes;
CREATE VIRTUAL TABLE notes_fts USING fts5 (text, content="notes", content_rowid="id");
CREATE TRIGGER notes_gone AFTER DELETE ON notes BEGIN
    INSERT INTO notes_fts (notes_fts, rowid, text) VALUES ('delete', old.id, old.text);
END;
ALTER TABLE projects ADD COLUMN shout TEXT;
ALTER TABLE projects ADD COLUMN rank INTEGER NOT NULL DEFAULT 5;
ALTER TABLE skipped ADD COLUMN loud TEXT;
DROP TABLE _pages;
"""
LATER_VIEWS = """
CREATE TEMP VIEW notes AS SELECT 1 AS id, name AS project, 'about ' || shout AS text FROM projects;
CREATE TEMP VIEW projects AS SELECT *, 'MONEY' AS shout FROM main.projects;
CREATE TEMP VIEW skipped AS SELECT *, upper(reason) AS loud FROM main.skipped;
"""


@pytest.fixture
def grow_schema(monkeypatch, tmp_path):
    """A function that gives the schema one more of each kind of thing."""

    def grow():
        folder = shutil.copytree(catalog.SCHEMA_FOLDER, tmp_path / "schema")
        (folder / "zz.sql").write_text(LATER_SCHEMA)
        (folder / "format1/zz.sql").write_text(LATER_VIEWS)
        monkeypatch.setattr(catalog, "SCHEMA_FOLDER", str(folder))
        monkeypatch.setattr(stand_ins, "FORMAT_1_FOLDER", str(folder / "format1"))
        monkeypatch.setattr(catalog, "_definitions", {})
        monkeypatch.setattr(catalog, "_fingerprint", [])

    return grow


@pytest.mark.parametrize("upgraded_before", [False, True])
def test_a_file_gets_all_that_the_schema_has_gained(old, grow_schema, upgraded_before):
    if upgraded_before:
        upgrade(old)
    run_sql(old, "INSERT INTO skipped VALUES ('data', 'x', 'files', 'odd', NULL, 1)")
    grow_schema()
    with Reading(old) as db:
        notice = stand_ins.upgrade_notice(db)
    assert "notes, blank, starred" in notice and "new columns of" in notice
    assert query(old, "SELECT * FROM notes_fts('none')") == []
    before = all_rows(old)
    upgrade(old)
    assert all_rows(old) == before
    assert query(old, "SELECT shout, rank, stars FROM projects, starred") == [("MONEY", 5, 10)]
    assert query(old, "SELECT loud FROM skipped WHERE path = 'x'") == [("ODD",)]
    assert query(old, "SELECT rowid FROM notes_fts('money')") == [(1,)]
    assert query(old, "SELECT 1 FROM sqlite_master WHERE name = '_pages'") == []
    with writing(old, "a test") as db, transaction(db):
        assert stand_ins.upgrade_notice(db) is None
        drop_project(db, list_projects(db)[0])
    assert query(old, "SELECT rowid FROM notes_fts('money')") == []


def test_what_the_user_added_is_kept_even_under_a_name_that_we_need(old, grow_schema):
    run_sql(
        old,
        """
        CREATE TABLE Notes (mine); INSERT INTO Notes VALUES ('kept');
        CREATE TABLE user_notes (other);
        CREATE TABLE _private (mine); INSERT INTO _private VALUES ('too');
        CREATE VIEW on_notes AS SELECT mine FROM Notes;
        CREATE VIEW [starred] AS SELECT 'my view';
        CREATE VIEW broken AS SELECT * FROM nowhere;
        CREATE INDEX notes_text ON files (size);
        ALTER TABLE projects ADD COLUMN shout; UPDATE projects SET shout = 'my shout';
        ALTER TABLE skipped ADD COLUMN why; INSERT INTO skipped VALUES (1, 2, 3, 4, 5, 6, 'so');
        """,
    )
    grow_schema()
    before = all_rows(old)
    assert [notice.split(",")[0] for notice in upgrade(old)[1:]] == [
        "your column projects.shout is now called user_shout",
        "your table Notes is now called user_Notes_",
        "your index notes_text is now called user_notes_text",
        "your view starred is now called user_starred",
    ]
    assert all_rows(old) == before
    assert query(old, "SELECT * FROM on_notes, _private, user_starred") == [
        ("kept", "too", "my view")
    ]
    assert query(old, "SELECT user_shout, shout FROM projects") == [("my shout", "MONEY")]
    assert query(old, "SELECT why FROM skipped WHERE why NOT NULL") == [("so",)]
    assert {"broken", "user_notes_text"} <= set(shape(old))


def test_another_programs_connection_sees_new_tables_and_keeps_the_old(old, grow_schema):
    grow_schema()
    with closing(sqlite3.connect(f"file:{old}?mode=ro", uri=True)) as db:
        stand_ins.prepare_connection(db)
        assert db.execute("SELECT * FROM blank").fetchall() == []
        assert db.execute("SELECT rowid FROM projects").fetchall() == [(1,)]


def test_a_table_that_becomes_a_view_keeps_what_the_user_added(old):
    run_sql(
        old,
        """
        ALTER TABLE edges ADD COLUMN note; UPDATE edges SET note = 'mine';
        CREATE INDEX by_note ON edges (note);
        CREATE VIEW my_calls AS SELECT source, target FROM edges WHERE kind = 'calls';
        """,
    )
    calls = sorted(query(old, "SELECT * FROM my_calls"))
    upgrade(old)
    assert calls and sorted(query(old, "SELECT * FROM my_calls")) == calls
    assert "_edges" not in shape(old)["my_calls"]
    assert query(old, "SELECT DISTINCT note FROM _edges INDEXED BY by_note") == [("mine",)]
