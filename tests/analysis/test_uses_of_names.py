import json
import shutil

import pytest

from sourcette import Index, SourcetteError
from sourcette.queries.graph.communities import uses_between
from sourcette.queries.graph.references import file_links, references_between, uses_by_file

FILES = {
    "app/__init__.py": "",
    "app/store.py": """\
class Store:
    def save(self): ...
class Disk(Store):
    def save(self):
        super().save()
class Fast(Disk):
    def save(self): ...
class Cloud(Store):
    def save(self): ...
""",
    "app/web.py": """\
from app.store import Cloud, Disk, Store
def post(store: Store):
    store.save()
def local():
    Disk().save(); Disk().save()
def remote():
    Cloud().save()
HANDLERS = [post]
""",
    "app/loose.py": "import app.store\ndef flush(thing):\n    thing.save()\n",
}


@pytest.fixture
def index(indexed):
    return indexed(FILES, only=["graph"])


@pytest.mark.parametrize(
    "name",
    [
        *("Disk.save", "Disk::save", "Disk#save", "app.store.Disk.save", "app/store.py::Disk.save"),
        *("app/store.py:4", "app/web.py:5:12"),
    ],
)
def test_refs_has_each_occurrence_and_the_possible_ones_last(index, name):
    assert index.refs(name).select("path", "line", "col", "certain", "source", "text").rows() == [
        ("app/web.py", 5, 12, True, "local", "Disk().save(); Disk().save()"),
        ("app/web.py", 5, 27, True, "local", "Disk().save(); Disk().save()"),
        ("app/loose.py", 3, 11, False, "flush", "thing.save()"),
    ]


def test_refs_needs_no_source_but_for_the_text(index, tmp_path):
    found = Index(shutil.copy(index.location, tmp_path / "copy.db")).refs("Store")
    assert set(found["kind"]) == {"inherit", "import", "type"}
    assert found["text"].null_count() == found.height


def test_definition(index):
    assert index.definition("app/web.py:7")["qualified_name"].to_list() == ["Cloud", "Cloud.save"]
    assert index.definition("app/web.py:7:14").select("path", "line").rows() == [
        ("app/store.py", 9)
    ]
    guesses = index.definition("app/loose.py:3")
    assert guesses.height == 4 and not guesses["certain"].any()


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("Other.save", "did you mean app/store.py::Cloud.save or"),
        ("app/web.py", "that is a file"),
        ("app/web.py:99", "no known definition for app/web.py:99"),
        ("web.py:1", "did you mean app/web.py"),
        ("nowhere/web.py::post", "no file 'nowhere/web.py'"),
        ("", "no definition ''"),
    ],
)
def test_an_unknown_name_is_an_error_with_a_hint(index, name, message):
    with pytest.raises(SourcetteError, match=message):
        index.refs(name)


def test_callers_reach_through_a_base_but_not_through_a_sibling(index, notices):
    assert index.callers("Disk.save").select("caller", "callee", "indirect").rows() == [
        ("post", "Store.save", True),
        ("local", "Disk.save", False),
    ]
    assert notices(index.callers, "Disk.save")[0].startswith("1 possible caller in 1 file left out")
    possible = index.callers("Disk.save", possible=True).filter(certain=False)
    assert possible.select("caller", "callee").rows() == [("flush", "Disk.save")]
    assert "used as a value in 1 place" in notices(index.callers, "post")[0]


def test_callees_of_a_function_and_of_a_class(index):
    assert index.callees("remote")["callee"].to_list() == ["Cloud", "Cloud.save"]
    assert index.callees("Disk").select("caller", "callee").rows() == [("Disk.save", "Store.save")]
    assert index.callees("flush").is_empty()
    assert index.callees("flush", possible=True).height == 4


def test_implementations_of_a_type_and_of_a_method(index):
    assert index.implementations("Store").select("qualified_name", "parent", "depth").rows() == [
        ("Disk", "Store", 1),
        ("Cloud", "Store", 1),
        ("Fast", "Disk", 2),
    ]
    overrides = index.implementations("save")["qualified_name"].to_list()
    assert overrides == ["Disk.save", "Cloud.save", "Fast.save"]


def test_the_queries_by_id_agree_with_those_by_name(index):
    with index.connect() as db:
        ids = dict(db.execute("SELECT qualified_name, id FROM nodes"))
        found = file_links(db, ids["app/web.py"])
        by_file = uses_by_file(db, [ids["Disk.save"]])
        between = references_between(db, ids["app/web.py"], ids["app/store.py"])
    on_line = [found.targets[link.target].qualified_name for link in found.links if link.line == 7]
    assert on_line == ["Cloud", "Cloud.save"]
    assert [(row["path"], row["certain"], row["possible"]) for row in by_file] == [
        ("app/web.py", 2, 0),
        ("app/loose.py", 0, 1),
    ]
    assert len(between) == index.deps("app/web.py")["refs"].item()


def test_the_uses_behind_an_edge_between_communities_add_up_to_it(indexed):
    files = {
        f"{top}/m{n}.py": f"import {top}.m{(n + 1) % 6}\n"
        for top in ("web", "db")
        for n in range(6)
    }
    index = indexed(files | {"web/api.py": "import web.m1, web.m2, db.m3\n"}, only=["analysis"])
    ids = dict(index.communities().select("name", "id").rows())
    assert index.community_edges().select("source", "target", "imports").rows() == [
        ("web", "db", 1)
    ]
    with index.connect() as db:
        assert uses_between(db, ids["web"], ids["db"]).column("source") == ["web/api.py"]
        assert not uses_between(db, ids["db"], ids["web"])


def test_commands_show_possible_uses_apart(index, command, tmp_path):
    printed = command("refs", "store.py::Cloud.save", cwd=tmp_path / "project/app").out
    assert printed.splitlines() == [
        "app/web.py:7  call  Cloud().save()",
        "",
        "Possible, as the type of the receiver is unknown:",
        "app/loose.py:3  call  thing.save()",
    ]
    row = json.loads(command("refs", "post", "--json").out)
    assert row.items() >= {"line": 8, "kind": "value", "certain": True}.items()
    assert command("implementations", "Fast").err == "sourcette: found no implementation of Fast\n"


QUESTIONS = [
    *(("refs", "Disk.save"), ("definition", "app/web.py:7"), ("implementations", "Store")),
    *(("callers", "Disk.save"), ("callees", "remote"), ("impact", "app/store.py::Cloud.save")),
    ("deps", "app/web.py"),
]


def test_stored_source_gives_the_same_answers_elsewhere(indexed, tmp_path):
    index = indexed(FILES, only=["graph"], store_source=True)
    expected = [getattr(index, question)(subject).rows() for question, subject in QUESTIONS]
    copy = Index(shutil.copy(index.location, tmp_path / "copy.db"))
    shutil.rmtree(tmp_path / "project")
    assert all(expected)
    assert [getattr(copy, question)(subject).rows() for question, subject in QUESTIONS] == expected
    assert copy.refs("Disk.save")["text"].null_count() == 0


INHERITED = {
    "shop/__init__.py": "from shop.people import User\n",
    "shop/people.py": """\
class Person:
    email = ""
    def greet(self): ...
class Member(Person):
    def greet(self): ...
class Tagged:
    email = None
class User(Member): ...
class Both(Person, Tagged): ...
def welcome(user: User):
    user.greet(); user.email
""",
    "other/people.py": "class Member:\n    email = 1\n",
    "go/base.go": "package p\ntype Base struct{}\ntype Outer struct{ Base }\n",
    "go/close.go": "package p\nfunc (b Base) Close() {}\n",
    "far/base.go": "package q\ntype Base struct{}\nfunc (b Base) Close() {}\n",
    "cs/A.cs": "namespace N; partial class Root {} class Leaf : Root {}",
    "cs/more/B.cs": "namespace N; partial class Root { public void Run() {} }",
    "lib/index.ts": "export { helper } from './deep/helper';",
    "lib/deep/helper.ts": "export function helper() {}",
}
MEANT = {
    "User.email": ["shop/people.py::Person.email"],
    "User.greet": ["shop/people.py::Member.greet"],
    "shop.people.User::greet": ["shop/people.py::Member.greet"],
    "shop/people.py::User.email": ["shop/people.py::Person.email"],
    "Both.email": ["shop/people.py::Person.email", "shop/people.py::Tagged.email"],
    "Member.email": ["other/people.py::Member.email", "shop/people.py::Person.email"],
    "Outer.Close": ["go/close.go::Base.Close"],
    "Leaf.Run": ["cs/more/B.cs::N.Root.Run"],
    "lib/index.ts::helper": ["lib/deep/helper.ts::helper"],
    "lib.helper": ["lib/deep/helper.ts::helper"],
    "shop/__init__.py::User": ["shop/people.py::User"],
}


def test_a_name_reaches_what_a_type_inherits_and_what_a_module_passes_on(indexed, capsys):
    index = indexed(INHERITED, only=["graph"])
    for name, expected in MEANT.items():
        found = index.definition(name).select("path", "qualified_name").rows()
        assert ["::".join(row) for row in found] == expected, name
    assert index.refs("User.email")["line"].to_list() == [11]
    assert "User.email is inherited, so this is about all of shop/" in capsys.readouterr().err
    assert index.callers("User.greet")["caller"].to_list() == ["welcome"]
    assert not index.impact("shop/people.py::User.greet").is_empty()
    capsys.readouterr()
    for own in ("Person.email", "shop/people.py::greet", "go/close.go::Close"):
        index.refs(own)
    assert "inherited" not in capsys.readouterr().err
    with pytest.raises(SourcetteError, match="did you mean"):
        index.refs("Tagged.greet")
