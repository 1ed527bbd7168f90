import pytest

from repositories import Repository, synced
from sourcette import SourcetteError
from trees import write_tree

MONEY = """\
def rounded(x):
    return round(x)

def shown(x):
    return str(x)

class Wallet:
    def pay(self): ...
    def audit(self): ...
"""
SHOP = {
    "money.py": MONEY,
    "cart.py": "import money\ndef total(): money.rounded(1)\ndef label(): money.shown(1)\n",
    "tests/test_sum.py": "from cart import total\ndef test_it(): total()\n",
    "tests/test_text.py": "from cart import label\ndef test_it(): label()\n",
    "tests/test_paying.py": "from money import Wallet\ndef test_it(): Wallet().pay()\n",
    "tests/test_checks.py": "from money import Wallet\ndef test_it(): Wallet().audit()\n",
}


def paths(frame):
    return frame["path"].to_list()


def to_run(index, *subjects, **options):
    return paths(index.impact(*subjects, **options).filter("is_test"))


def test_a_change_spreads_from_definition_to_definition(indexed):
    index = indexed(SHOP, only=["graph"])
    assert index.impact("money.py::rounded").select("path", "distance", "via", "reason").rows() == [
        ("money.py", 0, None, "changed: rounded"),
        ("cart.py", 1, "money.py", "total calls rounded"),
        ("tests/test_sum.py", 2, "cart.py", "test_it calls total"),
    ]
    assert to_run(index, "money.py:8") == ["tests/test_paying.py"]
    assert len(to_run(index, "money.py")) == 4
    assert paths(index.impact("money.py::rounded", depth=1)) == ["money.py", "cart.py"]
    with pytest.raises(SourcetteError, match="depth must be 0 or more"):
        index.impact("money.py", depth=-1)


def test_a_diff_starts_from_the_definitions_that_it_touches(tmp_path):
    repository = Repository(tmp_path / "shop")
    repository.commit(SHOP)
    index = synced(repository.root, only=["graph"])
    for edited, expected in [
        (MONEY.replace("str(x)", "repr(x)"), {"text"}),
        ("\n\n" + MONEY.replace("\n", "\r\n").replace("round(x)", "int(x)"), {"sum"}),
        (
            MONEY.replace("def shown(x):\n    return str(x)\n", ""),
            {"sum", "text", "paying", "checks"},
        ),
    ]:
        write_tree(repository.root, {"money.py": edited})
        assert set(to_run(index, since="HEAD")) == {f"tests/test_{name}.py" for name in expected}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        pytest.param(
            {
                "a.ts": "export const a = () => 1",
                "b.ts": "export const b = () => 2",
                "index.ts": "export * from './a'\nexport * from './b'",
                "one.test.ts": "import {a} from './index'\na()",
                "two.test.ts": "import {b} from './index'\nb()",
            },
            ["one.test.ts"],
            id="not through an index of re-exports",
        ),
        pytest.param(
            {
                "polyfill.js": "globalThis.x = 1",
                "app.js": "import './polyfill.js'\nexport function run() {}",
                "start.test.js": "import {run} from './app.js'\nrun()",
            },
            ["start.test.js"],
            id="through a file that is loaded for what it does",
        ),
        pytest.param(
            {
                "Disk.java": "class Disk implements Store { public void save() {} }",
                "Store.java": "interface Store { void save(); }",
                "Api.java": "class Api { Store store; void post() { store.save(); } }",
                "PostTest.java": "class PostTest { void posts() { new Api().post(); } }",
                "OtherTest.java": "class OtherTest { void other() {} }",
            },
            ["PostTest.java"],
            id="through an interface",
        ),
        pytest.param(
            {
                "rates.py": "def rate(): ...",
                "tax.py": "import rates\nclass Tax:\n  def __init__(self): rates.rate()",
                "test_made.py": "from tax import Tax\ndef test_it(): Tax()",
            },
            ["test_made.py"],
            id="through a constructor",
        ),
        pytest.param(
            {
                "db.py": "def reset(): ...",
                "tests/conftest.py": "import db\ndef clean(): db.reset()",
                "tests/test_any.py": "",
                "other/test_none.py": "",
            },
            ["tests/test_any.py"],
            id="through a conftest",
        ),
        pytest.param(
            dict.fromkeys(("a/a.go", "a/x_test.go", "b/a2_test.go"), "package p\n"),
            ["a/x_test.go"],
            id="in the same Go package",
        ),
        pytest.param(
            {
                "app/controllers/issues_controller.rb": "class IssuesController; end",
                "test/functional/issues_controller_test.rb": "class IssuesControllerTest; end",
                "test/functional/news_controller_test.rb": "class NewsControllerTest; end",
                "web/issues_controller.test.js": "",
            },
            ["test/functional/issues_controller_test.rb"],
            id="by its name",
        ),
    ],
)
def test_the_tests_that_a_change_to_the_first_file_reaches(indexed, files, expected):
    assert to_run(indexed(files, only=["graph"]), next(iter(files))) == expected


def test_a_variable_reaches_those_who_load_its_file_but_not_its_neighbours_users(indexed):
    files = {
        "plugin.py": "HANDLE = register()\ndef other(): ...\n",
        "test_loading.py": "import plugin\n",
        "test_calling.py": "from plugin import other\nother()\n",
    }
    assert to_run(indexed(files, only=["graph"]), "plugin.py::HANDLE") == ["test_loading.py"]


def test_a_test_that_changes_with_a_file_is_found_and_ranked(tmp_path):
    repository = Repository(tmp_path / "shop")
    repository.commit(SHOP | {f"notes/{n}.md": "" for n in range(30)})
    for n in range(4):
        repository.commit({"money.py": f"{MONEY}# {n}\n", "tests/test_server.py": f"# {n}\n"})
    reached = synced(repository.root, only=["graph", "history"]).impact("money.py::rounded")
    assert reached.filter("is_test").select("path", "reason").rows() == [
        ("tests/test_server.py", "changed with money.py in 4 commits"),
        ("tests/test_sum.py", "test_it calls total"),
    ]
    assert reached["score"].is_sorted(descending=True)


def test_likely_tests_are_told_from_those_merely_within_reach(indexed, command):
    own = "from money import rounded\ndef test_rounded(): rounded(1)\n"
    index = indexed(SHOP | {"tests/test_money.py": own}, only=["graph"])
    assert index.impact("money.py::rounded").select("path", "is_likely").sort("path").rows() == [
        ("cart.py", None),
        ("money.py", None),
        ("tests/test_money.py", True),
        ("tests/test_sum.py", False),
    ]
    assert command("impact", "money.py::rounded", "--likely").out == "tests/test_money.py\n"
    last = command("impact", "money.py::rounded").out.splitlines()[-1]
    assert last == "The change may also reach 1 unlikely test; --tests lists all 2."


@pytest.mark.parametrize(("changed", "first"), [("rounded", "a"), ("shown", "b")])
def test_a_test_that_speaks_of_what_changes_comes_first(indexed, changed, first):
    files = {
        "money.py": MONEY,
        "cart.py": "import money\ndef total(): money.shown(money.rounded(1))\n",
        "tests/test_a.py": "from cart import total\ndef test_is_rounded(): total()\n",
        "tests/test_b.py": "from cart import total\ndef test_is_shown(): total()\n",
    }
    assert to_run(indexed(files, only=["graph"]), f"money.py::{changed}")[0].endswith(f"{first}.py")


def test_a_change_that_reaches_too_far_goes_on_file_by_file(indexed, notices, monkeypatch):
    index = indexed(SHOP, only=["graph"])
    monkeypatch.setattr("sourcette.queries.impact.steps._MOST_REFERENCES", 0)
    assert to_run(index, "money.py::rounded") == ["tests/test_sum.py", "tests/test_text.py"]
    assert "file by file" in notices(index.impact, "money.py::rounded")[0]


def test_going_file_by_file_drops_no_test(indexed, monkeypatch):
    files = {
        "low.py": "def write(): ...\n",
        "mid.py": "from low import write\ndef flush(): write()\n",
        "base.py": "class Store:\n    def save(self): ...\n",
        "disk.py": "from base import Store\nfrom mid import flush\n"
        "class Disk(Store):\n    def save(self): flush()\n",
        "tests/test_any.py": "from base import Store\ndef test_it(s: Store): s.save()\n",
    }
    index = indexed(files, only=["graph"])
    assert to_run(index, "low.py") == ["tests/test_any.py"]
    monkeypatch.setattr("sourcette.queries.impact.steps._MOST_REFERENCES", 0)
    assert to_run(index, "low.py") == ["tests/test_any.py"]


def test_a_test_is_found_by_the_name_of_a_route_that_the_change_reaches(indexed):
    files = {
        "crud.py": "def check(): ...\ndef other(): ...\n",
        "login.py": "import crud\ndef log_in(): crud.check()\n",
        "tests/test_login.py": "def test_it(client): client.post('/login')\n",
    }
    index = indexed(files, only=["graph"])
    found = index.impact("crud.py::check").filter("is_test")
    assert found["path", "distance", "reason"].rows() == [
        ("tests/test_login.py", 2, "named after login.py, which is affected")
    ]
    assert to_run(index, "crud.py::other") == []


def test_a_bare_name_is_a_subject_too(indexed):
    index = indexed(SHOP, only=["graph"])
    assert to_run(index, "rounded") == ["tests/test_sum.py"]
    with pytest.raises(SourcetteError, match="no file or folder 'mony"):
        index.impact("mony.py")


def test_a_changed_document_has_no_top_level_code(tmp_path):
    repo = Repository(tmp_path / "project")
    repo.commit({"README.md": "A shop.\n"})
    write_tree(repo.root, {"README.md": "A small shop.\n"})
    found = synced(repo.root, only=["graph"]).impact(since="HEAD")
    assert found["reason"].to_list() == ["changed"]


def test_the_command_shows_the_likeliest_and_lists_every_test_on_request(indexed, command):
    indexed(SHOP, only=["graph"])
    lines = command("impact", "money.py", "--limit", "1").out.splitlines()
    assert lines[0] == "1.000  money.py  changed" and "Likely tests:" in lines
    assert lines[-1] == "and 3 more; --likely lists them"
    tests = command("impact", "money.py", "--tests").out.split()
    assert sorted(tests) == sorted(path for path in SHOP if path.startswith("tests/"))
