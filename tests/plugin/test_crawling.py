"""Following the links of every kind of page, Datasette's own included."""

import html
import re
from urllib.parse import parse_qsl, urlsplit

import pytest

DOCUMENTED = {
    "allow_sql": {"id": "*"},
    "databases": {"shop": {"tables": {"_sources": {"allow": {"id": "*"}}}}},
}
_CHOICES = ("mode", "view", "color", "by", "finding")


def kind_of(address):
    """Addresses of one kind differ only in their values. Of a table's links, a few kinds do."""
    parts = urlsplit(address)
    arguments = dict(parse_qsl(parts.query))
    if "/-/" in parts.path:
        choices = [arguments.get(name) for name in _CHOICES]
        return parts.path, *choices, *(name in arguments for name in ("uses", "cycle", "path"))
    path = re.sub(r"(/shop/\w+)/.*", r"\1/row", parts.path)
    if arguments or "." in path:
        return re.sub(r"/shop/\w+", "/shop/table", path), "_next" in arguments, "_sort" in arguments
    return path


def crawl(site, start):
    waiting = [start, f"{start}shop/-/file?path=shop/money.py"]
    seen = set(map(kind_of, waiting))
    while waiting:
        address = waiting.pop()
        response = site.get(address)
        yield address, response
        if "html" in response.headers["content-type"]:
            for link in re.findall(r'(?:href|src)="(?:http://localhost)?(/[^"#]*)', response.text):
                link = html.unescape(link)
                # Datasette cannot address the rows of SQLite's own full-text tables.
                if kind_of(link) not in seen and "/commits_fts_" not in link:
                    seen.add(kind_of(link))
                    waiting.append(link)


@pytest.mark.parametrize("base_url", ["/", "/code/"])
def test_no_link_leads_to_an_error(shop, serve, base_url):
    site = serve(shop, settings={"base_url": base_url, "default_page_size": 5})
    found = {address: response.status_code for address, response in crawl(site, base_url)}
    assert {address: status for address, status in found.items() if status != 200} == {}
    assert all(address.startswith(base_url) for address in found)
    for page in "symbol", "commit", "cycles", "raw", "people", "health":
        assert any(f"/-/{page}" in address for address in found), page


def test_an_anonymous_visitor_meets_no_source_text(shop, serve):
    lines = shop.source("shop/money.py").splitlines() + shop.source("README.md").splitlines()
    docs = shop.sql("SELECT doc FROM nodes WHERE length(doc) > 20")["doc"].to_list()
    telling = [text.strip() for text in lines + docs if len(text.strip()) > 20] + ["Revision 3"]
    site = serve(config=DOCUMENTED, immutables=[shop.location])
    visited = dict(crawl(site, "/"))
    assert len(visited) > 50 and site.get("/shop.db").status_code == 403
    for address, response in visited.items():
        text = html.unescape(re.sub(r"</?(i|a|mark)\b[^>]*>", "", response.text))
        assert response.status_code in (200, 403), address
        assert [line for line in telling if line in text] == [], address
