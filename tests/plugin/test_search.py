"""The search pages."""

import html
import os
import re
import shutil
import socket
import sqlite3
import time
from urllib.parse import urlsplit

import pytest

from datasette_sourcette.pages import search

TEXT = ["files", "text"]


def every_page(site, address, **arguments):
    pages = [site.json(address, **arguments)]
    while pages[-1]["next"]:
        pages.append(site.json(address, cursor=pages[-1]["next"], **arguments))
    return pages


def test_all_pages_together_are_all_the_matches(site, shop):
    pages = every_page(site, "/shop/-/search.json", q="import")
    assert len(pages) > 1
    assert [match for page in pages for match in page["matches"]] == shop.grep("import").to_dicts()


@pytest.mark.parametrize(
    "options",
    [
        {"ignore_case": True},
        {"word": True},
        {"fixed": True},
        {"directory": "shop/billing"},
        {"language": "go"},
        {"extension": "ts"},
        {"contains": "cart"},
        {"dependents_of": "shop/money.py"},
    ],
)
def test_toggles_and_filters_narrow_as_the_library_does(site, shop, options):
    found = site.json("/shop/-/search.json", q="cart.", size=1000, **options)["matches"]
    assert found == shop.grep("cart.", **options).to_dicts() != shop.grep("cart.").to_dicts()


def test_a_bad_pattern_is_a_400_that_keeps_the_form(site):
    response = site.get("/shop/-/search.json", q="price(")
    assert response.status_code == 400 and "unclosed" in response.json()["error"]
    assert 'value="price("' in site.get("/shop/-/search", q="price(", mode="regex").text


def test_each_facet_count_is_what_choosing_it_finds(site, shop):
    counts = site.json("/shop/-/search.json", q="import", counts=1)["counts"]
    assert counts["matches"] == len(shop.grep("import"))
    for name, facet in counts["facets"].items():
        for row in facet["values"][:2]:
            assert row["count"] == len(shop.grep("import", **{name: row["value"]}))
        assert facet["values"]
    deeper = site.json("/shop/-/search.json", q="import", counts=1, directory="shop")["counts"]
    assert "shop/billing" in [row["value"] for row in deeper["facets"]["directory"]["values"]]


def test_matches_are_marked_in_context_and_long_lines_are_cut_around_them(indexed, serve):
    files = {"a.txt": f"above\né needle\n{'x' * 2000} needle {'y' * 2000}\nbelow\nfar\n"}
    text = serve(indexed(files, only=TEXT)).html("/index/-/search", q="needle")
    lines = re.findall(r"<code>(.*?)</code>", text)
    assert lines[:2] + lines[3:] == ["above", "é <mark>needle</mark>", "below"]
    assert re.fullmatch("…x{99} <mark>needle</mark> y{293}…", lines[2])


def test_a_search_out_of_time_says_so_and_goes_on(indexed, serve, monkeypatch):
    monkeypatch.setattr(search, "SECONDS", 0)
    files = {f"{n:03}.txt": "hay\n" * 20_000 for n in range(400)} | {"z.txt": "needle\n"}
    site = serve(indexed(files, only=["files"]))
    pages = every_page(site, "/index/-/search.json", q="needle")
    assert pages[0]["timed_out"]
    assert [match["path"] for page in pages for match in page["matches"]] == ["z.txt"]
    assert "Go on searching" in site.html("/index/-/search", q="needle")


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.skipif(os.name != "posix", reason="the slow ripgrep is a shell script")
def test_a_dropped_request_ends_its_ripgrep(shop, server, tmp_path):
    slow, noted = tmp_path / "rg", tmp_path / "pid"
    slow.write_text(
        f'#!/bin/sh\ncase "$*" in *--json*) echo $$ > "{noted}"; exec sleep 300;; esac\n'
        f'exec "{shutil.which("rg")}" "$@"\n'
    )
    slow.chmod(0o755)

    def ended():
        try:
            os.kill(int(noted.read_text()), 0)
        except ProcessLookupError:
            return True
        return False

    environment = os.environ | {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    with server(shop.location, env=environment) as address:
        place = urlsplit(address)
        with socket.create_connection((place.hostname, place.port)) as client:
            client.sendall(b"GET /shop/-/search?q=price HTTP/1.1\r\nHost: localhost\r\n\r\n")
            wait_until(lambda: noted.exists() and noted.read_text())
            assert not ended()
        wait_until(ended)


def test_the_same_box_ranks_files_and_finds_symbols(site):
    ranked = site.json("/shop/-/find.json", q="retry with backoff")
    assert ranked["matches"][0]["path"] == "shop/billing/retry.py"
    same = site.json("/shop/-/search.json", q="retry with backoff", mode="find")
    assert same["matches"] == ranked["matches"]
    symbols = site.json("/shop/-/search.json", q="cart", mode="symbols", size=1)
    assert len(symbols["matches"]) == 1 and symbols["more"]
    text = site.html("/shop/-/search", q="price", mode="symbols")
    assert "format_<mark>price</mark>" in re.sub(r"</?i\b[^>]*>", "", text)


@pytest.mark.parametrize("mode", ["regex", "find", "symbols"])
def test_one_page_searches_every_index(shop, indexed, serve, tmp_path, mode):
    other = indexed({"a.py": "def format_price(): ...\n"})
    sqlite3.connect(tmp_path / "plain.db").execute("CREATE TABLE t (a)")
    site = serve(shop, other, tmp_path / "plain.db")
    found = site.json("/-/code-search.json", q="format_price", mode=mode)["databases"]
    assert {each["database"]: bool(each["matches"]) for each in found} == {
        "shop": True,
        "index": True,
    }
    text = html.unescape(site.html("/-/code-search", q="format_price", mode=mode))
    assert "/index/-/file?project=project&path=a.py" in text
    assert "/-/code-search" in site.html("/")


def test_a_broken_index_leaves_the_others_answering(shop, indexed, serve):
    other = indexed({"a.py": "price\n"}, only=TEXT)
    site = serve(shop, other)
    assert site.get("/-/code-search.json", q="(").status_code == 400
    sqlite3.connect(other.location).execute("PRAGMA user_version = 99")
    working, broken = site.json("/-/code-search.json", q="price")["databases"]
    assert working["matches"] and "upgrade sourcette" in broken["error"]
    assert "upgrade sourcette" in site.html("/-/code-search", q="price")
    assert "upgrade sourcette" in site.get("/index/-/overview").text
