"""What each page says of the sample project."""

import html
import re

import pytest

PAGES = [
    "overview", "overview?by=churn", "overview?by=community&directory=shop", "search",
    "search?q=price&counts=1", "search?q=Cart&mode=symbols", "find", "find?q=retry", "tree",
    "tree?project=shop&path=shop/billing&sort=size", "file?project=shop&path=shop/money.py",
    "graph", "graph?external=1", "graph?path=shop/money.py&q=tax", "community", "status", "routes",
    "cycles", "cycles?cycle=1", "health", "history", "people", "search?q=price&mode=commits",
    "symbol?path=shop/money.py&name=format_price", "file?path=shop/money.py&view=blame",
]  # fmt: skip


@pytest.mark.parametrize("page", PAGES)
def test_every_page_names_its_json(site, page):
    text = site.html(f"/shop/-/{page}")
    [address] = re.findall(r'<link rel="alternate"[^>]* href="([^"]+)"', text)
    assert address.startswith(f"/shop/-/{page.partition('?')[0]}.json")
    assert not [key for key in site.json(html.unescape(address)) if key.startswith("_")]


def test_links_lead_somewhere_and_nothing_comes_from_the_network(site):
    links = set()
    for page in PAGES:
        text = site.html(f"/shop/-/{page}")
        assert not re.findall(r'(?:src|<link [^>]*href)="(?:https?:)?//', text)
        links |= {html.unescape(link) for link in re.findall(r'(?:href|src)="(/[^"#]*)', text)}
    kinds = {re.sub(r"=[^&]*", "", link): link for link in sorted(links)}
    assert len(kinds) > 40
    assert [link for link in kinds.values() if site.get(link).status_code != 200] == []


def test_overview_sums_up_the_project(site, shop):
    page = site.json("/shop/-/overview.json")
    [project] = page["projects"]
    assert project["files"] == len(shop.files())
    assert project["languages"][0]["language"] == "python"
    assert "shop/billing/tax.py" in page["cycles"][0]["example"]
    assert page["hotspots"][0]["path"] in ("shop/money.py", "shop/billing/tax.py")
    assert {"requests", "preact"} <= {package["name"] for package in page["packages"]}
    assert page["reading_order"] and len(page["communities"]) > 1


@pytest.mark.parametrize("by", ["size", "churn", "community"])
def test_treemap_areas_are_in_proportion(site, shop, by):
    boxes = site.json("/shop/-/overview.json", by=by, directory="shop")["treemap"]
    total = sum(box["value"] for box in boxes)
    files = shop.files(directory="shop")
    assert total == (len(files) + 8 if by == "churn" else files["size"].sum())
    for box in boxes:
        assert box["width"] * box["height"] / 1e4 == pytest.approx(box["value"] / total, abs=1e-3)
        assert box["left"] + box["width"] < 100.01 and box["top"] + box["height"] < 100.01
    assert any(box["children"] for box in boxes)


def test_tree_has_totals_and_says_what_was_left_out(site, shop):
    page = site.json("/shop/-/tree.json")
    entries = {entry["name"]: entry for entry in page["entries"]}
    assert entries["web"]["size"] == shop.files(directory="web")["size"].sum()
    assert page["entries"][0]["kind"] == "directory"
    assert "node_modules" in [row["path"] for row in page["skipped"]]


def test_a_large_folder_is_paged(indexed, serve):
    site = serve(indexed({f"{n}.txt": "" for n in range(520)}, only=["files"]))
    first = site.json("/index/-/tree.json")
    second = site.json("/index/-/tree.json", offset=first["next_offset"])
    assert len({row["path"] for row in first["entries"] + second["entries"]}) == 520
    assert second["next_offset"] is None


def test_file_shows_source_definitions_and_relatives(site, shop):
    page = site.json("/shop/-/file.json", path="shop/money.py")
    assert page["source"] + "\n" == shop.source("shop/money.py")
    [definition] = [row for row in page["definitions"] if row["name"] == "format_price"]
    assert definition["katz"] > 0
    assert "shop/billing/invoice.py" in [caller["path"] for caller in definition["callers"]]
    assert {row["path"] for row in page["users"]} == set(shop.dependents("shop/money.py")["source"])
    assert page["history"]["commits"] == 5
    assert page["related"]["co_change"] == ["shop/billing/tax.py"]
    assert page["related"]["similarity"] and page["related"]["community"]
    assert page["summary"]["model"] == "extracted"
    text = site.html("/shop/-/file", path="shop/money.py")
    assert f'id="L{definition["line"]}"' in text and '<i class="k">def</i>' in text


def source_lines(text):
    found = re.findall(r'<div id="L(\d+)">.*?<code>(.*?)</code>', text, re.DOTALL)
    return {int(n): html.unescape(re.sub(r"<[^>]+>", "", line)) for n, line in found}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_lines_are_numbered_as_search_numbers_them(indexed, serve, encoding, ending):
    lines = ["", "", '"""a\x0cb', 'c\u2028d"""', "x = 1\ry = 2", "needle = 'é<'", ""]
    content = (ending.join(lines) + ending).encode(encoding)
    site = serve(indexed({"a.py": content}, only=["files"]))
    shown = source_lines(site.html("/index/-/file", path="a.py"))
    assert list(shown.values()) == [line.replace("\r", "␍") for line in lines]
    [match] = site.json("/index/-/search.json", q="needle")["matches"]
    assert shown[match["line"]] == "needle = 'é<'"


def test_a_very_long_file_is_paged_and_links_reach_its_later_lines(indexed, serve):
    site = serve(indexed({"a.txt": "hay\n" * 20_004 + "needle\n"}, only=["files"]))
    assert site.json("/index/-/file.json", path="a.txt")["next_line"] == 20_001
    [link] = re.findall(r'href="([^"]+)#L20005"', site.html("/index/-/search", q="needle"))
    assert source_lines(site.html(html.unescape(link)))[20_005] == "needle"


def test_highlighting_that_runs_out_of_time_keeps_every_line(indexed, serve):
    lines = [f"static int f{n}(void) {{ return {n}; }}" for n in range(4_000)]
    site = serve(indexed({"a.c": "\n".join(lines)}, only=["files"]))
    start, whole = (site.html("/index/-/file", path="a.c", highlight=h) for h in ("start", "all"))
    assert list(source_lines(start).values()) == list(source_lines(whole).values()) == lines
    assert whole.count('<i class="k">return</i>') == 4_000


def test_community_has_members_and_neighbours(site, shop):
    edge = shop.community_edges().row(0, named=True)
    page = site.json("/shop/-/community.json", name=edge["source"])
    members = {row["path"] for row in page["members"]}
    assert members == set(shop.files(community=edge["source"])["path"])
    assert {row["path"] for row in page["key_files"]} <= members
    assert page["terms"] and page["summary"]["text"]
    assert edge["target"] in [row["name"] for row in page["uses"]]
    used_by = site.json("/shop/-/community.json", name=edge["target"])["used_by"]
    assert edge["source"] in [row["name"] for row in used_by]


def test_graph_drills_from_subsystems_to_files_to_definitions(site, shop):
    def below(page, name):
        [node] = [node for node in page["nodes"] if node["name"] == name]
        return site.json(node["url"].replace("/graph?", "/graph.json?"))

    top = site.json("/shop/-/graph.json")
    assert {node["kind"] for node in top["nodes"]} == {"community"}
    files = below(top, shop.file("shop/money.py")["community"])
    assert files["level"] == "files" and {edge["kind"] for edge in files["edges"]} == {"imports"}
    definitions = below(files, "shop/money.py")
    assert "format_price" in [node["label"] for node in definitions["nodes"]]
    assert {"imports", "contains"} <= {edge["kind"] for edge in definitions["edges"]}


@pytest.mark.parametrize("level", [{}, {"path": "shop/billing/gateway.py"}, {"community": None}])
def test_graph_shows_packages_only_when_asked(site, shop, level):
    if "community" in level:
        level = {"community": shop.file("shop/billing/gateway.py")["community"]}
    for external in 0, 1:
        page = site.json("/shop/-/graph.json", external=external, **level)
        assert ("package:requests" in [edge["target"] for edge in page["edges"]]) == external


def test_graph_finds_the_path_between_two_files_either_way(site):
    ends = "tests/test_cart.py", "shop/money.py"
    for start, end in ends, ends[::-1]:
        nodes = site.json("/shop/-/graph.json", path=start, to=end)["nodes"]
        assert (nodes[0]["name"], nodes[-1]["name"]) == ends
    apart = site.json("/shop/-/graph.json", path="shop/money.py", to="web/src/api.ts")
    assert apart["nodes"] == [] and "No chain" in apart["notices"][0]


def test_graph_joins_projects_by_the_packages_that_they_publish(indexed, serve):
    indexed({"pyproject.toml": '[project]\nname = "lib"\n', "lib/__init__.py": ""}, name="one")
    site = serve(indexed({"app.py": "import lib\n"}, name="two"))
    [edge] = site.json("/index/-/graph.json")["edges"]
    assert (edge["source"], edge["target"]) == ("project:two", "project:one")
    assert "from one" in site.html("/index/-/file", path="app.py")
    assert "2 projects" in site.html("/index/-/overview")


def test_status_has_stages_runs_and_skipped_files(site):
    page = site.json("/shop/-/status.json")
    assert page["projects"][0]["stages"]["graph"] == "current"
    assert "files" in page["runs"][-1]["stage_ms"]
    assert "node_modules" in [row["example"] for row in page["skipped"]]


@pytest.mark.parametrize(
    ("page", "status", "says"),
    [
        ("file", 400, "name a file"),
        ("file?path=nowhere.py", 404, "not in the index"),
        ("file?path=../shop.db", 404, "not in the index"),
        ("file?path=shop/money.py&line=x", 400, "whole number"),
        ("tree?offset=-1", 400, "whole number"),
        ("tree?project=other", 404, "no project"),
        ("overview?by=colour", 400, "must be one of"),
        ("overview?directory=shop/money.py", 404, "not a directory"),
        ("community?name=none", 404, "no community"),
        ("graph?path=shop/money.py&to=nowhere", 404, "nowhere"),
        ("search?q=a&size=100000", 400, "1,000"),
        ("search?q=a&cursor=abc", 400, "damaged"),
        ("search?q=a&mode=other", 400, "must be one of"),
        ("search?q=%00", 400, "NUL"),
        ("symbol?path=shop/money.py&name=none", 404, "no definition"),
        ("commit?sha=ffff", 404, "no commit"),
        ("raw?path=.env", 404, "secrets"),
        ("find?q=a&project=other", 400, "no project"),
    ],
)
def test_a_bad_address_is_explained(site, page, status, says):
    name, _, query = page.partition("?")
    as_json, response = site.get(f"/shop/-/{name}.json?{query}"), site.get(f"/shop/-/{page}")
    assert as_json.status_code == response.status_code == status
    assert says in as_json.json()["error"] and says in response.text


def test_file_and_tree_hand_over_to_each_other(site):
    assert site.get("/shop/-/file?path=shop").url.path == "/shop/-/tree"
    assert site.get("/shop/-/tree.json?path=shop/money.py").url.path == "/shop/-/file.json"
