"""A real Dask scheduler and real workers, on the loopback address."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest

from sourcette import Index, SourcetteError
from sourcette.registered import Registered
from sourcette.store.schema.catalog import own_tables
from sourcette.sync.registry.entries import shared_index
from trees import SAMPLE, write_tree

pytest.importorskip("distributed")
from sourcette.store.stamps import let_clock_tick
from sourcette.sync.cluster import queue as cluster_queue

LIBRARY = {
    "pyproject.toml": '[project]\nname = "tools"\n',
    "tools/__init__.py": "from tools.text import shout\n",
    "tools/text.py": 'def shout(words):\n    "Make it loud."\n',
    ".env": "TOKEN=hush\n",
    ".gitignore": "build/\n",
    "build/out.py": "",
    "logo.png": b"\0PNG",
}
APPLICATION = {"__init__.py": "", "main.py": "import tools\nimport app.view\n", "view.py": ""}
OPTIONS = {"skip": ["embeddings"]}


class Cluster:
    def __init__(self, folder):
        self.folder, self._processes = folder, []
        self._environment = os.environ | {"XDG_CACHE_HOME": str(folder / "cache")}
        announcement = folder / "scheduler.json"
        self.scheduler = self._start(
            "scheduler",
            "--port=0",
            "--dashboard-address=127.0.0.1:0",
            "--scheduler-file",
            announcement,
        )
        wait_for(lambda: announcement.exists() and announcement.read_text().endswith("}"))
        self.address = json.loads(announcement.read_text())["address"]

    def add_worker(self, name):
        place = self.folder / name
        options = ["--no-nanny", "--nthreads=1", "--dashboard-address=127.0.0.1:0"]
        worker = self._start("worker", self.address, *options, "--local-directory", place)
        wait_for(lambda: "Registered to" in (self.folder / f"{worker.number}.log").read_text())
        return worker

    def _start(self, *arguments):
        command = [sys.executable, "-m", "dask", *arguments, "--host=127.0.0.1", "--no-dashboard"]
        with open(self.folder / f"{len(self._processes)}.log", "w") as log:
            process = subprocess.Popen(command, stderr=log, env=self._environment, cwd=self.folder)
        process.number = len(self._processes)
        self._processes.append(process)
        return process

    def close(self):
        for process in self._processes:
            process.kill()
            process.wait()


def wait_for(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with closing(Cluster(tmp_path_factory.mktemp("cluster"))) as running:
        running.add_worker("first")
        yield running


@pytest.fixture
def sent(monkeypatch):
    """The jobs that are submitted. `sent.alter` may change each on its way."""

    class Jobs(list):
        def alter(self, job):
            return job

    def submit(queue, job, original=cluster_queue.JobQueue.submit):
        jobs.append(job)
        original(queue, jobs.alter(job))

    jobs = Jobs()
    monkeypatch.setattr(cluster_queue.JobQueue, "submit", submit)
    return jobs


@pytest.fixture
def roots(tmp_path, commit):
    found = [commit(tmp_path / "library", LIBRARY), write_tree(tmp_path / "app", APPLICATION)]
    let_clock_tick()  # Files written this instant would be read again by the next sync.
    return found


def tables(path):
    """Return the rows of each public table, but for when and how long the runs were."""
    varying = {"indexed_at", "started_at", "duration_ms", "stage_ms"}
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        found = {}
        for table, columns in own_tables().items():
            if not table.startswith("_"):
                left_out = varying | ({"id"} if table == "sync_runs" else set())
                if table == "snapshots":  # Without git, they have the time of the run.
                    left_out = left_out | {"time"}
                kept = ", ".join(f'"{column}"' for column in columns if column not in left_out)
                found[table] = sorted(db.execute(f"SELECT {kept} FROM {table}"), key=repr)
        return found


@pytest.fixture
def pair(tmp_path):
    """One index to build locally and one on the cluster, outside every project's parents."""
    return Index(tmp_path / "out/local.db"), Index(tmp_path / "out/remote.db")


def test_two_workers_with_one_killed_midway_build_what_a_local_run_does(
    cluster, roots, pair, tmp_path
):
    roots += [shutil.copytree(SAMPLE, tmp_path / name) for name in ("shop", "fork")]
    local, remote = pair
    doomed = cluster.add_worker("doomed")
    with ThreadPoolExecutor(1) as pool:
        building = pool.submit(remote.sync, *roots, scheduler=cluster.address, **OPTIONS)
        wait_for(lambda: building.done() or any((cluster.folder / "doomed").glob("*/*/*/job")))
        assert not building.done()
        doomed.kill()
        assert [summary.project for summary in building.result()] == [root.name for root in roots]
    local.sync(*roots, **OPTIONS)
    assert tables(remote.location) == tables(local.location)
    assert (
        remote.sql("SELECT target_project FROM imports WHERE target = 'tools'").item() == "library"
    )
    assert remote.sql("SELECT count(*) FROM communities").item() > 4
    assert remote.grep("format_price").equals(local.grep("format_price"))
    assert remote.find("retry with backoff").equals(local.find("retry with backoff"))


def test_only_changed_projects_travel_and_local_syncs_go_on_from_there(cluster, roots, pair, sent):
    local, remote = pair

    def sync_both(*folders, scheduler=cluster.address, **options):
        sent.clear()
        local.sync(*folders, **OPTIONS, **options)
        done = remote.sync(*folders, scheduler=scheduler, **OPTIONS, **options)
        assert tables(remote.location) == tables(local.location)
        return [job.project.name for job in sent], [summary.indexed_files for summary in done]

    sync_both(*roots)
    for index in pair:
        with closing(sqlite3.connect(index.location)) as db, db:
            db.execute("CREATE TABLE notes AS SELECT 'app' AS project")
            db.execute(
                "INSERT INTO summaries (project, kind, subject, semantic_summary, model)"
                " VALUES ('app', 'file', 'main.py', 'It starts.', 'mine')"
            )
    assert sync_both() == ([], [0, 0])
    (roots[0] / "tools/text.py").touch()
    assert sync_both() == ([], [0, 0])
    write_tree(roots[1], {"view.py": "import app.extra\n", "extra.py": "def needle(): ...\n"})
    assert sync_both() == (["app"], [2, 0])
    (roots[1] / "extra.py").rename(roots[1] / "moved.py")
    assert sync_both(scheduler=None) == ([], [1, 0])
    assert remote.grep("needle")["path"].to_list() == ["moved.py"]
    assert sync_both(rebuild=True, store_source=True)[0] == ["app", "library"]
    assert remote.sql("SELECT * FROM notes JOIN summaries USING (project)").height == 1


def without_shared_disk(job):
    root = os.path.join("/no/such/disk", os.path.basename(job.project.root))
    return replace(job, project=job.project.replace(root=root))


def test_a_worker_that_cannot_see_the_source_is_sent_it_without_secrets(cluster, roots, pair, sent):
    local, remote = pair
    sent.alter = without_shared_disk
    local.sync(*roots, **OPTIONS)
    remote.sync(*roots, scheduler=cluster.address, **OPTIONS)
    # History was read before the graph was built, so their ids are dealt in another order.
    edges = (
        "SELECT a.project, a.qualified_name AS a, e.kind, b.qualified_name AS b FROM edges e"
        " JOIN nodes a ON a.id = source JOIN nodes b ON b.id = target ORDER BY 1, 2, 3, 4"
    )
    assert remote.sql(edges).equals(local.sql(edges))
    for table in ("files", "history", "skipped"):
        assert tables(remote.location)[table] == tables(local.location)[table]
    assert remote.sql("SELECT count(*) FROM history").item()
    assert {job.project.name: set(job.source) for job in sent if job.source} == {
        "app": set(map(str.encode, APPLICATION)),
        "library": {b".gitignore", b"pyproject.toml", b"tools/__init__.py", b"tools/text.py"},
    }


def test_other_content_under_the_same_path_is_not_taken_for_the_source(
    cluster, roots, pair, sent, tmp_path
):
    stale = write_tree(tmp_path / "theirs/app", APPLICATION | {"view.py": "def stale(): ...\n"})
    sent.alter = lambda job: replace(job, project=job.project.replace(root=str(stale)))
    pair[1].sync(roots[1], scheduler=cluster.address, **OPTIONS)
    assert pair[1].sql("SELECT * FROM nodes WHERE name = 'stale'").is_empty()
    assert sent[-1].source


def test_a_worker_clones_a_registered_url_itself(cluster, roots, command, sent):
    sent.alter = without_shared_disk
    command("repos", "add", roots[0].as_uri())
    command("repos", "add", roots[1], "--own-index")
    Registered().sync(scheduler=cluster.address, **OPTIONS)
    assert [job.project.name for job in sent if job.source] == ["app"]
    assert any((cluster.folder / "cache").glob("sourcette/clones/*/library/tools/text.py"))
    assert Index(shared_index()).grep("loud")["path"].to_list() == ["tools/text.py"]
    assert Index(shared_index()).sql("SELECT count(*) FROM history").item()


def test_a_project_that_fails_keeps_its_data_and_the_others_are_done(cluster, roots, pair, sent):
    index = pair[1]
    index.auto_sync = False
    index.sync(*roots, scheduler=cluster.address, **OPTIONS)
    before = index.files(project="app")
    for root in roots:
        write_tree(root, {"new.py": ""})
    sent.alter = lambda job: replace(job, build="another") if job.project.name == "app" else job
    failed, done = index.sync(scheduler=cluster.address, check=False)
    assert "install another on it" in failed.error
    assert (done.error, done.indexed_files) == (None, 1)
    assert index.files(project="app").equals(before)
    assert index.sql("SELECT project FROM sync_runs WHERE error NOT NULL").item() == "app"


def test_an_address_that_is_none_is_an_error_before_anything_is_written(roots, pair):
    with pytest.raises(SourcetteError, match="cannot reach a Dask scheduler"):
        pair[1].sync(*roots, scheduler="nonsense://127.0.0.1")
    assert not os.path.exists(pair[1].location)


def test_a_rebuild_keeps_the_history_that_git_can_no_longer_give(cluster, roots, pair):
    _, remote = pair
    remote.sync(roots[0], only="history")
    before = tables(remote.location)["commits"]
    (roots[0] / ".git/HEAD").write_text("")
    remote.sync(scheduler=cluster.address, only="history", rebuild=True)
    assert tables(remote.location)["commits"] == before != []
