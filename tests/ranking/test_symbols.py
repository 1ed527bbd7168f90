import json
import re
import sqlite3
from contextlib import closing
from unittest import mock

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from sourcette import Index
from sourcette.core.errors import PatternError
from sourcette.registered import Registered
from sourcette.search.symbols import name_frame
from sourcette.search.symbols.merging import merge_symbols
from trees import write_tree

SESSIONS = """
class Session:
    def get(self): pass
class SessionStore: pass
class SessionLoader: pass
class UserSession: pass
def session(): pass
def get_user(): pass
def Größe(): pass
"""
NAMES = ["a", "A", "ab", "aB", "a_b", "_a", "bab", "abab_ba", "b_", "éa", "baÉ", "aaaaab"]
NESTED = "".join(
    f"class {outer}:\n" + "".join(f"    def {name}(self): pass\n" for name in NAMES)
    for outer in ("Ab", "b_a", "É")
) + "".join(f"def {name}(): pass\n" for name in NAMES)


@pytest.fixture(scope="module", autouse=True, params=["list", "frame"])
def way_to_hold_names(request):
    """Small indexes and large ones are searched in different ways, which must agree."""
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "frame":
            patch.setattr("sourcette.search.symbols.names._MOST_LISTED", -1)
        yield


def built(folder, files):
    index = Index(folder / "index.db", auto_sync=False)
    index.sync(write_tree(folder / "project", files), only=["analysis", "ranking"])
    return index


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    user = "from sessions import SessionLoader\ndef main():\n    SessionLoader()\n"
    return built(tmp_path_factory.mktemp("symbols"), {"sessions.py": SESSIONS, "main.py": user})


@pytest.fixture(scope="module")
def nested(tmp_path_factory):
    index = built(tmp_path_factory.mktemp("nested"), {"nested.py": NESTED})
    return index, index.sql("SELECT name, qualified_name FROM nodes WHERE file").rows()


def names(index, text, **options):
    return index.symbols(text, **options)["qualified_name"].to_list()


def test_exact_then_prefix_then_substring_then_centrality(index):
    assert index.symbols("Session").select("qualified_name", "match").rows() == [
        ("Session", "exact"),
        ("session", "exact"),
        ("SessionLoader", "prefix"),
        ("SessionStore", "prefix"),
        ("UserSession", "substring"),
        ("Session.get", "qualified"),
    ]


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("Session", {"exact": True}, ["Session"]),
        ("Sess_on", {"exact": True}, []),
        ("Session::get", {"exact": True}, ["Session.get"]),
        ("Größe", {"exact": True}, ["Größe"]),
        ("GRÖ_E", {}, ["Größe"]),
        ("session", {"kind": "function"}, ["session"]),
        ("^get", {"regex": True}, ["Session.get", "get_user"]),
        (r"\Aget\z", {"regex": True}, ["Session.get"]),
        ("(?i)^SESSION$", {"regex": True}, ["Session", "session"]),
        (r"\QSession.\E", {"regex": True}, ["Session.get"]),
        ("sessions.Session", {"exact": True}, ["Session"]),
        ("project.sessions.session.get", {}, ["Session.get"]),
        ("main.Session", {}, []),
        ("' OR 1 --", {}, []),
        ("[s]ession*", {}, []),
        ("_%" * 200 + "n", {}, []),
        ("sessions.py", {}, []),
    ],
)
def test_ways_to_ask(index, text, options, expected):
    assert names(index, text, **options) == expected


@pytest.mark.parametrize("pattern", ["(", r"(a)\1", "(?=a)", "[z-a]", "a" * 2000, "a{9999}{9999}"])
def test_a_bad_regex_is_refused(index, pattern):
    with pytest.raises(PatternError):
        index.symbols(pattern, regex=True)


@given(st.text("abAB_%.é", max_size=6))
@example("b.a")
@example("__________")
def test_matches_are_those_of_like(nested, text):
    index, every = nested
    pattern = re.compile(re.escape(text.lower()).replace("%", ".*").replace("_", "."))

    def tier(name):
        whole = pattern.fullmatch(name)
        return 0 if whole else 1 if pattern.match(name) else 2 if pattern.search(name) else 3

    found = index.symbols(text, limit=None, per_project=None)
    assert sorted(found["qualified_name"]) == sorted(
        q for _, q in every if pattern.search(q.lower())
    )
    if not {"%", "."} & set(text):
        tiers = [tier(name.lower()) for name in found["name"]]
        assert tiers == sorted(tiers)
    cut = index.symbols(text, limit=3)
    assert cut["qualified_name"].equals(found["qualified_name"].head(3))
    assert cut["more"].any() == (len(found) > 3)


@given(st.lists(st.sampled_from([*"aB^$.é", "b*", r"\b", "[^a]", "|a", "[._]", r"\."]), max_size=4))
def test_regexes_see_each_name_alone(nested, parts):
    index, every = nested
    pattern = re.compile(text := "".join(parts))
    found = names(index, text, regex=True, limit=None, per_project=None)
    assert sorted(found) == sorted(q for n, q in every if pattern.search(n) or pattern.search(q))


def test_limits_hold_per_project_and_in_all(indexed):
    for name in "abc":
        source = "".join(f"def handler_{name}{n}(): pass\n" for n in range(25))
        index = indexed(
            {"m.py": source + "def handler(): pass\n" * (name == "c")}, name, only="graph"
        )
    found = index.symbols("handler")
    assert (len(found), found["name"][0], found["more"].all()) == (30, "handler", True)
    assert len(index.symbols("handler", project="b")) == 20
    assert sorted(index.symbols("handler", per_project=1)["project"]) == ["a", "b", "c"]
    assert not index.symbols("handler_a", per_project=25)["more"].any()


def test_copies_are_one_result_and_namesakes_are_not(indexed, tmp_path):
    original = "def parse(text):\n    return text.split()\n"
    indexed({"lib.py": original, "a/vendor/lib.py": original}, "one", only="graph")
    indexed({"src/lib.py": "# A fork.\r\n" + original.replace("\n", "\r\n")}, "fork", only="graph")
    index = indexed({"lib.py": original.replace("split", "strip")}, "other", only="graph")
    found = index.symbols("parse")
    assert sorted([tuple(p.values()) for p in places] for places in found["places"]) == [
        [("fork", "src/lib.py", 2), ("one", "lib.py", 1), ("one", "a/vendor/lib.py", 1)],
        [("other", "lib.py", 1)],
    ]
    assert not found["more"].any()
    apart = [index.symbols("parse", project=name) for name in ("fork", "one", "other")]
    assert merge_symbols(apart).equals(found)
    assert merge_symbols(apart, limit=1)["more"].to_list() == [True]


def test_an_edit_shows_at_once(indexed, tmp_path):
    others = "".join(f"def other_{n}(): pass\n" for n in range(100))
    index = indexed({"a.py": "def old_name(): pass\n", "b.py": others}, only=["graph", "ranking"])
    assert names(index, "name") == ["old_name"]
    (tmp_path / "project/a.py").write_text("def newer_name(): pass\n")
    assert index.symbols("name", limit=1).select("name", "more").rows() == [("newer_name", False)]


@pytest.mark.parametrize("least_chunk", [1, 5000])
def test_a_definition_is_still_found_after_its_body_is_edited(
    indexed, tmp_path, monkeypatch, least_chunk
):
    monkeypatch.setattr("sourcette.search.symbols.stored_copy._LEAST_CHUNK_ROWS", least_chunk)
    source = "class Sum:\n    def total(x): return x + {}\n"
    index = indexed({"a.py": source.format(1)}, only=["graph", "ranking"])
    assert index.sql("SELECT count(*) FROM _symbol_names").item() == (least_chunk == 1)
    (tmp_path / "project/a.py").write_text(source.format(22))
    assert index.symbols("sum").select("name", "more").rows() == [("Sum", False), ("total", False)]


def test_types_and_functions_come_before_variables_and_fields(indexed):
    index = Index(indexed({"a.py": "class Cart: pass\ndef cart(): pass\n"}, only="graph").location)
    with closing(sqlite3.connect(index.location)) as db, db:
        db.execute("UPDATE nodes SET kind = 'variable' WHERE name = 'cart'")
    assert index.symbols("cart")["kind"].to_list() == ["class", "variable"]


def test_a_name_may_be_qualified_by_its_package(indexed):
    files = {
        "run.go": "package caddy\nfunc Run() {}\n",
        "a/cmd/x.go": "package cmd\nfunc Run() {}\n",
    }
    index = indexed(files, "caddy", only="graph")
    assert index.symbols("caddy.Run").select("path", "match").rows() == [("run.go", "exact")]
    assert index.symbols("a/cmd.Run", exact=True)["path"].to_list() == ["a/cmd/x.go"]
    assert index.symbols("Run", directory="a")["path"].to_list() == ["a/cmd/x.go"]


def test_an_index_without_definitions_says_so(indexed, capsys):
    assert indexed({"a.py": "def f(): pass\n"}, only="files").symbols("f").is_empty()
    assert "graph stage" in capsys.readouterr().err


def test_the_command_says_when_there_are_more(index, cli):
    result = cli("symbols", "Session", "--db", index.location, "--limit", "1", "--json")
    expected = {"project": "project", "name": "Session", "kind": "class", "line": 2}
    assert json.loads(result.stdout).items() >= expected.items()
    assert "there are more" in result.stderr
    whole = cli("symbols", "get_user", "--db", index.location)
    assert (whole.stdout, whole.stderr) == ("function  get_user  sessions.py:8\n", "")


def test_the_commands_ask_the_registry(tmp_path, cli, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("SOURCETTE_DB", str(tmp_path / "shared.db"))
    for name in ("one", "two"):
        cli("repos", "add", write_tree(tmp_path / name, {"m.py": f"def parse_{name}(): pass\n"}))
    Registered().sync(only=["graph", "ranking"])
    for command in ("find", "symbols"):
        lines = cli(command, "parse", "--registered").stdout.splitlines()
        assert [line.split()[0] for line in lines] == ["one", "two"]


def test_a_large_index_loads_its_names_only_for_a_second_question(tmp_path, monkeypatch):
    monkeypatch.setattr("sourcette.search.symbols.names._MOST_SCANNED", 0)
    monkeypatch.setattr("sourcette.search.symbols.names._MOST_LISTED", 100)
    index = built(tmp_path, {"a.py": NESTED})
    with mock.patch.object(name_frame, "load_frame", wraps=name_frame.load_frame) as load:
        first = index.symbols("ab")
        assert not load.called
        assert index.symbols("ab").equals(first) and load.called
