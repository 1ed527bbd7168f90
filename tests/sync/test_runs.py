import json
import sqlite3
import subprocess
import sys

from sourcette.store.schema.catalog import own_tables
from sourcette.store.writer import writing
from sourcette.sync import project
from trees import write_tree


def test_one_failing_project_does_not_stop_the_others(cli, tmp_path):
    write_tree(tmp_path, {"good/a": "", "bad/sourcette.toml": "nonsense"})
    result = cli("index", "missing", "bad", "good", "--only", "files", "--json")
    summaries = {row["project"]: row for row in map(json.loads, result.stdout.splitlines())}
    assert result.returncode == 2
    assert [bool(row["error"]) for row in summaries.values()] == [True, True, False]
    assert summaries["good"]["total_files"] == 1
    assert "Traceback" not in result.stderr


def test_a_run_names_its_file_and_a_scheduled_one_is_quiet(cli, tmp_path):
    assert str(tmp_path / "index.db") in cli("index", "--only", "files").stderr
    quiet = cli("index", "--only", "files", "--trigger", "schedule")
    assert (quiet.returncode, quiet.stdout, quiet.stderr) == (0, "", "")


def test_a_clash_of_names_asks_for_one(cli, tmp_path):
    write_tree(tmp_path, {"x/app/a": "", "y/app/a": ""})
    assert "--name" in cli("index", "x/app", "y/app", "--only", "files").stderr
    assert cli("index", "y/app", "--name", "other", "--only", "files").returncode == 0


def test_skip_is_remembered_until_changed_and_only_is_not(indexed):
    later = ["history", "analysis", "ranking", "embeddings", "trends"]
    index = indexed({"a.py": ""}, skip=["graph", *later])
    assert list(index.sync(only="files")[0].stage_ms) == ["files"]
    assert list(index.sync(rebuild=True)[0].stage_ms) == ["files", "text"]
    assert list(index.sync(skip=later)[0].stage_ms) == ["files", "text", "graph"]


def test_a_rebuild_keeps_runs_and_the_users_tables(indexed):
    index = indexed({"a": ""}, only="text")
    sqlite3.connect(index.location).executescript("CREATE TABLE notes AS SELECT 'project' project")
    index.sync(only="text", rebuild=True)
    assert index.sql("SELECT (SELECT count(*) FROM notes) a, count(*) b FROM sync_runs").row(0) == (
        1,
        2,
    )


def test_forget_leaves_nothing_of_a_project_and_all_of_the_others(indexed):
    def counts():
        return {t: index.sql(f"SELECT count(*) FROM {t}").item() for t in own_tables()}

    files = {"a.py": "import b, os\ndef f(): b.g()\n", "b.py": "def g(): pass\n"}
    index = indexed(files, name="kept", store_source=True)
    before = counts()
    indexed(files, name="dropped", store_source=True).forget("dropped")
    assert counts() == before


def test_old_runs_are_pruned(indexed, monkeypatch):
    monkeypatch.setattr(project, "RUNS_KEPT", 3)
    for number in range(5):
        index = indexed({}, only="files", trigger=f"run {number}")
    assert index.sql("SELECT trigger FROM sync_runs")["trigger"].to_list() == [
        "run 2",
        "run 3",
        "run 4",
    ]


def test_wait_queues_behind_another_writer(indexed):
    index = indexed({"a": ""}, only="files")
    command = [
        sys.executable,
        "-m",
        "sourcette",
        "index",
        "--db",
        index.location,
        "--only",
        "files",
    ]
    with writing(index.location, "a test"):
        waiter = subprocess.Popen([*command, "--wait"], stderr=subprocess.PIPE, text=True)
        assert "waiting" in waiter.stderr.readline()
    waiter.communicate(timeout=60)
    assert waiter.returncode == 0
