"""Starting and stopping work from Python."""

from concurrent.futures import ThreadPoolExecutor
from queue import Queue
from threading import Event

import pytest

from sourcette import BusyError, Index
from sourcette.core.reporter import Collector
from trees import write_tree


@pytest.fixture
def index(tmp_path, monkeypatch):
    monkeypatch.setenv("SOURCETTE_SKIP", "text,graph,history,ranking,embeddings")
    return Index(tmp_path / "index.db", auto_sync=False, reporter=Collector())


def test_a_folder_is_added_at_once_and_indexed_by_the_next_sync(index, tmp_path):
    index.add(write_tree(tmp_path / "shop", {"a.txt": ""}))
    assert [(project.name, project.files) for project in index.status().projects] == [("shop", 0)]
    index.sync()
    assert index.files()["path"].to_list() == ["a.txt"]


def test_a_sync_that_is_stopped_ends_like_ctrl_c(index, tmp_path):
    stop = Event()
    stop.set()
    with pytest.raises(KeyboardInterrupt):
        index.sync(write_tree(tmp_path / "shop", {"a.txt": ""}), stop=stop)


def test_one_watcher_runs_until_it_is_stopped(index, tmp_path):
    root, runs, stop = write_tree(tmp_path / "shop", {"a.txt": ""}), Queue(), Event()
    with ThreadPoolExecutor(1) as pool:
        watching = pool.submit(index.watch, root, on_sync=runs.put, stop=stop)
        watching.add_done_callback(runs.put)
        try:
            assert runs.get().total_files == 1
            with pytest.raises(BusyError):
                index.watch()
            assert index.stop_watcher()
        finally:
            stop.set()
    assert watching.result() is None and not index.stop_watcher()
