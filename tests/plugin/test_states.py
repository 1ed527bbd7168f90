"""Indexes that are empty, half built, imported, stale or being written, and ways of serving."""

import gzip
import html
import os
import re
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.request import urlopen

import pytest

from datasette_sourcette.pages import NAMES
from sourcette import Index
from sourcette.core.reporter import Reporter
from trees import write_tree

FILES = {"a.py": "import b\n\ndef first():\n    b.second()\n", "b.py": "def second(): ...\n"}
VISITS = [
    "overview", "overview?by=churn", "overview?by=community", "search", "search?q=def&counts=1",
    "search?q=sec&mode=symbols", "find?q=second", "tree", "graph", "graph?external=1",
    "community", "status", "routes", "cycles", "health", "history", "people",
]  # fmt: skip


def walk(site, database, path=None):
    for visit in VISITS + [f"{page}?path={path}" for page in ("file", "graph") if path]:
        name, _, query = visit.partition("?")
        site.json(f"/{database}/-/{name}.json?{query}")
        yield site.html(f"/{database}/-/{visit}")
    site.html(f"/{database}/files")


def test_an_index_with_no_project_says_how_to_add_one(indexed, serve):
    index = indexed(FILES, only=["files"])
    index.forget("project")
    assert all("no project yet" in text for text in walk(serve(index), "index"))


@pytest.mark.parametrize(
    "stages", [["files"], ["files", "graph"], ["files", "text", "graph", "analysis"]], ids="+".join
)
def test_pages_work_before_every_stage_is_built(indexed, serve, stages):
    site = serve(indexed(FILES, only=stages))
    overview, *_ = list(walk(site, "index", "a.py"))
    assert ("analysis stage is not built yet" in overview) == ("analysis" not in stages)
    assert len(site.json("/index/-/search.json", q="second")["matches"]) == 2


def test_an_empty_folder_browses(indexed, serve):
    assert "0 files" in next(iter(list(walk(serve(indexed({})), "index"))))


@pytest.mark.parametrize("format", ["graph-json", "file-index-json"])
def test_an_imported_project_browses(shop, serve, tmp_path, format):
    shop.export(format, tmp_path / "export.json")
    index = Index(tmp_path / "index.db")
    index.import_file(tmp_path / "export.json", name="copy")
    texts = list(walk(serve(index), "index", "shop/money.py"))
    assert f"imported from {format}" in texts[0]
    assert "to attach its source" in texts[-2]


def test_a_cap_is_told_on_every_page(indexed, serve):
    site = serve(indexed(FILES | {"c/d/e/f.py": ""}, max_depth=1))
    assert all("--max-depth" in text for text in walk(site, "index", "a.py"))


def test_changed_files_are_marked_and_pages_never_write(indexed, serve, tmp_path):
    index = indexed(FILES)
    before = Path(index.location).read_bytes()
    write_tree(tmp_path / "project", {"b.py": "def second(edited): ...\n"})
    site = serve(index)
    entries = site.json("/index/-/tree.json")["entries"]
    assert [entry["changed"] for entry in entries] == [False, True]
    assert "changed since it was indexed" in site.html("/index/-/file", path="b.py")
    assert site.html("/index/-/search", q="second", mode="regex").count(">changed</span>") == 1
    list(walk(site, "index", "b.py"))
    assert Path(index.location).read_bytes() == before


@pytest.mark.skipif(sys.platform != "linux", reason="names must be UTF-8 elsewhere")
def test_a_name_that_is_not_utf8_can_be_opened(indexed, serve):
    site = serve(indexed({os.fsdecode(b"caf\xe9.txt"): "inside\n"}, only=["files", "text"]))
    [link] = re.findall(r'href="([^"]+)#L1"', site.html("/index/-/search", q="inside"))
    assert "<code>inside</code>" in site.html(html.unescape(link))


def test_pages_answer_and_show_progress_while_a_sync_runs(indexed, serve, tmp_path):
    index = indexed(FILES)
    site = serve(index)
    write_tree(tmp_path / "project", {"c.py": "import a\n"})
    reached, go_on = threading.Event(), threading.Event()

    class Pausing(Reporter):
        def progress(self, task, done, total):
            if index.status().progress:
                reached.set()
                go_on.wait()

    index.reporter = Pausing()
    with ThreadPoolExecutor(1) as pool:
        syncing = pool.submit(index.sync)
        try:
            assert reached.wait(60)
            assert all("Indexing project" in text for text in walk(site, "index", "a.py"))
        finally:
            go_on.set()
        syncing.result()
    overview = site.html("/index/-/overview")
    assert "Indexing" not in overview and "3 files" in overview


def test_immutable_under_a_base_url_for_twenty_clients(shop, server):
    with server("-i", shop.location, "--setting", "base_url", "/code/") as address:

        def read(page):
            return urlopen(f"{address}/code/shop/{page}").read().decode()

        pages = [
            f"-/{name}?q=price&path=shop/money.py"
            for name in set(NAMES) - {"raw", "symbol", "commit"}
        ] + ["files?kind=file"]
        with ThreadPoolExecutor(20) as clients:
            texts = list(clients.map(read, pages * 5))
    for text in texts:
        links = re.findall(rf'(?:href|src|action|data-later)="(?:{address})?(/[^"]*)"', text)
        if "facet-info" in text:  # Of a table's links, only those that the plugin made.
            links = [link for link in links if re.search("/-/|&amp;language=", link)]
        wrong = [link for link in links if not re.match("/code/(?!code/)", link)]
        assert len(links) > 10 and wrong == []


@pytest.mark.parametrize("immutable", [False, True])
def test_an_index_that_is_deleted_and_rebuilt_is_followed(indexed, serve, tmp_path, immutable):
    index = indexed({"old.py": ""}, only=["files"])
    site = serve(immutables=[index.location]) if immutable else serve(index)
    assert all("old.py" in site.html("/index/files") for _ in range(4))
    for file in tmp_path.glob("index.db*"):
        file.unlink()
    gone = site.get("/index/files")
    assert gone.status_code == 503 and "sourcette index" in gone.text
    indexed({"new.py": ""}, name="other", only=["files"])
    for address in ["/index/files", "/index/-/tree"] * 4:
        assert "new.py" in site.html(address) and "old.py" not in site.html(address)


def test_format_1_is_served_whole_until_it_is_upgraded(serve, tmp_path):
    location = tmp_path / "index.db"
    location.write_bytes(
        gzip.decompress((Path(__file__).parents[1] / "formats/v1.db.gz").read_bytes())
    )
    site = serve(location)
    project = site.json("/index/-/status.json")["projects"][0]["name"]
    texts = [*walk(site, "index", "shop/money.py"), site.html("/index/files")]
    assert [text for text in texts if "older sourcette" not in text] == []
    assert site.json("/index/-/graph.json", project=project, path="shop/money.py")["edges"]
    count_uses = {"sql": "select count(*) as n from uses where project = 'new'", "_shape": "array"}
    assert site.json("/index.json", **count_uses) == [{"n": 0}]
    Index(location).sync(write_tree(tmp_path / "new", FILES), skip=["embeddings"])
    assert site.json("/index.json", **count_uses) == [{"n": 1}]
    assert "older sourcette" not in site.html("/index/uses")
