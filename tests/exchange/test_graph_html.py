import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from sourcette.drawing.viewer import short_labels

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
MARKUP = "</script><img src=x onerror=alert(1)> $title"


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
def test_the_page_works_alone_and_shows_text_as_text(indexed, tmp_path):
    index = indexed({"cart.py": "import tax\n", "tax.py": f'"""{MARKUP}"""\ndef levy(): ...\n'})
    index.explain()
    index.export("graph-html", tmp_path / "graph.html")
    with sync_playwright() as playwright:
        flags = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
        page = playwright.chromium.launch(executable_path=CHROMIUM, args=flags).new_page()
        errors, requests = [], []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: requests.append(request.url))
        page.goto((tmp_path / "graph.html").as_uri())
        assert page.locator("#map canvas").count() > 0
        expect(page.locator("#counts")).to_have_text("2 files, 1 use")
        page.fill("#search", "levy")
        page.wait_for_function("() => byId('map').renderer.getCamera().ratio < 0.9")
        page.keyboard.press("Enter")
        expect(page.locator("#panel")).to_contain_text(MARKUP)
        page.get_by_role("button", name="cart.py").click()
        expect(page.locator("h2")).to_have_text("cart.py")
        page.get_by_role("button", name="Whole map").click()
        page.wait_for_function("() => byId('map').renderer.getCamera().ratio == 1")
    assert (errors, len(requests)) == ([], 1)


def test_labels_are_the_shortest_endings_that_tell_files_apart():
    paths = ["a/src/index.ts", "b/src/index.ts", "c/index.ts", "a/cart.ts", "util.ts", "a/util.ts"]
    expected = ["a/src/index.ts", "b/src/index.ts", "c/index.ts", "cart.ts", "util.ts", "a/util.ts"]
    assert short_labels(paths) == dict(zip(paths, expected, strict=True))
