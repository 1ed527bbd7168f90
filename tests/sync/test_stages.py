"""One runner decides which stages are stale."""

import importlib

import pytest

from sourcette import Index
from sourcette.core.kinds import languages
from sourcette.core.reporter import Collector, Reporter
from sourcette.core.settings import STAGES
from sourcette.stages import graph
from sourcette.sync.stages import PACKAGES, chosen_stages
from trees import write_tree

FILES = {"a.py": "import b\ndef total(x): return b.one(x)\n", "b.py": "def one(x): return x\n"}


def definitions(index):
    sql = "SELECT name FROM nodes WHERE kind = 'function' ORDER BY name"
    return index.sql(sql)["name"].to_list()


def states(index):
    return index.status().projects[0].stages


class OnReaching(Reporter):
    """Calls `action` once, when a sync begins `task`."""

    def __init__(self, task, action):
        super().__init__()
        self._actions = {task: action}

    def progress(self, task, done, total):
        self._actions.pop(task, lambda: None)()


def interrupt():
    raise KeyboardInterrupt


@pytest.mark.parametrize("stage", STAGES)
def test_a_stage_declares_its_version_and_reads_only_earlier_ones(stage):
    declared = importlib.import_module(PACKAGES[stage])
    assert declared.VERSION >= 1
    assert set(getattr(declared, "REQUIRES", ())) <= set(declared.INPUTS)
    assert set(declared.INPUTS) <= set(STAGES[: STAGES.index(stage)])
    assert callable(importlib.import_module(f"{PACKAGES[stage]}.stage").reset)


def test_a_stage_comes_and_goes_with_what_it_requires():
    assert chosen_stages(["analysis"], []) == ["files", "graph", "analysis"]
    assert chosen_stages(["ranking"], []) == ["files", "ranking"]
    assert {"analysis", "ranking"} & set(chosen_stages([], ["graph"])) == {"ranking"}


def test_a_current_stage_is_not_called(indexed, monkeypatch):
    index = indexed(FILES)
    for stage in set(STAGES) - {"files", "text", "embeddings"}:
        monkeypatch.delattr(f"{PACKAGES[stage]}.stage.update")
    assert index.sync()[0].error is None


def test_a_new_row_of_the_language_table_reaches_unchanged_files(indexed, monkeypatch):
    index = indexed({"tool.snake": "def strike(): pass\n"})
    assert definitions(index) == []
    monkeypatch.setitem(languages.BY_NAME, ".snake", languages.LANGUAGES["python"])
    assert states(index)["files"] == "behind"
    assert index.symbols("strike")["path"].to_list() == ["tool.snake"]
    assert index.file("tool.snake")["language"] == "python"


def test_a_new_version_starts_again_and_a_cancelled_one_keeps_the_old_result(indexed, monkeypatch):
    index = indexed(FILES)
    ids = index.sql("SELECT id FROM nodes WHERE kind = 'function'")["id"].to_list()
    monkeypatch.setattr(graph, "VERSION", graph.VERSION + 1)
    assert (states(index)["graph"], states(index)["text"]) == ("behind", "current")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("sourcette.stages.graph.stage.update", lambda run: interrupt())
        index.sync()
    assert definitions(index) == ["one", "total"]

    index.sync(only="graph")
    assert definitions(index) == ["one", "total"]
    assert not set(ids) & set(index.sql("SELECT id FROM nodes")["id"])
    assert (states(index)["graph"], states(index)["analysis"]) == ("current", "behind")


@pytest.mark.parametrize("meanwhile", ["def temporary(): pass\n", None])
def test_an_edit_between_two_stages_that_is_put_back_leaves_no_trace(tmp_path, meanwhile):
    root = write_tree(tmp_path / "project", FILES)
    edited = root / "b.py"
    edit = edited.unlink if meanwhile is None else lambda: edited.write_text(meanwhile)
    index = Index(tmp_path / "index.db", reporter=OnReaching("graph", edit))
    index.sync(root, skip="embeddings")
    assert states(index)["graph"] == "behind"
    write_tree(root, FILES)
    assert index.callers("one")["caller"].to_list() == ["total"]
    assert definitions(index) == ["one", "total"]
    index.sync()
    assert index.sql("SELECT * FROM skipped").is_empty()


def test_a_sync_that_stops_between_the_walk_and_the_read_is_resumed_by_a_question(
    indexed, tmp_path
):
    index = indexed(FILES, only="graph")
    write_tree(tmp_path / "project", {"b.py": "def two(): pass\n"})
    with pytest.raises(KeyboardInterrupt):
        Index(index.location, reporter=OnReaching("reading", interrupt)).sync(only="graph")
    index.deps("a.py")
    assert definitions(index) == ["total", "two"]


def test_a_question_says_that_a_skipped_stage_is_behind(indexed, tmp_path):
    location = indexed(FILES).location
    indexed({"c.py": "import b\n"}, skip=["graph", "embeddings"])
    notices = Collector()
    assert Index(location, reporter=notices).dependents("b.py")["source"].to_list() == ["a.py"]
    assert any("the graph stage of project is skipped" in each for each in notices.notices)
