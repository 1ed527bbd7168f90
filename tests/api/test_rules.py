"""The rules that every question of `Index` and `Registered` shares."""

import doctest
import inspect
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

import sourcette
from sourcette import Index, Registered, SourcetteError, Table
from sourcette.core.reporter import Collector
from trees import SAMPLE, write_tree

SUBJECTS = {
    **dict.fromkeys(["name", "text", "query", "pattern", "task"], "Money"),
    **dict.fromkeys(["path", "paths", "source", "target"], "shop/money.py"),
    **dict.fromkeys(["place", "location"], "shop/money.py:25"),
    "line": 25,
    "format": "graphml",
    "output": os.devnull + "/never",
}


def methods_with(parameter):
    return [
        pytest.param(kind, name, id=f"{kind.__name__}.{name}")
        for kind in (Index, Registered)
        for name, method in inspect.getmembers(kind, inspect.isfunction)
        if not name.startswith("_") and name not in ("ask", "connect") and takes(method, parameter)
    ]


def takes(method, parameter):
    parameters = inspect.signature(method).parameters
    is_a_search = "options" in parameters and method.__name__ != "sync"
    return parameter in parameters or (parameter == "project" and is_a_search)


def call(asked, name, **options):
    method = getattr(asked, name)
    needed = [
        SUBJECTS[each.name]
        for each in inspect.signature(method).parameters.values()
        if each.kind != each.VAR_KEYWORD and (each.default is each.empty or each.name == "pattern")
    ]
    answer = method(*needed, **options)
    return list(answer) if inspect.isgenerator(answer) else answer


@pytest.fixture(scope="module")
def askers(tmp_path_factory):
    """An index of two projects, and the registry that names them."""
    folder = tmp_path_factory.mktemp("rules")
    shop = shutil.copytree(SAMPLE, folder / "shop")
    other = write_tree(folder / "other", {"a.py": "import b\n", "b.py": "import a  # Money\n"})
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CONFIG_HOME", str(folder / "config"))
        options = {"auto_sync": False, "reporter": Collector()}
        registered = Registered(folder / "index.db", **options)
        registered.add(shop, other)
        registered.sync(skip="embeddings")
        yield {Registered: registered, Index: Index(folder / "index.db", **options)}


@pytest.mark.parametrize(("kind", "name"), methods_with("limit"))
def test_a_limit_keeps_the_first_rows_and_must_be_a_count(askers, kind, name):
    def rows(limit):
        return call(askers[kind], name, limit=limit, project="shop").to_dicts()

    def without_more(rows):
        return [{key: row[key] for key in row if key != "more"} for row in rows]

    everything = rows(None)
    assert rows(0) == []
    assert without_more(rows(np.int64(1))) == without_more(everything[:1])
    assert rows(10**30) == everything
    for wrong in (-1, 1.5, "3", True):
        with pytest.raises(SourcetteError, match="limit must be 0 or more"):
            rows(wrong)


@pytest.mark.parametrize(("kind", "name"), methods_with("project"))
def test_an_unknown_project_is_an_error_that_lists_the_known(askers, kind, name):
    with pytest.raises(SourcetteError, match="it has: other, shop"):
        call(askers[kind], name, project="shpo")


def test_a_limit_holds_for_each_project_where_each_has_its_own_ranking(askers):
    assert askers[Index].cycles(limit=1)["project"].to_list() == ["other", "shop"]
    assert askers[Index].files(limit=3)["project"].to_list() == ["other", "other", "shop"]


def test_connect_refuses_a_stage_or_project_that_does_not_exist(askers):
    index = Index(askers[Index].location)
    with pytest.raises(SourcetteError, match="graph"), index.connect("grpah"):
        pass
    with pytest.raises(SourcetteError, match="it has"), index.connect(project="shpo"):
        pass


def test_a_table_and_its_frame_hold_the_same_values():
    columns = {"flag": bool, "score": float, "names": list[str], "places": [{"line": int}]}
    table = Table(columns, [(1, 2, ["a"], [{"line": 3}]), (None, None, [], [])])
    assert repr(list(table)) == repr(table.frame().to_dicts())
    assert table.head(0).frame().schema == table.frame().schema
    assert list(Table.of_frame(table.frame())) == list(table)


def test_the_examples_in_the_docstrings_run(tmp_path, monkeypatch):
    shutil.copytree(SAMPLE, tmp_path / "path/to/shop")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SOURCETTE_SKIP", "embeddings")
    methods = [method for name, method in vars(Index).items() if name != "watch"]
    texts = [inspect.getdoc(each) or "" for each in (Index, *filter(inspect.isfunction, methods))]
    examples = doctest.DocTestParser().get_examples("\n\n".join(texts))
    assert len(examples) > 10
    exec("".join(example.source for example in examples), {"Index": Index})


def test_every_exported_name_is_there_and_none_loads_polars():
    program = "import sys; from sourcette import *; sys.exit('polars' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
    assert set(sourcette.__all__) <= set(dir(sourcette))
