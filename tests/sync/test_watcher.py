import errno
import json
import shutil
import socket
import subprocess
import sys
import threading
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import pytest

from contents import contents
from crashes import has_processes, wait_until
from sourcette import Index
from sourcette.core.reporter import Collector
from sourcette.store.stamps import let_clock_tick
from sourcette.sync.watch import watcher as watching
from sourcette.sync.watch.client import PENDING, ask_watcher
from sourcette.sync.watch.inotify import Inotify
from sourcette.sync.watch.portable import WatchFiles
from trees import write_tree

SKIP = ["embeddings", "history"]
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs inotify")


@pytest.fixture
def watch(indexed):
    """Start a watcher on a thread, and return a view of what is stored and its notices."""
    running = []

    def start(files):
        index = Index(indexed(files, skip=SKIP).location, auto_sync=False)
        reporter = Collector()
        watcher = watching.Watcher(index.location, reporter, lambda summary: None)
        watcher.claim()
        running.append((watcher, threading.Thread(target=watcher.run)))
        running[-1][1].start()
        wait_until(lambda: "open" in triggers(index))
        return index, reporter.notices

    yield start
    for watcher, thread in running:
        watcher.stop.set()
        thread.join()
        watcher.release()


def triggers(index):
    return index.sql("SELECT trigger FROM sync_runs")["trigger"].to_list()


def paths(index):
    return index.files()["path"].to_list()


def settled(index):
    return wait_until(lambda: ask_watcher(index.location, PENDING, 5) == {"project": set()})


@linux_only
def test_a_search_right_after_a_write_sees_it(watch, tmp_path):
    stored, _ = watch({"a.txt": "first\n"})
    settled(stored)
    index = Index(stored.location)
    for number in range(40):
        name = ["a.txt", f"new{number}/deep/b.txt"][number % 2]
        write_tree(tmp_path / "project", {name: f"token{number}x\n"})
        assert index.grep(f"token{number}x")["path"].to_list() == [name]
    write_tree(tmp_path / "project", {"m.py": "def fresh_name(): pass\n"})
    assert index.symbols("fresh_name")["path"].to_list() == ["m.py"]


@linux_only
def test_renames_deletes_and_new_rules_end_as_a_rebuild(watch, tmp_path):
    files = {
        ".ignore": "late/\n",
        "late/x/a.py": "",
        "d/e/b.py": "import c\n",
        "f/e/b.py": "import os\n",
    }
    index, _ = watch(files | {"c.py": "", "gone/g.py": ""})
    root = tmp_path / "project"
    (root / "d").rename(root / "old")
    (root / "f").rename(root / "d")
    shutil.rmtree(root / "gone")
    (root / ".ignore").write_text("old/\n")
    settled(index)
    write_tree(root, {"late/x/a.py": "import c\n", "d/e/new.py": "import c\n"})
    settled(index)
    Index(tmp_path / "fresh.db").sync(root, skip=SKIP)
    assert contents(index.location, ["import"]) == contents(tmp_path / "fresh.db", ["import"])


@linux_only
def test_a_burst_is_batched_and_idle_time_catches_up_then_rests(indexed, tmp_path):
    index, now = Index(indexed({"a.py": ""}, skip=SKIP).location, auto_sync=False), 100.0
    watcher = watching.Watcher(index.location, Collector(), lambda summary: None, lambda: now)

    def after(seconds):
        """Move the watcher's clock on, let it do all that is then due, and return its runs."""
        nonlocal now
        now += seconds
        let_clock_tick()
        for _ in range(4):
            with ThreadPoolExecutor(1) as pool:
                watcher.step(pool)
        return triggers(index)[1:]

    watcher.claim()
    try:
        watcher.start()
        assert after(0) == after(1) == after(1) == ["open"]
        for name in "bcd":
            write_tree(tmp_path / "project", {f"{name}.py": "import a\n"})
            assert after(watching.QUIET_SECONDS / 2) == ["open"]
        assert after(2 * watching.QUIET_SECONDS) == ["open", "watch"]
        assert index.files()["community"].null_count() == 3
        assert after(watching.IDLE_SECONDS) == ["open", "watch", "idle"]
        assert index.files()["community"].null_count() == 0
        assert after(2 * watching.CHECK_SECONDS) == ["open", "watch", "idle"]
    finally:
        watcher.release()


@linux_only
def test_a_search_follows_ignore_rules_above_the_root(watch, tmp_path):
    write_tree(tmp_path, {".ignore": "b.txt\n"})
    stored, _ = watch({"a.txt": "needle\n", "b.txt": "needle\n"})
    settled(stored)
    write_tree(tmp_path, {".ignore": ""})
    assert Index(stored.location).grep("needle")["path"].to_list() == ["a.txt", "b.txt"]


@linux_only
def test_a_root_that_is_emptied_while_watched_loses_nothing(watch, tmp_path):
    index, notices = watch({"a.txt": ""})
    settled(index)
    (tmp_path / "project/a.txt").unlink()
    wait_until(lambda: any("has no files any more" in notice for notice in notices))
    assert paths(index) == ["a.txt"]
    write_tree(tmp_path / "project", {"b.txt": ""})
    wait_until(lambda: paths(index) == ["b.txt"])


@linux_only
def test_a_bad_settings_file_is_survived_and_nothing_is_missed(watch, tmp_path):
    index, _ = watch({"a": ""})
    settled(index)
    write_tree(tmp_path / "project", {"sourcette.toml": "nonsense", "b": ""})
    wait_until(lambda: ask_watcher(index.location, PENDING, 5) == {})
    (tmp_path / "project/sourcette.toml").unlink()
    wait_until(lambda: paths(index) == ["a", "b"])


@linux_only
def test_with_no_watches_left_it_polls_and_says_so(watch, tmp_path, monkeypatch):
    def refuse(self, folder):
        raise OSError(errno.ENOSPC, "no inotify watches are left")

    monkeypatch.setattr(Inotify, "_add", refuse)
    monkeypatch.setattr(watching, "POLL_SECONDS", 0.05)
    index, notices = watch({"a": ""})
    write_tree(tmp_path / "project", {"b": "needle"})
    assert len(Index(index.location).grep("needle")) == 1
    wait_until(lambda: paths(index) == ["a", "b"])
    assert "polling instead" in notices[0]


def test_other_systems_events_update_the_index(watch, tmp_path, monkeypatch):
    monkeypatch.setattr(watching, "Inotify", lambda _: WatchFiles())
    monkeypatch.setattr(watching, "IDLE_SECONDS", 1e12)
    index, _ = watch({"a": ""})
    write_tree(tmp_path / "project", {"d/b": ""})
    wait_until(lambda: paths(index) == ["a", "d/b"])


def background(*arguments, cwd):
    command = [sys.executable, "-m", "sourcette", *arguments]
    return subprocess.Popen(command, cwd=cwd, stderr=subprocess.DEVNULL, start_new_session=True)


def test_there_is_one_watcher_and_stop_ends_it(indexed, cli, tmp_path):
    index = indexed({"a": ""}, skip=SKIP)
    first = background("watch", cwd=tmp_path)
    try:
        wait_until(lambda: index.status().watcher)
        second = cli("watch")
        assert (second.returncode, f"already watched by process {first.pid}" in second.stderr) == (
            2,
            True,
        )
        assert f"watcher: process {first.pid}" in cli("status").stdout
        assert cli("watch", "--stop").returncode == 0
        assert first.wait(30) == 0
        assert "watcher: none" in cli("status").stdout
    finally:
        first.kill()


def test_serve_indexes_in_the_background_and_leaves_no_process(tmp_path, monkeypatch):
    monkeypatch.setenv("SOURCETTE_SKIP", ",".join(SKIP))
    write_tree(tmp_path, {"app/a.txt": "needle\n"})
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def matches():
        try:
            with urllib.request.urlopen(
                f"http://127.0.0.1:{port}/index/-/search.json?q=needle"
            ) as reply:
                return json.load(reply)["matches"]
        except OSError:
            return []

    server = background("serve", "app", "--port", str(port), cwd=tmp_path)
    try:
        assert wait_until(matches)[0]["path"] == "a.txt"
        write_tree(tmp_path, {"app/b.txt": "needle\n"})
        wait_until(lambda: len(matches()) == 2)
    finally:
        server.kill()
        server.wait()
    wait_until(lambda: not has_processes(server.pid))
