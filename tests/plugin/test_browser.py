"""The pages of the sample project in Chromium, under a `base_url`."""

import re

import pytest
from playwright.sync_api import expect

PAGES = [
    "", "shop", "shop/files", "shop/-/overview", "shop/-/search?q=price", "shop/-/find?q=retry",
    "shop/-/search?q=price&mode=symbols", "shop/-/tree?path=shop",
    "shop/-/file?path=shop/money.py", "shop/-/graph", "shop/-/graph?path=shop/money.py&external=1",
    "shop/-/community", "shop/-/status", "-/code-search?q=price",
    "shop/-/routes", "shop/-/health", "shop/-/history", "shop/-/people", "shop/-/cycles?cycle=1",
    "shop/-/symbol?path=shop/money.py&name=format_price", "shop/-/file?path=README.md",
]  # fmt: skip


@pytest.fixture(scope="module")
def address(shop, server):
    with server(shop.location, "--setting", "base_url", "/code/") as found:
        yield f"{found}/code/"


@pytest.mark.parametrize("width", [1400, 390])
def test_every_page_loads_cleanly_and_can_be_read(tab, hard_to_read, shop, width):
    page = tab(viewport={"width": width, "height": 800})
    for place in [*PAGES, f"shop/-/commit?sha={shop.log()['sha'][0]}"]:
        assert page.goto(f"./{place}").ok
        expect(page.locator("[aria-busy]")).to_have_count(0)
        if "-/" in place:
            assert hard_to_read(page) == [], place


def test_tiny_and_overlapping_text_would_be_noticed(tab, hard_to_read):
    page = tab()
    page.set_content("<p style='font-size: 10px'>tiny<p>under<p style='margin-top: -30px'>over")
    assert hard_to_read(page) == ["10.0 px: tiny", '"under" overlaps "over"']


def test_on_a_phone_the_map_has_names_and_panels_come_before_the_source(tab):
    page = tab(viewport={"width": 390, "height": 800})
    page.goto("shop/-/overview")
    expect(page.locator(".sc-narrow .sc-tile span", has_text="invoice.py")).to_be_visible()
    page.goto("shop/-/file?path=shop/money.py")
    outline = page.locator("summary", has_text="Outline")
    assert outline.bounding_box()["y"] < page.locator("#L1").bounding_box()["y"] < 800
    outline.click()
    page.locator(".sc-outline li", has_text="format_price").get_by_text("caller").click()
    expect(page.locator("#callers .sc-symbol").first).to_be_visible()


def test_the_home_page_leads_straight_to_a_project(tab):
    page = tab()
    page.goto("./")
    page.get_by_label("Projects").get_by_role("link", name="shop").click()
    expect(page.locator("h2")).to_contain_text(["What it is", "Needs attention", "Map"])


@pytest.mark.parametrize("javascript", [True, False])
def test_search_and_facet_by_keyboard(tab, javascript):
    page = tab(java_script_enabled=javascript)
    page.goto("shop/-/search")
    page.locator("[name=q]").focus()
    page.keyboard.type("FORMAT_PRICE")
    for key in "Tab", "Tab", "Tab", "Space":
        page.keyboard.press(key)
    page.locator("[name=q]").press("Enter")
    expect(page.locator("mark").first).to_have_text("format_price")
    if not javascript:
        page.get_by_role("link", name="Count matches").press("Enter")
    expect(page.locator("#sc-total")).to_contain_text("files")
    page.locator(".sc-facet a", has_text="shop").and_(page.locator("[href*=directory]")).press(
        "Enter"
    )
    page.wait_for_url("**directory=shop*")
    expect(page.locator(".sc-hit h3").first).to_contain_text("shop/")
    page.locator("a.sc-match").first.press("Enter")
    expect(page.locator(".sc-code :target")).to_contain_text("format_price")


def test_the_box_of_any_page_takes_code_a_file_a_symbol_and_filters(tab):
    page = tab()

    def search(text):
        page.goto("shop/-/status")
        page.get_by_label("Search the code").fill(text)
        page.keyboard.press("Enter")
        return page.locator(".sc")

    expect(search("format_price(").locator("a.sc-match").first).to_contain_text("format_price(")
    expect(search("money.py").locator(".sc-besides")).to_contain_text("shop/money.py")
    expect(search("rates.Quote").locator(".sc-besides")).to_contain_text("rates/rates.go")
    expect(search("how are payments retried").locator(".sc-besides")).to_contain_text("retry.py")
    expect(search("price path:nowhere")).to_contain_text("No file passes the filters")


def test_results_have_colours_and_pages_in_both_directions(tab):
    page = tab()
    page.goto("shop/-/search?q=import&language=python&size=2")
    first = page.locator("a.sc-match").first
    expect(first.locator("mark i.k")).to_have_text("import")
    start = first.get_attribute("href")
    page.get_by_role("link", name="Next page").click()
    expect(first).not_to_have_attribute("href", start)
    page.get_by_role("link", name="Previous page").click()
    expect(first).to_have_attribute("href", start)


def test_a_click_changes_the_kind_of_search(tab):
    page = tab()
    page.goto("shop/-/search?q=format_price")
    page.get_by_text("Symbols", exact=True).click()
    page.wait_for_url("**/search?q=format_price&mode=symbols")
    expect(page.locator(".sc-ranked li").first).to_contain_text("shop/money.py")


def test_treemap_zooms_down_to_a_file_without_javascript(tab):
    page = tab(java_script_enabled=False)
    page.goto("shop/-/overview")
    page.locator(".sc-wide .sc-folder > a", has_text="shop").first.click()
    page.get_by_role("link", name="Complexity", exact=True).click()
    page.locator(".sc-wide .sc-tile", has_text="money.py").click()
    expect(page.locator("h1")).to_contain_text("money.py")


def test_a_table_keeps_its_facets_on_later_pages_and_its_prefix(tab, shop):
    page = tab()
    page.goto("shop/files?_size=5")
    facets = page.locator(".facet-results").inner_text()
    page.get_by_role("link", name="Next page").click()
    page.wait_for_url("**/code/shop/files?*_next=*")
    assert page.locator(".facet-results").inner_text() == facets
    page.locator(".facet-info").get_by_role("link", name="go", exact=True).click()
    expect(page.locator("h3").first).to_contain_text(f"{len(shop.files(language='go'))} rows")
    page.get_by_role("button", name="Apply").click()
    page.locator("thead").get_by_role("link", name="path", exact=True).click()
    assert "/code/code/" not in page.url + page.content()
    assert page.request.get(page.get_by_role("link", name="CSV").first.get_attribute("href")).ok


def test_tables_and_queries_say_names_in_place_of_numbers(tab):
    page = tab()
    rows = page.locator("table.rows-and-columns")
    page.goto("shop/edges?kind=calls")
    expect(rows).to_contain_text("format_price")
    page.goto("shop/imports")
    expect(page.locator(".facet-results")).to_contain_text("a package")
    page.goto("shop/callers_of?name=Cart.add")
    expect(rows).to_contain_text("tests/test_cart.py")
    page.goto("shop/importers_of?path_or_package=requests")
    expect(rows.get_by_role("link", name="gateway.py")).to_be_visible()
    expect(rows.get_by_role("link", name="requests")).to_have_count(0)  # A package has no page.
    page.goto("shop/paths_matching?pattern=*.py")
    expect(page.locator("body")).to_contain_text("use GLOB")


def test_the_overview_leads_to_a_cycle_and_the_lines_to_remove(tab):
    page = tab(java_script_enabled=False)
    page.goto("shop/-/overview")
    page.get_by_role("link", name="the lines to remove").first.click()
    expect(page.locator(".sc-side")).to_contain_text("shop/billing/tax.py")
    page.get_by_role("link", name="With type-only uses").click()
    page.locator("a.sc-match").first.click()
    expect(page.locator(".sc-code :target")).to_contain_text("import")


def test_a_dependency_between_subsystems_opens_its_references(tab, shop):
    page, edge = tab(), shop.community_edges().row(0, named=True)
    page.goto("shop/-/community")
    page.get_by_role("link", name=edge["source"], exact=True).click()
    page.get_by_role("link", name=re.compile(r"^\d+ uses?$")).first.click()
    name = page.locator(".sc-places code").last.inner_text()
    page.locator(".sc-places a").last.click()
    expect(page.locator(".sc-code :target")).to_contain_text(name)


@pytest.mark.parametrize("javascript", [True, False])
def test_health_fetches_its_slow_findings_or_links_to_them(tab, javascript):
    page = tab(java_script_enabled=javascript)
    page.goto("shop/-/health")
    if not javascript:
        page.locator("#duplicates").get_by_role("link", name="Look for them").click()
    expect(page.locator("#duplicates tr")).to_contain_text("export_refunds.py")


def test_a_route_leads_to_its_handler(tab):
    page = tab(java_script_enabled=False)
    page.goto("shop/-/overview")
    page.get_by_role("link", name="HTTP routes").click()
    page.get_by_role("link", name="quote", exact=True).click()
    expect(page.locator(".sc-code :target")).to_contain_text("func quote")


def test_blame_leads_to_a_commit_and_its_diff(tab):
    page = tab(java_script_enabled=False)
    page.goto("shop/-/file?path=shop/money.py")
    page.get_by_role("link", name="Blame").click()
    page.locator("#sc-code").get_by_role("link", name="Revise 3").click()
    expect(page.locator(".sc-added")).to_contain_text(["# Revision 3"] * 2)


@pytest.mark.parametrize("way", ["mouse", "keyboard", "touch"])
def test_a_name_shows_its_signature_and_leads_to_its_definition(tab, way):
    page = tab(has_touch=way == "touch")
    page.goto("shop/-/file?path=shop/billing/invoice.py")
    name = page.locator("#sc-code code a", has_text="format_price").last
    point, follow = {
        "mouse": (name.hover, name.click),
        "keyboard": (name.focus, lambda: name.press("Enter")),
        "touch": (name.tap, name.tap),
    }[way]
    point()
    expect(page.locator("#sc-card")).to_contain_text("def format_price")
    expect(page.locator(".sc-side > details:not([open])")).to_have_count(0)
    expect(page.locator("#sc-code .sc-namesake").first).to_have_text("format_price")
    follow()
    expect(page.locator(".sc-code :target")).to_contain_text("def format_price")


def test_the_file_page_says_where_one_is_and_marks_a_range_of_lines(tab, shop):
    page = tab(viewport={"width": 1400, "height": 500})
    line = shop.symbols("Cart.add")["line"][0]
    page.goto(f"shop/-/file?path=shop/orders/cart.py#L{line}")
    expect(page.locator(".sc-position")).to_have_text("cart.py › Cart › add")
    expect(page.locator(".sc-position")).to_be_in_viewport()
    expect(page.locator(".sc-outline [aria-current] .sc-symbol")).to_have_text("add")
    page.locator(f"#L{line + 2} > a").click(modifiers=["Shift"])
    page.reload()
    expect(page.locator(".sc-marked > a")).to_have_text([str(line + n) for n in range(3)])
    page.keyboard.press("/")
    expect(page.get_by_label("Search the code")).to_be_in_viewport()
    expect(page.locator(f"#L{line}")).to_be_in_viewport()
    page.get_by_label("Its folder").get_by_role("link", name="order.py").click()
    expect(page.locator("h1")).to_contain_text("order.py")


def test_a_key_opens_the_quick_search_and_callers_unfold(tab):
    page = tab()
    page.goto("shop/-/overview")
    page.keyboard.press("/")
    page.keyboard.type("format_price")
    expect(page.get_by_role("option").first).to_contain_text("format_price")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    page.locator(".sc-code :target code a", has_text="format_price").click()
    page.locator("#callers [data-unfold] .sc-symbol").first.click()
    expect(page.locator("#callers [data-calls] [data-calls]")).to_be_visible()
    expect(page.locator(".sc-side > details:not([open])")).to_have_count(0)


def test_going_back_shows_the_form_of_the_results(tab):
    page = tab()
    page.goto("shop/-/search?q=price")
    page.get_by_text("Ignore case").click()
    page.wait_for_url("**ignore_case=1*")
    page.go_back()
    expect(page.get_by_label("Ignore case")).not_to_be_checked()
    page.get_by_text("Filters", exact=True).click()
    page.get_by_label("Language").fill("go")
    page.keyboard.press("Enter")
    page.wait_for_url("**language=go*")
    page.go_back()
    expect(page.get_by_label("Language")).to_have_value("")


def place_of(page, key):
    page.wait_for_function("!document.getElementById('sc-graph').renderer.getCamera().isAnimated()")
    return page.evaluate(
        """key => {
            const { renderer } = document.getElementById("sc-graph");
            renderer.refresh();
            return renderer.graphToViewport(renderer.getGraph().getNodeAttributes(key));
        }""",
        key,
    )


def test_graph_selects_drills_down_searches_and_finds_a_path(tab, shop):
    page, community = (
        tab(viewport={"width": 910, "height": 600}),
        shop.file("shop/money.py")["community"],
    )
    page.goto("shop/-/graph")
    graph = page.locator("#sc-graph")
    graph.click(position=place_of(page, f"community:{community}"))
    expect(page.locator("#sc-selected")).to_contain_text("Reached from")
    page.reload()
    expect(page.locator("#sc-selected strong")).to_have_text(community)
    page.get_by_role("link", name="Open in the graph").click()
    page.wait_for_url("**community=*")

    page.get_by_label("Find a node or a file").fill("money")
    expect(page.locator(".sc-nodes li:visible")).to_have_text(["shop/money.py"])
    graph.dblclick(position=place_of(page, "file:shop/money.py"))
    page.wait_for_url("**path=shop/money.py")
    expect(page.locator(".sc-nodes")).to_contain_text("format_price")
    page.get_by_role("link", name="External packages").click()
    page.wait_for_url("**external=1")

    page.get_by_label("To the file").fill("test_cart")
    expect(page.locator("#sc-paths option")).to_have_attribute("value", "tests/test_cart.py")
    page.get_by_label("To the file").fill("tests/test_cart.py")
    page.keyboard.press("Enter")
    expect(page.locator(".sc-nodes li").first).to_have_text("tests/test_cart.py")


def test_graph_drills_down_without_javascript(tab):
    page = tab(java_script_enabled=False)
    page.goto("shop/-/graph")
    for heading in "Files", "Neighbours and definitions":
        page.locator(".sc-nodes a").first.press("Enter")
        expect(page.locator("summary").filter(has_text=heading).last).to_have_text(heading)
