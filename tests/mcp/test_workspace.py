"""What the tools do while a sync is under way, and which index they use."""

import math

import pytest

from sourcette import Index, SourcetteError
from sourcette.mcp import workspace as workspaces
from sourcette.mcp.fresh_index import FreshIndex
from sourcette.mcp.search_tools import files, grep
from sourcette.mcp.summary_tools import file, overview
from sourcette.store.writer import writing
from trees import write_tree


@pytest.fixture
def opened(monkeypatch):
    monkeypatch.setenv("SOURCETTE_SKIP", "text,graph,history,ranking,embeddings")
    monkeypatch.setattr(workspaces, "PATIENCE_SECONDS", math.inf)
    spaces = []

    def open_in(folder):
        monkeypatch.chdir(folder)
        spaces.append(workspaces.Workspace(None))
        spaces[-1].open()
        return spaces[-1]

    yield open_in
    for space in spaces:
        space.close()


def test_behind_another_writer_grep_is_fresh_and_the_rest_refuse_to_be_stale(
    opened, indexed, tmp_path, monkeypatch
):
    index = indexed({"a.txt": ""}, only="files")
    space = opened(tmp_path / "project")
    monkeypatch.setattr(workspaces, "PATIENCE_SECONDS", 0)
    with writing(index.location, "another sync"):
        write_tree(tmp_path / "project", {"b.txt": "needle"})
        assert "b.txt" in grep(FreshIndex(space), "needle")
        with pytest.raises(SourcetteError, match="another sync is writing"):
            files(FreshIndex(space))
    assert "b.txt" in files(FreshIndex(space))


def test_our_own_build_gives_way_to_a_question_and_then_goes_on(opened, indexed, tmp_path):
    index = indexed({"a.txt": ""}, only="files")
    space = opened(tmp_path / "project")

    class EndlessSync:
        error = None
        starts = 0

        def start(self):
            self.starts += 1
            self.is_running, self._lock = True, writing(index.location, "embeddings")
            self._lock.__enter__()

        def stop(self, seconds):
            if self.is_running:
                self.is_running = self._lock.__exit__(None, None, None)

    space._background = sync = EndlessSync()
    sync.start()
    write_tree(tmp_path / "project", {"b.txt": ""})
    assert "b.txt" in files(FreshIndex(space))
    assert (sync.starts, sync.is_running) == (2, True)


def test_a_build_that_was_cut_short_goes_on_in_the_next_server(
    opened, indexed, tmp_path, monkeypatch
):
    index = indexed({"a.py": "def f(): ...\n"}, only="files")
    monkeypatch.setenv("SOURCETTE_SKIP", "text,analysis,ranking,embeddings")
    space = opened(tmp_path / "project")
    assert space.await_stages(["graph"], math.inf)
    assert "def f()" in file(FreshIndex(space), "a.py")
    assert index.sql("SELECT count(*) FROM projects").item() == 1


def test_an_index_above_that_is_about_other_folders_is_not_used(opened, indexed, tmp_path):
    indexed({"a.txt": ""}, only="files")
    space = opened(write_tree(tmp_path / "other", {"b.txt": ""}))
    assert files(FreshIndex(space)) == "[files 1-1 of 1]\nb.txt"
    assert Index(tmp_path / "other/index.db").files().height == 1


def test_with_several_projects_paths_name_theirs_and_can_be_passed_back(opened, indexed, tmp_path):
    for name in ("one", "two"):
        indexed({"a.txt": name}, name, only="files")
    space = opened(tmp_path)
    assert files(FreshIndex(space)).splitlines()[1:] == ["one:a.txt  1", "two:a.txt  1"]
    assert file(FreshIndex(space), "two:a.txt").startswith("two:a.txt: ")
    assert "one (1 file), two (1 file)" in overview(FreshIndex(space))
