import json
import shutil

import pytest

from sourcette import Index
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


@pytest.mark.parametrize("name", ["add", "Money.add", "app.money.Money.add", "app/money.py::add"])
def test_callers(index, name):
    assert index.callers(name)[:, :6].rows() == [
        ("project", "app/money.py", 4, "Money.both", "Money.add", "app/money.py")
    ]
    with pytest.raises(SourcetteError, match="did you mean"):
        index.callers("Other.add")


def test_path(index):
    chain = index.path("tests", "app/money.py")
    assert chain["target"].to_list() == ["app/web.py", "app/cart.py", "app/money.py"]
    assert index.path("app/money.py", "app/web.py").is_empty()


def test_cycles_can_leave_out_type_only_and_deferred_imports(index):
    assert index.cycles(limit=10**20)["paths"].to_list() == [["app/a.py", "app/b.py", "app/c.py"]]
    assert index.cycles(type_only=False)["paths"].to_list() == [["app/a.py", "app/b.py"]]
    assert index.cycles(deferred=False)["paths"].to_list() == [["app/a.py", "app/c.py"]]
    assert index.cycles(type_only=False, deferred=False).is_empty()


def test_impact_names_the_tests_to_run(index):
    assert index.impact("app/money.py").drop("project").rows() == [
        ("app/money.py", 0, None, False),
        ("app/cart.py", 1, "app/money.py", False),
        ("app/web.py", 2, "app/cart.py", False),
        ("tests/test_web.py", 3, "app/web.py", True),
    ]
    through_conftest = index.impact("app/b.py").filter("is_test")["path"].to_list()
    assert through_conftest == ["tests/test_other.py", "tests/test_web.py"]


def test_impact_reaches_the_tests_of_a_go_package(indexed):
    files = dict.fromkeys(("a/a.go", "a/a_test.go", "b/b_test.go"), "package p\n")
    reached = indexed(files, only=["graph"]).impact("a/a.go")
    assert reached.filter("is_test")["path"].to_list() == ["a/a_test.go"]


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


def test_unreferenced_is_confirmed_in_the_source_where_there_is_some(index, tmp_path):
    found = index.unreferenced()
    assert found["qualified_name"].to_list() == ["later", "Money.both", "unused"]
    assert found["confirmed"].all()
    found = Index(shutil.copy(index.location, tmp_path / "copy.db")).unreferenced()
    assert found["name"].to_list() == ["later", "total", "hook", "unused"]
    assert not found["confirmed"].any()


def test_duplicates_ignore_white_space_and_need_no_source(indexed, tmp_path):
    text = "".join(f"value_{n} = compute({n})\n" for n in range(200))
    files = {"a.py": text, "c.py": text.replace("(19", "(x19"), "d.py": text.replace("v", "w")}
    files["b.py"] = text.replace(" = ", "=").replace("\n", "\r\n").encode("utf-16")
    index = indexed(files, only=["analysis"])
    copy = Index(shutil.copy(index.location, tmp_path / "copy.db"))
    assert copy.duplicates().select("path", "other", "similarity").rows() == [
        ("a.py", "b.py", 1.0),
        ("a.py", "c.py", pytest.approx(0.945, abs=0.05)),
    ]
    (tmp_path / "project/b.py").write_text("x = 1\n")
    assert index.duplicates()["other"].to_list() == ["c.py"]
    (tmp_path / "project/c.py").write_bytes(b"\0")
    assert index.duplicates().is_empty()


def test_commands(index, cli, tmp_path):
    inside = tmp_path / "project/app"
    assert cli("dependents", "money.py", cwd=inside).stdout == "app/cart.py:2  app/money.py\n"
    assert cli("impact", "app/money.py").stdout.endswith("Tests to run:\ntests/test_web.py\n")
    assert json.loads(cli("cycles", "--no-deferred", "--json").stdout)["size"] == 2
    assert "remove  app/" in cli("cycles").stdout
    assert (
        cli("callers", "Money", "--csv").stdout.splitlines()[1].startswith("project,app/cart.py,5")
    )
    assert cli("path", "app/money.py", "app/web.py").returncode == 1
    refused = cli("deps", "nowhere.py")
    assert refused.returncode == 2 and "no file or folder 'nowhere.py'" in refused.stderr
