"""Permissions, secrets, links, an index from elsewhere, and markup in people's text."""

import os
import re
import shutil
import sqlite3

import pytest

from datasette_sourcette.pages import NAMES
from sourcette import Index
from trees import write_tree

ASKED = {"q": "format_price", "path": "shop/money.py"}
ADDRESSES = [f"/shop/-/{name}{suffix}" for name in NAMES for suffix in ("", ".json")]
ANSWERING = [address for address in ADDRESSES if not re.search("symbol|commit|cycles", address)]
ONLY_ROOT = {"allow": {"id": "root"}}


def closed(*tables):
    return {"databases": {"shop": {"tables": {table: dict(ONLY_ROOT) for table in tables}}}}


@pytest.mark.parametrize(
    "config",
    [ONLY_ROOT, {"databases": {"shop": ONLY_ROOT}}, closed("files"), closed("projects")],
    ids=["instance", "database", "files", "projects"],
)
def test_every_route_is_closed_to_those_who_may_not_view(shop, serve, config):
    site = serve(shop, config=config)
    for address in ADDRESSES:
        assert site.get(address, **ASKED).status_code == 403
    for address in ANSWERING:
        assert site.get(address, actor="root", **ASKED).status_code == 200
    for address in "/-/code-search", "/-/code-search.json":
        assert "invoice.py" not in site.get(address, q="format_price").text
        assert "invoice.py" in site.get(address, actor="root", q="format_price").text
    assert "/shop/-/overview" not in site.get("/").text


def test_closing_the_source_table_closes_all_source(shop, serve):
    site = serve(shop, config=closed("_sources"))
    for page in "search", "find", "raw":
        assert site.get(f"/shop/-/{page}.json", **ASKED).status_code == 403
    assert "invoice.py" not in site.get("/-/code-search.json", **ASKED).text
    page = site.json("/shop/-/file.json", **ASKED)
    assert page["source"] is None and "permission" in page["missing"] and page["definitions"]
    assert site.json("/shop/-/file.json", actor="root", **ASKED)["source"]


@pytest.mark.parametrize(
    ("table", "page", "key"),
    [
        ("nodes", "file", "definitions"),
        ("imports", "file", "importers"),
        ("history", "file", "history"),
        ("summaries", "file", "summary"),
        ("history", "overview", "hotspots"),
        ("packages", "overview", "packages"),
        ("imports", "overview", "cycles"),
        ("nodes", "overview", "routes"),
        ("communities", "overview", "communities"),
        ("sync_runs", "status", "runs"),
        ("skipped", "status", "skipped"),
    ],
)
def test_a_closed_table_is_left_out_of_a_page(shop, serve, table, page, key):
    site = serve(shop, config=closed(table))
    assert site.json(f"/shop/-/{page}.json", **ASKED)[key] is None
    assert site.json(f"/shop/-/{page}.json", actor="root", **ASKED)[key]
    site.html(f"/shop/-/{page}", **ASKED)


@pytest.mark.parametrize(
    ("table", "others"),
    [
        ("history", ["commits", "commit_files", "authors", "owners", "commits_fts", "_commits"]),
        ("imports", ["uses", "_uses", "_imports", "_import_groups", "_edges"]),
        ("edges", ["refs", "_refs", "_edges", "_import_groups", "_imports"]),
        ("routes", ["_route_facts"]),
        ("refs", ["_refs"]),
        ("commit_files", ["_changes"]),
        ("summaries", ["_shelved_summaries"]),
        ("nodes", ["refs", "routes"]),
        ("packages", ["declarations"]),
    ],
)
def test_closing_a_table_closes_those_that_repeat_it(shop, serve, table, others):
    site = serve(shop, config=closed(table))
    listed = site.html("/shop")
    for other in others:
        assert site.get(f"/shop/{other}.json").status_code == 403, other
        assert site.get(f"/shop/{other}.json", actor="root").status_code == 200, other
        assert f'href="/shop/{other}"' not in listed
    assert site.get("/shop/communities.json").status_code == 200


def test_the_notices_about_routes_tell_nothing_from_a_closed_table(tmp_path, serve):
    files = {"requirements.txt": "tornado\n", "a.py": "import tornado\n"}
    files |= {f"{name}.hs": "main = 1\n" for name in "abc"}
    index = Index(tmp_path / "shop.db", auto_sync=False)
    index.sync(write_tree(tmp_path / "shop", files), only=["graph"])
    for table, hidden, shown in (
        ("packages", "tornado", "haskell"),
        ("coverage", "haskell", "tornado"),
    ):
        site = serve(index, config=closed(table))
        told = str(site.json("/shop/-/routes.json")["notices"]).lower()
        assert shown in told and hidden not in told
        assert hidden in site.html("/shop/-/routes", actor="root").lower()


def test_closing_history_closes_blame(shop, serve):
    site, asked = serve(shop, config=closed("history")), {"path": "shop/money.py", "view": "blame"}
    assert "Revise 3" not in site.html("/shop/-/file", **asked)
    assert "Revise 3" in site.html("/shop/-/file", actor="root", **asked)


def test_a_closed_table_cannot_be_reached_by_a_filter_a_cursor_or_a_query(shop, serve):
    site = serve(shop, config=closed("imports", "nodes") | {"allow_sql": {"id": "root"}})
    asked = {"q": "import", "dependents_of": "shop/money.py", "size": 1}
    cursor = site.json("/shop/-/search.json", actor="root", **asked)["next"]
    for arguments in asked, {"cursor": cursor}, {"q": "price", "mode": "symbols"}:
        assert site.get("/shop/-/search.json", **arguments).status_code == 403
    assert site.get("/shop/-/graph").status_code == 403
    assert site.get("/shop/most_imported.json").status_code == 403
    assert site.json("/shop/most_imported.json", actor="root")["rows"]


def test_secrets_are_listed_and_never_shown(site, shop):
    assert len(shop.grep("hunter2", hidden=True)) == 1
    assert ".env" in [entry["name"] for entry in site.json("/shop/-/tree.json")["entries"]]
    assert "secrets" in site.json("/shop/-/file.json", path=".env")["missing"]
    for address in [*ADDRESSES, "/-/code-search"]:
        assert "hunter2" not in site.get(address, q="TOKEN=", hidden=1, path=".env").text
    assert site.json("/shop/-/search.json", q="hunter", hidden=1, counts=1)["counts"]["files"] == 0


@pytest.mark.parametrize("replaced", ["docs", "docs/a.txt"])
def test_source_is_never_read_through_a_link(indexed, serve, tmp_path, replaced):
    site = serve(indexed({"docs/a.txt": "word inside\n"}, only=["files", "text"]))
    outside = shutil.copytree(tmp_path / "project", tmp_path / "outside")
    (outside / "docs/a.txt").write_text("word outside\n")
    os.rename(tmp_path / "project" / replaced, tmp_path / "gone")
    os.symlink(outside / replaced, tmp_path / "project" / replaced)
    assert "link" in site.json("/index/-/file.json", path="docs/a.txt")["missing"]
    assert site.json("/index/-/search.json", q="word")["matches"] == []


def test_an_index_from_elsewhere_browses_and_says_how_to_attach_source(shop, serve, tmp_path):
    site = serve(shutil.copy(shop.location, tmp_path / "shop.db"))
    page = site.json("/shop/-/file.json", **ASKED)
    assert page["source"] is None and page["definitions"] and page["importers"]
    assert site.json("/shop/-/search.json", **ASKED)["matches"] == []
    for name in "file", "search", "status":
        assert "sourcette index DIR --name shop" in site.html(f"/shop/-/{name}", **ASKED)
    for address in ADDRESSES:
        assert "Revision 3" not in site.get(address, **ASKED).text


def test_stored_source_needs_no_checkout(indexed, serve, tmp_path):
    index = indexed({"a.py": "kept = 1\n"}, store_source=True)
    shutil.rmtree(tmp_path / "project")
    site = serve(shutil.copy(index.location, tmp_path / "moved.db"))
    assert site.json("/moved/-/file.json", path="a.py")["source"] == "kept = 1"
    assert site.json("/moved/-/search.json", q="kept")["matches"][0]["text"] == "kept = 1"


@pytest.mark.skipif(os.name != "posix", reason="these names are not allowed on Windows")
def test_markup_stays_text(indexed, serve, tmp_path):
    mark = "\"'><img src=x>{{7*7}}"
    path = f"{mark}/{mark}&a=#?%41+.js"
    source = f"// {mark}</script>\nimport './b.js';\nimport 'p<img src=x>';\n"
    source += f"function f(a = `{mark}`) {{}}\n"
    index = indexed({path: source, f"{mark}/b.js": "export function g() {}\n"}, name=mark)
    Index(index.location).explain()
    with sqlite3.connect(index.location) as db:
        db.execute("UPDATE communities SET color = :m, terms = :m", {"m": f"red;x:url(//x){mark}"})
        db.execute(
            "UPDATE nodes SET name = ?1, qualified_name = ?1, kind = ?1 WHERE name = 'f'", [mark]
        )
    site = serve(index)
    community = index.file(path)["community"]
    visits = [(name, {}) for name in ("overview", "graph", "status", "community")] + [
        ("overview", {"by": "community", "directory": mark}),
        ("tree", {"path": mark}),
        ("file", {"path": path}),
        ("file", {"path": mark + "missing"}),
        ("search", {"q": mark, "fixed": 1, "counts": 1, "directory": mark}),
        ("search", {"q": mark + "("}),
        ("search", {"q": "g", "mode": "symbols"}),
        ("find", {"q": mark}),
        ("graph", {"path": path, "external": 1, "q": mark}),
        ("graph", {"community": community}),
        ("community", {"name": community}),
    ]
    texts = [site.get(f"/index/-/{page}", **arguments).text for page, arguments in visits]
    texts += [site.html(f"/index/{table}") for table in ("files", "nodes", "imports", "summaries")]
    texts.append(site.html("/-/code-search", q="img"))
    for text in texts:
        assert "&lt;img" in text and "<img" not in text
        assert not re.search(r'style="[^"]*url\(', text)
    [link] = re.findall(r'class="sc-entry sc-file" href="([^"]*%23[^"]*)"', texts[5])
    assert "function" in site.html(link.replace("&amp;", "&"))


DOCUMENTED = {"a.py": 'def total(rate="in the signature"):\n    """In the docstring."""\n'}


@pytest.mark.parametrize("immutable", [False, True])
def test_datasettes_own_pages_give_no_source_away(indexed, serve, immutable):
    index = indexed(DOCUMENTED, store_source=True)
    index.explain()
    node = index.sql("SELECT id FROM nodes WHERE name = 'total'").item()
    config = {"databases": {"index": {"tables": {"_sources": dict(ONLY_ROOT)}}}}
    site = (
        serve(config=config, immutables=[index.location])
        if immutable
        else serve(index, config=config)
    )
    addresses = ["nodes", "NODES.json", "nodes.csv", f"nodes/{node}", "summaries", "_facts.json"]
    addresses += ["definitions_in.json?path=a.py", "files.json?_where=1"]
    addresses = [f"/index/{address}" for address in addresses] + ["/index.json?sql=select+1"]
    for address in addresses + ["/index.db"] * immutable:
        assert site.get(address).status_code in (403, 404), address
        assert site.get(address, actor="root").status_code == 200 or "NODES" in address
    for address in (
        "-/file?path=a.py",
        "-/file.json?path=a.py",
        "-/search?q=total&mode=symbols",
        "edges",
    ):
        assert not re.search("in the signature|In the docstring", site.html(f"/index/{address}"))
    assert "in the signature" in site.html("/index/-/file.json?path=a.py", actor="root")
