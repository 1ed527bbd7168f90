"""Datasette's own pages of an index, with no configuration."""

import html
import re
import sqlite3
import subprocess
import sys
from urllib.request import urlopen

import pytest

from datasette_sourcette.tables.descriptions import DESCRIPTIONS
from datasette_sourcette.tables.queries import canned


def facets(site, address, **arguments):
    found = site.json(address, _extra="facet_results", **arguments)["facet_results"]
    found = found["results"] if site.version_1 else found
    return {name: facet["results"] for name, facet in found.items()}


def test_files_are_faceted_and_a_facet_narrows_the_others(site, shop):
    found = facets(site, "/shop/files.json")
    expected = "project language extension mime_type top_directory community kind"
    assert set(found) == set(expected.split())
    python = found["language"][0]
    assert (python["value"], python["count"]) == ("python", len(shop.files(language="python")))
    assert "language=python" in python["toggle_url"]
    narrowed = facets(site, "/shop/files.json", language="python", _facet="language")
    assert set(narrowed) == set(found)
    assert [(row["value"], row["count"]) for row in narrowed["extension"]] == [
        (".py", python["count"])
    ]
    assert narrowed["language"][0]["selected"]
    assert "language=python" not in narrowed["language"][0]["toggle_url"]


@pytest.mark.parametrize(
    ("table", "arguments", "condition"),
    [
        (
            "files",
            {"kind": "file", "top_directory": "web"},
            "kind = 'file' AND top_directory = 'web'",
        ),
        ("files", {"kind": "file", "size__gt": 900}, "kind = 'file' AND size > 900"),
        ("files", {"_where": "path regexp 'go$' or kind = 'x'"}, "path GLOB '*go'"),
        ("imports", {"external": 1}, "external"),
    ],
)
def test_facets_count_the_rows_that_a_filter_leaves(site, shop, table, arguments, condition):
    [row] = facets(site, f"/shop/{table}.json", **arguments)["project"]
    assert row["count"] == shop.sql(f"SELECT count(*) FROM {table} WHERE {condition}").item()


def test_facets_follow_a_sync(indexed, serve):
    site = serve(indexed({"a.py": ""}, only=["files"]))
    assert len(facets(site, "/index/files.json")["language"]) == 1
    indexed({"b.go": ""}, only=["files"])
    assert len(facets(site, "/index/files.json")["language"]) == 2


def test_facets_of_a_large_table_do_not_time_out(indexed, serve):
    index = indexed({"a.py": ""}, only=["files"])
    with sqlite3.connect(index.location) as db:
        db.executemany("INSERT INTO _edges VALUES (?, 1, 'calls', 1)", zip(range(9, 50_009)))
    site = serve(index, settings={"facet_time_limit_ms": 1})
    assert facets(site, "/index/edges.json", _facet="kind")["kind"][0]["count"] == 50_000
    assert "timed out" not in site.html("/index/edges")


def test_private_tables_are_hidden_and_public_ones_described(site, shop):
    tables = shop.sql("SELECT name FROM sqlite_master WHERE type IN ('table', 'view')")["name"]
    public = {name for name in tables if not name.startswith(("_", "sqlite_", "commits_fts"))}
    assert set(re.findall(r'<(?:h3|li)><a href="/shop/(\w+)">', site.html("/shop"))) == public
    for table in public:
        description, columns = DESCRIPTIONS[table]
        present = shop.sql(f"SELECT * FROM {table} LIMIT 0").columns
        text = html.unescape(site.html(f"/shop/{table}"))
        assert description in text
        assert all(columns[name] in text for name in present if name in columns)


def test_cells_link_to_pages_and_are_readable(site):
    text = html.unescape(site.html("/shop/files", path="shop/money.py"))
    assert 'href="/shop/-/file?project=shop&path=shop/money.py"' in text
    assert 'href="/shop/-/tree?project=shop&path=shop"' in text
    assert 'href="/shop/-/community?project=shop&name=' in text
    assert re.search(r">[\d.]+ k?B<", text) and re.search(r">\d{4}-\d\d-\d\d \d\d:\d\d<", text)
    assert "path=shop/money.py#L" in site.html("/shop/nodes", name="format_price")


@pytest.mark.parametrize("query", canned(), ids=lambda query: query.name)
def test_canned_queries_answer_from_the_tables_that_they_declare(site, shop, query):
    arguments = {"path": "shop/money.py", "path_or_package": "requests"}
    arguments |= {"name": "format_price", "pattern": r"\.go$", "project": ""}
    used = {name: value for name, value in arguments.items() if re.search(f":{name}\\b", query.sql)}
    found = site.json(f"/shop/{query.name}.json", _shape="array", **used)
    assert found or query.name == "between_projects"
    read, db = set(), sqlite3.connect(shop.location)
    db.create_function("regexp", 2, re.search)

    def note(action, table, column, database, view):
        # The view `imports` takes only the paths and ids of its own rows from `nodes`.
        is_incidental = table == "nodes" and (view == "imports" or not column)
        if action == sqlite3.SQLITE_READ and not is_incidental:
            read.add(table)
        return sqlite3.SQLITE_OK

    db.set_authorizer(note)
    db.execute(f"EXPLAIN {query.sql}", used)
    assert {table for table in read if not table.startswith(("_", "json_"))} <= {
        *query.tables,
        "projects",
    }


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_regexp_is_re2(site):
    def run(condition):
        return site.get("/shop.json", sql=f"select {condition} as found", _shape="array")

    assert run(r"'naïve' regexp '^na.v\pL$'").json() == [{"found": 1}]
    assert run(f"'{'a' * 60}!' regexp '^(a+)+$'").json() == [{"found": 0}]
    assert run("null regexp 'a'").json() == [{"found": None}]
    assert run(r"'aa' regexp '(a)\1'").status_code == 400


@pytest.mark.parametrize("address", ["/", "/shop", "/shop/files"])
def test_datasette_leads_to_the_pages(site, address):
    [bar] = re.findall(r'<nav class="sc-tabs".*?</nav>', site.html(address), re.DOTALL)
    assert 'href="/shop/-/overview"' in bar


def test_the_users_own_metadata_comes_first(shop, server, tmp_path):
    own = '{"databases": {"shop": {"tables": {"files": {"description": "Mine & <b>"}}}}}'
    (tmp_path / "metadata.json").write_text(own)
    with server(shop.location, "-m", tmp_path / "metadata.json") as address:
        text = urlopen(f"{address}/shop/files").read().decode()
    assert "Mine &amp; &lt;b&gt;" in text and DESCRIPTIONS["files"][0][:20] not in text


def test_an_unrelated_database_is_left_alone(shop, serve, tmp_path):
    with sqlite3.connect(tmp_path / "other.db") as db:
        db.executescript(
            "CREATE TABLE files (project, path, language, size);"
            "INSERT INTO files VALUES ('shop', 'a.py', 'python', 5000);"
            'CREATE TABLE "-" (id TEXT PRIMARY KEY); INSERT INTO "-" VALUES (\'status\')'
        )
    site = serve(shop, tmp_path / "other.db")
    assert facets(site, "/other/files.json") == {}
    text = site.html("/other/files")
    assert "/other/-/file" not in text and "static-plugins" not in text and "5000" in text
    assert "most_imported" not in site.html("/other")
    assert site.get("/other/-/overview").status_code == 404
    assert site.json("/other/-/status.json", _shape="array") == [{"id": "status"}]
    assert site.get("/other.json", sql="select 'a' regexp 'a'").status_code == 400


def test_starting_datasette_loads_nothing_heavy():
    heavy = "{'polars', 'igraph', 're2', 'sourcette.index', 'pygments.lexers.python'}"
    loaded = f"'datasette_sourcette' in sys.modules, {heavy} & set(sys.modules)"
    code = f"import sys, datasette.app; print({loaded})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "True set()\n"


def test_the_ends_of_an_edge_are_named_and_linked(site):
    page = site.html("/shop/edges", kind="imports")
    assert re.search(r'<a href="/shop/nodes/(\d+)">shop/money.py</a>&nbsp;<em>\1</em>', page)


def test_the_canned_callers_take_an_inherited_method(indexed, serve):
    code = "class A:\n  def f(self): ...\nclass B(A): ...\ndef g():\n  B().f()\n"
    site = serve(indexed({"a.py": code}, only=["graph"]))
    found = site.json("/index/callers_of.json", _shape="array", name="B.f", path="")
    assert [(row["caller"], row["callee"]) for row in found] == [("g", "A.f")]
