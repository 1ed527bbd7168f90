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


def test_a_cycle_among_vendored_files_is_not_listed(indexed):
    files = {"app.js": "", "vendor/a.js": "import './b.js'", "vendor/b.js": "import './a.js'"}
    assert indexed(files, only=["analysis"]).cycles().is_empty()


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
