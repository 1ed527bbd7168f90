"""The table `routes` through edits, and what the query says beside it."""

import pytest

from sourcette import Index
from sourcette.cli.output import print_table
from sourcette.core.reporter import Collector
from sourcette.queries.graph.routes import routes
from sourcette.stages.graph.routes.reading import files as reading

GRAPH = {"only": ["graph"]}
APPLICATION = {
    "names.py": "API = '/v1'\nPASSWORD = 'hush_hush'\n",
    "views.py": "def show(): ...\n",
    "users.py": (
        "from fastapi import APIRouter\nfrom views import show\n"
        "router = APIRouter(prefix='/users')\nrouter.add_api_route('/me', show)\n"
    ),
    "main.py": (
        "from fastapi import FastAPI\nimport names, users\n"
        "app = FastAPI()\napp.include_router(users.router, prefix=names.API)\n"
    ),
}


def listed(index):
    return index.routes().select("route", "handler_path", "handler_line").rows()


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("names.py", "API = '/v2'\n", [("/v2/users/me", "views.py", 1)]),
        ("names.py", "API = read()\n", [("…/users/me", "views.py", 1)]),
        ("views.py", "\n\ndef show(): ...\n", [("/v1/users/me", "views.py", 3)]),
        ("views.py", None, [("/v1/users/me", None, None)]),
        ("main.py", None, [("…/users/me", "views.py", 1)]),
        ("users.py", "router = None\n", []),
        ("users.py", None, []),
    ],
)
def test_a_soft_sync_gives_what_a_fresh_one_does(indexed, tmp_path, path, text, expected):
    soft = indexed(APPLICATION, **GRAPH)
    assert listed(soft) == [("/v1/users/me", "views.py", 1)]
    file = tmp_path / "project" / path
    file.unlink() if text is None else file.write_text(text)
    fresh = Index(tmp_path / "fresh.db")
    fresh.sync(tmp_path / "project", **GRAPH)
    assert listed(soft) == expected
    assert soft.routes().equals(fresh.routes())


def test_files_as_windows_saves_them_give_the_same_routes(indexed):
    saved = {path: "\ufeff" + text.replace("\n", "\r\n") for path, text in APPLICATION.items()}
    index = indexed({path: text.encode() for path, text in saved.items()}, **GRAPH)
    assert index.routes().select("route", "line").rows() == [("/v1/users/me", 4)]


def test_other_strings_are_not_stored(indexed):
    with indexed(APPLICATION, **GRAPH).connect() as db:
        assert "hush_hush" not in "".join(db.iterdump())


def test_a_constant_leaves_the_routes_when_its_file_becomes_secret(indexed, tmp_path):
    index = indexed(APPLICATION | {"names.py": "API = '/hush_hush'\n"}, **GRAPH)
    assert index.routes()["route"].to_list() == ["/hush_hush/users/me"]
    (tmp_path / "project/sourcette.toml").write_text('secrets = ["names.py"]\n')
    assert index.routes()["route"].to_list() == ["…/users/me"]
    with index.connect() as db:
        assert "hush_hush" not in "".join(db.iterdump())


def test_a_string_that_doubles_on_each_line_is_unsettled(indexed):
    doubling = "".join(f"A{n + 1} = A{n} + A{n}\n" for n in range(60))
    index = indexed(APPLICATION | {"names.py": f"A0 = '/a'\n{doubling}API = A60\n"}, **GRAPH)
    assert index.routes()["route"].to_list() == ["…/users/me"]


def test_a_pattern_looks_at_routes_and_handlers_in_each_project(indexed):
    indexed(APPLICATION, name="one", **GRAPH)
    index = indexed(APPLICATION, name="two", **GRAPH)
    assert index.routes("USERS")["project"].to_list() == ["one", "two"]
    assert index.routes("sho", project="two").height == 1
    assert index.routes("ſho", project="two").height == 1  # Case is folded beyond ASCII.
    assert index.routes("%").is_empty()


def test_the_answer_says_what_is_unsettled_and_what_is_not_read(indexed):
    files = APPLICATION | {"main.py": "import tornado\n", "requirements.txt": "tornado\n"}
    index = indexed(files, **GRAPH)
    index.reporter = Collector()
    assert index.routes()["complete"].to_list() == [False]
    assert index.reporter.notices == [
        "project uses tornado, whose routes are not read",
        "in 1 route, … stands for a part that the code does not settle",
    ]


def test_a_fault_in_reading_routes_is_told_and_costs_nothing_else(indexed, monkeypatch):
    monkeypatch.setattr(reading, "lower", lambda *_: [][0])
    index = indexed(APPLICATION, **GRAPH)
    index.reporter = Collector()
    assert index.routes().is_empty()
    assert "routes not read" in index.reporter.notices[0]
    assert index.refs("show").height == 2


def test_hostile_text_in_a_route_is_printed_as_text(indexed, capsys):
    hostile = indexed(APPLICATION | {"names.py": "API = '/\x1b[31m\u202e'\n"}, **GRAPH)
    print_table(hostile.ask(routes), None, ["route"])
    assert capsys.readouterr().out == "/\\x1b[31m\\u202e/users/me\n"


def test_the_answer_names_hapi_as_not_read(indexed):
    manifest = '{"dependencies": {"@hapi/hapi": "21"}}'
    index = indexed({"package.json": manifest, "server.js": "require('@hapi/hapi');\n"}, **GRAPH)
    assert index.ask(routes).notices[-1] == "project uses @hapi/hapi, whose routes are not read"
