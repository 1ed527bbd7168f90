import json

import pytest

from sourcette.core.errors import SourcetteError

FILES = {
    "app/__init__.py": "",
    "app/money.py": "class Money:\n  def add(self): ...\n  def both(self):\n    self.add()\n",
    "app/cart.py": "import os\nfrom app.money import Money\n\ndef total():\n    return Money()\n",
    "app/web.py": "from app.cart import total\n\ndef hook(): ...\ndef unused(): ...\nH = [hook]\n",
    "app/a.py": "import app.b\nimport app.c\n",
    "app/b.py": "def later():\n    import app.a\n",
    "app/c.py": "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    import app.a\n",
    "tests/conftest.py": "import app.a\n",
    "tests/test_web.py": "import app.web\n",
    "tests/test_other.py": "",
}


@pytest.fixture
def index(indexed):
    return indexed(FILES, only=["analysis"])


def test_deps_and_dependents_of_files_folders_and_packages(index):
    assert index.deps("app/cart.py").select("target", "external", "line").rows() == [
        ("app/money.py", False, 2),
        ("os", True, 1),
    ]
    assert index.dependents("./app/money.py")["source"].to_list() == ["app/cart.py"]
    assert index.dependents("os")["source"].to_list() == ["app/cart.py"]
    assert index.dependents("app/")["source"].to_list() == [
        "tests/conftest.py",
        "tests/test_web.py",
    ]
    with pytest.raises(SourcetteError, match=r"did you mean app/money\.py"):
        index.deps("money.py")


def test_path(index):
    chain = index.path("tests", "app/money.py")
    assert chain["target"].to_list() == ["app/web.py", "app/cart.py", "app/money.py"]
    assert index.path("app/money.py", "app/web.py").is_empty()


def test_cycles_can_leave_out_type_only_and_deferred_imports(index):
    assert index.cycles(limit=10**20)["paths"].to_list() == [["app/a.py", "app/b.py", "app/c.py"]]
    assert index.cycles(type_only=False)["paths"].to_list() == [["app/a.py", "app/b.py"]]
    assert index.cycles(deferred=False)["paths"].to_list() == [["app/a.py", "app/c.py"]]
    assert index.cycles(type_only=False, deferred=False).is_empty()


def test_cycles_that_exist_only_for_types_are_told_apart(index, indexed):
    assert index.cycles().select("size", "run_time_size").rows() == [(3, 2)]
    indexed({"app/b.py": ""}, only=["analysis"])
    assert index.cycles().select("size", "run_time_size").rows() == [(2, 0)]


def test_a_cycle_lists_every_line_that_must_go_where_fewest_must(indexed):
    files = {
        "a.py": "from b import f\n" + "f()\n" * 9 + "def g(): ...\n",
        "b.py": "import a\ndef f():\n    import a\n    a.g()\n    return 1\n",
    }
    indexed(files, only=["analysis"])
    files["b.py"] = "\n" * 3 + files["b.py"]
    index = indexed(files, only=["analysis"])
    [breaks] = index.cycles()["breaks"].to_list()
    assert [(cut["source"], cut["line"]) for cut in breaks] == [("b.py", n) for n in (4, 6, 7)]
    gone = {cut["line"] for cut in breaks}
    lines = enumerate(files["b.py"].splitlines(keepends=True), 1)
    indexed({"b.py": "".join(text for n, text in lines if n not in gone)}, only=["analysis"])
    assert index.cycles().is_empty()


def test_a_cycle_among_vendored_files_is_not_listed(indexed):
    files = {"app.js": "", "vendor/a.js": "import './b.js'", "vendor/b.js": "import './a.js'"}
    assert indexed(files, only=["analysis"]).cycles().is_empty()


def test_a_go_file_is_depended_on_only_by_those_that_use_it(indexed):
    files = {
        "go.mod": "module example.com/m\n",
        "models/task.go": "package models\nfunc Task() int { return Label() }\n",
        "models/label.go": "package models\nfunc Label() int { return 2 }\n",
        "api/api.go": 'package api\nimport "example.com/m/models"\nfunc H() { models.Task() }\n',
    }
    index = indexed(files, only=["graph", "text"])
    assert index.dependents("models/label.go")["source"].to_list() == ["models/task.go"]
    assert index.grep("^package", dependents_of="models/label.go")["path"].to_list() == [
        "models/task.go"
    ]
    assert index.path("api", "models/label.go").height == 2


def test_dependents_and_impact_cross_projects(indexed):
    library = {"pyproject.toml": '[project]\nname = "coins"\n', "coins/__init__.py": "x = 1\n"}
    indexed(library | {"README.md": "x\n"}, name="library", only=["graph"])
    user = {"pay.py": "import coins\n", "test_pay.py": "import pay\n"}
    index = indexed(user, name="user", only=["graph"])
    for target in ("coins/__init__.py", "coins"):
        found = index.dependents(target, project="library")
        assert found.select("project", "source").rows() == [("user", "pay.py")]
    assert index.dependents("README.md").is_empty()
    assert index.impact("coins/__init__.py").select("project", "path", "via").rows()[1:] == [
        ("user", "pay.py", "library:coins/__init__.py"),
        ("user", "test_pay.py", "pay.py"),
    ]
    assert "user:pay.py" in index.graph().vs["name"]


def test_graph(index):
    graph = index.graph(external=True)
    assert graph.vs[graph.successors("app/cart.py")]["name"] == ["app/money.py", "os"]
    assert index.graph().vcount() == len(FILES)


def test_commands(index, cli, tmp_path):
    inside = tmp_path / "project/app"
    assert cli("dependents", "money.py", cwd=inside).stdout == "app/cart.py:2  app/money.py\n"
    assert json.loads(cli("cycles", "--no-deferred", "--json").stdout)["size"] == 2
    assert "3 files, 2 of them at run time\n  such as app/" in cli("cycles").stdout
    assert cli("path", "app/money.py", "app/web.py").returncode == 1
    refused = cli("deps", "nowhere.py")
    assert refused.returncode == 2 and "no file or folder 'nowhere.py'" in refused.stderr
