"""The pages in Chromium."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
FLAGS += ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]  # WebGL with no GPU.
PAGES = [
    "", "shop", "shop/files", "shop/-/overview", "shop/-/search?q=price", "shop/-/find?q=retry",
    "shop/-/search?q=price&mode=symbols", "shop/-/tree?path=shop",
    "shop/-/file?path=shop/money.py", "shop/-/graph", "shop/-/graph?path=shop/money.py&external=1",
    "shop/-/community", "shop/-/status", "-/code-search?q=price",
    "shop/-/health", "shop/-/history", "shop/-/people", "shop/-/cycles?cycle=1",
    "shop/-/symbol?path=shop/money.py&name=format_price", "shop/-/file?path=README.md",
]  # fmt: skip

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def address(shop, server):
    with server(shop.location, "--setting", "base_url", "/code/") as found:
        yield f"{found}/code/"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS, env=dict(os.environ))


@pytest.fixture
def tab(browser, address):
    """Open tabs, and fail on any console error or request to another host."""
    problems, contexts = [], []

    def open_tab(**options):
        contexts.append(browser.new_context(base_url=address, **options))
        page = contexts[-1].new_page()
        page.on("console", lambda said: said.type == "error" and problems.append(said.text))
        page.on("pageerror", lambda error: problems.append(error))
        host = address.removesuffix("code/")
        page.on("request", lambda sent: sent.url.startswith(host) or problems.append(sent.url))
        return page

    yield open_tab
    for context in contexts:
        context.close()
    assert problems == []


@pytest.mark.parametrize("width", [1280, 375])
def test_every_page_loads_cleanly_and_fits(tab, width):
    page = tab(viewport={"width": width, "height": 800})
    for place in PAGES:
        assert page.goto(f"./{place}").ok
        expect(page.locator("[aria-busy]")).to_have_count(0)
        if "-/" in place:
            assert page.evaluate("document.documentElement.scrollWidth") <= width, place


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


def test_files_table_narrows_by_a_facet(tab):
    page = tab()
    page.goto("shop/files")
    page.locator(".facet-info").get_by_role("link", name="go", exact=True).click()
    expect(page.locator("h3").first).to_contain_text('language = "go"')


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
    follow()
    expect(page.locator(".sc-code :target")).to_contain_text("def format_price")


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
