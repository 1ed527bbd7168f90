"""Following names, rendered files, history, and a search that keeps up with the disk."""

import html
import json
import re

import pytest

from datasette_sourcette.filters import notice_html
from datasette_sourcette.reading.excerpts import Excerpts
from datasette_sourcette.searching import stored
from trees import write_tree


def test_a_use_leads_to_its_definition_and_that_to_its_uses(site, shop):
    use = shop.refs("format_price").filter(path="shop/billing/invoice.py").row(-1, named=True)
    page = site.json("/shop/-/symbol.json", path=use["path"], line=use["line"], name="format_price")
    assert page["definition"]["path"] == "shop/money.py"
    assert len(page["refs"]) == len(shop.refs("format_price")) and page["callers"]
    source = html.unescape(site.html("/shop/-/file", path=use["path"]))
    assert f'path=shop/money.py#L{page["definition"]["line"]}">' in source


def test_rendered_files_run_and_load_nothing(indexed, serve):
    hostile = "<script>alert(1)</script><img src='https://far.example/a.png' onerror='alert(1)'>"
    output = {"output_type": "display_data", "data": {"text/html": f"<b>shown</b>{hostile}"}}
    cells = [{"cell_type": "code", "source": ["x = 1"], "outputs": [output]}]
    readme = f"# Title\n\n{hostile}\n\n![logo](a.svg) [code](../a.html) [x](javascript:alert(1))\n"
    files = {"d/README.md": readme, "d/a.svg": "<svg/>", "a.html": hostile, "a.png": b"\0\xff"}
    site = serve(indexed(files | {"n.ipynb": json.dumps({"cells": cells})}, only=["files"]))
    pages = {
        path: site.html("/index/-/file", path=path) for path in ("d", "d/README.md", "n.ipynb")
    }
    for text in pages.values():
        [article] = re.findall(r"<article.*</article>", text, re.DOTALL)
        assert not re.search(r'<script|onerror|far\.example|href="javascript', article)
    assert '<h1 id="doc-title">' in pages["d"] and "<b>shown</b>" in pages["n.ipynb"]
    assert 'src="/index/-/raw?project=project&amp;path=d/a.svg"' in pages["d"]
    assert site.get("/index/-/raw", path="a.png").content == b"\0\xff"
    headers = site.get("/index/-/raw", path="a.html").headers
    assert (
        headers["content-type"] == "text/plain" and "attachment" in headers["content-disposition"]
    )


def test_a_file_has_its_log_and_blame_and_a_commit_its_diff_without_secrets(site):
    log = site.json("/shop/-/history.json", path="shop/money.py")["commits"]
    blame = site.json("/shop/-/file.json", path="shop/money.py", view="blame")["blame"]
    assert {run["sha"] for run in blame} == {commit["sha"] for commit in log}
    start = next(commit for commit in log if commit["subject"] == "Start")
    text = re.sub(r"<[^>]+>", "", site.html("/shop/-/commit", sha=start["sha"]))
    assert "def format_price" in text and ".env" in text and "hunter2" not in text


def test_a_cycle_has_the_lines_that_the_library_would_remove(site, shop):
    expected = shop.cycles(type_only=False).row(0, named=True)
    page = site.json("/shop/-/cycles.json", cycle=1)
    assert (page["paths"], page["breaks"]) == (expected["paths"], expected["breaks"])


def test_one_box_takes_text_names_and_filters(site):
    def found(text):
        return site.json("/shop/-/search.json", q=text, mode="auto")

    assert found("format_price(")["literal"] and found("format_price(")["definitions"]
    assert found("money.py")["files"][0]["path"] == "shop/money.py"
    assert found("how are payments retried")["answers"]
    assert all(match["path"].endswith(".go") for match in found("import lang:go")["matches"])
    assert "No file passes" in site.html("/shop/-/search", q="import path:nowhere")
    assert len(site.json("/shop/-/search.json", q="revise", mode="commits")["matches"]) == 4


def test_search_sees_the_disk_or_says_that_it_is_behind(indexed, serve, tmp_path):
    site = serve(indexed({"a.py": "def kept(): ...\ndef kept_not(): ...\n"}))
    write_tree(tmp_path / "project", {"a.py": "\n\ndef kept(): ...\n", "b.py": "fresh\n"})
    assert site.json("/index/-/search.json", q="fresh")["matches"][0]["path"] == "b.py"
    page = site.json("/index/-/search.json", q="kept", mode="symbols")
    assert [(row["name"], row["line"]) for row in page["matches"]] == [("kept", 3)]
    assert "behind the disk" in page["notices"][0]


def test_the_page_of_a_large_index_looks_at_the_disk_later(indexed, serve, tmp_path, monkeypatch):
    monkeypatch.setattr(stored, "MOST_FILES_TO_CHECK", 0)
    site = serve(indexed({"a.py": ""}, only=["files"]))
    write_tree(tmp_path / "project", {"b.py": ""})
    text = site.html("/index/-/search", q="a.py", mode="files")
    [later] = re.findall(r'id="sc-notices"[^>]* data-later="([^"]+)"', text)
    assert "1 changed file" not in text and "1 changed file" in site.html(html.unescape(later))
    assert "1 changed file" in site.html("/index/-/search.json", q="a.py", mode="files")


def test_facets_stay_whole_on_later_pages_and_a_bad_pattern_is_explained(site):
    asked = {"kind": "file", "_size": 5, "_extra": "facet_results"}
    first = site.json("/shop/files.json", **asked)
    later = site.json("/shop/files.json", **asked, _next=first["next"])
    assert later["rows"] != first["rows"] and "python" in json.dumps(first["facet_results"])
    assert later["facet_results"] == first["facet_results"]
    assert "use GLOB" in site.get("/shop/paths_matching", pattern="*.py").text
    assert site.json("/shop/callers_of.json", name="format_price", path="", _shape="array")


def test_health_lists_violations_or_says_why_it_cannot(site, indexed, serve):
    rules = '[[rule]]\nname = "apart"\nforbid = { from = "a.py", to = "b.py" }\n'
    ruled = serve(indexed({"sourcette.toml": rules, "a.py": "import b\n", "b.py": ""}))
    [row] = ruled.json("/index/-/health.json")["findings"]["violations"]["rows"]
    assert (row["rule"], row["path"], row["line"]) == ("apart", "a.py", 1)
    assert "apart" in ruled.html("/index/-/health", finding="violations")
    unruled = site.json("/shop/-/health.json")["findings"]["violations"]
    assert unruled["count"] is None and "rule" in unruled["notices"][0]


def test_health_has_one_row_for_a_group_of_copies(indexed, serve):
    text = "".join(f"def step_{n}(value):\n    return value * {n} + {n * n}\n" for n in range(40))
    site = serve(indexed({f"{name}.py": text for name in "abc"}))
    found = site.json("/index/-/health.json")["findings"]["duplicates"]
    assert (found["count"], found["rows"][0]["paths"]) == (1, ["a.py", "b.py", "c.py"])


def test_an_import_of_a_whole_package_leads_to_its_folder(indexed, serve):
    files = {"go.mod": "module m\n", "lib/a.go": "package lib\n", "lib/b.go": "package lib\n"}
    site = serve(indexed(files | {"main.go": 'package main\n\nimport _ "m/lib"\n'}))
    assert 'path=lib">→ lib/</a>' in site.html("/index/-/file", path="main.go")


def test_a_route_shows_with_its_file_its_handler_and_a_search_for_it(site):
    [route] = site.json("/shop/-/routes.json", q="quote")["routes"]
    path, line = route["handler_path"], route["handler_line"]
    assert (route["method"], route["route"], route["handler_name"]) == ("GET", "/quote", "quote")
    assert site.json("/shop/-/file.json", path=path)["routes"] == [route]
    assert site.json("/shop/-/symbol.json", path=path, line=line, name="quote")["routes"] == [route]
    assert site.json("/shop/-/symbol.json", path=path, name="New")["routes"] == []
    for text, expected in ("/quo", [route]), ("GET /quote", [route]), ("PUT /quote", []):
        assert site.json("/shop/-/search.json", q=text, mode="auto")["routes"] == expected


def test_a_folder_has_the_time_of_its_last_commit(site):
    entries = {row["name"]: row for row in site.json("/shop/-/tree.json")["entries"]}
    [newest, *_] = site.json("/shop/-/history.json", path="shop")["commits"]
    assert entries["shop"]["last_change"] == newest["time"]


@pytest.mark.parametrize(
    ("path", "text", "seconds", "expected"),
    [
        ("a.py", "if a<b", 1, '<i class="k">if</i> <mark>a</mark>&lt;b'),
        ("a.py", "if a<b", 0, "if <mark>a</mark>&lt;b"),
        ("a.md", "## a", 1, "## <mark>a</mark>"),
        ("a.c", " * if", 1, '<i class="c"> * if</i>'),
    ],
)
def test_a_line_out_of_a_file_is_coloured_while_there_is_time(path, text, seconds, expected):
    assert Excerpts(seconds).with_name(path, text, "a") == expected


def test_a_notice_shows_its_commands_as_code_and_the_rest_as_text():
    assert notice_html("<b> run `a <c>`") == "&lt;b&gt; run <code>a &lt;c&gt;</code>"
